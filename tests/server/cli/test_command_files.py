"""Every command, here and on a daemon: it finds the files that it is given, and writes over none of them."""

import json
import unicodedata

import pytest

from support.daemon import run_glisk
from support.sweep_folders import EXPOSURE, pictures_in
from support.uploads import (TRIANGLE, centre, files_in, gltf, png, showing_material, showing_model, showing_sky,
                             texture_set, with_probe, write_files, zip_of)

RED, GREEN = (255, 0, 0), (0, 255, 0)
FORMS = [("NFC", "NFD"), ("NFD", "NFC")]


@pytest.fixture(params=["here", "server"])
def glisk(request, tmp_path):
    flags = ["--server", request.getfixturevalue("daemon").url] if request.param == "server" else []

    def run(*words, status=0):
        done = run_glisk(*words, *flags, cwd=tmp_path)
        assert done.returncode == status, done.stderr
        return done
    return run


@pytest.fixture
def job(tmp_path):
    """A request that shows a red triangle, and reads a file of each kind."""
    request = showing_model("boat/boat.gltf")
    request["scene"]["materials"] = {"paint": {"asset": "paint/material.json"}}
    request["scene"]["objects"]["box"] = {"shape": "box", "position": [0, 0, -5], "material": "paint"}
    request["scene"]["probes"] = with_probe("hall")["scene"]["probes"]
    request["shading_environment"]["global"] = {"map": "../sky.png"}
    request["shading_environment"]["probes"] = with_probe("hall")["shading_environment"]["probes"]
    write_files(tmp_path, {"sky.png": png(GREEN)})
    write_files(tmp_path / "job", {
        "request.json": request, "boat/boat.gltf": gltf("hull.bin", "sail.albedo.png"), "boat/hull.bin": TRIANGLE,
        "boat/sail.albedo.png": png(RED), "paint/material.json": {"base_color_map": "wood.png"},
        "paint/wood.png": png((9, 9, 9)), "sweep.json": {"base": "request.json", "grid": {EXPOSURE: [0]}}})
    return tmp_path / "job"


@pytest.fixture
def on_job(glisk, job):
    return lambda *words, **options: glisk(*words, "--upload-from", ".", **options)


def test_each_command_finds_relative_assets(on_job, tmp_path):
    on_job("render", "job/request.json", "-o", "out.png")
    assert centre((tmp_path / "out.png").read_bytes()) == RED
    on_job("sweep", "job/sweep.json", "-o", "out")
    assert pictures_in(tmp_path / "out") == {"0.albedo.png": (tmp_path / "out.png").read_bytes()}
    on_job("bake", "job/request.json", "--probe", "hall", "-o", "out.exr")
    assert (tmp_path / "out.exr").read_bytes().startswith(b"\x76\x2f\x31\x01")
    for operand in "job/request.json", "job/boat/boat.gltf":
        assert "sail" in on_job("inspect", operand).stdout
    write_files(tmp_path / "job" / "set", texture_set())
    on_job("material", "job/set", "-o", "made")
    assert json.loads((tmp_path / "made" / "material.json").read_text())["base_color_map"] == "base_color.dds"


def test_a_sweep_finds_its_picture_to_compare_with_and_names_what_is_absent(glisk, tmp_path):
    sweep = {"base": showing_sky("wood.png"), "compare": "wood.png"}
    sweep["base"]["output"].update(width=8, height=8)
    write_files(tmp_path / "job", {"sweep.json": sweep})
    assert '"wood.png" was not found' in glisk("sweep", "job/sweep.json", "-o", "out", status=1).stderr
    write_files(tmp_path / "job", {"wood.png": png(RED)})
    glisk("sweep", "job/sweep.json", "-o", "out")
    assert centre(pictures_in(tmp_path / "out")["0.color.png"]) == RED


@pytest.mark.parametrize("name", ["../sky.png", "boat/boat.gltf", "boat/hull.bin", "boat/sail.albedo.png",
                                  "paint/material.json", "paint/wood.png"])
def test_no_output_replaces_an_input(on_job, job, tmp_path, name):
    (tmp_path / "soft").symlink_to(job / name)
    (tmp_path / "hard").hardlink_to(job / name)
    before = files_in(tmp_path)
    for output in f"job/{name}", "soft", "hard":
        for words in (["render", "-o", output], ["render", "-o", "out.png", "--stats", output],
                      ["bake", "--probe", "hall", "-o", output]):
            assert "would overwrite the input" in on_job(words[0], "job/request.json", *words[1:], status=1).stderr
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("outputs, said", [(["-o", "job/boat/sail.png"], "would overwrite the input"),
                                           (["-o", "out.png", "--stats", "./out.depth.png"], "the same file")])
def test_the_names_of_several_images_are_checked_too(on_job, tmp_path, outputs, said):
    before = files_in(tmp_path)
    several = '/output/images=["albedo", "depth"]'
    assert said in on_job("render", "job/request.json", "--set", several, *outputs, status=1).stderr
    assert files_in(tmp_path) == before


def test_a_request_on_standard_input_is_an_input(tmp_path):
    write_files(tmp_path, {"request.json": showing_material()})
    before = files_in(tmp_path)
    with open(tmp_path / "request.json") as request:
        assert run_glisk("render", "-", "-o", "request.json", stdin=request, cwd=tmp_path).returncode == 1
    assert files_in(tmp_path) == before


def test_a_sweep_writes_through_no_link_to_an_input(on_job, job, tmp_path):
    on_job("sweep", "job/sweep.json", "-o", "out")
    for output, name in [("0.albedo.png", "paint/wood.png"), ("0.albedo.png", "boat/hull.bin"),
                         ("results.csv", "request.json"), ("report.html", "sweep.json")]:
        link = tmp_path / "out" / output
        link.unlink(missing_ok=True)
        link.symlink_to(job / name)
        before = files_in(job)
        assert "would overwrite the input" in on_job("sweep", "job/sweep.json", "-o", "out", status=1).stderr
        assert files_in(job) == before
        link.unlink()


@pytest.mark.parametrize("name", ["boat/hull.bin", "boat/sail.albedo.png", "paint/wood.png"])
def test_a_resumed_sweep_names_the_asset_that_changed(on_job, job, tmp_path, name):
    on_job("sweep", "job/sweep.json", "-o", "out")
    before = files_in(tmp_path / "out")
    (job / name).write_bytes((job / name).read_bytes() + b"\0")
    said = on_job("sweep", "job/sweep.json", "-o", "out", status=1).stderr
    assert "has changed" in said and '"' + name.split("/")[0] + "/" in said
    assert files_in(tmp_path / "out") == before


def test_material_spares_its_inputs_even_by_force(glisk, tmp_path):
    write_files(tmp_path, {"set/a_Color.png": png(RED), "one/material.json": {"normal": "_n"}, "two/other": b""})
    (tmp_path / "two" / "base_color.dds").symlink_to(tmp_path / "set" / "a_Color.png")
    before = files_in(tmp_path)
    for words in ["-o", "one", "--suffixes", "one/material.json"], ["-o", "two"]:
        assert "would overwrite the input" in glisk("material", "set", "--force", *words, status=1).stderr
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("name", ["material.json", "base_color.dds"])
@pytest.mark.parametrize("generated_first", [False, True])
def test_material_keeps_what_a_user_wrote(glisk, tmp_path, name, generated_first):
    write_files(tmp_path / "set", texture_set())
    if generated_first:
        glisk("material", "set", "-o", "out")
    write_files(tmp_path / "out", {name: {"roughness": 0.3}})
    before = files_in(tmp_path / "out")
    said = glisk("material", "set", "-o", "out", status=1).stderr
    assert name in said and "kept" in said and "--force" in said
    assert files_in(tmp_path / "out") == before
    glisk("material", "set", "-o", "out", "--force")
    glisk("material", "set", "-o", "fresh")
    assert files_in(tmp_path / "out") == files_in(tmp_path / "fresh")


def test_material_replaces_what_it_wrote_itself(glisk, tmp_path):
    write_files(tmp_path / "set", texture_set())
    glisk("material", "set", "-o", "out")
    write_files(tmp_path / "set", {"Tiles_Color.png": png(GREEN), "Tiles_Metalness.png": png((255,) * 3)})
    glisk("material", "set", "-o", "out")
    assert json.loads((tmp_path / "out" / "material.json").read_text())["metallic"] == 1
    assert centre((tmp_path / "out" / "base_color.dds").read_bytes()) == pytest.approx(GREEN, abs=1)


@pytest.mark.parametrize("written, saved", FORMS)
def test_accents_match_however_they_are_encoded(glisk, tmp_path, written, saved):
    def named(text):
        return unicodedata.normalize(written, text)

    def files(contents):
        return {unicodedata.normalize(saved, name): content for name, content in contents.items()}
    model = files({"é.gltf": gltf(named("한.bin"), named("où/é.png")), "한.bin": TRIANGLE, "où/é.png": png(RED),
                   "où/É.png": png(GREEN), "où/e.png": png(GREEN)})
    write_files(tmp_path, {**model, "model.zip": zip_of(model), **files({
        "où/é.json": {"base_color_map": named("é.png")}, "où/base.json": showing_sky(named("é.png"))})})
    for request in (showing_model(named("é.gltf")), showing_model("model.zip"), showing_sky(named("OÙ/é.png")),
                    showing_material(asset=named("où/é.json"))):
        write_files(tmp_path, {"request.json": request})
        glisk("render", "request.json", "-o", "out.png")
        assert centre((tmp_path / "out.png").read_bytes()) == RED
    write_files(tmp_path, {"sweep.json": {"base": named("où/base.json")}})
    glisk("sweep", "sweep.json", "-o", "out")
    assert centre(pictures_in(tmp_path / "out")["0.color.png"]) == RED


@pytest.mark.parametrize("written, saved", FORMS)
def test_a_suffix_matches_however_its_accents_are_encoded(glisk, tmp_path, written, saved):
    write_files(tmp_path, {unicodedata.normalize(saved, "set/mur_rugosité.png"): png((9,) * 3),
                           "suffixes.json": {"roughness": unicodedata.normalize(written, "_rugosité")}})
    glisk("material", "set", "-o", "out", "--suffixes", "suffixes.json")
    assert centre((tmp_path / "out" / "metallic_roughness.dds").read_bytes())[1] == pytest.approx(9, abs=1)
