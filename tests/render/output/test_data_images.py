"""Data images hold true values at the pixel's centre, in each format."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, core, srgb_encode
from support.scenes import MIRROR, box, changed, floor, from_above, render, scene

CENTRE, SIZE = [3, -1, 2], [1.5, 1, 1.2]
PAINT = {"base_color": [0.8, 0.2, 0.02], "roughness": 0.35, "metallic": 0.75}
# Exposure, the tone map, the background and the samples must all leave data alone.
REQUEST = scene({"box": box(PAINT, CENTRE, SIZE)}, {"position": [5, 0.5, 5], "target": CENTRE}, sky=0.5, samples=4,
                exposure=2, tonemap="aces", background="#ff00ff")
DATA = ["albedo", "normal", "position", "depth", "roughness_metallic", "object_id"]
PNGS = [("png", 255), ("png16", 65535)]


def truth():
    """Each data image's true values, and the pixels safely inside and outside the box."""
    points = optics.hit_box(*optics.camera_rays(REQUEST), CENTRE, SIZE)
    reach = (points - CENTRE) / SIZE * 2
    eye = np.array(REQUEST["scene"]["camera"]["position"])
    values = {"albedo": PAINT["base_color"], "normal": np.sign(reach) * (abs(reach) > 1 - 1e-9), "position": points,
              "depth": optics.dot(points - eye, optics.unit(CENTRE - eye))[..., None],
              "roughness_metallic": [0.35, 0.75, 0], "object_id": 1}
    inside = core(optics.hits(points)) & (np.sort(abs(reach))[..., 1] < 0.99)
    return ({name: np.broadcast_to(value, points.shape)[inside] for name, value in values.items()}, inside,
            core(~optics.hits(points)))


@pytest.mark.parametrize("name", DATA)
def test_exr_holds_true_values_and_zero_for_background(daemon, name):
    values, inside, outside = truth()
    image = render(daemon, REQUEST, name)[name]
    assert_close(image[inside], values[name], tolerance=0.002)
    assert_close(image[outside], 0)


@pytest.mark.parametrize("format, white", PNGS)
@pytest.mark.parametrize("name, encode", [("albedo", srgb_encode), ("normal", lambda n: n / 2 + 0.5),
                                          ("roughness_metallic", lambda value: value)])
def test_png_holds_encoded_values(daemon, name, encode, format, white):
    values, inside, _ = truth()
    image = render(daemon, REQUEST, name, format=format).channels(name)
    assert image.shape == (48, 64, 3) and np.iinfo(image.dtype).max == white
    assert_close(image[inside] / white, encode(values[name]), tolerance=0.002 + 0.5 / white)


@pytest.mark.parametrize("format, white", PNGS)
@pytest.mark.parametrize("name", ["depth", "position"])
def test_png_is_scaled_over_the_range_in_stats(daemon, name, format, white):
    values, inside, _ = truth()
    result = render(daemon, REQUEST, name, format=format)
    given = result.stats["ranges"][name]
    low, high = np.array(given if name == "depth" else [given["min"], given["max"]])
    assert_close(low + result[name][inside] / white * (high - low), values[name],
                 tolerance=0.002 + np.max(high - low) / white)


@pytest.mark.parametrize("format, digits", [("png", [1, 256, 65536]), ("png16", [1, 65536, 0]), ("exr", [1, 0, 0])])
def test_ids_name_each_of_many_objects(daemon, format, digits):
    tiles = {f"{row} {column}": {"shape": "plane", "size": [1, 1], "position": [column - 31.5, 0, row - 17.5]}
             for row in range(36) for column in range(64)}
    result = render(daemon, scene(tiles, from_above(36), size=(64, 36), samples=2), "object_id", format=format)
    names = [result.stats["object_ids"][str(int(number))] for number in (result["object_id"] @ digits).flat]
    assert names == list(tiles)


def test_data_is_never_averaged(daemon):
    many, one = (render(daemon, changed(REQUEST, {"/output/samples": samples, "/output/seed": samples}), "color", *DATA)
                 for samples in (5, 1))
    assert many.files["color"] != one.files["color"]
    assert all(many.files[name] == one.files[name] for name in DATA)


def test_images_are_the_same_alone_and_together(daemon):
    names = ["color", "reflection", "reflection_source", *DATA]
    together = render(daemon, REQUEST, *names)
    assert together.files == {name: render(daemon, REQUEST, name).files[name] for name in names}


@pytest.mark.parametrize("format, white", PNGS)
def test_reflection_is_a_picture_and_its_source_is_linear(daemon, format, white):
    probes = {"half": {"position": [0, 1, 0], "radius": 2, "falloff": 2}}
    request = scene({"floor": floor(MIRROR)}, from_above(), probes=probes, sky=0.25)
    exact = render(daemon, request, "reflection_source")["reflection_source"]
    result = render(daemon, request, "reflection", "reflection_source", format=format)
    assert ((exact > 0.3) & (exact < 0.7)).any()
    assert_close(result["reflection_source"] / white, exact, tolerance=0.002 + 0.5 / white)
    assert_close(result["reflection"] / white, srgb_encode(0.25), tolerance=0.008)


def test_each_image_can_have_its_own_format(daemon):
    result = render(daemon, REQUEST, "color", "depth", "normal", format={"depth": "exr", "normal": "png16"})
    assert [result[name].dtype for name in ("color", "depth", "normal")] == [np.uint8, float, np.uint16]
