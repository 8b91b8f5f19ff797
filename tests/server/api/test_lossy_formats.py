"""JPEG and WebP: by `format`, by Accept and by the extension of -o. Pillow reads the files."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from support.daemon import run_glisk
from support.scenes import FRONT, ball, changed, scene
from support.service import tiny

RED = {"unlit": True, "base_color": "#c04020"}
BALL = scene({"ball": ball(RED, (0.5, 0.3, 0))}, FRONT, size=(67, 45), background="#336699")
CLEAR = changed(BALL, {"/shading_environment/background": "transparent"})


def fetch(daemon, request, accept="*/*", **output):
    return daemon.post("/v1/render", {**request, "output": request["output"] | output}, {"Accept": accept})


def picture(reply):
    assert reply.status == 200, reply.body
    image = Image.open(io.BytesIO(reply.body))
    assert reply.headers["Content-Type"] == Image.MIME[image.format]
    return image


def refusal(reply):
    assert reply.status == 422 and reply.json()["pointer"] == "/output/format"
    return reply.json()["detail"]


@pytest.mark.parametrize("name", ["jpeg", "webp"])
def test_a_higher_quality_is_larger_and_closer_to_the_png(daemon, name):
    exact = np.asarray(picture(fetch(daemon, BALL)), float)
    low, usual, high = (fetch(daemon, BALL, format=name, **more) for more in ({"quality": 10}, {}, {"quality": 100}))
    assert picture(usual).format == name.upper() and picture(usual).mode == "RGB"
    assert usual.body == fetch(daemon, BALL, format=name, quality=90).body
    errors = [np.abs(np.asarray(picture(reply)) - exact) for reply in (low, usual, high)]
    assert len(low.body) < len(usual.body) < len(high.body)
    assert errors[0].mean() > errors[1].mean() > errors[2].mean() and np.median(errors[1]) <= 2


def test_alpha_goes_to_webp_without_loss_and_is_refused_by_jpeg(daemon):
    exact, lossy = (np.asarray(picture(fetch(daemon, CLEAR, format=name))) for name in ("png", "webp"))
    assert np.ptp(exact[..., 3]) == 255 and (lossy[..., 3] == exact[..., 3]).all()
    assert "alpha" in refusal(fetch(daemon, CLEAR, format="jpeg"))
    assert "alpha" in refusal(fetch(daemon, CLEAR, "image/jpeg"))


@pytest.mark.parametrize("image, name", [("object_id", "webp"), ("depth", "jpeg"), ("normal", "webp")])
def test_data_is_never_lossy(daemon, image, name):
    assert image in refusal(fetch(daemon, BALL, images=[image], format=name))


@pytest.mark.parametrize("output, cause", [({"images": ["depth"]}, "depth"), ({"width": 16384, "height": 1}, "16383")])
def test_a_format_is_refused_before_the_scene_is_built(daemon, output, cause):
    unbuildable = changed(BALL, {"/scene/objects/absent": {"shape": "model", "asset": "absent.glb"}})
    assert cause in refusal(fetch(daemon, unbuildable, format="webp", **output))


@pytest.mark.parametrize("request_, accept, output, expected", [
    (BALL, "image/jpeg", {}, "JPEG"),
    (BALL, "Image/WebP, image/*;q=0.8", {}, "WEBP"),
    (BALL, "image/jpeg;q=0.5, image/webp;q=0.4", {"format": {"depth": "exr"}}, "JPEG"),
    (BALL, "image/webp, image/png", {}, "PNG"),
    (BALL, "image/*", {}, "PNG"),
    (BALL, "text/html, image/gif, image/jpeg, */*; q=0.2", {}, "PNG"),
    (BALL, "image/jpeg", {"format": "png"}, "PNG"),
    (BALL, "image/jpeg, */*;q=0.1", {"images": ["depth"]}, "PNG"),
    (CLEAR, "image/jpeg, image/webp;q=0.5", {}, "WEBP"),
])
def test_accept_chooses_a_format_that_the_request_leaves_open(daemon, request_, accept, output, expected):
    assert picture(fetch(daemon, request_, accept, **output)).format == expected


@pytest.fixture
def command(daemon, tmp_path):
    """Renders to a name, and returns the run and the format of each file that it wrote."""
    def run(name, **output):
        (tmp_path / "request.json").write_text(json.dumps(tiny(**output)))
        done = run_glisk("render", "request.json", "-o", name, "--server", daemon.url, cwd=tmp_path)
        return done, {path.name: Image.open(path).format for path in tmp_path.glob("out*")}
    return run


@pytest.mark.parametrize("name, output, expected", [
    ("out.jpg", {}, {"out.jpg": "JPEG"}),
    ("out.JPEG", {"format": "jpeg"}, {"out.JPEG": "JPEG"}),
    ("out.webp", {"format": {"depth": "exr"}}, {"out.webp": "WEBP"}),
    ("out.png", {"format": "png16"}, {"out.png": "PNG"}),
    ("out", {"format": "webp"}, {"out": "WEBP"}),
    ("out.jpg", {"images": ["depth", "color"]}, {"out.color.jpg": "JPEG", "out.depth.png": "PNG"}),
    ("out.png", {"images": ["albedo", "color"], "format": {"color": "webp"}},
     {"out.color.webp": "WEBP", "out.albedo.png": "PNG"}),
])
def test_the_extension_chooses_the_format(command, name, output, expected):
    done, files = command(name, **output)
    assert done.returncode == 0 and files == expected, done.stderr


@pytest.mark.parametrize("name, format_", [("out.jpg", "png"), ("out.png", "webp"), ("out.exr", {"color": "png"})])
def test_an_extension_that_disagrees_with_the_format_is_an_error(command, name, format_):
    done, files = command(name, format=format_)
    assert done.returncode == 1 and not files and name in done.stderr and "/output/format" in done.stderr


def test_a_sweep_names_its_files_by_the_format(daemon, tmp_path):
    (tmp_path / "sweep.json").write_text(json.dumps({"base": tiny(), "grid": {"/output/format": ["jpeg", "webp"]}}))
    done = run_glisk("sweep", "sweep.json", "-o", "out", "--server", daemon.url, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    files = {path.name: Image.open(path).format for path in (tmp_path / "out").glob("*.color.*")}
    assert files == {"0.color.jpg": "JPEG", "1.color.webp": "WEBP"}
