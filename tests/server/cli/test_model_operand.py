"""`glisk render MODEL`: a product shot of a model of any size and origin."""

import numpy as np
import pytest
from PIL import Image

from support.daemon import run_glisk
from support.models import Model
from support.uploads import zip_of

SMALL = ["--set", "/output/width=60", "--set", "/output/height=40", "--set", "/output/samples=1"]


def sign(scale=1, translation=(0, 0, 0)):
    """An upright red square."""
    model = Model()
    paint = {"doubleSided": True, "pbrMetallicRoughness": {"baseColorFactor": [0.8, 0, 0, 1], "metallicFactor": 0}}
    model.add("nodes", mesh=model.square(paint), scale=[scale] * 3, translation=list(translation))
    return model.glb()


@pytest.fixture
def shoot(tmp_path):
    def run(name, content, *flags):
        (tmp_path / name).write_bytes(content)
        done = run_glisk("render", tmp_path / name, "-o", tmp_path / "out.png", *SMALL, *flags)
        assert done.returncode == 0, done.stderr
        return np.asarray(Image.open(tmp_path / "out.png"), int)
    return run


def test_a_model_is_framed_on_white_above_its_shadow(shoot, daemon):
    picture = shoot("my sign.GLB", sign())
    red = picture[..., 0] > picture[..., 1] + 60
    rows, columns = np.nonzero(red)
    assert abs(rows.min() - 4) <= 1 and abs(rows.max() - 35) <= 1 and abs(columns.min() + columns.max() - 59) <= 1
    assert (picture[0, [0, -1]] == 255).all() and picture[30:][~red[30:]].min() < 220
    assert (shoot("sign.zip", zip_of({"a/sign.glb": sign()}), "--server", daemon.url) == picture).all()


def test_its_size_and_origin_do_not_matter_and_set_applies(shoot, daemon):
    flags = "--server", daemon.url, "--set", "/shading_environment/background=transparent"
    usual, odd = shoot("a.glb", sign(), *flags), shoot("b.glb", sign(512, (4096, -1024, 0)), *flags)
    assert usual[0, 0, 3] == 0 and usual[20, 30, 3] == 255 and np.abs(usual - odd).mean() < 1
