"""Small asset files, and requests that show whether they were read."""

import hashlib
import io
import json
import struct
import zipfile

from PIL import Image

from support.service import tiny

TRIANGLE = struct.pack("<9f", -1, -1, 0, 1, -1, 0, 0, 2, 0)


def asset_id(content):
    return "sha256:" + hashlib.sha256(content).hexdigest()


def upload(daemon, content):
    reply = daemon.post("/v1/assets", content)
    assert reply.status == 200, reply.body
    assert reply.json() == {"id": asset_id(content)}
    return asset_id(content)


def files_in(folder):
    """The contents of all files below a folder, by relative path."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(json.dumps(content).encode() if isinstance(content, dict) else content)


def zip_of(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def png(colour):
    file = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(file, "PNG")
    return file.getvalue()


def centre(picture):
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    return image.getpixel((image.width // 2, image.height // 2))


def gltf(buffer, image=None):
    """TRIANGLE, read from the URI `buffer`, and coloured by the URI `image`."""
    model = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "sail", "mesh": 0}],
             "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
             "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                            "min": [-1, -1, 0], "max": [1, 2, 0]},
                           {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"}],
             "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": buffer, "byteLength": 36}]}
    if image:
        model["meshes"][0]["primitives"] = [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]
        model.update(materials=[{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}}],
                     textures=[{"source": 0}], images=[{"uri": image}])
    return json.dumps(model).encode()


def showing(thing, **scene):
    """The albedo of one object, seen from +Z."""
    request = tiny(images=["albedo"])
    request["shading_environment"]["probes"] = {"enabled": False}
    request["scene"] = {"camera": {"position": [0, 0, 3], "target": [0, 0, 0]}, "objects": {"thing": thing}, **scene}
    return request


def showing_model(reference):
    return showing({"shape": "model", "asset": reference})


def showing_material(**fields):
    return showing({"shape": "box", "material": "paint"}, materials={"paint": fields})


def showing_sky(reference):
    """A picture of nothing but this map, shown as it is."""
    return {"shading_environment": {"global": {"map": reference}, "tonemap": "none"}, "output": tiny()["output"]}


def with_probe(name):
    request = tiny()
    request["scene"] = {"objects": {"ball": {"shape": "sphere", "position": [0, 0, -2]}},
                        "probes": {name: {"position": [0, 0, 0], "radius": 4}}}
    request["shading_environment"]["probes"] = {"auto": False, "resolution": 16, "bounces": 1}
    return request


def texture_set():
    return {"Tiles_Color.png": png((255, 0, 0)), "Tiles_Roughness.png": png((128,) * 3),
            "Tiles_AmbientOcclusion.png": png((200,) * 3), "Tiles_NormalGL.png": png((128, 128, 255))}
