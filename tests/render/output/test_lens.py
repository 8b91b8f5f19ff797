"""Depth of field against the thin-lens formula, and panoramas against the map's own layout."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, assert_region, core
from support.scenes import MIRROR, ball, changed, color, glow, library_map, panel, render, untuned

BOTH = pytest.mark.parametrize("edits", [{}, {"/output/renderer": "reference", "/output/samples": 256}],
                               ids=["default", "path tracer"])
LENS = {"position": [0, 0, 0], "target": [0, 0, -4], "fov": 30, "aperture": 0.6}
FOCAL_PIXELS = 32 / np.tan(np.radians(15))
AROUND = {"position": [0, 0, 0], "target": [1, 0, 0], "projection": "equirectangular"}


def lamp(depth, side=0.02):
    return panel(glow([1, 1, 1]), [0, 0, -depth], [side * depth] * 2)


def spread(picture):
    """The radius of the even disc that has this picture's variance."""
    y, x = np.indices(picture.shape) - 31.5
    return np.sqrt(2 * (picture * (x * x + y * y)).sum() / picture.sum())


@BOTH
@pytest.mark.parametrize("depth", [1.6, 2.5, 4, 12])
def test_a_point_blurs_to_the_thin_lens_s_circle(daemon, edits, depth):
    request = changed(untuned({"lamp": lamp(depth)}, LENS, size=(64, 64)), edits)
    blurred, sharp = (color(daemon, changed(request, {"/scene/camera/aperture": size}))[..., 0] for size in (0.6, 0))
    radius = 0.3 * FOCAL_PIXELS * abs(1 / 4 - 1 / depth)
    assert_close(spread(blurred), np.hypot(radius, spread(sharp)), rel=0.06, tolerance=0.2)
    assert_close(blurred.sum(), sharp.sum(), rel=0.1)


@BOTH
def test_the_sky_blurs_behind_what_stays_sharp(daemon, edits):
    texels = np.zeros((256, 512, 3))
    texels[127:129, 127:129, 0] = 1
    card = panel(glow([0, 1, 0]), [0.7, 0.7, -4], [0.4, 0.4])
    request = changed(untuned({"card": card}, LENS, sky=library_map(daemon, "star.hdr", texels), size=(64, 64)), edits)
    blurred, sharp = (color(daemon, changed(request, {"/scene/camera/aperture": size})) for size in (0.6, 0))
    assert_close(spread(blurred[..., 0]), np.hypot(0.3 * FOCAL_PIXELS / 4, spread(sharp[..., 0])), rel=0.05)
    assert_close(blurred[..., 1], sharp[..., 1], tolerance=0.1)


def test_focus_distance_overrules_the_target(daemon):
    request = untuned({"lamp": lamp(2)}, {**LENS, "focus_distance": 2}, size=(64, 64))
    assert spread(color(daemon, request)[..., 0]) < 2


@BOTH
def test_a_panorama_along_x_is_the_map_itself(daemon, edits):
    texels = 1 + 0.9 * optics.map_directions(64, 32)
    request = untuned({}, AROUND, sky=library_map(daemon, "around.hdr", texels), size=(64, 32))
    assert_close(color(daemon, changed(request, edits)), texels, tolerance=0.02)


@BOTH
def test_a_panorama_shows_things_all_around_and_their_reflections(daemon, edits):
    places = {"ahead": [3, 0, 0], "right": [0, 1, 3], "behind": [-3, 0, 0], "above": [0.5, 3, -0.5]}
    objects = {name: ball(glow([1, 0, 0]), place) for name, place in places.items()}
    objects["mirror"] = ball({**MIRROR, "base_color": [0, 0, 0.5]}, [1, -2, -2])
    request = changed(untuned(objects, AROUND, sky={"color": [0, 0, 1]}, size=(128, 64)), edits)
    result = render(daemon, request, "color", "object_id", "depth")
    directions = optics.map_directions(128, 64)
    for name, place in places.items():
        points = optics.hit_ball(0 * directions, directions, place, 1)
        inside = core(optics.hits(points), 2)
        assert_region(result.mask(name), optics.hits(points))
        assert_close(result["color"][inside][:, 0], 1, rel=0.02)
        assert_close(result["depth"][inside][:, 0], optics.length(points[inside]), rel=0.02)
    assert_close(np.median(result["color"][result.mask("mirror"), 2]), 0.5, rel=0.05)
