"""--server: the same files as the local command, and no upload or token that the user did not mean."""

import contextlib
import http.server
import json
import os
import threading

import pytest

from support.daemon import Daemon, run_glisk
from support.uploads import (TRIANGLE, asset_id, centre, files_in, gltf, png, showing_material, showing_model,
                             showing_sky, texture_set, with_probe, write_files, zip_of)

TOKEN = "not-for-other-eyes"


@pytest.fixture(scope="module")
def token_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("token") / "token"
    path.write_bytes(b"\xef\xbb\xbf" + TOKEN.encode() + b"\r\n")
    return path


@pytest.fixture(scope="module")
def guarded(token_file):
    with Daemon("--token-file", token_file) as running:
        yield running


@pytest.fixture
def remote(guarded, token_file, tmp_path):
    return lambda *words, url=guarded.url + "/": run_glisk(*words, "--server", url, "--token-file", token_file,
                                                           cwd=tmp_path)


@pytest.fixture
def both_ways(remote, tmp_path):
    """Runs a command here and on the daemon, with OUT as a fresh folder. Returns their files and output."""
    def run(*words):
        results = []
        for name, way in ("here", lambda *each: run_glisk(*each, cwd=tmp_path)), ("there", remote):
            (tmp_path / name).mkdir(exist_ok=True)
            done = way(*(word.replace("OUT", name) for word in words))
            assert done.returncode == 0, done.stderr
            results.append((files_in(tmp_path / name), done.stdout))
        assert results[0] == results[1]
        return results[0]
    return run


def uploads(daemon):
    """An upload makes a new file, even of an asset that is there already."""
    return {path.name: path.stat().st_ino for path in daemon.data_dir.glob("store/sha256/*")}


@contextlib.contextmanager
def fake_server(status, document, headers=()):
    """Answers every POST alike. Yields its URL and the paths that were asked for."""
    paths = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            paths.append(self.path)
            self.send_response(200 if self.path.startswith("/v1/assets") else status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(document).encode())

        do_GET = do_POST

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", paths
        finally:
            server.shutdown()


def test_render_uploads_what_is_missing_once(both_ways, remote, guarded, tmp_path):
    request = showing_model("models/boat/boat.gltf")
    request["scene"]["materials"] = {'a="b"/~': {"asset": "paints/blue.json"}}
    request["scene"]["objects"]["wall"] = {"shape": "box", "size": [9, 9, 1], "position": [0, 0, -1],
                                           "material": 'a="b"/~'}
    request["output"]["images"] = ["depth", "albedo"]
    write_files(tmp_path / "job", {
        "request.json": request, "models/boat/boat.gltf": gltf("./data/boat.bin", "../Sail%20%C3%A9.png"),
        "models/boat/data/boat.bin": TRIANGLE, "models/sail é.png": png((0, 255, 0)),
        "paints/blue.json": {"base_color_map": "maps/blue.png"}, "paints/maps/blue.png": png((0, 0, 255))})
    before = uploads(guarded)
    files, _ = both_ways("render", "job/request.json", "-o", "OUT/a.png", "--set", "/output/format/depth=exr")
    assert sorted(files) == ["a.albedo.png", "a.depth.exr"] and centre(files["a.albedo.png"]) == (0, 255, 0)
    after = uploads(guarded)
    assert len(after) == len(before) + 3
    os.utime(tmp_path / "job/models/boat/data/boat.bin", (1e9, 1e9))
    assert remote("render", "job/request.json", "-o", "b.png", "--stats", "stats.json").returncode == 0
    assert uploads(guarded) == after
    assert json.loads((tmp_path / "stats.json").read_text())["passes"]


def test_bake(both_ways, tmp_path):
    write_files(tmp_path, {"request.json": with_probe("hall & é")})
    files, _ = both_ways("bake", "request.json", "--probe", "hall & é", "-o", "OUT/hall.exr")
    assert files["hall.exr"].startswith(b"\x76\x2f\x31\x01")
    assert run_glisk("bake", "request.json", "-o", "hall.exr", cwd=tmp_path).returncode == 2


def test_inspect(both_ways, tmp_path):
    write_files(tmp_path, {"models/Boat.GLTF": gltf("boat.bin"), "models/boat.bin": TRIANGLE})
    _, output = both_ways("inspect", "models/Boat.GLTF")
    assert json.loads(output)["bounds"] == {"min": [-1, -1, 0], "max": [1, 2, 0]}


@pytest.mark.parametrize("source", ["set", "set.zip"])
def test_material(both_ways, tmp_path, source):
    images = {**texture_set(), "Tiles_hoehe.png": png((7, 7, 7))}
    write_files(tmp_path / "set", images)
    write_files(tmp_path, {"set.zip": zip_of(images), "suffixes.json": {"displacement": ["hoehe"]}})
    files, _ = both_ways("material", source, "-o", "OUT/new/tiles", "--suffixes", "suffixes.json")
    material = json.loads(files.pop("new/tiles/material.json"))
    del files["new/tiles/.glisk-material"]
    assert {"new/tiles/" + name for field, name in material.items() if field.endswith("_map")} == set(files)
    assert "displacement_map" in material


def test_material_overwrites_only_its_own_files(tmp_path):
    write_files(tmp_path, {"set/a_Color.png": png((1, 2, 3)), "mine/base_color.dds": b"mine"})
    for out, status in ("mine", 1), ("set", 0), ("set", 0):
        assert run_glisk("material", "set", "-o", out, cwd=tmp_path).returncode == status
    assert files_in(tmp_path / "mine") == {"base_color.dds": b"mine"}


def test_errors_name_the_local_file(remote, tmp_path):
    write_files(tmp_path, {"request.json": showing_sky("cut.png"), "cut.png": png((1, 2, 3))[:40]})
    for name in "cut.png", "absent.png":
        run = remote("render", "request.json", "-o", "out.png", "--set", "/shading_environment/global/map=" + name)
        assert run.returncode == 1 and name in run.stderr and "/global/map" in run.stderr
    assert not (tmp_path / "out.png").exists()


def test_a_path_that_is_not_here_is_left_to_the_library(remote, guarded, tmp_path):
    write_files(tmp_path, {"request.json": showing_sky("shared.png")})
    write_files(guarded.library, {"shared.png": png((255, 0, 0))})
    assert "library" in remote("render", "request.json", "-o", "out.png").stderr
    assert centre((tmp_path / "out.png").read_bytes()) == (255, 0, 0)


STRANGERS = {
    "parent": lambda top: showing_sky("../job-private/photo.png"),
    "absolute": lambda top: showing_sky(f"{top}/job-private/photo.png"),
    "link": lambda top: showing_sky("link.png"),
    "link named like a --set value": lambda top: showing_sky("agx"),
    "hidden": lambda top: showing_sky(".keys/photo.png"),
    "model": lambda top: showing_model("model.gltf"),
    "material": lambda top: showing_material(asset="paint.json"),
}


@pytest.mark.parametrize("kind", STRANGERS)
def test_a_strangers_file_cannot_have_other_folders_uploaded(remote, tmp_path, kind):
    write_files(tmp_path, {
        "job-private/photo.png": png((4, 5, 6)), "job/.keys/photo.png": png((4, 5, 6)),
        "job/model.gltf": gltf("../job-private/photo.png"), "job/paint.json": {"normal_map": "link.png"},
        "job/request.json": STRANGERS[kind](tmp_path)})
    for link in "link.png", "agx":
        (tmp_path / "job" / link).symlink_to("../job-private/photo.png")
    with fake_server(500, {}) as (url, paths):
        run = remote("render", "job/request.json", "-o", "out.png", "--set", "/shading_environment/tonemap=agx",
                     url=url)
    assert run.returncode == 1 and "--upload-from" in run.stderr and not paths


def test_a_set_cannot_have_other_folders_uploaded(remote, tmp_path):
    write_files(tmp_path, {"photo.png": png((4, 5, 6)), "set/a_Roughness.png": png((0, 0, 0))})
    (tmp_path / "set" / "a_Color.png").symlink_to("../photo.png")
    assert "--upload-from" in remote("material", "set", "-o", "out").stderr
    assert remote("material", "set", "-o", "out", "--upload-from", ".").returncode == 0


def test_the_user_can_allow_other_folders(remote, tmp_path):
    write_files(tmp_path, {"models/boat.gltf": gltf("boat.bin"), "models/boat.bin": TRIANGLE, "models/a.png": png(0),
                           "job/request.json": showing_model("../models/boat.gltf")})
    render = "render", "job/request.json", "-o", "out.png"
    typed = "--set", "/scene/objects/thing/asset=../models/boat.gltf"
    assert remote(*render, "--upload-from", "models").returncode == 0
    assert remote(*render, *typed).returncode == 0
    untyped = "--set", '/shading_environment/global={"map": "../models/a.png"}'
    assert "--upload-from" in remote(*render, *typed, *untyped).stderr


def test_the_token_follows_no_redirect_and_is_never_shown(remote, guarded, tmp_path):
    write_files(tmp_path, {"request.json": {}})
    with fake_server(200, {}) as (elsewhere, reached), fake_server(307, {}, [("Location", elsewhere)]) as (url, _):
        run = remote("inspect", "request.json", url=url)
    assert run.returncode == 1 and "redirect" in run.stderr and not reached
    with fake_server(401, {"detail": f"Bearer {TOKEN} is wrong"}) as (url, _):
        run = remote("inspect", "request.json", url=url)
    assert run.returncode == 1 and "is wrong" in run.stderr and TOKEN not in run.stderr
    run = remote("inspect", "request.json", url=guarded.url.replace("//", f"//me:{TOKEN}@"))
    assert run.returncode == 1 and TOKEN not in run.stderr
    assert "--token-file" in run_glisk("inspect", "request.json", "--server", guarded.url, cwd=tmp_path).stderr


def test_a_server_chooses_neither_uploads_nor_file_names(remote, tmp_path):
    write_files(tmp_path, {"request.json": showing_sky("sky.png"), "sky.png": png(1), "other.png": png(2)})
    answers = [(422, {"detail": "absent", "missing": ["other.png", asset_id(png(2))]}, 1),
               (422, {"detail": "absent", "missing": [asset_id(png(1))]}, 7),
               (200, {"images": {"color": "", "/../made": ""}, "stats": {}}, 1)]
    for status, document, calls in answers:
        with fake_server(status, document) as (url, paths):
            assert remote("render", "request.json", "-o", "out.png", url=url).returncode == 1
        assert len(paths) == calls
    assert sorted(files_in(tmp_path)) == ["other.png", "request.json", "sky.png"]
