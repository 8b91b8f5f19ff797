"""No path, link, zip entry or URI leads the daemon to a file outside its library. Each file outside is a valid one, so
that reading it would give a picture."""

import pytest

from support.service import problem
from support.uploads import (TRIANGLE, centre, gltf, png, showing_material, showing_model, texture_set, upload,
                             write_files, zip_of)


@pytest.fixture(scope="module")
def outside(daemon):
    """The folder that holds the library."""
    top = daemon.library.parent
    write_files(top, {"out.bin": TRIANGLE, "out.png": png((255, 0, 0))})
    write_files(daemon.library, {"in.bin": TRIANGLE, "in é.png": png((0, 255, 0)), "kit/empty": b""})
    (daemon.library / "kit" / "link.bin").symlink_to(top / "out.bin")
    (daemon.library / "kit" / "up").symlink_to("../..")
    return top


def refusal(daemon, request):
    return problem(daemon.post("/v1/render", request), 422)["detail"]


def test_references_may_climb_within_the_library(daemon, outside):
    write_files(daemon.library, {"kit/good.gltf": gltf("../in.bin", "../in%20%C3%A9.png"),
                                 "kit/good.json": {"base_color_map": "../in é.png"}})
    for request in showing_model("kit/good.gltf"), showing_material(asset="kit/good.json"):
        assert centre(daemon.post("/v1/render", request).body) == (0, 255, 0)


@pytest.mark.parametrize("uri", ["../../out.bin", "%2E%2E%2F%2e%2e/out.bin", "..\\..\\out.bin", "link.bin",
                                 "up/out.bin", "{}/out.bin", "file://{}/out.bin"])
def test_a_models_uri_stays_inside(daemon, outside, uri):
    write_files(daemon.library, {"kit/bad.gltf": gltf(uri.format(outside))})
    assert ".bin" in refusal(daemon, showing_model("kit/bad.gltf"))


@pytest.mark.parametrize("path", ["../../out.png", "up/out.png", "{}/out.png"])
def test_a_material_files_map_stays_inside(daemon, outside, path):
    write_files(daemon.library, {"kit/bad.json": {"base_color_map": path.format(outside)}})
    assert "out.png" in refusal(daemon, showing_material(asset="kit/bad.json"))


def test_an_uploaded_file_has_no_neighbours(daemon, outside):
    assert "zip" in refusal(daemon, showing_model(upload(daemon, gltf("in.bin"))))
    assert "in é.png" in refusal(daemon, showing_material(asset=upload(daemon, '{"normal_map": "in é.png"}'.encode())))


@pytest.mark.parametrize("uri", ["in.bin", "../in.bin", "../out.bin"])
def test_a_zips_model_stays_in_its_archive(daemon, outside, uri):
    write_files(daemon.library, {"bad.zip": zip_of({"model.gltf": gltf(uri)})})
    assert ".bin" in refusal(daemon, showing_model("bad.zip"))


@pytest.mark.parametrize("name", ["../made_Metalness.png", "{}/made_Metalness.png"])
def test_a_zips_entry_is_never_written(daemon, outside, name):
    archive = zip_of({**texture_set(), name.format(outside): png((0, 0, 0))})
    assert "made_Metalness.png" in problem(daemon.post("/v1/materials", archive), 422)["detail"]
    assert not list(outside.rglob("made_*"))
