"""How time and memory grow with one thing at a time, up to ten times its usual size. Each picture has one sample."""

import json
import statistics
import struct

import numpy as np
from PIL import Image

from support import bench
from support.scenes import changed

FACTORS = 1, 3, 10
WARM_REQUESTS = 3
MAP_SIDE = 1024
SIDE = 10  # of the floor under the probes and the lights, in metres


def hills_glb(triangles):
    """A square of rolling ground."""
    side = round((triangles / 2) ** 0.5)
    x, z = np.meshgrid(*[np.linspace(-1, 1, side + 1)] * 2)
    points = np.dstack([x, 0.1 * np.sin(7 * x) * np.cos(5 * z), z]).astype("<f4").reshape(-1, 3)
    corner = (np.arange(side) + (side + 1) * np.arange(side)[:, None]).reshape(-1, 1)
    indices = (corner + [0, side + 1, 1, 1, side + 1, side + 2]).astype("<u4")
    data = points.tobytes() + indices.tobytes()
    document = json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": len(points),
                       "min": points.min(0).tolist(), "max": points.max(0).tolist()},
                      {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": indices.size}],
        "bufferViews": [{"buffer": 0, "byteLength": points.nbytes},
                        {"buffer": 0, "byteOffset": points.nbytes, "byteLength": indices.nbytes}],
        "buffers": [{"byteLength": len(data)}]}).encode()
    document += b" " * (-len(document) % 4)
    chunks = struct.pack("<I4s", len(document), b"JSON") + document + struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def pixels(_daemon, count):
    height = round((count * 9 / 16) ** 0.5)
    return changed(bench.load("wet-floor", None), {"/output/width": round(count / height), "/output/height": height})


def triangles(daemon, count):
    (daemon.library / "hills.glb").write_bytes(hills_glb(count))
    return {"scene": {"objects": {"hills": {"shape": "model", "asset": "hills.glb"}}}}


def maps(daemon, count):
    """Tiles of a floor, each with a JPEG of its own, a million texels large."""
    waves = np.add.outer(np.sin(np.arange(MAP_SIDE) / 5), np.cos(np.arange(MAP_SIDE) / 9))[..., None]
    centres, side = cells(count)
    for i in range(count):
        Image.fromarray((128 + waves * [50, 40 - i, 20]).astype("u1")).save(daemon.library / f"m{i}.jpg")
    return {"scene": {"materials": {f"m{i}": {"base_color_map": f"m{i}.jpg"} for i in range(count)},
                      "objects": {f"t{i}": {"shape": "plane", "size": side, "position": [x, 0, z], "material": f"m{i}"}
                                  for i, (x, z) in enumerate(centres)}}}


def objects(_daemon, count):
    """Balls, boxes and cylinders in rows on a floor."""
    side = round(count ** 0.5)
    rows = {f"o{i}": {"shape": ["sphere", "box", "cylinder"][i % 3], "position": [i % side * 1.5, 0.5, i // side * 1.5]}
            for i in range(count)}
    floor = {"shape": "plane", "size": side * 1.6, "position": [side * 0.75, 0, side * 0.75]}
    return {"scene": {"objects": {**rows, "floor": floor}}}


def yard(**parts):
    """Nine balls on a glossy floor, which fills the picture."""
    balls = {f"b{i}": {"shape": "sphere", "material": "gloss", "position": [i % 3 * 3 - 3, 0.5, i // 3 * 3 - 3]}
             for i in range(9)}
    return {"scene": {"camera": {"position": [0, 6, 4], "target": [0, 0, 0]},
                      "materials": {"gloss": {"roughness": 0.2}},
                      "objects": {**balls, "floor": {"shape": "plane", "size": SIDE, "material": "gloss"}}, **parts}}


def cells(count):
    """The centres and the side of `count` squares in rows over the floor."""
    across = int(np.ceil(count ** 0.5))
    side = SIDE / across
    return [((i % across + 0.5) * side - SIDE / 2, (i // across + 0.5) * side - SIDE / 2) for i in range(count)], side


def probes(_daemon, count):
    centres, side = cells(count)
    boxes = {f"p{i}": {"position": [x, 1.5, z], "min": [x - side / 2, 0, z - side / 2],
                       "max": [x + side / 2, 3, z + side / 2]} for i, (x, z) in enumerate(centres)}
    return changed(yard(probes=boxes), {"/shading_environment/probes/auto": False})


def lights(_daemon, count):
    """Each casts shadows and reaches every pixel."""
    return yard(lights={f"l{i}": {"type": "point", "position": [x, 3, z], "intensity": 20 / count}
                        for i, (x, z) in enumerate(cells(count)[0])})


USUAL = {pixels: 640 * 360, triangles: 200_000, maps: 4, objects: 1000, probes: 4, lights: 3}


def measure_size(make_request, count, options):
    with bench.serving(options.devices) as daemon:
        request = changed(make_request(daemon, count), {"/output/samples": 1})
        request["output"] = {"width": options.size[0], "height": options.size[1], **request["output"]}
        _, first = bench.timed_request(daemon, request)
        warm = statistics.median(seconds for _, seconds in bench.reseeded_requests(daemon, request, WARM_REQUESTS))
        return {"count": count, "first_s": first, "warm_s": warm, "peak_mib": sum(bench.peak_mib(daemon))}


def measure(make_request, options):
    """The usual size runs once more at the start, to fill the driver's shader cache."""
    counts = [USUAL[make_request] * factor for factor in (1, *FACTORS)]
    return {"sizes": [measure_size(make_request, count, options) for count in counts][1:]}
