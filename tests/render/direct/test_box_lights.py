"""Box lights: where they shine, how brightly, and their shadows, against geometry."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, assert_region, core
from support.scenes import MATTE, ball, box, changed, color, direct_only, floor, floor_reflections, from_above, scene

MATTE_ERROR = 0.03


def beam(position=(0, 3, 0), direction=(0, -1, 0), size=(2, 1, 20), **fields):
    return {"type": "box", "position": list(position), "direction": list(direction), "size": list(size),
            "intensity": np.pi, **fields}


def lit_floor(light, **objects):
    """The camera is below everything but the floor."""
    return direct_only(scene({"floor": floor(MATTE), **objects}, from_above(4, 0.2), lights={"light": light},
                             size=(96, 72)))


def in_beam(light, points):
    along = optics.unit(light["direction"])
    across = optics.unit(np.cross(along, optics.UP)) if abs(along[1]) < 1 else np.array([1, 0, 0])
    centre = light["position"] + along * light["size"][2] / 2
    local = (points - centre) @ np.transpose([across, np.cross(across, along), along])
    return (abs(local) <= np.divide(light["size"], 2)).all(-1)


@pytest.mark.parametrize("light", [
    beam(), beam((0.5, 3, -0.4), shadows=False), beam((-2, 3, 1), (2, -3, -1)), beam(size=(2, 1, 3)),
    beam(size=(2, 1, 1e6)), beam((0, 2, 2), (0, -1, -1), (1, 2, 3)), beam((0, 0.1, 1), (0, -1, -1), (1, 2, 9))],
    ids=["down", "unshadowed", "slanted", "just-deep-enough", "endless", "cut-by-its-end", "cut-by-its-start"])
def test_it_lights_its_box_evenly_and_nothing_else(daemon, light):
    request = lit_floor(light)
    seen, inside = color(daemon, request)[..., 0], in_beam(light, floor_reflections(request)[0])
    assert_region(seen > 0, inside)
    assert_close(seen[core(inside)], -optics.unit(light["direction"])[1], rel=MATTE_ERROR)


@pytest.mark.parametrize("light", [beam(size=(2, 1, 2.9)), beam((0, -0.1, 0)), beam(direction=(0, 1, 0))])
def test_a_floor_beyond_either_end_is_dark(daemon, light):
    assert_close(color(daemon, lit_floor(light)), 0)


@pytest.mark.parametrize("light", [beam(size=(3, 3, 9)), beam((-2, 3, 1), (2, -3, -1), (3, 2, 9)),
                                   beam(size=(500, 500, 1e5))])
def test_shadows_are_parallel(daemon, light):
    centre = np.array(light["direction"]) / light["direction"][1]
    request = lit_floor(light, ball=ball(MATTE, centre.tolist(), 0.5))
    points = floor_reflections(request)[0]
    shadow = optics.hits(optics.hit_ball(points, -optics.unit(light["direction"]), centre, 0.5))
    assert_region(color(daemon, request)[..., 0] < 0.3, shadow | ~in_beam(light, points))
    unshadowed = color(daemon, changed(request, {"/scene/lights/light/shadows": False}))
    assert unshadowed[core(shadow)].min() > 0.7


@pytest.mark.parametrize("ceiling", [floor(MATTE, position=[0, 3, 0]), box(MATTE, (0, 3.5, 0), (9, 1, 9)),
                                     floor(MATTE, position=[0, 3.1, 0])])
def test_a_ceiling_at_or_behind_it_casts_no_shadow(daemon, ceiling):
    assert_close(color(daemon, lit_floor(beam(), ceiling=ceiling)), color(daemon, lit_floor(beam())), tolerance=1e-3)


def test_a_new_size_draws_new_shadows(daemon):
    blocker = box(MATTE, (1.5, 1, 0), (0.6, 0.1, 0.6))
    color(daemon, lit_floor(beam(size=(1, 1, 9)), blocker=blocker))
    request = lit_floor(beam(size=(9, 9, 9)), blocker=blocker)
    shadow = (abs(floor_reflections(request)[0] - [1.5, 0, 0]) < 0.3).all(-1)
    assert_region(color(daemon, request)[..., 0] < 0.5, shadow)
