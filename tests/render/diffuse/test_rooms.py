"""Rooms at default settings: their own probes keep their meaning, and walls keep light out without any."""

import numpy as np
import pytest

from support import optics
from support.images import assert_alike, assert_close, assert_region
from support.scenes import (ACROSS_FLOOR, MATTE, MIRROR, ball, box, changed, color, floor, floor_reflections,
                            from_above, glow, matte, panel, render, sees_panel, untuned, walls)

ROOM = [4, 3, 5]
INSIDE = {"position": [-1.2, 1.4, 2.2], "target": [1, 1.2, -1], "fov": 75}
WALL_KINDS = pytest.mark.parametrize("thickness", [0, 0.1], ids=["planes", "boxes"])


def test_probe_inside_another_rules_its_core_in_either_order(daemon):
    """Taking probes in the order of the file, or averaging them, lets the room's drown the small one."""
    probes = {"room": {"position": [2, 1, 0], "min": [-7, -1, -7], "max": [7, 3, 7]},
              "nook": {"position": [0, 0.5, 0], "min": [-1, 0, -1], "max": [1, 1, 1], "intensity": 0.25}}
    objects = {"floor": floor(MIRROR), "room": box(glow([1, 1, 1]), [0, 1, 0], [14, 4, 14])}
    first, second = (untuned(objects, from_above(), probes=dict(order(probes.items()))) for order in (list, reversed))
    result, reach = render(daemon, first), abs(floor_reflections(first)[0]).max(-1)
    assert_close(result["color"][reach < 0.9], 0.25, rel=0.04)
    assert_close(result["color"][reach > 1.3], 1, rel=0.04)
    assert render(daemon, changed(second, {"/output/cache": False})).files == result.files


def test_probes_that_overlap_and_fade_leave_white_surroundings_flat(daemon):
    """Weights that add up to less than 1 draw a dark rim around each probe."""
    probes = {"left": {"position": [-1, 1, 1], "min": [-2, 0, -1], "max": [0.3, 2, 2], "falloff": 0.7},
              "right": {"position": [1, 1, 1], "min": [-0.3, 0, -1], "max": [2, 2, 2], "falloff": 0.4}}
    objects = {"floor": floor({"roughness": 0.4}), "ball": ball({**MIRROR, "roughness": 0.2}, [0, 0.6, -1], 0.6)}
    assert_close(color(daemon, untuned(objects, ACROSS_FLOOR, probes=probes, sky=1)), 1, rel=0.02)


@pytest.mark.parametrize("probes", [{}, {"room": {"position": [0, 0, 1.8], "min": [-4, -3, -3], "max": [4, 3, 7]}}],
                         ids=["automatic", "given"])
def test_metal_behind_the_camera_is_lit_and_coloured_in_a_chrome_ball(daemon, probes):
    """A capture without specular light shows metal as black."""
    gold = [1, 0.7, 0.3]
    objects = {"room": box(matte(0.6), [0, 0, 2], [8, 6, 10]), "chrome": ball(MIRROR),
               "gold": ball({"base_color": gold, "metallic": 1, "roughness": 0.3}, [0, 0, 4.5], 1.2)}
    request = untuned(objects, {"position": [0, 0, 3], "target": [0, 0, 0]}, probes=probes,
                      lights={"lamp": {"type": "point", "position": [0, 2, 2], "intensity": 10}})
    seen = color(daemon, request)
    middle = seen[22:26, 30:34].mean((0, 1))
    assert middle[0] > 0.5 * seen[:, :4].mean()
    assert_close(middle / middle[0], gold, tolerance=0.08)


def test_turned_probe_in_a_turned_room_reflects_as_the_straight_one(daemon):
    """Turning only the point or only the ray into the probe's frame slides the off-screen reflection aside."""
    centre, size = [0.4, 1.5, -1.9], [2, 1.4, 0]

    def room(degrees):
        def turned(point):
            return (optics.rotation([0, degrees, 0]) @ point).tolist()
        turn = {"rotation": [0, degrees, 0]}
        objects = {"floor": floor(MIRROR, **turn), "room": box(matte([0, 0, 0]), [0, 1, 0], [8, 4, 4], **turn),
                   "panel": panel(matte([1, 0, 0]) | {"emissive": [1, 0, 0]}, turned(centre), size,
                                  rotation=[90, degrees, 0])}
        probe = {"position": turned([0.5, 1, 0.5]), "min": [-4, -1, -2], "max": [4, 3, 2], **turn}
        return untuned(objects, {"position": turned([0, 1.5, 1.8]), "target": [0, 0, 0]}, probes={"room": probe})
    seen = color(daemon, room(35))
    assert_region(seen[..., 0] > 0.5, sees_panel(*floor_reflections(room(0)), centre, size), 2)
    assert_alike(seen, color(daemon, room(0)), 0.15, 2)


def furnished_room(thickness):
    return {**walls(matte(0.7), [0, 1.5, 0], ROOM, thickness), "chrome": ball(MIRROR, [1.2, 0.5, -0.5], 0.5),
            "chest": box({"roughness": 0.3}, [0, 0.4, -2], [1, 0.8, 0.6])}


@WALL_KINDS
def test_closed_room_stays_dark_under_a_bright_sky(daemon, thickness):
    """Rays that no tier answers end in the sky, and probes outside the walls see it: neither may light the room."""
    request = untuned({**furnished_room(thickness), "ground": floor(MATTE, 30, position=[0, -0.2, 0])}, INSIDE,
                      sky=1000)
    assert color(daemon, request).max() < 0.01


@WALL_KINDS
@pytest.mark.parametrize("source", ["lamp", "glow"])
def test_dark_room_stays_dark_beside_a_lit_one(daemon, thickness, source):
    """Neither a probe nor a glowing object next door may shine through the shared wall."""
    x = ROOM[0] + thickness
    objects = furnished_room(thickness) | walls(matte(0.7), [x, 1.5, 0], ROOM, thickness, "next")
    del objects["nextx-1"]
    lights = {"lamp": {"type": "point", "position": [x, 2, 0], "intensity": 20}} if source == "lamp" else {}
    if source == "glow":
        objects["bulb"] = ball(glow([160] * 3), [x, 2, 0], 0.2)
    request = untuned(objects, INSIDE, lights=lights)
    next_door = changed(request, {"/scene/camera/position": [x - 1, 1.4, 2], "/output/width": 8, "/output/height": 6})
    assert np.median(color(daemon, next_door)) > 1
    assert color(daemon, request).max() < 0.01
