"""--sandbox, with a driver that needs a socket."""

import pathlib

import pytest

from support.daemon import Reply, run_glisk
from support.faults import frail_daemon
from support.service import assert_renders, occupy, problem, worker_pid


def test_a_refused_call_is_named_in_the_error_and_the_log(tmp_path):
    with frail_daemon(tmp_path) as daemon:
        worker = worker_pid(daemon)
        # With the filter's descriptor, a worker could let its own calls through.
        assert not [link for link in pathlib.Path(f"/proc/{worker}/fd").iterdir() if "seccomp" in str(link.resolve())]
        running = occupy(daemon)
        (tmp_path / f"socket-{worker}").touch()
        assert "refused the system call socket," in problem(Reply.read(running), 500)["detail"]
        daemon.wait_for_log(f"worker {worker} was refused the system call socket")
        assert_renders(daemon)


@pytest.mark.parametrize("mode, lines", [("log", 1), ("off", 0)])
def test_the_other_modes_let_the_call_through(tmp_path, mode, lines):
    with frail_daemon(tmp_path, "--sandbox", mode) as daemon:
        worker = worker_pid(daemon)
        (tmp_path / f"socket-{worker}").touch()
        assert_renders(daemon)
        assert_renders(daemon)
        assert worker_pid(daemon) == worker
        daemon.stop()
        assert f"warning: --sandbox {mode}" in daemon.log()
        assert daemon.log().count("the system call socket") == lines


def test_an_unknown_mode_is_refused():
    done = run_glisk("serve", env={"GLISK_SANDBOX": "no"})
    assert done.returncode == 2 and "GLISK_SANDBOX takes on, log or off" in done.stderr
