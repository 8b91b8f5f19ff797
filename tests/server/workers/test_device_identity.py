"""A worker that is replaced comes back on its own device or not at all. A library in front of the driver plays GPUs."""

import os
import signal

import pytest

from support.daemon import wait_for
from support.faults import frail_daemon
from support.service import assert_renders, problem, worker_pid


def restart(daemon):
    """Kills the worker, and waits until its successor is ready or has said why it is not."""
    def outcomes():
        return daemon.log().count("is ready on device") + daemon.log().count("cannot start")
    # The log is written by a thread of its own, and may lag behind /readyz.
    daemon.wait_for_log(f"{worker_pid(daemon)} is ready on device")
    before = outcomes()
    os.kill(worker_pid(daemon), signal.SIGKILL)
    wait_for(lambda: outcomes() > before, "another worker")


@pytest.mark.parametrize("known_by", ["uuid", "node", "name"])
def test_a_worker_follows_its_gpu_through_the_list_and_takes_no_other(tmp_path, known_by):
    (tmp_path / "gpu-B").write_text(known_by)
    with frail_daemon(tmp_path, "--require-gpu") as daemon:
        (tmp_path / "gpu-A").write_text(known_by)
        restart(daemon)
        assert (tmp_path / f"opened-{worker_pid(daemon)}").read_text() == "B"
        (tmp_path / "gpu-B").unlink()
        restart(daemon)
        problem(daemon.get("/readyz"), 503)
        assert "is gone" in daemon.log()


def test_software_never_stands_in_for_a_gpu_and_the_gpu_may_return(tmp_path):
    (tmp_path / "gpu-A").write_text("uuid")
    with frail_daemon(tmp_path) as daemon:
        (tmp_path / "gpu-A").unlink()
        restart(daemon)
        problem(daemon.get("/readyz"), 503)
        (tmp_path / "gpu-A").write_text("uuid")
        daemon.wait_ready()
        assert_renders(daemon)
        assert daemon.get("/v1/info").json()["devices"][0]["id"] == "41414141-4141-4141-4141-414141414141"
