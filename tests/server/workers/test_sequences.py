"""Temporal sweeps that share a worker, or lose it: each frame has the bytes that it has alone, or an error."""

import concurrent.futures
import contextlib
import json
import os
import signal

import pytest

from support import sweeps
from support.daemon import Daemon, wait_for
from support.service import problem, worker_pid


def sequence(frames, size=(16, 12)):
    return {"base": sweeps.ball_on_floor(size), "temporal": True,
            "grid": {"/scene/camera/position/0": {"from": 0, "to": 0.2, "steps": frames}}}


@pytest.fixture(scope="module")
def single():
    with Daemon("--devices", 0, "--limit", f"memory_bytes={2 << 30}") as running:
        yield running


def wait_until_free(daemon):
    wait_for(lambda: daemon.get("/v1/info").json()["sweeps"] == 0, "the sweeps to end")


def test_45_at_once_give_their_own_bytes_or_429(single):
    alone = [frame["images"] for frame in sweeps.run(single, sequence(4))[0]]
    wait_until_free(single)
    worker = worker_pid(single)
    os.kill(worker, signal.SIGSTOP)  # so that none ends before the last has come
    with concurrent.futures.ThreadPoolExecutor(45) as threads:
        calls = [threads.submit(single.post, "/v1/sweep", sequence(4)) for _ in range(45)]
        wait_for(lambda: sum(call.done() for call in calls) + single.get("/v1/info").json()["sweeps"] >= 45, "all")
        os.kill(worker, signal.SIGCONT)
    replies = [call.result() for call in calls]
    assert sum(reply.status == 200 for reply in replies) >= 32
    for reply in replies:
        if reply.status == 200:
            assert [json.loads(line)["images"] for line in reply.body.splitlines()[:-1]] == alone
        else:
            assert "histories" in problem(reply, 429)["detail"] and reply.headers["Retry-After"]


def test_large_histories_are_let_in_by_their_memory_and_give_it_back(single):
    """A quarter of the worker's 65% of 2 GiB is 333 MiB, and each of these takes 1280 * 1280 * 112 bytes, 175 MiB."""
    large = sequence(1000, (1280, 1280))
    for _ in range(2):
        wait_until_free(single)
        with sweeps.Stream(single, large), contextlib.closing(single.connect()) as second:
            second.request("POST", "/v1/sweep", json.dumps(large))
            assert second.getresponse().status == 429


def test_no_frame_goes_on_once_the_worker_is_replaced(single):
    with sweeps.Stream(single, sequence(300)) as stream:
        assert next(stream)["status"] == "ok"
        os.kill(worker_pid(single), signal.SIGKILL)
        *frames, last = stream
    statuses = [frame["status"] for frame in frames]
    assert "ok" not in statuses[statuses.index("error"):]
    assert "lost its history" in frames[-1]["problem"]["detail"] and last["failed"] == statuses.count("error")


def test_a_frame_that_fails_costs_no_other(single):
    document = {"base": sweeps.ball_on_floor((16, 12)), "temporal": True,
                "variants": [{"/output/samples": samples} for samples in [1, -1, 1, -1, -1, 1]]}
    frames, _ = sweeps.run(single, document)
    assert [frame["status"] == "ok" for frame in frames] == [True, False, True, False, False, True]
