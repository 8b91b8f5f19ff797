"""Prints how time and memory grow when the triangles or the objects of a scene grow tenfold.

    cd tests && /usr/bin/python3 -m bench.scale
"""

import argparse
import json
import pathlib
import re
import struct
import sys
import time

import numpy as np

from support import bench
from support.daemon import Daemon

OUTPUT = {"width": 640, "height": 360}


def hills_glb(triangles):
    """A square of rolling ground."""
    side = round((triangles / 2) ** 0.5)
    x, z = np.meshgrid(*[np.linspace(-1, 1, side + 1)] * 2)
    points = np.dstack([x, 0.1 * np.sin(7 * x) * np.cos(5 * z), z]).astype("<f4").reshape(-1, 3)
    corner = (np.arange(side) + (side + 1) * np.arange(side)[:, None]).reshape(-1, 1)
    indices = (corner + [0, side + 1, 1, 1, side + 1, side + 2]).astype("<u4")
    data = points.tobytes() + indices.tobytes()
    document = json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": len(points),
                       "min": points.min(0).tolist(), "max": points.max(0).tolist()},
                      {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": indices.size}],
        "bufferViews": [{"buffer": 0, "byteLength": points.nbytes},
                        {"buffer": 0, "byteOffset": points.nbytes, "byteLength": indices.nbytes}],
        "buffers": [{"byteLength": len(data)}]}).encode()
    document += b" " * (-len(document) % 4)
    chunks = struct.pack("<I4s", len(document), b"JSON") + document + struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def triangles(daemon, count):
    (daemon.library / "hills.glb").write_bytes(hills_glb(count))
    return {"objects": {"hills": {"shape": "model", "asset": "hills.glb"}}}


def objects(_daemon, count):
    """Balls, boxes and cylinders in rows on a floor."""
    side = round(count ** 0.5)
    rows = {f"o{i}": {"shape": ["sphere", "box", "cylinder"][i % 3], "position": [i % side * 1.5, 0.5, i // side * 1.5]}
            for i in range(count)}
    floor = {"shape": "plane", "size": side * 1.6, "position": [side * 0.75, 0, side * 0.75]}
    return {"objects": {**rows, "floor": floor}}


def worker_peak_mib(daemon):
    pid = daemon.wait_for_log(r"worker (\d+) is ready").group(1)
    return int(re.search(r"VmHWM:\s*(\d+)", pathlib.Path(f"/proc/{pid}/status").read_text()).group(1)) / 1024


def measure(devices, make_scene, count):
    """Seconds for the first request and for a warm one, and the worker's peak memory."""
    with Daemon("--devices", devices) as daemon:
        request = {"scene": make_scene(daemon, count), "output": OUTPUT}
        start = time.perf_counter()
        (_, warm), = bench.warm_requests(daemon, request, 1)
        return np.array([time.perf_counter() - start - warm, warm, worker_peak_mib(daemon)])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--devices", default="software", help="as for glisk serve; default: software")
    args = parser.parse_args()
    print("| Scene | First request, s | Warm request, s | Peak memory, MiB |\n|---|---:|---:|---:|")
    worst = 0
    for make_scene, count in ((triangles, 2_000_000), (objects, 10_000)):
        small, large = (measure(args.devices, make_scene, size) for size in (count // 10, count))
        for label, row in ((f"{count // 10:,} {make_scene.__name__}", small), (f"{count:,}", large),
                           ("Ratio", large / small)):
            print(f"| {label} | {row[0]:.1f} | {row[1]:.1f} | {row[2]:.1f} |", flush=True)
        worst = max(worst, *large / small)
    if worst > 11:
        sys.exit("something grew more than about tenfold")


if __name__ == "__main__":
    main()
