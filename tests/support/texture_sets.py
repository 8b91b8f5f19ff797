"""Makes texture sets, runs `glisk material` on them, and reads the DDS files with Pillow."""

import io
import json
import struct

import numpy as np
from PIL import Image

from support.daemon import run_glisk


def flat(value, width=8, height=8):
    return np.full((height, width, *np.shape(value)), value, np.uint8)


def write_set(folder, files):
    """`files` maps each path to bytes or to an array of pixels."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            Image.fromarray(content).save(path)
    return folder


def run_material(tmp_path, files, *flags):
    return run_glisk("material", write_set(tmp_path / "set", files), "-o", tmp_path / "out", *flags)


class Generated:
    """The result of a run that succeeded."""

    def __init__(self, tmp_path, files, *flags):
        run = run_material(tmp_path, files, *flags)
        assert run.returncode == 0, run.stderr
        self.said = run.stdout + run.stderr
        self.folder = tmp_path / "out"
        self.fields = json.loads((self.folder / "material.json").read_text())

    def file(self, stem):
        return (self.folder / self.fields[f"{stem}_map"]).read_bytes()

    def pixels(self, stem):
        return decoded(self.file(stem))

    def levels(self, stem):
        """Pillow reads only the first level, so each is put behind a header of its own."""
        file = self.file(stem)
        height, width, _, _, count = struct.unpack_from("<5I", file, 12)
        start = header_bytes = 148 if file[84:88] == b"DX10" else 128
        side, unit = {b"DX10": (4, 16), b"ATI2": (4, 16), b"ATI1": (4, 8)}.get(file[84:88], (1, 1))
        levels = []
        for _ in range(count):
            end = start + -(-width // side) * -(-height // side) * unit
            header = file[:12] + struct.pack("<2I", height, width) + file[20:header_bytes]
            levels.append(decoded(header + file[start:end]))
            start, width, height = end, max(width // 2, 1), max(height // 2, 1)
        assert start == len(file)
        return levels


def decoded(file):
    return np.asarray(Image.open(io.BytesIO(file))).astype(int)


def psnr(first, second):
    return 10 * np.log10(255 ** 2 / max(np.mean((first.astype(float) - second) ** 2), 1e-9))
