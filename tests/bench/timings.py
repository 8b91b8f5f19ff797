"""Checks that the reported pass times are truthful. Use an idle machine.

    cd tests && /usr/bin/python3 -m bench.timings

On each scene the passes must add up to the client's wall clock within 15%, with and without the bakes. Over a rough
floor, the `ssr` pass must take longer with each step up in `ssr.rays`.
"""

import argparse
import statistics
import sys

from support import bench
from support.scenes import changed

TOLERANCE = 0.15
RAYS = [1, 4, 16]


def measure(daemon, request, frames):
    """Each request's milliseconds by pass, and by the wall clock."""
    timed = bench.warm_requests(daemon, request, frames, {"Accept": "application/json"})
    return [({entry["name"]: entry["ms"] for entry in reply.json()["stats"]["passes"]}, seconds * 1000)
            for reply, seconds in timed]


def passes_add_up(daemon, args):
    print(f"{'passes / wall clock':20} {'warm':>6} {'cold':>6}")
    shares = []
    for name in args.names:
        request = bench.load(name, args.samples)
        for runs in (measure(daemon, request, args.frames),
                     measure(daemon, changed(request, {"/output/cache": False}), 1)):
            shares.append(statistics.median(sum(passes.values()) / wall for passes, wall in runs))
        print(f"{name:20} {shares[-2]:6.3f} {shares[-1]:6.3f}", flush=True)
    return all(abs(share - 1) <= TOLERANCE for share in shares)


def ssr_grows_with_rays(daemon, args):
    times = []
    for rays in RAYS:
        request = changed(bench.load("wet-floor", args.samples),
                          {"/scene/materials/floor/roughness": 0.3, "/shading_environment/ssr/rays": rays})
        times.append(statistics.median(passes["ssr"] for passes, _ in measure(daemon, request, args.frames)))
        print(f"ssr.rays {rays:2}: {times[-1]:8.1f} ms", flush=True)
    # A fifth is more than the noise of a median, and far less than four times the rays should cost.
    return all(more > 1.2 * fewer for fewer, more in zip(times, times[1:]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    bench.add_arguments(parser)
    args = parser.parse_args()
    with bench.serving(args.devices) as daemon:
        failed = [check.__name__ for check in (passes_add_up, ssr_grows_with_rays) if not check(daemon, args)]
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
