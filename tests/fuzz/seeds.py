"""seeds.py FOLDER: writes each target's first inputs to FOLDER/TARGET/, and its dictionary to FOLDER/TARGET.dict."""

import base64
import json
import pathlib
import re
import struct
import sys

import numpy as np

from support import every_field, image_files, images
from support.daemon import ROOT
from support.models import CORNERS, PLY_FORMATS, SQUARE_OBJ, UVS, Model, obj, ply, stl
from support.uploads import zip_of

TEXELS = np.random.default_rng(1).integers(0, 256, (8, 16, 4)).repeat(2, 1)[:, :16]
NOISE = np.random.default_rng(2).bytes(1536)


def data_uri(data):
    return "data:;base64," + base64.b64encode(data).decode()


def text(document):
    return json.dumps(document, separators=(",", ":")).encode()


def textured_model():
    model = Model()
    moved = {"KHR_texture_transform": {"offset": [0.5, 0], "rotation": 1, "scale": [2, 2], "texCoord": 1}}
    picture = {"index": model.texture(TEXELS[:2, :2], wrapS=33071, magFilter=9728), "extensions": moved}
    look = {"pbrMetallicRoughness": {"baseColorTexture": picture, "baseColorFactor": [1, 1, 1, 0.5]},
            "normalTexture": {"index": 0, "scale": 2}, "emissiveFactor": [1, 0, 0], "alphaMode": "MASK",
            "alphaCutoff": 0.2, "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 3}}}
    more = {"TEXCOORD_1": model.accessor(UVS, "uint8"), "COLOR_0": model.accessor(abs(CORNERS)),
            "NORMAL": model.accessor([[0, 0, 1]] * 4), "TANGENT": model.accessor([[1, 0, 0, 1]] * 4)}
    model.add("nodes", mesh=model.square(look, more, mode=4), matrix=np.eye(4).ravel().tolist())
    return model


def layered_model():
    model = Model()
    first, second = ({"index": model.texture(TEXELS[:2, :2]), "texCoord": uv_set} for uv_set in (0, 1))
    lobes = {"transmission": {"transmissionFactor": 1}, "ior": {"ior": 0}, "dispersion": {"dispersion": 0.3},
             "volume": {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [1, 0.5, 0]},
             "sheen": {"sheenColorFactor": [1, 0, 1], "sheenRoughnessFactor": 0.5, "sheenColorTexture": first},
             "anisotropy": {"anisotropyStrength": 1, "anisotropyRotation": 2, "anisotropyTexture": second},
             "iridescence": {"iridescenceFactor": 1, "iridescenceIor": 2, "iridescenceThicknessMaximum": 900},
             "diffuse_transmission": {"diffuseTransmissionFactor": 0.5, "diffuseTransmissionColorTexture": first}}
    mesh = model.square(None, {"TEXCOORD_1": model.accessor(UVS)}, targets=[{"TEXCOORD_1": model.accessor(UVS)}])
    model.variant("all", mesh, {"extensions": {f"KHR_materials_{name}": it for name, it in lobes.items()}})
    model.variant("plain", mesh, {})
    model.add("nodes", mesh=mesh, weights=[0.5])
    return model


def skinned_model():
    model = Model()
    skin = {"JOINTS_0": model.accessor([[0, 1, 0, 0]] * 4, "uint8"), "WEIGHTS_0": model.accessor([[0.5] * 4] * 4)}
    sparse = {"count": 2, "indices": {"bufferView": model.view(b"\1\3"), "componentType": 5121},
              "values": {"bufferView": model.view(np.float32(CORNERS).tobytes())}}
    morph = {"POSITION": model.add("accessors", type="VEC3", componentType=5126, count=4, sparse=sparse)}
    model.add("nodes", mesh=model.square(None, skin, targets=[morph]), skin=0, weights=[0.5], children=[1])
    model.add("nodes", translation=[0, 1, 0], rotation=[0, 0, 0, 1], scale=[1, 2, 1])
    model.add("skins", joints=[0, 1], inverseBindMatrices=model.accessor([np.eye(4)] * 2))
    model.animation(1, "rotation", [0, 1], np.eye(4)[2:])
    animation, = model.document["animations"]
    animation["samplers"].append({"input": model.accessor([0, 2]), "output": model.accessor(range(6)),
                                  "interpolation": "CUBICSPLINE"})
    animation["channels"].append({"sampler": 1, "target": {"node": 0, "path": "weights"}})
    return model


def instanced_model():
    model = Model()
    copies = {"attributes": {"TRANSLATION": model.accessor(CORNERS), "ROTATION": model.accessor(np.eye(4))}}
    model.add("nodes", mesh=model.square(mode=3), extensions={"EXT_mesh_gpu_instancing": copies})
    model.add("nodes", mesh=model.square(mode=0), camera=0, translation=[0, 0, 3])
    model.add("cameras", type="orthographic", orthographic={"xmag": 1, "ymag": 1, "znear": 0, "zfar": 9})
    model.document["bufferViews"][0]["byteStride"] = 12
    return model


def models():
    for model in (textured_model(), layered_model(), skinned_model(), instanced_model(), every_field.model(0.4)):
        yield model.glb()
        yield model.gltf(uri=data_uri(model.binary))
    yield zip_of({"a/it.gltf": model.gltf(uri="it.bin"), "a/it.bin": model.binary})


def mesh_files():
    corners, faces = CORNERS.tolist(), [[0, 1, 2], [0, 2, 3]]
    yield obj(corners, [[0, 1, 2, 3, 1]], [[1, 0.5, 0]] * 4) + b"vn 0 0 1\ng a\nf -1//1 2//1 \\\n3\nl 1 2 3\np 4\n"
    yield stl(corners, faces)
    yield stl(corners, faces, binary=True, attribute=0x8123)
    for format in PLY_FORMATS:
        yield ply(corners, faces, format, [[255, 9, 0]] * 4, [[0.5] * 6] * 2)
        yield ply(corners, [], format)
    yield f"mtllib a\nusemtl a\n{SQUARE_OBJ}newmtl a\nKd 1\nNs 9\nTr .5\nmap_Kd -o 1 1 C:/a.png\n".encode()
    maps = "".join(f"{name} -s 2 2 1 a.png\n" for name in ("map_d", "map_Pr", "map_Ke", "bump"))
    yield zip_of({"a.obj": "mtllib a.mtl\nusemtl a\n" + SQUARE_OBJ,
                  "a.mtl": "newmtl a\nKd 1 0 0\nNs 9\nd .5\n" + maps,
                  "a.png": image_files.encode_with_pillow(TEXELS[:2, :2, 0], "PNG")})


def legacy_dds(flags, code, bits=0, masks=(0, 0, 0, 0)):
    header = [124, 0x1007, 5, 7] + [0] * 14 + [32, flags, int.from_bytes(code, "little"), bits, *masks] + [0] * 5
    return b"DDS " + struct.pack("<31I", *header) + NOISE[:160]


def ktx2_files():
    for path in sorted(ROOT.glob("tests/unit/fixtures/ktx2/*.ktx2")):
        yield path.read_bytes()
    sizes = {16: 70, 30: 105, 64: 140, 90: 210, 109: 560, 122: 140, 123: 140, 131: 32, 142: 64, 143: 64, 146: 64}
    for vk_format, size in sizes.items():
        yield image_files.encode_ktx2(vk_format, 7, 5, NOISE[:size])
    yield image_files.encode_ktx2(97, 7, 5, NOISE[:280], deflate=True, KTXorientation="lu", KTXswizzle="a0r1")


def pictures():
    yield from list(ktx2_files())[::5]
    for dxgi in (2, 10, 24, 28, 35, 71, 74, 77, 80, 81, 83, 84, 85, 95, 96, 98):
        yield image_files.encode_dds(dxgi, 7, 5, NOISE[:560])
    yield image_files.encode_dds(95, 4, 4, NOISE[:96], cube=True)
    yield legacy_dds(4, b"DXT5")
    yield legacy_dds(0x41, b"", 32, (0xff, 0xff00, 0xff0000, 0xff000000))
    for texels in (TEXELS, TEXELS[..., :3], TEXELS[..., 0]):
        yield image_files.encode_with_pillow(texels, "TGA")
        yield image_files.encode_with_pillow(texels, "TGA", compression="tga_rle")
    yield struct.pack("<3B2HB4H2B", 0, 1, 1, 0, 4, 24, 0, 0, 2, 2, 8, 0) + NOISE[:12] + bytes(range(4))
    yield images.encode_hdr(TEXELS[..., :3] / 9)
    yield b"#?RADIANCE\nEXPOSURE=2\nFORMAT=32-bit_rle_rgbe\n\n+Y 2 -X 8\n" + (b"\2\2\0\x08" + b"\x86\x80\2ab" * 4) * 2
    yield image_files.encode_exr(TEXELS[:2, :4, :3] / 9)
    for format in ("PNG", "JPEG", "WEBP"):
        yield image_files.encode_with_pillow(TEXELS[:4, :4, :3], format)


def requests():
    files = {"first.png": image_files.encode_with_pillow(TEXELS[:2, :2, 0]), "first.glb": every_field.model(0).glb(),
             "first.json": b'{"version": 1, "roughness": 0.5}', "layers.json": text(every_field.LAYERS)}
    files["first.hdr"] = files["first.webm"] = files["first.png"]
    for request in every_field.SCENES:
        spelled = text(request)
        for name, data in files.items():
            spelled = spelled.replace(name.encode(), data_uri(data).encode())
        yield spelled.replace(b'"bounces":1', b'"bounces":2')
    for shape in ({"shape": "box", "size": [1, 2, 3]}, {"shape": "plane", "size": [1, 2]}, every_field.TRIANGLE):
        placed = {**shape, "position": [0, 1, 2], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
        yield text({"scene": {"objects": {"it": placed}, "camera": {"fov": 40, "margin": 0}}})
    yield text({"scene": {"objects": {"it": placed}}, "shading_environment": {"probes": {"bounces": 1}}})


def sweeps():
    base = {"scene": {"materials": {"m": {}}, "objects": {"it": {"shape": "box", "material": "m"}}}}
    yield (ROOT / "docs" / "examples" / "dataset.json").read_bytes()
    yield text({"base": base, "compare": "reference", "indices": [3, 0], "images": False,
                "variants": [{"/output/seed": 1}, {"/scene/objects/it": {"shape": "torus"}}],
                "grid": {"/output/width": [8, 9], "/scene/materials/m/roughness": {"from": 0, "to": 1, "steps": 3}}})
    yield text({"base": base, "temporal": True, "compare": "a.png",
                "grid": {"/scene/objects/it/position/1": {"from": -1, "to": 1, "steps": 4}},
                "random": {"count": 2, "seed": 3, "values": {"/output/samples": {"log_uniform": [1, 9]}}}})


def edits():
    yield b'{}\n/output/width=640\n/scene/camera/up/1=0.1\n/scene/objects/a~1b~0/shape=box'
    yield b'{"output":{"images":["color"]}}\n/output/images/-=depth\n/output/format={"depth":"exr"}'
    yield '{"scene":{"lights":{"é":{"color":[1,0,1e-3]}}}}\n/scene/lights/é/color/2="\\u00e9"'.encode()


def words(pattern, *globs):
    """Dictionaries are gathered from the parsers and the manual, so that they learn of each new name."""
    found = {word for glob in globs for path in ROOT.glob(glob) for word in re.findall(pattern, path.read_text())}
    return sorted(word.encode() for word in found)


def dictionaries():
    quoted = r'"([\w:=+-]{2,40})"'
    names = words(r"`(\w+)`", "docs/reference/request.md")
    syntax = [b"true", b"false", b"null", b"[0,0,0]", b"{}", b"\\u0000", b"\\ud83d", b"\xef\xbb\xbf", b"data:,", b"#0"]

    def members(keys):
        return syntax + [form % key for key in keys for form in (b'"%s"', b'"%s":1,')]

    paths = [b"/" + name for name in names] + [b"~0", b"~1", b"/-", b"/0"]
    return {"request": members(names), "edit": syntax + paths + [b"\n/", b"="],
            "sweep": members(words(quoted, "renderer/sweep/*.c")) + paths,
            "model": members(words(quoted, "renderer/assets/gltf/*.c")),
            "mesh": [b"%s " % word for word in words(r'(?<=[" ])[a-z_0-9]{1,20}(?=[" ])',
                                                     "renderer/assets/meshes/*.c")],
            "ktx2": words(quoted, "renderer/assets/ktx2/metadata.c"),
            "image": words(quoted, "renderer/assets/image/*.c") + [b"-Y ", b"+X "]}


def main(folder):
    inputs = {"request": requests(), "edit": edits(), "sweep": sweeps(), "model": models(), "image": pictures(),
              "ktx2": ktx2_files(), "mesh": mesh_files()}
    for target, entries in dictionaries().items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(inputs[target]):
            (folder / target / f"{number:02}").write_bytes(data)
        escaped = ("".join(f"\\x{byte:02x}" for byte in entry) for entry in entries)
        (folder / f"{target}.dict").write_text("".join(f'"{entry}"\n' for entry in escaped))


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))
