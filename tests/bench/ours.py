"""Measures glisk over HTTP: its settings on a scene, its start, and large pictures."""

import io
import re
import statistics
import tempfile
import time

from bench import libpng, scoring
from support import bench
from support.scenes import changed

WARM_REQUESTS, ONE_SAMPLE_REQUESTS, LIBPNG_RUNS = 3, 11, 3
UNHURRIED = "--timeout", 3600
OUTSIDE_STEPS = "parse", "transfer"  # listed with the passes, but part of JSON and the hand-over


def load(name, size, edits=None, folder=bench.SCENES):
    sized = {"/output/width": size[0], "/output/height": size[1]}
    return changed(bench.load(name, None, folder), {**sized, **(edits or {})})


def step_seconds(reply):
    entries = re.findall(r"(\w+);dur=([\d.]+)", reply.headers["Server-Timing"])
    return {name: float(ms) / 1000 for name, ms in entries}


def outside_seconds(reply, seconds):
    return seconds - sum(spent for name, spent in step_seconds(reply).items() if name not in OUTSIDE_STEPS)


def encoding(replies):
    """Our encoder's wall-clock time, and libpng's processor time for the pixels of the last reply."""
    theirs = [libpng.write(io.BytesIO(replies[-1].body)) for _ in range(LIBPNG_RUNS)]
    return {"seconds": statistics.median(step_seconds(reply)["encode"] for reply in replies),
            "bytes": len(replies[-1].body),
            "libpng_s": statistics.median(seconds for seconds, _ in theirs), "libpng_bytes": theirs[0][1]}


def measure_setting(daemon, name, request, count):
    """The first request has seed 0, as in the tests, and is the one that is scored."""
    first, first_seconds = bench.timed_request(daemon, request)
    warm = bench.reseeded_requests(daemon, request, count)
    steps = [step_seconds(reply) for reply, _ in warm]
    return {"first_s": first_seconds, "frame_s": statistics.median(seconds for _, seconds in warm),
            "outside_s": statistics.median(outside_seconds(*timed) for timed in warm),
            "steps": {step: statistics.median(each[step] for each in steps) for step in steps[0]},
            "encoding": encoding([reply for reply, _ in warm]), "flip": scoring.error(name, io.BytesIO(first.body))}


def raster(name, options):
    """An earlier daemon fills the driver's shader cache, so that the first request times bakes and not the compiler."""
    default, single = load(name, options.size), load(name, options.size, {"/output/samples": 1})
    with bench.serving(options.devices) as daemon:
        bench.timed_request(daemon, default)
    start = time.perf_counter()
    with bench.serving(options.devices) as daemon:
        return {"ready_s": time.perf_counter() - start,
                "settings": {"default": measure_setting(daemon, name, default, WARM_REQUESTS),
                             "1 sample": measure_setting(daemon, name, single, ONE_SAMPLE_REQUESTS)}}


def start(name, options):
    """Until ready, and the first request, with an empty shader cache and then with what that run left in it."""
    found = {}
    with tempfile.TemporaryDirectory() as cache:
        env = {"MESA_SHADER_CACHE_DIR": cache, "__GL_SHADER_DISK_CACHE_PATH": cache}
        for state in ("empty", "warm"):
            began = time.perf_counter()
            with bench.serving(options.devices, env) as daemon:
                found[state] = {"ready_s": time.perf_counter() - began,
                                "first_s": bench.timed_request(daemon, load(name, options.size))[1]}
    return found


def full_hd(name, options):
    with bench.serving(options.devices) as daemon:
        reply, seconds = bench.timed_request(daemon, load(name, (1920, 1080)))
        return {"first_s": seconds, "peak_mib": sum(bench.peak_mib(daemon)), "encoding": encoding([reply])}


def four_k(name, options):
    with bench.serving(options.devices, flags=UNHURRIED) as daemon:
        _, seconds = bench.timed_request(daemon, load(name, (4096, 2304)))
        return {"first_s": seconds, "peak_mib": sum(bench.peak_mib(daemon))}
