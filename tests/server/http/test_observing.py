"""Request ids, the log and the metrics."""

import fcntl
import http.client
import json
import os
import re
import signal
import socket
import subprocess

import pytest

from support.daemon import BINARY, PATIENCE, Daemon, Reply, environment, wait_for
from support.service import (assert_renders, metrics, occupy, problem, send, tiny, wait_for_requests, wait_for_state,
                             worker_pid)
from support.sweeps import run


@pytest.fixture(scope="module")
def watched():
    with Daemon("--devices", 0) as running:
        yield running


def log_lines(daemon):
    return [json.loads(line) for line in daemon.log().split("\n")[:-1] if not line.startswith("glisk: ")]


def line_of(daemon, request_id):
    (line,) = wait_for(lambda: [each for each in log_lines(daemon) if each["request_id"] == request_id], "a log line")
    return line


def growth(daemon, before):
    return {name: value - before.get(name, 0) for name, value in metrics(daemon).items()}


def test_a_request_has_one_line_with_its_id(watched):
    body = json.dumps(tiny())
    reply, other = watched.post("/v1/render", body), watched.post("/v1/render", body)
    assert reply.headers["X-Request-Id"] != other.headers["X-Request-Id"]
    line = line_of(watched, reply.headers["X-Request-Id"])
    assert {"client": "127.0.0.1", "method": "POST", "path": "/v1/render", "status": 200, "delivered": True,
            "request_bytes": len(body), "reply_bytes": len(reply.body)}.items() <= line.items()
    assert line["duration_ms"] > 0 and re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z", line["time"])


@pytest.mark.parametrize("given, taken", [("job-7/frame_2", True), ("Root=1-67891233-abcdef", True), ("", False),
                                          ('a "b"', False), ("x" * 129, False), ("caf\xe9", False)])
def test_only_a_sane_id_is_taken(watched, given, taken):
    reply = watched.post("/v1/render", "{", {"X-Request-Id": given})
    request_id = reply.headers["X-Request-Id"]
    assert request_id == given if taken else re.fullmatch("[0-9a-f]{32}", request_id)
    assert problem(reply, 400)["request_id"] == request_id
    assert line_of(watched, request_id)["detail"] == reply.json()["detail"]


def test_users_text_stays_text(watched):
    reply = watched.get("/%0a%7b%22status%22:200%7d%1b%ff%c2%9b%c3%a9")
    assert line_of(watched, reply.headers["X-Request-Id"])["path"] == '/\n{"status":200}\x1b?  é'
    assert not re.search("[\x1b\x9b\ufffd]", watched.log())


def test_a_client_that_leaves_mid_body_is_logged(watched):
    with socket.create_connection(("127.0.0.1", watched.port)) as connection:
        connection.sendall(b"POST /v1/render HTTP/1.1\r\nHost: localhost\r\nX-Request-Id: left\r\n"
                           b"Content-Length: 9\r\n\r\n{")
    assert {"status": 499, "delivered": False}.items() <= line_of(watched, "left").items()


def test_probes_are_counted_but_logged_only_when_named(watched):
    for path in ["/healthz", "/readyz", "/metrics"]:
        watched.get(path)
    watched.get("/healthz", {"X-Request-Id": "named"})
    line_of(watched, "named")
    assert [line["request_id"] for line in log_lines(watched) if re.search("z$|metrics", line["path"])] == ["named"]
    wait_for(lambda: metrics(watched)['glisk_requests_total{route="/healthz",status="200"}'] == 2, "the count")


def test_metrics_need_the_token_which_is_never_logged(tmp_path):
    token = "correct-horse-battery-staple"
    (tmp_path / "token").write_text(token)
    with Daemon("--token-file", tmp_path / "token", wait_ready=False) as daemon:
        assert token not in str(metrics(daemon, {"Authorization": "Bearer " + token}))
        refused = daemon.get("/metrics?token=" + token, {"Authorization": "Basic " + token})
        assert line_of(daemon, problem(refused, 401)["request_id"])["status"] == 401
        assert token not in daemon.log()


def test_requests_passes_and_points_are_counted(watched):
    before = metrics(watched)
    renders = [watched.post("/v1/render", tiny(seed=77), {"Accept": "application/json"}) for _ in range(2)]
    for reply in renders + [watched.get(f"/nothing/{number}") for number in range(3)]:
        line_of(watched, reply.headers["X-Request-Id"])  # a request is counted after its reply, and then logged
    total_ms = sum(reply.json()["stats"]["total_ms"] for reply in renders)
    grown = growth(watched, before)
    assert grown['glisk_requests_total{route="other",status="404"}'] == 3 and "nothing" not in str(grown)
    assert grown['glisk_request_duration_seconds_bucket{le="+Inf",route="/v1/render"}'] == 2
    assert grown['glisk_request_duration_seconds_sum{route="/v1/render"}'] >= total_ms / 1000
    assert grown["glisk_queue_wait_seconds_count"] == grown['glisk_pass_duration_seconds_count{pass="encode"}'] == 2
    assert grown['glisk_cache_hits_total{pass="gbuffer"}'] == grown['glisk_cache_misses_total{pass="gbuffer"}'] == 1
    run(watched, {"base": tiny(), "grid": {"/output/width": [4, 5, -1]}})
    grown = growth(watched, before)
    assert [grown[f'glisk_sweep_points_total{{status="{status}"}}'] for status in ["ok", "error"]] == [2, 1]


def test_what_a_worker_holds_follows_the_picture(watched):
    assert_renders(watched)
    small = metrics(watched)
    watched.render(tiny(width=200, height=200))
    grown = growth(watched, small)
    assert grown['glisk_device_memory_bytes{device="0"}'] >= 200 * 200 * 4
    assert small['glisk_cache_bytes{device="0"}'] > 0 and small['glisk_gl_objects{device="0"}'] > 0


def test_the_queue_and_a_lost_worker_show(watched):
    running = occupy(watched)
    waiting = send(watched, tiny())
    wait_for_requests(watched, 2)
    wait_for(lambda: metrics(watched)["glisk_queue_depth"] == 1, "a job in the queue")
    assert {'glisk_workers{state="busy"}': 1, "glisk_ready": 1}.items() <= metrics(watched).items()
    samples = metrics(watched)
    assert 64 * 64 * 3 < samples["glisk_budget_used_bytes"] < samples["glisk_budget_capacity_bytes"]
    os.kill(worker_pid(watched), signal.SIGKILL)
    assert line_of(watched, problem(Reply.read(running), 500)["request_id"])["level"] == "error"
    assert Reply.read(waiting).status == 200
    wait_for_state(watched, "idle")
    assert {'glisk_worker_restarts_total{cause="died"}': 1, 'glisk_worker_restarts_total{cause="stuck"}': 0,
            "glisk_queue_depth": 0}.items() <= metrics(watched).items()


def test_a_log_that_nobody_reads_holds_nothing_up():
    with subprocess.Popen([BINARY, "serve", "--port", "0", "--devices", "0"], env=environment(),
                          stderr=subprocess.PIPE) as process:
        try:
            fcntl.fcntl(process.stderr, fcntl.F_SETPIPE_SZ, 4096)
            port = int(next(line for line in process.stderr if b"listening" in line).rpartition(b":")[2])
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
            for path in ["/" + "x" * 250] * 1500 + ["/healthz", "/metrics"]:
                connection.request("GET", path)
                reply = Reply.read(connection)
            assert re.search(rb"\nglisk_log_dropped_lines_total [1-9]", reply.body)
            process.terminate()
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
