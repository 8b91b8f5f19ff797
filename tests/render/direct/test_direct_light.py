"""Lights and their shadows against closed forms."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, assert_region, core, grow
from support.scenes import (ACROSS_FLOOR, MATTE, MIRROR, ball, box, changed, color, direct_only, floor,
                            floor_reflections, from_above, render, scene)

LAMP = np.array([0.5, 2, -0.3])
# A white matte surface is a Lambert one but for its 4% specular layer, which moves a little light between directions.
MATTE_ERROR = 0.03


def lit_floor(light, material=MATTE, camera=None, **objects):
    return direct_only(scene({"floor": floor(material), **objects}, camera or from_above(4), lights={"light": light},
                             size=(96, 72)))


def point(**fields):
    return {"type": "point", "position": LAMP.tolist(), "intensity": 10, **fields}


def to_lamp(request):
    offset = LAMP - floor_reflections(request)[0]
    return optics.unit(offset), optics.length(offset)


@pytest.mark.parametrize("direction", [[0, -1, 0], [1, -2, 0.5], [0, -7, 7]])
def test_directional_light_of_pi_shows_the_cosine(daemon, direction):
    request = lit_floor({"type": "directional", "intensity": np.pi, "direction": direction, "color": [1, 0.5, 0.25]})
    assert_close(color(daemon, request), -optics.unit(direction)[1] * np.array([1, 0.5, 0.25]), rel=MATTE_ERROR)


def test_light_from_behind_does_not_come_through(daemon):
    assert_close(color(daemon, lit_floor({"type": "directional", "direction": [0, 1, 0], "shadows": False})), 0)


def test_point_light_falls_with_the_inverse_square(daemon):
    request = lit_floor(point())
    toward, distance = to_lamp(request)
    assert_close(color(daemon, request)[..., 0], 10 * toward[..., 1] / distance ** 2 / np.pi, rel=MATTE_ERROR)


def test_range_fades_as_in_khr_lights_punctual(daemon):
    request = lit_floor(point(range=3))
    window = np.clip(1 - (to_lamp(request)[1] / 3) ** 4, 0, 1)
    assert_close(color(daemon, request)[..., 0] / color(daemon, lit_floor(point()))[..., 0], window, tolerance=0.01)


def test_spot_cone_fades_as_in_khr_lights_punctual(daemon):
    axis = [-0.3, -1, 0.1]
    request = lit_floor(point(type="spot", direction=axis, inner_angle=15, outer_angle=35))
    inner, outer = np.cos(np.radians([15, 35]))
    cone = np.clip((optics.dot(-to_lamp(request)[0], optics.unit(axis)) - outer) / (inner - outer), 0, 1) ** 2
    assert_close(color(daemon, request)[..., 0] / color(daemon, lit_floor(point()))[..., 0], cone, tolerance=0.01)


def test_many_lights_add_up(daemon):
    lights = {f"lamp{i}": point(position=[np.cos(i), 1.5, np.sin(i)], intensity=0.1 * (i + 1)) for i in range(12)}
    request = changed(lit_floor(point()), {"/scene/lights": lights})
    offsets = [(light["intensity"], light["position"] - floor_reflections(request)[0]) for light in lights.values()]
    expected = sum(intensity * offset[..., 1] / optics.length(offset) ** 3 for intensity, offset in offsets) / np.pi
    assert_close(color(daemon, request)[..., 0], expected, rel=MATTE_ERROR)


@pytest.mark.parametrize("metallic, f0, roughness", [(0, [0.04] * 3, 0.3), (0, [0.04] * 3, 0.6),
                                                     (1, [0.9, 0.6, 0.2], 0.3), (1, [0.9, 0.6, 0.2], 0.5)])
def test_highlight_follows_ggx(daemon, metallic, f0, roughness):
    material = {"base_color": f0 if metallic else [0, 0, 0], "metallic": metallic, "roughness": roughness}
    request = lit_floor({"type": "directional", "intensity": 1, "direction": [0, -1, 1]}, material,
                        {"position": [0, 2, 2], "target": [0, 0, 0], "fov": 40})
    light = optics.unit([0, 1, -1])
    single = optics.ggx(optics.UP, -optics.camera_rays(request)[1], light, roughness, f0) * light[1]
    # Multiple scattering adds a wide lobe that holds at most what single scattering lost.
    lost = 1 - optics.ggx_albedo(0.45, roughness, 1)
    extra = color(daemon, request) - single
    assert (extra > -0.02 * single).all()
    assert (extra < 0.02 * single + 1.5 * np.array(f0) * lost * light[1] / np.pi).all()


@pytest.mark.parametrize("roughness", [0.6, 1])
def test_rough_white_metal_loses_no_direct_light(daemon, roughness):
    """Seen along its normal and lit by rings of lights that stand for a uniform sky of 1, it must show 1."""
    nodes, weights = np.polynomial.legendre.leggauss(8)
    lights = {f"ring{i}": {"type": "directional", "direction": [np.sqrt(1 - cosine ** 2), -cosine, 0],
                           "intensity": np.pi * weight, "shadows": False}
              for i, (cosine, weight) in enumerate(zip((nodes + 1) / 2, weights))}
    request = scene({"floor": floor({**MIRROR, "roughness": roughness})}, from_above(), lights=lights)
    assert_close(color(daemon, direct_only(request)), 1, rel=0.02)


def test_reflection_image_leaves_out_highlights(daemon):
    result = render(daemon, lit_floor(point(), {**MIRROR, "roughness": 0.4}), "color", "reflection")
    assert result["color"].max() > 1
    assert_close(result["reflection"], 0)


CASTERS = {"point": point(position=[-1.5, 3, -1]),
           "spot": point(type="spot", position=[-1.5, 3, -1], direction=[1.5, -3, 1], inner_angle=65, outer_angle=75),
           "directional": {"type": "directional", "direction": [1, -1.2, 0.4], "intensity": 3}}


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("kind", CASTERS)
def test_shadow_falls_where_geometry_puts_it(daemon, kind, dynamic):
    light = CASTERS[kind]
    request = lit_floor(light, ball=ball(MATTE, [-0.5, 1, -0.3], 0.5, dynamic=dynamic))
    points = floor_reflections(request)[0]
    toward = optics.unit(light["position"] - points if "position" in light else np.negative(light["direction"]))
    shadow = optics.hits(optics.hit_ball(points, toward, [-0.5, 1, -0.3], 0.5))
    result = render(daemon, request, "color", "object_id")
    bare, ground = color(daemon, lit_floor({**light, "shadows": False})), result.mask("floor")
    assert_close(result["color"][core(shadow, 2) & ground], 0, tolerance=1e-3)
    lit = ~grow(shadow, 2) & core(ground)
    assert_close(result["color"][lit], bare[lit], rel=0.01)


def test_point_light_casts_shadows_on_every_side(daemon):
    places = [[1, 0.3, 0], [-1, 0.3, 0], [0, 0.3, 1], [0, 0.3, -1], [0.8, 0.3, 0.8]]
    balls = {f"ball{i}": ball(MATTE, place, 0.2) for i, place in enumerate(places)}
    request = lit_floor(point(position=[0, 1, 0]), **balls)
    points = floor_reflections(request)[0]
    toward = optics.unit(optics.UP - points)
    shadow = np.any([optics.hits(optics.hit_ball(points, toward, place, 0.2)) for place in places], 0)
    result, bare = render(daemon, request, "color", "object_id"), color(daemon, lit_floor(point(position=[0, 1, 0])))
    ground = result.mask("floor")
    assert_region((result["color"] < bare / 2)[..., 0] & ground, shadow & ground, 2)


@pytest.mark.parametrize("pointer", ["/scene/objects/ball/casts_shadow", "/scene/lights/light/shadows",
                                     "/scene/objects/ball/visible"])
def test_shadow_can_be_switched_off(daemon, pointer):
    request = lit_floor(CASTERS["directional"], ball=ball(MATTE, [-0.5, 1, -0.3], 0.5))
    result = render(daemon, changed(request, {pointer: False}), "color", "object_id")
    ground = core(result.mask("floor"))
    assert_close(result["color"][ground], color(daemon, lit_floor(CASTERS["directional"]))[ground], rel=0.01)


def test_low_sun_leaves_no_seam_gap_or_acne(daemon):
    sun = {"type": "directional", "direction": [0, -0.25, 1], "intensity": 3}
    request = lit_floor(sun, camera=ACROSS_FLOOR, left=box(MATTE, [-0.5, 0.5, -1], [1, 1, 1]),
                        right=box(MATTE, [0.5, 0.5, -1], [1, 1, 1]))
    request = changed(request, {"/scene/objects/floor/size": [100, 100]})
    points = floor_reflections(request)[0]
    shadow = optics.hits(optics.hit_box(points, optics.unit([0, 0.25, -1]), [0, 0.5, -1], [2, 1, 1]))
    result = render(daemon, request, "color", "object_id")
    bare = color(daemon, changed(request, {"/scene/lights/light/shadows": False}))
    assert_close(result["color"][core(shadow, 2) & result.mask("floor")], 0, tolerance=0.01)
    lit = ~grow(shadow, 3) & core(result.mask("floor"))
    assert_close(result["color"][lit], bare[lit], rel=0.02)
