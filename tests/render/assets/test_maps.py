"""A material's maps, and material files."""

import json

import numpy as np
import pytest

from support import optics
from support.image_files import encode_bc5, encode_exr, encode_png16, encode_with_pillow, save, to_bytes
from support.images import assert_close, assert_region, core, srgb_decode
from support.scenes import (FRONT, MATTE, MIRROR, ball, changed, color, direct_only, floor, floor_reflections,
                            from_above, glow, matte, panel, render, scene, sees_panel, ssr_only, untuned)
from support.service import problem

QUARTERS = np.array([[[200, 30, 60], [40, 180, 90]], [[20, 70, 220], [128, 128, 128]]])
OVERHEAD_SUN = {"sun": {"type": "directional", "direction": [0, -1, 0], "intensity": np.pi}}
LOW_VIEW = {"position": [0, 1.5, 5], "target": [0, 0, 0], "fov": 45}


def enlarged(cells, times=16):
    return np.repeat(np.repeat(cells, times, 0), times, 1)


def cell_map(daemon, name, cells):
    """Saves a PNG with a flat square for each of `cells`."""
    return save(daemon, name, encode_with_pillow(enlarged(cells)))


@pytest.fixture(scope="module")
def quarters(daemon):
    return cell_map(daemon, "quarters.png", QUARTERS)


def tile(material, side=32, **fields):
    """A plane that just fills the picture, upright as its maps are."""
    return direct_only(scene({"tile": floor(material, 2)}, from_above(2), size=(side, side), **fields))


def cells(picture, across=2, down=2):
    """The pixel in the middle of each cell of a grid."""
    height, width = picture.shape[0] // down, picture.shape[1] // across
    return picture[height // 2::height, width // 2::width]


def data_cells(daemon, request, name):
    return cells(render(daemon, request, name)[name])


@pytest.mark.parametrize("factor", [None, [0.5, 1, 0.25]])
def test_base_colour_is_srgb_times_its_factor(daemon, quarters, factor):
    request = tile({"base_color_map": quarters} | ({"base_color": factor} if factor else {}), lights=OVERHEAD_SUN)
    expected = srgb_decode(QUARTERS / 255) * (factor or 1)
    assert_close(data_cells(daemon, request, "albedo"), expected, tolerance=0.005)
    assert_close(cells(color(daemon, request)), optics.matte_albedo(expected), tolerance=0.02)


def test_colour_is_the_same_from_8_bits_16_bits_and_floats(daemon):
    """The names say nothing of the formats."""
    linear = srgb_decode(QUARTERS / 255)
    for name, data in (("deep.jpg", encode_png16(enlarged(QUARTERS / 255))), ("float é", encode_exr(enlarged(linear)))):
        request = tile({"base_color_map": save(daemon, name, data)})
        assert_close(data_cells(daemon, request, "albedo"), linear, tolerance=0.005)


@pytest.mark.parametrize("factors", [{}, {"roughness": 0.5, "metallic": 0.25}])
def test_roughness_and_metalness_are_linear_green_and_blue(daemon, quarters, factors):
    seen = data_cells(daemon, tile({"metallic_roughness_map": quarters, **factors}), "roughness_metallic")
    assert_close(seen[..., :2], QUARTERS[..., 1:] / 255 * (list(factors.values()) or 1), tolerance=0.005)


def test_one_file_is_srgb_as_a_colour_and_linear_as_data(daemon, quarters):
    request = tile({"base_color_map": quarters, "metallic_roughness_map": quarters})
    result = render(daemon, request, "albedo", "roughness_metallic")
    assert_close(cells(result["albedo"]), srgb_decode(QUARTERS / 255), tolerance=0.005)
    assert_close(cells(result["roughness_metallic"])[..., :2], QUARTERS[..., 1:] / 255, tolerance=0.005)


@pytest.mark.parametrize("scale, repeats", [(2, (2, 2)), ([1, 2], (1, 2))])
def test_uv_scale_repeats_the_maps(daemon, quarters, scale, repeats):
    request = tile({"base_color_map": quarters, "uv_scale": scale}, side=64)
    seen = cells(render(daemon, request, "albedo")["albedo"], 2 * repeats[0], 2 * repeats[1])
    assert_close(seen, np.tile(srgb_decode(QUARTERS / 255), (repeats[1], repeats[0], 1)), tolerance=0.005)


@pytest.mark.parametrize("side", [256, 250])
def test_fine_checker_averages_to_its_linear_mean(daemon, side):
    """Averaged as sRGB it would show 0.21, and without mipmaps anything from 0 to 1."""
    checker = save(daemon, f"checker{side}.png", encode_with_pillow(np.indices((side, side)).sum(0) % 2 * 255))
    request = tile({**glow([1, 1, 1]), "emissive_map": checker, "uv_scale": 1.37})
    assert_close(color(daemon, request)[1:-1, 1:-1], 0.5, tolerance=0.02)


def test_a_changed_map_is_noticed(daemon):
    for level in (50, 200):
        request = tile({"base_color_map": cell_map(daemon, "changing.png", [[level]])})
        assert_close(data_cells(daemon, request, "albedo"), srgb_decode(level / 255), tolerance=0.005)


TILTS = optics.unit(np.array([[[0.6, 0, 0.8], [0, 0.6, 0.8]], [[-0.3, -0.5, 0.8], [0, 0, 1]]]))


def tilt_map(daemon, kind="png"):
    stored = to_bytes(TILTS / 2 + 0.5)
    if kind == "bc5":
        return save(daemon, "tilts.dds", encode_bc5(enlarged(stored[..., :2], 4)))
    return cell_map(daemon, "tilts.png", stored)


@pytest.mark.parametrize("kind", ["png", "bc5"])
def test_normal_map_tilts_red_to_the_right_and_green_up(daemon, kind):
    """Up in the map is toward -Z on a floor."""
    seen = data_cells(daemon, tile({"normal_map": tilt_map(daemon, kind)}), "normal")
    assert_close(seen, TILTS[..., [0, 2, 1]] * [1, 1, -1], tolerance=0.015)


def test_normal_map_turns_and_mirrors_with_its_object(daemon):
    request, on_floor = tile({"normal_map": tilt_map(daemon)}), TILTS[..., [0, 2, 1]] * [1, 1, -1]
    turned = data_cells(daemon, changed(request, {"/scene/objects/tile/rotation": [0, 90, 0]}), "normal")
    assert_close(turned, np.rot90(on_floor) @ optics.rotation([0, 90, 0]).T, tolerance=0.015)
    mirrored = data_cells(daemon, changed(request, {"/scene/objects/tile/scale": [-1, 1, 1]}), "normal")
    assert_close(mirrored, on_floor[:, ::-1] * [-1, 1, 1], tolerance=0.015)


def test_normal_map_changes_the_light_by_the_cosine(daemon):
    seen = cells(color(daemon, tile({**MATTE, "normal_map": tilt_map(daemon)}, lights=OVERHEAD_SUN)))
    assert_close(seen, TILTS[..., 2:], rel=0.03)


def test_occlusion_is_linear_red_and_spares_direct_light(daemon, quarters):
    material = {**MATTE, "occlusion_map": quarters}
    assert_close(cells(color(daemon, tile(material, sky=1))), QUARTERS[..., :1] / 255, tolerance=0.025)
    assert_close(cells(color(daemon, tile(material, lights=OVERHEAD_SUN))), 1, rel=0.03)


@pytest.mark.parametrize("factor", [None, [10, 20, 5]])
def test_emission_is_srgb_times_its_factor(daemon, quarters, factor):
    request = tile({"emissive_map": quarters} | ({"emissive": factor} if factor else {}))
    assert_close(cells(color(daemon, request)) / (factor or 1), srgb_decode(QUARTERS / 255), tolerance=0.005)


def red_and_green_panel(daemon):
    halves = cell_map(daemon, "halves.png", enlarged([[[255, 0, 0], [0, 255, 0]]], 4))
    return panel({**glow([1, 1, 1]), "emissive_map": halves}, [0, 0.6, -1], [3, 1.2])


def test_emissive_map_lights_the_floor_with_each_part_s_colour(daemon):
    request = untuned({"floor": floor(matte(0.5)), "panel": red_and_green_panel(daemon)}, LOW_VIEW)
    seen, points = color(daemon, request), floor_reflections(request)[0]
    for x in (-0.9, 0.9):
        near = optics.length(points - [x, 0, 0]) < 0.45
        for channel, edge in enumerate((-1.5, 1.5)):
            corners = [[0, 0, -1], [edge, 0, -1], [edge, 1.2, -1], [0, 1.2, -1]]
            expected = optics.matte_albedo(0.5) * optics.form_factor(points[near], optics.UP, corners)
            assert_close(seen[near][:, channel].mean(), expected.mean(), rel=0.15, tolerance=0.003)


def test_mirror_shows_the_map(daemon):
    request = ssr_only(scene({"floor": floor(MIRROR), "panel": red_and_green_panel(daemon)}, LOW_VIEW, size=(96, 72)))
    seen = color(daemon, request)
    for x, expected in ((-0.75, [1, 0, 0]), (0.75, [0, 1, 0])):
        inside = core(sees_panel(*floor_reflections(request), [x, 0.6, -1], [1.5, 1.2, 0]), 2)
        assert_close(seen[inside], expected, tolerance=0.05)


@pytest.mark.parametrize("factor, kept", [(1, [(-0.5, -0.5), (0.5, 0.5)]), (0.7, [(-0.5, -0.5)])])
def test_mask_cuts_out_the_surface_and_its_shadow(daemon, factor, kept):
    """The sun moves the shadow 2.5 m along X."""
    alphas = np.array([[255, 0], [100, 160]])
    holes = cell_map(daemon, "holes.png", np.dstack([np.full((2, 2, 3), 255), alphas]))
    cutout = {"base_color_map": holes, "base_color": [1, 1, 1, factor], "alpha_mode": "mask"}
    objects = {"floor": floor(MATTE), "cutout": floor(cutout, 2, position=[-1.25, 1, 0])}
    sun = {"sun": {"type": "directional", "direction": [2.5, -1, 0], "intensity": np.pi * np.hypot(2.5, 1)}}
    request = direct_only(scene(objects, from_above(4), lights=sun, size=(96, 64)))
    result, points = render(daemon, request, "color", "object_id"), floor_reflections(request)[0][..., ::2]

    def squares(x):
        return np.any([abs(points - centre - [x, 0]).max(-1) < 0.5 for centre in kept], 0)
    assert_region(result.mask("cutout"), squares(-1.25))
    assert_region(result["color"][..., 0] < 0.5, squares(1.25), slack=2)


def test_alpha_is_linear_when_blended_and_ignored_when_opaque(daemon):
    alphas = np.array([[255, 0], [64, 128]])
    veil = cell_map(daemon, "veil.png", np.dstack([np.zeros((2, 2, 3)), alphas]))
    request = tile({**glow([1, 0, 0]), "base_color_map": veil}, background=[0, 0, 0])
    assert_close(cells(color(daemon, request))[..., 0], 1, rel=0.01)
    blended = changed(request, {"/scene/materials/tile/alpha_mode": "blend", "/output/samples": 64})
    seen = color(daemon, blended)[..., 0].reshape(2, 16, 2, 16)[:, 3:-3, :, 3:-3].mean((1, 3))
    assert_close(seen, alphas / 255, tolerance=0.02)


def test_material_file_finds_its_maps_and_yields_to_the_request(daemon):
    cell_map(daemon, "red bricks/maps/côlor.png", QUARTERS)
    fields = {"base_color_map": "maps/côlor.png", "roughness": 0.25, "metallic": 0.75}
    request = tile({"asset": save(daemon, "red bricks/material.json", json.dumps(fields).encode()), "roughness": 0.5})
    result = render(daemon, request, "albedo", "roughness_metallic")
    assert_close(cells(result["albedo"]), srgb_decode(QUARTERS / 255), tolerance=0.005)
    assert_close(cells(result["roughness_metallic"])[..., :2], [0.5, 0.75], tolerance=0.005)


def test_displacement_is_linear_and_shows_in_depth(daemon):
    ramp = save(daemon, "ramp.png", encode_png16(np.tile((np.arange(64) + 0.5) / 64, (64, 1))))
    request = tile({"displacement_map": ramp, "displacement_scale": 0.5})
    heights = 0.5 * (floor_reflections(request)[0][..., :1] + 1) / 2
    assert_close(render(daemon, request, "depth")["depth"][2:-2, 2:-2], 2.5 - heights[2:-2, 2:-2], tolerance=0.005)


def test_displacement_moves_the_outline(daemon):
    swollen = {"displacement_map": cell_map(daemon, "grey.png", [[102]]), "displacement_scale": 1}
    request = scene({"ball": ball(swollen, radius=0.6)}, FRONT)
    expected = optics.hits(optics.hit_ball(*optics.camera_rays(request), [0, 0, 0], 1))
    assert_region(render(daemon, request, "object_id").mask("ball"), expected)


@pytest.mark.parametrize("field", ["base_color_map", "normal_map", "displacement_map"])
def test_truncated_map_is_refused_by_name(daemon, field):
    half = save(daemon, "half.png", encode_with_pillow(enlarged(QUARTERS))[:-40])
    refusal = problem(daemon.post("/v1/render", tile({field: half})), 422)
    assert refusal["pointer"] == f"/scene/materials/tile/{field}"
    assert "half.png" in refusal["detail"] and "cut short" in refusal["detail"]
