"""The processor time of a request's host work alone: under GALLIUM_NOOP, Mesa takes every call and draws nothing."""

import json
import random
import statistics
import time

from support import bench
from support.daemon import BINARY

# glisk switches the driver's thread off itself, and a baseline is given the same.
NULL_DRIVER = {"GALLIUM_NOOP": "1", "GALLIUM_THREAD": "0"}
BOXES, ROUNDS, REQUESTS = 10_000, 3, 5


def boxes(varied):
    """Rows of boxes under a sun. Varied ones have a size, an angle and a material each, in thrice the text."""
    chance = random.Random(1)
    objects = {f"b{i}": {"shape": "box", "position": [i % 100 * 1.5, 0.5, i // 100 * 1.5]} for i in range(BOXES)}
    for box in objects.values() if varied else ():
        box.update(size=[round(chance.uniform(0.3, 1), 3) for _ in range(3)], rotation=[0, chance.uniform(0, 90), 0],
                   material=f"m{chance.randrange(8)}")
    return {"objects": objects, "materials": {f"m{i}": {"roughness": i / 8} for i in range(8)},
            "lights": {"sun": {"type": "directional"}}}


# Whether the boxes are varied, and whether one of them moves between requests, as in a sweep.
CASES = {"boxes": (False, False), "varied-boxes": (True, False), "one-box-moves": (False, True)}


def request_seconds(binary, case, size):
    """Of each warm request on a new daemon, with the daemon's and the worker's threads added up."""
    varied, moves = CASES[case]
    scene, spent = boxes(varied), []
    scene["objects"]["b0"].update({"dynamic": True} if moves else {})
    with bench.serving("software", NULL_DRIVER, binary=binary) as daemon:
        for seed in range(REQUESTS + 2):
            scene["objects"]["b0"]["position"][1] += 0.1 * moves
            body = json.dumps({"scene": scene, "output": {"width": size[0], "height": size[1], "seed": seed}})
            before = bench.processor_seconds(daemon)
            reply = daemon.post("/v1/render", body)
            assert reply.status == 200, reply.body
            time.sleep(0.05)  # both free the request after they have answered
            spent.append(bench.processor_seconds(daemon) - before)
    return spent[2:]


def measure(case, options):
    """The two programs take turns."""
    binaries = {"seconds": BINARY, **({"baseline_s": options.host_baseline} if options.host_baseline else {})}
    spent = {key: [] for key in binaries}
    for _ in range(ROUNDS):
        for key, binary in binaries.items():
            spent[key] += request_seconds(binary, case, options.size)
    return {key: statistics.median(each) for key, each in spent.items()}
