"""The stated limits, the memory budget, and clients that are slow or too many."""

import concurrent.futures
import contextlib
import json
import re
import select
import socket
import threading

import pytest

from support.daemon import ROOT, SCARCE_MEMORY, Daemon, run_glisk, wait_for
from support.oversized import past_each_limit
from support.service import assert_renders, occupy, problem, tiny, worker_pid

MIB = 1 << 20
SMALL = {"body_bytes": 200_000, "json_values": 20_000, "pixels": 1 << 16, "samples": 8, "repeat": 8, "triangles": 1000,
         "lights": 8, "shadowed_lights": 4, "points": 100, "probes": 2, "screens": 2, "asset_bytes": 100_000,
         "image_pixels": 1 << 16, "sweep_points": 10, "connections": 4, "client_seconds": 1}


@pytest.fixture(scope="module")
def strict():
    with Daemon("--limit", ",".join(f"{name}={value}" for name, value in SMALL.items())) as daemon:
        yield daemon


@pytest.fixture(scope="module")
def cramped():
    """The daemon's part is 350 MiB and the worker's 650."""
    with Daemon("--devices", "software", "--limit", f"memory_bytes={1000 * MIB}",
                env=SCARCE_MEMORY) as daemon:
        yield daemon


def connect(daemon, first_bytes=b""):
    client = socket.create_connection(("127.0.0.1", daemon.port), timeout=60)
    client.sendall(first_bytes)
    return client


def post_header(size, path="/v1/render"):
    return f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n\r\n".encode()


def has_ended(client, seconds=0):
    return bool(select.select([client], [], [], seconds)[0])


def test_input_past_each_limit_is_refused_by_name(strict):
    limits = strict.get("/v1/info").json()["limits"]
    assert SMALL.items() <= limits.items()
    for name, path, body in past_each_limit(limits):
        assert name in problem(strict.post(path, body), 413)["detail"], name
    assert_renders(strict)


def test_the_manual_lists_every_limit_and_flag(strict):
    page = (ROOT / "docs" / "operations" / "limits.md").read_text()
    assert [name for name in strict.get("/v1/info").json()["limits"] if f"| `{name}` |" not in page] == []
    page = (ROOT / "docs" / "reference" / "cli.md").read_text()
    commands = re.findall(r"^  glisk (\w+)", run_glisk("--help").stdout, re.M)
    helps = "".join(run_glisk(command, "--help").stdout for command in commands)
    flags = re.findall(r"^  (?:-\w, )?(--[\w-]+)(?:.*\[(GLISK_\w+)\])?", helps, re.M)
    assert ("--token-file", "GLISK_TOKEN_FILE") in flags
    for flag, twin in flags:
        assert re.search(rf"{flag}[ `].*`{twin}`" if twin else rf"{flag}[ `]", page), flag


@pytest.mark.parametrize("start", [b"GET /healthz HTTP/1.1\r\nX-Slow: ", post_header(100_000)], ids=["header", "body"])
def test_a_trickle_is_cut_off(strict, start):
    with connect(strict, start) as client, contextlib.suppress(ConnectionError):
        for _ in range(300):
            if has_ended(client, 0.1):
                assert client.recv(1) == b""
                return
            client.sendall(b" ")
        pytest.fail("the connection is still open")


def test_a_steady_body_may_take_longer_than_a_header(strict):
    pieces = [b" " * 4096] * 15 + [json.dumps(tiny()).encode()]
    with connect(strict, post_header(sum(map(len, pieces)))) as client:
        for piece in pieces:
            assert not has_ended(client, 0.1)
            client.sendall(piece)
        assert client.recv(12) == b"HTTP/1.1 200"


def test_a_stalled_reader_is_cut_off(strict):
    base = {**tiny(width=256, height=256, format="exr", images=["position"]),
            "scene": {"objects": {"a": {"shape": "box"}}}}
    sweep = json.dumps({"base": base, "variants": [{}] * 10}).encode()
    with socket.socket() as client:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 256)  # keeps the daemon's send buffer small too
        client.connect(("127.0.0.1", strict.port))
        client.sendall(post_header(len(sweep), "/v1/sweep") + sweep)
        assert client.recv(12) == b"HTTP/1.1 200"
        wait_for(lambda: strict.get("/v1/info").json()["sweeps"] == 0, "the sweep to be given up")
        received = b"".join(iter(lambda: client.recv(1 << 16), b""))
    assert b'"done"' not in received


def test_idle_and_slow_clients_keep_nobody_out():
    with Daemon("--limit", "connections=4,client_seconds=1000") as daemon, contextlib.ExitStack() as stack:
        working = stack.enter_context(contextlib.closing(occupy(daemon)))
        clients = [stack.enter_context(connect(daemon, start))
                   for start in [b"", b"GET /healthz HTT", post_header(1000) + b"{"] * 40]
        assert [daemon.get(path).status for path in ["/healthz", "/readyz"]] == [200, 200]
        wait_for(lambda: sum(map(has_ended, clients)) >= 100, "the earlier clients to be displaced")
        assert not has_ended(working.sock)
        working.close()
        assert_renders(daemon)


def test_what_could_never_fit_is_refused_by_the_daemon(cramped):
    huge = tiny(width=4096, height=2304, format="exr")
    assert "memory_bytes" in problem(cramped.post("/v1/render", huge), 413)["detail"]
    assert "memory_bytes" in problem(cramped.post("/v1/render", "[" + "0," * 5_000_000 + "0]"), 413)["detail"]
    with connect(cramped, post_header(400 * MIB, "/v1/materials")) as client:
        assert client.recv(12) == b"HTTP/1.1 413"
    sweep = {"base": tiny(), "variants": [{"/output": huge["output"]}, {}]}
    lines = [json.loads(line) for line in cramped.post("/v1/sweep", sweep).body.splitlines()]
    assert {line["index"]: line.get("problem", {}).get("status") for line in lines[:2]} == {0: 413, 1: None}


def test_a_request_that_runs_out_of_device_memory_fails_alone(cramped):
    worker = worker_pid(cramped)
    assert problem(cramped.post("/v1/render", tiny(width=4096, height=2304)), 413)["pointer"] == "/output/width"
    # This one passes the estimate, and runs out on the way.
    assert "leaves a worker" in problem(cramped.post("/v1/render", tiny(width=1800, height=1050)), 413)["detail"]
    assert_renders(cramped)
    assert worker_pid(cramped) == worker


def test_bodies_beyond_the_budget_get_429_until_there_is_room(cramped):
    padded = b" " * (60 * MIB) + json.dumps(tiny()).encode()
    with contextlib.ExitStack() as stack:
        for _ in range(2):
            stack.enter_context(connect(cramped, post_header(160 * MIB))).sendall(bytes(160 * MIB - 1))
        refused = cramped.post("/v1/render", padded)
        assert "memory_bytes" in problem(refused, 429)["detail"] and refused.headers["Retry-After"]
    wait_for(lambda: cramped.post("/v1/render", padded).status == 200, "room")


def test_requests_that_fit_one_at_a_time_wait_their_turn(cramped):
    body, together = "[" + "0," * 2_200_000 + "0]", threading.Barrier(3)  # 185 MiB each, once parsed

    def post(_):
        together.wait()
        return cramped.post("/v1/render", body).status
    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        assert list(pool.map(post, range(3))) == [422] * 3
