"""Float maps that are brighter than white."""

import numpy as np
import pytest

from support.image_files import encode_exr, save
from support.scenes import color, direct_only, floor, from_above, glow, scene


def glowing_tile(daemon, texels, side):
    material = glow([1, 1, 1]) | {"emissive_map": save(daemon, f"glow-{texels.max()}-{side}.exr", encode_exr(texels))}
    return color(daemon, direct_only(scene({"tile": floor(material, 2)}, from_above(2), size=(side, side))))


@pytest.mark.parametrize("peak", [2, 1000, 30_000])
def test_dim_texels_keep_their_values_beside_bright_ones(daemon, peak):
    cells = np.array([[[peak] * 3, [0.9, 0.5, 0.7]], [[0.02, 0.03, 0.04], [0.2, 0.1, 0.15]]])
    picture = glowing_tile(daemon, cells.repeat(16, 0).repeat(16, 1), 32)
    assert np.allclose(picture[8::16, 8::16], cells, rtol=0.01)


def test_a_dim_ramp_keeps_its_slope_beside_bright_texels(daemon):
    texels = np.tile(np.linspace(0.02, 0.8, 32)[:, None], (32, 1, 3))
    texels[:2, :2] = 1001
    assert np.allclose(glowing_tile(daemon, texels, 32)[16], texels[16], rtol=0.01)


def test_a_far_map_gives_its_mean_light(daemon):
    texels = np.full((64, 64, 3), 0.25)
    texels[::16, ::16] = 500
    assert np.allclose(glowing_tile(daemon, texels, 2), texels.mean(), rtol=0.01)
