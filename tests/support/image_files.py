"""Writes pictures in the formats that glisk reads, and reads the whole of an EXR file, with no code of glisk's."""

import io
import struct
import zlib

import numpy as np
import png
from PIL import Image

DXGI_RGBA32F, DXGI_RGBA8, DXGI_BC5 = 2, 28, 83
VK_RGBA8, VK_RGB16F = 37, 90


def to_bytes(values):
    """Values from 0 to 1 as the nearest of 0 to 255."""
    return np.rint(np.multiply(values, 255)).astype(np.uint8)


def encode_with_pillow(texels, format="PNG", **options):
    file = io.BytesIO()
    Image.fromarray(np.asarray(texels, np.uint8)).save(file, format, **options)
    return file.getvalue()


def encode_png16(values):
    """Rows of grey or RGB values from 0 to 1."""
    file, (height, width) = io.BytesIO(), np.shape(values)[:2]
    rows = np.rint(np.multiply(values, 65535)).astype(np.uint16).reshape(height, -1)
    png.Writer(width, height, greyscale=np.ndim(values) == 2, bitdepth=16).write(file, rows)
    return file.getvalue()


def with_alpha(rgb, alpha):
    return np.concatenate([rgb, np.full_like(rgb[..., :1], alpha)], -1)


def encode_dds(dxgi, width, height, data, cube=False):
    header = [124, 0x1007, height, width] + [0] * 14 + [32, 4, int.from_bytes(b"DX10", "little")] + [0] * 10
    return b"DDS " + struct.pack("<36I", *header, dxgi, 3, 4 * cube, 1, 0) + data


def encode_bc5(red_green):
    """Takes bytes, and makes a flat block of 4 x 4 texels from each pair."""
    blocks = np.zeros((*red_green.shape, 8), np.uint8)
    blocks[..., :2] = red_green[..., None]
    return encode_dds(DXGI_BC5, 4 * red_green.shape[1], 4 * red_green.shape[0], blocks.tobytes())


def encode_ktx2(vk_format, width, height, data, *, model=0, channel=0, deflate=False, **metadata):
    """One level. The descriptor has only the colour model and one sample's channel."""
    descriptor = struct.pack("<2I2H4B12x3xB12x", 44, 0, 2, 40, model, 1, 1, 0, channel)
    entries = [f"{key}\0{value}\0".encode() for key, value in sorted(metadata.items())]
    pairs = b"".join(struct.pack("<I", len(entry)) + entry + bytes(-len(entry) % 4) for entry in entries)
    level, start = zlib.compress(data) if deflate else data, 148 + len(pairs)
    padding = bytes(-start % 48)
    header = struct.pack("<13I5Q", vk_format, 1, width, height, 0, 0, 1, 1, 3 * deflate, 104, 44, 148 * bool(pairs),
                         len(pairs), 0, 0, start + len(padding), len(level), len(data))
    return b"\xabKTX 20\xbb\r\n\x1a\n" + header + descriptor + pairs + padding + level


def cube_directions(side):
    """The direction of each texel of a cube map's six faces, as OpenGL and Direct3D lay them out."""
    s, t = np.meshgrid(*[(np.arange(side) + 0.5) / side * 2 - 1] * 2)
    one = np.ones_like(s)
    faces = np.array([np.dstack(face) for face in
                      ((one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one))])
    return faces / np.linalg.norm(faces, axis=-1, keepdims=True)


def encode_exr(rgb):
    """Uncompressed 32-bit floats."""
    height, width = np.shape(rgb)[:2]
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(name + struct.pack("<x4i", 2, 0, 1, 1) for name in (b"B", b"G", b"R")) + b"\0"
    attributes = [("channels", "chlist", channels), ("compression", "compression", b"\0"),
                  ("dataWindow", "box2i", window), ("displayWindow", "box2i", window),
                  ("lineOrder", "lineOrder", b"\0"), ("pixelAspectRatio", "float", struct.pack("<f", 1)),
                  ("screenWindowCenter", "v2f", bytes(8)), ("screenWindowWidth", "float", struct.pack("<f", 1))]
    header = b"v/1\1\2\0\0\0" + b"".join(f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value
                                         for name, kind, value in attributes) + b"\0"
    rows = [struct.pack("<2i", y, 12 * width) + row.T[::-1].tobytes() for y, row in enumerate(np.asarray(rgb, "<f4"))]
    offsets = len(header) + 8 * height + len(rows[0]) * np.arange(height)
    return header + offsets.astype("<u8").tobytes() + b"".join(rows)


def _exr_header(data):
    """Each attribute's bytes, and where the header ends."""
    attributes, at = {}, 8
    while data[at]:
        name, kind, _ = data[at:at + 600].split(b"\0", 2)
        at += len(name) + len(kind) + 6
        size, = struct.unpack_from("<i", data, at - 4)
        attributes[name.decode()] = data[at:at + size]
        at += size
    return attributes, at + 1


def _exr_unzip(chunk):
    differences = np.frombuffer(zlib.decompress(chunk), np.uint8)
    halves = (np.cumsum(differences.astype(int) - 128) + 128).astype(np.uint8)
    return halves.reshape(2, -1).T.tobytes()


def read_exr(data):
    """The attributes, as bytes, and the channels of a file of floats in ZIP scanlines."""
    attributes, at = _exr_header(data)
    assert attributes["compression"] == b"\3"
    names, rest = [], attributes["channels"]
    while rest[0]:
        name, rest = rest.split(b"\0", 1)
        assert rest[0] == 2, "not a float channel"
        names.append(name.decode())
        rest = rest[16:]
    width, height = np.frombuffer(attributes["dataWindow"], "<i4")[2:] + 1
    samples = b""
    for offset in struct.unpack_from(f"<{(height + 15) // 16}Q", data, at):
        y, size = struct.unpack_from("<2i", data, offset)
        chunk = data[offset + 8:offset + 8 + size]
        samples += chunk if size == min(16, height - y) * width * len(names) * 4 else _exr_unzip(chunk)
    planes = np.frombuffer(samples, "<f4").reshape(height, len(names), width)
    return attributes, {name: planes[:, i].astype(float) for i, name in enumerate(names)}


def save(daemon, name, data):
    """Puts a file in the daemon's library, and returns its name."""
    path = daemon.library / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return name
