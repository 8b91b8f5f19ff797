"""Prints what lighting costs as lights grow in number but not in how many reach a pixel, and the memory of a million.

    cd tests && /usr/bin/python3 -m bench.lights
"""

import argparse
import json
import sys
import time

import numpy as np

from support import bench
from support.daemon import Daemon
from support.scenes import MATTE, changed, direct_only, floor, from_above, scene

SIDE = 10  # of the floor, in metres
REACH = 1.7  # in spacings: about eight lights reach each point of the floor
MOST_RATIO, MOST_MIB = 3, 2048


def lamps(count):
    """A jittered square of coloured lights, the same at any count but for its scale."""
    across, random = round(count ** 0.5), np.random.default_rng(0)
    spacing = SIDE / across
    cells = np.indices((across, 1, across)).reshape(3, -1).T + random.uniform(0.3, 0.7, (count, 3))
    return {"type": "points", "positions": (cells * spacing - [SIDE / 2, 0, SIDE / 2]).ravel().tolist(),
            "colors": random.uniform(0, 1, 3 * count).tolist(), "range": REACH * spacing, "intensity": spacing ** 2}


def lighting_ms(daemon, count):
    request = direct_only(scene({"floor": floor(MATTE, SIDE)}, from_above(0.7 * SIDE), lights={"all": lamps(count)},
                                size=(720, 720)))
    passes = daemon.render(changed(request, {"/output/repeat": 3}))["stats"]["passes"]
    return next(entry["min_ms"] for entry in passes if entry["name"] == "lighting")


def million(devices):
    """Seconds, and the peaks of the daemon and its worker, with every setting and limit at its default."""
    body = json.dumps({"scene": {"objects": {"floor": {"shape": "plane", "size": SIDE}, "ball": {"shape": "sphere"}},
                                 "lights": {"all": lamps(1_000_000)}}})
    with Daemon("--devices", devices) as daemon:
        start = time.perf_counter()
        daemon.render(body)
        return time.perf_counter() - start, *bench.peak_mib(daemon)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--devices", default="software", help="as for glisk serve; default: software")
    parser.add_argument("--rounds", type=int, default=6, help="turns of three frames each, of which the fastest counts")
    args = parser.parse_args()
    with bench.serving(args.devices) as daemon:
        rounds = [[lighting_ms(daemon, count) for count in (100, 10_000)] for _ in range(args.rounds)]
    few, many = np.min(rounds, 0)
    print(f"lighting: {few:.1f} ms for 100 lights, {many:.1f} ms for 10,000; ratio {many / few:.2f}", flush=True)
    seconds, front, worker = million(args.devices)
    print(f"a million lights: {seconds:.1f} s; peaks of {front:.0f} MiB in the daemon and {worker:.0f} in its worker")
    if many / few > MOST_RATIO or front + worker > MOST_MIB:
        sys.exit(f"the bars are a ratio of {MOST_RATIO} and {MOST_MIB} MiB")


if __name__ == "__main__":
    main()
