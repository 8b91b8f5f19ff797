# glisk on NVIDIA GPUs, with a worker for each. The host needs NVIDIA's container toolkit. See docs/operations/deployment.md.
name: glisk

services:
  glisk:
    extends: {file: compose.cpu.yaml, service: glisk}
    environment:
      GLISK_REQUIRE_GPU: "1"
    deploy:
      resources:
        reservations:
          devices:
            # These capabilities replace the image's, and EGL needs graphics.
            - {driver: nvidia, count: all, capabilities: [gpu, graphics, utility]}

secrets:
  token:
    file: secrets/token

volumes:
  library:
  data:
  cache:
