"""Sheen, anisotropy, iridescence and diffuse transmission against their formulas, a furnace and the path tracer."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, core
from support.scenes import (FRONT, MATTE, MIRROR, ball, changed, color, floor, library_map, panel, render, untuned)

LOBES = {
    "sheen": {**MATTE, "sheen_color": [1, 1, 1], "sheen_roughness": 0.5},
    "smooth sheen": {**MATTE, "sheen_color": [1, 1, 1], "sheen_roughness": 0.2},
    "anisotropy": {**MIRROR, "roughness": 0.3, "anisotropy": 0.7},
    "full anisotropy": {**MIRROR, "roughness": 0.2, "anisotropy": 1, "anisotropy_rotation": 30},
    "iridescence": {"roughness": 0.3, "iridescence": 1, "iridescence_ior": 1.8},
    "diffuse transmission": {**MATTE, "diffuse_transmission": 0.5},
}
TRACED = {"/output/renderer": "reference", "/output/samples": 256}
BOTH = pytest.mark.parametrize("edits", [{}, TRACED], ids=["default", "path tracer"])
EVERY_LOBE = pytest.mark.parametrize("material", LOBES.values(), ids=LOBES)
ACROSS = {"position": [0, 0, 4], "target": [0, 0, 0], "orthographic_height": 2.2}


def studio(objects, camera=FRONT, toward=(0, 0, 1), lux=1e-9, size=(32, 32), **fields):
    """Every request has a ball, a plane and a light, so that all share their shaders."""
    lights = {"sun": {"type": "directional", "direction": np.negative(toward).tolist(), "intensity": lux}}
    spares = {"spare": ball(MATTE, [3, -9, 3], 0.01), "sheet": floor(MATTE, 0.01, position=[3, -9, 4])}
    return untuned({**objects, **spares}, camera, lights=lights, size=size, **fields)


def blocks(picture, side=4):
    return picture.reshape(len(picture) // side, side, -1, side, 3).mean((1, 3))


@BOTH
@EVERY_LOBE
def test_a_white_material_vanishes_in_a_uniform_sky(daemon, material, edits):
    sheet = panel(material, [0, 0, 0], [2, 2]) | {"rotation": [90, 50, 0]}
    request = studio({"thing": sheet if "diffuse_transmission" in material else ball(material)}, sky=1)
    assert_close(blocks(color(daemon, changed(request, edits))), 1, rel=0.05)


@EVERY_LOBE
def test_light_samples_find_what_the_lobe_s_own_samples_do(daemon, material):
    """Under a plain colour only the lobe is sampled. Under a map, light samples take a share by its density."""
    dim = {**material, "base_color": [0.5, 0.3, 0.1]}
    mapped = library_map(daemon, "even.hdr", np.ones((8, 16, 3)))
    alone, shared = (color(daemon, changed(studio({"ball": ball(dim)}, sky=sky), TRACED)) for sky in (1, mapped))
    assert_close(blocks(shared), blocks(alone), rel=0.04, tolerance=0.005)


@EVERY_LOBE
def test_the_default_picture_agrees_with_the_path_tracer_s(daemon, material):
    sky = library_map(daemon, "graded.hdr", (1 + 0.8 * optics.map_directions(64, 32)) ** 2)
    objects = {"ball": ball({**material, "base_color": [0.5, 0.3, 0.1]}),
               "mirror": floor(MIRROR, 6, position=[0, -1, 0])}
    request = studio(objects, {"position": [0, 1, 5], "target": [0, -0.8, 0]}, (0.6, 0.8, 0), 2, (48, 48), sky=sky)
    ours, exact = (blocks(color(daemon, changed(request, edits))) for edits in ({}, TRACED))
    assert (abs(ours - exact) / (exact + 0.1)).mean() < 0.02
    assert_close(ours, exact, rel=0.15, tolerance=0.05)


def charlie(n_v, n_l, n_h, roughness):
    """Estevez and Kulla 2017, equations 2 and 3, and table 1."""
    alpha = roughness ** 2
    a, b, c, d, e = np.array([[25.3245, 3.32435, 0.16801, -1.27393, -4.85967],
                              [21.5473, 3.82987, 0.19823, -1.97760, -4.32054]]).T @ [(1 - alpha) ** 2,
                                                                                     1 - (1 - alpha) ** 2]

    def shadowing(x):
        def fit(y):
            return a / (1 + b * y ** c) + d * y + e
        return np.exp(np.where(x < 0.5, fit(x), 2 * fit(0.5) - fit(1 - x)))
    distribution = (2 + 1 / alpha) * (1 - n_h ** 2) ** (0.5 / alpha) / (2 * np.pi)
    return distribution / ((1 + shadowing(n_v) + shadowing(n_l)) * 4 * n_v * n_l)


@BOTH
def test_sheen_under_a_light_follows_its_formula(daemon, edits):
    velvet = {"base_color": [0, 0, 0], "specular": 0, "sheen_color": [1, 0.5, 0], "sheen_roughness": 0.6}
    request = studio({"ball": ball(velvet)}, ACROSS, lux=1, size=(48, 48))
    normals = optics.hit_ball(*optics.camera_rays(request), [0, 0, 0], 1)
    inside = core(optics.hits(normals), 2)
    cosine = normals[inside][:, 2]
    expected = (charlie(cosine, cosine, cosine, 0.6) * cosine)[:, None] * velvet["sheen_color"]
    assert_close(color(daemon, changed(request, edits))[inside], expected, rel=0.06, tolerance=0.002)


@BOTH
@pytest.mark.parametrize("degrees", [0, 30, 90])
def test_anisotropy_stretches_a_highlight_along_the_turned_tangent(daemon, edits, degrees):
    """The tangent runs along +U, and turns toward the top of the map. A dark metal scatters little twice."""
    metal = {"base_color": [0.1] * 3, "metallic": 1, "roughness": 0.3, "anisotropy": 0.5,
             "anisotropy_rotation": degrees}
    request = studio({"plate": panel(metal, [0, 0, 0], [9, 9])}, {**FRONT, "fov": 50}, lux=1)
    view = -optics.camera_rays(request)[1]
    alphas = np.array([0.09 + 0.91 * 0.25, 0.09])
    frame = optics.rotation([0, 0, degrees])
    half = optics.unit(view + [0, 0, 1]) @ frame
    distribution = 1 / (np.pi * alphas.prod() * (((half[..., :2] / alphas) ** 2).sum(-1) + half[..., 2] ** 2) ** 2)
    masked = np.sqrt((((view @ frame)[..., :2] * alphas) ** 2).sum(-1) + view[..., 2] ** 2)
    expected = 0.1 * distribution * 0.5 / (masked + view[..., 2])
    assert_close(color(daemon, changed(request, edits))[..., 0], expected, rel=0.08, tolerance=0.002)


@BOTH
@pytest.mark.parametrize("ior, nanometres", [(1.5 ** 0.5, 112), (1.5 ** 0.5, 224), (2, 69), (2, 206)])
def test_a_film_reflects_green_as_airy_s_sum_says(daemon, edits, ior, nanometres):
    """A quarter wave cancels or doubles the reflection of black glass, and a half wave leaves it alone."""
    coated = {"base_color": [0, 0, 0], "roughness": 0, "iridescence": 1, "iridescence_ior": ior,
              "iridescence_thickness": [0, nanometres]}
    waves = np.linspace(500, 610, 12)
    top, bottom = (1 - ior) / (1 + ior), (ior - 1.5) / (ior + 1.5) * np.exp(4j * np.pi * ior * nanometres / waves)
    expected = (abs((top + bottom) / (1 + top * bottom)) ** 2).mean()
    seen = color(daemon, changed(studio({"plate": panel(coated, [0, 0, 0], [9, 9])}, ACROSS, sky=1), edits))
    assert_close(seen.mean((0, 1)) @ [0.2126, 0.7152, 0.0722], expected, rel=0.1, tolerance=0.004)


@BOTH
@pytest.mark.parametrize("side", [1, -1], ids=["lit from the front", "lit from behind"])
def test_diffuse_transmission_divides_the_light_between_the_sides(daemon, edits, side):
    leaf = {"base_color": [0.2, 0.6, 0.2], "specular": 0, "diffuse_transmission": 0.25,
            "diffuse_transmission_color": [0.8, 1, 0.1]}
    request = studio({"leaf": panel(leaf, [0, 0, 0], [9, 9])}, ACROSS, (0, 0, side), np.pi)
    expected = 0.75 * np.array(leaf["base_color"]) if side > 0 else 0.25 * np.array(leaf["diffuse_transmission_color"])
    assert_close(color(daemon, changed(request, edits)).mean((0, 1)), expected, rel=0.02)


def test_the_roughness_image_holds_the_material_s_own(daemon):
    seen = render(daemon, studio({"ball": ball(LOBES["anisotropy"])}), "roughness_metallic")["roughness_metallic"]
    assert_close(seen[16, 16], [0.3, 1, 0], tolerance=0.001)
