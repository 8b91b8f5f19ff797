"""Cameras, the matrices in `stats`, self-framing and accumulation over samples."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, assert_region, core
from support.scenes import FRONT, ball, box, color, direct_only, floor, glow, panel, render, scene

CAMERAS = {
    "perspective": {"position": [2, 1, 4], "target": [0.3, 0, 0]},
    "wide and rolled": {"position": [-1, 1, 2], "target": [0, 0.2, 0], "fov": 90, "up": [1, 1, 0]},
    "orthographic": {"position": [2, 1, 4], "target": [0.3, 0, 0], "orthographic_height": 3},
}


@pytest.mark.parametrize("name", CAMERAS)
@pytest.mark.parametrize("size", [(64, 48), (37, 61)])
def test_camera_sees_along_its_rays(daemon, name, size):
    request = scene({"box": box({}, [0, 0, 0], [1.5, 1, 1.2])}, CAMERAS[name], size=size)
    expected = optics.hit_box(*optics.camera_rays(request), [0, 0, 0], [1.5, 1, 1.2])
    result = render(daemon, request, "position", "object_id")
    assert_region(result.mask("box"), optics.hits(expected))
    inside = core(optics.hits(expected))
    assert_close(result["position"][inside], expected[inside], tolerance=0.005)


@pytest.mark.parametrize("name", CAMERAS)
def test_matrices_project_each_position_onto_its_pixel(daemon, name):
    result = render(daemon, scene({"ball": ball({}, [0.5, 0.2, -0.3])}, CAMERAS[name]), "position", "depth")
    camera, shown = result.stats["camera"], result["depth"][..., 0] > 0
    # Column-major lists reshape to the transposes, which act on row vectors.
    in_view = np.insert(result["position"][shown], 3, 1, axis=1) @ np.reshape(camera["view"], (4, 4))
    clip = in_view @ np.reshape(camera["projection"], (4, 4))
    assert_close(clip[:, :2] / clip[:, 3:], np.dstack(optics.pixel_centres(64, 48))[shown], tolerance=0.002)
    assert (abs(clip[:, 2]) <= clip[:, 3]).all()
    assert_close(-in_view[:, 2], result["depth"][shown][:, 0], rel=0.001)
    assert camera["near"] <= result["depth"][shown].min() and result["depth"].max() <= camera["far"]


def test_clip_planes_fit_both_the_tiny_and_the_distant(daemon):
    objects = {"tiny": ball({}, [-0.003, 0, -0.01], 0.002), "distant": ball({}, [1500, 0, -5000], 1000),
               "floor": floor({}, 20000, position=[0, -1000, 0])}
    request = scene(objects, {"position": [0, 0, 0], "target": [0, 0, -1]})
    result = render(daemon, request, "object_id")
    for name in ("tiny", "distant"):
        expected = optics.hit_ball(*optics.camera_rays(request), objects[name]["position"], objects[name]["radius"])
        assert_region(result.mask(name), optics.hits(expected))


@pytest.mark.parametrize("size", [(96, 64), (64, 96)])
@pytest.mark.parametrize("radius, margin", [(0.002, 0), (300, 0.5)])
def test_camera_frames_the_bounding_sphere(daemon, size, radius, margin):
    request = scene({"ball": ball({}, [5, -2, 7], radius)}, {"margin": margin, "fov": 40}, size=size)
    half_view = np.tan(np.radians(20)) * min(size) / size[1]
    half_ball = np.tan(np.arcsin(np.sin(np.arctan(half_view)) / (1 + margin)))
    x, y = optics.pixel_centres(*size)
    expected = np.hypot(x * size[0], y * size[1]) < min(size) * half_ball / half_view
    assert_region(render(daemon, request, "object_id").mask("ball"), expected)


def test_frame_azimuth_and_elevation_choose_the_view(daemon):
    objects = {"chosen": ball({}, [4, 1, 0], 0.5), "other": ball({}, [-40, 0, 0], 5)}
    result = render(daemon, scene(objects, {"frame": ["chosen"], "azimuth": 90, "elevation": 30}), "object_id")
    eye = np.linalg.inv(np.reshape(result.stats["camera"]["view"], (4, 4)))[3, :3]
    assert_close(optics.unit(eye - [4, 1, 0]), [np.cos(np.pi / 6), 0.5, 0], tolerance=1e-4)
    assert result.mask("chosen").mean() > 0.3


@pytest.mark.parametrize("size", [(1, 1), (257, 255), (4096, 2)])
def test_every_pixel_is_drawn_at_any_size(daemon, size):
    camera = {**FRONT, "orthographic_height": 0.01}
    seen = color(daemon, scene({"wall": panel(glow([0.5] * 3), [0, 0, 0], [100, 100])}, camera, size=size))
    assert seen.shape == (size[1], size[0], 3)
    assert_close(seen, 0.5, rel=0.002)


def test_samples_converge_on_the_coverage_of_each_pixel(daemon):
    def bar(samples, size=(32, 24)):
        objects = {"bar": panel(glow([4, 4, 4]), [0, 0, 0], [2, 0.7], rotation=[90, 0, 20])}
        return direct_only(scene(objects, {**FRONT, "orthographic_height": 3}, samples=samples, size=size))
    origins, directions = optics.camera_rays(bar(1, (32 * 16, 24 * 16)))
    turn = optics.rotation([90, 0, 20])
    fine = optics.hits(optics.hit_box(origins @ turn, directions @ turn, [0, 0, 0], [2, 0, 0.7]))
    assert fine.any()
    assert_close(color(daemon, bar(64))[..., 0] / 4, fine.reshape(24, 16, 32, 16).mean((1, 3)), tolerance=0.08)
    assert set(np.unique(color(daemon, bar(1)))) == {0, 4}
