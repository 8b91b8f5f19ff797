"""Scores default renders of tests/fidelity/scenes against their path-traced references and the peers' errors."""

import io
import json
import statistics

from support import bench, flip
from support.scenes import changed

REFERENCES = bench.SCENES / "reference"
PEERS = json.loads((REFERENCES / "peers.json").read_text())
NAMES = bench.NAMES
MOST_MEAN_RATIO, MOST_WORST_RATIO = 0.5, 0.9


def error(daemon, name, edits=None):
    """The mean FLIP error of a scene, rendered by a daemon from `bench.serving`."""
    reply = daemon.post("/v1/render", changed(bench.load(name, None), edits or {}))
    assert reply.status == 200, reply.body
    return flip.error_map(REFERENCES / f"{name}.png", io.BytesIO(reply.body)).mean()


def best_peer(name):
    """The peer that comes closest on this scene, and its error."""
    return min(PEERS[name].items(), key=lambda item: item[1])


def mean_ratio(errors):
    return statistics.mean(errors.values()) / statistics.mean(best_peer(name)[1] for name in errors)


def worst_ratio(errors):
    return max(value / best_peer(name)[1] for name, value in errors.items())
