"""The BRDF conserves energy, and only metals colour what they reflect."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, core, srgb_decode
from support.scenes import (ACROSS_FLOOR, FRONT, MIRROR, ball, color, direct_only, floor, floor_reflections,
                            from_above, glow, own_probes, panel, render, scene, sees_panel, ssr_only)

GOLD = [1, 0.7, 0.3]
AROUND = {"all": {"position": [0, 0, 2], "min": [-6, -6, -6], "max": [6, 6, 6]}}


@pytest.mark.parametrize("metallic", [0, 0.5, 1])
@pytest.mark.parametrize("roughness", [0, 0.5, 1])
def test_white_ball_vanishes_in_the_furnace(daemon, roughness, metallic):
    request = scene({"ball": ball({"roughness": roughness, "metallic": metallic})}, FRONT, sky=0.5, samples=2)
    result = render(daemon, request, "color", "object_id")
    assert result.mask("ball").sum() > 500
    assert_close(result["color"], 0.5, rel=0.02)


@pytest.mark.parametrize("ssr", [False, True])
def test_furnace_holds_between_objects_and_through_a_probe(daemon, ssr):
    objects = {"floor": floor({**MIRROR, "roughness": 0.2}, position=[0, -1, 0]), "matte": ball({}, [-1, 0, 0]),
               "metal": ball({**MIRROR, "roughness": 0.4}, [1, 0, 0])}
    assert_close(color(daemon, own_probes(scene(objects, FRONT, probes=AROUND, sky=0.5), ssr)), 0.5, rel=0.02)


@pytest.mark.parametrize("roughness", [0, 0.5, 1])
def test_metal_in_a_black_environment_is_black(daemon, roughness):
    metal = {"base_color": GOLD, "metallic": 1, "roughness": roughness}
    result = render(daemon, scene({"ball": ball(metal)}, FRONT, probes=AROUND), "color", "object_id")
    assert result.mask("ball").any()
    assert_close(result["color"], 0)


@pytest.mark.parametrize("tier", ["global", "probe", "ssr"])
@pytest.mark.parametrize("metallic, f0", [(1, GOLD), (0, [0.04] * 3)], ids=["metal", "non-metal"])
def test_every_tier_reflects_by_fresnel_so_only_metals_tint(daemon, tier, metallic, f0):
    objects = {"floor": floor({"base_color": GOLD, "metallic": metallic, "roughness": 0})}
    if tier == "global":
        request = direct_only(scene(objects, ACROSS_FLOOR, sky=1))
    else:
        request = scene({**objects, "panel": panel(glow([1, 1, 1]))}, ACROSS_FLOOR, probes=AROUND | {
            "all": {**AROUND["all"], "position": [0.4, 0.8, 1.5]}})
        request = ssr_only(request) if tier == "ssr" else own_probes(request, resolution=64)
    points, mirrored = floor_reflections(request)
    inside = core(sees_panel(points, mirrored), 2)
    seen = render(daemon, request, "reflection")["reflection"]
    assert_close(seen[inside], optics.schlick(f0, mirrored[inside][:, 1]), rel=0.04)


@pytest.mark.parametrize("roughness", [0.4, 0.7, 1])
def test_base_gets_what_the_specular_layer_leaves(daemon, roughness):
    base = np.array([0.8, 0.3, 0])
    request = scene({"floor": floor({"base_color": base.tolist(), "roughness": roughness})}, from_above(), sky=1)
    result = render(daemon, direct_only(request), "color", "reflection")
    layer = optics.ggx_albedo(1, roughness, 0.04)
    assert_close(result["reflection"], layer, tolerance=0.003)
    assert_close(result["color"], layer + (1 - layer) * base, tolerance=0.004)


def test_emission_is_shown_unclipped(daemon):
    assert_close(color(daemon, scene({"floor": floor(glow([40, 2, 0.25]))}, from_above())), [40, 2, 0.25], rel=0.002)


def test_colour_strings_are_srgb(daemon):
    request = scene({"floor": floor({**glow([0, 0, 0]), "emissive": "#ff8008"})}, from_above())
    assert_close(color(daemon, request), srgb_decode(np.array([255, 128, 8]) / 255), rel=0.003)


@pytest.mark.parametrize("position", [[0, 0, 4], [0, 1.001, -4]], ids=["head-on", "grazing"])
def test_mirror_under_a_point_light_stays_finite(daemon, position):
    lights = {"lamp": {"type": "point", "position": position, "intensity": 1000}}
    request = scene({"ball": ball(MIRROR)}, FRONT, lights=lights, sky=0.5, size=(65, 49))
    assert color(daemon, request).min() > 0.49
