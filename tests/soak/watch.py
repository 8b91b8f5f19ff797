"""What runs beside the soak's clients: the harm done to workers, and the readings that must level off."""

import math
import os
import pathlib
import re
import signal
import statistics
import time

from support.service import children, metrics

# How much a reading's median may rise from the first two of four stretches to the last two: a share, and an amount.
# The other readings follow what happens to be cached, and have exact bounds instead.
SLACK = {"daemon MiB": (0.1, 4), "daemon descriptors": (0.1, 12), "daemon threads": (0.1, 8), "worker MiB": (0.05, 8),
         "worker descriptors": (0, 1), "worker threads": (0, 0)}


def send_signal(daemon, worker, number):
    """Returns whether the worker was still the daemon's."""
    try:
        if worker in children(daemon):
            os.kill(worker, number)
            return True
    except ProcessLookupError:
        pass
    return False


def harm_worker(daemon, draw):
    """Kills the worker, pauses it, or stops it for good, and returns which."""
    harm = draw.choices(["killed", "paused", "stopped"], [6, 3, 1])[0]
    worker = (children(daemon) or [None])[0]
    if not send_signal(daemon, worker, signal.SIGKILL if harm == "killed" else signal.SIGSTOP):
        return "missed"
    if harm == "paused":
        time.sleep(draw.uniform(0.1, 2))
        send_signal(daemon, worker, signal.SIGCONT)
    while harm == "stopped" and worker in children(daemon):
        time.sleep(0.2)
    return harm


def process_readings(name, pid):
    status = pathlib.Path(f"/proc/{pid}/status").read_text()
    return {f"{name} MiB": int(re.search(r"VmRSS:\s*(\d+)", status).group(1)) / 1024,
            f"{name} threads": int(re.search(r"Threads:\s*(\d+)", status).group(1)),
            f"{name} descriptors": len(os.listdir(f"/proc/{pid}/fd"))}


def readings(daemon):
    """Needs a worker that is left alone."""
    (worker,) = children(daemon)
    samples = metrics(daemon)
    return {**process_readings("daemon", daemon.process.pid), **process_readings("worker", worker),
            "GL objects": samples['glisk_gl_objects{device="0"}'],
            "uncached GL objects": samples['glisk_gl_objects_uncached{device="0"}'],
            "cache MiB": samples['glisk_cache_bytes{device="0"}'] / 2**20}


def report_levels(history):
    """Prints each reading's median over four stretches, and returns those that rise. One stretch alone follows
    the scenes that happen to be cached."""
    size = len(history) // 4
    rising = []
    for name in history[0]:
        medians = [statistics.median(each[name] for each in history[i * size:(i + 1) * size]) for i in range(4)]
        print(f"  {name:20}" + "".join(f"{median:9.1f}" for median in medians))
        share, amount = SLACK.get(name, (0, math.inf))
        if statistics.mean(medians[2:]) > statistics.mean(medians[:2]) * (1 + share) + amount:
            rising.append(name)
    return rising
