"""The queue, deadlines, lost workers and draining, with the real processes."""

import json
import os
import pathlib
import signal

import pytest

from support.daemon import Daemon, Reply, wait_for
from support.service import (assert_renders, assert_tiny_png, children, endless, occupy, problem, process_fields, send,
                             tiny, wait_for_requests, wait_for_state, worker_pid)


@pytest.fixture(scope="module")
def single():
    """One worker, and one place in the queue."""
    with Daemon("--devices", 0, "--queue", 1) as running:
        yield running


def test_only_the_worker_loads_a_driver(single):
    assert "libEGL" in pathlib.Path(f"/proc/{worker_pid(single)}/maps").read_text()
    assert "libEGL" not in pathlib.Path(f"/proc/{single.process.pid}/maps").read_text()


def test_a_full_queue_refuses_and_a_departed_client_frees_the_worker(single):
    worker = worker_pid(single)
    running = occupy(single)
    problem(single.post("/v1/render", "{"), 400)  # without waiting for the worker
    waiting = send(single, tiny())
    wait_for_requests(single, 2)
    refused = single.post("/v1/render", tiny())
    problem(refused, 429)
    assert int(refused.headers["Retry-After"]) >= 1
    assert single.get("/healthz").status == single.get("/readyz").status == 200
    running.close()
    assert_tiny_png(Reply.read(waiting).body)
    assert worker_pid(single) == worker


def test_a_client_that_leaves_the_queue_gives_up_its_place(single):
    running = occupy(single)
    waiting = send(single, endless())
    wait_for_requests(single, 2)
    waiting.close()
    wait_for_requests(single, 1)
    running.close()
    assert_renders(single)


def test_killing_a_busy_worker_costs_only_its_request(single):
    running = occupy(single)
    waiting = send(single, tiny())
    wait_for_requests(single, 2)
    os.kill(worker_pid(single), signal.SIGKILL)
    assert "worker" in problem(Reply.read(running), 500)["detail"]
    assert_tiny_png(Reply.read(waiting).body)
    assert single.get("/readyz").status == 200


def test_killing_an_idle_worker_costs_nothing(single):
    restarts = single.get("/v1/info").json()["devices"][0]["restarts"]
    os.kill(worker_pid(single), signal.SIGKILL)
    assert_renders(single)
    assert single.get("/v1/info").json()["devices"][0]["restarts"] == restarts + 1


def test_a_stuck_worker_fails_readiness_and_is_replaced(single):
    wait_for_state(single, "idle")
    worker = worker_pid(single)
    os.kill(worker, signal.SIGSTOP)
    waiting = send(single, tiny())
    wait_for(lambda: single.get("/readyz").status == 503, "readiness to fail")
    assert single.get("/healthz").status == 200
    assert_tiny_png(Reply.read(waiting).body)
    assert worker_pid(single) != worker


def test_the_deadline_covers_queue_and_render_and_keeps_the_worker():
    with Daemon("--devices", 0, "--timeout", 1) as daemon:
        worker = worker_pid(daemon)
        replies = [Reply.read(connection) for connection in [send(daemon, endless()), send(daemon, endless())]]
        for reply, status in zip(sorted(replies, key=lambda reply: reply.status), [429, 504]):
            assert "deadline" in problem(reply, status)["detail"]
        wait_for_state(daemon, "idle")
        wait_for(lambda: daemon.post("/v1/render", tiny()).status == 200, "a request within the deadline")
        assert worker_pid(daemon) == worker


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_drain_finishes_what_was_accepted(stop):
    with Daemon("--devices", 0) as daemon:
        worker = worker_pid(daemon)
        running = occupy(daemon)
        waiting = send(daemon, tiny())
        wait_for_requests(daemon, 2)
        for pid in [daemon.process.pid, worker]:  # Ctrl-C and service managers signal every process
            os.kill(pid, stop)
        daemon.wait_for_log("draining")
        problem(daemon.get("/readyz"), 503)
        problem(daemon.post("/v1/render", tiny()), 503)
        assert daemon.get("/healthz").status == 200
        running.close()
        assert_tiny_png(Reply.read(waiting).body)
        assert daemon.process.wait() == 0
        assert process_fields(worker) is None


def test_during_the_drain_delay_work_is_still_taken_and_no_connection_is_kept():
    with Daemon("--devices", 0, "--drain-delay", 600) as daemon:
        kept = send(daemon, tiny())
        assert Reply.read(kept).headers["Connection"] != "close"
        daemon.process.terminate()
        daemon.wait_for_log("no longer ready")
        problem(daemon.get("/readyz"), 503)
        kept.request("POST", "/v1/render", json.dumps(tiny()))
        reply = Reply.read(kept)
        assert_tiny_png(reply.body)
        assert reply.headers["Connection"] == "close"
        assert_renders(daemon)


def test_a_second_signal_ends_the_drain():
    with Daemon("--devices", 0) as daemon:
        running = occupy(daemon)
        daemon.process.terminate()
        daemon.wait_for_log("draining")
        assert daemon.stop() == 0
        running.close()


def test_work_is_refused_until_the_warm_up_has_ended_and_the_worker_dies_with_the_daemon():
    with Daemon("--devices", 0, wait_ready=False) as daemon:
        worker = wait_for(lambda: children(daemon), "a worker")[0]
        os.kill(worker, signal.SIGSTOP)
        for refused in [daemon.post("/v1/render", tiny()), daemon.post("/v1/sweep", {}), daemon.get("/readyz")]:
            assert "starting" in problem(refused, 503)["detail"] and refused.headers["Retry-After"] == "1"
        assert daemon.get("/healthz").status == 200
        os.kill(worker, signal.SIGCONT)
        daemon.wait_ready()
        running = occupy(daemon)
        daemon.expected_status = -signal.SIGKILL
        daemon.process.kill()
        wait_for(lambda: (process_fields(worker) or "Z")[0] == "Z", "the worker to die")
        running.close()
