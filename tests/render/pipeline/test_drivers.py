"""The same answers on the strict stand-in for a GPU's driver."""

import pytest

from support import drivers, scenes, sweeps
from support.daemon import Daemon, run_glisk

pytestmark = pytest.mark.spread


def test_every_pass_gives_its_known_answer():
    checked = run_glisk("devices", "--check", env=drivers.strict())
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_a_sequence_reads_nothing_that_was_not_written(daemon):
    """Textures whose sides are powers of two are stored with padding, and the strict driver fills that with NaN."""
    base = scenes.changed(sweeps.ball_on_floor((64, 32)), {"/output/format": "exr"})
    frames = {"base": base, "temporal": True, "grid": {"/scene/camera/position/0": [0, -0.2, -0.4, -0.6]}}
    with Daemon(env=drivers.strict()) as strict:
        points, _ = sweeps.run(strict, frames)
    assert [point["images"] for point in points] == [point["images"] for point in sweeps.run(daemon, frames)[0]]
