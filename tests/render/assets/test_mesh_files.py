"""OBJ, PLY and STL files as models, and the colours of inline meshes."""

import base64
import io
import json
import struct

import numpy as np
import pytest
from PIL import Image

from support.daemon import run_glisk
from support.images import assert_close, srgb_decode
from support.models import CORNERS, PLY_FORMATS, SQUARE_OBJ, head_on, obj, ply, stl
from support.scenes import direct_only, render, scene
from support.service import problem
from support.uploads import centre, png, showing_model, upload, write_files, zip_of

SIDE = 8
SQUARE, QUAD, TRIANGLES = CORNERS.tolist(), [[0, 1, 2, 3]], [[0, 1, 2], [0, 2, 3]]
BOM = b"\xef\xbb\xbf"
ORANGE = [255, 128, 51]
QUARTERS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 0]]])
WITH_MTL = "mtllib it.mtl\nusemtl paint\n" + SQUARE_OBJ


def inline(file):
    return "data:;base64," + base64.b64encode(file).decode()


def picture(daemon, thing, image="albedo", **others):
    """Of the square from -1 to 1. `thing` is an object, a reference or a file."""
    if not isinstance(thing, dict):
        thing = {"shape": "model", "asset": thing if isinstance(thing, str) else inline(thing)}
    request = direct_only(scene({"m": thing, **others}, head_on(2), size=(SIDE, SIDE)))
    request["output"]["samples"] = 1
    return render(daemon, request, image)[image]


def png_of(texels):
    file = io.BytesIO()
    Image.fromarray(np.array(texels, np.uint8)).save(file, "PNG")
    return file.getvalue()


def enlarged(texels):
    return np.kron(texels, np.ones((SIDE // 2, SIDE // 2, 1)))


def painted(statements, **maps):
    return zip_of({"it.obj": WITH_MTL, "it.mtl": "newmtl paint\n" + statements,
                   **{f"{name}.png": png_of(texels) for name, texels in maps.items()}})


def as_on_windows(text):
    return BOM + text.replace(b"\n", b"\r\n")


def everywhere(value):
    return np.broadcast_to(value, (SIDE, SIDE, *np.shape(value)))


COLORED = {
    "obj": obj(SQUARE, QUAD, [np.divide(ORANGE, 255)] * 4),
    "obj to 255": as_on_windows(obj(SQUARE, QUAD, [ORANGE] * 4)),
    "ply on windows": as_on_windows(ply(SQUARE, QUAD, colors=[ORANGE] * 4)),
    "binary ply with a crlf header": ply(SQUARE, QUAD, "binary_little_endian", [ORANGE] * 4, newline="\r\n"),
    "zip": zip_of({"scans/A scan.PLY": ply(SQUARE, QUAD, colors=[ORANGE] * 4)}),
    **{format: ply(SQUARE, QUAD, format, [ORANGE] * 4) for format in PLY_FORMATS}}


@pytest.mark.parametrize("name", COLORED)
def test_vertex_colours_are_srgb(daemon, name):
    assert_close(picture(daemon, COLORED[name]), everywhere(srgb_decode(np.divide(ORANGE, 255))), tolerance=0.01)


@pytest.mark.parametrize("file", [
    stl(SQUARE, TRIANGLES), as_on_windows(stl(SQUARE, TRIANGLES).upper()), stl(SQUARE, TRIANGLES, binary=True),
    b"mtllib absent.mtl\nusemtl paint\n" + obj(SQUARE, []) + b"  f -4 -3 \\\n -2 -1 # a comment",
    # The first byte after the header is a line feed.
    ply([[struct.unpack("<f", b"\n\0\x80\xbf")[0], -1, 0], *SQUARE[1:]], QUAD, "binary_little_endian"),
], ids=["stl", "upper case", "binary stl", "obj", "ply"])
def test_an_uploaded_file_without_materials_is_grey(daemon, file):
    assert_close(picture(daemon, upload(daemon, file)), everywhere([0.5] * 3), tolerance=0.01)


def test_a_binary_stl_has_the_colours_of_its_facets(daemon):
    file = stl(SQUARE, TRIANGLES, binary=True, attribute=1 << 15 | 31 << 10)
    assert_close(picture(daemon, file), everywhere([1, 0, 0]), tolerance=0.01)


@pytest.mark.parametrize("write", [obj, ply])
@pytest.mark.parametrize("start", [0, 2])
def test_a_concave_polygon_keeps_its_outline(daemon, write, start):
    corners = [[-1, -1, 0], [1, -1, 0], [1, 0, 0], [0, 0, 0], [0, 1, 0], [-1, 1, 0]]
    shown = picture(daemon, write(corners, [np.roll(range(6), start)]))
    assert_close(shown, enlarged(np.full((2, 2, 3), 0.5) * [[[1], [0]], [[1], [1]]]), tolerance=0.01)


def test_a_face_may_have_more_corners_than_a_byte_counts(daemon):
    circle = [[2 * np.cos(angle), 2 * np.sin(angle), 0] for angle in np.arange(300) * np.pi / 150]
    assert_close(picture(daemon, obj(circle, [range(300)])), everywhere([0.5] * 3), tolerance=0.01)


@pytest.mark.parametrize("degrees, smooth", [(15, True), (25, False)])
def test_missing_normals_are_smooth_up_to_the_crease_angle(daemon, degrees, smooth):
    """A roof whose sides slope by `degrees`, so that they meet at twice that."""
    slope = np.radians(degrees)
    roof = [[x, y, -abs(x) * np.tan(slope)] for x in (-1, 0, 1) for y in (-1, 1)]
    normals = picture(daemon, stl(roof, [[0, 2, 3], [0, 3, 1], [2, 4, 5], [2, 5, 3]]), "normal")[SIDE // 2]
    x = (np.arange(SIDE) + 0.5) * 2 / SIDE - 1
    share = np.abs(x) if smooth else np.ones(SIDE)
    expected = np.stack([np.sign(x) * share * np.sin(slope), 0 * x, 1 - share + share * np.cos(slope)], axis=1)
    assert_close(normals, expected / np.linalg.norm(expected, axis=1, keepdims=True), tolerance=0.01)


def test_a_file_without_faces_is_a_point_cloud(daemon):
    cloud = ply([[-0.5, 0.5, 0], [0.5, -0.5, 0], [np.nan] * 3], [], colors=[[255, 0, 0], [0, 0, 255], [0, 255, 0]])
    assert_close(picture(daemon, cloud)[[2, 6, 1], [2, 6, 6]], [[1, 0, 0], [0, 0, 1], [0, 0, 0]], tolerance=0.01)


@pytest.mark.parametrize("statements, image, expected", [
    ("Kd 0.2 0.4 0.6", "albedo", [0.2, 0.4, 0.6]),
    ("kd 0.25", "albedo", [0.25] * 3),
    ("Ns 30", "roughness_metallic", [0.5, 0]),
    ("Ns 30\nPr 0.8\nPm 1", "roughness_metallic", [0.8, 1]),
    ("Pr 0.1\nmap_Pr grey.png\nmap_Pm leaning.png", "roughness_metallic", [0.4, 0.9]),
    ("norm leaning.png", "normal", [0.6, 0, 0.8]),
    ("map_Bump -bm 1.0 leaning.png", "normal", [0.6, 0, 0.8]),
    ("bump grey.png", "normal", [0, 0, 1]),
])
def test_mtl_statements(daemon, statements, image, expected):
    shown = picture(daemon, painted(statements, grey=[[102]], leaning=[[[204, 128, 230]]]), image)
    assert_close(shown[..., :len(expected)], everywhere(expected), tolerance=0.01)


def test_a_height_map_tilts_normals_downhill(daemon):
    """Heights rise to the right and to the top by 0.5% of the width, times 100."""
    steps = np.arange(64) * 2
    normals = picture(daemon, painted("bump -bm 100 ramp.png", ramp=steps + steps[::-1, None]), "normal")
    slope = 0.5 * 128 / 255
    assert_close(normals[4, 4], np.array([-slope, -slope, 1]) / np.hypot(1, slope * 2 ** 0.5), tolerance=0.01)


@pytest.mark.parametrize("statements, left, right", [("d 0.25", 0.25, 0.25), ("Tr 0.25", 0.75, 0.75),
                                                     ("map_d mask.png", 0, 1)])
def test_emission_and_opacity(daemon, statements, left, right):
    file = painted("Kd 0 0 0\nKs 0 0 0\nKe 0.5 0.5 0.5\n" + statements, mask=[[0] * 4 + [255] * 4])
    request = direct_only(scene({"m": {"shape": "model", "asset": inline(file)}}, head_on(2), size=(SIDE, SIDE)))
    request["shading_environment"]["background"] = [0, 0, 0]
    request["output"]["samples"] = 1
    assert_close(render(daemon, request, "color")["color"][4, [1, 6], 0], [0.5 * left, 0.5 * right], tolerance=0.01)


def test_a_maps_offset_moves_it(daemon):
    shown = picture(daemon, painted("map_Kd -o 0.5 0.25 0 it.png", it=enlarged(QUARTERS)))
    assert_close(shown, np.roll(enlarged(QUARTERS), (2, 4), (0, 1)) / 255, tolerance=0.01)


def test_a_ply_shows_its_texture_by_the_uvs_of_its_corners(daemon):
    file = ply(SQUARE, TRIANGLES, "binary_little_endian", wedge_uvs=[[0.25, 0.75] * 3, [0.75, 0.75] * 3],
               comment="TextureFile it.png")
    shown = picture(daemon, zip_of({"it.ply": file, "it.png": png_of(enlarged(QUARTERS))}))
    assert_close(shown[[6, 1], [6, 1]], QUARTERS[0] / 255, tolerance=0.01)


def windows_files(map="..\\Maps\\Old Wood.PNG"):
    model = b"mtllib .\\Materials\\My Chair.MTL\nusemtl old wood\n" + SQUARE_OBJ.encode()
    library = f"newmtl old\nKd 1 0 1\nnewmtl old wood\nKd 0 0 0\nmap_Kd {map}\nnewmtl unused\nmap_Kd absent.png\n"
    return {"my chair.obj": as_on_windows(model), "materials/my chair.mtl": as_on_windows(library.encode()),
            "maps/old wood.png": png_of(enlarged(QUARTERS))}


def test_side_files_are_found_as_windows_names_them(daemon):
    write_files(daemon.library / "windows", windows_files())
    for model in "windows/my chair.obj", zip_of(windows_files()):
        assert_close(picture(daemon, model), enlarged(QUARTERS) / 255, tolerance=0.01)


@pytest.mark.parametrize("map", ["C:\\Users\\me\\near.png", "/home/me/near.png"])
def test_of_an_absolute_path_only_the_name_counts(daemon, map):
    file = zip_of({**windows_files(map), "materials/near.png": png((0, 255, 0))})
    assert_close(picture(daemon, file), everywhere([0, 1, 0]), tolerance=0.01)


def test_an_mtl_file_that_appears_or_changes_is_noticed(daemon):
    write_files(daemon.library / "changing", {"it.obj": WITH_MTL.encode()})
    assert "it.mtl" in json.dumps(daemon.post("/v1/inspect", showing_model("changing/it.obj")).json())
    for grey in 0.25, 0.75:
        write_files(daemon.library / "changing", {"it.mtl": f"newmtl paint\nKd {grey}".encode()})
        assert_close(picture(daemon, "changing/it.obj"), everywhere([grey] * 3), tolerance=0.01)


def test_a_client_uploads_the_mtl_file_and_its_maps(daemon, tmp_path):
    write_files(tmp_path, {**windows_files(), "maps/old wood.png": png((0, 255, 0)),
                           "it.json": showing_model("my chair.obj")})
    result = run_glisk("render", "it.json", "-o", "it.png", "--server", daemon.url, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert centre((tmp_path / "it.png").read_bytes()) == (0, 255, 0)


def test_side_files_stay_inside_the_library(daemon):
    write_files(daemon.library.parent, {"outside.mtl": b"newmtl paint\n", "outside.png": png((0, 255, 0))})
    write_files(daemon.library, {"climbs.obj": b"mtllib ../outside.mtl\n" + SQUARE_OBJ.encode(),
                                 "climbs/it.obj": WITH_MTL.encode(),
                                 "climbs/it.mtl": b"newmtl paint\nmap_Kd ../../outside.png"})
    for name in "climbs.obj", "climbs/it.obj":
        assert "outside." in problem(daemon.post("/v1/render", showing_model(name)), 422)["detail"]


TEXT_PLY, BINARY_PLY = ply(SQUARE, TRIANGLES), ply(SQUARE, TRIANGLES, "binary_little_endian")
TEXT_STL, BINARY_STL = stl(SQUARE, TRIANGLES), stl(SQUARE, TRIANGLES, binary=True, header=b"")
DAMAGED = {
    "number.obj": (b"v 0 0 0\nv 1 0 O\n", "at line 2: expected the numbers of a vertex"),
    "index.obj": (obj(SQUARE, [[0, 1, 4]]), "at line 5: it names vertex 5, but the file has 4"),
    "relative.obj": (obj(SQUARE, []) + b"f -1 -2 -5\n", '"-5" is not a corner'),
    "cut.obj": (obj(SQUARE, TRIANGLES)[:-3], "only 2 of at least 3 corners"),
    "huge.obj": (obj([[1e99, 0, 0], *SQUARE], TRIANGLES), "NaN or infinite"),
    "zeros.obj": (obj(SQUARE, QUAD) + bytes(9), "zero bytes"),
    "nurbs.obj": (obj(SQUARE, []) + b"surf 0 1 0 1 1 2 3 4\n", "free-form"),
    "mtl.zip": (painted("Kd 1,0 0,5 0,2"), "(it.mtl) at line 2: expected three numbers"),
    "map.zip": (painted("map_Kd absent.png"), "absent.png"),
    "two.zip": (zip_of({"a.stl": TEXT_STL, "b.ply": TEXT_PLY}), "holds 2 models"),
    "header.ply": (TEXT_PLY[:TEXT_PLY.index(b"end_header")], "truncated within its header"),
    "promise.ply": (BINARY_PLY.replace(b"vertex 4", b"vertex 4000000000"), "promises 4000000000"),
    "surplus.ply": (TEXT_PLY.replace(b"face 2", b"face 1"), "more than its header says"),
    "cut.ply": (TEXT_PLY[:-3], "truncated at face 2 of 2"),
    "cut binary.ply": (BINARY_PLY[:-1], "truncated at face 2 of 2"),
    "index.ply": (ply(SQUARE, [[0, 1, -1]], "binary_big_endian"), "names vertex -1"),
    "cut.stl": (TEXT_STL[:TEXT_STL.index(b"endsolid")], "truncated: expected facet or endsolid"),
    "number.stl": (TEXT_STL.replace(b"1.0", b"1,0"), "at line 4: expected a number"),
    "cut binary.stl": (BINARY_STL[:-1], "promises 2 triangles, and it holds 1"),
    "promise.stl": (BINARY_STL[:80] + b"\xff" * 4 + BINARY_STL[84:], "promises 4294967295"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_refused_by_name(daemon, name):
    content, cause = DAMAGED[name]
    write_files(daemon.library / "damaged", {name: content})
    detail = problem(daemon.post("/v1/render", showing_model(f"damaged/{name}")), 422)["detail"]
    assert f'"damaged/{name}"' in detail and cause in detail


@pytest.mark.parametrize("name, file", [("it.obj", obj(SQUARE, QUAD)), ("it.ply", TEXT_PLY), ("it.stl", BINARY_STL)],
                         ids=["obj", "ply", "stl"])
def test_the_limit_of_triangles_holds(tmp_path, name, file):
    write_files(tmp_path, {name: file})
    result = run_glisk("inspect", name, "--limit", "triangles=1", cwd=tmp_path)
    assert result.returncode != 0 and name in result.stderr and "the limit triangles" in result.stderr


def test_an_inline_meshs_colours_are_linear_and_tell_meshes_apart(daemon):
    def half(x, color):
        return {"shape": "mesh", "positions": np.ravel(SQUARE).tolist(), "indices": np.ravel(TRIANGLES).tolist(),
                "colors": color * 4, "position": [x, 0, 0], "material": {"base_color": [1, 1, 0.5]}}
    shown = picture(daemon, half(-1, [0.2, 0.4, 0.6]), right=half(1, [0.8, 0.1, 1, 1]))
    assert_close(shown[4, [1, 6]], [[0.2, 0.4, 0.3], [0.8, 0.1, 0.5]], tolerance=0.01)
