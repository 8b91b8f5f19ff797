"""A large picture is shaded in buckets, and shows nothing of them."""

import io

import numpy as np
import pytest
from PIL import Image

from support import images, optics, scenes
from support.scenes import MIRROR, changed, floor, glow, matte, panel

SIZE = (3840, 1000)
CAMERA = {"position": [0, 1.5, 5], "target": [0, 0.2, 0], "fov": 30}
WALL = ([0.3, 0.6, 0], [5, 0.8, 0])


def picture(daemon, request):
    return Image.open(io.BytesIO(scenes.send(daemon, request).files["color"]))


def fifth(request):
    return changed(request, {"/output/width": SIZE[0] // 5, "/output/height": SIZE[1] // 5})


@pytest.mark.parametrize("tier", ["ssr", "planar", "rays"])
def test_a_reflection_from_other_buckets_lies_where_geometry_puts_it(daemon, tier):
    objects = {"floor": floor(MIRROR, 30, planar_reflection=tier == "planar"), "wall": panel(glow([1, 1, 1]), *WALL)}
    request = scenes.ssr_only(scenes.scene(objects, CAMERA, size=SIZE))
    seen = picture(daemon, changed(request, {"/shading_environment/rays/enabled": tier == "rays"}))
    origins, directions = optics.camera_rays(fifth(request))
    mirrored = scenes.sees_panel(optics.hit_floor(origins, directions), optics.reflect(directions, optics.UP), *WALL)
    expected = scenes.sees_panel(origins, directions, *WALL) | mirrored & (directions[..., 1] < 0)
    images.assert_region(np.asarray(seen)[2::5, 2::5, 0] > 188, expected)


def test_diffuse_light_and_blended_layers_cross_buckets(daemon):
    objects = {"floor": floor(matte(0.6), 30), "ball": scenes.ball(matte(0.8), (1.2, 0.5, 0), 0.5),
               "veil": panel({"base_color": [1, 0.2, 0.1, 0.5], "alpha_mode": "blend"}, (-1, 0.6, 0), (3, 1))}
    request = scenes.scene(objects, scenes.from_above(3, 4) | {"position": [0, 3, 3]}, sky=0.8, size=SIZE,
                           rays={"enabled": True})
    small, large = picture(daemon, fifth(request)).reduce(8), picture(daemon, request).reduce(40)
    assert np.ptp(np.asarray(small)[:, :, 1]) > 40
    images.assert_close(np.asarray(large, float), np.asarray(small, float), tolerance=4)
