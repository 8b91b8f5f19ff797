"""Render a request file with Blender 3.4: Cycles for ground truth, EEVEE as the peer.

    blender -b --factory-startup -P blender.py -- REQUEST.json OUT.png [options]

EEVEE gets everything it has for the job: full-resolution SSR, a parallax-corrected cube probe
and an irradiance grid per probe, planar probes and ambient occlusion. The last line printed is
`RESULT {json}`, with seconds for the bake and for each frame.
"""

import argparse
import json
import math
import sys
import time
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler, Matrix, Vector

Y_UP_TO_Z_UP = Matrix.Rotation(math.pi / 2, 4, "X")
WATTS_PER_CANDELA = 4 * math.pi
LUT_SIZE = 32


def to_blender(point):
    return Y_UP_TO_Z_UP @ Vector(point)


def placement(item):
    scale = item.get("scale", 1)
    return Y_UP_TO_Z_UP @ Matrix.LocRotScale(
        Vector(item.get("position", (0, 0, 0))),
        Euler([math.radians(a) for a in item.get("rotation", (0, 0, 0))], "XYZ"),
        Vector(scale if isinstance(scale, list) else [scale] * 3),
    )


def link(name, data):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def specular_albedo(cos_view, roughness):
    """Share of light that a GGX layer with F0 = 0.04 reflects, by quadrature over half vectors."""
    alpha2 = max(roughness, 0.02) ** 4
    u, v = np.meshgrid(*[(np.arange(128) + 0.5) / 128] * 2)
    cos_h = np.sqrt((1 - u) / (1 + (alpha2 - 1) * u))
    v_dot_h = math.sqrt(1 - cos_view**2) * np.sqrt(1 - cos_h**2) * np.cos(2 * np.pi * v) + cos_view * cos_h
    cos_l = np.maximum(2 * v_dot_h * cos_h - cos_view, 0)
    visibility = 0.5 / (
        cos_l * math.sqrt(cos_view**2 * (1 - alpha2) + alpha2)
        + cos_view * np.sqrt(cos_l**2 * (1 - alpha2) + alpha2)
    )
    fresnel = 0.04 + 0.96 * (1 - np.clip(v_dot_h, 0, 1)) ** 5
    return float(np.mean(4 * visibility * fresnel * cos_l * np.maximum(v_dot_h, 0) / cos_h))


def new_material(name):
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    material.node_tree.nodes.clear()
    return material, material.node_tree


def node(tree, kind, *links, **values):
    made = tree.nodes.new("ShaderNode" + kind)
    for socket, source in enumerate(links):
        tree.links.new(source, made.inputs[socket])
    for key, value in values.items():
        made.inputs[key.replace("_", " ")].default_value = value
    return made


def left_for_base(tree, color, roughness):
    """`color`, times what the specular layer lets through at the angle of view."""
    facing = node(tree, "LayerWeight", Blend=0.5).outputs["Facing"]  # 1 - cos(view)
    ramp = node(tree, "ValToRGB", facing)
    stops = ramp.color_ramp.elements
    for i in range(LUT_SIZE):
        at = i / (LUT_SIZE - 1)
        stop = stops[0] if i == 0 else stops[-1] if i == LUT_SIZE - 1 else stops.new(at)
        left = 1 - specular_albedo(max(1 - at, 0.01), roughness)
        stop.color = [c * left for c in color] + [1]
    return ramp.outputs[0]


def surface_material(name, spec):
    """The contract's BRDF: GGX over a Lambert base that gets what the specular layer leaves."""
    material, tree = new_material(name)
    color, roughness = spec.get("base_color", [1, 1, 1])[:3], spec.get("roughness", 1)
    metallic = spec.get("metallic", 0)
    if metallic not in (0, 1):
        raise SystemExit(f"material {name}: only metallic 0 or 1 is translated")
    layer = node(tree, "BsdfPrincipled", Metallic=metallic, Roughness=roughness, Specular=0.5,
                 Base_Color=[*color, 1] if metallic else [0, 0, 0, 1],
                 Emission=[*spec.get("emissive", [0, 0, 0]), 1])
    layer.distribution = "MULTI_GGX" if metallic else "GGX"
    shader = layer.outputs[0]
    if not metallic:
        base = node(tree, "BsdfDiffuse", left_for_base(tree, color, roughness))
        shader = node(tree, "AddShader", shader, base.outputs[0]).outputs[0]
    node(tree, "OutputMaterial", shader)
    return material


def rewire_imported(material, changes):
    """Gives a material from the glTF importer glisk's BRDF, keeping its maps."""
    tree = material.node_tree
    old = next(n for n in tree.nodes if n.type == "BSDF_PRINCIPLED")
    for key, value in changes.items():
        socket = old.inputs[key.replace("_", " ").title()]
        if socket.links:
            raise SystemExit(f"material {material.name}: {key} has a map, so it cannot be changed")
        socket.default_value = [*value[:3], 1] if key == "base_color" else value

    def feed(target, name):
        source = old.inputs[name]
        if source.links:
            tree.links.new(source.links[0].from_socket, target)
        elif name != "Normal":
            target.default_value = source.default_value

    metal = node(tree, "BsdfPrincipled", Metallic=1)
    layer = node(tree, "BsdfPrincipled", Metallic=0, Specular=0.5, Base_Color=[0, 0, 0, 1])
    metal.distribution, layer.distribution = "MULTI_GGX", "GGX"
    roughness = 0.5 if old.inputs["Roughness"].links else old.inputs["Roughness"].default_value
    tint = node(tree, "MixRGB", Fac=1)
    tint.blend_type = "MULTIPLY"
    tree.links.new(left_for_base(tree, (1, 1, 1), roughness), tint.inputs[2])
    base, glow = node(tree, "BsdfDiffuse", tint.outputs[0]), node(tree, "Emission")
    lit, seen = node(tree, "MixShader"), node(tree, "MixShader")
    for target, name in [(metal.inputs["Base Color"], "Base Color"), (tint.inputs[1], "Base Color"),
                         (lit.inputs[0], "Metallic"), (seen.inputs[0], "Alpha"), (base.inputs["Normal"], "Normal"),
                         (glow.inputs[0], "Emission"), (glow.inputs[1], "Emission Strength"),
                         *((n.inputs[k], k) for n in (metal, layer) for k in ("Roughness", "Normal"))]:
        feed(target, name)
    tree.links.new(node(tree, "AddShader", layer.outputs[0], base.outputs[0]).outputs[0], lit.inputs[1])
    tree.links.new(metal.outputs[0], lit.inputs[2])
    tree.links.new(node(tree, "BsdfTransparent").outputs[0], seen.inputs[1])
    tree.links.new(node(tree, "AddShader", lit.outputs[0], glow.outputs[0]).outputs[0], seen.inputs[2])
    shader = seen.outputs[0]
    if material.use_backface_culling:
        culled = node(tree, "Math", node(tree, "NewGeometry").outputs["Backfacing"],
                      node(tree, "LightPath").outputs["Is Camera Ray"])
        culled.operation = "MULTIPLY"
        shader = node(tree, "MixShader", culled.outputs[0], shader, node(tree, "BsdfTransparent").outputs[0]).outputs[0]
    tree.links.new(shader, next(n for n in tree.nodes if n.type == "OUTPUT_MATERIAL").inputs[0])


def add_model(spec, folder):
    """Core glTF only: no compressed meshes and no material extensions."""
    np.bool = bool  # the importer of Blender 3.4 predates numpy 1.24
    objects, materials = set(bpy.data.objects), set(bpy.data.materials)
    bpy.ops.import_scene.gltf(filepath=str(folder / spec["asset"]))
    for obj in set(bpy.data.objects) - objects:
        if obj.parent is None:
            obj.matrix_world = placement(spec) @ Y_UP_TO_Z_UP.inverted() @ obj.matrix_world
    for material in set(bpy.data.materials) - materials:
        rewire_imported(material, spec.get("materials", {}).get(material.name, {}))


def add_shape(spec):
    """Adds the primitive with its axis along Blender's Z; returns its size as a scale."""
    mesh, shape = bpy.ops.mesh, spec["shape"]
    if shape == "plane":
        mesh.primitive_plane_add(size=1)
        return (*spec["size"], 1)
    if shape == "box":
        mesh.primitive_cube_add(size=1)
        x, y, z = spec["size"]
        return (x, z, y)
    if shape == "sphere":
        mesh.primitive_uv_sphere_add(segments=64, ring_count=32, radius=spec["radius"])
    elif shape == "cylinder":
        mesh.primitive_cylinder_add(vertices=64, radius=spec["radius"], depth=spec["height"])
    elif shape == "torus":
        mesh.primitive_torus_add(major_segments=64, minor_segments=32,
                                 major_radius=spec["radius"], minor_radius=spec["tube_radius"])
    else:
        raise SystemExit(f"shape {shape} is not translated")
    bpy.ops.object.shade_smooth(use_auto_smooth=True)
    return (1, 1, 1)


def add_object(spec, materials, dynamic, eevee):
    size = add_shape(spec)
    obj = bpy.context.object
    frame = placement(spec) @ Y_UP_TO_Z_UP.inverted()
    obj.matrix_world = frame @ Matrix.Diagonal((*size, 1))
    obj.data.materials.append(materials[spec["material"]])
    if spec.get("dynamic"):
        dynamic.objects.link(obj)
    if spec.get("planar_reflection") and eevee:
        probe = link("planar", bpy.data.lightprobes.new("planar", "PLANAR"))
        # On llvmpipe the probe's clip plane also cuts the main view: move it behind the wall, and see through backs.
        probe.data.clip_start = 0.3
        for material in materials.values():
            material.use_backface_culling = True
        half_size = Matrix.Diagonal((size[0] / 2, size[1] / 2, 1, 1))
        probe.matrix_world = frame @ Matrix.Translation((0, 0, 0.005)) @ half_size


def add_screen(name, spec, folder):
    material, tree = new_material(name)
    image = node(tree, "TexImage")
    image.image, image.extension = bpy.data.images.load(str(folder / spec["source"])), "EXTEND"
    front = node(tree, "Emission", image.outputs[0], Strength=spec.get("intensity", 1))
    back = node(tree, "Emission", Strength=0)
    side = node(tree, "NewGeometry").outputs["Backfacing"]
    node(tree, "OutputMaterial", node(tree, "MixShader", side, front.outputs[0], back.outputs[0]).outputs[0])
    bpy.ops.mesh.primitive_plane_add(size=1)
    obj, width = bpy.context.object, spec["width"]
    obj.matrix_world = placement(spec) @ Matrix.Diagonal((width, width / spec.get("aspect", 2.4), 1, 1))
    obj.data.materials.append(material)


def shape_as_spot(light, direction, inner, outer):
    """Gives a Cycles point lamp glTF's cone: the square of a ramp between the two cosines."""
    light.use_nodes = True
    tree = light.node_tree
    cosine = node(tree, "VectorMath", node(tree, "NewGeometry").outputs["Incoming"])
    cosine.operation, cosine.inputs[1].default_value = "DOT_PRODUCT", direction.normalized()
    ramp = node(tree, "MapRange", cosine.outputs["Value"], From_Min=outer, From_Max=inner)
    square = node(tree, "Math", ramp.outputs[0], ramp.outputs[0])
    square.operation = "MULTIPLY"
    tree.links.new(square.outputs[0], tree.nodes["Emission"].inputs["Strength"])


def add_light(name, spec, eevee):
    kind = {"directional": "SUN", "point": "POINT", "spot": "SPOT" if eevee else "POINT"}[spec["type"]]
    direction = to_blender(spec.get("direction", (0, -1, 0)))
    light = bpy.data.lights.new(name, kind)
    light.color = spec.get("color", (1, 1, 1))
    light.energy = spec["intensity"] * (1 if kind == "SUN" else WATTS_PER_CANDELA)
    light.shadow_soft_size, light.shadow_buffer_bias = 0, 0.1
    if kind == "SUN":
        light.angle, light.shadow_cascade_max_distance = 0, 30
    if spec["type"] == "spot":
        inner, outer = (math.cos(math.radians(spec[k])) for k in ("inner_angle", "outer_angle"))
        if eevee:
            light.spot_size, light.spot_blend = 2 * math.acos(outer), (inner - outer) / (1 - outer)
        else:
            shape_as_spot(light, direction, inner, outer)
    obj = link(name, light)
    obj.location = to_blender(spec.get("position", (0, 0, 0)))
    obj.rotation_euler = direction.to_track_quat("-Z", "Y").to_euler()


def add_probe(name, spec, dynamic):
    """EEVEE centres a probe's box on its capture point, so both sit at the volume's centre."""
    low, high = Vector(spec["min"]), Vector(spec["max"])
    half = Vector([abs(c) for c in to_blender(high - low)]) / 2
    cube = bpy.data.lightprobes.new(name, "CUBE")
    cube.influence_type, cube.influence_distance, cube.falloff = "BOX", 1.15, 0.12
    cube.use_custom_parallax, cube.parallax_type, cube.parallax_distance = True, "BOX", 1
    grid = bpy.data.lightprobes.new(name + " grid", "GRID")
    cells = [max(3, min(5, round(h * 1.5))) for h in half]
    grid.grid_resolution_x, grid.grid_resolution_y, grid.grid_resolution_z = cells
    grid.influence_distance, grid.falloff = 0.3, 0.5
    for data in (cube, grid):
        data.clip_start, data.clip_end = 0.05, 100
        data.visibility_collection, data.invert_visibility_collection = dynamic, True
        obj = link(data.name, data)
        obj.location, obj.scale = to_blender((low + high) / 2), half


def set_world(spec, folder):
    world = bpy.context.scene.world = bpy.data.worlds.new("global")
    world.use_nodes = True
    tree, background = world.node_tree, world.node_tree.nodes["Background"]
    background.inputs["Color"].default_value = [*spec.get("color", (0, 0, 0)), 1]
    background.inputs["Strength"].default_value = spec.get("intensity", 1)
    if "map" in spec:
        turn = node(tree, "Mapping", node(tree, "TexCoord").outputs["Generated"],
                    Rotation=(0, 0, -math.radians(spec.get("rotation", 0))))
        sky = node(tree, "TexEnvironment", turn.outputs[0])
        sky.image = bpy.data.images.load(str(folder / spec["map"]))
        tree.links.new(sky.outputs[0], background.inputs["Color"])


def set_camera(spec):
    data = bpy.data.cameras.new("camera")
    data.sensor_fit, data.clip_start, data.clip_end = "VERTICAL", 0.1, 100
    data.angle_y = math.radians(spec["fov"])
    camera = bpy.context.scene.camera = link("camera", data)
    camera.location = to_blender(spec["position"])
    camera.rotation_euler = (to_blender(spec["target"]) - camera.location).to_track_quat("-Z", "Y").to_euler()


def set_engine(scene, args):
    if args.engine == "cycles":
        scene.render.engine, scene.render.use_persistent_data = "CYCLES", True
        cycles = scene.cycles
        cycles.samples, cycles.seed, cycles.use_denoising = args.samples, args.seed, False
        cycles.use_adaptive_sampling, cycles.pixel_filter_type = False, "BOX"
        cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = 12
        cycles.transparent_max_bounces = 32
        cycles.sample_clamp_indirect, cycles.blur_glossy = 0, 0  # both lose energy
        return
    scene.render.engine, scene.render.filter_size = "BLENDER_EEVEE", 1.0
    eevee = scene.eevee
    eevee.taa_render_samples = args.samples
    eevee.use_ssr, eevee.use_ssr_halfres, eevee.ssr_quality, eevee.ssr_max_roughness = True, False, 0.75, 0.7
    eevee.use_gtao, eevee.gtao_distance = True, 1.0
    eevee.gi_cubemap_resolution, eevee.gi_diffuse_bounces, eevee.gi_glossy_clamp = "256", 3, 0
    eevee.shadow_cube_size, eevee.shadow_cascade_size, eevee.use_shadow_high_bitdepth = "512", "2048", True


def build(request, folder, args):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    spec, scene, eevee = request["scene"], bpy.context.scene, args.engine == "eevee"
    dynamic = bpy.data.collections.new("dynamic")
    materials = {name: surface_material(name, m) for name, m in spec.get("materials", {}).items()}
    for item in spec["objects"].values():
        if item["shape"] == "model":
            add_model(item, folder)
        else:
            add_object(item, materials, dynamic, eevee)
    for name, item in spec.get("screens", {}).items():
        add_screen(name, item, folder)
    for name, item in spec.get("lights", {}).items():
        add_light(name, item, eevee)
    for name, item in spec.get("probes", {}).items() if eevee else ():
        add_probe(name, item, dynamic)
    set_world(request["shading_environment"]["global"], folder)
    set_camera(spec["camera"])
    set_engine(scene, args)
    size = args.size or (request["output"]["width"], request["output"]["height"])
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.dither_intensity, scene.view_settings.view_transform = 0, "Standard"
    scene.render.filepath = str(args.out.resolve())
    image = scene.render.image_settings
    image.file_format, image.color_mode = "PNG", "RGB"
    if args.out.suffix == ".exr":
        image.file_format = "OPEN_EXR_MULTILAYER"
        scene.view_layers[0].cycles.denoising_store_passes = True


def seconds(action):
    start = time.perf_counter()
    action()
    return round(time.perf_counter() - start, 3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("request", type=Path)
    parser.add_argument("out", type=Path, help=".png, or .exr for linear light with albedo and normal layers")
    parser.add_argument("--engine", choices=["cycles", "eevee"], default="eevee")
    parser.add_argument("--samples", type=int, default=64)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=int, nargs=2)
    parser.add_argument("--frames", type=int, default=1, help="render again to time warm frames")
    parser.add_argument("--short-first", action="store_true", help="give the first EEVEE frame one sample")
    args = parser.parse_args(sys.argv[sys.argv.index("--") + 1:])
    request = json.loads(args.request.read_text())
    build(request, args.request.resolve().parent, args)
    baked = args.engine == "eevee" and request["scene"].get("probes")
    bake = seconds(bpy.ops.scene.light_cache_bake) if baked else 0
    frames = []
    for frame in range(args.frames):
        bpy.context.scene.eevee.taa_render_samples = 1 if args.short_first and frame == 0 else args.samples
        frames.append(seconds(lambda: bpy.ops.render.render(write_still=True)))
    print("RESULT", json.dumps({"bake_s": bake, "frame_s": frames}), flush=True)


main()
