"""What glisk 0.1.0 stored still opens. tests/released/0.1.0 holds its files, as it wrote them."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from support.daemon import ROOT, Daemon, run_glisk
from support.sweep_folders import pictures_in, rows_in
from support.uploads import asset_id, files_in, texture_set, write_files


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(ROOT / "tests" / "released" / "0.1.0", tmp_path / "stored")


def glisk(folder, *words, status=0):
    done = run_glisk(*words, cwd=folder)
    assert done.returncode == status, done.stderr
    return done


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB"), float)


def assert_albedo_is(stored, request, texture, *flags):
    """The plane fills the picture, so its albedo is the texture, as Pillow reads it."""
    expected = pixels(texture)
    height, width = expected.shape[:2]
    glisk(stored, "render", request, "-o", "out.png", "--set", '/output/images=["albedo"]',
          "--set", f"/output/width={width}", "--set", f"/output/height={height}", *flags)
    assert np.median(np.abs(pixels(stored / "out.png") - expected)) <= 1


def test_a_material_renders(stored):
    assert_albedo_is(stored, "material.json", stored / "material" / "base_color.dds")


def test_a_store_serves_lists_and_takes_assets(stored):
    (stored / "data" / "store" / "incoming").mkdir()  # git keeps no empty folder
    [file] = (stored / "data" / "store" / "sha256").iterdir()
    name = asset_id(file.read_bytes())
    assert name in glisk(stored, "assets", "list", "--data-dir", "data").stdout
    assert_albedo_is(stored, "store.json", file, "--data-dir", "data")
    with Daemon("--data-dir", stored / "data", wait_ready=False) as daemon:
        assert daemon.get("/v1/assets/" + name).body == file.read_bytes()
        assert daemon.post("/v1/assets", b"new").json() == {"id": asset_id(b"new")}


def test_a_baked_probe_gives_the_reflection_that_it_gave(stored):
    glisk(stored, "render", "probe.json", "-o", "out.png")
    ball = np.s_[28:44, 40:56]
    assert np.abs(pixels(stored / "out.png") - pixels(stored / "probe.png"))[ball].mean() < 3


def test_a_sweep_resumes_and_says_which_version_made_each_point(stored):
    before = pictures_in(stored / "sweep")
    assert "2 done before, 2 to do" in glisk(stored, "sweep", "sweep.json", "-o", "sweep").stderr
    assert before.items() < pictures_in(stored / "sweep").items()
    now = glisk(stored, "--version").stdout.split()[1]
    assert [(row["status"], row["version"]) for row in rows_in(stored / "sweep")] == [("ok", "0.1.0"), ("ok", now)] * 2


def test_a_material_of_unknown_history_is_replaced_only_by_force(stored):
    write_files(stored / "set", texture_set())
    before = files_in(stored / "material")
    assert "--force" in glisk(stored, "material", "set", "-o", "material", status=1).stderr
    assert files_in(stored / "material") == before
    glisk(stored, "material", "set", "-o", "material", "--force")
    assert "occlusion_map" in json.loads((stored / "material" / "material.json").read_text())
