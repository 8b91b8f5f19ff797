"""Requests that must succeed. Each takes a Client and a random.Random, and checks the answer against what it drew."""

import base64
import json
import random

import numpy as np

from support.images import decode_exr, decode_png, srgb_decode
from support.uploads import (TRIANGLE, asset_id, gltf, png, showing_material, showing_model, showing_sky, with_probe,
                             zip_of)

LIT_SCENES = 24
QUIET_PICTURES = {}  # of each lit scene, from a daemon that did nothing else
SHAPES = [{"shape": "box"}, {"shape": "sphere", "radius": 0.5}, {"shape": "cylinder", "radius": 0.5, "height": 1},
          {"shape": "plane", "rotation": [90, 0, 0]}]


def colour(draw):
    return tuple(draw.randrange(20, 236) for _ in range(3))


def text_of(rgb):
    return "#%02x%02x%02x" % rgb


def middle(picture):
    return picture[picture.shape[0] // 2, picture.shape[1] // 2]


def assert_colour(pixel, rgb, slack=1):
    assert np.abs(pixel[:3] / np.iinfo(pixel.dtype).max * 255 - rgb).max() <= slack + 0.01, (pixel, rgb)


def glowing(draw, glow, background):
    """A black shape about a metre across that glows, in the dark, amid a view that is 3 m high."""
    thing = {**draw.choice(SHAPES), "material": "glow", "scale": draw.uniform(1, 1.4)}
    return {"scene": {"camera": {"position": [0, 0, 5], "target": [0, 0, 0], "orthographic_height": 3},
                      "materials": {"glow": {"base_color": [0, 0, 0], "emissive": text_of(glow)}},
                      "objects": {"thing": thing}},
            "shading_environment": {"global": {"color": [0, 0, 0]}, "background": text_of(background),
                                    "tonemap": "none", "probes": {"enabled": False}, "ssr": {"enabled": False}},
            "output": {"width": draw.randrange(17, 41), "height": draw.randrange(17, 31), "samples": 1}}


def assert_glows(file, request, glow, background):
    picture = decode_png(file)
    assert picture.shape[:2] == (request["output"]["height"], request["output"]["width"])
    assert_colour(middle(picture), glow)
    assert_colour(picture[0, 0], background, 0)


def glowing_shape(client, draw):
    glow, background = colour(draw), colour(draw)
    request = glowing(draw, glow, background)
    request["output"]["format"] = draw.choice(["png", "png16"])
    assert_glows(client.fetch("/v1/render", request).body, request, glow, background)


def data_images(client, draw):
    paint, distance = colour(draw), draw.uniform(2, 9)
    request = showing_material(base_color=text_of(paint))
    request["scene"]["camera"]["position"] = [0, 0, distance]
    names = ["albedo", "depth", "normal"]
    request["output"].update(width=draw.randrange(21, 41), height=21, images=names, format="exr")
    images = client.fetch("/v1/render", request).json()["images"]
    albedo, depth, normal = (middle(decode_exr(base64.b64decode(images[name]))) for name in names)
    assert np.allclose(albedo[:3], srgb_decode(np.array(paint) / 255), atol=0.005), (albedo, paint)
    assert abs(np.ravel(depth)[0] - (distance - 0.5)) < 0.01, (depth, distance)
    assert np.allclose(normal[:3], [0, 0, 1], atol=0.01), normal


def lit_request(number):
    """Shadows and SSR, and in every eighth scene a probe."""
    draw = random.Random(number)
    request = with_probe("hall") if number % 8 == 0 else {"scene": {}, "shading_environment": {
        "global": {"color": [0.4] * 3}, "probes": {"enabled": False}}}
    request["scene"].update(
        camera={"position": [draw.uniform(-2, 2), 2, 4], "target": [0, 0.5, 0]},
        materials={"gloss": {"roughness": draw.uniform(0, 0.4)}, "paint": {"base_color": text_of(colour(draw))}},
        objects={"floor": {"shape": "plane", "size": [6, 6], "material": "gloss"},
                 "thing": {"shape": "box", "position": [0, 0.7, -1], "material": "paint"}},
        lights={"sun": {"type": "directional", "direction": [draw.uniform(-1, 1), -2, -1]}})
    request["output"] = {"width": draw.randrange(17, 33), "height": 18, "samples": draw.choice([1, 2])}
    return request


def lit_scene(client, draw):
    number = draw.randrange(LIT_SCENES)
    assert client.fetch("/v1/render", lit_request(number)).body == QUIET_PICTURES[number], f"lit scene {number}"


def asset(client, draw, content):
    if draw.random() < 0.5:
        return "data:application/octet-stream;base64," + base64.b64encode(content).decode()
    assert client.fetch("/v1/assets", content).json() == {"id": asset_id(content)}
    return asset_id(content)


def assert_shows(client, request, rgb, slack=1):
    assert_colour(middle(decode_png(client.fetch("/v1/render", request).body)), rgb, slack)


def textured_box(client, draw):
    paint = colour(draw)
    assert_shows(client, showing_material(base_color_map=asset(client, draw, png(paint))), paint)


def sky_map(client, draw):
    sky = colour(draw)
    assert_shows(client, showing_sky(asset(client, draw, png(sky))), sky)


def model(client, draw):
    paint = colour(draw)
    archive = zip_of({"sail.gltf": gltf("sail.bin", "sail.png"), "sail.bin": TRIANGLE, "sail.png": png(paint)})
    assert_shows(client, showing_model(asset(client, draw, archive)), paint)


def generated_material(client, draw):
    paint = colour(draw)
    material = client.fetch("/v1/materials", zip_of({"Wall_Color.png": png(paint)})).json()["material"]
    assert_shows(client, showing_material(**material), paint, 3)  # block compression


def baked_probe(client, draw):
    request = with_probe("hall")
    request["scene"]["objects"]["ball"]["position"][2] = draw.uniform(-3, -2)
    probe = decode_exr(client.fetch("/v1/bake?probe=hall", request).body)
    assert np.allclose(probe[0, :, :3], 1, atol=0.02)  # straight up is the white sky


def inspection(client, draw):
    size = [draw.uniform(1, 9) for _ in range(3)]
    request = showing_material()
    request["scene"]["objects"]["thing"]["size"] = size
    assert np.allclose(client.fetch("/v1/inspect", request).json()["bounds"]["max"], np.array(size) / 2, atol=0.001)


def sweep(client, draw):
    """Two good points and, between them, a bad one."""
    glows, background = {0: colour(draw), 2: colour(draw)}, colour(draw)
    base = glowing(draw, glows[0], background)
    grid = {"/scene/materials/glow/emissive": [text_of(glows[0]), "no colour", text_of(glows[2])]}
    *points, last = map(json.loads, client.fetch("/v1/sweep", {"base": base, "grid": grid}).body.splitlines())
    assert sorted(point["index"] for point in points) == [0, 1, 2] and last["done"] and last["count"] == 3
    assert last["failed"] == sum(point["status"] == "error" for point in points)
    for point in points:
        if point["status"] == "ok":
            assert_glows(base64.b64decode(point["images"]["color"]), base, glows[point["index"]], background)
        elif point["index"] != 1 or point["problem"]["status"] != 422:
            client.note_loss(point["problem"])


def upload_and_download(client, draw):
    content = draw.randbytes(draw.randrange(1, 50_000))
    name = client.fetch("/v1/assets", content).json()["id"]
    assert name == asset_id(content) and client.call("GET", "/v1/assets/" + name).body == content


def description(client, draw):
    path, word = draw.choice([("/v1/info", b"limits"), ("/v1/schema", b"roughness"), ("/v1/openapi.json", b"paths"),
                              ("/metrics", b"glisk_build_info"), ("/", b"<script")])
    reply = client.call("GET", path)
    assert reply.status == 200 and word in reply.body


WEIGHTS = {glowing_shape: 20, data_images: 9, lit_scene: 3, textured_box: 7, sky_map: 1, model: 5, sweep: 2,
           generated_material: 1, baked_probe: 0.2, inspection: 4, upload_and_download: 4, description: 4}
