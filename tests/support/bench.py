"""What the benchmarks share: the scenes, a daemon that serves them, and timed warm requests."""

import contextlib
import itertools
import json
import pathlib
import re
import shutil
import time

from support.daemon import BINARY, ROOT, Daemon
from support.scenes import changed

SCENES = ROOT / "tests" / "fidelity" / "scenes"
NAMES = sorted(path.stem for path in SCENES.glob("*.json"))
_seeds = itertools.count(1)


def add_arguments(parser):
    parser.add_argument("names", nargs="*", metavar="SCENE", default=NAMES, help="default: all")
    parser.add_argument("--samples", type=int, help="default: glisk's own")
    parser.add_argument("--frames", type=int, default=5, help="warm requests to take the median of")
    parser.add_argument("--devices", default="software", help="as for glisk serve; default: software")


def load(name, samples, folder=SCENES):
    request = json.loads((folder / f"{name}.json").read_text())
    return changed(request, {"/output/samples": samples} if samples else {})


@contextlib.contextmanager
def serving(devices, env=None, folder=SCENES, binary=BINARY, flags=()):
    """A daemon whose library has the assets of a folder of scenes."""
    with Daemon("--devices", devices, *flags, env=env, binary=binary) as daemon:
        if (folder / "assets").is_dir():
            shutil.copytree(folder / "assets", daemon.library / "assets", copy_function=shutil.copyfile)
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


def process_ids(daemon):
    return daemon.process.pid, int(daemon.wait_for_log(r"worker (\d+) is ready").group(1))


def processor_seconds(daemon):
    """What the daemon and its worker have used so far, by their CPU-time clocks (clock_getcpuclockid in Linux)."""
    return sum(time.clock_gettime(~pid << 3 | 2) for pid in process_ids(daemon))


def peak_mib(daemon):
    """The most resident memory so far of the daemon, and of its worker."""
    statuses = (pathlib.Path(f"/proc/{pid}/status").read_text() for pid in process_ids(daemon))
    return [int(re.search(r"VmHWM:\s*(\d+)", status).group(1)) / 1024 for status in statuses]
