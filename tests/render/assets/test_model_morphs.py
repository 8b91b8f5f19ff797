"""Morph targets move a model's UVs and colours, by their weights."""

import base64

import numpy as np
import pytest

from support.images import assert_close
from support.models import UVS, Model
from support.scenes import direct_only, render, scene

FILLING = {"position": [0, 0, 5], "target": [0, 0, 0], "orthographic_height": 2}
NEAREST = 9728


def albedo(daemon, model, mesh, weights):
    model.add("scenes", nodes=[model.add("nodes", mesh=mesh, weights=weights)])
    asset = "data:;base64," + base64.b64encode(model.glb()).decode()
    request = direct_only(scene({"m": {"shape": "model", "asset": asset}}, FILLING, size=(16, 16)))
    return render(daemon, request, "albedo")["albedo"][..., :3]


@pytest.mark.parametrize("uv_set", [0, 1])
def test_uvs_slide_the_texture(daemon, uv_set):
    model, name, stripes = Model(), f"TEXCOORD_{uv_set}", np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]])
    texture = {"index": model.texture([255 * stripes], magFilter=NEAREST), "texCoord": uv_set}
    mesh = model.square({"pbrMetallicRoughness": {"metallicFactor": 0, "baseColorTexture": texture}},
                        {name: model.accessor(UVS)}, targets=[{name: model.accessor([[0.5, 0]] * 4)}])
    assert_close(albedo(daemon, model, mesh, [0.5])[8, 2::4], np.roll(stripes, -1, axis=0), tolerance=0.01)


def test_colours_add_up_and_are_clamped_last(daemon):
    model = Model()
    targets = [{"COLOR_0": model.accessor([offset] * 4)} for offset in ([0.5, 2, 2], [0, -0.75, 0])]
    mesh = model.square(attributes={"COLOR_0": model.accessor([[0.25] * 3] * 4)}, targets=targets)
    assert_close(albedo(daemon, model, mesh, [0.5, 1])[8, 8], [0.5, 0.5, 1], tolerance=0.01)
