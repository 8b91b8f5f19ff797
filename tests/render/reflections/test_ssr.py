"""Screen-space reflections: a glowing panel over a mirror floor, whose reflection geometry gives exactly."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, assert_region, core, grow
from support.scenes import (ACROSS_FLOOR, MIRROR, PANEL_CENTRE, PANEL_SIZE, ball, changed, floor, floor_reflections,
                            glossy_image, glow, panel, render, scene, sees_panel, ssr_only)

ORTHOGRAPHIC = {"position": [0, 3, 6], "target": [0, 0, 0], "orthographic_height": 4}
RED = glow([1, 0, 0])


def stage(camera=ACROSS_FLOOR, material=MIRROR, sky=0, samples=1, size=(96, 72), **ssr):
    objects = {"floor": floor(material), "panel": panel(RED)}
    return ssr_only(scene(objects, camera, sky=sky, samples=samples, size=size), **ssr)


def reflected(daemon, request):
    """The red light that the floor reflects."""
    result = render(daemon, request, "reflection", "object_id")
    return result["reflection"][..., 0] * result.mask("floor")


def mirror_image(request):
    return sees_panel(*floor_reflections(request))


def errors(daemon, request):
    """How many pixels are on the wrong side of the reflection's outline."""
    return ((reflected(daemon, request) > 0.5) != mirror_image(request)).sum()


@pytest.mark.parametrize("trace", ["hiz", "linear"])
@pytest.mark.parametrize("camera", [ACROSS_FLOOR, ORTHOGRAPHIC], ids=["perspective", "orthographic"])
@pytest.mark.parametrize("samples", [1, 4])
def test_reflection_lands_where_the_mirrored_object_projects(daemon, trace, camera, samples):
    request = stage(camera, trace=trace, samples=samples)
    expected = sees_panel(*optics.camera_rays(request), centre=np.multiply(PANEL_CENTRE, [1, -1, 1]))
    seen = reflected(daemon, request)
    assert_region(seen > 0.5, expected)
    assert_close(seen[core(expected, 2)], 1, rel=0.02)


@pytest.mark.parametrize("size", [(97, 71), (64, 64), (257, 33)])
def test_reflection_is_right_at_any_size(daemon, size):
    request = stage(size=size)
    assert_region(reflected(daemon, request) > 0.5, mirror_image(request))


@pytest.mark.parametrize("scale, shift", [(0.001, 0), (1000, 0), (1, 10000)])
def test_reflection_is_right_at_any_scale_and_place(daemon, scale, shift):
    def moved(point):
        return [value * scale + shift for value in point]
    request = changed(stage(), {
        "/scene/camera/position": moved(ACROSS_FLOOR["position"]), "/scene/camera/target": moved([0, 0, 0]),
        "/scene/objects/floor/position": moved([0, 0, 0]), "/scene/objects/floor/scale": scale,
        "/scene/objects/panel/position": moved(PANEL_CENTRE), "/scene/objects/panel/scale": scale})
    assert_region(reflected(daemon, request) > 0.5, mirror_image(stage()))


def test_reflections_read_linear_light(daemon):
    request = changed(stage(), {"/scene/materials/panel/emissive": [50, 0, 0], "/shading_environment/tonemap": "aces"})
    assert_close(reflected(daemon, request)[core(mirror_image(request), 2)], 50, rel=0.02)


def test_what_the_screen_misses_comes_from_the_global_map(daemon):
    request = stage(sky={"color": [0, 0, 0.5]})
    result = render(daemon, request, "color", "reflection_source", "object_id")
    inside, outside = core(mirror_image(request), 2), core(result.mask("floor") & ~mirror_image(request), 2)
    assert_close(result["reflection_source"][inside], [1, 0, 0], tolerance=0.01)
    assert_close(result["reflection_source"][outside], [0, 0, 1], tolerance=0.01)
    assert_close(result["color"][outside], [0, 0, 0.5], tolerance=0.01)


@pytest.mark.parametrize("pointer", ["/shading_environment/ssr/enabled", "/scene/objects/floor/receives_ssr",
                                     "/scene/objects/panel/in_reflections"])
def test_switch_removes_the_reflection_but_not_the_object(daemon, pointer):
    result = render(daemon, changed(stage(sky={"color": [0, 0, 0.5]}), {pointer: False}), "color", "object_id")
    assert_close(result["color"][core(result.mask("floor"))], [0, 0, 0.5], tolerance=0.01)
    assert_close(result["color"][core(result.mask("panel"))][:, 0], 1, rel=0.01)


@pytest.mark.parametrize("pointer", ["/scene/objects/panel/receives_ssr", "/scene/objects/floor/in_reflections"])
def test_flags_act_only_on_their_own_side_of_the_reflection(daemon, pointer):
    request = changed(stage(), {pointer: False})
    assert_region(reflected(daemon, request) > 0.5, mirror_image(request))


@pytest.mark.parametrize("trace", ["hiz", "linear"])
def test_out_of_steps_hands_over_to_the_next_tier(daemon, trace):
    request = stage(sky={"color": [0, 0, 0.5]}, trace=trace, max_steps=2, step_size=1)
    assert_close(render(daemon, request)["color"][core(mirror_image(request), 2)], [0, 0, 0.5], tolerance=0.01)


def test_step_size_and_growth_set_how_far_a_linear_march_reaches(daemon):
    def found(**ssr):
        request = stage(trace="linear", max_steps=12, thickness="infinite", **ssr)
        return (reflected(daemon, request)[mirror_image(request)] > 0.5).mean()
    assert found(step_size=1, step_growth=1) < 0.3
    assert found(step_size=6, step_growth=1) > 0.6
    assert found(step_size=1, step_growth=1.35) > 0.6


def test_binary_search_corrects_a_coarse_march(daemon):
    def coarse(refine_steps):
        return stage(trace="linear", step_size=6, step_growth=1, refine_steps=refine_steps)
    assert errors(daemon, coarse(8)) < errors(daemon, coarse(0))


@pytest.mark.parametrize("trace", ["hiz", "linear"])
def test_thickness_decides_whether_rays_pass_behind_an_object(daemon, trace):
    request = stage(trace=trace)
    thin, thick = (reflected(daemon, stage(trace=trace, thickness=value)) > 0.5 for value in (0.2, "infinite"))
    # These rays start behind the panel, so they can meet only what it hides.
    behind = floor_reflections(request)[0][..., 2] < -0.5
    assert not (thin & behind).any()
    assert (thick & ~grow(mirror_image(request))).sum() > 20
    assert thin[core(mirror_image(request))].all()


def test_rays_pass_behind_a_ball_to_what_lies_beyond(daemon):
    request = changed(stage(), {"/scene/objects/ball": ball("ball", [0.15, 0.85, 3.2], 0.1),
                                "/scene/materials/ball": glow([0, 1, 0])})
    result = render(daemon, request, "reflection", "object_id")
    inside = core(mirror_image(request), 2) & core(result.mask("floor"))
    assert_close(result["reflection"][inside], [1, 0, 0], tolerance=0.02)


def ray_lengths(request):
    points, mirrored = floor_reflections(request)
    return optics.length(optics.hit_box(points, mirrored, PANEL_CENTRE, PANEL_SIZE) - points)


@pytest.mark.parametrize("trace", ["hiz", "linear"])
def test_max_distance_is_in_metres_along_the_ray(daemon, trace):
    request = stage(trace=trace, max_distance=1.9)
    assert_region(reflected(daemon, request) > 0.5, ray_lengths(request) < 1.9, 2)


def test_distance_attenuation_fades_to_the_next_tier(daemon):
    request = stage(max_distance=3, distance_attenuation=True)
    inside = core(mirror_image(request), 2)
    weights = render(daemon, request, "reflection_source")["reflection_source"][inside]
    assert np.corrcoef(weights[:, 0], ray_lengths(request)[inside])[0, 1] < -0.9
    assert np.ptp(weights[:, 0]) > 0.1
    assert_close(weights[:, 0] + weights[:, 2], 1, tolerance=0.01)


def test_edge_fade_weakens_hits_near_the_border(daemon):
    def weights(edge_fade):
        request = stage({**ACROSS_FLOOR, "target": [0, -0.75, 0]}, edge_fade=edge_fade)
        inside = core(mirror_image(request), 2)
        return render(daemon, request, "reflection_source")["reflection_source"][inside][:, 0]
    assert_close(weights(0), 1, tolerance=0.01)
    faded = weights(0.3)
    assert faded[-1] < 0.7 and faded[-1] < faded[0] - 0.1  # the lowest pixel mirrors the panel's top


def test_surfaces_above_max_roughness_are_not_traced(daemon):
    rough = {**MIRROR, "roughness": 0.3}
    untraced = render(daemon, stage(material=rough, max_roughness=0.25), "reflection_source")
    assert_close(untraced["reflection_source"][..., 0], 0)
    assert reflected(daemon, stage(material=rough, max_roughness=0.8)).max() > 0.4


def rough_error(daemon, roughness, **settings):
    """Summed error as a share of the reflected light, on the floor before the panel."""
    request = stage(material={**MIRROR, "roughness": roughness}, **settings)
    pixels = floor_reflections(request)[0][..., 2] > 0.2
    expected = glossy_image(request, pixels, roughness)
    return abs(reflected(daemon, request)[pixels] - expected).sum() / expected.sum()


@pytest.mark.parametrize("roughness", [0.2, 0.35])
def test_stochastic_rays_converge_on_the_ggx_integral(daemon, roughness):
    assert rough_error(daemon, roughness, rough="stochastic", rays=4, samples=8) < 0.15


def test_more_rays_come_closer(daemon):
    assert rough_error(daemon, 0.3, rays=16) < rough_error(daemon, 0.3, rays=1)


def spill(daemon, roughness, **ssr):
    """The share of the reflected light that lies outside the mirror image."""
    request = stage(material={**MIRROR, "roughness": roughness}, **ssr)
    seen = reflected(daemon, request)
    return seen[~grow(mirror_image(request))].sum() / seen.sum()


@pytest.mark.parametrize("rough", ["stochastic", "blur"])
def test_reflection_spreads_with_roughness(daemon, rough):
    sharp, soft, wide = (spill(daemon, roughness, rough=rough) for roughness in (0, 0.2, 0.4))
    assert sharp < 0.01 and sharp < soft < wide and wide > 0.1


def test_blur_levels_bound_the_blur(daemon):
    assert spill(daemon, 0.4, rough="blur", blur_levels=1) < spill(daemon, 0.4, rough="blur", blur_levels=5)


def test_lower_resolution_keeps_the_place_and_loses_detail(daemon):
    request = stage(resolution_scale=0.25)
    assert_region(reflected(daemon, request) > 0.5, mirror_image(request), 4)
    exact = mirror_image(request)
    assert abs(reflected(daemon, request) - exact).sum() > abs(reflected(daemon, stage()) - exact).sum()


def test_without_fresnel_every_angle_reflects_as_head_on(daemon):
    request = stage(material={"base_color": [0, 0, 0], "roughness": 0}, fresnel=False)
    assert_close(reflected(daemon, request)[core(mirror_image(request), 2)], 0.04, rel=0.03)
