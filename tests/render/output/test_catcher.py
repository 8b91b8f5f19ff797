"""A catcher shows only what other objects do to it. EXR pictures have premultiplied alpha."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, assert_region, core, grow
from support.scenes import (ACROSS_FLOOR, MATTE, MIRROR, PANEL_CENTRE, PANEL_SIZE, ball, box, changed, direct_only,
                            floor, floor_reflections, from_above, glow, matte, panel, render, scene, sees_panel,
                            untuned)

CENTRE, RADIUS = np.array([-1, 1, 0]), 0.7
TOWARD_SUN = optics.unit([-2, 1, 0])
SUN = {"sun": {"type": "directional", "direction": (-TOWARD_SUN).tolist(), "intensity": np.pi / TOWARD_SUN[1]}}


def rgba(daemon, request):
    return render(daemon, request).channels("color")


def sunlit_ball(sky=0, background="transparent"):
    """The sun gives the floor as much light as a sky of 1 does."""
    objects = {"floor": floor(matte(0.5), catcher=True), "ball": ball(MATTE, CENTRE.tolist(), RADIUS)}
    return direct_only(scene(objects, from_above(5), lights=SUN, sky=sky, background=background, size=(96, 64)))


def regions(request):
    """The pixels that show the ball, and those that show its shadow."""
    on_ball = optics.hits(optics.hit_ball(*optics.camera_rays(request), CENTRE, RADIUS))
    return on_ball, optics.hits(optics.hit_ball(floor_reflections(request)[0], TOWARD_SUN, CENTRE, RADIUS)) & ~on_ball


@pytest.mark.parametrize("material", [MATTE, MIRROR, {"roughness": 0.2}], ids=["matte", "mirror", "glossy"])
def test_catcher_alone_is_invisible(daemon, material):
    objects = {"floor": floor(material, catcher=True)}
    request = untuned(objects, ACROSS_FLOOR, lights=SUN, sky=1, background="transparent")
    assert_close(rgba(daemon, request), 0, tolerance=0.004)


@pytest.mark.parametrize("sky", [0, 1])
def test_shadow_is_as_opaque_as_the_share_of_light_that_it_takes(daemon, sky):
    request = sunlit_ball(sky)
    seen, (on_ball, shadow) = rgba(daemon, request), regions(request)
    assert_close(seen[core(shadow, 2)], [0, 0, 0, 1 / (1 + sky)], tolerance=0.03)
    assert_close(seen[core(on_ball)][:, 3], 1, tolerance=0.001)
    assert_close(seen[~grow(on_ball | shadow, 2)], 0, tolerance=0.004)
    assert_region(seen[..., 3] > 0.5 / (1 + sky), on_ball | shadow)


@pytest.mark.parametrize("background, shown", [([0.2, 0.4, 0.8], [0.2, 0.4, 0.8]), ("environment", [1, 1, 1])])
def test_shadow_darkens_the_background(daemon, background, shown):
    request = sunlit_ball(1, background)
    seen, (on_ball, shadow) = rgba(daemon, request)[..., :3], regions(request)
    assert_close(seen[core(shadow, 2)], np.divide(shown, 2), rel=0.06)
    assert_close(seen[~grow(on_ball | shadow, 2)], shown, rel=0.004)


def test_object_that_casts_no_shadow_leaves_none(daemon):
    request = changed(sunlit_ball(), {"/scene/objects/ball/casts_shadow": False})
    assert_close(rgba(daemon, request)[core(regions(request)[1])], 0, tolerance=0.004)


def test_soft_shadow_is_the_share_of_the_sky_that_is_hidden(daemon):
    """A ball of radius r at distance d and height h hides r² h / d³ of a floor's sky."""
    objects = {"floor": floor(matte(0.5), 40, catcher=True), "ball": ball(glow([0, 0, 0]), [0, 1, 0], 1)}
    camera = {"position": [0, 5, 9], "target": [0, 0, 0], "fov": 50}
    request = untuned(objects, camera, sky=1, background="transparent", size=(96, 72))
    alpha, distances = rgba(daemon, request)[..., 3], optics.length(floor_reflections(request)[0] - [0, 1, 0])
    clear = ~grow(optics.hits(optics.hit_ball(*optics.camera_rays(request), [0, 1, 0], 1)), 2)
    for near, far in ((1.2, 1.6), (1.6, 2.5), (6, 12)):
        ring = clear & (distances > near) & (distances < far)
        assert_close(alpha[ring].mean(), (distances[ring] ** -3).mean(), rel=0.25, tolerance=0.01)


@pytest.mark.parametrize("planar", [False, True], ids=["ssr", "planar"])
@pytest.mark.parametrize("metallic", [1, 0])
def test_reflection_shows_as_strongly_as_the_floor_reflects(daemon, metallic, planar):
    surface = {"metallic": metallic, "roughness": 0, "base_color": [metallic] * 3}
    objects = {"floor": floor(surface, catcher=True, planar_reflection=planar), "panel": panel(glow([1, 0, 0]))}
    request = untuned(objects, ACROSS_FLOOR, sky=0.5, background="transparent", size=(96, 72))
    seen, (points, mirrored) = rgba(daemon, request), floor_reflections(request)
    image = core(sees_panel(points, mirrored), 2)
    strength = optics.schlick(1 if metallic else 0.04, mirrored[image][:, 1])
    assert_close(seen[image][:, :3], strength * [1, 0, 0], rel=0.1, tolerance=0.02)
    assert (seen[image][:, 3:] > 0.9 * strength).all(), "the panel hides the sky that the floor would reflect"
    beside = ~grow(sees_panel(points, mirrored) | sees_panel(*optics.camera_rays(request)), 3) & optics.hits(points)
    corners = PANEL_CENTRE + np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * PANEL_SIZE / 2
    assert_close(seen[beside][:, :3], 0, tolerance=0.02)
    hidden_sky = optics.form_factor(points[beside], optics.UP, corners)
    assert (seen[beside][:, 3] < hidden_sky + 0.03).all(), "its glow gives some of that light back"


def test_objects_are_lit_as_if_it_were_a_floor(daemon):
    """The underside of a ball sees a black floor, not the sky below it."""
    objects = {"floor": floor(glow([0, 0, 0]), 40, catcher=True), "ball": ball(MATTE, [0, 1, 0], 1)}
    request = untuned(objects, ACROSS_FLOOR, sky=1, background="transparent")
    normals = optics.hit_ball(*optics.camera_rays(request), [0, 1, 0], 1) - [0, 1, 0]
    inside = core(optics.hits(normals), 2)
    inside[0] = False  # the outline touches the top row
    assert_close(rgba(daemon, request)[inside][:, 0], (1 + normals[inside][:, 1]) / 2, tolerance=0.1)


def test_contact_shadow_has_its_full_depth(daemon):
    """Beside a low block, the floor loses the sky that the block's side hides: half of it at the very foot."""
    objects = {"floor": floor(matte(0.5), catcher=True), "block": box(matte(0), [-1, 0.05, 0], [2, 0.1, 4])}
    request = untuned(objects, from_above(1), sky=1, background="transparent", size=(128, 96))
    points = floor_reflections(request)[0][14:-14, 65:72]
    hidden = optics.form_factor(points, optics.UP, [[0, 0, -2], [0, 0.1, -2], [0, 0.1, 2], [0, 0, 2]])
    assert_close(rgba(daemon, request)[14:-14, 65:72, 3].mean(0), hidden.mean(0), rel=0.12)


@pytest.mark.parametrize("renderer", ["raster", "reference"])
def test_shadow_fades_out_before_the_border(daemon, renderer):
    """The shadow of this beam runs right across the picture."""
    objects = {"floor": floor(matte(0.5), catcher=True), "beam": box(glow([0, 0, 0]), [0, 3, 0], [40, 0.1, 1])}
    request = untuned(objects, from_above(5), lights=SUN, background="transparent", size=(96, 64))
    along = rgba(daemon, changed(request, {"/output/renderer": renderer}))[32, :, 3]
    assert along[0] == along[-1] == 0 and (np.diff(along[:7]) > 0).all()
    assert_close(along[10:-10], 1, tolerance=0.02)
