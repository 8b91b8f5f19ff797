"""What a live worker has given up. tests/unit/server/test_sandbox.c tries the calls themselves."""

import os
import pathlib

from support.daemon import Daemon
from support.oversized import black_png, textured
from support.service import problem, worker_pid

TOKEN = "the-token-7c1f09"


def test_a_worker_is_confined_and_never_holds_the_token(tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    signed = {"Authorization": f"Bearer {TOKEN}"}
    with Daemon("--token-file", tmp_path / "token", "--data-dir", tmp_path / "beside") as daemon:
        worker = pathlib.Path(f"/proc/{worker_pid(daemon)}")
        for thread in (worker / "task").iterdir():
            status = dict(line.split(":\t", 1) for line in (thread / "status").read_text().splitlines() if "\t" in line)
            assert (status["Seccomp"], status["NoNewPrivs"]) == ("2", "1")
            assert int(status["CapPrm"], 16) & ~0b1110 == 0  # only DAC_OVERRIDE, DAC_READ_SEARCH and FOWNER
        assert TOKEN.encode() not in (worker / "environ").read_bytes() + (worker / "cmdline").read_bytes()
        files = [os.readlink(link) for link in (worker / "fd").iterdir()]
        assert str(tmp_path / "token") not in files and os.readlink(worker / "fd" / "0") == "/dev/null"

        # Files that come after the worker has started are still within its reach.
        (daemon.library / "late.png").write_bytes(black_png(2, 2))
        uploaded = daemon.post("/v1/assets", black_png(3, 3), signed).json()["id"]
        for asset in ["late.png", uploaded]:
            assert daemon.post("/v1/inspect", textured(asset), signed).status == 200

        problem(daemon.get(f"/v1/info?access_token={TOKEN}", {"Authorization": f"Bearer {TOKEN}x"}), 401)
        daemon.stop()
        assert TOKEN not in daemon.log()
