"""glTF gives lines and points no width. They are one and two pixels wide in a model of any size, and block no light."""

import numpy as np
import pytest

from support.images import assert_close, grow
from support.models import Model, head_on
from support.scenes import changed, color, render

POINTS, LINES, LINE_STRIP = 0, 1, 3
BLUE = {"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 1, 1]}}
RED = {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "metallicFactor": 0},
       "extensions": {"KHR_materials_specular": {"specularFactor": 0}}}
ACROSS = [[-50, 0.13, 0], [50, 0.13, 0]]


def drawing(mode, places, scale=1, zoom=1, perspective=False, colors=None, **shading):
    """Blue marks on a red square that overfills a picture of 32 by 32, under a sun that makes it 1."""
    model = Model()
    attributes = {"POSITION": model.accessor(places)} | ({"COLOR_0": model.accessor(colors)} if colors else {})
    marks = {"attributes": attributes, "mode": mode, "material": model.add("materials", **BLUE)}
    model.add("nodes", mesh=model.square(RED), scale=[4 * scale] * 3)
    model.add("nodes", mesh=model.add("meshes", primitives=[marks]), scale=[scale] * 3)
    camera = {"position": [0, 0, 4 * scale / zoom], "target": [0, 0, 0], "fov": np.degrees(2 * np.arctan(0.25))}
    sun = {"type": "directional", "direction": [0, -1, -1], "intensity": np.pi * 2 ** 0.5}
    return model.request(camera if perspective else head_on(2 * scale / zoom, 5 * scale), size=(32, 32), samples=6,
                         lights={"sun": sun}, **shading)


@pytest.mark.parametrize("perspective", [False, True])
@pytest.mark.parametrize("scale, zoom", [(1, 1), (0.001, 1), (1000, 1), (1, 5), (1, 0.3)])
def test_a_line_in_a_face_is_one_pixel_wide(daemon, scale, zoom, perspective):
    seen = color(daemon, drawing(LINES, ACROSS, scale, zoom, perspective))
    assert_close(seen[..., 2].sum(0), 1, tolerance=0.02)
    assert_close(seen[..., 0] + seen[..., 2], 1, tolerance=0.03)


@pytest.mark.parametrize("zoom", [0.5, 1.5])
def test_a_point_covers_four_pixels(daemon, zoom):
    seen = color(daemon, drawing(POINTS, [[-0.5, 0.1, 0], [0.3, 0.4, 0], [0.2, -0.5, 0], [90, 0, 0]], zoom=zoom))
    assert_close(seen[..., 2].sum(), 3 * 4, rel=0.02)


@pytest.mark.parametrize("renderer", ["raster", "reference"])
def test_lines_above_a_face_show_and_cast_no_shadow(daemon, renderer):
    request = drawing(LINE_STRIP, [[-50, 0.4, 0.3], [0, 0.4, 0.3], [50, 0.4, 0.3]])
    seen = color(daemon, changed(request, {"/output/renderer": renderer}))
    assert_close(seen[..., 2].sum(0), 1, tolerance=0.1)
    assert_close(seen[~grow(seen[..., 2] > 0)], [1, 0, 0], tolerance=0.03)


def test_a_face_hides_the_lines_behind_it(daemon):
    assert not color(daemon, drawing(LINES, np.add(ACROSS, [0, 0, -0.3])))[..., 2].any()


def test_colour_and_depth_run_along_a_line(daemon):
    request = drawing(LINES, [[-1, 0.1, 1], [1, 0.1, 2]], colors=[[0, 0, 0], [1, 1, 1]])
    result, along = render(daemon, request, "color", "depth"), (np.arange(32) + 0.5) / 32
    assert_close(result["color"][..., 2].sum(0)[1:-1], along[1:-1], tolerance=0.02)
    assert_close(result["depth"][..., 0].min(0)[1:-1], 4 - along[1:-1], tolerance=0.01)
