"""What the benchmarks share: the scenes, a daemon that serves them, and timed warm requests."""

import contextlib
import itertools
import json
import pathlib
import re
import shutil
import time

from support.daemon import ROOT, Daemon
from support.scenes import changed

SCENES = ROOT / "tests" / "fidelity" / "scenes"
NAMES = sorted(path.stem for path in SCENES.glob("*.json"))
_seeds = itertools.count(1)


def add_arguments(parser):
    parser.add_argument("names", nargs="*", metavar="SCENE", default=NAMES, help="default: all")
    parser.add_argument("--samples", type=int, help="default: glisk's own")
    parser.add_argument("--frames", type=int, default=5, help="warm requests to take the median of")
    parser.add_argument("--devices", default="software", help="as for glisk serve; default: software")


def load(name, samples):
    request = json.loads((SCENES / f"{name}.json").read_text())
    return changed(request, {"/output/samples": samples} if samples else {})


@contextlib.contextmanager
def serving(devices, env=None):
    with Daemon("--devices", devices, env=env) as daemon:
        shutil.copytree(SCENES / "assets", daemon.library / "assets")
        yield daemon


def timed_request(daemon, request, headers=None):
    """The reply and the client's wall-clock seconds, from connecting to the last byte."""
    body = json.dumps(request)
    start = time.perf_counter()
    reply = daemon.post("/v1/render", body, headers)
    seconds = time.perf_counter() - start
    assert reply.status == 200, reply.body
    return reply, seconds


def reseeded_requests(daemon, request, count, headers=None):
    """`timed_request` for each of `count` new seeds, so that every per-view pass runs."""
    return [timed_request(daemon, changed(request, {"/output/seed": seed}), headers)
            for seed in itertools.islice(_seeds, count)]


def warm_requests(daemon, request, count, headers=None):
    """`reseeded_requests`, after one that does the bakes."""
    return reseeded_requests(daemon, request, count + 1, headers)[1:]


def peak_mib(daemon):
    """The most resident memory so far of the daemon, and of its worker."""
    pids = daemon.process.pid, daemon.wait_for_log(r"worker (\d+) is ready").group(1)
    statuses = (pathlib.Path(f"/proc/{pid}/status").read_text() for pid in pids)
    return [int(re.search(r"VmHWM:\s*(\d+)", status).group(1)) / 1024 for status in statuses]
