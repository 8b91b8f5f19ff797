# glisk on the CPU. compose.gpu.yaml extends this service. See docs/operations/deployment.md.
name: glisk

services:
  glisk:
    image: glisk:0.2.0
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      GLISK_REQUIRE_GPU: "0"
      GLISK_DRAIN_DELAY: "3"
      GLISK_TOKEN_FILE: /run/secrets/token
    secrets: [token]
    # Loopback only: the daemon speaks no TLS, and a published port bypasses the host's firewall.
    ports: ["127.0.0.1:${GLISK_PUBLISHED_PORT:-8080}:8080"]
    volumes:
      - ${GLISK_LIBRARY:-library}:/library:ro
      - data:/var/lib/glisk
      - cache:/var/cache/glisk
    read_only: true
    tmpfs: ["/tmp:size=64m"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 8g
    pids_limit: 4096
    restart: unless-stopped
    # Longer than a drain can take.
    stop_grace_period: 6m

secrets:
  token:
    file: secrets/token

volumes:
  library:
  data:
  cache:
