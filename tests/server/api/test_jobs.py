"""/v1/bake, /v1/inspect and /v1/materials."""

import urllib.parse

import pytest

from support.daemon import Daemon
from support.service import assert_renders, problem
from support.uploads import (TRIANGLE, centre, gltf, png, showing_material, showing_model, showing_sky, texture_set,
                             upload, with_probe, zip_of)


def test_a_baked_probe_is_a_map(daemon):
    reply = daemon.post("/v1/bake?probe=hall%20%26%20stairs", with_probe("hall & stairs"))
    assert (reply.status, reply.headers["Content-Type"]) == (200, "image/x-exr"), reply.body
    request = showing_sky(upload(daemon, reply.body))
    request["scene"] = {"camera": {"position": [0, 0, 0], "target": [0, 0, 1]}}  # away from the ball
    assert centre(daemon.post("/v1/render", request).body) == pytest.approx((255, 255, 255), abs=1)


def test_bake_needs_a_probe_of_the_request(daemon):
    assert "?probe=" in problem(daemon.post("/v1/bake", with_probe("hall")), 422)["detail"]
    assert "attic" in problem(daemon.post("/v1/bake?probe=attic", with_probe("hall")), 422)["detail"]
    problem(daemon.post("/v1/bake?probe=hall", "{"), 400)


def test_inspect_describes_an_uploaded_model(daemon):
    model = upload(daemon, zip_of({"boat/boat.gltf": gltf("boat.bin"), "boat/boat.bin": TRIANGLE}))
    reply = daemon.post("/v1/inspect", showing_model(model))
    assert (reply.status, reply.headers["Content-Type"]) == (200, "application/json"), reply.body
    assert reply.json()["bounds"] == {"min": [-1, -1, 0], "max": [1, 2, 0]}
    assert b'"sail"' in reply.body


def test_a_generated_material_is_usable_as_it_is(daemon):
    material = daemon.post("/v1/materials", zip_of(texture_set())).json()["material"]
    maps = [value for field, value in material.items() if field.endswith("_map")]
    assert len(maps) == 4 and all(daemon.get("/v1/assets/" + each).body.startswith(b"DDS ") for each in maps)
    # BC7 may be a step off, and near black the sRGB curve leaves that a step.
    assert centre(daemon.post("/v1/render", showing_material(**material)).body) == pytest.approx((255, 0, 0), abs=2)


def test_suffixes_can_be_changed(daemon):
    query = urllib.parse.urlencode({"suffixes": '{"base_color": ["farbe"]}'})
    reply = daemon.post("/v1/materials?" + query, zip_of({"wand_farbe.png": png((1, 2, 3))}))
    assert "base_color_map" in reply.json()["material"]


@pytest.mark.parametrize("body", [b"", b"{}", zip_of(texture_set())[:300], zip_of({"a_Color.png": b"\x89PNG"})],
                         ids=["empty", "json", "truncated", "bad image"])
def test_a_bad_set_is_refused(daemon, body):
    problem(daemon.post("/v1/materials", body), 422)
    assert_renders(daemon)


def test_a_set_may_pass_body_bytes_but_not_the_quota():
    with Daemon("--limit", "body_bytes=100,store_bytes=100", "--queue", 0) as daemon:
        assert "store_bytes" in problem(daemon.post("/v1/materials", zip_of(texture_set())), 507)["detail"]
