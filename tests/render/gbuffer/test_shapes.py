"""Shapes, inline meshes and placement, seen through the position and normal images."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, assert_region, core
from support.scenes import FRONT, ball, box, color, direct_only, glow, render, scene

OBLIQUE = {"position": [2, 2.5, 3], "target": [0, 0, 0], "fov": 40}
QUAD = [-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0]


def box_distance(p, half):
    beyond = abs(p) - half
    return optics.length(np.maximum(beyond, 0)) + np.minimum(beyond.max(-1), 0)


def from_axis(p):
    return np.hypot(p[..., 0], p[..., 2])


# Each shape beside its signed distance function.
SHAPES = {
    "plane": ({"size": [2, 1.2]}, lambda p: box_distance(p, [1, 0, 0.6])),
    "box": ({"size": [1.6, 0.8, 1.2]}, lambda p: box_distance(p, [0.8, 0.4, 0.6])),
    "sphere": ({"radius": 0.9}, lambda p: optics.length(p) - 0.9),
    "cylinder": ({"radius": 0.6, "height": 1.5},
                 lambda p: box_distance(np.stack([from_axis(p), p[..., 1]], -1), [0.6, 0.75])),
    "torus": ({"radius": 0.8, "tube_radius": 0.3}, lambda p: np.hypot(from_axis(p) - 0.8, p[..., 1]) - 0.3),
}
PLACEMENTS = {
    "as made": {},
    "placed": {"position": [0.3, 0.1, -0.2], "rotation": [20, 35, -25], "scale": [1.2, 0.7, 0.9]},
    "mirrored": {"rotation": [0, 20, 0], "scale": [-1, 1, 1]},
}


def placed(distance, position=(0, 0, 0), rotation=(0, 0, 0), scale=(1, 1, 1)):
    return lambda p: distance((p - position) @ optics.rotation(rotation) / scale) * min(np.abs(scale))


def sphere_trace(distance, origins, directions):
    points = origins.copy()
    for _ in range(150):
        # Stopping just short keeps rounding from carrying a ray through a surface without thickness.
        points += directions * np.minimum(distance(points) - 1e-4, 1)[..., None]
    return distance(points) < 1e-3


@pytest.mark.parametrize("placement", PLACEMENTS)
@pytest.mark.parametrize("shape", SHAPES)
def test_shape_has_its_outline_surface_and_normals(daemon, shape, placement):
    fields, distance = SHAPES[shape][0], placed(SHAPES[shape][1], **PLACEMENTS[placement])
    request = scene({"it": {"shape": shape, **fields, **PLACEMENTS[placement]}}, OBLIQUE, size=(96, 72))
    result = render(daemon, request, "position", "normal", "object_id")
    origins, directions = optics.camera_rays(request)
    assert_region(result.mask("it"), sphere_trace(distance, origins, directions))
    inside = core(result.mask("it"))
    points, normals = result["position"][inside], result["normal"][inside]
    assert_close(distance(points), 0, tolerance=0.01)
    assert_close(optics.length(normals), 1, rel=0.002)
    above = points - 0.002 * directions[inside]
    slope = optics.unit(np.stack([distance(above + step) - distance(above - step) for step in np.eye(3) * 1e-5], -1))
    assert (optics.dot(normals, slope) > 0.995).mean() > 0.97  # all but the pixels on an edge


def test_quaternion_and_uniform_scale_agree_with_their_long_forms(daemon):
    def positions(**fields):
        return render(daemon, scene({"it": box({}, [0, 0, 0], [1, 0.5, 2], **fields)}, OBLIQUE), "position")["position"]
    half = np.radians(40) / 2
    assert_close(positions(rotation=[0, 0, np.sin(half), np.cos(half)], scale=0.8),
                 positions(rotation=[0, 0, 40], scale=[0.8] * 3), tolerance=1e-3)


@pytest.mark.parametrize("shape", [{"shape": "plane", "size": [9, 9], "rotation": [-90, 0, 0]},
                                   {"shape": "box", "size": [20, 20, 20]},
                                   {"shape": "mesh", "positions": [-9, -9, 0, 0, 9, 0, 9, -9, 0]}],
                         ids=["plane", "box", "mesh"])
def test_back_faces_are_drawn_and_lit(daemon, shape):
    lights = {"sun": {"type": "directional", "direction": [0, 0, -1], "intensity": np.pi, "shadows": False}}
    result = render(daemon, direct_only(scene({"it": shape}, FRONT, lights=lights)), "color", "normal")
    assert_close(result["normal"], [0, 0, 1], tolerance=0.002)
    assert_close(result["color"], 1, rel=0.03)


@pytest.mark.parametrize("mesh", [{"positions": QUAD, "indices": [0, 1, 2, 0, 2, 3], "uvs": [0, 0, 1, 0, 1, 1, 0, 1]},
                                  {"positions": QUAD[:9] + QUAD[:3] + QUAD[6:]}], ids=["indexed", "in order"])
def test_inline_mesh_is_flat_without_normals(daemon, mesh):
    request = scene({"quad": {"shape": "mesh", **mesh}}, OBLIQUE)
    expected = optics.hit_box(*optics.camera_rays(request), [0, 0, 0], [2, 2, 0])
    result = render(daemon, request, "position", "normal", "object_id")
    assert_region(result.mask("quad"), optics.hits(expected))
    inside = core(optics.hits(expected))
    assert_close(result["position"][inside], expected[inside], tolerance=0.002)
    assert_close(result["normal"][inside], [0, 0, 1], tolerance=0.002)


def test_inline_normals_are_interpolated(daemon):
    mesh = {"shape": "mesh", "positions": QUAD, "indices": [0, 1, 2, 0, 2, 3],
            "normals": [-1, -1, 2, 1, -1, 2, 1, 1, 2, -1, 1, 2]}
    result = render(daemon, scene({"quad": mesh}, FRONT), "position", "normal", "object_id")
    inside = core(result.mask("quad"))
    assert_close(result["normal"][inside], optics.unit(result["position"][inside] + [0, 0, 2]), tolerance=0.005)


def test_zero_area_triangles_and_zero_normals_do_no_harm(daemon):
    mesh = {"shape": "mesh", "positions": QUAD, "indices": [0, 1, 2, 0, 2, 3, 1, 1, 2], "normals": [0] * 12}
    assert_close(color(daemon, scene({"quad": mesh}, FRONT, sky=0.5)), 0.5, rel=0.02)


def test_nearer_object_hides_the_farther_unless_it_is_invisible(daemon):
    def centre(visible):
        objects = {"far": ball(glow([0, 1, 0])), "near": ball(glow([1, 0, 0]), [0, 0, 2], 0.3, visible=visible)}
        return color(daemon, direct_only(scene(objects, FRONT)))[24, 32]
    assert_close(centre(True), [1, 0, 0])
    assert_close(centre(False), [0, 1, 0])
