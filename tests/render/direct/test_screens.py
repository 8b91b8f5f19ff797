"""Screens as lights: their diffuse and specular reflections, against closed forms and geometry."""

import numpy as np
import pytest

from support import image_files, optics
from support.images import assert_close, assert_region, core
from support.scenes import (ACROSS_FLOOR, MATTE, MIRROR, ball, box, changed, color, direct_only, floor,
                            floor_reflections, from_above, glossy_image, matte, panel, render, sees_panel, untuned,
                            walls)

CENTRE, SIZE = [0, 0.8, -1], [2.4, 1, 0]
QUARTERS = np.array([[[1, 0, 0], [0, 1, 0]], [[0, 0, 1], [1, 1, 0]]], float)


def with_screen(request, name="film", **fields):
    return changed(request, {f"/scene/screens/{name}": {"position": CENTRE, "width": SIZE[0], **fields}})


def picture(daemon, name, colours, width=48, height=20):
    texels = np.repeat(np.repeat(colours, height // len(colours), 0), width // len(colours[0]), 1)
    (daemon.library / name).write_bytes(image_files.encode_exr(texels))
    return name


def corners(left=-1.2, right=1.2, bottom=0.3, top=1.3):
    return [[left, bottom, -1], [right, bottom, -1], [right, top, -1], [left, top, -1]]


def lit_floor(objects=None, material=MATTE, **screen):
    request = untuned({"floor": floor(material), **(objects or {})}, from_above(6, 0.2))
    return direct_only(with_screen(request, **screen))


def floor_points(request):
    points = floor_reflections(request)[0]
    return points, (points[..., 2] > -0.7) & (abs(points[..., 0]) < 3.5) & (points[..., 2] < 2.7)


@pytest.mark.parametrize("height, width", [(0.8, 64), (0.8, 256), (0.5, 256), (0.1, 256)])
def test_uniform_screen_gives_the_irradiance_of_a_rectangle(daemon, height, width):
    """The lowest one is sunk into the floor, whose horizon then cuts it."""
    request = changed(lit_floor(position=[0, height, -1], intensity=3),
                      {"/output/width": width, "/output/height": width * 3 // 4})
    points, before = floor_points(request)
    expected = 3 * optics.form_factor(points[before], optics.UP, corners(bottom=max(height - 0.5, 0), top=height + 0.5))
    result = render(daemon, request, "color", "screen_diffuse")
    assert_close(result["color"][before][:, 1], expected, rel=0.03)
    layer = optics.ggx_albedo(1, 1, 0.04)[0]
    assert_close(result["screen_diffuse"][before][:, 1], expected * (1 - layer), rel=0.03)
    assert result["color"][points[..., 2] < -1.2].max() == 0


def test_each_part_of_the_picture_lights_what_is_near_it(daemon):
    request = lit_floor(source=picture(daemon, "halves.exr", np.eye(3)[None, :2]))
    points, before = floor_points(request)
    seen = color(daemon, request)[before]
    for channel, half in enumerate([corners(right=0), corners(left=0)]):
        expected = optics.form_factor(points[before], optics.UP, half)
        assert_close(seen[:, channel], expected, rel=0.1, tolerance=0.004)


def test_a_blocker_throws_a_soft_shadow(daemon):
    """A black wall up to the screen's middle hides the part of it that similar triangles give."""
    request = lit_floor({"wall": panel(matte(0), [0, 0.2, 0], [40, 0.4])})
    request = changed(request, {"/output/width": 128, "/output/height": 96})
    points, seen = floor_points(request)[0], color(daemon, request)[..., 0]
    for row in np.flatnonzero((points[:, 0, 2] > 0.2) & (points[:, 0, 2] < 2.5)):
        z = points[row, 0, 2]
        lowest = min(0.4 * (z + 1) / z, 1.2999)
        expected = optics.form_factor(points[row, 56:72], optics.UP, corners(bottom=lowest))
        assert_close(seen[row, 56:72].mean(), expected.mean(), rel=0.1, tolerance=0.004)


@pytest.mark.parametrize("planar", [False, True])
def test_mirror_shows_the_frame_reversed_and_in_its_place(daemon, planar):
    """The screen is behind the camera, and faces the mirror."""
    request = untuned({"mirror": panel(MIRROR, [0, 0, 0], [12, 12], planar_reflection=planar)},
                      {"position": [0, 0, 2], "target": [0, 0, 0], "fov": 30}, size=(96, 72))
    request = with_screen(request, position=[0.3, 0.2, 3], rotation=[0, 180, 0],
                          source=picture(daemon, "quarters.exr", QUARTERS))
    result, rays = render(daemon, request, "color", "screen_specular"), optics.camera_rays(request)
    whole = sees_panel(*rays, [0.3, 0.2, -3], SIZE)
    assert_region(result["color"].max(-1) > 0.4, whole)
    assert_region(result.channels("screen_specular")[..., 3] > 0.5, whole)
    for row, column in np.ndindex(2, 2):
        quarter = core(sees_panel(*rays, [0.9 - 1.2 * column, 0.45 - 0.5 * row, -3], [1.2, 0.5, 0]), 2)
        assert_close(result["color"][quarter], QUARTERS[row, column], tolerance=0.02)
        assert_close(result["screen_specular"][quarter], QUARTERS[row, column], tolerance=0.02)


@pytest.mark.parametrize("roughness", [0.2, 0.4])
def test_glossy_floor_counts_the_screen_once(daemon, roughness):
    """The screen is in view and in the probes, so every tier could add it again."""
    request = with_screen(untuned({"floor": floor({**MIRROR, "roughness": roughness})}, ACROSS_FLOOR, size=(96, 72)))
    result = render(daemon, request, "color", "object_id")
    pixels = core(result.mask("floor"), 2) & (floor_reflections(request)[0][..., 2] > -0.6)
    expected, seen = glossy_image(request, pixels, roughness, CENTRE, SIZE), result["color"][pixels][:, 0]
    assert_close(seen.mean(), expected.mean(), rel=0.05)
    assert abs(seen - expected).mean() < 0.12 * expected.mean()
    assert_close(result["color"][core(result.mask("film"))], 1, rel=0.001)


def test_an_unseen_dynamic_object_blocks_the_reflection(daemon):
    objects = {"mirror": panel(MIRROR, [0, 0, 0], [12, 12]), "ball": ball(matte(0), [0, 0, 2.6], 0.3, dynamic=True)}
    request = with_screen(untuned(objects, {"position": [0, 0, 2], "target": [0, 0, 0], "fov": 20}),
                          position=[0, 0, 3], rotation=[0, 180, 0])
    rays = optics.camera_rays(request)
    hidden = optics.hits(optics.hit_ball(*rays, [0, 0, -2.6], 0.3))
    assert_region(color(daemon, request)[..., 0] > 0.5, sees_panel(*rays, [0, 0, -3], SIZE) & ~hidden)


@pytest.mark.parametrize("case", [{"box": box(MATTE, [0, 0.8, -1], [2.6, 1.6, 0.1])},
                                  walls(MATTE, [0, 0.8, -1], [2.6, 1.4, 1])])
@pytest.mark.parametrize("finish", [MATTE, {**MIRROR, "roughness": 0.2}])
def test_screen_in_a_closed_box_leaves_the_floor_dark(daemon, case, finish):
    request = with_screen(untuned({"floor": floor(finish), **case}, ACROSS_FLOOR), intensity=100)
    assert color(daemon, request).max() < 0.01


def test_a_new_frame_relights_the_probes_and_its_light_bounces(daemon):
    """The wall behind the screen gets only what the floor sends it."""
    objects = {"floor": floor(MATTE), "wall": panel(MATTE, [0, 2, -1.5], [12, 4])}
    for channel in range(2):
        request = with_screen(untuned(objects, ACROSS_FLOOR, ssr={"enabled": False}), intensity=10,
                              source=picture(daemon, f"plain{channel}.exr", np.eye(3)[None, None, channel]))
        result = render(daemon, request, "color", "object_id", "screen_diffuse")
        wall = core(result.mask("wall"))
        assert result["screen_diffuse"][wall].max() < 1e-6
        assert result["color"][wall][:, channel].mean() > 0.02 and result["color"][..., 1 - channel].max() < 1e-6
    assert result.passes["captures"]["cached"] and not result.passes["probes"]["cached"]


def test_screens_add_up_and_materials_scale_them(daemon):
    side = {"position": [3, 0.8, 1], "rotation": [0, -90, 0], "intensity": 2}
    one, other = (color(daemon, lit_floor(**fields)) for fields in ({}, side))
    both = color(daemon, with_screen(lit_floor(), "side", **side))
    assert abs(both - one - other).mean() < 0.04 * both.mean()
    plain, scaled = (render(daemon, lit_floor(material={**matte(0.5), "roughness": 0.4, **strengths}), "color",
                            "screen_diffuse", "screen_specular")
                     for strengths in ({}, {"screen_diffuse": 0.5, "screen_specular": 0}))
    assert_close(scaled["screen_diffuse"], plain["screen_diffuse"] / 2, rel=1e-4)
    assert scaled["screen_specular"].max() == 0 < plain["screen_specular"].max()
    assert_close(scaled["color"].mean(), scaled["screen_diffuse"].mean(), rel=0.02)
    assert_close(plain["color"].mean(), (plain["screen_diffuse"] + plain["screen_specular"]).mean(), rel=0.02)


def test_emitter_uv_is_the_weighted_mean_of_the_region(daemon):
    request = lit_floor(diffuse_model="emitter_uv", emitter_samples=512)
    points, before = floor_points(request)
    x, y = optics.pixel_centres(48, 20)
    offsets = (CENTRE + np.dstack([x, y, 0 * x]) * SIZE / 2).reshape(-1, 3) - points[before][:, None]
    weights = -offsets[..., 2] * offsets[..., 1] / optics.length(offsets) ** 4
    expected = weights @ np.stack([0.5 + x.ravel() / 2, 0.5 - y.ravel() / 2], 1) / weights.sum(1)[:, None]
    assert_close(render(daemon, request, "emitter_uv")["emitter_uv"][before][:, :2], expected, tolerance=0.01)


def test_attenuation_lays_the_mask_on_the_square_before_the_screen(daemon):
    ramp = np.repeat(np.linspace(1, 0, 65)[:-1, None, None] - 1 / 128, 3, 2)
    ends = {"u_start": 0.2, "u_end": 0.6, "v_start": 0.1, "v_end": 0.9}
    request = lit_floor(diffuse_model="emitter_uv", intensity=2,
                        attenuation={"map": picture(daemon, "ramp.exr", ramp, 8, 64), **ends})
    request = changed(request, {"/output/width": 128, "/output/height": 96})
    points = floor_points(request)[0]
    u, v = 0.4 + 0.4 * points[..., 0] / 2.4, 0.1 + 0.8 * (points[..., 2] + 1) / 2.4
    result = render(daemon, request, "color", "attenuation_uv")
    assert_close(result["attenuation_uv"][..., :2], np.dstack([u, v]), tolerance=1e-4)
    inside = core((u > 0) & (u < 1) & (v > 0.1) & (v < 0.95), 2)
    assert_close(result["color"][inside][:, 0], 2 * (1 - v[inside]), rel=0.02)
