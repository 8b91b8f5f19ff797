"""Sends sweeps to a daemon, and reads their lines."""

import base64
import json
import math

from support.scenes import Result, ball, changed, floor, matte, scene


class Stream:
    """A sweep under way. Iterating gives its lines as they come, and leaving the `with` hangs up."""

    def __init__(self, daemon, document):
        self._connection = daemon.connect()
        self._connection.request("POST", "/v1/sweep", json.dumps(document))
        self._response = self._connection.getresponse()
        assert self._response.status == 200, self._response.read()
        assert self._response.headers["Content-Type"] == "application/x-ndjson"

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._response.close()
        self._connection.close()

    def __iter__(self):
        return self

    def __next__(self):
        def refuse(word):
            raise AssertionError(f"{word} is not JSON")
        return json.loads(next(self._response), parse_constant=refuse)


def run(daemon, document):
    """The points of a sweep that must come to its end, by rising index, and its last line."""
    with Stream(daemon, document) as stream:
        *points, last = stream
    assert last["done"] is True and last["count"] == len(points)
    assert last["failed"] == sum(point["status"] == "error" for point in points)
    return sorted(points, key=lambda point: point["index"]), last


def front_of(figures):
    """The Pareto front of a list of (cost, error), as the guide defines it: the indices, by falling error."""
    def is_cheaper(cost, other):
        return cost * 1.25 + 0.5 < other
    front, bound = [], math.inf
    for error in sorted({error for _, error in figures}):
        closer = min((cost for cost, other in figures if other < error), default=math.inf)
        costs = {index: cost for index, (cost, other) in enumerate(figures) if other == error and cost < closer}
        if costs and is_cheaper(min(costs.values()), bound):
            bound = min(costs.values())
            front[:0] = [index for index, cost in costs.items() if not is_cheaper(bound, cost)]
    return front


def picture(point, name="color"):
    return base64.b64decode(point["images"][name])


def ball_on_floor(size=(32, 24)):
    """A small lit scene, without probes or SSR."""
    return scene({"floor": floor({"base_color": [0.6, 0.6, 0.6], "roughness": 0.2}, 6),
                  "ball": ball(matte([0.8, 0.2, 0.1]), (0, 1, 0))},
                 {"position": [0, 2, 5], "target": [0, 0.5, 0]}, sky=0.4, size=size,
                 lights={"sun": {"type": "directional", "direction": [-1, -2, -1], "intensity": 2}}) | {
        "shading_environment": {"global": {"color": [0.4] * 3}, "probes": {"enabled": False},
                                "ssr": {"enabled": False}}}


def sequence(daemon, request, frames, *names, format="exr"):
    """Renders one frame for each set of edits."""
    base = changed(request, {"/output/images": list(names or ["color"]), "/output/format": format})
    reply = daemon.post("/v1/sweep", {"base": base, "variants": frames, "temporal": True})
    assert reply.status == 200, reply.body
    lines = [json.loads(line) for line in reply.body.splitlines()][:-1]
    assert [(line["index"], line["status"]) for line in lines] == [(i, "ok") for i in range(len(frames))]
    return [Result({name: base64.b64decode(text) for name, text in line["images"].items()}, line["stats"])
            for line in lines]
