"""The global tier: a colour, a map or a capture of the scene."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, core
from support.scenes import (FRONT, MATTE, MIRROR, ball, box, color, direct_only, floor, from_above, glow,
                            library_map, own_probes, render, scene, send)

GRADIENT = "gradient.hdr"


def gradient(directions):
    """A sky whose colour names its direction."""
    return 0.5 + 0.4 * directions


@pytest.fixture(scope="module", autouse=True)
def gradient_map(daemon):
    library_map(daemon, GRADIENT, gradient(optics.map_directions(128, 64)))


@pytest.mark.parametrize("degrees", [0, 90, -35])
@pytest.mark.parametrize("target", [[1, 0, 0], [-1, 0.5, 0], [0, -1, 1]])
def test_background_shows_the_map_turned_about_y(daemon, degrees, target):
    request = scene({}, {"position": [0, 0, 0], "target": target, "fov": 90},
                    sky={"map": GRADIENT, "rotation": degrees})
    in_map = optics.camera_rays(request)[1] @ optics.rotation([0, degrees, 0])
    assert_close(color(daemon, request), gradient(in_map), tolerance=0.015)


def on_ball(daemon, material, sky):
    """The colours, normals and view rays of a ball's pixels."""
    request = direct_only(scene({"ball": ball(material)}, FRONT, sky=sky))
    origins, directions = optics.camera_rays(request)
    normals = optics.hit_ball(origins, directions, [0, 0, 0], 1)
    inside = core(optics.hits(normals), 2)
    return color(daemon, request)[inside], normals[inside], directions[inside]


@pytest.mark.parametrize("degrees, intensity", [(0, 1), (70, 3)])
def test_mirror_ball_shows_the_map(daemon, degrees, intensity):
    seen, normals, rays = on_ball(daemon, MIRROR, {"map": GRADIENT, "rotation": degrees, "intensity": intensity})
    in_map = optics.reflect(rays, normals) @ optics.rotation([0, degrees, 0])
    assert_close(seen / intensity, gradient(in_map), tolerance=0.02)


@pytest.mark.parametrize("degrees, intensity", [(0, 1), (70, 3)])
def test_matte_ball_shows_the_irradiance(daemon, degrees, intensity):
    """The cosine lobe keeps the constant term of a sky and two thirds of its linear term."""
    seen, normals, _ = on_ball(daemon, MATTE, {"map": GRADIENT, "rotation": degrees, "intensity": intensity})
    assert_close(seen / intensity, gradient(normals @ optics.rotation([0, degrees, 0]) * 2 / 3), tolerance=0.025)


def test_intensity_scales_a_colour(daemon):
    request = scene({"ball": ball(MATTE)}, FRONT, sky={"color": [0.1, 0.2, 0.4], "intensity": 5})
    assert_close(color(daemon, request), [0.5, 1, 2], rel=0.02)


def one_bright_texel(daemon):
    """A black map with a sun, that sun's direction, and the irradiance that it gives head-on."""
    texels = np.zeros((128, 256, 3))
    texels[30, 170] = 2 ** 20
    return (library_map(daemon, "sun.hdr", texels), optics.map_directions(256, 128)[30, 170],
            2 ** 20 * optics.map_solid_angles(256, 128)[30, 170])


def test_sun_in_a_map_gives_its_irradiance_and_a_shadow(daemon):
    sky, toward, lux = one_bright_texel(daemon)
    request = direct_only(scene({"floor": floor(MATTE), "ball": ball(MATTE, [0, 1, 0], 0.6)}, from_above(4), sky=sky))
    shadow = optics.hits(optics.hit_ball(optics.hit_floor(*optics.camera_rays(request)), toward, [0, 1, 0], 0.6))
    result = render(daemon, request, "color", "object_id")
    assert_close(result["color"][core(result.mask("floor") & ~shadow, 2)], lux * toward[1] / np.pi, rel=0.04)
    assert result["color"][core(shadow, 2) & result.mask("floor")].max() < 0.01 * lux


def test_sun_in_a_map_makes_one_smooth_highlight(daemon):
    sky, toward, lux = one_bright_texel(daemon)
    seen, normals, rays = on_ball(daemon, {**MIRROR, "roughness": 0.4}, sky)
    lit = optics.dot(normals, toward) > 0.3
    expected = lux * optics.ggx(normals[lit], -rays[lit], toward, 0.4, 1) * optics.dot(normals[lit], toward)[:, None]
    assert_close(seen[lit], expected, rel=0.1, tolerance=0.03 * lux)


@pytest.mark.parametrize("material", [MIRROR, MATTE], ids=["specular", "diffuse"])
def test_bake_from_replaces_the_sky_by_the_scene(daemon, material):
    objects = {"floor": floor(material), "room": box(glow([0.25, 0.5, 0]), [0, 1, 0], [14, 4, 14])}
    request = own_probes(scene(objects, from_above(), sky={"color": [0, 0, 0.1], "bake_from": [0, 1, 0]}))
    result = render(daemon, request, "color", "reflection_source")
    assert_close(result["color"], [0.25, 0.5, 0], tolerance=0.025)
    assert_close(result["reflection_source"], [0, 0, 1], tolerance=0.005)


def test_bake_from_keeps_the_map_where_the_scene_is_open(daemon):
    sky = {"map": GRADIENT, "rotation": 90, "intensity": 2, "bake_from": [0, 1, 0]}
    request = own_probes(scene({"floor": floor(MIRROR)}, {"position": [0, 3, 2], "target": [0, 0, 0]}, sky=sky))
    in_map = optics.reflect(optics.camera_rays(request)[1], optics.UP) @ optics.rotation([0, 90, 0])
    assert_close(color(daemon, request), 2 * gradient(in_map), tolerance=0.05)


def test_studio_is_neutral_and_lights_every_side(daemon):
    request = scene({"ball": ball(MATTE)}, FRONT)
    del request["shading_environment"]["global"]
    result = render(daemon, request, "color", "object_id")
    seen = result["color"][core(result.mask("ball"))]
    assert 0.05 < seen.min() < seen.max() < 2
    assert_close(seen, seen.mean(-1, keepdims=True), rel=0.03)


def test_request_needs_no_scene(daemon):
    assert send(daemon, {"output": {"height": 8}})["color"].shape == (8, 1280, 3)


def test_changed_library_file_is_noticed(daemon):
    """The file keeps its size, and is rewritten within moments."""
    probes = {"around": {"position": [0, 0, 2], "radius": 5}}
    request = own_probes(scene({"ball": ball(MIRROR)}, FRONT, probes=probes, sky={"map": "changing.hdr"}))
    for level in (0.25, 0.5, 0.25):
        library_map(daemon, "changing.hdr", np.full((8, 16, 3), level))
        assert_close(color(daemon, request), level, rel=0.02)
