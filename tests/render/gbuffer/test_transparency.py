"""Alpha is coverage: a masked surface is there or not, and blended ones stack by the over operator."""

import itertools

import numpy as np
import pytest

from support import optics
from support.images import assert_close, core, srgb_decode
from support.models import CORNERS, Model, glass, head_on, unlit
from support.scenes import (ACROSS_FLOOR, FRONT, MATTE, MIRROR, ball, box, changed, color, floor, floor_reflections,
                            from_above, glow, library_map, panel, render, scene, sees_panel, untuned)

RED, GREEN, BLUE = np.eye(3).tolist()
CUBE_CENTRE, CUBE_SIZE = [0.4, 0.55, -0.5], [1.4, 1.1, 1]


def film(rgb, alpha, mode="blend", **fields):
    return {**glow(rgb), "base_color": [0, 0, 0, alpha], "alpha_mode": mode, **fields}


def sheet(material, z, **fields):
    """Fills the view of the FRONT camera."""
    return panel(material, [0, 0, z], [8, 8], **fields)


def sheets(objects, **shading):
    return scene(objects, FRONT, size=(16, 12), **shading)


@pytest.mark.parametrize("mode, alpha, fields, shown", [
    ("opaque", 0, {}, RED), ("mask", 0.49, {}, BLUE), ("mask", 0.5, {}, RED),
    ("mask", 0.6, {"alpha_cutoff": 0.7}, BLUE), ("mask", 0.3, {"alpha_cutoff": 0.2}, RED),
    ("blend", 0, {}, BLUE), ("blend", 1, {}, RED), ("blend", 0.25, {}, [0.25, 0, 0.75])], ids=str)
def test_alpha_mode_decides_what_alpha_does(daemon, mode, alpha, fields, shown):
    objects = {"front": sheet(film(RED, alpha, mode, **fields), 1), "back": sheet(glow(BLUE), 0)}
    assert_close(color(daemon, sheets(objects)), shown, tolerance=0.02)


def test_surface_that_is_masked_away_casts_no_shadow_light_or_reflection(daemon):
    bare = untuned({"floor": floor({"base_color": [0.5] * 3, "roughness": 0.1})}, ACROSS_FLOOR, sky=0.2,
                   lights={"sun": {"type": "directional", "direction": [0, -1, 1], "intensity": 2}})
    request = changed(bare, {"/scene/objects/cut": panel("cut"), "/scene/materials/cut": film([9, 0, 0], 0.2, "mask")})
    assert_close(color(daemon, request), color(daemon, bare), tolerance=0.01)


@pytest.mark.parametrize("names", ["abc", "cba", "bca"])
def test_layers_blend_by_depth_whatever_their_order_in_the_file(daemon, names):
    layers = [sheet(film(RED, 0.5), 1), sheet(film(GREEN, 0.25), 0.5), sheet(film(BLUE, 0.8), 0)]
    objects = {**dict(sorted(zip(names, layers))), "wall": sheet(glow([0, 0, 0]), -0.5),
               "hidden": sheet(film([9, 9, 9], 0.5), -1)}
    assert_close(color(daemon, sheets(objects)), [0.5, 0.5 * 0.25, 0.5 * 0.75 * 0.8], tolerance=0.02)


def test_layers_that_cross_swap_order_where_they_meet(daemon):
    """Sorting whole objects puts one of them in front on both sides."""
    objects = {"red": sheet(film(RED, 0.5), 0, rotation=[90, 20, 0]),
               "green": sheet(film(GREEN, 0.5), 0, rotation=[90, -20, 0])}
    seen = color(daemon, sheets(objects))
    assert_close(seen[:, :7], [0.5, 0.25, 0], tolerance=0.02)
    assert_close(seen[:, 9:], [0.25, 0.5, 0], tolerance=0.02)


def test_layers_over_a_transparent_background_add_their_coverage(daemon):
    request = sheets({"near": sheet(film(RED, 0.5), 1), "far": sheet(film(GREEN, 0.4), 0)}, background="transparent")
    assert_close(render(daemon, request).channels("color"), [0.5, 0.2, 0, 0.7], tolerance=0.01)
    straight = render(daemon, request, format="png").channels("color") / 255
    assert_close(straight[..., 3], 0.7, tolerance=0.005)
    assert_close(srgb_decode(straight[..., :3]), [0.5 / 0.7, 0.2 / 0.7, 0], tolerance=0.02)


def test_blended_surface_is_lit_like_an_opaque_one(daemon):
    request = scene({"floor": floor({"base_color": [1, 1, 1, 0.5], "alpha_mode": "blend"})}, from_above(),
                    lights={"sun": {"type": "directional", "intensity": np.pi}}, background=[0, 0, 1], size=(16, 12))
    assert_close(color(daemon, request), [0.5, 0.5, 1], rel=0.03)


def cube_image(request):
    return sees_panel(*floor_reflections(request), CUBE_CENTRE, CUBE_SIZE)


def test_blended_floor_shows_both_its_reflection_and_what_is_under_it(daemon):
    """Blended surfaces are not in the G-buffer, so they tend to get no reflection, or else to turn opaque."""
    tiles = [[x, -0.3, z] for x, z in itertools.product(range(-2, 3), range(-1, 4)) if (x + z) % 2]
    sheen = {**MIRROR, "base_color": [1, 1, 1, 0.5], "roughness": 0.05, "alpha_mode": "blend"}
    objects = {f"tile{i}": floor(glow(GREEN), 1, position=centre) for i, centre in enumerate(tiles)}
    objects |= {"floor": floor(sheen), "cube": box(glow(RED), CUBE_CENTRE, CUBE_SIZE, dynamic=True)}
    request = untuned(objects, {"position": [0, 2.5, 4], "target": [0.4, 0, 0.5], "fov": 40}, size=(96, 72))
    seen, rays = color(daemon, request), optics.camera_rays(request)
    image = cube_image(request) & ~sees_panel(*rays, CUBE_CENTRE, CUBE_SIZE)
    tiled = np.any([sees_panel(*rays, centre, [1, 0, 1]) for centre in tiles], 0)
    assert_close(seen[core(image & tiled, 2)], [0.5, 0.5, 0], tolerance=0.05)
    assert_close(seen[core(image & ~tiled, 2)], [0.5, 0, 0], tolerance=0.05)


def test_veil_before_an_object_does_not_tint_its_reflection(daemon):
    """Reflections that read the finished picture pick up whatever was blended over the object."""
    objects = {"floor": floor(MIRROR), "cube": box(glow(RED), CUBE_CENTRE, CUBE_SIZE),
               "veil": panel(film(GREEN, 0.5), [0.16, 1.2, 3], [0.8, 0.65])}
    request = untuned(objects, ACROSS_FLOOR)
    seen = color(daemon, request)
    cube = sees_panel(*optics.camera_rays(request), CUBE_CENTRE, CUBE_SIZE)
    assert_close(seen[core(cube)], [0.5, 0.5, 0], tolerance=0.03)
    assert_close(seen[core(cube_image(request) & ~cube, 2)], RED, tolerance=0.03)


def test_transparent_background_keeps_the_light_of_the_map_and_none_of_its_colour(daemon):
    """Hiding the sky must not switch it off, and edge pixels must not be mixed with it before they get their alpha."""
    behind = optics.map_directions(128, 64)[..., 2:] < -np.cos(np.radians(20))
    sky = library_map(daemon, "green-behind.hdr", np.where(behind, [0, 2, 0], 0.5))
    request = untuned({"ball": ball(MATTE)}, FRONT, sky=sky, background="transparent")
    rgba = render(daemon, request, format="png").channels("color")
    assert rgba[0, 0, 3] == 0 and ((rgba[..., 3] > 0) & (rgba[..., 3] < 255)).sum() > 30
    assert_close(srgb_decode(rgba[rgba[..., 3] > 0][:, :3] / 255), 0.5, tolerance=0.05)


@pytest.mark.parametrize("pixels", [24, 80])
def test_no_seam_shows_where_vertex_alpha_arrives_at_one(daemon, pixels):
    model, turn = Model(), np.radians(10)
    for side, alpha in ((-1, 0), (1, 1)):
        colors = model.accessor([[1, 1, 1, a] for a in (alpha, 1, 1, alpha)])
        corners = model.accessor((CORNERS + [side, 0, 0]) * [1, 3, 1])
        mesh = model.square(unlit(alphaMode="BLEND"), {"POSITION": corners, "COLOR_0": colors})
        model.add("nodes", mesh=mesh, rotation=[0, 0, np.sin(turn / 2), np.cos(turn / 2)])
    request = model.request(head_on(2), size=(pixels, pixels), samples=6, background="transparent")
    along = optics.camera_rays(request)[0] @ [np.cos(turn), np.sin(turn), 0]
    assert_close(render(daemon, request).channels("color"), np.minimum(1 + along / 2, 1)[..., None], tolerance=0.02)


def test_no_seam_shows_where_a_dense_veil_meets_its_frame(daemon):
    """The veil lets a tenth of the wall through, the frame none, and no pixel more than the veil."""
    objects = {"veil": panel(film(RED, 0.9), [-2, 0, 0], [4, 8]), "frame": panel(glow(RED), [2, 0, 0], [4, 8]),
               "wall": sheet(glow(BLUE), -1)}
    seen = color(daemon, scene(objects, FRONT | {"up": [0.2, 1, 0]}, size=(16, 12), samples=6))
    assert_close(seen[..., 2], 0.05, tolerance=0.055)
    assert_close(seen[..., 0] + seen[..., 2], 1, tolerance=0.02)


@pytest.mark.parametrize("tint", [[0.1, 0.9, 0.1], [0.8, 0.2, 0.1]])
def test_tinted_glass_on_nothing_laid_over_grey_looks_as_if_rendered_over_it(daemon, tint):
    model = Model()
    model.add("nodes", mesh=model.square(glass(tint)))
    request = model.request(head_on(1), size=(8, 8), sky=0.5)
    cut_out, grey = (render(daemon, changed(request, {"/shading_environment/background": background}),
                            format="png").channels("color") / 255 for background in ("transparent", "#808080"))
    assert_close(cut_out[..., :3] * cut_out[..., 3:] + 0.5 * (1 - cut_out[..., 3:]), grey, tolerance=0.04)
