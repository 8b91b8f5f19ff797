"""Hung devices. These take a minute of waiting, so they run beside the soak and not in `make test`."""

import pathlib
import tempfile
import time

from support.daemon import wait_for
from support.faults import frail_daemon
from support.service import assert_renders, metrics, occupy, worker_pid


def hang_device(in_a_render):
    """The worker keeps using the CPU, so only its silence gives it away. Returns a line for the report."""
    with tempfile.TemporaryDirectory(prefix="glisk-soak-") as folder, frail_daemon(pathlib.Path(folder)) as daemon:
        running = occupy(daemon) if in_a_render else daemon.connect()
        pathlib.Path(folder, f"hung-{worker_pid(daemon)}").touch()
        running.close()
        began, seconds = time.monotonic(), []
        for status in [503, 200]:
            wait_for(lambda: time.sleep(0.5) or daemon.get("/readyz").status == status, f"/readyz to give {status}")
            seconds.append(time.monotonic() - began)
        assert_renders(daemon)
        assert metrics(daemon)['glisk_worker_restarts_total{cause="stuck"}'] == 1
    return (f"A device hung {'in a render' if in_a_render else 'while idle'}: not ready after {seconds[0]:.0f} s, "
            f"recovered after {seconds[1]:.0f} s")
