"""`frame_by: "outline"`. The vertices are projected here, by the matrices in `stats`."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close
from support.scenes import MATTE, box, floor, render, scene

# A lopsided tetrahedron, far from filling its box or its sphere.
CORNERS = np.array([[0, 0, 0], [3, 0.2, 0.5], [0.4, 1.5, -0.3], [-0.5, 0.1, 2]])
TURN, PLACE = [10, 40, -20], [50, 2, -7]
POINTS = CORNERS @ optics.rotation(TURN).T + PLACE
OBJECTS = {"thing": {"shape": "mesh", "positions": CORNERS.ravel().tolist(), "rotation": TURN, "position": PLACE,
                     "indices": [0, 1, 2, 0, 2, 3, 0, 3, 1, 1, 3, 2], "material": MATTE},
           "floor": floor(MATTE, 200, catcher=True)}
MARGIN = 0.25
FILL = 1 / (1 + MARGIN)
LENSES = pytest.mark.parametrize("lens", [{"fov": 20}, {"fov": 80}, {"orthographic_height": 1}], ids=str)


def framed(daemon, objects=OBJECTS, size=(32, 24), **camera):
    return render(daemon, scene(objects, {"frame_by": "outline", "margin": MARGIN, **camera}, size=size), "object_id")


def projected(result, points=POINTS):
    """Normalised device x and y."""
    view, projection = (np.reshape(result.stats["camera"][name], (4, 4)) for name in ("view", "projection"))
    clip = np.c_[points, np.ones(len(points))] @ view @ projection
    assert (clip[:, 3] > 0).all()
    return clip[:, :2] / clip[:, 3:]


def assert_framed(seen, tolerance=1e-4):
    assert_close(seen.min(0) + seen.max(0), 0, tolerance=tolerance)
    assert_close(seen.max(), FILL, tolerance=tolerance)


@LENSES
@pytest.mark.parametrize("size, azimuth, elevation", [((48, 12), 30, 20), ((12, 48), 200, 60), ((24, 24), 100, 90)])
def test_the_outline_is_centred_and_fills_the_picture_but_for_the_margin(daemon, lens, size, azimuth, elevation):
    assert_framed(projected(framed(daemon, size=size, azimuth=azimuth, elevation=elevation, **lens)))


@pytest.mark.parametrize("lens", [{}, {"orthographic_height": 9}], ids=str)
def test_the_picture_shows_it_so(daemon, lens):
    objects = {"plank": box(MATTE, [3, 1, 0], [1, 2, 0.1]), "other": box(MATTE, [30, 1, 0], [1, 1, 1])}
    mask = framed(daemon, objects, (40, 40), frame=["plank"], azimuth=0, elevation=0, **lens).mask("plank")
    assert mask[4:36, 12:28].all() and mask.sum() == 32 * 16


@LENSES
def test_a_target_stays_in_the_middle(daemon, lens):
    result = framed(daemon, target=POINTS[0].tolist(), **lens)
    assert_close(projected(result)[0], 0, tolerance=1e-4)
    assert_close(np.abs(projected(result)).max(), FILL, tolerance=1e-4)


@LENSES
def test_one_framing_holds_for_a_whole_orbit(daemon, lens):
    """Going round the object is the same as turning it, so each view must frame all its turned copies."""
    results = [framed(daemon, frame_orbit=True, azimuth=azimuth, **lens) for azimuth in (0, 77)]
    right = [np.reshape(result.stats["camera"]["view"], (4, 4))[:, 0] for result in results]
    x, z = np.linalg.solve([row[[0, 2]] for row in right], [-row[3] for row in right])
    axis = np.array([x, 0, z])
    turned = np.concatenate([(POINTS - axis) @ optics.rotation([0, angle, 0]).T + axis for angle in range(360)])
    for result in results:
        assert_framed(projected(result, turned), 1e-3)


def test_an_empty_scene_keeps_the_camera_of_the_sphere(daemon):
    assert framed(daemon, {}).stats["camera"] == framed(daemon, {}, frame_by="sphere").stats["camera"]
