"""A context that is lost and a GPU that hangs, brought about by a library in front of the real driver."""

import os
import signal
import subprocess

import pytest

from support.daemon import ROOT, Daemon, Reply, wait_for
from support.service import assert_renders, children, metrics, occupy, problem, wait_for_state, worker_pid


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    real = subprocess.check_output(["gcc", "-print-file-name=libEGL.so.1"], text=True).strip()
    subprocess.run(["gcc", "-shared", "-fPIC", f'-DFAULTS="{folder}"', f'-DREAL_EGL="{os.path.realpath(real)}"',
                    ROOT / "tests/support/faulty_egl.c", "-o", folder / "libEGL.so.1"], check=True)
    return folder


@pytest.fixture(scope="module")
def frail(faults):
    with Daemon("--devices", 0, env={"LD_LIBRARY_PATH": str(faults)}) as running:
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


def test_a_worker_that_spins_on_a_hung_device_fails_readiness(frail, faults):
    wait_for_state(frail, "idle")
    hung = faults / f"hung-{worker_pid(frail)}"
    hung.touch()
    wait_for(lambda: frail.get("/readyz").status == 503, "readiness to fail")
    hung.unlink()
    frail.wait_ready()
    assert_renders(frail)
