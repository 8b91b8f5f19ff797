"""Builds deploy/Dockerfile with buildah on a base from mmdebstrap, and runs what the image says to run."""

import csv
import functools
import json
import os
import pathlib
import shutil

import pytest
import yaml

from roots import USER, Root, debian_root, owned_folder
from support.daemon import ROOT
from tools import AUTHORIZATION, DEPLOY, assert_panel, panel_request, run

ALLOW_CPU = {"GLISK_REQUIRE_GPU": "0"}


@pytest.fixture(scope="module")
def buildah(tmp_path_factory):
    """Runs buildah on a store that holds the image, and a container of it called `box`."""
    scratch = tmp_path_factory.mktemp("image")
    call = functools.partial(run, "buildah", "--root", scratch / "store", "--runroot", scratch / "run",
                             "--storage-driver", "vfs", env=os.environ | {"BUILDAH_ISOLATION": "chroot"})
    try:
        call("from", "--name", "base", "scratch")
        call("add", "base", debian_root(scratch / "base.tar"), "/")
        call("commit", "--rm", "base", "localhost/base")
        # The OCI format has no place for HEALTHCHECK.
        call("bud", "--format", "docker", "--pull-never", "--build-arg", "BASE=localhost/base", "--tag", "glisk",
             "--file", DEPLOY / "Dockerfile", ROOT)
        call("from", "--pull-never", "--name", "box", "localhost/glisk")
        yield call
    finally:
        shutil.rmtree(scratch)


@pytest.fixture
def config(buildah):
    return json.loads(buildah("inspect", "--type", "image", "localhost/glisk"))["Docker"]["config"]


@pytest.fixture
def container(buildah, config, tmp_path):
    """The image with its own environment, and only the writable mounts that the manifests give it."""
    mounts = {path: owned_folder(tmp_path / path.replace("/", "_"))
              for path in ("/tmp", "/var/lib/glisk", "/var/cache/glisk")}
    return Root(pathlib.Path(buildah("mount", "box").strip()), mounts, dict(v.split("=", 1) for v in config["Env"]))


def test_it_renders_as_its_own_user(buildah, tmp_path):
    work = owned_folder(tmp_path / "work")
    (work / "request.json").write_text(json.dumps(panel_request()))
    buildah("run", "--volume", f"{work}:/mnt", "--env", "GLISK_REQUIRE_GPU=0", "box", "--",
            "glisk", "render", "/mnt/request.json", "-o", "/mnt/out.exr")
    assert (work / "out.exr").stat().st_uid == USER
    assert_panel((work / "out.exr").read_bytes())


def test_it_passes_its_check(container, config):
    assert "Device 0 passed" in container.run(*config["Entrypoint"], "devices", "--check", **ALLOW_CPU)


def test_it_refuses_the_cpu_unless_allowed(container, config):
    refused = container.attempt(*config["Entrypoint"], *config["Cmd"], GLISK_HOST="127.0.0.1", GLISK_PORT=0)
    assert refused.returncode == 1 and "GPU" in refused.stderr, refused.stderr


def test_it_serves_with_a_read_only_root(container, config):
    assert "Read-only file system" in container.attempt("touch", "/var/tmp/file").stderr
    serve, health = config["Entrypoint"] + config["Cmd"], config["Healthcheck"]["Test"][1:]
    with container.daemon(serve, health, **ALLOW_CPU) as post:
        assert post("/v1/render", json.dumps(panel_request()), {}).status == 401
        assert_panel(post("/v1/render", json.dumps(panel_request()), AUTHORIZATION).body)
        asset = post("/v1/assets", b"an upload", AUTHORIZATION).json()["id"]
    assert (container.mounts["/var/lib/glisk"] / "store" / asset.replace(":", "/")).read_bytes() == b"an upload"
    assert list(container.mounts["/var/cache/glisk"].glob("mesa_shader_cache/*/*"))


def test_it_has_what_nvidia_needs_and_no_compiler(container):
    assert "graphics" in container.env["NVIDIA_DRIVER_CAPABILITIES"].split(",")
    assert container.env["LD_LIBRARY_PATH"] == "/usr/local/nvidia/lib64"
    assert "NVIDIA_VISIBLE_DEVICES" not in container.env
    vendor = json.loads(container.run("cat", "/usr/share/glvnd/egl_vendor.d/10_nvidia.json"))
    assert vendor["ICD"]["library_path"] == "libEGL_nvidia.so.0"
    libraries = container.run("ldconfig", "--print-cache")
    assert "libEGL.so.1" in libraries and "libXext.so.6" in libraries
    assert not (container.folder / "usr/bin/gcc").exists() and not (container.folder / "src").exists()


def test_the_shards_of_the_job_cover_its_sweep(container, tmp_path):
    job, = (item["spec"] for item in yaml.safe_load_all(run("kustomize", "build", DEPLOY / "kubernetes/sweep"))
            if item["kind"] == "Job")
    results = owned_folder(tmp_path / "results")
    for inside, outside in (("sweep", DEPLOY / "kubernetes/sweep"), ("results", results)):
        (container.folder / inside).mkdir()
        container.mounts[f"/{inside}"] = outside
    arguments, counts = job["template"]["spec"]["containers"][0]["args"], []
    for index in range(job["completions"]):
        container.run("glisk", *(word.replace("$(JOB_COMPLETION_INDEX)", str(index)) for word in arguments),
                      **ALLOW_CPU)
        counts.append(len(list(results.glob("sweep/*.color.png"))))
    assert counts == [2, 4, 5, 6]  # six points, dealt to four shards
    with (results / "sweep/results.csv").open(encoding="utf-8-sig") as table:
        assert [(row["index"], row["error"]) for row in csv.DictReader(table)] == [(str(i), "") for i in range(6)]
