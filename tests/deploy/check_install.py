"""`make install` and `make dist` in a fresh clone of the last commit, which is deleted before anything is run."""

import json
import os
import shutil

import pytest

from roots import Root, debian_root, owned_folder
from support.daemon import ROOT, environment
from tools import AUTHORIZATION, assert_panel, panel_request, run

UNPACKED = "/opt/any folder"
PROGRAM = f"{UNPACKED}/bin/glisk"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A folder with the installed `prefix` and the tarball."""
    folder = tmp_path_factory.mktemp("install")
    clone = folder / "clone"
    run("git", "clone", ROOT, clone)
    run("make", "-C", clone, f"-j{os.cpu_count()}", "install", "dist", "BUILD=build", f"PREFIX={folder}/prefix")
    tarball, = clone.glob("build/glisk-*.tar.gz")
    tarball.rename(folder / "glisk.tar.gz")
    shutil.rmtree(clone)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def server(made):
    """A Debian with the tarball and a driver. It lacks libEGL, which Mesa's packages do not pull in."""
    folder = debian_root(made / "root", "libegl-mesa0", "libgl1-mesa-dri")
    assert not list(folder.glob("usr/lib/*/libEGL.so*")) and not list(folder.glob("usr/lib/*/libavcodec*"))
    (folder / UNPACKED[1:]).mkdir()
    run("tar", "-C", folder / UNPACKED[1:], "--strip-components=1", "-xf", made / "glisk.tar.gz")
    return Root(folder, {"/tmp": owned_folder(made / "tmp")}, {"HOME": "/tmp", "PATH": "/usr/bin"})


def test_the_installed_program_renders(made, tmp_path):
    (tmp_path / "request.json").write_text(json.dumps(panel_request()))
    run(made / "prefix/bin/glisk", "render", "request.json", "-o", "out.exr", cwd=tmp_path, env=environment())
    assert_panel((tmp_path / "out.exr").read_bytes())


def test_the_tarball_renders_through_a_link(server):
    (server.folder / "usr/local/bin/glisk").symlink_to(PROGRAM)
    server.assert_renders("/usr/local/bin/glisk")


def test_the_tarball_serves(server):
    with server.daemon([PROGRAM, "serve"], [PROGRAM, "health"]) as post:
        assert_panel(post("/v1/render", json.dumps(panel_request()), AUTHORIZATION).body)


def test_the_tarball_passes_its_check(server):
    assert "Device 0 passed" in server.run(PROGRAM, "devices", "--check")


def test_each_bundled_package_has_its_licence(server):
    notices = server.folder / UNPACKED[1:] / "share/doc/glisk/bundled"
    packages = [line.split()[0] for line in (notices / "packages.txt").read_text().splitlines()]
    assert {"libegl1", "libglvnd0", "libavcodec59", "zlib1g"} <= set(packages)
    assert all((notices / name / "copyright").stat().st_size for name in packages)
    assert (notices / "common-licenses/GPL-2").is_file()
