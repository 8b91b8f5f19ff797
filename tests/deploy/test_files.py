"""What the Makefile and the files in deploy/ ask of a host. check_*.py build and run them."""

import re
import subprocess

from support.daemon import BINARY, ROOT, environment

DEPLOY = ROOT / "deploy"


def packages_installed_by(target):
    plan = subprocess.run(["make", "--dry-run", "MAKE=true", target], cwd=ROOT, env={"PATH": environment()["PATH"]},
                          capture_output=True, text=True, check=True).stdout
    lists = [(ROOT / path).read_text() for path in re.findall(r"install-packages (\S+)", plan)]
    return set(re.sub("#.*", "", "\n".join(lists)).split())


def test_the_demo_installs_nothing_that_only_tests_need():
    demo, test = packages_installed_by("demo"), packages_installed_by("test")
    assert {"gcc", "libutf8proc-dev", "libgl1-mesa-dri", "curl"} <= demo
    assert {"chromium", "ffmpeg", "libcmocka-dev", "mesa-vulkan-drivers"} <= test - demo
    assert {name for name in demo if name.startswith("python3")} == {"python3-glad"}


def test_the_demo_works_beside_a_token(tmp_path):
    (tmp_path / "token").write_text("the-token-of-another-daemon")
    (tmp_path / "request.json").write_text('{"output": {"width": 8, "height": 8, "images": ["depth"]}}')
    subprocess.run(["sh", ROOT / "tests/demo.sh", BINARY, tmp_path / "request.json", tmp_path / "out.png"],
                   env=environment({"GLISK_TOKEN_FILE": str(tmp_path / "token")}), check=True)
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


def test_the_image_looks_for_the_driver_where_gke_mounts_it():
    final_stage = (DEPLOY / "Dockerfile").read_text().rpartition("\nFROM ")[2].replace("\\\n", " ")
    variables = dict(word.split("=") for line in re.findall(r"^ENV (.*)", final_stage, re.M) for word in line.split())
    assert "/usr/local/nvidia/lib64" in variables.get("LD_LIBRARY_PATH", "").split(":")


def test_the_unit_has_only_specifiers_that_ubuntu_22_04_knows():
    """systemd 249 lacks %d, and drops a setting that has it."""
    settings = re.sub("#.*", "", (DEPLOY / "glisk.service").read_text())
    assert set(re.findall("%(.)", settings)) <= set("nSC")
