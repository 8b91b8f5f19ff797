"""With world-space rays off, no automatic probe lights what it cannot see."""

import itertools

import numpy as np
import pytest

from support import optics
from support.images import assert_close, core
from support.scenes import MIRROR, box, floor, glow, matte, render, scene, walls

ROOM = [4, 3, 5]
INSIDE = {"position": [1, 0.2, 2], "target": [-1, -0.5, -2], "fov": 70}
OUTSIDE = {"position": [2.5, 2, 3], "target": [0, 0.3, 0], "fov": 40}


@pytest.fixture(params=[(1, True), (6, True), (6, False)], ids=["one sample", "with SSR", "probes alone"])
def shown(daemon, request):
    """Returns the light of the pixels well inside the objects whose names start so."""
    samples, ssr = request.param

    def light(name, objects, camera, **fields):
        sent = scene(objects, camera, samples=samples, rays={"enabled": False}, ssr={"enabled": ssr}, **fields)
        result = render(daemon, sent, "color", "object_id")
        numbers = [int(number) for number, own in result.stats["object_ids"].items() if own.startswith(name)]
        return result["color"][core(np.isin(result["object_id"][..., 0], numbers), 2)]
    return light


def clutter(material, centre, span):
    """Many small parts, as a published model has inside."""
    places = itertools.product([-0.3, 0, 0.3], repeat=3)
    return {f"part{i}": box(material, (centre + span * np.array(place)).tolist(), [0.1 * span] * 3)
            for i, place in enumerate(places)}


@pytest.mark.parametrize("opening", [None, "shellx-1"], ids=["closed", "open at the back"])
def test_hollow_shell_is_lit_by_the_sky_and_not_by_its_dark_inside(shown, opening):
    """It is convex, so it shows its albedo."""
    objects = walls(matte(0.6), [0, 0.3, 0], [2, 0.7, 0.7], name="shell") | clutter(matte(0.1), [0, 0.3, 0], 0.7)
    objects.pop(opening, None)
    assert_close(shown("shell", objects, OUTSIDE, sky=1), optics.matte_albedo(0.6), rel=0.05)


@pytest.mark.parametrize("ground", [matte(0.8), {**MIRROR, "roughness": 0.2}], ids=["matte", "glossy"])
def test_lamp_in_a_housing_that_opens_upward_leaves_the_floor_dark(shown, ground):
    housing = walls(matte(0.8), [0, 0.5, 0], [0.6, 0.6, 0.6], name="housing")
    del housing["housingy+1"]
    objects = {"floor": floor(ground)} | housing | clutter(glow([20, 20, 20]), [0, 0.4, 0], 0.4)
    assert shown("floor", objects, OUTSIDE).mean() < 0.005


def test_thin_wall_keeps_a_lamp_s_light_from_the_next_room(shown):
    objects = walls(matte(0.7), [0, 0, 0], [8, 3, 5])
    objects["divider"] = floor(matte(0.7), position=[2, 0, 0], rotation=[0, 0, 90]) | {"size": [3.2, 5.2]}
    lights = {"lamp": {"type": "point", "position": [0.5, 0.5, 0], "intensity": 5}}
    assert shown("", objects, INSIDE, lights=lights).mean() > 0.3
    behind = {"position": [3.8, 0, 2.2], "target": [2, -0.5, -1], "fov": 70}
    assert shown("", objects, behind, lights=lights).mean() < 0.005


def test_sunlit_top_of_an_open_mesh_does_not_light_what_lies_under_it(shown):
    """A pleated roof, of one sheet, shades all of a small floor. There is nothing else to give light back."""
    positions = [[x, 1 + 0.1 * (i % 2), z] for i, x in enumerate(np.linspace(-2, 2, 21).tolist()) for z in (-2, 2)]
    indices = [2 * i + corner for i in range(20) for corner in (0, 1, 2, 2, 1, 3)]
    roof = {"shape": "mesh", "positions": np.ravel(positions).tolist(), "indices": indices, "material": matte(0.8)}
    lights = {"sun": {"type": "directional", "intensity": np.pi}}
    camera = {"position": [2.5, 0.8, 3], "target": [0, 0, 0], "fov": 40}
    assert shown("floor", {"roof": roof, "floor": floor(matte(0.8), 2)}, camera, lights=lights).mean() < 0.02


@pytest.mark.parametrize("ground", [{}, {"ground": floor(matte(0.5), 20, position=[0, -2, 0])}], ids=["alone", "yard"])
def test_room_of_one_empty_box_keeps_out_the_sky_and_the_sun(shown, ground):
    lights = {"sun": {"type": "directional", "direction": [0.3, -1, 0.5], "intensity": 3}}
    objects = {"room": box(matte(0.7), [0, 0, 0], ROOM)} | ground
    assert shown("room", objects, INSIDE, lights=lights, sky=1).mean() < 0.005


def test_glowing_empty_box_shows_the_geometric_series_inside_and_only_its_glow_outside(shown):
    objects = {"room": box({**matte(0.5), "emissive": [1, 1, 1]}, [0, 0, 0], ROOM)}
    assert_close(shown("room", objects, INSIDE).mean(), 1 / (1 - optics.matte_albedo(0.5)), rel=0.06)
    assert_close(shown("room", objects, {"position": [6, 5, 7], "target": [0, 0, 0]}), 1, rel=0.02)
