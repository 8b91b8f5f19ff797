#!/bin/sh
# pack.sh PROGRAM OUT.tar.gz: packs a program that looks in $ORIGIN/../lib with launch.sh, its libraries and their
# licences. It runs at the top of the checkout, on Debian.
set -eu
program=$1 tarball=$2
name=$(basename "$tarball" .tar.gz)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch" "$tarball.part"' EXIT
top=$scratch/$name
notices=$top/share/doc/glisk/bundled
umask 022

# The package of a file. With /usr merged, dpkg may know it under /lib.
package_of() {
    path=$(realpath "$1")
    { dpkg-query --search "$path" 2>/dev/null || dpkg-query --search "${path#/usr}"; } | sed 's/: .*//'
}

linked_by() {
    ldd "$@" | awk '$2 == "=>" { print $3 }'
}

# The latest version of glibc that these files ask for. One of data alone asks for none.
least_glibc() {
    { echo GLIBC_2.0 && objdump -p "$@"; } | grep -o 'GLIBC_2\.[0-9]*' | sed 's/GLIBC_//' | sort -V | tail -n 1
}

# Whether a graphics driver may load this library too: what Mesa loads here, and what other builds and NVIDIA's add.
is_shared_with_drivers() {
    case $1 in
    libEGL.* | libGL* | libdrm* | libX* | libxcb* | libwayland* | libbz2.* | libudev.*) return 0 ;;
    esac
    printf '%s\n' "$mesa_loads" | grep -qxF "$1"
}

install_library() {
    if is_shared_with_drivers "${1##*/}"; then
        install -D -m 644 -t "$top/lib/fallback/${1##*/}" "$1"
        least_glibc "$1" >"$top/lib/fallback/${1##*/}/glibc"
    else
        install -m 644 "$1" "$top/lib/"
    fi
}

bundle() {
    package=$(package_of "$1")
    # The host's driver is loaded into the same process, and may need newer ones of these than ours.
    case ${package%:*} in
    libc6 | libgcc-s1 | libstdc++6) return ;;
    "") echo "No Debian package owns $1, so its licence is unknown." >&2 && exit 1 ;;
    esac
    install_library "$1"
    install -D -m 644 "/usr/share/doc/${package%:*}/copyright" "$notices/${package%:*}/copyright"
    dpkg-query --show --showformat '${Package} ${Version} ${source:Package}=${source:Version}\n' "$package" \
        >>"$scratch/packages"
}

mkdir -p "$top/lib" "$top/share/glisk" "$notices"
install -D -s "$program" "$top/libexec/glisk"
install -D deploy/launch.sh "$top/bin/glisk"
cp deploy/10_nvidia.json deploy/glisk.service deploy/haproxy.cfg "$top/share/glisk"
cp -R README.md docs "$top/share/doc/glisk"

mesa=$(dpkg-query --listfiles libegl-mesa0 libgl1-mesa-dri | grep -E '/(libEGL_mesa\.so\.0|.*_dri\.so)$')
# shellcheck disable=SC2086 # one word a file
mesa_loads=$(linked_by $mesa | sed 's|.*/||' | sort -u)

# libEGL is opened at run time, so ldd does not see it. NVIDIA's driver links to libXext.
opened=$(dpkg-query --listfiles libegl1 libxext6 | grep -E '/lib(EGL\.so\.1|Xext\.so\.6)$')
# shellcheck disable=SC2086 # one word a file
linked=$(linked_by "$program" $opened)
for library in $(printf '%s\n' "$opened" "$linked" | sort -u); do
    bundle "$library"
done
least_glibc "$top/libexec/glisk" "$top"/lib/*.so* >"$top/lib/glibc"
sort -u "$scratch/packages" >"$notices/packages.txt"
cp -RL /usr/share/common-licenses "$notices"

tar -C "$scratch" --sort=name --owner=0 --group=0 --numeric-owner --mode=a+rX,go-w -czf "$tarball.part" "$name"
mv "$tarball.part" "$tarball"
echo "$tarball needs glibc $(cat "$top/lib/glibc") or later."
