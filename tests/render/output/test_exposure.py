"""Automatic exposure follows the light and not the paint: white in the main light comes out at 0.8."""

import numpy as np
import pytest

from support.images import assert_close
from support.models import Model, head_on
from support.scenes import changed, color, glow, panel, render

pytestmark = pytest.mark.parametrize("renderer", ["raster", "reference"])


def wall(renderer, light, paint=0.5, scale=1, sky=0, **factors):
    """A model whose own light shines head-on at a wall of side 10, from 4 away."""
    model = Model()
    model.document["extensions"] = {"KHR_lights_punctual": {"lights": [light]}}
    factors = {"baseColorFactor": [*np.broadcast_to(paint, 3).tolist(), 1], "metallicFactor": 0, **factors}
    model.add("nodes", mesh=model.square({"pbrMetallicRoughness": factors}), scale=[5 * scale] * 3)
    model.add("nodes", extensions={"KHR_lights_punctual": {"light": 0}}, translation=[0, 0, 4 * scale])
    request = model.request(head_on(9 * scale, 5 * scale), size=(40, 40), samples=6, sky=sky)
    return changed(request, {"/output/renderer": renderer})


def gain(daemon, request):
    return 2 ** render(daemon, request).stats["exposure"]


@pytest.mark.parametrize("lux", [0.01, 3, 50_000])
@pytest.mark.parametrize("paint, factors", [(0.9, {}), ([0.02, 0.02, 0.05], {}), ([0.7, 0.02, 0.02], {}), (0, {}),
                                            (0.02, {"roughnessFactor": 0.5}), (0.9, {"metallicFactor": 1})], ids=str)
def test_exposure_is_the_same_for_any_paint(daemon, renderer, paint, factors, lux):
    request = wall(renderer, {"type": "directional", "intensity": lux}, paint, **factors)
    assert_close(gain(daemon, request) * lux / np.pi, 0.8, rel=0.1)


@pytest.mark.parametrize("degrees, scale", [(22, 1), (8, 1), (22, 0.01), (22, 30)])
def test_the_pool_of_a_spot_is_the_subject(daemon, renderer, degrees, scale):
    cone = {"innerConeAngle": np.radians(0.85 * degrees), "outerConeAngle": np.radians(degrees)}
    request = wall(renderer, {"type": "spot", "intensity": 10_000 * scale ** 2, "spot": cone}, 1, scale, sky=0.7)
    assert_close(color(daemon, request)[19:21, 19:21], 0.82, rel=0.1)


def test_a_lamp_in_view_does_not_darken_the_rest(daemon, renderer):
    request = changed(wall(renderer, {"type": "directional", "intensity": np.pi}),
                      {"/scene/objects/lamp": panel("lamp", [2, 2, 0.001], [4, 4]),
                       "/scene/materials/lamp": glow([500] * 3)})
    assert_close(gain(daemon, request), 0.8, rel=0.1)


def test_a_light_that_is_shut_out_does_not_count(daemon, renderer):
    """A roof behind the camera leaves the wall only the light of a second, unshadowed sun."""
    request = changed(wall(renderer, {"type": "directional", "intensity": 1000}),
                      {"/scene/objects/roof": panel("roof", [0, 0, 6], [20, 20]),
                       "/scene/materials/roof": glow([0] * 3),
                       "/scene/lights/fill": {"type": "directional", "direction": [0, 0, -1], "intensity": np.pi,
                                              "shadows": False}})
    assert_close(gain(daemon, request), 0.8, rel=0.1)


def test_a_mirror_is_exposed_for_what_it_shows(daemon, renderer):
    """The spot is far brighter than the sky, but all that the camera sees of it is one glint."""
    spot = {"type": "spot", "intensity": 10_000, "spot": {"outerConeAngle": 1}}
    request = wall(renderer, spot, 1, sky=2, metallicFactor=1, roughnessFactor=0)
    assert_close(np.median(color(daemon, request)), 0.8, rel=0.25)
