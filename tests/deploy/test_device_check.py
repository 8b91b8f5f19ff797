"""`glisk devices --check`, on the real driver and on one with faults."""

import json
import os
import re
import subprocess

import pytest

from support.daemon import ROOT, run_glisk

SCENES = json.loads((ROOT / "server/check/scenes.json").read_text())


@pytest.fixture(scope="module")
def checked():
    return run_glisk("devices", "--check")


@pytest.fixture(scope="module")
def check_with_fault(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    real = subprocess.check_output(["gcc", "-print-file-name=libEGL.so.1"], text=True).strip()
    subprocess.run(["gcc", "-shared", "-fPIC", f'-DREAL_EGL="{os.path.realpath(real)}"',
                    ROOT / "tests/drivers/wrong_egl.c", "-o", folder / "libEGL.so.1"], check=True)
    return lambda fault: run_glisk("devices", "--check", env={"LD_LIBRARY_PATH": str(folder), "DRIVER_FAULT": fault})


def test_a_sound_device_passes_every_scene(checked):
    assert checked.returncode == 0, checked.stdout + checked.stderr
    assert set(re.findall(r"^  ok +(\w+)", checked.stdout, re.M)) == set(SCENES)
    assert f"passed: {len(SCENES)} of {len(SCENES)} scenes" in checked.stdout


def test_every_pass_runs(checked):
    names = set(re.findall(r'X\(PASS_\w+, "(\w+)"', (ROOT / "renderer/pipeline/timer.h").read_text()))
    ran = {name for line in re.findall(r"^  ok +\w+ (.*)", checked.stdout, re.M) for name in line.split()}
    assert "lighting" in names and names <= ran, names - ran


def test_each_scene_gives_its_reasons_and_chooses_its_rays():
    for name, scene in SCENES.items():
        assert scene["expect"] and all(item["why"] for item in scene["expect"]), name
        assert scene["request"]["shading_environment"]["rays"]["enabled"] in (True, False), name


def test_a_wrong_picture_is_described(check_with_fault):
    """Without a depth test the last surface drawn wins, and it is not the nearest in every scene."""
    done = check_with_fault("depth")
    assert done.returncode == 1 and "Device 0 FAILED" in done.stdout
    assert re.search(r"\w: color at \(\d+, \d+\): expected \[.*\] within [\d.]+, got \[.*\]\. \w", done.stdout)
    assert re.search(r"^  ok +srgb", done.stdout, re.M)  # it has one surface


def test_a_nan_is_noticed_outside_every_region(check_with_fault):
    done = check_with_fault("nan")
    assert done.returncode == 1
    assert re.search(r"point_light: color at \(0, \d+\): expected a finite number, got nan", done.stdout)


def test_a_driver_that_fails_only_in_the_sandbox_is_caught(check_with_fault):
    done = check_with_fault("sandbox")
    failed = set(re.findall(r"^  FAILED +(\w+)", done.stdout, re.M))
    assert done.returncode == 1
    assert failed == {name for name, scene in SCENES.items() if scene["request"]["output"]["format"] == "png"}
