"""Environments in each file format, separate maps for diffuse and specular light, and automatic exposure."""

import numpy as np
import pytest

from support import optics
from support.image_files import (DXGI_RGBA8, DXGI_RGBA32F, VK_RGB16F, cube_directions, encode_dds, encode_exr,
                                 encode_ktx2, encode_png16, encode_with_pillow, save, to_bytes, with_alpha)
from support.images import assert_close, core, encode_hdr, srgb_encode
from support.scenes import (ACROSS_FLOOR, FRONT, MATTE, MIRROR, ball, changed, color, direct_only, floor, from_above,
                            matte, render, scene)


def gradient(directions):
    """A sky whose colour names its direction."""
    return 0.5 + 0.4 * directions


SKY = gradient(optics.map_directions(128, 64))
SKY_BYTES, CUBE = to_bytes(srgb_encode(SKY)), gradient(cube_directions(32))
ENCODERS = {
    "hdr": lambda: encode_hdr(SKY),
    "exr": lambda: encode_exr(SKY),
    "png": lambda: encode_with_pillow(SKY_BYTES),
    "png16": lambda: encode_png16(srgb_encode(SKY)),
    "jpeg": lambda: encode_with_pillow(SKY_BYTES, "JPEG", quality=100, subsampling=0),
    "webp": lambda: encode_with_pillow(SKY_BYTES, "WEBP", lossless=True),
    "tga": lambda: encode_with_pillow(SKY_BYTES, "TGA"),
    "dds": lambda: encode_dds(DXGI_RGBA8, 128, 64, with_alpha(SKY_BYTES, 255).tobytes()),
    "ktx2": lambda: encode_ktx2(VK_RGB16F, 128, 64, SKY[::-1].astype("<f2").tobytes(), KTXorientation="ru"),
    "cube": lambda: encode_dds(DXGI_RGBA32F, 32, 32, with_alpha(CUBE, 1).astype("<f4").tobytes(), cube=True),
}


@pytest.mark.parametrize("kind", ENCODERS)
def test_every_format_gives_the_same_sky(daemon, kind):
    """The ball shows nearly all of it."""
    request = direct_only(scene({"ball": ball(MIRROR)}, FRONT, sky={"map": save(daemon, kind, ENCODERS[kind]())}))
    seen, (origins, rays) = color(daemon, request), optics.camera_rays(request)
    normals = optics.hit_ball(origins, rays, [0, 0, 0], 1)
    on_ball, beside = core(optics.hits(normals), 2), core(~optics.hits(normals))
    assert_close(seen[on_ball], gradient(optics.reflect(rays, normals)[on_ball]), tolerance=0.03)
    assert_close(seen[beside], gradient(rays[beside]), tolerance=0.02)


def test_sun_beyond_the_range_of_half_floats_keeps_its_light(daemon):
    texels = np.zeros((128, 256, 3))
    texels[30, 170] = 3e6
    sky = {"map": save(daemon, "sun", encode_exr(texels))}
    request = direct_only(scene({"floor": floor(MATTE)}, from_above(), sky=sky))
    lux = 3e6 * optics.map_solid_angles(256, 128)[30, 170] * optics.map_directions(256, 128)[30, 170, 1]
    assert_close(color(daemon, request), lux / np.pi, rel=0.03)


RED, GREEN, BLUE = np.eye(3)
DIFFUSE_SHARE = optics.matte_albedo(1) - optics.matte_albedo(0)


@pytest.mark.parametrize("given", [{"diffuse_map": GREEN}, {"specular_map": BLUE},
                                   {"diffuse_map": GREEN, "specular_map": BLUE}], ids="+".join)
def test_diffuse_and_specular_maps_each_replace_their_part(daemon, given):
    sky = {field: save(daemon, f"{field}.exr", encode_exr(np.tile(rgb, (8, 16, 1))))
           for field, rgb in ({"map": RED} | given).items()}
    diffuse, specular = given.get("diffuse_map", RED), given.get("specular_map", RED)
    objects = {"matte": ball(MATTE, [-0.8, 0, 0], 0.7), "mirror": ball(MIRROR, [0.8, 0, 0], 0.7)}
    result = render(daemon, direct_only(scene(objects, FRONT, sky=sky | {"intensity": 2})), "color", "object_id")
    seen = result["color"] / 2
    assert_close(seen[core(result.mask("mirror"), 2)], specular, tolerance=0.02)
    blend = DIFFUSE_SHARE * diffuse + (1 - DIFFUSE_SHARE) * specular
    assert_close(seen[core(result.mask("matte"), 3)], blend, tolerance=0.02)


def test_diffuse_map_lights_by_direction_and_turns_with_the_sky(daemon):
    """The cosine lobe keeps the constant term of a sky and two thirds of its linear term."""
    sky = {"color": [0, 0, 0], "diffuse_map": save(daemon, "exr", ENCODERS["exr"]()), "rotation": 70}
    request = direct_only(scene({"ball": ball(MATTE)}, FRONT, sky=sky))
    normals = optics.hit_ball(*optics.camera_rays(request), [0, 0, 0], 1)
    inside = core(optics.hits(normals), 3)
    expected = DIFFUSE_SHARE * gradient(normals[inside] @ optics.rotation([0, 70, 0]) * 2 / 3)
    assert_close(color(daemon, request)[inside], expected, tolerance=0.025)


def lit_ball(level, **shading):
    lights = {"lamp": {"type": "point", "position": [2, 3, 2], "intensity": 20 * level}}
    objects = {"floor": floor(matte(0.4)), "ball": ball(matte([0.8, 0.3, 0.1]), [0, 1, 0])}
    return direct_only(scene(objects, ACROSS_FLOOR, lights=lights, sky=0.2 * level, **shading))


@pytest.mark.parametrize("level", [1000, 0.001])
def test_automatic_exposure_undoes_the_level_of_light(daemon, level):
    usual = color(daemon, lit_ball(1, exposure="auto"))
    assert_close(color(daemon, lit_ball(level, exposure="auto")), usual, rel=0.02, tolerance=0.002)
    assert 0.08 < np.median(usual) < 0.6


def test_automatic_exposure_is_one_gain_for_the_whole_picture(daemon):
    gains = color(daemon, lit_ball(50, exposure="auto")) / color(daemon, lit_ball(50))
    assert_close(gains, np.median(gains), rel=0.01)


def test_automatic_exposure_leaves_darkness_and_a_plain_background_alone(daemon):
    request = lit_ball(0, exposure="auto")
    assert not color(daemon, request).any()
    backdrop = changed(lit_ball(1000, exposure="auto"), {"/shading_environment/background": [0.1, 0.2, 0.3]})
    assert_close(color(daemon, backdrop)[0, 0], [0.1, 0.2, 0.3], rel=0.002)
