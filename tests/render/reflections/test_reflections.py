"""Reflections with nothing tuned: whichever tier answers, the floor shows what geometry says it must."""

import numpy as np
import pytest

from support import optics
from support.images import assert_alike, assert_close, core
from support.scenes import (ACROSS_FLOOR, MIRROR, PANEL_CENTRE, box, color, floor, floor_reflections,
                            glossy_image, glow, matte, panel, pixel_means, render, scene, sees_panel, untuned)

RED, GREEN = glow([1, 0, 0]), glow([0, 1, 0])


def cube(side=1):
    """A red and green cube on y = 0, or with a `side` of -1 its mirror image."""
    return {f"{name}{side}": box(paint, [0, side * y, 0], [1, 0.5, 1], rotation=[0, 30, 0])
            for name, paint, y in (("foot", RED, 0.25), ("head", GREEN, 0.75))}


def cube_on_mirror(daemon, camera):
    return color(daemon, untuned({"floor": floor(MIRROR), **cube()}, camera))


def cube_and_twin(daemon, camera):
    return color(daemon, untuned({**cube(), **cube(-1)}, camera))


def test_orthographic_reflection_is_the_mirrored_object_wherever_the_camera_stands(daemon):
    """Parallel rays have no eye point. A march that assumes one bends the reflection, and moves it with the camera."""
    near, far = ({"position": [0, reach, 2 * reach], "target": [0, 0, 0], "orthographic_height": 3}
                 for reach in (3, 90))
    seen = cube_on_mirror(daemon, near)
    assert_alike(seen, cube_and_twin(daemon, near), 0.15)
    assert abs(cube_on_mirror(daemon, far) - seen).mean() < 0.001


@pytest.mark.parametrize("position, fov", [([0, 0.8, 2], 65), ([0, 16, 60], 2.6), ([0, 0.25, 5], 30)],
                         ids=["near", "far", "grazing"])
def test_reflection_touches_its_object(daemon, position, fov):
    """A bias or thickness in fixed units opens a gap at the foot from one distance, and smears from another."""
    camera = {"position": position, "target": [0, 0, 0], "fov": fov}
    seen, expected = cube_on_mirror(daemon, camera), cube_and_twin(daemon, camera)
    assert seen[core(expected.sum(-1) > 0.95)].sum(-1).min() > 0.9
    assert_alike(seen, expected, 0.15)


@pytest.mark.parametrize("scale, shift", [(0.001, 0), (1000, 0), (1, 10000)])
def test_picture_is_the_same_at_any_scale_and_place(daemon, scale, shift):
    """Lengths hidden in the renderer, and floats spent on the distance from the origin, show as acne and gaps."""
    def placed(scale, shift):
        def moved(point):
            return [value * scale + shift for value in point]
        objects = {"floor": floor({**MIRROR, "base_color": [0.7] * 3}, position=moved([0, 0, 0]), scale=scale),
                   "cube": box(matte([0.8, 0.3, 0.1]), moved([0, 0.5, 0]), [1, 1, 1], rotation=[0, 30, 0], scale=scale)}
        return untuned(objects, {"position": moved([0, 1.5, 4]), "target": moved([0, 0, 0]), "fov": 35}, sky=0.4,
                       lights={"sun": {"type": "directional", "direction": [1, -1, -1], "intensity": 2}})
    seen, expected = color(daemon, placed(scale, shift)), color(daemon, placed(1, 0))
    assert_alike(seen, expected, 0.05)
    assert abs(seen - expected).mean() < 0.003


def test_rough_reflection_is_sharp_at_the_foot_and_widens_smoothly(daemon):
    """One blur for the whole reflection loses the contact; a blur inside the mirror image leaves a hard outline."""
    centre, size = [0, 0.8, 0], [0.2, 1.6, 0]
    request = untuned({"floor": floor({**MIRROR, "roughness": 0.3}), "pole": panel(RED, centre, size)},
                      {**ACROSS_FLOOR, "fov": 36}, size=(96, 96))
    depth = floor_reflections(request)[0][..., 2]
    pixels = depth > 0.08
    seen, expected = (values.reshape(-1, 96) for values in (color(daemon, request)[pixels][:, 0],
                                                            glossy_image(request, pixels, 0.3, centre, size)))
    widths, true_widths = (rows.sum(1) / rows.max(1) for rows in (seen, expected))
    assert widths[0] < true_widths[0] + 1.5 and widths[30] > 1.5 * widths[0]
    assert abs(seen - expected).sum() < 0.15 * expected.sum()
    assert abs(np.diff(seen[20:])).max() < 1.5 * abs(np.diff(expected[20:])).max()


def test_object_that_leaves_the_frame_keeps_its_reflection(daemon):
    """Where the screen runs out, the reflection must not stretch its last pixel, fade away or turn black."""
    def view(zoom):
        camera = {"position": [0, 1.5, 5], "target": [0, -0.6, 0], "fov": 2 * np.degrees(np.arctan(0.27 * zoom))}
        objects = {"floor": floor(MIRROR), "box": box(RED, [1.7, 0.8, 0], [1.2, 1.6, 1])}
        return color(daemon, untuned(objects, camera, sky={"color": [0, 0, 0.5]}, size=(64 * zoom, 48 * zoom)))
    seen, crop = view(1), view(2)[24:72, 32:96]
    assert crop[0, -1, 0] > 0.9, "the box must cross the frame's corner"
    assert_alike(seen, crop, 0.15)
    assert_close(seen[..., 0] + 2 * seen[..., 2], 1, tolerance=0.15)


@pytest.mark.parametrize("samples", [1, None, 16])
def test_samples_smooth_an_object_and_its_reflection_without_moving_them(daemon, samples):
    """Jitter that the march does not share shifts the reflection, or leaves it jagged beside a smooth object."""
    centre, size, turn = np.array([0, 0.8, 0]), [2.4, 0.3, 0], optics.rotation([0, 0, 20])
    objects = {"floor": floor(MIRROR), "bar": panel(glow([1, 1, 1]), centre.tolist(), size, rotation=[90, 0, 20])}
    request = scene(objects, ACROSS_FLOOR, samples=samples) if samples else untuned(objects, ACROSS_FLOOR)
    picture = color(daemon, request)[..., 0]
    for flip, rows in (([1, 1, 1], slice(0, 24)), ([1, -1, 1], slice(24, 48))):
        covered = pixel_means(request, lambda origins, directions: sees_panel(
            (origins * flip - centre) @ turn, directions * flip @ turn, [0, 0, 0], size))[rows]
        seen = picture[rows]
        centroids = [(np.indices(image.shape) * image).sum((1, 2)) / image.sum() for image in (seen, covered)]
        assert_close(*centroids, tolerance=0.5)
        if samples != 1:
            # All-or-nothing pixels would be off by 0.35.
            assert abs(seen - covered)[abs(covered - 0.5) < 0.3].mean() < 0.2


@pytest.mark.parametrize("dynamic", [False, True])
def test_rays_pass_behind_a_thin_object(daemon, dynamic):
    """A rail near the camera hides the rays' path. Taken as deep, it would cast a false image across the floor."""
    objects = {"floor": floor(MIRROR), "panel": panel(RED, dynamic=dynamic),
               "rail": box(GREEN, [0, 0.9, 3], [3, 0.04, 0.04], dynamic=dynamic)}
    request = untuned(objects, ACROSS_FLOOR, size=(96, 72))
    result = render(daemon, request, "color", "object_id")
    image = sees_panel(*optics.camera_rays(request), centre=np.multiply(PANEL_CENTRE, [1, -1, 1]))
    assert_close(result["color"][core(image & result.mask("floor"), 2)], [1, 0, 0], tolerance=0.05)
    beyond = core(result.mask("floor"), 2) & (floor_reflections(request)[0][..., 2] < 2.8)
    assert result["color"][beyond][:, 1].max() < 0.05
