"""The console with the user's own files, and orbiting."""

import json
import math

import pytest
from selenium.webdriver import ActionChains, Keys

from support.daemon import wait_for
from support.service import tiny
from support.uploads import TRIANGLE, asset_id, gltf, png, showing, showing_model, upload, write_files, zip_of
from support.web.console import drop, editor_text, enter, pick, render, settle, shown_pixels, use_in

RED, GREEN = (255, 0, 0), (0, 255, 0)
BOAT = {"boat é.gltf": gltf("data/hull.bin", "my%20maps/wood.png"), "data/hull.bin": TRIANGLE,
        "my maps/wood.png": png(RED)}
ALBEDO = tiny(width=16, height=12, images=["albedo"])


def request_in(page):
    return json.loads(editor_text(page))


def middle(page):
    picture = shown_pixels(page)
    return picture.getpixel((picture.width // 2, picture.height // 2))


@pytest.mark.parametrize("give, names", [(pick, list(BOAT)), (drop, list(BOAT)), (pick, ["."]), (drop, ["."]),
                                         (drop, ["../boat.zip"])],
                         ids=["picked", "dropped", "picked folder", "dropped folder", "zip"])
def test_a_model_with_its_files_is_uploaded_and_shown(page, tmp_path, give, names):
    write_files(tmp_path / "boat", {**BOAT, ".DS_Store": b"?", "../boat.zip": zip_of(BOAT)})
    enter(page, ALBEDO)
    give(page, *((tmp_path / "boat" / name).resolve() for name in names))
    assert settle(page).startswith("16 × 12")
    assert middle(page) == RED
    assert page.texts("#drafts option") == ["showroom, edited", "boat.zip" if "zip" in names[0] else "boat é.gltf"]


@pytest.mark.parametrize("files, colour", [
    ({"sail.obj": b"mtllib sail.mtl\nv -1 -1 0\nv 1 -1 0\nv 0 2 0\nvt 0 0\nusemtl cloth\nf 1/1 2/1 3/1\n",
      "sail.mtl": b"newmtl cloth\r\nKd 1 1 1\r\nmap_Kd -s 2 2 1 my maps\\Red.png\r\n", "red.png": png(RED)}, RED),
    ({"sail.ply": b"ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
                  b"property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\n"
                  b"property list uchar int vertex_indices\nend_header\n"
                  b"-1 -1 0 0 255 0\n1 -1 0 0 255 0\n0 2 0 0 255 0\n3 0 1 2\n"}, GREEN)], ids=["obj", "ply"])
def test_other_formats_open_too(page, tmp_path, files, colour):
    write_files(tmp_path, files)
    enter(page, ALBEDO)
    pick(page, *(tmp_path / name for name in files))
    assert settle(page).startswith("16 × 12")
    assert middle(page) == colour


def test_an_hdri_takes_the_place_of_the_colour_and_changes_no_other_text(page, tmp_path):
    sky = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + bytes([0, 128, 0, 129]) * 8  # a green of 1
    write_files(tmp_path, {"sky.HDR": sky})
    before = '{"output": {"width": 8,"height":6, "samples": 1},\n"shading_environment": {'
    after = ', "tonemap":"none"}}'
    enter(page, before + '"global": {"color": [1, 0, 0], "rotation": 5}' + after)
    drop(page, tmp_path / "sky.HDR")
    settle(page)
    assert editor_text(page) == before + f'"global": {{"map": "{asset_id(sky)}", "rotation": 5}}' + after
    assert middle(page) == pytest.approx(GREEN, abs=16)


@pytest.mark.parametrize("names", [["moss.png"], ["Moss_Color.png", "Moss_Roughness.png"]], ids=["map", "set"])
def test_maps_go_into_the_chosen_material(page, daemon, tmp_path, names):
    write_files(tmp_path, {name: png(GREEN) for name in names})
    for request, material in ((showing_model(upload(daemon, zip_of(BOAT))), "thing: #0 "),
                              (showing({"shape": "box"}), "thing: a new material")):
        enter(page, request)
        pick(page, *(tmp_path / name for name in names))
        assert use_in(page, material).startswith("8 × 6")
        assert middle(page) == pytest.approx(GREEN, abs=2)


@pytest.mark.parametrize("files, said", [({"<img src=x id=injected>.txt": b"?"}, "<img src=x id=injected>.txt"),
                                         ({"a.glb": b"?", "b.stl": b"?"}, "a.glb, b.stl"),
                                         ({"boat.gltf": gltf("hull.bin")}, "hull.bin")],
                         ids=["unknown", "several", "incomplete"])
def test_files_that_cannot_be_opened_are_named(page, tmp_path, files, said):
    write_files(tmp_path, files)
    enter(page, ALBEDO)
    pick(page, *(tmp_path / name for name in files))
    assert settle(page) == "Failed" and said in page.find("#problem-detail").text


def test_a_drag_shows_quick_pictures_and_then_the_full_one(page):
    request = {"scene": {"objects": {"box": {"shape": "box"}}},
               "output": {"width": 640, "height": 360, "samples": 2, "images": ["normal"]}}
    render(page, request)
    assert middle(page) == pytest.approx((127.5, 127.5, 255), abs=1)
    page.execute_script("""const send = window.fetch; window.sent = [];
                           window.fetch = (url, call) => (sent.push(JSON.parse(call.body).output), send(url, call))""")
    ActionChains(page, duration=0).click_and_hold(page.find("#stage")).move_by_offset(-150, -25).perform()
    wait_for(lambda: page.find_all(".quick"), "a quick picture")
    settle(page)
    quick = page.execute_script("return sent")
    assert {(output["width"], output["height"], output["samples"]) for output in quick} == {(320, 180, 1)}
    assert page.find("#picture").size["width"] == 640
    ActionChains(page).release().perform()
    wait_for(lambda: not page.find_all(".quick"), "the full picture")
    assert page.execute_script("return sent.pop()") == request["output"]
    assert request_in(page)["scene"] == {**request["scene"], "camera": {"azimuth": 90, "elevation": 10}}
    assert middle(page) == pytest.approx((255, 127.5, 127.5), abs=1)


@pytest.mark.parametrize("camera, quarter_turned", [
    ({"position": [1, 0, 3], "target": [1, 0, 0]}, [4, 0, 0]),
    ({"position": [3, 0, 0], "target": [0, 0, 0], "up": [0, 0, 1]}, [0, 3, 0]),
    ({"position": [0, 0, 3]}, [3, 0, 0]),
    ({"matrix": [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0, 0, 3, 1], "axes": "opencv"}, [3, 0, 0])],
    ids=["target", "z up", "no target", "matrix"])
def test_keys_turn_a_placed_camera_about_its_target(page, camera, quarter_turned):
    render(page, showing({"shape": "box"}, camera=camera))
    page.find("#stage").send_keys(Keys.ARROW_LEFT * 6)
    assert settle(page).startswith("8 × 6")
    assert request_in(page)["scene"]["camera"]["position"] == pytest.approx(quarter_turned, abs=0.001)
    page.find("#stage").send_keys("+")
    settle(page)
    closer = request_in(page)["scene"]["camera"]
    assert math.dist(closer["position"], closer["target"]) == pytest.approx(3 / 1.15, abs=0.001)


def test_zoom_goes_on_when_the_margin_is_used_up(page):
    render(page, showing({"shape": "sphere", "radius": 1}, camera={"azimuth": 90, "elevation": 0, "fov": 60}))
    for _ in range(2):
        page.find("#stage").send_keys("+")
        settle(page)
    camera = request_in(page)["scene"]["camera"]  # a unit sphere fills 60 degrees from 2 metres
    assert camera == {"fov": 60, "position": pytest.approx([2 / 1.15, 0, 0], abs=0.01),
                      "target": pytest.approx([0, 0, 0], abs=0.01)}
