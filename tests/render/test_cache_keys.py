"""Changing any field gives the same bytes from the cache as without it.

The fields are read from /v1/schema, so a new one is covered without being named here. It is tried in the first
scene below that spells it out, where it must also change the answer, or else in the first place that accepts it.
"""

import json

import numpy as np

from support import optics
from support.image_files import encode_png16, save
from support.models import Model
from support.scenes import ball, box, changed, floor, library_map, panel, scene, send
from support.videos import VP9, grey_frame, save_video

SKIES = ["first.hdr", "second.hdr"]
PAINT = {"base_color": [0.8, 0.5, 0.3], "roughness": 0.4, "metallic": 0.3, "emissive": [0.1, 0.2, 0.1]}
FLAGS = {"visible": True, "casts_shadow": True, "receives_ssr": True, "in_reflections": True}
PLACE = {"rotation": [10, 20, 30], "scale": [1, 0.9, 1.1]}
POLISHED = {"roughness": 0.2, "metallic": 1}
TRIANGLE = {"shape": "mesh", "positions": [0.4, 0.1, 1.5, 1.4, 0.1, 1.5, 0.9, 0.9, 1.4, 0.2, 0.8, 1.2],
            "indices": [0, 1, 2], "normals": [0, 0.2, 1, 0.3, 0, 1, 0, 0.4, 1, 0.1, 0, 1]}

BOXES = changed(scene(
    {"floor": floor(POLISHED, 6), "plain": {"shape": "box", "position": [0, 0.2, 1], "scale": 0.4},
     "still": box(PAINT, [-0.9, 0.7, 0], [1, 1, 1], dynamic=False, **PLACE, **FLAGS),
     "mover": box(PAINT, [0.9, 0.7, 0], [1, 1, 1], dynamic=True, **PLACE, **FLAGS)},
    {"position": [0.2, 2, 4], "target": [0.1, 0.3, 0], "up": [0.1, 1, 0], "fov": 45},
    lights={"spot": {"type": "spot", "position": [-0.5, 3, 1.5], "direction": [0.2, -1, -0.5], "color": [1, 0.8, 0.6],
                     "intensity": 9, "range": 6, "inner_angle": 15, "outer_angle": 50, "shadows": True},
            "plain": {"type": "directional", "shadows": False}},
    probes={"yard": {"position": [0.1, 1, 1.5], "min": [-2, -0.1, -2], "max": [1.5, 3, 2], "rotation": [0, 10, 0],
                     "falloff": 0.5, "intensity": 0.9, "enabled": True}},
    sky={"map": SKIES[0], "intensity": 0.8, "rotation": 20}, size=(32, 24), exposure=0.5, tonemap="neutral",
    background="environment",
    ssr={"enabled": True, "trace": "hiz", "max_steps": 16, "thickness": "auto", "max_distance": 2, "edge_fade": 0.2,
         "max_roughness": 0.45, "rough": "stochastic", "rays": 2, "resolution_scale": 1, "fresnel": True,
         "distance_attenuation": False, "diffuse": True}),
    {"/shading_environment/probes": {"enabled": True, "auto": False, "bounces": 1, "resolution": 16,
                                     "parallax": "depth"},
     "/output/seed": 3, "/output/format": "png16", "/output/images": ["color"]})

ROUND = changed(scene(
    {"floor": floor(POLISHED, 6), "ball": ball({}, [-1, 0.6, 1], 0.6), "mesh": TRIANGLE,
     "mirror": panel(POLISHED, [-1.5, 1, -1], [1.5, 2], planar_reflection=True),
     "veil": panel({"base_color": [1, 0, 0, 0.5], "alpha_mode": "blend"}, [1, 1.5, 1], [1, 1]),
     "cutout": panel({"base_color": [0, 1, 0, 0.4], "alpha_mode": "mask", "alpha_cutoff": 0.6}, [0, 2, 1], [1, 1]),
     "post": {"shape": "cylinder", "radius": 0.4, "height": 2, "position": [0.2, 1, -0.5]},
     "ring": {"shape": "torus", "radius": 0.6, "tube_radius": 0.25, "position": [1.5, 0.4, 0]}},
    {"frame": ["post"], "azimuth": 10, "elevation": 25, "margin": 0.8},
    lights={"sun": {"type": "directional", "direction": [0.4, -1, -0.5], "intensity": 2},
            "beam": {"type": "box", "position": [0, 3, 0.5], "size": [2, 2, 5]},
            "sparks": {"type": "points", "positions": [0.5, 1, 1.5, -1, 2, 1], "colors": [1, 0.5, 0, 0, 0.5, 1]}},
    probes={"box": {"min": [-2.5, -0.1, -2], "max": [0, 2, 3], "trace_min": [-3, -0.2, -3], "trace_max": [3, 3, 3]},
            "ball": {"position": [1.5, 1.2, 1], "radius": 1.6}},
    sky={"color": [0.2, 0.3, 0.5], "bake_from": [0.5, 2, 2]}, size=(32, 24),
    ssr={"trace": "linear", "step_size": 2, "step_growth": 1.3, "refine_steps": 1, "rough": "blur"}),
    {"/shading_environment/probes": {"bounces": 1, "resolution": 16, "parallax": "box"}, "/output/format": "exr"})

MAPS = [f"{kind}_map" for kind in ("base_color", "normal", "metallic_roughness", "occlusion", "emissive")]
TEXTURED = {**dict.fromkeys(MAPS, "first.png"), "uv_scale": 2, "metallic": 0.5, "asset": "first.json"}
RELIEF = {"displacement_map": "first.png", "displacement_scale": 0.3}
FILES = changed(scene(
    {"floor": floor(POLISHED, 6), "tile": panel(TEXTURED, [-1.2, 0.8, 0], [1, 1]),
     "stand": floor({}, 1, position=[0, 0.1, 1], catcher=False),
     "model": {"shape": "model", "asset": "first.glb", "animation": "#0", "fit": 2.5, "position": [0.6, 0, 0],
               "materials": {"#0": TEXTURED}, "nodes": {"#0": {"visible": True, "catcher": False}}}},
    {"name": "#0"}, size=(32, 24),
    probes={"kept": {"position": [0, 1, 1], "radius": 1.5, "map": SKIES[0]},
            "baked": {"position": [0, 1, 2], "radius": 6}},
    sky={"color": [0.2, 0.3, 0.5], "diffuse_map": SKIES[0], "specular_map": SKIES[0]}),
    {"/shading_environment/probes": {"auto": False, "bounces": 1, "resolution": 16}, "/scene/time": 0.5,
     "/output/format": "exr"})
# Apart, since its many triangles would slow every other field.
RAISED = changed(FILES, {"/scene/materials/tile": RELIEF, "/scene/objects/model/materials/#0": RELIEF})

SCREEN = {"position": [-0.8, 0.7, -1], "rotation": [0, 15, 0], "width": 2, "aspect": 2, "source": "first.webm",
          "intensity": 2, "diffuse_model": "area"}
MASKED = {"position": [0.5, 1.1, -2], "diffuse_model": "emitter_uv", "emitter_samples": 4,
          "attenuation": {"map": "first.png", "u_start": 0.2, "u_end": 0.8, "v_start": 0.1, "v_end": 0.9}}
CINEMA = changed(scene(
    {"floor": floor({"roughness": 0.3, "screen_specular": 1, "screen_diffuse": 1}, 6),
     "ball": ball(POLISHED, [-1, 0.5, 1], 0.5),
     "model": {"shape": "model", "asset": "first.glb", "position": [0.8, 0.3, 0.5], "rotation": [-90, 0, 0],
               "materials": {"#0": {"roughness": 0.4, "metallic": 0.3, "screen_specular": 1, "screen_diffuse": 1}}}},
    {"position": [0.2, 2, 4], "target": [0, 0.3, 0]}, size=(32, 24),
    probes={"hall": {"position": [0, 1, 1], "radius": 6}}),
    {"/scene/screens": {"area": SCREEN, "masked": MASKED}, "/scene/time": 0.5, "/output/format": "exr",
     "/shading_environment/probes": {"auto": False, "bounces": 1, "resolution": 16}})

# Values that cannot be worked out from a field's type.
SPECIAL = {"map": [SKIES[1]], "material": ["floor", "ball"], "frame": [["ring"]], "indices": [[0, 1, 3]],
           "uvs": [[0, 0, 1, 0, 1, 1, 0, 1]], "images": [["color", "reflection"]], "$schema": ["schema.json"],
           "diffuse_map": [SKIES[1]], "specular_map": [SKIES[1]], "asset": ["second.glb", "second.json"],
           "source": ["second.webm"], "animation": ["#1"], "name": ["#1"],
           **dict.fromkeys([*MAPS, "displacement_map"], ["second.png"])}
# Fields that allow one value only.
FIXED = {"/output/renderer", "/scene/materials/*/version", "/scene/objects/*/materials/*/version"}


def model_file(shift):
    """A still square and a moving one, with two animations, two cameras and a light."""
    model = Model()
    model.add("nodes", mesh=model.square(), translation=[shift, 0, 0])
    mover = model.add("nodes", mesh=model.square(), scale=[0.6] * 3)
    for height in (0.5, 1):
        model.animation(mover, "translation", [0, 1], [[1.5, 0, 0.5], [1, height, 0.5]])
        lens = model.add("cameras", type="perspective", perspective={"yfov": 0.9, "znear": 0.1})
        model.add("nodes", camera=lens, translation=[0, height, 5])
    model.add("nodes", translation=[0, 2, 2], extensions={"KHR_lights_punctual": {"light": 0}})
    model.add("scenes", nodes=list(range(5)))
    model.document["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 5}]}}
    return model.glb()


def save_files(daemon):
    for name, slope in (("first", 0.4), ("second", -0.3)):
        library_map(daemon, f"{name}.hdr", 0.5 + slope * optics.map_directions(16, 8))
        save(daemon, f"{name}.png", encode_png16([0.5, 0.5, 0.8] + 0.4 * slope * optics.map_directions(8, 4)))
        save(daemon, f"{name}.json", json.dumps({"version": 1, "roughness": 0.5 + slope}).encode())
        save(daemon, f"{name}.glb", model_file(slope))
        ramp = np.tile(np.linspace(0.5 - slope, 0.5 + slope, 16), (8, 1))
        save_video(daemon, f"{name}.webm", [grey_frame(ramp * gain) for gain in (0.4, 0.7, 1)], VP9, rate="5")


def branches(schema, root):
    """A schema and every schema that applies to the same value."""
    if not isinstance(schema, dict):
        return
    yield schema
    if "$ref" in schema:
        yield from branches(lookup(root, schema["$ref"][1:]), root)
    for part in (*schema.get("allOf", []), *schema.get("anyOf", []), *schema.get("oneOf", []), schema.get("then")):
        yield from branches(part, root)


def fields(schemas, root, pattern=""):
    """Yields each field's pointer, with * for a collection's key, and the schemas of its value."""
    forms = [form for schema in schemas for form in branches(schema, root)]
    members = {}
    for form in forms:
        for name, member in form.get("properties", {}).items():
            members.setdefault(name, []).append(member)
        entry = form.get("additionalProperties")
        if any("properties" in part for part in branches(entry, root)):
            members.setdefault("*", []).append(entry)
    if not members:
        yield pattern, forms
    for name, member in members.items():
        yield from fields(member, root, f"{pattern}/{name}")


def lookup(document, pointer):
    for key in pointer.split("/")[1:]:
        document = document.get(key, {}) if isinstance(document, dict) else {}
    return None if document == {} else document


def pointers(pattern, request):
    if "*" not in pattern:
        return [pattern]
    head, tail = pattern.split("/*", 1)
    return [found for name in lookup(request, head) or {} for found in pointers(f"{head}/{name}{tail}", request)]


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
    return [value for value in guesses + [3, [0.3, 0.6, 0.9]] if value != current]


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
    places = [(base, pointer) for base in (BOXES, ROUND, FILES, RAISED, CINEMA) for pointer in pointers(pattern, base)]
    spelled = [(base, pointer) for base, pointer in places if lookup(base, pointer) is not None]
    spelled = [(base, pointer) for base, pointer in spelled if base is spelled[0][0]]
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


def test_a_new_frame_gives_the_same_bytes_cached_as_uncached(daemon):
    save_files(daemon)
    assert check(daemon, CINEMA, "/scene/time", []) == (True, True)


def test_any_change_gives_the_same_bytes_cached_as_uncached(daemon):
    save_files(daemon)
    schema = daemon.get("/v1/schema").json()
    table = dict(fields([schema], schema))
    assert {"/scene/objects/*/tube_radius", "/scene/lights/*/range", "/shading_environment/ssr/rays"} <= set(table)
    assert not [fault for pattern, forms in table.items() for fault in check_field(daemon, pattern, forms)]
