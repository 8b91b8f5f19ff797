"""Unlit materials are shown as they are, without exposure or tone map."""

import numpy as np
import pytest

from support.images import assert_close, srgb_decode
from support.models import Model, glass, head_on, unlit
from support.scenes import changed, color, glow, panel, render
from support.sweeps import sequence

COLORS = np.array([[255, 255, 255], [255, 0, 0], [211, 233, 232], [128, 128, 128], [40, 40, 40], [30, 90, 200]])
NEAREST = 9728


def label(texels, **fields):
    model = Model()
    model.add("nodes", mesh=model.square(unlit(texture=model.texture([texels], magFilter=NEAREST))))
    return model.request(**{"camera": head_on(2), "size": (24, 24), "samples": 6} | fields)


@pytest.mark.parametrize("renderer", ["raster", "reference"])
@pytest.mark.parametrize("tonemap, exposure", [("neutral", 0), ("agx", -6), ("neutral", "auto")])
def test_colours_come_out_as_stored(daemon, renderer, tonemap, exposure):
    request = changed(label(COLORS, tonemap=tonemap, exposure=exposure), {"/output/renderer": renderer})
    assert_close(render(daemon, request, format="png")["color"][12, 2::4], COLORS, tolerance=1)
    assert_close(color(daemon, request)[12, 2::4], srgb_decode(COLORS / 255), tolerance=0.002)


def test_an_edge_mixes_the_label_with_the_exposed_light_beside_it(daemon):
    """The wall is exposed to a red of 0.5 and the label is green, so each channel tells one's share."""
    request = label([[0, 255, 0]], camera=head_on(3) | {"up": [0.2, 1, 0]}, exposure=-8)
    request = changed(request, {"/scene/objects/wall": panel("wall", [0, 0, -1], [9, 9]),
                                "/scene/materials/wall": glow([128, 0, 0])})
    seen = srgb_decode(render(daemon, request, format="png")["color"] / 255)
    assert_close(2 * seen[..., 0] + seen[..., 1], 1, tolerance=0.02)
    assert_close(seen[..., 1].sum(), 16 * 16, rel=0.01)


def test_glass_tints_a_label_behind_it(daemon):
    model = Model()
    model.add("nodes", mesh=model.square(unlit()))
    model.add("nodes", mesh=model.square(glass([1, 0.5, 0.25])), translation=[0, 0, 1])
    request = model.request(head_on(1), size=(8, 8), samples=6, exposure=5)
    assert_close(color(daemon, request), 0.96 * np.array([1, 0.5, 0.25]), rel=0.02)


def test_a_sequence_pools_the_frames_of_a_label(daemon):
    request = label([[255] * 3], camera=head_on(3) | {"up": [0.2, 1, 0]}, samples=1, exposure=3)
    pooled = sequence(daemon, request, [{"/output/seed": 0}] * 24)[-1]["color"]
    assert_close(pooled, color(daemon, changed(request, {"/output/samples": 64})), tolerance=0.15)
