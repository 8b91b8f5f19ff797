"""The sun at default settings, as a light and as one very bright texel of a map."""

import numpy as np
import pytest
from scipy import ndimage

from support import optics
from support.images import assert_close, core, grow
from support.scenes import (FRONT, MATTE, MIRROR, ball, box, changed, color, floor, floor_reflections, from_above, glow,
                            library_map, matte, pixel_means, render, untuned)

DUSK, SUN, TEXEL = 2 ** -6, 2 ** 20, (30, 170)
TOWARD = optics.map_directions(256, 128)[TEXEL]
LUX = SUN * optics.map_solid_angles(256, 128)[TEXEL]


@pytest.fixture(scope="module")
def sky(daemon):
    texels = np.full((128, 256, 3), DUSK)
    texels[TEXEL] = SUN
    return library_map(daemon, "one-texel.hdr", texels)


def ball_normals(origins, directions):
    return optics.hit_ball(origins, directions, [0, 0, 0], 1)


def test_bright_texel_gives_a_grey_ball_its_irradiance(daemon, sky):
    """Such a texel overflows half floats, is clamped away, or rings around the ball in spherical harmonics."""
    request = untuned({"ball": ball(matte(0.5))}, FRONT, sky=sky)
    normals = ball_normals(*optics.camera_rays(request))
    inside = core(optics.hits(normals), 2)
    expected = optics.matte_albedo(0.5) * (LUX * np.maximum(normals[inside] @ TOWARD, 0) / np.pi + DUSK)
    assert_close(color(daemon, request)[inside][:, 0], expected, rel=0.04, tolerance=0.02 * expected.max())


@pytest.mark.parametrize("roughness", [0.2, 0.4, 0.6, 0.8])
def test_bright_texel_makes_one_smooth_highlight_on_metal(daemon, sky, roughness):
    """A prefilter with too few samples scatters copies of the texel over the ball."""
    def highlight(origins, directions):
        normals = ball_normals(origins, directions)
        cosine = np.maximum(normals @ TOWARD, 0)
        return np.where(cosine > 0, LUX * optics.ggx(normals, -directions, TOWARD, roughness, 1)[..., 0] * cosine, 0)
    request = untuned({"ball": ball({**MIRROR, "roughness": roughness})}, {**FRONT, "fov": 30}, sky=sky, size=(96, 96))
    inside = core(optics.hits(ball_normals(*optics.camera_rays(request))), 2)
    seen, single = color(daemon, request)[..., 0] * inside, pixel_means(request, highlight, 3) * inside
    for level in (0.5, 0.1, 0.02):
        assert ndimage.label(seen > level * seen.max(), np.ones((3, 3)))[1] == 1
    # Multiple scattering adds a wide lobe that holds at most what single scattering lost, which peaks at the rim.
    restored = 1.5 * LUX / np.pi * (1 - min(optics.ggx_albedo(c, max(roughness, 0.3), 1)[0] for c in (0.25, 1)))
    assert (seen >= 0.75 * single - 0.002 * LUX).all() and (seen <= 1.25 * single + restored).all()


@pytest.mark.parametrize("degrees", [0, 120])
def test_sun_in_a_map_casts_a_shadow_and_is_counted_once(daemon, sky, degrees):
    """Left in the map it lights the shadow too; taken out as a light and also left in, it shines twice."""
    objects = {"floor": floor(MATTE), "ball": ball(glow([0, 0, 0]), [0, 1, 0], 0.6)}
    request = untuned(objects, from_above(4), sky={**sky, "rotation": degrees})
    toward = optics.rotation([0, degrees, 0]) @ TOWARD
    shadow = optics.hits(optics.hit_ball(floor_reflections(request)[0], toward, [0, 1, 0], 0.6))
    result, lit = render(daemon, request, "color", "object_id"), LUX * toward[1] / np.pi
    assert_close(result["color"][core(result.mask("floor") & ~shadow, 2)], lit, rel=0.04)
    assert result["color"][core(shadow & result.mask("floor"), 2)].max() < 0.02 * lit


def test_low_sun_leaves_no_seam_gap_or_acne_at_touching_boxes(daemon):
    """Too little bias speckles what is lit. Too much lets light in at the boxes' feet and between them."""
    objects = {"floor": floor(MATTE, 200), **{name: box(matte(0.1), [x, 0.5, -1], [1, 1, 1])
                                              for name, x in (("left", -0.5), ("right", 0.5))}}
    request = untuned(objects, {"position": [0.5, 3, 4], "target": [0, 0.2, 0], "fov": 35}, size=(96, 72),
                      lights={"sun": {"type": "directional", "direction": [0, -0.17, 1], "intensity": 10}})
    toward, rays = optics.unit([0, 0.17, -1]), optics.camera_rays(request)
    on_box = optics.hit_box(*rays, [0, 0.5, -1], [2, 1, 1])
    top, front = on_box[..., 1] > 0.9999, on_box[..., 2] > -0.5001
    shadow = optics.hits(optics.hit_box(floor_reflections(request)[0], toward, [0, 0.5, -1], [2, 1, 1]))
    shadow &= ~optics.hits(on_box)
    seen, bare = color(daemon, request), color(daemon, changed(request, {"/scene/lights/sun/shadows": False}))
    assert seen[core(shadow | front, 2)].max() < 0.06 * 10 * toward[1] / np.pi
    lit = core(top) | ~grow(shadow | optics.hits(on_box), 3)
    assert_close(seen[lit], bare[lit], rel=0.05)
