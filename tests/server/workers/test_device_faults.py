"""A context that is lost, brought about by a library in front of the real driver."""

import os
import signal

import pytest

from support.daemon import Reply, wait_for
from support.faults import frail_daemon
from support.service import assert_renders, children, metrics, occupy, problem, worker_pid


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    return tmp_path_factory.mktemp("faults")


@pytest.fixture(scope="module")
def frail(faults):
    with frail_daemon(faults) as running:
        yield running


def restarts(daemon, cause):
    return metrics(daemon)[f'glisk_worker_restarts_total{{cause="{cause}"}}']


def test_a_context_lost_between_requests_fails_readiness_and_costs_no_request(frail, faults):
    before, worker = restarts(frail, "device_lost"), worker_pid(frail)
    (faults / f"lost-{worker}").touch()
    successor = wait_for(lambda: set(children(frail)) - {worker}, "another worker").pop()
    os.kill(successor, signal.SIGSTOP)
    problem(frail.get("/readyz"), 503)
    os.kill(successor, signal.SIGCONT)
    assert_renders(frail)
    assert restarts(frail, "device_lost") == before + 1


def test_a_context_lost_in_a_render_fails_only_that_request(frail, faults):
    running = occupy(frail)
    (faults / f"lost-{worker_pid(frail)}").touch()
    assert "context" in problem(Reply.read(running), 500)["detail"]
    assert_renders(frail)
