"""Input that is just past each of a daemon's limits."""

import base64
import io
import json
import struct
import zipfile
import zlib


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def black_png(width, height, rows=None):
    """With `rows`, the data ends early, and only the header claims the size."""
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
            + chunk(b"IDAT", zlib.compress(bytes((width + 1) * (rows or height)), 1)) + chunk(b"IEND", b""))


def zip_claiming(name, size):
    """A zip of one entry, whose directory says that it unpacks to `size` bytes."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, bytes(1000))
        archive.getinfo(name).file_size = size
    return file.getvalue()


def textured(image):
    return {"scene": {"materials": {"m": {"base_color_map": image}},
                      "objects": {"o": {"shape": "plane", "material": "m"}}}, "output": {"width": 8, "height": 8}}


def instanced_model(triangles):
    """A glTF whose nodes together draw more than so many triangles, all from one mesh of zeros."""
    each = 10_000
    return json.dumps({"asset": {"version": "2.0"}, "buffers": [{"byteLength": 36, "uri": data_uri(bytes(36))}],
                       "bufferViews": [{"buffer": 0, "byteLength": 36}],
                       "accessors": [{"componentType": 5126, "count": 3 * each, "type": "VEC3"}],
                       "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
                       "nodes": [{"mesh": 0}] * (triangles // each + 1),
                       "scenes": [{"nodes": list(range(triangles // each + 1))}]}).encode()


def past_each_limit(limits):
    """Yields the word that the refusal must hold, the path and the body."""
    def scene(**members):
        return json.dumps({"scene": members, "output": {"width": 8, "height": 8}})

    def too_many(name, member):
        return {f"n{i}": member for i in range(limits[name] + 1)}

    def model(data):
        return scene(objects={"o": {"shape": "model", "asset": data_uri(data)}})

    render = "/v1/render"
    yield "body_bytes", render, bytes(limits["body_bytes"] + 1)
    yield "json_values", render, "[" + "0," * limits["json_values"] + "0]"
    yield "depth", render, "[" * 65 + "]" * 65
    yield "pixels", render, {"output": {"width": 4096, "height": limits["pixels"] // 4096 + 1}}
    for name in ["samples", "repeat"]:
        yield name, render, {"output": {"width": 8, "height": 8, name: limits[name] + 1}}
    yield "triangles", render, model(instanced_model(limits["triangles"]))
    yield "lights", render, scene(lights=too_many("lights", {"type": "point", "shadows": False}))
    yield "shadowed_lights", render, scene(lights=too_many("shadowed_lights", {"type": "point"}))
    yield "points", render, scene(lights={"l": {"type": "points", "range": 1,
                                                "positions": [0] * 3 * (limits["points"] + 1)}})
    yield "probes", render, scene(probes=too_many("probes", {"position": [0, 0, 0], "radius": 1}))
    yield "screens", render, scene(screens=too_many("screens", {"source": data_uri(black_png(1, 1))}))
    yield "image_pixels", render, textured(data_uri(black_png(16384, limits["image_pixels"] // 16384 + 1, rows=1)))
    yield "asset_bytes", render, model(zip_claiming("model.gltf", limits["asset_bytes"] + 1))
    yield "sweep_points", "/v1/sweep", {"grid": {"/scene/time": {"from": 0, "to": 1,
                                                                 "steps": limits["sweep_points"] + 1}}}
