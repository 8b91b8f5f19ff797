"""How `glisk material` finds a set's maps, and what it says when it cannot."""

import json

import pytest

from support.daemon import run_glisk
from support.texture_sets import Generated, flat, run_material


def color_and_roughness(made):
    return made.pixels("base_color")[0, 0, 0], made.pixels("metallic_roughness")[0, 0, 1]


def suffix_file(tmp_path, content):
    (tmp_path / "suffixes.json").write_bytes(content.encode())
    return "--suffixes", tmp_path / "suffixes.json"


@pytest.mark.parametrize("color, roughness, others", [
    ("Metal046B_1K-PNG_Color.png", "Metal046B_1K-PNG_Roughness.png", ["Metal046B.png"]),
    ("textures/rusty_metal_diff_4k.png", "textures/rusty_metal_rough_4k.png", ["rusty_metal.png"]),
    ("RUSTY_METAL_02_DIFF_1K.PNG", "rusty_metal_02_Rough_1k.png", ["Rusty Metal 02.png"]),
    ("Mur brûlé Base Color.png", "MUR BRÛLÉ roughness (1).png", ["preview.png", "._Mur brûlé Base Color.png"]),
    ("Mesh_Mat_BaseColor.1001.png", "Mesh_Mat_Roughness.1001.png", []),
    ("albedo.png", "roughness.png", [".cache/albedo.png"])])
def test_names_as_they_are_downloaded(tmp_path, color, roughness, others):
    made = Generated(tmp_path, {color: flat(51), roughness: flat(101), "set_Color.usdc": b"not an image",
                                **{name: b"never opened" for name in others}})
    assert color_and_roughness(made) == pytest.approx((51, 101), abs=1)
    assert made.fields["metallic"] == 0 and "left out" not in made.said


def test_other_images_are_named_and_left_out(tmp_path):
    others = "a_spec_1k.png", "a_rough_ao_1k.png", "a_coat_roughness_1k.png"
    made = Generated(tmp_path, {"a_diff_1k.png": flat(51), "a_rough_1k.png": flat(101),
                                **dict.fromkeys(others, flat(0))})
    assert color_and_roughness(made) == pytest.approx((51, 101), abs=1) and "occlusion_map" not in made.fields
    assert all(name in made.said for name in others)


@pytest.mark.parametrize("files, words", [
    ({"a_Color.png": flat(1), "b_diff.jpg": flat(2)}, ["ambiguous", "a_Color.png", "b_diff.jpg"]),
    ({"1k/a_ao.png": flat(1), "2k/a_ao.png": flat(2)}, ["ambiguous", "1k/a_ao.png", "2k/a_ao.png"]),
    ({"holiday.png": flat(1)}, ["holiday.png", "suffix"]),
    ({"notes.txt": b""}, ["no images"]),
    ({f"{i}_color.png": b"" for i in range(257)}, ["more than 256"]),
    ({"a_color.png": flat(1), "a_rough.png": b"\x89PNG\r\n\x1a\n"}, ["a_rough.png"])])
def test_a_bad_set_is_refused_by_name(tmp_path, files, words):
    run = run_material(tmp_path, files)
    assert run.returncode == 1 and all(word in run.stderr for word in words), run.stderr
    assert not (tmp_path / "out" / "material.json").exists()


def test_a_suffix_file_goes_before_the_built_in_names(tmp_path):
    rules = {"base_color": "_col_02", "roughness": ["-r", "Rugosité"], "ignore": ["metal"]}
    flags = suffix_file(tmp_path, "\ufeff" + json.dumps(rules, indent=1, ensure_ascii=False).replace("\n", "\r\n"))
    made = Generated(tmp_path, {"a_col_01.png": flat(1), "a_col_02.png": flat(51), "a_RUGOSITÉ.png": flat(101),
                                "a_metal.png": flat(255), "a_disp.png": flat(3)}, *flags)
    assert color_and_roughness(made) == pytest.approx((51, 101), abs=1)
    assert made.fields["metallic"] == 0 and "displacement_map" in made.fields


@pytest.mark.parametrize("content, words", [
    ('{"roughnes": "r"}', 'did you mean "roughness"'), ('{"roughness": [1]}', "strings"), ("[]", "an object"),
    ('{"roughness": "r", "opacity": "_R"}', "both roughness and opacity"), ('{"roughness": "_"}', "separators"),
    ("roughness=r", "line 1")])
def test_a_bad_suffix_file_is_refused(tmp_path, content, words):
    run = run_material(tmp_path, {"a_color.png": flat(1)}, *suffix_file(tmp_path, content))
    assert run.returncode == 1 and "suffix file" in run.stderr and words in run.stderr, run.stderr


def test_a_second_run_into_the_set_does_not_read_the_first(tmp_path):
    first = Generated(tmp_path, {"a_color.png": flat(51)}).file("base_color")
    for _ in range(2):
        run = run_glisk("material", tmp_path / "set", "-o", tmp_path / "set")
        assert run.returncode == 0, run.stderr
    assert (tmp_path / "set" / "base_color.dds").read_bytes() == first
