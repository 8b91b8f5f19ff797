"""Diffuse light from walls and glowing objects, and its occlusion, against closed forms."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, assert_region, core, grow
from support.scenes import (ACROSS_FLOOR, MATTE, ball, box, changed, color, floor, floor_reflections, from_above, glow,
                            library_map, matte, panel, render, untuned, walls)

LAMP = np.array([0.3, 1.5, -0.2])


def glowing_room(base, kind="planes"):
    """Every wall gives off 1 and reflects a share a of what it gets, so all show 1 + a + a² + ..."""
    paint = {**matte(base), "emissive": [1, 1, 1]}
    # An empty box is a solid, in which no probe belongs. One with a ball inside is a room.
    objects = (walls(paint, [0, 0, 0], [4, 3, 5]) if kind == "planes" else
               {"room": box(paint, [0, 0, 0], [4, 3, 5]), "ball": ball(paint, [-1, -0.5, -1], 0.4)})
    return untuned(objects, {"position": [1, 0.2, 2], "target": [-1, -0.5, -2], "fov": 70}, size=(32, 24))


@pytest.mark.parametrize("base, kind", [(0.25, "planes"), (0.75, "planes"), (0.5, "box")])
def test_closed_glowing_room_shows_the_geometric_series(daemon, base, kind):
    assert_close(color(daemon, glowing_room(base, kind)), 1 / (1 - optics.matte_albedo(base)), rel=0.06)


def test_each_bounce_adds_a_term_of_the_series(daemon):
    albedo = optics.matte_albedo(0.7)
    levels = [color(daemon, changed(glowing_room(0.7), {"/shading_environment/probes/bounces": bounces,
                                                        "/shading_environment/rays/enabled": False})).mean()
              for bounces in (1, 2, 3)]
    assert 1 + albedo < 1.02 * levels[0] and levels[0] < levels[1] < levels[2] < 1 / (1 - albedo)
    assert_close(levels[1:], 1 + albedo * np.array(levels[:2]), rel=0.03)


@pytest.mark.parametrize("camera", [ACROSS_FLOOR, from_above(3)], ids=["wall in view", "wall edge-on"])
def test_lit_wall_bleeds_its_colour_onto_the_floor(daemon, camera):
    """The sun is level, so all of the floor's light comes from the wall. The floor is dark, to give little back."""
    paint = [0.8, 0.2, 0.05]
    objects = {"floor": floor(matte(0.25)), "wall": panel(matte(paint), [0, 1, -1], [3, 2])}
    sun = {"type": "directional", "direction": [0, 0, -1], "intensity": np.pi}
    request = untuned(objects, camera, lights={"sun": sun})
    points = floor_reflections(request)[0]
    near = (abs(points[..., 0]) < 1.5) & (abs(points[..., 2] - 0.1) < 0.9)
    share = optics.form_factor(points[near], optics.UP, [[-1.5, 0, -1], [1.5, 0, -1], [1.5, 2, -1], [-1.5, 2, -1]])
    seen = color(daemon, request)[near]
    cos_view = -optics.camera_rays(request)[1][near][:, 1].mean()
    expected = share * optics.matte_albedo(0.8) * optics.matte_albedo(0.25, cos_view)
    assert_close(seen[:, 0], expected, rel=0.2)
    assert abs(seen[:, 0] / expected - 1).mean() < 0.1
    assert_close(seen.sum(0) / seen[:, 0].sum(), np.divide(paint, 0.8), tolerance=0.04)


def under_lamp(**objects):
    """A plan view of a white floor, from below the lamp."""
    return untuned({"floor": floor(MATTE), **objects}, from_above(3, 0.4))


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("shape", ["ball", "panel"])
def test_small_bright_emitter_lights_the_floor_evenly(daemon, shape, dynamic):
    """Rays sent at random seldom find a small emitter: the few that do make blotches, or it gives no light at all."""
    paint, place = glow([1000] * 3), {"position": LAMP.tolist(), "dynamic": dynamic}
    request = under_lamp(lamp=ball(paint, radius=0.04, **place) if shape == "ball" else floor(paint, 0.08, **place))
    offset = LAMP - floor_reflections(request)[0]
    cosine = optics.unit(offset)[..., 1]
    area = np.pi * 0.04 ** 2 if shape == "ball" else 0.08 ** 2 * cosine
    seen, expected = color(daemon, request)[..., 0], 1000 * area * cosine / optics.length(offset) ** 2 / np.pi
    assert_close(seen, expected, rel=0.08)


def test_small_emitter_casts_a_shadow(daemon):
    lamp, centre = ball(glow([1000] * 3), LAMP.tolist(), 0.04), [0, 0.75, 0]
    request = under_lamp(lamp=lamp, shade=ball(glow([0, 0, 0]), centre, 0.3))
    points = floor_reflections(request)[0]
    shadow = optics.hits(optics.hit_ball(points, optics.unit(LAMP - points), centre, 0.3))
    share = (color(daemon, request) / color(daemon, under_lamp(lamp=lamp)))[..., 0]
    assert_region(share < 0.5, shadow, 2)
    assert share[core(shadow, 3)].max() < 0.05
    assert_close(share[~grow(shadow, 3)], 1, rel=0.08)


def darkening(daemon, dynamic, **shading):
    """How much of the sky a black ball takes from the floor around it, as seen and as it should be."""
    objects = {"floor": floor(MATTE), "ball": ball(glow([0, 0, 0]), [0, 0.6, 0], 0.6, dynamic=dynamic)}
    request = untuned(objects, {"position": [0, 1.5, 4], "target": [0, 0.3, 0], "fov": 35}, sky=1, **shading)
    result = render(daemon, request, "color", "object_id")
    hidden = (0.6 / optics.length(floor_reflections(request)[0] - [0, 0.6, 0])) ** 3
    around = core(result.mask("floor")) & (hidden > 0.1)
    return 1 - result["color"][around][:, 0], hidden[around]


@pytest.mark.parametrize("dynamic", [False, True])
def test_object_hides_the_sky_from_the_floor_around_it(daemon, dynamic):
    seen, expected = darkening(daemon, dynamic)
    assert abs(seen - expected).sum() < 0.25 * expected.sum()


def test_without_screen_space_diffuse_a_dynamic_object_hides_no_sky(daemon):
    assert_close(darkening(daemon, True, ssr={"diffuse": False}, rays={"enabled": False})[0], 0, tolerance=0.05)


def test_a_bright_horizon_does_not_sink_behind_the_ground(daemon):
    """An upright sheet sees the band of sky above a black floor, so a blurred map would lose some of its light."""
    directions = optics.map_directions(256, 128)
    band = (directions[..., 1] > 0) & (directions[..., 1] < 0.15)
    sky = library_map(daemon, "horizon.hdr", np.repeat(band[..., None] * 4.0, 3, 2))
    objects = {"floor": floor(glow([0, 0, 0]), 2000, position=[0, -2, 0]), "sheet": panel(MATTE, [0, 0, 0], [3, 3])}
    request = untuned(objects, {"position": [0, 0, 1], "target": [0, 0, 0]}, sky=sky)
    expected = 4 * (band * np.maximum(directions[..., 2], 0) * optics.map_solid_angles(256, 128)).sum() / np.pi
    assert_close(color(daemon, request).mean(), expected, rel=0.1)
