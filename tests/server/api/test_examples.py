"""Runs the sweeps and the client of docs/examples, at a tiny size."""

import json
import subprocess
import sys

import pytest
from PIL import Image

from support.daemon import PATIENCE, ROOT, environment, run_glisk
from support.sweep_folders import pictures_in, rows_in
from support.uploads import write_files

EXAMPLES = ROOT / "docs" / "examples"


def example(name):
    return json.loads((EXAMPLES / name).read_text())


def shrunk(request):
    request.setdefault("output", {}).update(width=32, height=18, samples=1)
    request.setdefault("shading_environment", {})["probes"] = {"enabled": False}
    return request


@pytest.mark.parametrize("name, total, indices, images", [
    ("ssr-steps.json", 16, [0, 15], ["color.png"]),
    ("mirrors.json", 16, [14, 15], ["color.png"]),
    ("turntable.json", 36, [0, 9, 35], ["color.png"]),
    ("dataset.json", 100, [0, 99], ["color.png", "depth.exr", "object_id.png"])])
def test_sweep(daemon, tmp_path, name, total, indices, images):
    sweep = example(name)
    sweep["base"] = shrunk(example(sweep["base"]) if isinstance(sweep["base"], str) else sweep["base"])
    for size in "/output/width", "/output/height":
        sweep.get("grid", {}).pop(size, None)
    if "compare" in sweep:
        sweep["reference"] = {"samples": 2}
    write_files(tmp_path, {name: {**sweep, "indices": indices}})
    done = run_glisk("sweep", name, "-o", "out", "--server", daemon.url, cwd=tmp_path)
    assert done.returncode == 0 and f"{len(indices)} of {total} points" in done.stderr, done.stderr
    pictures = pictures_in(tmp_path / "out")
    references = {name for name in pictures if name.startswith("reference.")}
    assert len(references) == ("compare" in sweep)  # the points differ only in how they approximate it
    assert set(pictures) - references == {f"{index}.{image}" for index in indices for image in images}
    assert len({pictures[f"{index}.color.png"] for index in indices}) == len(indices)
    for row in rows_in(tmp_path / "out"):
        assert bool(row["flip"] and row["reference_noise"]) == ("compare" in sweep)


def test_client(daemon, tmp_path):
    write_files(tmp_path, {"request.json": shrunk(example("showroom.json"))})
    done = subprocess.run([sys.executable, EXAMPLES / "client.py", daemon.url, "request.json", "out.png"], cwd=tmp_path,
                          env=environment({"no_proxy": "*"}), capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    assert 1 < int(done.stdout.splitlines()[-1].split()[0]) < 256
    assert Image.open(tmp_path / "out.png").size == (32, 18)
