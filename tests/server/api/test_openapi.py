"""/v1/openapi.json against the route table, the parsers and real replies."""

import json
import re

import jsonschema
import pytest

from support.daemon import ROOT
from support.every_field import model
from support.scenes import changed
from support.service import problem, tiny


@pytest.fixture(scope="module")
def document(daemon):
    return daemon.get("/v1/openapi.json").json()


def faults(document, schema, value):
    validator = jsonschema.Draft202012Validator({**schema, "components": document["components"]})
    return [error.message for error in validator.iter_errors(value)]


def sweep_faults(document, sweep):
    return faults(document, {"$ref": "#/components/schemas/Sweep"}, sweep)


def follow(document, item):
    for key in item["$ref"].split("/")[1:]:
        document = document[key]
    return document


def test_it_has_exactly_the_routes(daemon, document):
    routes = problem(daemon.get("/nothing"), 404)["detail"].partition("the calls are ")[2].split(", ")
    described = [f"{method.upper()} {path.replace('{id}', '*')}"
                 for path, methods in document["paths"].items() for method in methods if method != "head"]
    assert sorted(described) == sorted(routes)


def test_its_schemas_are_sound_and_the_request_is_the_field_table(daemon, document):
    assert document["openapi"] == "3.1.0" and document["info"]["version"] == daemon.get("/v1/info").json()["version"]
    assert document["components"]["schemas"]["Request"] == daemon.get("/v1/schema").json()
    for schema in document["components"]["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(schema)
    for reference in re.findall(r'"\$ref": "([^"]+)"', json.dumps(document)):
        assert follow(document, {"$ref": reference})


@pytest.mark.parametrize("method, path, body", [
    ("post", "/v1/render", tiny(repeat=2)), ("post", "/v1/render", "{"), ("post", "/v1/render", {"scen": {}}),
    ("post", "/v1/sweep", {"base": tiny(), "grid": {"/output/width": [4, -1]}}), ("post", "/v1/assets", "text"),
    ("post", "/v1/inspect", tiny()), ("get", "/v1/info", None), ("get", "/healthz", None), ("get", "/readyz", None)])
def test_replies_are_as_described(daemon, document, method, path, body):
    reply = daemon.request(method.upper(), path, body, {"Accept": "application/json"})
    response = document["paths"][path][method]["responses"][str(reply.status)]
    response = follow(document, response) if "$ref" in response else response
    schema = response["content"][reply.headers["Content-Type"]]["schema"]
    assert all(header in reply.headers for header in response["headers"])
    assert [faults(document, schema, json.loads(line)) for line in reply.body.splitlines()] in ([[]], [[], [], []])


def closed(schema):
    """A copy that refuses members which it does not describe."""
    if not isinstance(schema, dict):
        return schema
    copy = {key: closed(value) for key, value in schema.items()}
    return {"additionalProperties": False, **copy} if "properties" in schema else copy


def test_every_member_of_stats_and_of_an_inspection_is_described(daemon, document):
    strict = closed(document)
    full = changed(model(0).request({}, size=(8, 8)), {
        "/scene/objects/m/label": "whole", "/scene/objects/m/nodes": {"#1": {"label": "part"}},
        "/output/images": ["node_id", "motion"], "/output/annotations": True, "/output/repeat": 2})
    flat = changed(tiny(renderer="reference", samples=1), {"/scene/camera": {"orthographic_height": 1}})
    answers = [daemon.render(request)["stats"] for request in (full, flat)]
    assert [faults(strict, {"$ref": "#/components/schemas/Stats"}, stats) for stats in answers] == [[], []]
    assert {*answers[0], *answers[1]} == set(document["components"]["schemas"]["Stats"]["properties"])

    placed = changed(full, {"/scene/screens/s": {}, "/shading_environment/probes": {}, "/scene/probes": {
        "ball": {"position": [0, 0, 9], "radius": 1}, "box": {"min": [8, 8, 8], "max": [9, 9, 9]}}})
    inspection = daemon.post("/v1/inspect", placed).json()
    assert faults(strict, {"$ref": "#/components/schemas/Inspection"}, inspection) == []
    assert set(inspection) == set(document["components"]["schemas"]["Inspection"]["properties"])


def test_the_sweep_schema_has_the_keys_of_the_parser(document):
    source = (ROOT / "renderer/sweep/sweep.c").read_text()
    keys = re.findall(r'"([^"]+)"', re.search(r'KEYS\(("base"[^)]+)\)', source).group(1))
    assert sorted(document["components"]["schemas"]["Sweep"]["properties"]) == sorted(keys)


@pytest.mark.parametrize("sound, part", [
    (True, {"variants": [{"/output/seed": 1}], "indices": [0], "images": False}),
    (True, {"grid": {"/scene/camera/position": {"from": [0, 1, 4], "to": [4, 1, 0], "steps": 2}}, "temporal": True}),
    (True, {"random": {"count": 1, "seed": 3, "values": {"/scene/time": {"log_uniform": [1, 2]}}}}),
    (False, {"variants": []}), (False, {"grid": {"/output/seed": []}}), (False, {"grids": {}}),
    (False, {"grid": {"/scene/time": {"from": 0, "to": 1}}}), (False, {"random": {"seed": 1}}),
    (False, {"random": {"count": 1, "values": {"/scene/time": {"uniform": [0, 1], "choice": [0]}}}})])
def test_the_sweep_schema_agrees_with_the_parser(daemon, document, sound, part):
    sweep = {"base": tiny(), **part}
    assert daemon.post("/v1/sweep", sweep).status == (200 if sound else 422)
    assert (sweep_faults(document, sweep) == []) == sound
