"""Writes small glTF, OBJ, PLY and STL models."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

from support.scenes import direct_only, scene

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
# A square of side 2 that faces +Z, with the picture upright on it.
CORNERS = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
UVS = np.array([[0, 1], [1, 1], [1, 0], [0, 0]])
SQUARE_OBJ = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"
PLY_FORMATS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}


class Model:
    """Every method that adds something returns its index."""

    def __init__(self):
        self.document, self.binary = {"asset": {"version": "2.0"}}, b""

    def add(self, collection, **members):
        self.document.setdefault(collection, []).append(members)
        return len(self.document[collection]) - 1

    def view(self, data):
        index = self.add("bufferViews", buffer=0, byteOffset=len(self.binary), byteLength=len(data))
        self.binary += data + bytes(-len(data) % 4)
        return index

    def accessor(self, rows, dtype="float32"):
        rows = np.array(rows, dtype).reshape(len(rows), -1)
        return self.add("accessors", bufferView=self.view(rows.tobytes()), componentType=COMPONENTS[dtype],
                        type=TYPES[rows.shape[1]], count=len(rows))

    def texture(self, pixels, format="PNG", **sampler):
        file = io.BytesIO()
        Image.fromarray(np.array(pixels, np.uint8)).save(file, format, lossless=True)
        image = {"source": self.add("images", bufferView=self.view(file.getvalue()))}
        source = {"extensions": {"EXT_texture_webp": image}} if format == "WEBP" else image
        return self.add("textures", sampler=self.add("samplers", **sampler), **source)

    def square(self, material=None, attributes=None, **primitive):
        """A mesh. `attributes` maps names to accessors."""
        attributes = {"POSITION": self.accessor(CORNERS), "TEXCOORD_0": self.accessor(UVS), **(attributes or {})}
        material = self.add("materials", **(material or {"pbrMetallicRoughness": {"metallicFactor": 0}}))
        indices = self.accessor([0, 1, 2, 0, 2, 3], "uint16")
        return self.add("meshes",
                        primitives=[{"attributes": attributes, "indices": indices, "material": material, **primitive}])

    def variant(self, name, mesh, material):
        """A variant that gives the mesh this glTF material."""
        names = self.document.setdefault("extensions", {}).setdefault("KHR_materials_variants", {"variants": []})
        extensions = self.document["meshes"][mesh]["primitives"][0].setdefault("extensions", {})
        extensions.setdefault("KHR_materials_variants", {"mappings": []})["mappings"].append(
            {"material": self.add("materials", **material), "variants": [len(names["variants"])]})
        names["variants"].append({"name": name})
        return len(names["variants"]) - 1

    def animation(self, node, path, times, values):
        return self.add("animations", samplers=[{"input": self.accessor(times), "output": self.accessor(values)}],
                        channels=[{"sampler": 0, "target": {"node": node, "path": path}}])

    def gltf(self, **buffer):
        return json.dumps({**self.document, "buffers": [{"byteLength": len(self.binary), **buffer}]}).encode()

    def glb(self):
        text = self.gltf()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN")
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(self.binary)) + chunks + self.binary

    def request(self, camera, **fields):
        """A `scene` of this model alone, with `direct_only` light."""
        asset = "data:;base64," + base64.b64encode(self.glb()).decode()
        return direct_only(scene({"m": {"shape": "model", "asset": asset}}, camera, **fields))


def unlit(color=(1, 1, 1, 1), texture=None, **members):
    """A glTF material."""
    mapped = {} if texture is None else {"baseColorTexture": {"index": texture}}
    return {"pbrMetallicRoughness": {"baseColorFactor": list(color), **mapped},
            "extensions": {"KHR_materials_unlit": {}}, **members}


def glass(tint):
    return {"pbrMetallicRoughness": {"baseColorFactor": [*tint, 1], "metallicFactor": 0, "roughnessFactor": 0},
            "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}


def head_on(height, distance=5):
    """An orthographic camera that faces a model's squares."""
    return {"position": [0, 0, distance], "target": [0, 0, 0], "orthographic_height": height}


def row(numbers):
    return " ".join(map(str, numbers))


def obj(positions, faces, colors=None):
    lines = [f"v {row(at)} {row(colors[i]) if colors else ''}" for i, at in enumerate(positions)]
    return "\n".join(lines + [f"f {row(index + 1 for index in face)}" for face in faces] + [""]).encode()


def ply(positions, faces, format="ascii", colors=None, wedge_uvs=None, comment="made for a test", newline="\n"):
    """`colors` are bytes, and `wedge_uvs` has u and v of each corner for each face."""
    header = ["ply", f"format {format} 1.0", f"comment {comment}", f"element vertex {len(positions)}",
              *(f"property float {axis}" for axis in "xyz"),
              *(f"property uchar {name}" for name in ["red", "green", "blue"] if colors),
              f"element face {len(faces)}", "property list uchar int vertex_indices",
              *(["property list uchar float texcoord"] if wedge_uvs else []), "end_header", ""]
    rows = [("3f3B", [*at, *colors[i]]) if colors else ("3f", at) for i, at in enumerate(positions)]
    for i, face in enumerate(faces):
        uvs = [2 * len(face), *wedge_uvs[i]] if wedge_uvs else []
        rows.append((f"B{len(face)}i" + (f"B{2 * len(face)}f" if uvs else ""), [len(face), *face, *uvs]))
    order = PLY_FORMATS[format]
    return newline.join(header).encode() + b"".join(
        struct.pack(order + layout, *values) if order else (row(values) + newline).encode() for layout, values in rows)


def stl(positions, triangles, binary=False, header=b"solid, as CAD tools start a binary file too", attribute=0):
    corners = np.array(positions, float)[np.array(triangles)]
    if binary:
        facets = (struct.pack("<12fH", 0, 0, 0, *each.flat, attribute) for each in corners)
        return header.ljust(80) + struct.pack("<I", len(corners)) + b"".join(facets)
    loops = ("".join(f"   vertex {row(at)}\n" for at in each) for each in corners)
    facets = "".join(f" facet normal 0 0 0\n  outer loop\n{loop}  endloop\n endfacet\n" for loop in loops)
    return f"solid my part\n{facets}endsolid my part\n".encode()
