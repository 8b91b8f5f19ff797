"""GLISK_TOKEN, and the GLISK_* variables that mean nothing."""

import json
import os
import pathlib

import pytest

from support.daemon import Daemon, run_glisk
from support.oversized import black_png, textured
from support.service import assert_renders, problem, tiny, worker_pid

TOKEN = "the-token-91be44"
SIGNED = {"Authorization": f"Bearer {TOKEN}"}


def test_the_variable_is_the_token_of_daemon_and_client_and_no_process_shows_it(tmp_path):
    (tmp_path / "request.json").write_text(json.dumps(tiny()))
    with Daemon(env={"GLISK_TOKEN": TOKEN + "\n"}) as daemon:
        problem(daemon.post("/v1/render", tiny()), 401)
        assert_renders(daemon, SIGNED)
        uploaded = daemon.post("/v1/assets", black_png(3, 3), SIGNED).json()["id"]
        assert daemon.post("/v1/inspect", textured(uploaded), SIGNED).status == 200
        for pid in [daemon.process.pid, worker_pid(daemon)]:
            variables = pathlib.Path(f"/proc/{pid}/environ")
            assert not os.access(variables, os.R_OK) or TOKEN.encode() not in variables.read_bytes()
        call = ["inspect", tmp_path / "request.json", "--server", daemon.url]
        assert run_glisk(*call, env={"GLISK_TOKEN": TOKEN}).returncode == 0
        assert "GLISK_TOKEN" in run_glisk(*call, env={"GLISK_TOKEN": ""}).stderr
        assert TOKEN not in daemon.log()


def test_a_token_file_comes_before_the_variable(tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    with Daemon("--token-file", tmp_path / "token", env={"GLISK_TOKEN": "other"}, wait_ready=False) as daemon:
        assert daemon.get("/v1/info", SIGNED).status == 200
        problem(daemon.get("/v1/info", {"Authorization": "Bearer other"}), 401)


@pytest.mark.parametrize("value, flags", [("", []), (" ", []), ("two\nlines", []), (TOKEN, ["--no-auth"])])
def test_a_token_that_cannot_be_used_never_means_an_open_daemon(value, flags):
    done = run_glisk("serve", "--port", 0, "--devices", 99, *flags, env={"GLISK_TOKEN": value})
    assert done.returncode != 0 and "GLISK_TOKEN" in done.stderr


@pytest.mark.parametrize("typed, meant", [("GLISK_TOKN", "GLISK_TOKEN"), ("GLISK_LIMITS", "GLISK_LIMIT"),
                                          ("GLISK_REQUIREGPU", "GLISK_REQUIRE_GPU"), ("glisk_port", "GLISK_PORT")])
def test_an_unknown_variable_is_named_with_the_nearest_and_without_its_value(typed, meant):
    done = run_glisk("serve", "--devices", 99, env={typed: TOKEN})
    assert f"{typed} is unknown and has no effect; the nearest is {meant}\n" in done.stderr
    assert TOKEN not in done.stderr


def test_the_variables_of_kubernetes_and_of_other_commands_pass():
    done = run_glisk("schema", env={
        "GLISK_SERVICE_HOST": "10.0.0.11", "GLISK_SERVICE_PORT": "80", "GLISK_SERVICE_PORT_HTTP": "80",
        "GLISK_PORT": "tcp://10.0.0.11:80", "GLISK_PORT_80_TCP": "tcp://10.0.0.11:80", "GLISK_PORT_80_TCP_PROTO": "tcp",
        "GLISK_PORT_80_TCP_PORT": "80", "GLISK_PORT_80_TCP_ADDR": "10.0.0.11", "GLISK_GPU_SERVICE_HOST": "10.0.0.12",
        "GLISK_GPU_PORT": "tcp://10.0.0.12:80", "GLISK_QUEUE": "3", "GLISK_TOKEN": TOKEN, "GLISK_BINARY": "glisk"})
    assert (done.returncode, done.stderr) == (0, "")
