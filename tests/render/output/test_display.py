"""From linear light to a file: exposure, tone maps, backgrounds and alpha."""

import numpy as np
import pytest

from support.images import assert_close, core, grow, srgb_decode, srgb_encode
from support.scenes import (FRONT, MIRROR, ball, changed, color, direct_only, floor, from_above, glow, panel,
                            pixel_means, render, scene)

SWATCHES = np.array([[0.002] * 3, [0.05] * 3, [0.18] * 3, [0.7] * 3, [1] * 3, [4] * 3, [60] * 3, [0.8, 0.3, 0.1],
                     [0.03, 0.2, 0.5], [6, 2, 0.5], [0.2, 9, 1], [0, 0, 0]])


def neutral(rgb):
    """Khronos PBR Neutral, from the equations of its specification."""
    darkest = rgb.min(-1, keepdims=True)
    rgb = rgb - np.where(darkest <= 0.08, darkest - darkest ** 2 / 0.16, 0.04)
    peak = np.maximum(rgb.max(-1, keepdims=True), 0.76)
    compressed = 1 - 0.24 ** 2 / (peak + 1 - 2 * 0.76)
    kept = 1 / (0.15 * (peak - compressed) + 1)
    return rgb * compressed / peak * kept + compressed * (1 - kept)


def aces(rgb):
    """Stephen Hill's fit of the ACES reference and output transforms."""
    v = rgb @ np.transpose([[0.59719, 0.35458, 0.04823], [0.07600, 0.90834, 0.01566], [0.02840, 0.13383, 0.83777]])
    v = np.polyval([1, 0.0245786, -0.000090537], v) / np.polyval([0.983729, 0.4329510, 0.238081], v)
    return v @ np.transpose([[1.60475, -0.53108, -0.07367], [-0.10208, 1.10813, -0.00605],
                             [-0.00327, -0.07276, 1.07602]])


def agx(rgb):
    """Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its curve."""
    inset = np.array([[0.842479, 0.042328, 0.042376], [0.078434, 0.878469, 0.078434], [0.079224, 0.079166, 0.879143]])
    stops = np.clip(np.log2(np.maximum(rgb @ inset, 1e-10) / 0.18), -10, 6.5)
    curve = np.polyval([15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232], (stops + 10) / 16.5)
    return np.maximum(curve @ np.linalg.inv(inset), 0) ** 2.2


TONE_MAPS = {"neutral": neutral, "aces": aces, "agx": agx, "reinhard": lambda rgb: rgb / (1 + rgb),
             "none": lambda rgb: rgb}


def swatches(daemon, format, **shading):
    """One glowing tile for each of SWATCHES, and the pixel at its centre."""
    tiles = {f"tile{i}": floor(glow(rgb), 1, position=[i - 5.5, 0, 0]) for i, rgb in enumerate(SWATCHES)}
    request = direct_only(scene(tiles, from_above(1), size=(60, 5), **shading))
    return render(daemon, request, format=format)["color"][2, 2::5]


@pytest.mark.parametrize("format, white", [("png", 255), ("png16", 65535)])
@pytest.mark.parametrize("name", TONE_MAPS)
def test_tone_map_follows_its_formula_after_exposure(daemon, name, format, white):
    assert_close(swatches(daemon, format, tonemap=name, exposure=-1) / white,
                 srgb_encode(TONE_MAPS[name](SWATCHES / 2)), tolerance=0.002 + 1 / white)


def test_default_tone_map_is_neutral(daemon):
    request = scene({"floor": floor(glow([6, 2, 0.5]))}, from_above())
    del request["shading_environment"]["tonemap"]
    assert_close(render(daemon, request, format="png")["color"], 255 * srgb_encode(neutral(SWATCHES[9])), tolerance=1.5)


@pytest.mark.parametrize("stops", [-3, 0, 1.5])
def test_exr_is_exposed_but_not_tone_mapped(daemon, stops):
    assert_close(swatches(daemon, "exr", tonemap="aces", exposure=stops), SWATCHES * 2.0 ** stops, rel=0.002)


def test_exposure_applies_to_the_environment_and_the_reflection_image(daemon):
    request = scene({"ball": ball(MIRROR)}, FRONT, sky=0.25, exposure=2)
    result = render(daemon, request, "color", "reflection", "object_id")
    assert_close(result["color"], 1, rel=0.02)
    assert_close(result["reflection"][result.mask("ball")], 1, rel=0.02)
    assert_close(result["reflection"][~result.mask("ball")], 0)


def ball_before(background, material=MIRROR, sky=0.5, **shading):
    return direct_only(scene({"ball": ball(material)}, FRONT, sky=sky, samples=8, background=background, **shading))


@pytest.mark.parametrize("background, expected", [("#336699", [51, 102, 153]), ([0, 0, 0], 0), ([1, 1, 1], 255)])
def test_background_colour_is_shown_exactly_and_lights_nothing(daemon, background, expected):
    result = render(daemon, ball_before(background, tonemap="reinhard", exposure=1), "color", "object_id",
                    format={"color": "png", "object_id": "exr"})
    assert_close(result["color"][~grow(result.mask("ball"))], expected)
    assert_close(result["color"][core(result.mask("ball"))], 255 * srgb_encode(0.5), tolerance=2)


def test_background_colour_is_not_exposed_in_exr(daemon):
    assert_close(render(daemon, ball_before("#336699", exposure=3))["color"][0], srgb_decode([0.2, 0.4, 0.6]), 0.002)


def test_transparent_png_has_straight_alpha_and_a_lit_ball(daemon):
    rgba = render(daemon, ball_before("transparent"), format="png").channels("color")
    alpha = rgba[..., 3]
    assert alpha[0, 0] == 0 and alpha[24, 32] == 255 and ((alpha > 0) & (alpha < 255)).sum() > 30
    assert_close(rgba[alpha > 0][:, :3], 255 * srgb_encode(0.5), tolerance=2.5)


def test_transparent_edges_carry_no_sky_colour(daemon):
    """The ball reflects under a tenth of the blue sky, also at its rim."""
    rgba = render(daemon, ball_before("transparent", glow([0.5, 0, 0]), {"color": [0, 0, 1]}),
                  format="png").channels("color")
    covered = srgb_decode(rgba[rgba[..., 3] > 0] / 255)
    assert_close(covered[:, 0], 0.5, rel=0.02)
    assert covered[:, 2].max() < 0.1


def test_transparent_exr_is_premultiplied_by_coverage(daemon):
    rgba = render(daemon, ball_before("transparent")).channels("color")
    assert_close(rgba[..., :3], 0.5 * rgba[..., 3:], rel=0.02)
    radius = 24 * np.tan(np.arcsin(1 / 4)) / np.tan(np.radians(20))
    assert_close(rgba[..., 3].sum(), np.pi * radius ** 2, rel=0.015)


def slanted_edge(level, degrees=7, sky=0, **shading):
    """A glowing panel fills the lower half of the picture."""
    turn = np.radians(degrees)
    camera = {"position": [0, 0, 5], "target": [0, 0, 0], "up": [np.sin(turn), np.cos(turn), 0],
              "orthographic_height": 2}
    objects = {"lamp": panel(glow([level] * 3), [0, -4, 0], [8, 8])}
    return direct_only(scene(objects, camera, sky=sky, size=(32, 32), samples=16, **shading))


def share_of_panel(request):
    return pixel_means(request, lambda origins, _: origins[..., 1] < 0, steps=16)[..., None]


@pytest.mark.parametrize("level, sky, exposure, degrees", [(50, 0, 0, 7), (5000, 0.2, 0, 40), (0.5, 0.002, 6, 83),
                                                           (0.2, 50, 0, 7)])
def test_a_tone_mapped_edge_shows_each_side_by_its_share(daemon, level, sky, exposure, degrees):
    request = slanted_edge(level, degrees, sky, tonemap="neutral", exposure=exposure)
    inside, outside = neutral(np.outer([level, sky], [2 ** exposure] * 3))
    seen = srgb_decode(render(daemon, request, format="png")["color"] / 255)
    assert_close(seen[1:-1, 1:-1], (outside + (inside - outside) * share_of_panel(request))[1:-1, 1:-1], tolerance=0.15)


def test_exr_holds_the_linear_mean_of_a_bright_edge_and_no_tone_map_clips_it(daemon):
    request = slanted_edge(50)
    mean = color(daemon, changed(request, {"/shading_environment/tonemap": "neutral"}))
    assert_close(mean, 50 * share_of_panel(request), tolerance=50 * 0.15)
    assert_close(render(daemon, request, format="png")["color"], 255 * srgb_encode(mean), tolerance=1)


def test_a_cached_bright_edge_serves_any_exposure_and_tone_map(daemon):
    render(daemon, slanted_edge(50))
    request = slanted_edge(50, tonemap="neutral", exposure=-2)
    cached = render(daemon, request, format="png")
    assert cached.passes["gbuffer"]["cached"]
    assert cached.files == render(daemon, changed(request, {"/output/cache": False}), format="png").files
