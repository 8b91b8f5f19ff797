"""The commands, their exit statuses, and the installed program."""

import json
import os
import resource
import socket
import subprocess

import pytest
from PIL import Image

from support.daemon import BINARY, ROOT, run_glisk
from support.service import assert_tiny_png, tiny

EXR_MAGIC = b"\x76\x2f\x31\x01"


@pytest.fixture
def folder(tmp_path):
    """Holds request.json and nothing else."""
    (tmp_path / "request.json").write_text(json.dumps(tiny()))
    return tmp_path


def render(folder, *flags, **options):
    return run_glisk("render", "request.json", *flags, cwd=folder, **options)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_render_gives_the_daemons_bytes(folder, daemon):
    run = render(folder, "-o", "my picture é.png", "--set", "/output/width=5", "--stats=stats.json")
    assert run.returncode == 0, run.stderr
    picture = (folder / "my picture é.png").read_bytes()
    assert_tiny_png(picture, (5, 6))
    assert picture == daemon.post("/v1/render", tiny(width=5)).body
    assert "encode" in [each["name"] for each in json.loads((folder / "stats.json").read_text())["passes"]]


def test_several_images_get_their_names_and_extensions(folder):
    run = render(folder, "-o", "out.png", "--set", '/output/images=["color","depth"]',
                 "--set", "/output/format/depth=exr")
    assert run.returncode == 0, run.stderr
    assert names(folder) == ["out.color.png", "out.depth.exr", "request.json"]
    assert (folder / "out.depth.exr").read_bytes().startswith(EXR_MAGIC)


def test_the_extension_chooses_exr(folder):
    assert render(folder, "-o", "out.EXR").returncode == 0
    assert (folder / "out.EXR").read_bytes().startswith(EXR_MAGIC)


def test_asset_paths_are_relative_to_the_request(tmp_path):
    # RGBE (128, 0, 0, 129) is the colour (1, 0, 0).
    (tmp_path / "red.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + b"\x80\0\0\x81" * 8)
    request = tmp_path / "scenes" / "request.json"
    request.parent.mkdir()
    shading = {"global": {"map": "../red.hdr"}, "tonemap": "none"}
    request.write_text(json.dumps({**tiny(), "shading_environment": shading}))
    run = run_glisk("render", request, "-o", tmp_path / "out.png", cwd="/")
    assert run.returncode == 0, run.stderr
    assert Image.open(tmp_path / "out.png").getpixel((4, 3))[:3] == pytest.approx((255, 0, 0), abs=2)


def test_a_bad_request_names_the_place_and_keeps_the_old_picture(folder):
    (folder / "out.png").write_text("old")
    run = render(folder, "-o", "out.png", "--set", "/output/width=0")
    assert run.returncode == 1 and "/output/width" in run.stderr
    assert (folder / "out.png").read_text() == "old"


def test_a_failed_write_leaves_the_old_files_and_no_others(folder):
    (folder / "out.png").write_text("old")
    # Room for the picture, which is written first, but not for the stats.
    run = render(folder, "-o", "out.png", "--stats", "stats.json", env={"MESA_SHADER_CACHE_DISABLE": "true"},
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (256, 256)))
    assert run.returncode == 1 and "cannot write" in run.stderr
    assert names(folder) == ["out.png", "request.json"]
    assert (folder / "out.png").read_text() == "old"


def test_replacing_a_picture_keeps_its_link_and_mode(folder):
    (folder / "real.png").touch(0o640)
    (folder / "link.png").symlink_to("real.png")
    assert render(folder, "-o", "link.png").returncode == 0
    assert (folder / "link.png").is_symlink() and (folder / "real.png").stat().st_mode & 0o777 == 0o640
    assert_tiny_png((folder / "real.png").read_bytes())


@pytest.mark.parametrize("arguments, status, words", [
    ([], 2, "Usage"),
    (["paint"], 2, "paint"),
    (["serve", "--prot", "1"], 2, "--prot"),
    (["serve", "--port"], 2, "--port"),
    (["serve", "--port", "65536"], 2, "65535"),
    (["serve", "--timeout", "nan"], 2, "--timeout"),
    (["serve", "--devices", "0,"], 2, "--devices"),
    (["serve", "--limit", "pixel=1"], 2, "pixels"),
    (["serve", "--token-file", "token", "--no-auth"], 2, "not both"),
    (["serve", "extra"], 2, "extra"),
    (["render"], 2, "REQUEST.json"),
    (["render", "request.json"], 2, "-o"),
    (["render", "request.json", "-o", "./request.json"], 2, "overwrite"),
    (["render", "request.json", "-o", "out.png", "--set", "width"], 2, "--set"),
    (["render", "request.json", "-o", "out.png", "--limit", "body_bytes=9"], 1, "body_bytes"),
    (["render", "absent.json", "-o", "out.png"], 1, "absent.json"),
    (["render", "request.json", "-o", "absent/out.png"], 1, "absent/out.png"),
    (["serve", "--port", "0", "--library", "absent"], 1, "absent"),
    (["serve", "--port", "0", "--devices", "99"], 1, "no device 99"),
    (["serve", "--port", "0", "--devices", "software", "--require-gpu"], 1, "--require-gpu"),
])
def test_mistakes_have_a_status_and_a_message(folder, arguments, status, words):
    run = run_glisk(*arguments, cwd=folder)
    assert (run.returncode, run.stdout) == (status, "")
    assert words in run.stderr
    assert names(folder) == ["request.json"]


def test_a_bad_variable_is_named():
    run = run_glisk("serve", "--port", 0, env={"GLISK_REQUIRE_GPU": "maybe"})
    assert run.returncode == 2 and "GLISK_REQUIRE_GPU" in run.stderr


def test_a_port_in_use_is_reported(daemon):
    run = run_glisk("serve", "--port", daemon.port)
    assert run.returncode == 1 and str(daemon.port) in run.stderr


def test_health_follows_flags_before_variables(daemon):
    assert run_glisk("health", env={"GLISK_PORT": str(daemon.port), "GLISK_HOST": "0.0.0.0"}).returncode == 0
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        run = run_glisk("health", "--port", deaf.getsockname()[1], env={"GLISK_PORT": str(daemon.port)})
    assert run.returncode == 1


@pytest.mark.parametrize("command", ["serve", "render", "health", "schema"])
def test_the_manual_lists_every_flag_and_variable(command):
    manual = (ROOT / "docs" / "reference" / "cli.md").read_text()
    words = [word.strip("[],.;") for word in run_glisk(command, "--help").stdout.split()]
    flags = [word for word in words if word.startswith(("--", "GLISK_"))]
    assert flags and [flag for flag in flags if flag not in manual] == []


def test_the_installed_program_needs_nothing_from_the_checkout(folder):
    build = os.path.relpath(BINARY.parent, ROOT)
    subprocess.run(["make", "-C", ROOT, "--old-file", f"{build}/glisk", "install", f"BUILD={build}",
                    f"DESTDIR={folder}/a stage", "PREFIX=/opt/glisk"], check=True, env={"PATH": os.environ["PATH"]})
    run = render(folder, "-o", "out.png", binary=folder / "a stage/opt/glisk/bin/glisk")
    assert run.returncode == 0, run.stderr
    assert_tiny_png((folder / "out.png").read_bytes())
