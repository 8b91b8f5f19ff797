"""Races glisk on a scene with a reference: its default picture against Cycles, its path tracer against a baseline."""

import io
import math
import statistics

from bench import ours, rivals, scoring
from support import bench
from support.daemon import BINARY
from support.scenes import changed

THUMBNAIL = 64, 36
BASELINE_PATHS, LADDER = 16, (2, 4, 8, 16, 32, 64)


def real(name, options):
    """An earlier daemon fills the driver's shader cache, so that the first request times bakes and not the compiler."""
    folder = options.folder
    request = ours.load(name, options.size, folder=folder)
    with bench.serving(options.devices, folder=folder, flags=ours.UNHURRIED) as daemon:
        bench.timed_request(daemon, ours.load(name, THUMBNAIL, folder=folder))
    with bench.serving(options.devices, folder=folder, flags=ours.UNHURRIED) as daemon:
        first, first_seconds = bench.timed_request(daemon, request)
        warm = bench.reseeded_requests(daemon, request, ours.WARM_REQUESTS)
    (options.out / f"{name}.glisk.png").write_bytes(first.body)
    return {"glisk": {"first_s": first_seconds, "frame_s": statistics.median(seconds for _, seconds in warm),
                      "flip": scoring.error(name, io.BytesIO(first.body), folder)},
            "cycles": rivals.measure(rivals.cycles, name, options, folder)}


def traced_pictures(binary, name, options, counts, enough=0):
    """The time and the error at each count of paths, until the error is at most `enough`. A picture of one path comes
    first, so that no time includes shaders, assets or trees."""
    folder, pictures = options.folder or bench.SCENES, []
    request = ours.load(name, options.size, {"/output/renderer": "reference"}, folder)
    with bench.serving(options.devices, folder=folder, binary=binary, flags=ours.UNHURRIED) as daemon:
        bench.timed_request(daemon, changed(request, {"/output/samples": 1, "/output/seed": 1}))
        for count in counts:
            reply, seconds = bench.timed_request(daemon, changed(request, {"/output/samples": count}))
            error = scoring.error(name, io.BytesIO(reply.body), folder)
            pictures.append({"samples": count, "seconds": seconds, "flip": error})
            if error <= enough:
                break
    return pictures


def seconds_to_reach(error, ladder):
    """Error falls as a power of time, so it is interpolated on logarithmic axes, between the last two pictures. If the
    first reaches it, or none does, the last picture's own time is given."""
    if len(ladder) < 2 or ladder[-1]["flip"] > error:
        return ladder[-1]["seconds"]
    before, after = ladder[-2:]
    share = math.log(before["flip"] / error) / math.log(before["flip"] / after["flip"])
    return before["seconds"] * (after["seconds"] / before["seconds"]) ** share


def path_tracer(name, options):
    [baseline] = traced_pictures(options.baseline, name, options, [BASELINE_PATHS])
    ladder = traced_pictures(BINARY, name, options, LADDER, baseline["flip"])
    return {"baseline": baseline, "ladder": ladder, "reached": ladder[-1]["flip"] <= baseline["flip"],
            "seconds": seconds_to_reach(baseline["flip"], ladder)}
