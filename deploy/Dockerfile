# From the top of the checkout: docker build -f deploy/Dockerfile -t glisk:0.2.0 .
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY .ci/packages.txt .ci/
RUN apt-get update \
    && sed -n '/^# Build/,/^$/p' .ci/packages.txt | grep -v '^#' \
        | DEBIAN_FRONTEND=noninteractive xargs apt-get install -y --no-install-recommends dpkg-dev
COPY . .
# dpkg-shlibdeps names the packages that the program links to. It wants a control file, if only an empty one.
RUN make -j"$(nproc)" install CFLAGS=-O2 LDFLAGS=-s DESTDIR=/out \
    && mkdir debian && touch debian/control \
    && dpkg-shlibdeps -O /out/usr/local/bin/glisk >substvars \
    && sed 's/^shlibs:Depends=//' substvars >depends

FROM ${BASE}
COPY --from=build /src/depends /tmp/depends
# libegl1 finds the driver that NVIDIA's container toolkit mounts, which links to libxext6. Mesa renders on the CPU.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get satisfy -y --no-install-recommends "$(cat /tmp/depends)" \
        'ca-certificates, libegl1, libxext6, libegl-mesa0, libgl1-mesa-dri' \
    && apt-get clean && rm -rf /var/lib/apt/lists/* /tmp/depends \
    && groupadd --gid 10001 glisk \
    && useradd --uid 10001 --gid 10001 --no-log-init --home-dir /var/cache/glisk --shell /usr/sbin/nologin glisk \
    && install -d -o glisk -g glisk /var/lib/glisk /var/cache/glisk \
    && install -d /library
# Some versions of the toolkit mount the driver without the file that tells libEGL of it.
COPY deploy/10_nvidia.json /usr/share/glvnd/egl_vendor.d/
COPY --from=build /out/ /

# The toolkit's default capabilities leave EGL out. Which GPUs are visible is for the engine or the device plugin to say.
# GKE has no toolkit: it mounts the driver at /usr/local/nvidia, and leaves the search path to the image.
ENV NVIDIA_DRIVER_CAPABILITIES=graphics,utility \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    __GL_SHADER_DISK_CACHE_PATH=/var/cache/glisk \
    MESA_SHADER_CACHE_DIR=/var/cache/glisk \
    GLISK_REQUIRE_GPU=1 \
    GLISK_HOST=0.0.0.0 \
    GLISK_LIBRARY=/library \
    GLISK_DATA_DIR=/var/lib/glisk
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=6s --start-period=5m CMD ["glisk", "health"]
ENTRYPOINT ["glisk"]
CMD ["serve"]
