"""A sweep's folder never holds pictures of two versions of a file, wherever that file lies."""

import subprocess

import pytest
from PIL import Image

from support.daemon import BINARY, PATIENCE, environment, run_glisk, wait_for
from support.sweep_folders import EXPOSURE, pictures_in
from support.uploads import TRIANGLE, centre, gltf, png, showing_material, showing_model, write_files

RED, GREEN = (255, 0, 0), (0, 255, 0)
BASES = {"image": (showing_material(base_color_map="pinned/wood.png"), "pinned/wood.png"),
         "material": (showing_material(asset="pinned/material.json"), "pinned/wood.png"),
         "model": (showing_model("pinned/boat.gltf"), "pinned/boat.gltf")}


def write_assets(folder, colour):
    write_files(folder / "pinned", {"wood.png": png(colour), "material.json": {"base_color_map": "wood.png"},
                                    "boat.gltf": gltf("hull.bin", "wood.png"), "hull.bin": TRIANGLE})


def colours_in(folder):
    return [centre(picture) for picture in pictures_in(folder).values()]


@pytest.mark.parametrize("kind", BASES)
def test_a_change_in_the_library_is_named(daemon, tmp_path, kind):
    def sweep(*flags):
        return run_glisk("sweep", "sweep.json", "-o", "out", "--server", daemon.url, *flags, cwd=tmp_path)
    base, named = BASES[kind]
    write_files(tmp_path, {"sweep.json": {"base": base, "grid": {EXPOSURE: [0, 1]}}})
    write_assets(daemon.library, RED)
    assert sweep("--shard", "0/2").returncode == 0
    write_assets(daemon.library, GREEN)
    done = sweep()
    assert done.returncode == 1 and f'"{named}", or a file that it names, has changed' in done.stderr
    assert colours_in(tmp_path / "out") == [RED]
    write_assets(daemon.library, RED)
    assert sweep().returncode == 0
    assert colours_in(tmp_path / "out") == [RED, RED]


def test_a_local_file_stands_in_for_the_library_s_only_if_it_is_the_same(daemon, tmp_path):
    words = ["sweep", "sweep.json", "-o", "out", "--server", daemon.url]
    write_files(tmp_path, {"sweep.json": {"base": BASES["image"][0], "grid": {EXPOSURE: [0, 1]}}})
    write_assets(daemon.library, RED)
    assert run_glisk(*words, "--shard", "0/2", cwd=tmp_path).returncode == 0
    for colour, status in (GREEN, 1), (RED, 0):
        write_assets(tmp_path, colour)
        assert run_glisk(*words, cwd=tmp_path).returncode == status
    assert colours_in(tmp_path / "out") == [RED, RED]


def test_a_change_during_a_run_stops_it(tmp_path):
    sweep = {"base": BASES["image"][0], "grid": {EXPOSURE: {"from": 0, "to": 1, "steps": 5000}}}
    write_files(tmp_path, {"sweep.json": sweep, "new.png": png(GREEN)})
    write_assets(tmp_path, RED)
    with subprocess.Popen([BINARY, "sweep", "sweep.json", "-o", "out"], cwd=tmp_path, env=environment(),
                          stderr=subprocess.PIPE, text=True) as running:
        wait_for(lambda: running.poll() is not None or list(tmp_path.glob("out/*.png")), "a point")
        (tmp_path / "new.png").replace(tmp_path / "pinned" / "wood.png")
        said = running.communicate(timeout=PATIENCE)[1]
    assert running.returncode == 1 and "wood.png" in said and "has changed" in said
    assert set(colours_in(tmp_path / "out")) == {RED}


def test_a_change_of_the_image_to_compare_with_is_noticed(daemon, tmp_path):
    def sweep(colour, *flags):
        size = base["output"]["width"], base["output"]["height"]
        Image.new("RGB", size, colour).save(daemon.library / "wanted.png")
        return run_glisk("sweep", "sweep.json", "-o", "out", "--server", daemon.url, *flags, cwd=tmp_path)
    base = showing_material()
    write_files(tmp_path, {"sweep.json": {"base": base, "grid": {EXPOSURE: [0, 1]}, "compare": "wanted.png"}})
    assert sweep(RED, "--shard", "0/2").returncode == 0
    done = sweep(GREEN)
    assert done.returncode == 1 and "/compare" in done.stderr and "has changed" in done.stderr
    assert sweep(RED).returncode == 0
