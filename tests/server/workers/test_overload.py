"""More slow requests than a worker can do by their deadlines."""

import os
import re
import select
import signal

import pytest

from support.daemon import Daemon, Reply, wait_for
from support.service import (assert_tiny_png, endless, occupy, problem, send, tiny, wait_for_requests, wait_for_state,
                             worker_pid)

TIMEOUT = 3


@pytest.fixture(scope="module")
def hasty():
    with Daemon("--devices", 0, "--timeout", TIMEOUT) as running:
        wait_for(lambda: running.post("/v1/render", tiny()).status == 200, "the shaders to be compiled")
        yield running


def waited_and_worked(detail):
    return map(float, re.search(r"after ([\d.]+) s of waiting and ([\d.]+) s of work", detail).groups())


def test_what_cannot_start_in_time_is_refused_while_the_first_still_runs(hasty):
    running = occupy(hasty)
    for connection in [send(hasty, endless()) for _ in range(6)]:
        reply = Reply.read(connection)
        assert "not begun" in problem(reply, 429)["detail"] and int(reply.headers["Retry-After"]) >= 1
    assert select.select([running.sock], [], [], 0)[0] == []
    detail = problem(Reply.read(running), 504)["detail"]
    waited, worked = waited_and_worked(detail)
    assert waited < worked and waited + worked > TIMEOUT - 0.02 and "fewer pixels" in detail


def test_small_requests_still_wait_for_their_turn_after_a_slow_one_of_their_size(hasty):
    wait_for_state(hasty, "idle")
    worker = worker_pid(hasty)
    os.kill(worker, signal.SIGSTOP)
    problem(hasty.post("/v1/render", tiny()), 504)
    os.kill(worker, signal.SIGCONT)
    wait_for_state(hasty, "idle")
    running = occupy(hasty)
    small = [send(hasty, tiny()) for _ in range(5)]
    wait_for_requests(hasty, 6)
    running.close()
    for connection in small:
        reply = Reply.read(connection)
        assert reply.status == 200, reply.body
        assert_tiny_png(reply.body)


def test_a_request_that_waited_long_is_not_told_to_be_smaller(hasty):
    running = occupy(hasty)
    unlike = endless()
    unlike["output"]["repeat"] = 100
    waiting = send(hasty, unlike)
    with pytest.raises(TimeoutError):
        waiting.sock.settimeout(TIMEOUT / 2)
        waiting.sock.recv(1)
    waiting.sock.settimeout(None)
    running.close()
    detail = problem(Reply.read(waiting), 504)["detail"]
    waited, _ = waited_and_worked(detail)
    assert waited > TIMEOUT / 4 and "busy" in detail and "fewer pixels" not in detail
