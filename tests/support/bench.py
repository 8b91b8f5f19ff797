"""What the benchmarks share: the scenes, a daemon that serves them, and timed warm requests."""

import contextlib
import itertools
import json
import shutil
import time

from support.daemon import ROOT, Daemon
from support.scenes import changed

SCENES = ROOT / "tests" / "fidelity" / "scenes"
NAMES = ["cornell-metal", "ice-hall", "lights", "material-grid", "roughness-panels", "two-rooms", "wet-floor"]
_seeds = itertools.count(1)


def add_arguments(parser):
    parser.add_argument("names", nargs="*", metavar="SCENE", default=NAMES, help=f"default: {' '.join(NAMES)}")
    parser.add_argument("--samples", type=int, help="default: glisk's own")
    parser.add_argument("--frames", type=int, default=5, help="warm requests to take the median of")
    parser.add_argument("--devices", default="software", help="as for glisk serve; default: software")


def load(name, samples):
    request = json.loads((SCENES / f"{name}.json").read_text())
    return changed(request, {"/output/samples": samples} if samples else {})


@contextlib.contextmanager
def serving(devices):
    with Daemon("--devices", devices) as daemon:
        shutil.copytree(SCENES / "assets", daemon.library / "assets")
        yield daemon


def warm_requests(daemon, request, count, headers=None):
    """The reply and wall-clock seconds of `count` requests, each with a new seed, after one that does the bakes."""
    timed = []
    for seed in itertools.islice(_seeds, count + 1):
        body = json.dumps(changed(request, {"/output/seed": seed}))
        start = time.perf_counter()
        reply = daemon.post("/v1/render", body, headers)
        timed.append((reply, time.perf_counter() - start))
        assert reply.status == 200, reply.body
    return timed[1:]
