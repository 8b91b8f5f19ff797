"""Under a memory cap: how soon input past each default limit is refused, and that large requests render or fail alone.

    cd tests && /usr/bin/python3 -m bench.limits

The cap is an RLIMIT_DATA, from which the daemon takes its budget. That binds each process apart, so the sum of their
resident memory is sampled too, and must stay under the cap.
"""

import argparse
import json
import pathlib
import resource
import sys
import threading
import time

from bench.lights import SIDE, lamps
from support.daemon import ROOT, Daemon
from support.oversized import black_png, data_uri, past_each_limit, textured
from support.service import assert_renders, worker_pid

MOST_SECONDS = 1


class Peak(threading.Thread):
    """Samples what some processes hold together."""

    def __init__(self, pids):
        super().__init__(daemon=True)
        self.files, self.mib = [pathlib.Path(f"/proc/{pid}/statm") for pid in pids], 0
        self.start()

    def run(self):
        while all(file.exists() for file in self.files):
            pages = sum(int(file.read_text().split()[1]) for file in self.files)
            self.mib = max(self.mib, pages * resource.getpagesize() >> 20)
            time.sleep(0.02)


def capped_daemon(mib):
    before = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (mib << 20, before[1]))
    try:
        return Daemon("--devices", "software")
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


def large_requests():
    """Yields a name, a request, and whether it must render."""
    showroom = json.loads((ROOT / "docs" / "examples" / "showroom.json").read_text())
    yield "4096 x 2304", {**showroom, "output": {"width": 4096, "height": 2304}}, False
    yield "a 16384 x 8192 map", textured(data_uri(black_png(16384, 8192))), False
    yield "a million lights", {"scene": {"objects": {"floor": {"shape": "plane", "size": SIDE}},
                                         "lights": {"all": lamps(1_000_000)}}}, True
    yield "1920 x 1080", {**showroom, "output": {"width": 1920, "height": 1080}}, True


def attempt(daemon, peak, name, path, body):
    body = json.dumps(body) if isinstance(body, dict) else body
    peak.mib, start = 0, time.perf_counter()
    reply = daemon.post(path, body)
    seconds = time.perf_counter() - start
    assert_renders(daemon)
    detail = "" if reply.status == 200 else reply.json()["detail"]
    print(f"{name:20} {reply.status} {seconds:6.2f} s {peak.mib:5} MiB  {detail[:100]}", flush=True)
    return reply.status, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cap", type=int, default=2048, help="in MiB; default: 2048")
    parser.add_argument("--refusals", action="store_true", help="leave out the large requests")
    args = parser.parse_args()
    failed = []
    with capped_daemon(args.cap) as daemon:
        peak = Peak([daemon.process.pid, worker_pid(daemon)])
        for name, path, body in past_each_limit(daemon.get("/v1/info").json()["limits"]):
            status, seconds = attempt(daemon, peak, name, path, body)
            if status != 413 or seconds > MOST_SECONDS or peak.mib > args.cap:
                failed.append(name)
        for name, request, must_render in [] if args.refusals else large_requests():
            status, _ = attempt(daemon, peak, name, "/v1/render", request)
            if status not in ([200] if must_render else [200, 413]) or peak.mib > args.cap:
                failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
