"""Culled lighting against the sum over every light, the type `points`, and many shadows at once."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, assert_region, core
from support.scenes import (ACROSS_FLOOR, MATTE, MIRROR, ball, box, changed, color, direct_only, floor,
                            floor_reflections, from_above, own_probes, render, scene)

MATTE_ERROR = 0.03


def scattered(count, seed=0, low=(-3, 0.1, -2), high=(3, 0.5, 2)):
    return np.random.default_rng(seed).uniform(low, high, (count, 3))


def points(positions, colors=None, **fields):
    return {"type": "points", "positions": np.ravel(positions).tolist(), **fields,
            **({} if colors is None else {"colors": np.ravel(colors).tolist()})}


def lit_floor(lights, size=(48, 32), camera=None, material=MATTE, **objects):
    return direct_only(scene({"floor": floor(material, 40), **objects}, camera or from_above(4), lights=lights,
                             size=size))


def brute_force(request):
    """What a white Lambert floor shows under every light of type `points`."""
    places, total = floor_reflections(request)[0], 0
    for light in request["scene"]["lights"].values():
        offsets = np.reshape(light["positions"], (-1, 3)) - places[..., None, :]
        distances = optics.length(offsets)
        window = np.clip(1 - (distances / light.get("range", np.inf)) ** 4, 0, 1)
        colors = np.reshape(light.get("colors", np.ones(len(light["positions"]))), (-1, 3)) * light.get("color", 1)
        total += (window * np.maximum(offsets[..., 1], 0) / distances ** 3) @ colors * light.get("intensity", 1)
    return total / np.pi


def assert_sums_every_light(daemon, request):
    expected = brute_force(request)
    assert_close(color(daemon, request), expected, rel=MATTE_ERROR, tolerance=1e-4 * expected.max())


def test_points_of_many_ranges_add_up(daemon):
    tints = np.random.default_rng(1).uniform(0, 1, (1500, 3))
    assert_sums_every_light(daemon, lit_floor({
        "tiny": points(scattered(900, 2) * [1, 0.2, 1], range=0.11, intensity=0.01, color=[1, 0.5, 0]),
        "small": points(scattered(1500), tints, range=0.5, intensity=0.1),
        "near": points(scattered(40, 3), range=0.7),
        "wide": points(scattered(3, 4), range=3),
        "endless": points([[0, 5, 0]], intensity=3),
        "afar": points([[1e7, 0, -1e8]], range=0.5)}))


@pytest.mark.parametrize("fields", [{}, {"range": 30}])
def test_more_lights_on_a_pixel_than_one_dispatch_can_loop_over(daemon, fields):
    lamps = scattered(70_000, low=(-3, 1, -2), high=(3, 2, 2))
    assert_sums_every_light(daemon, lit_floor({"all": points(lamps, intensity=1e-4, **fields)}, (6, 4)))


def test_a_crowd_in_one_corner_and_few_elsewhere(daemon):
    crowd = scattered(3000, low=(1, 0.2, 1), high=(1.2, 0.3, 1.2))
    assert_sums_every_light(daemon, lit_floor({"crowd": points(crowd, range=0.6, intensity=1e-3),
                                               "rest": points(scattered(30), range=1.5)}))


def test_culled_lights_of_every_type_match_the_same_lights_unculled(daemon):
    """Up to 16 lights are not culled, and light adds up."""
    kinds = [{"type": "point", "range": 1.5}, {"type": "spot", "range": 2.5, "direction": [1, -1, 0]},
             {"type": "box", "size": [1, 0.5, 1.2], "direction": [0.3, -1, 0.2]}, {"type": "point", "intensity": 0.1}]
    lights = [(f"l{i}", {**kinds[i % 4], "position": place.tolist(), "shadows": False})
              for i, place in enumerate(scattered(31, high=(3, 1, 2)))]
    lights.append(("sun", {"type": "directional", "intensity": 0.2, "shadows": False}))
    whole, *halves = (render(daemon, lit_floor(dict(part), camera=ACROSS_FLOOR, material={"roughness": 0.3},
                                               ball=ball(MATTE, radius=0.7)))
                      for part in (lights, lights[:16], lights[16:]))
    assert "light_grid" in whole.passes and not any("light_grid" in half.passes for half in halves)
    assert_close(whole["color"], halves[0]["color"] + halves[1]["color"], rel=2e-3, tolerance=1e-4)


def test_points_light_what_a_probe_shows(daemon):
    lamps = scattered(5, low=(-2, 0.5, -2), high=(2, 1, 2))
    named = {f"l{i}": {"position": lamp.tolist(), "range": 3, "shadows": False} for i, lamp in enumerate(lamps)}
    objects = {"floor": floor(MATTE), "ball": ball(MIRROR, (0, 1.2, 0), dynamic=True)}
    probes = {"room": {"position": [0, 1.2, 0], "radius": 5}}
    one, other = (render(daemon, own_probes(scene(objects, ACROSS_FLOOR, lights=lights, probes=probes)), "reflection")
                  ["reflection"] for lights in (named, {"all": points(lamps, range=3)}))
    assert one.max() > 0.1
    assert_close(other, one, rel=0.01, tolerance=1e-3)


def test_the_grid_is_kept_until_the_lights_change(daemon):
    request = lit_floor({"all": points(scattered(50, 7), np.ones((50, 3)), range=1)})
    first = render(daemon, request)
    assert render(daemon, changed(request, {"/output/seed": 5})).passes["light_grid"]["cached"]
    assert render(daemon, changed(request, {"/output/cache": False})).files == first.files
    for edit in ({"/scene/lights/all/colors": [0.5] * 150}, {"/scene/lights/all/range": 2},
                 {"/scene/lights/all/positions": scattered(50, 8).ravel().tolist()},
                 {"/scene/objects/floor/position": [9, 0, 0]}):
        assert_sums_every_light(daemon, changed(request, edit))


def test_each_of_hundreds_of_lights_keeps_its_shadow(daemon):
    """A lamp over each square metre, and a tile under each lamp. Sunlight adds the shadow of one thin bar."""
    centres = [(x - 9.5, z - 4.5) for x in range(20) for z in range(10)]
    lights = {f"l{x},{z}": {"position": [x, 0.3, z], "range": 0.6} for x, z in centres}
    lights["sun"] = {"type": "directional", "color": [0, 0, 1]}
    lights["unshadowed"] = points([[0, 9, 0]], color=[0, 1, 0], intensity=100)
    tiles = {f"t{x},{z}": floor(MATTE, 0.25, position=[x, 0.15, z]) for x, z in centres}
    request = lit_floor(lights, (320, 160), from_above(10, 0.1), **tiles, bar=box(MATTE, (0, 2, 0), (20, 0.01, 0.2)))
    seen, places = color(daemon, request), floor_reflections(request)[0]
    offsets = abs(places[..., ::2] % 1 - 0.5)
    shadow, reached = offsets.max(-1) < 0.25, np.hypot(optics.length(offsets), 0.3) < 0.6
    assert_region(seen[..., 0] > 0, reached & ~shadow)
    assert seen[core(shadow)][:, 0].max() == 0 and seen[core(shadow)][:, 1].min() > 0.05
    assert_region(seen[..., 2] - seen[..., 0] < 0.15, (offsets.max(-1) < 0.125) | (abs(places[..., 2]) < 0.1))


@pytest.mark.parametrize("lights, status, pointer, words", [
    ({"a": {"type": "points"}}, 422, "/a/positions", "required"),
    ({"a": points([0, 1, 0, 1])}, 422, "/a/positions", "3 numbers for each light"),
    ({"a": points([0, 1, 0] * 2, [1, 1, 1])}, 422, "/a/colors", "each of the 2 lights"),
    ({"a": points([0, 1, 0], [1, -1, 1])}, 422, "/a/colors/1", "colors must be"),
    ({"a": points([0, 1, 0], shadows=True)}, 422, "/a/shadows", "casts no shadows"),
    ({f"l{i}": {} for i in range(10_000)}, 413, "", "shadowed_lights")])
def test_refusals_name_the_place_and_the_cause(daemon, lights, status, pointer, words):
    reply = daemon.post("/v1/render", {"scene": {"lights": lights}})
    assert (reply.status, reply.json()["pointer"]) == (status, "/scene/lights" + pointer)
    assert words in reply.json()["detail"]


def test_ten_thousand_named_lights_without_shadows(daemon):
    lamps = scattered(10_000)
    named = {f"l{i}": {"position": lamp.tolist(), "range": 0.4, "shadows": False} for i, lamp in enumerate(lamps)}
    assert_close(color(daemon, lit_floor(named)), color(daemon, lit_floor({"all": points(lamps, range=0.4)})), rel=2e-3)
