"""Changing any field gives the same bytes from the cache as without it.

The fields are read from the schema, so a new one is covered without being named here. It is tried in the first
scene of `SCENES` that spells it out, where it must also change the answer, or else in the first place that accepts it.
For a material's field that is `LAYERED`, in which every lobe is at work.
"""

import json

import numpy as np
import pytest

from support import optics
from support.daemon import Daemon
from support.every_field import CINEMA, FLAGS, LAYERED, LAYERS, SCENES, SKIES, lookup, model, pointers, read_fields
from support.image_files import encode_png16, save
from support.scenes import MIRROR, ball, changed, floor, library_map, matte, own_probes, scene, send
from support.videos import VP9, grey_frame, save_video

pytestmark = pytest.mark.spread

FIELDS = read_fields()
MAPS = [pattern.rsplit("/", 1)[1] for pattern in FIELDS if "/materials/" in pattern and pattern.endswith("_map")]
# Values that cannot be worked out from a field's type.
SPECIAL = {"map": [SKIES[1]], "material": ["floor", "ball"], "frame": [["ring"]], "indices": [[0, 1, 3]],
           "uvs": [[0, 0, 1, 0, 1, 1, 0, 1]], "images": [["color", "reflection"]], "$schema": ["schema.json"],
           "diffuse_map": [SKIES[1]], "asset": ["second.glb", "second.json"],
           "source": ["second.webm"], "animation": ["#1"], "variant": ["#1"], "name": ["#1"],
           "matrix": [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -2, 1]], "colors": [[0.5] * 12],
           "label": ["sheet", "thing"], "object_order": [["crate"]], "label_order": [["crate"]],
           **dict.fromkeys(MAPS, ["second.png"])}
# Fields that allow one value only.
FIXED = {"/output/renderer", "/scene/materials/*/version", "/scene/objects/*/materials/*/version"}


def save_files(daemon):
    save(daemon, "layers.json", json.dumps(LAYERS).encode())
    for name, slope in (("first", 0.4), ("second", -0.3)):
        library_map(daemon, f"{name}.hdr", 0.5 + slope * optics.map_directions(16, 8))
        save(daemon, f"{name}.png", encode_png16([0.5, 0.5, 0.8] + 0.4 * slope * optics.map_directions(8, 4)))
        save(daemon, f"{name}.json", json.dumps({"version": 1, "roughness": 0.5 + slope}).encode())
        save(daemon, f"{name}.glb", model(slope).glb())
        ramp = np.tile(np.linspace(0.5 - slope, 0.5 + slope, 16), (8, 1))
        save_video(daemon, f"{name}.webm", [grey_frame(ramp * gain) for gain in (0.4, 0.7, 1)], VP9, rate="5")


def other_values(name, forms, current):
    """Guesses at a different value, the likeliest to be valid first."""
    if current is None:
        current = next((form["default"] for form in forms if "default" in form), None)
    guesses = SPECIAL.get(name, []) + [value for form in forms for value in form.get("enum", [])]
    if isinstance(current, bool):
        guesses.append(not current)
    elif any(form.get("type") == "boolean" for form in forms):
        guesses.append(name not in FLAGS)
    elif isinstance(current, (int, float)):
        guesses += [current // 2 if current > 1 else current / 2, current + 1, current * 1.2]
    elif isinstance(current, list) and not isinstance(current[0], str):
        guesses.append((0.7 * np.array(current) + 0.15).tolist())
    return [value for value in guesses + [3, [0.3, 0.6, 0.9], 0.35] if value != current]


def check(daemon, base, pointer, forms):
    """None if the field has no other value here; else whether the change showed, and whether the cache was right."""
    before = send(daemon, base)
    for value in other_values(pointer.rsplit("/", 1)[1], forms, lookup(base, pointer)):
        request = changed(base, {pointer: value})
        if daemon.post("/v1/render", request).status != 422:
            cached, fresh = send(daemon, request), send(daemon, changed(request, {"/output/cache": False}))
            same = all(cached.stats.get(key) == fresh.stats.get(key) for key in ("camera", "reflection_sources"))
            return fresh.files != before.files, same and cached.files == fresh.files
    return None


def check_field(daemon, pattern, forms):
    """Yields what is wrong with one field."""
    places = [(base, pointer) for base in SCENES for pointer in pointers(pattern, base)]
    spelled = [(base, pointer) for base, pointer in places if lookup(base, pointer) is not None]
    spelled = [(base, pointer) for base, pointer in spelled if base is spelled[0][0]]
    if "/materials/" in pattern:
        places.sort(key=lambda place: place[0] is not LAYERED)
    outcomes = []
    for base, pointer in spelled or places:
        if outcome := check(daemon, base, pointer, forms):
            outcomes.append(outcome[0])
            if not outcome[1]:
                yield f"{pointer}: the cache gave a stale answer"
            if not spelled:
                break
    if not outcomes and pattern not in FIXED:
        yield f"{pattern}: no other value was accepted; add one to SPECIAL"
    elif spelled and not any(outcomes):
        yield f"{pattern}: changing it changed nothing, so the test cannot tell"


@pytest.fixture(scope="module", autouse=True)
def files(daemon):
    save_files(daemon)


def test_a_new_frame_gives_the_same_bytes_cached_as_uncached(daemon):
    assert check(daemon, CINEMA, "/scene/time", []) == (True, True)


def test_the_walk_reaches_the_fields_of_variants_and_sections():
    assert {"/scene/objects/*/tube_radius", "/scene/lights/*/range", "/shading_environment/ssr/rays"} <= set(FIELDS)


@pytest.mark.parametrize("pattern", FIELDS)
def test_a_change_gives_the_same_bytes_cached_as_uncached(daemon, pattern):
    assert not list(check_field(daemon, pattern, FIELDS[pattern]))


def test_baked_light_outlives_the_captures_that_it_was_baked_on():
    """The cache has room for the probe's light, but not for the surfaces that it was baked on."""
    request = own_probes(scene({"floor": floor(matte(0.5)), "ball": ball(MIRROR, [0, 1, 0])}, {}, size=(32, 24), sky=1,
                               probes={"yard": {"position": [0, 1, 2], "radius": 9}}), resolution=256, bounces=1)
    with Daemon("--limit", f"cache_bytes={30 << 20}") as daemon:
        send(daemon, changed(request, {"/output/seed": 1}))
        for _ in range(2):  # until the pool has deleted what was dropped
            send(daemon, changed(request, {"/output/images": ["depth"]}))
        cached = send(daemon, request)
        assert cached.passes["probes"]["cached"] and not cached.passes["captures"]["cached"]
        assert cached.files == send(daemon, changed(request, {"/output/cache": False})).files
