"""Shadows are as fine as the view needs, whatever the size of the scene or of its triangles."""

import numpy as np
import pytest

from support import optics
from support.images import assert_close, assert_region, core
from support.scenes import FRONT, MATTE, ball, box, color, floor, floor_reflections, from_above, matte, untuned

TOWARD_SUN = optics.unit([-1, 1, 0.3])
SUN = {"sun": {"type": "directional", "direction": (-TOWARD_SUN).tolist(), "intensity": np.pi / TOWARD_SUN[1]}}


@pytest.mark.parametrize("side", [10, 10000])
def test_a_small_ball_among_far_towers_casts_a_round_shadow(daemon, side):
    centre, radius = [-0.03, 0.03, 0.009], 0.008
    towers = {f"tower{x}{z}": box(matte(0), [x * side / 3, side / 40, z * side / 3], [side / 20] * 3)
              for x in (-1, 1) for z in (-1, 1)}
    objects = {"floor": floor(MATTE, side), "ball": ball(matte(0), centre, radius), **towers}
    request = untuned(objects, from_above(0.03, 0.02), lights=SUN)
    shadow = optics.hits(optics.hit_ball(floor_reflections(request)[0], TOWARD_SUN, centre, radius))
    seen = color(daemon, request)[..., 0]
    assert shadow.sum() > 500
    assert_region(seen < 0.5, shadow)
    assert_close(seen[core(~shadow, 2)], 1, rel=0.03)


def test_a_coarse_smooth_mesh_does_not_shadow_itself_in_facets(daemon):
    """A prism of 12 sides with a cylinder's normals is lit by their cosine, right up to the terminator."""
    angles = np.arange(12) * np.pi / 6
    ring = np.stack([np.sin(angles), 0 * angles, np.cos(angles)], 1)
    quads = [(i, (i + 1) % 12, (i + 1) % 12 + 12, i + 12) for i in range(12)]
    mesh = {"shape": "mesh", "material": MATTE, "normals": np.tile(ring, (2, 1)).ravel().tolist(),
            "positions": np.concatenate([ring - [0, 2, 0], ring + [0, 2, 0]]).ravel().tolist(),
            "indices": [quad[corner] for quad in quads for corner in (0, 1, 2, 0, 2, 3)]}
    toward = optics.unit([1, 0, 0.2])
    sun = {"sun": {"type": "directional", "direction": (-toward).tolist(), "intensity": np.pi}}
    request = untuned({"prism": mesh}, {"position": FRONT["position"], "target": [0, 0, 0], "orthographic_height": 0.3},
                      lights=sun, size=(128, 32))
    x = optics.camera_rays(request)[0][16, :, 0]
    outline = ring[np.arange(-3, 4)]
    normals = optics.unit(np.stack([x, 0 * x, np.interp(x, outline[:, 0], outline[:, 2])], 1))
    assert_close(color(daemon, request)[16, :, 0], np.maximum(normals @ toward, 0), tolerance=0.04)
