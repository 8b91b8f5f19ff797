"""How the tarball of `make dist` meets a host's own libraries. The host is this machine."""

import os
import pathlib
import re
import shutil

import pytest

from support.daemon import ROOT, environment
from tools import attempt, run

RUNTIMES = {"libc", "libm", "libdl", "libpthread", "libresolv", "librt", "libgcc_s", "libstdc++"}


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    folder = tmp_path_factory.mktemp("any folder")
    tarball = re.search(r"^(\S+\.tar\.gz) needs", run("make", "-C", ROOT, f"-j{os.cpu_count()}", "dist"), re.M)[1]
    run("tar", "-C", folder, "--strip-components=1", "-xf", ROOT / tarball)
    yield folder
    shutil.rmtree(folder)


def host(folder, **programs):
    """An environment in which these programs print these texts."""
    for name, text in programs.items():
        (folder / name).write_text(f"#!/bin/sh\ncat <<'END'\n{text}\nEND\n")
        (folder / name).chmod(0o755)
    return environment({"PATH": f"{folder}:{os.environ['PATH']}"})


def loaded(top, *arguments, env):
    """Each library that the program loads, by name, and whether it is the tarball's."""
    done = attempt(top / "bin/glisk", *arguments, env=env | {"LD_DEBUG": "files"})
    assert done.returncode == 0, done.stderr[-2000:]
    after_launcher = done.stderr[done.stderr.index("file=libcjson"):]
    paths = map(pathlib.Path, re.findall(r"calling init: (/.*/lib[^/]*\.so.*)", after_launcher))
    return {path.name: top in path.parents for path in paths}


def test_the_driver_gets_only_the_hosts_libraries(top):
    bundled = loaded(top, "devices", env=environment())
    mesa = [*pathlib.Path("/usr/lib").glob("*/libEGL_mesa.so.0"), *pathlib.Path("/usr/lib").glob("*/dri/swrast_dri.so")]
    needed = set(re.findall(r"(\S+) =>", run("ldd", *mesa))) | {"libEGL.so.1"}
    assert {"libdrm.so.2", "libz.so.1", "libzstd.so.1", "libexpat.so.1", "libxcb.so.1"} <= needed
    assert [name for name in needed if bundled[name]] == []
    assert bundled["libavcodec.so.59"]


def test_a_bare_host_gives_only_the_c_and_cxx_runtimes(top, tmp_path):
    only_32_bit = "\tlibdrm.so.2 (libc6) => /lib/i386-linux-gnu/libdrm.so.2"
    libraries = loaded(top, "--version", env=host(tmp_path, ldconfig=only_32_bit))
    from_host = {name.split(".so")[0] for name, bundled in libraries.items() if not bundled}
    assert "libc" in from_host and from_host <= RUNTIMES


def test_it_needs_no_more_than_ubuntu_22_04_has(top):
    """Which is glibc 2.35 and the libstdc++ of GCC 12. Debian's expat needs glibc 2.36, so that is the host's."""
    files = [top / "libexec/glisk", *(path for path in top.glob("lib/**/*.so*")
                                      if path.is_file() and path.name != "libexpat.so.1")]
    versions = set(re.findall(r" (GLIBC|GLIBCXX|CXXABI)_(\S+)$", run("objdump", "-p", *files), re.M))
    most = {"GLIBC": [2, 35], "GLIBCXX": [3, 4, 30], "CXXABI": [1, 3, 13]}
    assert versions and [item for item in versions if list(map(int, item[1].split("."))) > most[item[0]]] == []


def test_it_starts_on_glibc_2_35(top, tmp_path):
    assert run(top / "bin/glisk", "--version", env=host(tmp_path, getconf="glibc 2.35")).startswith("glisk ")


@pytest.mark.parametrize("programs, words", [
    ({"getconf": "glibc 2.34"}, "needs glibc 2.35 or later, and this host has glibc 2.34: use the container image"),
    ({"getconf": "glibc 2.35", "ldconfig": ""}, "install the host's own libexpat.so.1")])
def test_a_host_that_is_too_old_is_told_so(top, tmp_path, programs, words):
    done = attempt(top / "bin/glisk", "--version", env=host(tmp_path, **programs))
    assert done.returncode == 1 and words in done.stderr


def test_it_finds_nvidias_driver_without_its_vendor_file(top):
    log = attempt(top / "bin/glisk", "devices", env=environment({"LD_DEBUG": "files"})).stderr
    assert "file=libEGL_nvidia.so.0" in log and "file=libEGL_mesa.so.0" in log
