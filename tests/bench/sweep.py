"""Times a sweep of 50 exposures against one warm request, at 640x360 and default quality. Use an idle machine.

    cd tests && /usr/bin/python3 -m bench.sweep

Each sweep has a new seed, so its time includes rendering the picture once, and sending all 50 PNG files.
"""

import argparse
import json
import statistics
import sys
import time

from support import bench
from support.scenes import changed

EXPOSURES = {"/shading_environment/exposure": {"from": -2, "to": 2, "steps": 50}}


def sweep_seconds(daemon, request, seed):
    body = json.dumps({"base": changed(request, {"/output/seed": seed}), "grid": EXPOSURES})
    start = time.perf_counter()
    reply = daemon.post("/v1/sweep", body)
    seconds = time.perf_counter() - start
    assert json.loads(reply.body.splitlines()[-1]) == {"done": True, "count": 50, "failed": 0, "pareto": []}
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    bench.add_arguments(parser)
    parser.add_argument("--at-most", type=float, default=5, help="fail if a scene's ratio is above this; default: 5")
    arguments = parser.parse_args()
    ratios = []
    with bench.serving(arguments.devices) as daemon:
        for name in arguments.names:
            request = changed(bench.load(name, arguments.samples), {"/output/width": 640, "/output/height": 360})
            warm = statistics.median(seconds for _, seconds in bench.warm_requests(daemon, request, arguments.frames))
            swept = statistics.median(sweep_seconds(daemon, request, 10 ** 6 + i) for i in range(arguments.frames))
            ratios.append(swept / warm)
            print(f"{name:18} warm {warm * 1000:7.0f} ms   50 exposures {swept * 1000:7.0f} ms   "
                  f"ratio {ratios[-1]:.2f}", flush=True)
    return max(ratios) > arguments.at_most


if __name__ == "__main__":
    sys.exit(main())
