"""How sweeps share the daemon with their readers, single renders and each other."""

import os
import signal
import time

import pytest

from support import sweeps
from support.daemon import Daemon, wait_for
from support.scenes import changed
from support.service import assert_renders, endless, problem, process_fields, tiny, wait_for_state, worker_pid

SEED = "/output/seed"
MANY = {"base": tiny(), "random": {"count": 10 ** 7}}
ENDLESS_FIRST = {"base": tiny(), "variants": [{"/output": endless()["output"], "/scene": endless()["scene"]}, {}, {}]}


@pytest.fixture(scope="module")
def single():
    with Daemon("--devices", 0, "--queue", 1) as running:
        yield running


@pytest.fixture(scope="module")
def pair():
    with Daemon("--devices", "0,0") as running:
        wait_for(lambda: all(each["state"] == "idle" for each in running.get("/v1/info").json()["devices"]), "both")
        yield running


def wait_for_sweeps(daemon, count):
    wait_for(lambda: daemon.get("/v1/info").json()["sweeps"] == count, f"{count} sweeps")


def ticks(pid):
    return int(process_fields(pid)[11])


def wait_for_work(pid):
    before = ticks(pid)
    wait_for(lambda: ticks(pid) > before + 5, "the worker to use the CPU")


def test_a_client_that_leaves_stops_the_work(single):
    with sweeps.Stream(single, ENDLESS_FIRST):
        wait_for_work(worker_pid(single))
    wait_for_sweeps(single, 0)
    wait_for_state(single, "idle")


def test_sweeps_starve_neither_single_renders_nor_each_other(single):
    with sweeps.Stream(single, MANY) as first, sweeps.Stream(single, MANY) as second:
        assert next(first)["status"] == next(second)["status"] == "ok"
        assert_renders(single)
        problem(single.post("/v1/sweep", MANY), 429)
    wait_for_sweeps(single, 0)


def test_a_reader_that_pauses_holds_back_only_its_own_sweep(single):
    base = changed(tiny(width=256, height=256, format="exr"), {"/shading_environment": {}})
    with sweeps.Stream(single, MANY | {"base": base}) as stream:
        assert next(stream)["status"] == "ok"

        def rests():
            before = ticks(worker_pid(single))
            time.sleep(0.3)
            return ticks(worker_pid(single)) == before
        wait_for(rests, "the sweep to wait for its reader")
        assert_renders(single)
        assert next(stream)["status"] == "ok"
    wait_for_sweeps(single, 0)


def test_a_reference_lets_single_renders_in(single):
    with sweeps.Stream(single, {"base": sweeps.ball_on_floor((512, 512)), "compare": "reference",
                                "reference": {"samples": 4096}}):
        for _ in range(2):
            wait_for_work(worker_pid(single))
            assert single.render(tiny())["stats"]["queue_ms"] < 30000  # half of the reference's time
    wait_for_sweeps(single, 0)


def test_a_lost_worker_fails_one_point(single):
    with sweeps.Stream(single, ENDLESS_FIRST) as stream:
        wait_for_work(worker_pid(single))
        os.kill(worker_pid(single), signal.SIGKILL)
        *points, last = stream
    assert {point["index"]: point.get("problem", {}).get("status") for point in points} == {0: 500, 1: None, 2: None}
    assert last == {"done": True, "count": 3, "failed": 1, "pareto": []}


def test_the_deadline_holds_for_each_point_and_a_drain_ends_the_sweep():
    with Daemon("--devices", 0, "--timeout", 1) as daemon:
        wait_for(lambda: daemon.post("/v1/render", tiny()).status == 200, "the shaders to be compiled")
        # The others wait behind the first for longer than the deadline.
        points, _ = sweeps.run(daemon, ENDLESS_FIRST)
        assert [point.get("problem", {}).get("status") for point in points] == [504, None, None]
        with sweeps.Stream(daemon, MANY) as stream:
            next(stream)
            daemon.process.send_signal(signal.SIGTERM)
            *points, last = stream
        assert last == {"done": False, "count": len(points) + 1, "failed": 0, "pareto": []}
        assert daemon.process.wait() == 0


def test_points_are_spread_over_the_workers_and_sent_as_they_finish(pair):
    with sweeps.Stream(pair, ENDLESS_FIRST) as stream:
        assert {next(stream)["index"], next(stream)["index"]} == {1, 2}
    wait_for_sweeps(pair, 0)


def test_a_reference_is_traced_once_for_all_approximations(pair):
    """Each trace that runs out of time would end with a number of samples of its own."""
    points, _ = sweeps.run(pair, {
        "base": sweeps.ball_on_floor((96, 96)), "compare": "reference", "images": False,
        "reference": {"samples": 4096, "seconds": 1.5},
        "grid": {"/output/samples": [1, 2], SEED: [1, 2], "/scene/objects/floor/receives_ssr": [True, False],
                 "/shading_environment/exposure": [0, 1], "/shading_environment/ssr/max_steps": [5]}})
    (samples,) = {point["reference"]["samples"] for point in points}
    assert samples < 4096 and len({point["reference"]["noise"] for point in points}) == 2


def test_frames_come_in_order_from_one_worker(pair, single):
    document = {"base": sweeps.ball_on_floor(), "temporal": True,
                "grid": {"/scene/camera/position/0": {"from": 0, "to": 0.2, "steps": 6}}}
    with sweeps.Stream(pair, document) as stream:
        *frames, _ = stream
    assert [frame["index"] for frame in frames] == list(range(6))
    # A frame on the other worker would lack the history.
    assert [frame["images"] for frame in frames] == [frame["images"] for frame in sweeps.run(single, document)[0]]
    alone = pair.render(changed(document["base"], {"/scene/camera/position": [0.2, 2, 5]}))
    assert frames[-1]["stats"]["camera"] == alone["stats"]["camera"] and frames[-1]["images"] != alone["images"]
