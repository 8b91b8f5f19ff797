"""A model or picture is drawn as its author meant it, or refused."""

import base64
import io
import json
import unicodedata

import numpy as np
import pytest
from PIL import Image, ImageOps

from support.uploads import TRIANGLE, centre, gltf, png, showing, showing_model

RED, GREEN = (255, 0, 0), (0, 255, 0)
ORIENTATION = 0x112


def data_uri(content):
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()


def triangle(image=None):
    return json.loads(gltf(data_uri(TRIANGLE), data_uri(image or png(RED))))


def request_of(model):
    return showing_model(data_uri(json.dumps(model).encode()))


def picture(daemon, request):
    (encoded,) = daemon.render(request)["images"].values()
    return base64.b64decode(encoded)


def use_three_uv_sets(model):
    model["meshes"][0]["primitives"][0]["attributes"].update(TEXCOORD_1=1, TEXCOORD_2=1)
    model["materials"][0].update(emissiveTexture={"index": 0, "texCoord": 1},
                                 occlusionTexture={"index": 0, "texCoord": 2})


def use_no_image(model):
    model["textures"][0] = {"extensions": {"EXT_texture_avif": {"source": 0}}}


def use_36_joints(model):
    model["meshes"][0]["primitives"][0]["attributes"]["JOINTS_8"] = 1


@pytest.mark.parametrize("change, words", [(use_three_uv_sets, "/materials/0: its maps use more than two UV sets"),
                                           (use_no_image, "/materials/0: its baseColorTexture is /textures/0"),
                                           (use_36_joints, "/meshes/0/primitives/0: it has JOINTS_8")])
def test_what_cannot_be_drawn_is_refused(daemon, change, words):
    model = triangle()
    change(model)
    reply = daemon.post("/v1/render", request_of(model))
    assert reply.status == 422 and words in reply.json()["detail"]


def test_a_material_that_nothing_uses_does_no_harm(daemon):
    model = triangle()
    model["textures"].append({})
    model["materials"].append({"emissiveTexture": {"index": 1}})
    assert centre(picture(daemon, request_of(model))) == RED


@pytest.mark.parametrize("forms", [("NFC", "NFD"), ("NFD", "NFC")])
def test_keys_match_however_accents_are_composed(daemon, forms):
    name, key = (unicodedata.normalize(form, "caf\u00e9") for form in forms)
    model = triangle(png((255, 255, 255)))
    model["nodes"][0]["name"] = model["materials"][0]["name"] = name
    model["nodes"].append({"camera": 0, "translation": [0, 0, 3]})
    model["scenes"][0]["nodes"].append(1)
    model["cameras"] = [{"name": name, "type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}]
    model["animations"] = [{"name": name, "channels": [], "samplers": []}]
    request = request_of(model)
    request["scene"]["camera"] = {"name": key}
    request["scene"]["objects"]["thing"].update(materials={key: {"base_color": [0, 1, 0]}}, animation=key,
                                                nodes={key: {"visible": True}}, visible=False)
    assert centre(picture(daemon, request)) == GREEN


def photo(kind, orientation):
    pixels = np.array([[RED, GREEN, (0, 0, 255)], [(255, 255, 0), (0, 0, 0), (255, 255, 255)]], np.uint8)
    exif, file = Image.Exif(), io.BytesIO()
    exif[ORIENTATION] = orientation
    Image.fromarray(pixels).resize((48, 32), Image.NEAREST).save(file, kind, exif=exif.tobytes(), lossless=True)
    return file.getvalue()


def as_png(image):
    file = io.BytesIO()
    Image.fromarray(np.asarray(image)).save(file, "PNG")
    return file.getvalue()


def upright(content):
    return as_png(ImageOps.exif_transpose(Image.open(io.BytesIO(content))))


def on_a_box(content):
    return showing({"shape": "box", "material": "paint"}, materials={"paint": {"base_color_map": data_uri(content)}})


@pytest.mark.parametrize("kind, orientation", [("JPEG", each) for each in range(1, 9)] + [("PNG", 6), ("WEBP", 8)])
def test_a_map_is_turned_as_pillow_turns_it(daemon, kind, orientation):
    content = photo(kind, orientation)
    assert picture(daemon, on_a_box(content)) == picture(daemon, on_a_box(upright(content)))


def test_a_screen_shows_a_photo_upright(daemon):
    def shown(content):
        request = showing({"shape": "box", "visible": False}, screens={"tv": {"source": data_uri(content)}})
        request["output"]["images"] = ["color"]
        return picture(daemon, request)
    content = photo("JPEG", 6)
    assert shown(content) == shown(upright(content)) != shown(photo("JPEG", 1))


def test_a_model_s_image_stays_as_stored_beside_the_same_file_as_a_map(daemon):
    def both(in_model, on_box):
        request = request_of(triangle(in_model))
        request["scene"]["objects"]["box"] = {"shape": "box", "material": "paint", "position": [-0.7, 0, 0]}
        request["scene"]["materials"] = {"paint": {"base_color_map": data_uri(on_box)}}
        return picture(daemon, request)
    content = photo("PNG", 3)
    assert both(content, content) == both(as_png(Image.open(io.BytesIO(content))), upright(content))


def test_a_displaced_part_keeps_its_detail_among_many(daemon):
    def triangles(count):
        relief = {"displacement_map": data_uri(photo("PNG", 1)), "displacement_scale": 0.01, "uv_scale": 1000}
        request = showing(None, materials={"relief": relief})
        request["scene"]["objects"] = {f"tile{i}": {"shape": "plane", "material": "relief", "position": [3 * i, 0, 9]}
                                       for i in range(count)}
        reply = daemon.post("/v1/inspect", request)
        assert reply.status == 200, reply.body
        return sum(each["triangles"] for each in reply.json()["objects"].values())
    assert triangles(9) == 9 * triangles(1)
