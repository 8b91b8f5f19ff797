"""Local probes: what they capture, where they apply and how they share the reflection hierarchy."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, assert_region, core
from support.scenes import (ACROSS_FLOOR, MATTE, MIRROR, ball, box, changed, color, direct_only, floor,
                            floor_reflections, from_above, glow, own_probes, panel, render, scene, sees_panel)

YARD = {"position": [0.9, 0.7, 2], "min": [-4, 0, -3], "max": [4, 4, 6]}


def volume(x0, x1, half_depth=1.5, height=2, **fields):
    return {"position": [(x0 + x1) / 2, 0.5, 0], "min": [x0, 0, -half_depth], "max": [x1, height, half_depth], **fields}


def under_ceiling(probes, material=MIRROR, sky=0, ceiling=glow([1, 1, 1])):
    """A plan view of a floor in a closed room, in which a mirror shows 1 through a probe and `sky` without."""
    objects = {"floor": floor(material), "room": box(ceiling, [0, 1, 0], [14, 4, 14])}
    return own_probes(scene(objects, from_above(), probes=probes, sky=sky, size=(96, 72)))


def ground(request):
    points = floor_reflections(request)[0]
    return points[..., 0], points[..., 2]


def influence(daemon, request):
    return render(daemon, request, "reflection_source")["reflection_source"][..., 1]


def yard(probe=YARD, ssr=False, parallax="depth", **flags):
    objects = {"floor": floor(MIRROR), "panel": panel(glow([1, 0, 0]), **flags)}
    return own_probes(scene(objects, ACROSS_FLOOR, probes={"yard": probe}, size=(96, 72)), ssr, resolution=128,
                      parallax=parallax)


def red_on_floor(daemon, request):
    result = render(daemon, request, "color", "object_id")
    return (result["color"][..., 0] > 0.5) & result.mask("floor"), result.mask("floor")


@pytest.mark.parametrize("material", [MIRROR, MATTE], ids=["specular", "diffuse"])
def test_under_a_roof_a_probe_hides_the_sky(daemon, material):
    request = under_ceiling({"room": volume(-6, 6, 6)}, material, sky=1, ceiling=glow([0, 0, 0]))
    assert_close(color(daemon, direct_only(request)), 1, rel=0.02)
    assert color(daemon, request).max() < 0.05


@pytest.mark.parametrize("material", [MIRROR, {**MIRROR, "roughness": 0.5}, MATTE], ids=["mirror", "rough", "matte"])
@pytest.mark.parametrize("intensity", [1, 0.25])
def test_white_floor_in_a_glowing_room_shows_the_glow_times_intensity(daemon, material, intensity):
    request = under_ceiling({"room": volume(-6, 6, 6, intensity=intensity)}, material)
    assert_close(color(daemon, request), intensity, rel=0.05)


def test_probe_captures_direct_light_and_shadows(daemon):
    lights = {"sun": {"type": "directional", "direction": [0, 0, -1], "intensity": np.pi}}
    request = changed(yard(), {"/scene/materials/panel": {"base_color": [1, 1, 1]}, "/scene/lights": lights})
    inside = core(sees_panel(*floor_reflections(request)), 3)
    assert_close(color(daemon, request)[inside], 1, rel=0.05)
    shaded = changed(request, {"/scene/objects/wall": panel("panel", [0, 2, 5.5], [6, 5])})
    assert color(daemon, shaded)[inside].max() < 0.02


def test_dynamic_object_shows_in_ssr_and_not_in_a_probe(daemon):
    expected = sees_panel(*floor_reflections(yard()))
    assert_region(red_on_floor(daemon, yard(ssr=True, dynamic=True))[0], expected)
    assert not red_on_floor(daemon, yard(dynamic=True))[0].any()
    assert red_on_floor(daemon, yard())[0][core(expected, 2)].all()


def test_object_kept_out_of_reflections_is_not_in_a_probe(daemon):
    assert not red_on_floor(daemon, yard(in_reflections=False))[0].any()


def test_surface_that_receives_no_ssr_still_gets_the_probe(daemon):
    request = changed(yard(ssr=True), {"/scene/objects/floor/receives_ssr": False})
    inside = core(sees_panel(*floor_reflections(request)), 2)
    assert_close(render(daemon, request, "reflection_source")["reflection_source"][inside], [0, 1, 0], tolerance=0.01)


def test_depth_parallax_puts_an_object_where_a_mirror_would(daemon):
    assert_region(red_on_floor(daemon, yard())[0], sees_panel(*floor_reflections(yard())), 2)


@pytest.mark.parametrize("trace", [{}, {"trace_min": [-4, 0, -0.5], "trace_max": [4, 4, 6]}], ids=["own", "trace"])
def test_box_parallax_looks_toward_where_the_ray_leaves_the_box(daemon, trace):
    request = yard({**YARD, **trace}, parallax="box")
    low, high = np.array(trace.get("trace_min", YARD["min"])), np.array(trace.get("trace_max", YARD["max"]))
    points, mirrored = floor_reflections(request)
    exits = optics.hit_box(points + 1e-6 * optics.UP, mirrored, (low + high) / 2, high - low)
    seen, shown = red_on_floor(daemon, request)
    shown &= points[..., 2] > low[2] + 0.1
    assert_region(seen & shown, sees_panel(np.array(YARD["position"]), exits - YARD["position"]) & shown, 2)


def test_no_parallax_looks_along_the_ray_from_the_capture_point(daemon):
    request = yard({**YARD, "position": [0.2, 0.2, 2]}, parallax="none")
    points, mirrored = floor_reflections(request)
    seen, shown = red_on_floor(daemon, request)
    shown &= points[..., 2] > -2.9
    assert_region(seen & shown, sees_panel(np.array([0.2, 0.2, 2]), mirrored) & shown, 2)


@pytest.mark.parametrize("parallax", ["depth", "box"])
def test_rotated_probe_in_a_rotated_room_gives_the_same_picture(daemon, parallax):
    def room(degrees):
        def turned(point):
            return (optics.rotation([0, degrees, 0]) @ point).tolist()
        objects = {"floor": floor(MIRROR, rotation=[0, degrees, 0]),
                   "panel": panel(glow([1, 0, 0]), turned([0.4, 1, -2]), [2, 1.6], rotation=[90, degrees, 0])}
        probe = {"position": turned([0.5, 1, 0.5]), "min": [-4, 0, -2], "max": [4, 4, 2], "rotation": [0, degrees, 0]}
        camera = {**ACROSS_FLOOR, "position": turned(ACROSS_FLOOR["position"])}
        return own_probes(scene(objects, camera, probes={"room": probe}), resolution=64, parallax=parallax)
    assert_region(red_on_floor(daemon, room(35))[0], red_on_floor(daemon, room(0))[0])


def assert_fades_outside(weights, distance, falloff):
    assert_close(weights[distance <= 0], 1, tolerance=0.005)
    assert_close(weights[distance >= falloff], 0, tolerance=0.005)
    halfway = weights[abs(distance / falloff - 0.5) < 0.1]
    assert_close(halfway, 0.5, tolerance=0.3)


@pytest.mark.parametrize("degrees", [0, 30])
def test_box_volume_fades_over_falloff_outside_its_faces(daemon, degrees):
    request = under_ceiling({"box": volume(-2, 2, 1, falloff=0.8, rotation=[0, degrees, 0])})
    local = floor_reflections(request)[0] @ optics.rotation([0, degrees, 0])
    beyond = abs(local[..., [0, 2]]) - [2, 1]
    beside_a_face = beyond.min(-1) < 0
    assert_fades_outside(influence(daemon, request)[beside_a_face], beyond.max(-1)[beside_a_face], 0.8)


def test_sphere_volume_fades_over_falloff_outside_its_radius(daemon):
    request = under_ceiling({"ball": {"position": [1, 0.5, 0], "radius": 1.5, "falloff": 0.6}})
    distance = optics.length(floor_reflections(request)[0] - [1, 0.5, 0]) - 1.5
    assert_fades_outside(influence(daemon, request), distance, 0.6)
    assert_fades_outside(color(daemon, request)[..., 0].round(1), distance, 0.6)


def test_no_falloff_is_a_hard_edge_that_includes_the_faces(daemon):
    request = under_ceiling({"box": volume(-2, 2, 1, falloff=0)})
    x, z = ground(request)
    assert_close(influence(daemon, request), (abs(x) < 2) & (abs(z) < 1), tolerance=0.005)


@pytest.mark.parametrize("pointer", ["/scene/probes/room/enabled", "/shading_environment/probes/enabled"])
def test_disabled_probe_leaves_the_global_map(daemon, pointer):
    request = changed(under_ceiling({"room": volume(-6, 6, 6)}, sky=0.25), {pointer: False})
    assert_close(color(daemon, request), 0.25, rel=0.02)
    assert_close(influence(daemon, request), 0)


@pytest.mark.parametrize("inner, outer", [("a", "b"), ("b", "a")])
def test_nested_probe_goes_first_in_any_order(daemon, inner, outer):
    probes = {inner: volume(-1, 1, 1, 1, intensity=0.25, falloff=0.5), outer: volume(-5, 5, 5)}
    request = under_ceiling(probes)
    x, z = ground(request)
    result = render(daemon, request)
    assert_close(result["color"][(abs(x) < 1) & (abs(z) < 1)], 0.25, rel=0.04)
    assert_close(result["color"][abs(x) > 1.5], 1, rel=0.04)
    assert render(daemon, under_ceiling(dict(reversed(probes.items())))).files == result.files


def test_overlapping_probes_share_smoothly_by_position(daemon):
    request = under_ceiling({"left": volume(-4, 1, 3, intensity=0.2), "right": volume(-1, 4, 3)})
    x, row = ground(request)[0][36], color(daemon, request)[36, :, 0]
    assert_close(row[x < -1.1], 0.2, rel=0.04)
    assert_close(row[x > 1.1], 1, rel=0.04)
    assert_close(row[47:49].mean(), 0.6, rel=0.04)
    assert np.diff(row).min() > -0.01 and np.diff(row).max() < 0.15


def test_no_dark_rim_where_probes_fade(daemon):
    probes = {"left": volume(-3, 0.3, falloff=0.7), "right": volume(-0.3, 3, falloff=0.4)}
    request = own_probes(scene({"floor": floor({"roughness": 0.4})}, from_above(), probes=probes, sky=0.5))
    assert_close(color(daemon, request), 0.5, rel=0.02)


@pytest.mark.parametrize("ssr", [{}, {"trace": "linear"}, {"rough": "blur"}, {"resolution_scale": 0.5}], ids=str)
@pytest.mark.parametrize("samples", [1, 3])
def test_source_weights_sum_to_one(daemon, ssr, samples):
    objects = {"floor": floor({**MIRROR, "roughness": 0.15}), "panel": panel(glow([1, 0, 0])),
               "ball": ball({"roughness": 0.4}, [-1.2, 0.5, 1], 0.5)}
    probes = {"left": volume(-3, 0.3, falloff=0.7), "right": volume(-0.3, 2, falloff=0.4)}
    request = scene(objects, ACROSS_FLOOR, probes=probes, sky=0.5, samples=samples)
    request = changed(own_probes(request, True), {f"/shading_environment/ssr/{key}": ssr[key] for key in ssr})
    result = render(daemon, request, "color", "reflection_source", "object_id")
    surface, weights = result["object_id"][..., 0] > 0, result["reflection_source"]
    assert weights.min() >= 0
    assert_close(weights[surface].sum(-1), 1, tolerance=0.005)
    assert_close(weights[~surface], 0)
    shares = result.stats["reflection_sources"]
    assert_close(sum(shares.values()), 1, tolerance=0.005)
    assert_close([shares["ssr"], shares["probes"], shares["global"]], weights[surface].mean(0), tolerance=0.01)
    assert min(shares["ssr"], shares["probes"], shares["global"]) > 0.02


def test_gold_ball_behind_the_camera_is_lit_and_gold_in_a_chrome_ball(daemon):
    objects = {"room": box(glow([1, 1, 1]), [0, 0, 0], [12, 12, 12]), "chrome": ball(MIRROR),
               "gold": ball({"base_color": [1, 0.7, 0.3], "metallic": 1, "roughness": 0.2}, [0, 0, 4.5], 1.2)}
    probes = {"room": {"position": [0, 0, 1.5], "min": [-6, -6, -6], "max": [6, 6, 6]}}
    request = own_probes(scene(objects, {"position": [0, 0, 3], "target": [0, 0, 0]}, probes=probes), resolution=64)
    assert_close(color(daemon, request)[23:25, 31:33], [1, 0.7, 0.3], rel=0.1)


def test_a_probe_shows_a_dynamic_shadow_that_the_screen_shows(daemon):
    """The mirror takes no SSR, so a probe answers for the floor in it. The ball stands above both views."""
    sun = {"sun": {"type": "directional", "direction": [0, -1, 0], "intensity": np.pi}}
    objects = {"floor": floor(MATTE), "mirror": panel(MIRROR, [0, 1.5, -1], [6, 3], receives_ssr=False),
               "ball": ball(MATTE, [0, 8, 0.5], 1, dynamic=True)}
    camera = {"position": [0, 3, 5], "target": [0, 0, -1]}
    request = own_probes(scene(objects, camera, lights=sun, probes={"yard": YARD}, size=(96, 72)), ssr=True)
    distance = optics.length(floor_reflections(request)[0] - [0, 0, -2.5])
    result = render(daemon, request, "color", "object_id")
    seen = result["color"][..., 0]
    mirrored = core(result.mask("mirror"), 2) & (floor_reflections(request)[0][..., 2] < -2)
    assert seen[mirrored & (distance < 0.6)].max() < 0.6
    assert seen[mirrored & (distance > 1.4) & (distance < 2)].min() > 0.95
