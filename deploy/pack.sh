#!/bin/sh
# pack.sh PROGRAM OUT.tar.gz: packs a program that looks in $ORIGIN/../lib with its libraries and their licences.
# It runs at the top of the checkout, on Debian.
set -eu
program=$1 tarball=$2
name=$(basename "$tarball" .tar.gz)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
top=$scratch/$name
notices=$top/share/doc/glisk/bundled
umask 022

# The package of a file. With /usr merged, dpkg may know it under /lib.
package_of() {
    path=$(realpath "$1")
    { dpkg-query --search "$path" 2>/dev/null || dpkg-query --search "${path#/usr}"; } | sed 's/: .*//'
}

bundle() {
    package=$(package_of "$1")
    # The host's driver is loaded into the same process, and may need newer ones of these than ours.
    case ${package%:*} in
    libc6 | libgcc-s1 | libstdc++6) return ;;
    "") echo "No Debian package owns $1, so its licence is unknown." >&2 && exit 1 ;;
    esac
    install -m 644 "$1" "$top/lib/"
    install -D -m 644 "/usr/share/doc/${package%:*}/copyright" "$notices/${package%:*}/copyright"
    dpkg-query --show --showformat '${Package} ${Version} ${source:Package}=${source:Version}\n' "$package" \
        >>"$scratch/packages"
}

mkdir -p "$top/lib" "$top/share/glisk" "$notices"
install -D -s "$program" "$top/bin/glisk"
cp deploy/10_nvidia.json deploy/glisk.service deploy/haproxy.cfg "$top/share/glisk"
cp -R README.md docs "$top/share/doc/glisk"

# libEGL is opened at run time, so ldd does not see it. NVIDIA's driver links to libXext.
opened=$(dpkg-query --listfiles libegl1 libxext6 | grep -E '/lib(EGL\.so\.1|Xext\.so\.6)$')
# shellcheck disable=SC2086 # one word a file
linked=$(ldd "$program" $opened | awk '$2 == "=>" { print $3 }')
for library in $(printf '%s\n' "$opened" "$linked" | sort -u); do
    bundle "$library"
done
sort -u "$scratch/packages" >"$notices/packages.txt"
cp -RL /usr/share/common-licenses "$notices"

tar -C "$scratch" --sort=name --owner=0 --group=0 --numeric-owner --mode=a+rX,go-w -czf "$tarball" "$name"
glibc=$(objdump -p "$top/bin/glisk" "$top"/lib/* | grep -o 'GLIBC_[0-9.]*[0-9]' | sort -V | tail -n 1)
echo "$tarball needs glibc ${glibc#GLIBC_} or later."
