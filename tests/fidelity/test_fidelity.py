"""Default renders stay close to the path-traced references. When a scene improves, lower its ceiling."""

import json
import pathlib

import pytest

from support import bench, fidelity

CEILINGS = json.loads(pathlib.Path(__file__).with_name("ceilings.json").read_text())


@pytest.fixture(scope="module")
def errors():
    with bench.serving("software") as daemon:
        return {name: fidelity.error(daemon, name) for name in fidelity.NAMES}


@pytest.mark.parametrize("name", sorted({*fidelity.NAMES, *CEILINGS}))
def test_scene_stays_under_its_ceiling(errors, name):
    assert errors[name] <= CEILINGS[name]


def test_mean_error_is_at_most_half_of_the_best_peers(errors):
    assert fidelity.mean_ratio(errors) <= fidelity.MOST_MEAN_RATIO


def test_every_scene_is_clearly_closer_than_its_best_peer(errors):
    assert fidelity.worst_ratio(errors) <= fidelity.MOST_WORST_RATIO
