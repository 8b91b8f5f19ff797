"""A warm request keeps a GPU's queue full, and takes all that it needs from the pools."""

import pytest

from support import drivers, scenes
from support.daemon import Daemon
from support.scenes import MIRROR, ball, changed, floor, glow, matte, panel

VEIL = {"base_color": [1, 0.5, 0.2, 0.4], "alpha_mode": "blend"}


def crowded():
    """Everything that makes the host want to know something of the frame."""
    objects = {"floor": floor(matte(0.6), catcher=True),
               "mirror": panel(MIRROR, (0, 1, -2), (3, 2), planar_reflection=True),
               "lamp": ball(glow([40, 30, 20]), (1.5, 1.5, 0), 0.15),
               "glass": ball({"transmission": 1, "roughness": 0}, (-1.5, 0.5, 0), 0.5),
               **{f"veil {i}": panel(VEIL, (0, 0.6, i / 4)) for i in range(4)}}
    lights = {"bulb": {"type": "point", "position": [0, 3, 2], "intensity": 20}}
    request = scenes.untuned(objects, {**scenes.ACROSS_FLOOR, "aperture": 0.1}, lights=lights, sky=0.1, size=(24, 16),
                             tonemap="aces", exposure="auto")
    return changed(request, {"/scene/screens/wall": {"position": [2, 1, -1]},
                             "/shading_environment/probes/resolution": 16,
                             "/output/images": ["color", "depth", "object_id", "normal"]})


@pytest.fixture(scope="module", name="counted")
def counted_fixture(tmp_path_factory):
    """Renders a request, and returns the answer with the calls that waited and those that created an object."""
    folder = tmp_path_factory.mktemp("driver")
    with Daemon("--devices", 0, env=drivers.counting(folder)) as watched, (folder / "events").open() as events:
        def render(request):
            events.read()
            answer = watched.render(request)
            calls = events.read().splitlines()
            return answer, *([call for call in calls if call.startswith(kind)] for kind in ("wait", "create"))
        yield render


@pytest.mark.parametrize("settings", [{}, {"/output/samples": 1}], ids=["default", "one sample"])
def test_a_warm_request_seldom_waits_and_creates_nothing(daemon, counted, settings):
    request = changed(crowded(), settings)
    _, waits, created = counted(request)
    assert waits and created
    for edits in [{"/output/seed": 1}, {"/output/seed": 2}, {"/scene/camera/position": [0.3, 1.4, 4.8]}]:
        warm = changed(request, edits)
        answer, waits, created = counted(warm)
        total, passes = answer["stats"]["total_ms"], answer["stats"]["passes"]
        assert 1 <= len(waits) <= 3 + total // 100, waits
        assert not created
        assert sum(each["ms"] for each in passes) == pytest.approx(total - answer["stats"]["queue_ms"], rel=0.01, abs=1)
    # The driver before llvmpipe reports late, so the host has also queued the work that it otherwise skips.
    assert answer["images"] == daemon.render(warm)["images"]
