"""Times `glisk material` against libpng writing the same maps, and scores its colour map as Pillow decodes it.
Use an idle machine.

    cd tests && /usr/bin/python3 -m bench.material FOLDER...
"""

import argparse
import pathlib
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np
from PIL import Image

from bench import libpng
from support.daemon import BINARY

MOST_RATIO, LEAST_PSNR = 3, 40
COLOR = "color|basecolor|albedo|diffuse|diff"
OTHERS = "roughness|rough|metalness|metallic|metal|ambientocclusion|ao|displacement|disp|height|opacity|emission"
# The generator reads only one normal map, so libpng is given only one.
NORMALS = "normalgl|nor_gl|normal_opengl|normal", "normaldx|nor_dx|normal_directx"


def maps_named(folder, suffixes):
    pattern = re.compile(rf"_({suffixes})(_\d+k)?\.(png|jpe?g|tga|webp)$", re.IGNORECASE)
    return [path for path in sorted(folder.rglob("*")) if pattern.search(path.name)]


def glisk_seconds(folder, out):
    """The wall-clock and the processor time of the whole command."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([BINARY, "material", folder, "-o", out], check=True, stdout=subprocess.DEVNULL)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def psnr(first, second):
    first, second = (np.asarray(Image.open(path).convert("RGB"), float) for path in (first, second))
    return 10 * np.log10(255 ** 2 / np.mean((first - second) ** 2))


def measure(folder, runs):
    """Prints the set's row, and returns whether it meets both bars."""
    color = maps_named(folder, COLOR)[0]
    sources = [color, *maps_named(folder, OTHERS), *(maps_named(folder, NORMALS[0]) or maps_named(folder, NORMALS[1]))]
    with tempfile.TemporaryDirectory() as out:
        times = [(*glisk_seconds(folder, out), sum(libpng.write(path)[0] for path in sources))
                 for _ in range(runs)]
        decibels = psnr(color, pathlib.Path(out, "base_color.dds"))
    wall, processor, theirs = map(statistics.median, zip(*times))
    print(f"| {folder.name} | {len(sources)} | {wall * 1000:.0f} ms | {theirs * 1000:.0f} ms | {wall / theirs:.2f} | "
          f"{processor / theirs:.2f} | {decibels:.1f} dB |")
    return wall < MOST_RATIO * theirs and decibels >= LEAST_PSNR


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", metavar="FOLDER", type=pathlib.Path, help="a texture set")
    parser.add_argument("--runs", type=int, default=5, help="to take the median of")
    arguments = parser.parse_args()
    print("| Set | Maps | glisk | libpng | Ratio | Ratio of processor time | Colour PSNR |\n" + "|---" * 7 + "|")
    return 0 if all([measure(folder, arguments.runs) for folder in arguments.folders]) else 1


if __name__ == "__main__":
    sys.exit(main())
