"""POST /v1/render and the calls that describe the daemon: the shape of good answers, and of refusals."""

import base64
import concurrent.futures
import io
import json
import re

import pytest
from PIL import Image

from support.daemon import Daemon, Reply, run_glisk
from support.service import assert_renders, assert_tiny_png, problem, tiny

EXR_MAGIC = b"\x76\x2f\x31\x01"


@pytest.mark.parametrize("content_type", ["application/json", "application/x-www-form-urlencoded", "text/plain"])
def test_json_is_read_whatever_its_content_type(daemon, content_type):
    assert_renders(daemon, {"Content-Type": content_type})


def test_only_the_pass_that_first_uses_a_shader_says_that_it_compiled():
    request = tiny(images=["normal"])
    with Daemon() as daemon:
        first, second = (daemon.post("/v1/render", request, {"Accept": "application/json"}) for _ in range(2))
    assert "output" in [entry["name"] for entry in first.json()["stats"]["passes"] if entry.get("compiled")]
    assert re.search(r'output;dur=[\d.]+;desc="compiled"', first.headers["Server-Timing"])
    assert not any("compiled" in entry for entry in second.json()["stats"]["passes"])


def test_a_body_may_be_chunked_and_saved_on_windows(daemon):
    text = b"\xef\xbb\xbf" + json.dumps(tiny(), indent=1).replace("\n", "\r\n").encode()
    assert_tiny_png(daemon.post("/v1/render", (text[i:i + 7] for i in range(0, len(text), 7))).body)


@pytest.mark.parametrize("accept, expected", [
    ("*/*", "image/png"),
    ("application/json", "application/json"),
    ("text/plain, Application/JSON, */*", "application/json"),
    ("image/png, application/json;q=0.5", "image/png"),
    ("application/json;q=0", "image/png"),
])
def test_accept_chooses_the_reply(daemon, accept, expected):
    assert daemon.post("/v1/render", tiny(), {"Accept": accept}).headers["Content-Type"] == expected


def test_one_exr_has_its_own_content_type(daemon):
    reply = daemon.post("/v1/render", tiny(format="exr"))
    assert reply.headers["Content-Type"] == "image/x-exr"
    assert reply.body.startswith(EXR_MAGIC)


def test_several_images_come_as_json(daemon):
    images = daemon.post("/v1/render", tiny(images=["depth", "color"], format={"depth": "exr"})).json()["images"]
    assert list(images) == ["depth", "color"]
    assert base64.b64decode(images["depth"], validate=True).startswith(EXR_MAGIC)
    assert_tiny_png(base64.b64decode(images["color"], validate=True))


def test_server_timing_and_stats_list_the_same_passes(daemon):
    reply = daemon.post("/v1/render", tiny(cache=False), {"Accept": "application/json"})
    stats = reply.json()["stats"]
    assert {"device", "reflection_sources", "camera", "object_ids", "warnings"} <= set(stats)
    entries = [re.fullmatch(r'(\w+);dur=([\d.]+)(?:(;desc="cached")|;desc="compiled")?', entry)
               for entry in reply.headers["Server-Timing"].split(", ")]
    times = {each["name"]: each["ms"] for each in stats["passes"]}
    assert len(times) == len(entries) and {"parse", "encode"} <= set(times)
    assert {entry[1]: float(entry[2]) for entry in entries} == pytest.approx(times, abs=0.0011)
    assert min(times.values()) >= 0 and 0 <= stats["queue_ms"] <= stats["total_ms"]


def test_with_repeat_every_pass_has_a_spread(daemon):
    for each in daemon.render(tiny(repeat=3))["stats"]["passes"]:
        assert each["min_ms"] <= each["median_ms"] <= each["p95_ms"] <= each["max_ms"], each


def test_each_of_many_clients_gets_its_own_picture():
    def width_of(width):
        return Image.open(io.BytesIO(daemon.post("/v1/render", tiny(width=width)).body)).width

    with Daemon("--devices", "0,0") as daemon, concurrent.futures.ThreadPoolExecutor(8) as clients:
        assert list(clients.map(width_of, range(1, 33))) == list(range(1, 33))


def test_a_connection_is_kept_through_good_and_bad_requests(daemon):
    connection = daemon.connect()
    connection.connect()
    first = connection.sock
    for body, status in [(json.dumps(tiny()), 200), ("{", 400), (json.dumps(tiny()), 200)]:
        connection.request("POST", "/v1/render", body)
        assert Reply.read(connection).status == status
    assert connection.sock is first


@pytest.mark.parametrize("body, status, pointer, words", [
    ("", 400, "", "line 1"),
    ('{\n  "scene": nope}', 400, "", "line 2"),
    ("{} trailing", 400, "", "column 4"),
    (b'{"scene": {"objects": {"\xff": {}}}}', 400, "", "UTF-8"),
    ("[]", 422, "", "object"),
    ({"output": {"widht": 8}}, 422, "/output/widht", '"width"'),
    ('{"output": {"width": 8, "width": 9}}', 422, "/output/width", ""),
    ({"output": {"width": "8"}}, 422, "/output/width", ""),
    ('{"shading_environment": {"exposure": 1e999}}', 422, "/shading_environment/exposure", ""),
    ({"scene": {"materials": {"a/b": {"roughness": 2}}}}, 422, "/scene/materials/a~1b/roughness", ""),
    ({"scene": {"objects": {"a": {"shape": "box", "material": "gold"}}}}, 422, "/scene/objects/a/material", "gold"),
    ({"shading_environment": {"global": {"map": "../log"}}}, 422, "/shading_environment/global/map", ""),
    ({"output": {"samples": 100000}}, 413, "/output/samples", "limit"),
])
def test_bad_input_is_refused_and_the_next_request_works(daemon, body, status, pointer, words):
    refusal = problem(daemon.post("/v1/render", body), status)
    assert refusal["pointer"] == pointer
    assert words in refusal["detail"]
    assert_renders(daemon)


def test_absent_assets_are_listed(daemon):
    refusal = problem(daemon.post("/v1/render", {"shading_environment": {"global": {"map": "no such é.hdr"}}}), 422)
    assert refusal["missing"] == ["no such é.hdr"]
    assert_renders(daemon)


def test_unknown_paths_and_methods(daemon):
    assert "/v1/render" in problem(daemon.get("/v1/%ff%0a"), 404)["detail"]
    problem(daemon.post("/v2/render", tiny()), 404)
    for method, path, allowed in [("GET", "/v1/render", "POST"), ("DELETE", "/v1/info", "GET, HEAD")]:
        reply = daemon.request(method, path)
        problem(reply, 405)
        assert reply.headers["Allow"] == allowed
    assert daemon.request("HEAD", "/healthz").status == 200


def test_info_and_schema_agree_with_the_command_line(daemon):
    info = daemon.get("/v1/info").json()
    assert run_glisk("--version").stdout == f"glisk {info['version']}\n"
    assert info["devices"][0]["name"] in run_glisk("devices").stdout
    assert daemon.get("/v1/schema").json() == json.loads(run_glisk("schema").stdout)


class TestLimits:
    @pytest.fixture(scope="class")
    def limited(self):
        with Daemon("--limit", "body_bytes=1000", env={"GLISK_LIMIT": "pixels=48,json_values=50"}) as running:
            yield running

    def test_info_states_them(self, limited):
        limits = limited.get("/v1/info").json()["limits"]
        assert (limits["body_bytes"], limits["pixels"], limits["json_values"]) == (1000, 48, 50)

    @pytest.mark.parametrize("chunked", [False, True])
    @pytest.mark.parametrize("size, status", [(1000, 200), (1001, 413), (30_000_000, 413)])
    def test_body_bytes(self, limited, size, status, chunked):
        body = json.dumps(tiny()).ljust(size).encode()
        reply = limited.post("/v1/render", iter([body]) if chunked else body)
        assert reply.status == status
        assert status == 200 or "body_bytes" in problem(reply, 413)["detail"]
        assert_renders(limited)

    @pytest.mark.parametrize("headers", [{}, {"Expect": "100-continue"}])
    def test_a_declared_size_is_refused_before_any_body_is_sent(self, limited, headers):
        problem(limited.post("/v1/render", None, {"Content-Length": str(1 << 40), **headers}), 413)

    def test_pixels_and_values(self, limited):
        assert "pixels" in problem(limited.post("/v1/render", tiny(height=7)), 413)["detail"]
        assert "json_values" in problem(limited.post("/v1/render", {"scene": [0] * 60}), 413)["detail"]
