"""Writes small OBJ, PLY and STL files."""

import struct

import numpy as np

# A square of side 2 that faces +Z.
SQUARE = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]
SQUARE_OBJ = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"
PLY_FORMATS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}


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
