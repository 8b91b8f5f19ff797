"""Planar reflections show what the screen cannot. The objects are dynamic, so that no probe can stand in."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, assert_region, core
from support.scenes import (MATTE, MIRROR, box, changed, color, floor, floor_reflections, glossy_image, glow, panel,
                            render, sees_panel, untuned)

WALL = panel(MIRROR, [0, 0, 0], [12, 12], planar_reflection=True)


def test_mirror_reflects_only_what_is_before_it(daemon):
    """A clip plane made for perspective views fails in an orthographic one, and lets in what is behind the mirror."""
    objects = {"mirror": WALL, "front": box(glow([1, 0, 0]), [0.3, 0, 1.5], [1, 1, 1], dynamic=True),
               "behind": box(glow([0, 1, 0]), [-0.3, 0.8, -1], [1, 1, 1], dynamic=True)}
    request = untuned(objects, {"position": [5, 2, 8], "target": [0, 0, 0], "orthographic_height": 3.5})
    seen, rays = color(daemon, request), optics.camera_rays(request)
    cubes = [optics.hits(optics.hit_box(*rays, [0.3, 0, z], [1, 1, 1])) for z in (1.5, -1.5)]
    assert_region(seen[..., 0] > 0.5, cubes[0] | cubes[1])
    assert seen[..., 1].max() < 0.01


def test_mirror_shows_the_back_of_an_object_and_what_is_behind_the_camera(daemon):
    size = [1, 1, 0]
    objects = {"mirror": WALL, "face": panel(glow([1, 0, 0]), [-1, 0, 1.55], size, dynamic=True),
               "back": panel(glow([0, 1, 0]), [-1, 0, 1.5], size, dynamic=True),
               "unseen": panel(glow([0, 0, 1]), [2, 0, 6], [3, 3], dynamic=True)}
    request = untuned(objects, {"position": [1, 0, 5], "target": [0, 0, 0]}, size=(96, 72))
    result, rays = render(daemon, request, "color", "object_id", "reflection_source"), optics.camera_rays(request)
    mirror, back = result.mask("mirror"), sees_panel(*rays, [-1, 0, -1.5], size)
    assert_close(result["color"][core(back & mirror)], [0, 1, 0], tolerance=0.03)
    assert_close(result["reflection_source"][core(back & mirror)], [1, 0, 0], tolerance=0.02)
    assert_region(result["color"][..., 2] > 0.5, sees_panel(*rays, [2, 0, -6], [3, 3, 0]) & mirror & ~back)


def panel_above_the_frame(roughness, **flags):
    """A white panel that the sun lights to 1, of which the camera sees only the reflection."""
    objects = {"floor": floor({**MIRROR, "roughness": roughness}, planar_reflection=True),
               "panel": panel(MATTE, dynamic=True, **flags)}
    return untuned(objects, {"position": [0, 1.5, 5], "target": [0.4, -1.3, 0], "fov": 25},
                   lights={"sun": {"type": "directional", "direction": [0, 0, -1], "intensity": np.pi}})


@pytest.mark.parametrize("roughness", [0.15, 0.3])
def test_rough_plane_blurs_an_off_screen_object_as_ggx_does(daemon, roughness):
    request = panel_above_the_frame(roughness)
    result = render(daemon, request, "color", "object_id")
    assert result.mask("floor").all()
    pixels = floor_reflections(request)[0][..., 2] > 0.2
    expected = glossy_image(request, pixels, roughness)
    assert abs(result["color"][pixels][:, 0] - expected).sum() < 0.2 * expected.sum()


def test_object_kept_out_of_reflections_is_not_in_a_mirror(daemon):
    request = panel_above_the_frame(0)
    assert_region(color(daemon, request)[..., 0] > 0.5, sees_panel(*floor_reflections(request)))
    assert color(daemon, panel_above_the_frame(0, in_reflections=False)).max() < 0.01


def test_planar_reflection_is_timed_and_counted_apart(daemon):
    request = changed(panel_above_the_frame(0), {"/output/seed": 1})
    result = render(daemon, request)
    assert result.passes["planar"]["ms"] > 0 and not result.passes["planar"]["cached"]
    assert result.stats["reflection_sources"]["planar"] > 0.9 * sees_panel(*floor_reflections(request)).mean()
    assert_close(sum(result.stats["reflection_sources"].values()), 1, tolerance=0.005)
    plain = render(daemon, changed(request, {"/scene/objects/floor/planar_reflection": False}))
    assert "planar" not in plain.passes and plain.stats["reflection_sources"]["planar"] == 0
