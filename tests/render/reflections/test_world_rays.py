"""With world-space rays, reflections and bounce light find what neither the screen nor a probe holds."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, assert_region, core
from support.scenes import (ACROSS_FLOOR, FRONT, MATTE, MIRROR, ball, changed, color, direct_only, floor,
                            floor_reflections, from_above, glow, library_map, matte, own_probes, panel, render,
                            sees_panel, ssr_only, untuned, walls)

WALL = panel(MIRROR, [0, 0, 0], [12, 12])
AT_WALL = {"position": [0, 0, 2], "target": [0, 0, 0]}
BEHIND = [0.5, 0.3, 3]


def traced(request):
    return changed(request, {"/shading_environment/rays/enabled": True})


def test_mirror_shows_a_dynamic_object_behind_the_camera(daemon):
    objects = {"mirror": WALL, "ball": ball(glow([0, 1, 0]), BEHIND, dynamic=True),
               "unreflected": ball(glow([1, 0, 0]), [-1.5, 0, 3], in_reflections=False)}
    request = traced(ssr_only(untuned(objects, AT_WALL)))
    result = render(daemon, request, "color", "reflection_source")
    expected = optics.hits(optics.hit_ball(*optics.camera_rays(request), [0.5, 0.3, -3], 1))
    assert_region(result["color"][..., 1] > 0.5, expected)
    assert result["color"][..., 0].max() < 0.05
    assert_close(result["reflection_source"][core(expected)], [1, 0, 0], tolerance=0.01)
    assert_close(result["reflection_source"][core(~expected)], [0, 0, 1], tolerance=0.01)
    sources = result.stats["reflection_sources"]
    assert_close([sources["rays"], sources["global"]], [expected.mean(), 1 - expected.mean()], tolerance=0.01)
    assert result.passes["rays"]["ms"] > 0


def test_the_screen_goes_first_and_rays_take_the_rest(daemon):
    """The panel's upper half is out of the frame."""
    centre, size = [0, 2, 0], [2, 3, 0]
    request = traced(ssr_only(untuned({"floor": floor(MIRROR), "panel": panel(glow([1, 1, 1]), centre, size)},
                                      {"position": [0, 2, 5], "target": [0, -0.5, 0]}, size=(96, 72))))
    result = render(daemon, request, "color", "object_id")
    points, directions = floor_reflections(request)
    reflected = core(sees_panel(points, directions, centre, size) & result.mask("floor"))
    assert_close(result["color"][reflected], 1, rel=0.02)
    sources = result.stats["reflection_sources"]
    assert sources["ssr"] > 0.02 and sources["rays"] > 0.005 and sources["probes"] == 0


def test_a_hit_is_lit_and_shadowed(daemon):
    sun = {"sun": {"type": "directional", "direction": [1, 0, 1], "intensity": np.pi * 2 ** 0.5}}
    objects = {"mirror": {**WALL, "casts_shadow": False}, "sheet": panel(MATTE, [0, 0, 3], [9, 9]),
               "blocker": ball(matte(0), [-5, 0, -2], 0.5, in_reflections=False)}
    request = traced(direct_only(untuned(objects, AT_WALL, lights=sun)))
    origins, directions = optics.camera_rays(request)
    points = optics.hit_box(origins, directions, [0, 0, -3], [9, 9, 0]) * [1, 1, -1]
    shadow = optics.hits(optics.hit_ball(points, optics.unit([-1, 0, -1]), [-5, 0, -2], 0.5))
    seen = color(daemon, request)[..., 0]
    assert_region(seen < 0.8, shadow, slack=2)
    # The mirror sends the sheet a little of its own light back.
    assert 0.95 < seen[core(~shadow, 2)].min()


@pytest.mark.parametrize("probes", [False, True])
def test_white_things_vanish_in_a_uniform_sky(daemon, probes):
    objects = {"floor": floor(MATTE, 4), "matte": ball(MATTE, [-0.6, 0.5, 0], 0.5),
               "metal": ball({**MIRROR, "roughness": 0.3}, [0.6, 0.5, 0], 0.5, dynamic=True)}
    request = traced(untuned(objects, ACROSS_FLOOR, sky=1))
    request["shading_environment"]["probes"] = {"enabled": probes, "resolution": 32}
    assert_close(color(daemon, request), 1, rel=0.02)


def test_light_bounces_from_what_is_out_of_view(daemon):
    ceiling = floor(glow([1, 1, 1]), 2, position=[0, 2, 0])
    request = traced(direct_only(untuned({"floor": floor(MATTE), "ceiling": ceiling}, from_above(3, 1))))
    corners = [[-1, 2, -1], [1, 2, -1], [1, 2, 1], [-1, 2, 1]]
    expected = optics.form_factor(floor_reflections(request)[0], optics.UP, corners)
    assert_close(color(daemon, request)[8:-8, 8:-8, 0], expected[8:-8, 8:-8], rel=0.08)


def test_rays_cross_blended_surfaces(daemon):
    veil = {**glow([0, 0, 1]), "base_color": [0, 0, 0, 0.25], "alpha_mode": "blend"}
    objects = {"mirror": WALL, "veil": panel(veil, [0, 0, 2.5], [20, 20]),
               "ball": ball(glow([0, 1, 0]), [0, 0, 4], dynamic=True)}
    request = traced(direct_only(untuned(objects, AT_WALL, sky={"color": [1, 0, 0]})))
    on_ball = optics.hits(optics.hit_ball(*optics.camera_rays(request), [0, 0, -4], 1))
    seen = color(daemon, request)
    assert_close(seen[core(on_ball)], [0, 0.75, 0.25], tolerance=0.03)
    assert_close(seen[core(~on_ball)], [0.75, 0, 0.25], tolerance=0.03)


def test_a_ray_that_escapes_still_sees_a_probes_picture(daemon):
    library_map(daemon, "green.hdr", np.tile([0.0, 1, 0], (4, 8, 1)))
    probes = {"room": {"position": [0, 0, 0], "radius": 5, "map": "green.hdr"}}
    request = traced(own_probes(untuned({"ball": ball(MIRROR)}, FRONT, probes=probes)))
    result = render(daemon, request, "color", "object_id", "reflection_source")
    assert_close(result["color"][core(result.mask("ball"))], [0, 1, 0], tolerance=0.02)
    assert_close(result["reflection_source"][core(result.mask("ball"))], [0, 1, 0], tolerance=0.02)


def test_a_path_that_ends_where_no_probe_sees_lets_no_sky_into_a_closed_room(daemon):
    objects = {**walls(matte(0.7), [0, 1.5, 0], [5, 3, 6], 0.1), "chrome": ball(MIRROR, [1.2, 0.5, -0.5], 0.5),
               "chest": ball(MATTE, [0, 0.4, -2], 0.4)}
    request = untuned(objects, {"position": [0, 1.5, 2.5], "target": [0, 0.8, -2]}, sky=1000)
    assert color(daemon, traced(request)).max() < 0.01


@pytest.mark.parametrize("edits, expected", [
    ({}, True), ({"/shading_environment/rays/enabled": "auto"}, True), ({"/output/samples": 2}, True),
    ({"/output/samples": 1}, False), ({"/shading_environment/rays/enabled": False}, False),
    ({"/shading_environment/probes/auto": False}, False), ({"/shading_environment/probes/enabled": False}, False),
    ({"/scene/probes/own": {"position": [0, 0, 1], "radius": 5}}, False),
    ({"/output/samples": 1, "/shading_environment/rays/enabled": True}, True)])
def test_rays_are_on_unless_the_request_sets_up_the_other_tiers(daemon, edits, expected):
    request = changed(untuned({"mirror": WALL, "ball": ball(MATTE, BEHIND)}, AT_WALL, sky=1, size=(16, 12)), edits)
    result = render(daemon, request)
    assert ("rays" in result.passes) == expected
    assert (result.stats["reflection_sources"]["rays"] > 0) == expected


def behind_the_camera(material, lights):
    """A small mirror shows a sheet behind the camera. Returns the request, and each pixel's point and view there."""
    objects = {"mirror": panel(MIRROR, [0, 0, 0], [0.2, 0.2], casts_shadow=False),
               "sheet": panel(material, [0, 0, 3], [9, 9])}
    request = untuned(objects, {"position": [0, 0, 0.1], "target": [0, 0, 0]}, lights=lights)
    origins, directions = optics.camera_rays(request)
    return request, optics.hit_box(origins, directions, [0, 0, -3], [9, 9, 0]) * [1, 1, -1], directions * [-1, -1, 1]


def test_a_hit_has_the_light_of_hundreds_of_lamps(daemon):
    lamps = np.random.default_rng(3).uniform([2, -2, 0.5], [3, 2, 1.5], (400, 3))
    lights = {"all": {"type": "points", "positions": lamps.ravel().tolist(), "intensity": 0.02, "range": 1000}}
    request, points, _ = behind_the_camera(MATTE, lights)
    offsets = lamps - points[..., None, :]
    expected = 0.02 * (-offsets[..., 2] / optics.length(offsets) ** 3).sum(-1) / np.pi
    seen = color(daemon, request)[..., 0]
    assert_close(seen.reshape(6, 8, 8, 8).mean((1, 3)), expected.reshape(6, 8, 8, 8).mean((1, 3)), rel=0.06)


def test_a_hit_has_the_highlight_of_every_light(daemon):
    places = {"red": [-0.5, 0, 2], "green": [0.5, 0, 2]}
    lights = {name: {"type": "point", "position": place, "color": np.eye(3)[i].tolist(), "intensity": 1 + i}
              for i, (name, place) in enumerate(places.items())}
    request, points, views = behind_the_camera({**MIRROR, "roughness": 0.35}, lights)
    seen = color(daemon, request)
    for i, place in enumerate(places.values()):
        offset = place - points
        toward = optics.unit(offset)
        lobe = optics.ggx(np.array([0, 0, -1]), views, toward, 0.35, 1)[..., 0]
        expected = (1 + i) * lobe * -toward[..., 2] / optics.length(offset) ** 2
        peak = expected > 0.5 * expected.max()
        assert_close(seen[..., i][peak].mean(), expected[peak].mean(), rel=0.15)
