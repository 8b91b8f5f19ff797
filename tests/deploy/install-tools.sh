#!/bin/sh
# install-tools.sh DIR: installs what `make deploy-test` needs. What Debian 12 lacks comes from conda-forge, into DIR.
set -eu

if [ "$(id -u)" -ne 0 ]; then
    echo "make deploy-test builds and enters root file systems, so it has to run as root." >&2
    exit 1
fi
sh .ci/install-packages tests/deploy/packages.txt

missing=
for program in kube-apiserver kubectl etcd kustomize docker-compose; do
    [ -x "$1/bin/$program" ] || missing="$missing $program"
done
if [ -n "$missing" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "make deploy-test gets$missing from conda-forge." >&2
        echo "Install micromamba, or put those programs in $1/bin." >&2
        exit 1
    fi
    echo "Installing from conda-forge into $1:$missing"
    micromamba create --quiet --yes --prefix "$(realpath -m "$1")" --override-channels --channel conda-forge \
        'kubernetes-server>=1.31' kubernetes-client etcd kustomize docker-compose
fi

# Installing Debian's package would start a Prometheus server, and conda-forge's has no promtool.
if [ ! -x "$1/bin/promtool" ]; then
    echo "Unpacking promtool from Debian's prometheus package into $1"
    cd "$1"
    apt-get update -qq
    apt-get download -qq prometheus
    dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x --strip-components=2 ./usr/bin/promtool
    rm prometheus_*.deb
fi
