"""Small requests that between them spell out nearly every field, and a walk over the fields of the JSON Schema."""

import functools
import json

from support.daemon import run_glisk
from support.models import Model
from support.scenes import ball, box, changed, floor, panel, scene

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
# Apart, since a blended surface triples the shadow maps.
VEILED = changed(ROUND, {"/scene/objects/veil": panel("veil", [1, 1.5, 1], [1, 1]),
                         "/scene/objects/cutout": panel("cutout", [0, 2, 1], [1, 1]),
                         "/scene/materials/veil": {"base_color": [1, 0, 0, 0.5], "alpha_mode": "blend"},
                         "/scene/materials/cutout": {"base_color": [0, 1, 0, 0.4], "alpha_mode": "mask",
                                                     "alpha_cutoff": 0.6}})

MAPS = [f"{kind}_map" for kind in ("base_color", "normal", "metallic_roughness", "occlusion", "emissive")]
TEXTURED = {**dict.fromkeys(MAPS, "first.png"), "uv_scale": 2, "metallic": 0.5, "asset": "first.json",
            "emissive": [0.9, 0.8, 0.7], "unlit": False}
RELIEF = {"displacement_map": "first.png", "displacement_scale": 0.3}
FILES = changed(scene(
    {"floor": floor(POLISHED, 6), "tile": panel(TEXTURED, [-1.2, 0.8, 0], [1, 1]),
     "stand": floor({}, 1, position=[0, 0.1, 1], catcher=False),
     "model": {"shape": "model", "asset": "first.glb", "animation": "#0", "fit": 2.5, "position": [0.6, 0, 0],
               "variant": "#0", "materials": {"#0": TEXTURED},
               "nodes": {"#0": {"visible": True, "catcher": False}}}},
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

# Glass and the other lobes have shaders of their own, so one material has them all. It is the file `layers.json`.
LAYERS = {"version": 1, "roughness": 0.2, "transmission": 0.7, "thickness": 1, "attenuation_color": [0.9, 0.5, 0.4],
          "attenuation_distance": 1, "dispersion": 0.5, "diffuse_transmission": 0.5, "clearcoat": 0.6,
          "clearcoat_roughness": 0.2, "sheen_color": [0.5, 0.2, 0.4], "sheen_roughness": 0.5, "anisotropy": 0.6,
          "iridescence": 0.8}
COATED = {"asset": "layers.json", "occlusion_map": "first.png"}
LAYERED = changed(scene(
    {"floor": {"shape": "plane", "size": 6}, "ball": ball(COATED, [-0.9, 0.8, 0], 0.7),
     "model": {"shape": "model", "asset": "first.glb", "position": [0.6, 1, 0], "materials": {"#0": COATED}}},
    {"position": [0.2, 2, 4], "target": [0, 0.5, 0]}, size=(32, 24), sky={"map": SKIES[0]},
    lights={"sun": {"type": "directional", "direction": [0.2, -1, 0.5]}},
    probes={"yard": {"position": [0, 1, 2], "radius": 6}}),
    {"/shading_environment/probes": {"auto": False, "bounces": 1, "resolution": 16}, "/output/format": "exr"})

# Data images, which cost next to nothing.
POSE = [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0.2, 0.4, 4, 1]
LABELLED = changed(scene(
    {"crate": {"shape": "box", "matrix": POSE[:12] + [-1, 0, 0, 1], "label": "crate"},
     "model": {"shape": "model", "asset": "first.glb", "nodes": {"#0": {"label": "sheet"}}}},
    {"matrix": POSE, "axes": "opencv", "intrinsics": {"fx": 30, "fy": 26, "cx": 14, "cy": 10}}, size=(32, 24)),
    {"/output/images": ["object_id", "label_id", "depth"], "/output/format": "png16", "/output/depth_unit": 0.001,
     "/output/object_order": ["model"], "/output/label_order": ["sheet"]})

SCENES = (BOXES, ROUND, VEILED, FILES, RAISED, CINEMA, LAYERED, LABELLED)


def model(shift):
    """A still square and a moving one, with two animations, two variants, two cameras and a light."""
    made = Model()
    made.add("nodes", mesh=made.square(), translation=[shift, 0, 0])
    mover = made.add("nodes", mesh=made.square(), scale=[0.6] * 3)
    for height in (0.5, 1):
        made.animation(mover, "translation", [0, 1], [[1.5, 0, 0.5], [1, height, 0.5]])
        lens = made.add("cameras", type="perspective", perspective={"yfov": 0.9, "znear": 0.1})
        made.add("nodes", camera=lens, translation=[0, height, 5])
    made.add("nodes", translation=[0, 2, 2], extensions={"KHR_lights_punctual": {"light": 0}})
    made.add("scenes", nodes=list(range(5)))
    made.document["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 5}]}}
    for name, color in (("red", [1, 0.2, 0.2, 1]), ("blue", [0.2, 0.2, 1, 1])):
        made.variant(name, 1, {"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": 0}})
    return made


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


@functools.cache
def read_schema():
    return json.loads(run_glisk("schema", check=True).stdout)


def read_fields():
    return dict(fields([read_schema()], read_schema()))


def lookup(document, pointer):
    for key in pointer.split("/")[1:]:
        document = document.get(key, {}) if isinstance(document, dict) else {}
    return None if document == {} else document


def pointers(pattern, request):
    if "*" not in pattern:
        return [pattern]
    head, tail = pattern.split("/*", 1)
    return [found for name in lookup(request, head) or {} for found in pointers(f"{head}/{name}{tail}", request)]
