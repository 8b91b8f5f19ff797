"""A cut-out covers the share of its area that its texels do, in their colour, however far away it is."""

import numpy as np
import pytest

from support.images import assert_close, srgb_decode
from support.models import Model, head_on, unlit
from support.scenes import MATTE, changed, color, panel, render

LEAF, GAP = [40, 200, 90], [255, 0, 255]


def leaves(share, side=512):
    """Squares of 4 by 4 texels, scattered."""
    return np.random.default_rng(1).random((side // 4,) * 2).repeat(4, 0).repeat(4, 1) < share


def cards(solid, alphas=(255, 0), depths=(0,), **material):
    model = Model()
    texture = model.texture(np.where(solid[..., None], [*LEAF, alphas[0]], [*GAP, alphas[1]]))
    mesh = model.square(unlit(texture=texture, **{"alphaMode": "MASK"} | material))
    for depth in depths:
        model.add("nodes", mesh=mesh, translation=[0, 0, depth])
    return model


def seen(daemon, model, pixels, samples=6):
    """The mean coverage and colour of a card that is so many pixels wide."""
    request = model.request(head_on(2), size=(pixels, pixels), samples=samples, background="transparent")
    mean = render(daemon, request).channels("color").mean((0, 1))
    return mean[3], mean[:3] / mean[3]


@pytest.mark.parametrize("pixels", [16, 50, 120])
@pytest.mark.parametrize("share", [0.1, 0.35, 0.8])
def test_coverage_and_colour_hold_at_any_distance(daemon, share, pixels):
    coverage, rgb = seen(daemon, cards(leaves(share)), pixels)
    assert_close(coverage, leaves(share).mean(), rel=0.06)
    assert_close(rgb, srgb_decode(np.divide(LEAF, 255)), tolerance=0.02)


@pytest.mark.parametrize("cutoff, alphas", [(0.2, (60, 40)), (0.9, (240, 220))])
def test_coverage_goes_by_the_cutoff_and_not_by_the_mean_alpha(daemon, cutoff, alphas):
    assert_close(seen(daemon, cards(leaves(0.35), alphas, alphaCutoff=cutoff), 24)[0], 0.35, rel=0.06)


def test_one_sample_keeps_the_coverage(daemon):
    assert_close(seen(daemon, cards(leaves(0.35)), 50, samples=1)[0], 0.35, rel=0.1)


def test_far_cards_fill_each_others_gaps(daemon):
    """Each is turned, so that their leaves are independent."""
    model = cards(leaves(0.2), depths=range(4))
    for i, node in enumerate(model.document["nodes"]):
        node["rotation"] = [0, 0, np.sin(i * np.pi / 4), np.cos(i * np.pi / 4)]
    assert_close(seen(daemon, model, 16)[0], 1 - 0.8 ** 4, rel=0.1)


def test_clear_texels_do_not_tint_a_far_blended_card(daemon):
    coverage, rgb = seen(daemon, cards(leaves(0.35), alphaMode="BLEND"), 16)
    assert_close(coverage, 0.35, rel=0.06)
    assert_close(rgb, srgb_decode(np.divide(LEAF, 255)), tolerance=0.02)


@pytest.mark.parametrize("share", [0.25, 0.7])
def test_a_shadow_is_as_dense_as_the_leaves(daemon, share):
    """A wide wall leaves the card few texels of a shadow map. The camera is between the two."""
    sun = {"type": "directional", "direction": [0, 0, -1], "intensity": np.pi}
    request = cards(leaves(share), depths=[2]).request(head_on(1.6, 1), size=(32, 32), samples=6, lights={"sun": sun})
    request = changed(request, {"/scene/objects/wall": panel("wall", [0, 0, 0], [60, 60]),
                                "/scene/materials/wall": MATTE})
    assert_close(color(daemon, request).mean(), 1 - share, tolerance=0.05)
