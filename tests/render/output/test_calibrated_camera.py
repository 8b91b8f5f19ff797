"""Cameras from a pose and intrinsics, against OpenCV's pinhole formula."""

import numpy as np
import pytest

from support.scenes import MIRROR, ball, changed, direct_only, floor, glow, render, scene, ssr_only
from support.sweeps import sequence

LENS = {"fx": 70, "fy": 52, "cx": 22.3, "cy": 29.6}
FLIP = np.diag([1, -1, -1, 1])


def rigid(axis, degrees, position):
    """By Rodrigues' formula."""
    cross, angle, matrix = np.cross(np.eye(3), axis / np.linalg.norm(axis)), np.radians(degrees), np.eye(4)
    matrix[:3, :3] += np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
    matrix[:3, 3] = position
    return matrix


POSE = rigid([1, 0.3, 0.2], -25, [-0.4, 1.5, 4]) @ FLIP


def listed(matrix):
    return matrix.T.ravel().tolist()


def camera(pose=POSE):
    return {"matrix": listed(pose), "axes": "opencv", "intrinsics": LENS}


def project(points, pose=POSE):
    x, y, z = np.moveaxis((points - pose[:3, 3]) @ pose[:3, :3], -1, 0)
    return np.stack([LENS["fx"] * x / z + LENS["cx"], LENS["fy"] * y / z + LENS["cy"]], -1)


def unproject(u, v, z):
    local = np.stack([(u - LENS["cx"]) * z / LENS["fx"], (v - LENS["cy"]) * z / LENS["fy"], z + 0 * u], -1)
    return local @ POSE[:3, :3].T + POSE[:3, 3]


def centroid(weights):
    v, u = np.indices(weights.shape)
    return np.array([(u * weights).sum(), (v * weights).sum()]) / weights.sum()


def marker(point, side=0.45):
    """A square that is parallel to the picture, so that its centre projects to the centroid of its image."""
    matrix = POSE @ rigid([0, 0, 1], 20, [0, 0, 0]) @ rigid([1, 0, 0], 90, [0, 0, 0])
    matrix[:3, 3] = point
    return {"shape": "plane", "size": side, "matrix": listed(matrix), "material": glow([1, 1, 1])}


@pytest.mark.parametrize("renderer, samples", [("raster", 16), ("reference", 64)])
def test_a_point_is_drawn_where_opencv_projects_it(daemon, renderer, samples):
    points = [unproject(7.3, 8.8, 4), unproject(55.6, 39.2, 3)]
    request = direct_only(scene({"a": marker(points[0]), "b": marker(points[1])}, camera(), samples=samples))
    light = render(daemon, changed(request, {"/output/renderer": renderer}))["color"][..., 0]
    left = np.arange(64) < 32
    assert abs(centroid(light * left) - project(points[0])).max() < 0.1
    assert abs(centroid(light * ~left) - project(points[1])).max() < 0.1


@pytest.mark.parametrize("planar", [False, True])
def test_a_reflection_lies_where_the_mirror_image_projects(daemon, planar):
    point = np.array([-0.6, 0.5, 0.5])
    objects = {"floor": floor(MIRROR, planar_reflection=planar), "a": marker(point, 0.6)}
    light = render(daemon, ssr_only(scene(objects, camera(), samples=4), edge_fade=0), "reflection")["reflection"]
    assert abs(centroid(light[..., 0]) - project(point * [1, -1, 1])).max() < 0.5


@pytest.mark.parametrize("format, unit, bound", [("exr", 1, 1e-4), ("png16", 0.001, 6e-4)])
def test_depth_unprojects_onto_the_surface(daemon, format, unit, bound):
    request = changed(scene({"floor": floor({})}, camera()), {"/output/depth_unit": 0.001})
    depth = render(daemon, request, "depth", format=format)["depth"][..., 0] * unit
    v, u = np.nonzero(depth)
    assert len(u) > 1000 and abs(unproject(u, v, depth[v, u])[:, 1]).max() < bound


def test_a_depth_too_large_for_its_unit_is_zero(daemon):
    request = changed(scene({"floor": floor({})}, camera()), {"/output/depth_unit": 0.0001})
    exact, stored = (render(daemon, request, "depth", format=format)["depth"] for format in ("exr", "png16"))
    assert (exact > 6.5536).any() and np.allclose(stored * 0.0001, exact * (exact < 6.55355), atol=6e-5)


def test_motion_follows_the_intrinsics(daemon):
    moved = rigid([0, 1, 0], 3, [0.1, 0, -0.1]) @ POSE
    frames = [{}, {"/scene/camera/matrix": listed(moved)}]
    last = sequence(daemon, scene({"floor": floor({})}, camera()), frames, "motion", "position", "depth")[1]
    shown = last["depth"][..., 0] > 0
    points = last["position"][shown]
    assert abs(last["motion"][shown][:, :2] - (project(points, moved) - project(points))).max() < 0.01


@pytest.mark.parametrize("given", [camera(), {"matrix": listed(POSE @ FLIP), "intrinsics": LENS}, {"fov": 60}])
def test_stats_give_a_camera_that_draws_the_same(daemon, given):
    request = scene({"floor": floor({}), "ball": ball({})}, given)
    first = render(daemon, request, "position", "depth")
    told = first.stats["camera"]
    again = changed(request, {"/scene/camera": {key: told[key] for key in ("matrix", "axes", "intrinsics")}})
    assert abs(render(daemon, again, "depth")["depth"] - first["depth"]).max() < 1e-3
    assert np.allclose(told["matrix"], given.get("matrix", told["matrix"]), atol=1e-6)
    v, u = np.nonzero(first["depth"][..., 0])
    clip = np.c_[first["position"][v, u], 0 * u + 1] @ np.reshape(told["view"], (4, 4))
    clip = clip @ np.reshape(told["projection"], (4, 4))
    assert abs(clip[:, :2] / clip[:, 3:] * [32, -24] + [31.5, 23.5] - np.c_[u, v]).max() < 0.01


@pytest.mark.parametrize("degrees, scale", [(40, [1, 2, 0.5]), (180, [1, 1, 1]), (170, [1, -2, 1])])
def test_a_matrix_places_an_object(daemon, degrees, scale):
    matrix = rigid([0.2, 1, -0.4], degrees, [0.3, 0.2, -0.5]) @ np.diag([*scale, 1])
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 3]])
    mesh = {"shape": "mesh", "positions": corners.ravel().tolist(), "matrix": listed(matrix)}
    bounds = daemon.post("/v1/inspect", scene({"mesh": mesh}, {})).json()["bounds"]
    placed = corners @ matrix[:3, :3].T + matrix[:3, 3]
    assert np.allclose([bounds["min"], bounds["max"]], [placed.min(0), placed.max(0)], atol=1e-6)


@pytest.mark.parametrize("fields, pointer, words", [
    ({"matrix": POSE.ravel().tolist()}, "matrix", "transpose"),
    ({"matrix": listed(POSE @ np.diag([1, -1, 1, 1]))}, "matrix", "left-handed"),
    ({"matrix": listed(np.eye(4) + np.eye(4, k=1))}, "matrix", "shear"),
    ({**camera(), "position": [0, 0, 1]}, "position", "only one"), ({**camera(), "fov": 30}, "fov", "only one"),
    ({"intrinsics": {"fx": 1, "fy": 1, "cx": 1}}, "intrinsics/cy", "required"),
    ({**camera(), "projection": "equirectangular"}, "intrinsics", "cannot have")])
def test_a_camera_that_makes_no_sense_is_refused(daemon, fields, pointer, words):
    problem = daemon.post("/v1/render", scene({}, fields)).json()
    assert problem["pointer"] == f"/scene/camera/{pointer}" and words in problem["detail"]
