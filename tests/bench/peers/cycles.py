"""Path-trace a request file with Cycles, denoise it and write an sRGB PNG.

Needs Debian's blender, python3-openimageio and python3-pil, and libOpenImageDenoise.so.2
(conda-forge: openimagedenoise) on the library path or named in OIDN_LIBRARY.
"""

import argparse
import ctypes as c
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import OpenImageIO
from PIL import Image

BLENDER_SCRIPT = Path(__file__).resolve().with_name("blender.py")
LAYERS = {"color": ("Combined", "RGB"), "albedo": ("Denoising Albedo", "RGB"), "normal": ("Denoising Normal", "XYZ")}
OIDN_CPU, OIDN_FLOAT3 = 1, 3


def read_layers(path):
    image = OpenImageIO.ImageBuf(str(path))
    names, pixels = image.spec().channelnames, image.get_pixels(OpenImageIO.FLOAT)
    return {key: np.ascontiguousarray(pixels[..., [names.index(f"ViewLayer.{layer}.{ch}") for ch in channels]])
            for key, (layer, channels) in LAYERS.items()}


def denoise(images):
    oidn = c.CDLL(os.environ.get("OIDN_LIBRARY", "libOpenImageDenoise.so.2"))
    oidn.oidnNewDevice.restype = oidn.oidnNewFilter.restype = c.c_void_p
    device = c.c_void_p(oidn.oidnNewDevice(OIDN_CPU))
    oidn.oidnCommitDevice(device)
    job = c.c_void_p(oidn.oidnNewFilter(device, b"RT"))
    output = np.zeros_like(images["color"])
    height, width, _ = output.shape
    for name, array in {**images, "output": output}.items():
        oidn.oidnSetSharedFilterImage(job, name.encode(), c.c_void_p(array.ctypes.data), OIDN_FLOAT3,
                                      *map(c.c_size_t, (width, height, 0, 0, 0)))
    oidn.oidnSetFilterBool(job, b"hdr", True)
    oidn.oidnCommitFilter(job)
    oidn.oidnExecuteFilter(job)
    message = c.c_char_p()
    if oidn.oidnGetDeviceError(device, c.byref(message)):
        raise SystemExit(message.value.decode())
    return output


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("request")
    parser.add_argument("out")
    parser.add_argument("--samples", default="256")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--frames", default="1", help="2 also times a warm frame, with the scene kept")
    parser.add_argument("--size", nargs=2, metavar=("W", "H"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        raw = Path(folder) / "raw.exr"
        traced = subprocess.run(["blender", "-b", "--factory-startup", "-P", BLENDER_SCRIPT, "--", args.request, raw,
                                 "--engine", "cycles", "--samples", args.samples, "--seed", args.seed,
                                 "--frames", args.frames, *(["--size", *args.size] if args.size else [])],
                                check=True, capture_output=True, text=True).stdout
        layers = read_layers(raw)
    start = time.perf_counter()
    linear = denoise(layers).clip(0, 1)
    result = json.loads(traced.rpartition("RESULT")[2].splitlines()[0])
    print("RESULT", json.dumps({"trace_s": result["frame_s"][0], "warm_trace_s": result["frame_s"][-1],
                                "denoise_s": round(time.perf_counter() - start, 3)}))
    srgb = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    Image.fromarray((srgb * 255 + 0.5).astype("u1")).save(args.out, optimize=True)


main()
