"""Default pictures are free of stripes, bad pixels, lost energy, noise and traces of earlier requests."""

import itertools

import numpy as np
import pytest

from support import optics
from support.images import assert_close, core, grow
from support.scenes import (ACROSS_FLOOR, FRONT, MATTE, MIRROR, ball, box, changed, color, floor, glow, library_map,
                            matte, panel, render, untuned, walls)


@pytest.mark.parametrize("width, height", [(257, 255), (256, 256), (1, 1), (4096, 16)])
def test_pole_in_the_last_column_is_drawn_and_reflected_at_any_size(daemon, width, height):
    """Halving an odd size for a pyramid, or rounding it to work groups, drops the last row or column."""
    pixel = 4 / height
    objects = {"floor": floor(MIRROR) | {"size": [2 * width * pixel, 20]},
               "pole": panel(glow([1, 0, 0]), [(width - 1) * pixel / 2, 0.625, 0], [pixel, 1.25])}
    camera = {"position": [0, 6, 8], "target": [0, 0, 0], "orthographic_height": 4}
    seen = color(daemon, untuned(objects, camera, sky={"color": [0, 0, 0.5]}, size=(width, height)))
    # The pole is foreshortened to 1, so with its reflection it spans the middle half of the column.
    covered = np.diff(np.clip(np.linspace(-2, 2, height + 1), -1, 1)) / pixel
    assert_close(seen[:, -1, 0], covered, tolerance=0.3)
    assert_close(seen[..., 0] + 2 * seen[..., 2], 1, tolerance=0.1)
    assert (seen[:, :-1, 0] < 0.1).all()


@pytest.mark.parametrize("eye, lamp", [([0, 4, 0], [0, 4, 0]), ([0, 0.02, 5], [0, 0.02, -5])],
                         ids=["head-on", "grazing"])
def test_mirrors_and_degenerate_meshes_leave_no_black_blocks(daemon, eye, lamp):
    """One division by zero becomes a NaN that every filter spreads. All is white, so nothing is darker than the sky."""
    mesh = {"shape": "mesh", "material": MIRROR, "positions": [0.5, 0, 0, 1.5, 0, 0, 1, 1, -1, 1, 0, 0],
            "indices": [0, 1, 2, 0, 3, 1, 2, 2, 2], "normals": [0] * 12}
    objects = {"floor": floor(MIRROR), "ball": ball({"roughness": 0}, [-1, 0.5, 0], 0.5), "mesh": mesh}
    camera = {"position": eye, "target": [0, 0, 0], "up": [0, 1, -1]}
    request = untuned(objects, camera, sky=0.5, size=(65, 49),
                      lights={"lamp": {"type": "point", "position": lamp, "intensity": 100}})
    assert color(daemon, request).min() > 0.47


def test_white_balls_vanish_side_by_side_in_a_uniform_sky(daemon):
    """Energy that the BRDF, an occlusion term or a hand-over between tiers gains or loses makes them show."""
    objects = {f"ball{i}": ball({"roughness": roughness, "metallic": metallic},
                                [1.8 * roughness - 0.9, 1.8 * metallic - 0.9, 0], 0.42)
               for i, (roughness, metallic) in enumerate(itertools.product([0, 0.5, 1], repeat=2))}
    result = render(daemon, untuned(objects, FRONT, sky=0.5, size=(64, 64)), "color", "object_id")
    assert all(result.mask(name).sum() > 200 for name in objects)
    assert_close(result["color"], 0.5, rel=0.02)


@pytest.mark.parametrize("shading", [{"sky": 0}, {"sky": 1, "background": "#000000"}], ids=["sky", "background"])
@pytest.mark.parametrize("format", ["png", "png16", "exr"])
def test_black_background_is_exactly_zero(daemon, shading, format):
    """Dither, or a filter that bleeds, would lift it."""
    request = untuned({"ball": ball(MATTE)}, FRONT, lights={"lamp": {"type": "point", "position": [1, 2, 3],
                                                                     "intensity": 30}}, **shading)
    del request["shading_environment"]["tonemap"]
    result = render(daemon, request, "color", "object_id", format={"color": format, "object_id": "exr"})
    assert result["color"][result.mask("ball")].max() > 0
    assert not result["color"][~grow(result.mask("ball"))].any()


def still_life(**objects):
    return {"floor": floor({"base_color": [0.4, 0.35, 0.3], "roughness": 0.25}, 8),
            "crate": box(matte([0.7, 0.1, 0.1]), [-1, 0.5, 0], [1, 1, 1], rotation=[0, 25, 0]),
            "ball": ball({"base_color": [1, 0.77, 0.34], "metallic": 1, "roughness": 0.4}, [0.9, 0.6, 0.3], 0.6),
            **objects}


def test_another_scene_in_between_leaves_no_trace(daemon):
    """Buffers that are reused at another size, and history that is not cleared, carry one request into the next."""
    first, other = (library_map(daemon, f"slope{slope}.hdr", 1 + slope * optics.map_directions(size, size // 2))
                    for slope, size in ((0.5, 16), (-0.9, 64)))
    mirror = panel(MIRROR, [0, 1, -2], [3, 2], planar_reflection=True)
    veil = panel({"base_color": [0, 1, 0, 0.5], "alpha_mode": "blend"}, [0, 0.5, 2], [1, 1])
    request = untuned(still_life(mirror=mirror, veil=veil), ACROSS_FLOOR, sky=first, size=(45, 31))
    before = render(daemon, request).files
    render(daemon, untuned(still_life(lamp=ball(glow([50] * 3), [0, 2, 0], 0.2), mirror=mirror),
                           {**ACROSS_FLOOR, "position": [3, 2, 3]}, sky=other, size=(70, 52)))
    assert render(daemon, request).files == before
    assert render(daemon, changed(request, {"/output/cache": False})).files == before


@pytest.mark.parametrize("indoors", [False, True], ids=["under the sky", "in a room"])
def test_two_seeds_give_nearly_the_same_picture(daemon, indoors):
    """What differs between seeds is noise. It is measured in steps of an 8-bit picture, away from outlines."""
    room = {**walls(matte(0.7), [0, 1.45, 1.5], [6, 3, 8]), "lamp": floor(glow([12] * 3), 1.2, position=[0, 2.9, 1])}
    request = untuned(still_life(**room if indoors else {}), ACROSS_FLOOR, sky=0.8, size=(160, 120))
    first, second = (render(daemon, changed(request, {"/output/seed": seed}), "color", "object_id",
                            format={"color": "png", "object_id": "exr"}) for seed in (0, 1))
    smooth = np.any([core(first["object_id"][..., 0] == number) for number in np.unique(first["object_id"][..., 0])
                     if number and (first["object_id"][..., 0] == number).sum() > 400], 0)
    noise = abs(first["color"].astype(int) - second["color"])[smooth] / np.sqrt(2)
    assert first["color"][smooth].mean() > 60
    assert np.sqrt((noise ** 2).mean()) < 2 and np.percentile(noise, 99) < 7


def test_a_glossy_floor_has_no_speckle_under_a_small_bright_window(daemon):
    """The window is too wide to be taken for a sun, and too small for a few rays of a rough lobe to find."""
    texels = np.full((64, 128, 3), 0.05)
    texels[12:20, 26:38] = 20
    request = untuned({"floor": floor({**MIRROR, "roughness": 0.45}, 100)}, {**ACROSS_FLOOR, "position": [0, 4, 4]},
                      sky=library_map(daemon, "window.hdr", texels), size=(96, 72))
    first, second = (color(daemon, changed(request, {"/output/seed": seed}))[..., 0] for seed in (0, 1))
    assert first.mean() > 0.5
    assert np.percentile(abs(first - second) / (first + second), 99) < 0.06
