#!/bin/sh
# bin/glisk in the tarball: starts libexec/glisk with the libraries that this host lacks.
#
# The graphics driver is loaded into glisk's process, where a library of one name exists only once. So a library that
# drivers also load has to be the host's, and each lies in a folder of its own under lib/fallback.
set -eu
self=$(readlink -f "$0")
top=${self%/bin/*}
host_glibc=$(getconf GNU_LIBC_VERSION 2>/dev/null) || host_glibc="another C library"
host_libraries=$(PATH=$PATH:/usr/sbin:/sbin ldconfig -p 2>/dev/null) || host_libraries=

# require_glibc FOLDER WHAT ADVICE: the file `glibc` in the folder holds the least version.
require_glibc() {
    read -r least <"$1/glibc"
    case $host_glibc in
    "glibc 2."*) minor=${host_glibc#glibc 2.} && [ "${minor%%.*}" -ge "${least#2.}" ] && return ;;
    esac
    echo "glisk: $2 needs glibc $least or later, and this host has $host_glibc: $3" >&2
    exit 1
}

require_glibc "$top/lib" "this build" "use the container image, or build from source"
for folder in "$top"/lib/fallback/*; do
    name=${folder##*/}
    case $host_libraries in
    *"	$name (libc6,"[![:space:]]*) continue ;; # a 32-bit library has no ABI after "libc6"
    esac
    require_glibc "$folder" "the bundled $name" "install the host's own $name"
    export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folder"
done

# Some installers leave out the file that tells libEGL of NVIDIA's driver.
if ! grep -qs libEGL_nvidia /etc/glvnd/egl_vendor.d/*.json /usr/share/glvnd/egl_vendor.d/*.json; then
    : "${__EGL_VENDOR_LIBRARY_DIRS=$top/share/glisk:/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d}"
    export __EGL_VENDOR_LIBRARY_DIRS
fi

exec "$top/libexec/glisk" "$@"
