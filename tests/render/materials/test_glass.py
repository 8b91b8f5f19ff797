"""Solid and frosted glass against Snell, Fresnel, and Beer and Lambert, in every renderer."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, core
from support.scenes import (FRONT, MATTE, MIRROR, ball, box, changed, color, floor, floor_reflections, from_above, glow,
                            panel, render, untuned)

GLASS = {"roughness": 0, "transmission": 1, "thickness": 1}
GREEN = {**GLASS, "attenuation_color": [0.3, 0.9, 0.5], "attenuation_distance": 0.5}
HEAD_ON = {"position": [0, 0, 4], "target": [0, 0, 0], "orthographic_height": 0.5}
MODES = {"default": {}, "no rays": {"/shading_environment/rays/enabled": False},
         "path tracer": {"/output/renderer": "reference", "/output/samples": 256}}
EVERY_MODE = pytest.mark.parametrize("mode", MODES)


def studio(objects, camera=HEAD_ON, mode="default", sun=(0, 0, 1), lux=0, size=(64, 16), **fields):
    """Every request has a round tinted glass and a light, so that all share their shaders."""
    lights = {"sun": {"type": "directional", "direction": list(sun), "intensity": max(lux, 1e-9)}}
    objects = {**objects, "spare": ball(GREEN, [3, -3, 3], 0.01)}
    return changed(untuned(objects, camera, lights=lights, size=size, **fields), MODES[mode])


def slab(material=GLASS, z=0, thickness=0.4, degrees=0, side=3):
    return box(material, [0, 0, z], [side, side, thickness], rotation=[0, degrees, 0])


def edge(daemon, objects, mode):
    """Where the edge of a glowing half-plane at x = 0 appears in each colour, and how bright the plane is. The
    faint images of inner reflections do not count."""
    request = studio({**objects, "card": panel(glow([1, 1, 1]), [2, 0, -3], [4, 4])}, mode=mode)
    row = color(daemon, request).mean(0)
    level = row[-6:].mean(0)
    return 1 - 2 * (2 * row / level - 0.5).clip(0, 1).mean(0), level


def shift(thickness, degrees, ior):
    angle = np.radians(degrees)
    inner = np.arcsin(np.sin(angle) / ior)
    return thickness * np.sin(angle - inner) / np.cos(inner)


@EVERY_MODE
@pytest.mark.parametrize("ior", [1.33, 1.8])
def test_a_tilted_slab_shifts_what_is_behind_it(daemon, mode, ior):
    place, _ = edge(daemon, {"slab": slab({**GLASS, "ior": ior}, thickness=0.8, degrees=35)}, mode)
    assert_close(place, shift(0.8, 35, ior), tolerance=0.02)


@EVERY_MODE
def test_glass_behind_glass_shifts_it_again(daemon, mode):
    objects = {"near": slab(z=0.8, thickness=0.7, degrees=30), "far": slab(z=-0.8, thickness=0.7, degrees=30)}
    assert_close(edge(daemon, objects, mode)[0], 2 * shift(0.7, 30, 1.5), tolerance=0.03)


@EVERY_MODE
def test_a_liquid_bends_light_by_its_own_index_within_its_glass(daemon, mode):
    objects = {"glass": slab({**GLASS, "ior": 2}, thickness=1.2, degrees=35, side=5),
               "water": slab({**GLASS, "ior": 1.2}, thickness=1, degrees=35, side=4.8)}
    assert_close(edge(daemon, objects, mode)[0], shift(0.2, 35, 2) + shift(1, 35, 1.2), tolerance=0.025)


@pytest.mark.parametrize("mode", ["default", "path tracer"])
def test_dispersion_bends_blue_more_than_red(daemon, mode):
    place, level = edge(daemon, {"slab": slab({**GLASS, "dispersion": 16}, thickness=1.5, degrees=35, side=4)}, mode)
    assert_close(place, shift(1.5, 35, np.array([1.3, 1.5, 1.7])), tolerance=0.035)
    assert_close(level, level.mean(), rel=0.08)


@EVERY_MODE
@pytest.mark.parametrize("thickness", [0.25, 1])
def test_colour_deepens_with_thickness(daemon, mode, thickness):
    once = np.array(GREEN["attenuation_color"]) ** (thickness / GREEN["attenuation_distance"])
    expected = 0.96 ** 2 * once / (1 - (0.04 * once) ** 2)
    assert_close(edge(daemon, {"slab": slab(GREEN, thickness=thickness)}, mode)[1], expected, rel=0.03)


@pytest.mark.parametrize("mode", ["default", "path tracer"])
@pytest.mark.parametrize("ior, escapes", [(1.5, False), (1.1, True)])
def test_light_cannot_turn_the_corner_of_a_dense_block(daemon, mode, ior, escapes):
    """A ray that enters the top meets the side beyond the critical angle, so the card there does not show."""
    objects = {"block": box({**GLASS, "ior": ior}, [0, -2, 0], [1, 4, 4]),
               "card": box(glow([1, 1, 1]), [0.6, -1.7, 0], [0.1, 3, 4])}
    camera = {"position": [-3, 2, 0], "target": [0, 0, 0], "orthographic_height": 0.2}
    seen = color(daemon, studio(objects, camera, mode, size=(16, 16))).mean()
    assert seen > 0.85 if escapes else seen < 0.02


@pytest.mark.parametrize("mode", ["default", "path tracer"])
@pytest.mark.parametrize("thickness", [0, 1], ids=["thin", "solid"])
@pytest.mark.parametrize("roughness", [0.1, 0.5, 1])
def test_clear_glass_vanishes_in_a_uniform_sky(daemon, mode, thickness, roughness):
    material = {**GLASS, "roughness": roughness, "thickness": thickness}
    seen = color(daemon, studio({"ball": ball(material)}, FRONT, mode, sky=1, size=(32, 32)))
    assert_close(seen.reshape(8, 4, 8, 4, 3).mean((1, 3)), 1, rel=0.05)


@pytest.mark.parametrize("thickness", [0, 1], ids=["thin", "solid"])
def test_frosted_glass_blurs_an_edge_as_the_path_tracer_does(daemon, thickness):
    material = {**GLASS, "roughness": 0.35, "thickness": thickness}
    objects = {"pane": slab(material, thickness=0.1, side=6), "card": panel(glow([1, 1, 1]), [4, 0, -2], [8, 8])}
    ours, exact = (color(daemon, studio(objects, mode=mode)).mean((0, 2)) for mode in ("default", "path tracer"))
    assert 0.1 < exact[28] < exact[35] < 0.8
    assert_close(ours, exact, tolerance=0.04)


@pytest.mark.parametrize("mode", ["default", "path tracer"])
def test_a_lamp_glows_through_frosted_glass_with_all_its_light(daemon, mode):
    """Head-on, a thin wall's lobe is the reflection's, mirrored."""
    pane = panel({"roughness": 0.5, "transmission": 1}, [0, 0, 0], [3, 3])
    expected = 0.96 / (4 * np.pi * 0.25 ** 2)
    assert_close(color(daemon, studio({"pane": pane}, mode=mode, lux=1)).mean(), expected, rel=0.05)


@EVERY_MODE
def test_a_shadow_takes_the_colour_of_the_glass(daemon, mode):
    objects = {"floor": floor(MATTE), "block": box(GREEN, [-1.5, 30, 0], [3, 0.5, 6])}
    request = studio(objects, from_above(0.5), mode, sun=(0, -1, 0), lux=np.pi)
    seen, x = color(daemon, request), floor_reflections(request)[0][..., 0]
    assert_close(seen[x < -0.1].mean(0) / seen[x > 0.1].mean(0), 0.92 * np.array(GREEN["attenuation_color"]), rel=0.04)


def test_glass_shows_in_a_mirror_before_what_the_screen_shows(daemon):
    """The camera sees the card, but only the mirror's rays cross the slab."""
    objects = {"mirror": floor(MIRROR), "card": panel(glow([1, 1, 1]), [0, 1, -2], [4, 2]),
               "slab": box(GREEN, [0, 0.6, -1.5], [4, 1.1, 0.5])}
    request = studio(objects, {"position": [0, 1.2, 5], "target": [0, 0, -1], "fov": 30}, size=(48, 48))
    result = render(daemon, request, "color", "object_id")
    points, directions = floor_reflections(request)
    through = optics.hits(optics.hit_box(points, directions, [0, 0.6, -2], [3, 0.8, 0]))
    seen = result["color"][core(through & result.mask("mirror"))]
    assert len(seen) > 20
    assert_close(seen.mean(0), 0.92 * np.array(GREEN["attenuation_color"]), rel=0.1)


@pytest.mark.parametrize("mode", ["default", "path tracer"])
def test_a_backdrop_shows_through_glass_in_place_of_the_sky(daemon, mode):
    request = studio({"slab": slab()}, mode=mode, sky=0.2, background="transparent")
    assert_close(render(daemon, request).channels("color").mean((0, 1)), [0.015] * 3 + [0.077], tolerance=0.015)
    red = color(daemon, changed(request, {"/shading_environment/background": [1, 0, 0]}))
    assert_close(red.mean((0, 1)), [0.923 + 0.015, 0.015, 0.015], tolerance=0.015)
    sky = color(daemon, changed(request, {"/shading_environment/background": "environment"}))
    assert_close(sky.mean(), 0.2, rel=0.02)
