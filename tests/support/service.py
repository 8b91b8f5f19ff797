"""Requests and observations that the tests of the daemon and the command line share."""

import io
import json
import pathlib

from PIL import Image

from support.daemon import wait_for

BACKGROUND = (51, 102, 153)


def tiny(**output):
    """A picture of nothing but BACKGROUND, which the renderer must show exactly."""
    return {"shading_environment": {"background": "#336699", "global": {"color": [1, 1, 1]}},
            "output": {"width": 8, "height": 6, "samples": 1, **output}}


def endless():
    """Millions of frames in short slices: on any device it runs until it is cancelled."""
    return {**tiny(width=64, height=64, samples=4096, repeat=1000), "scene": {"objects": {"ball": {"shape": "sphere"}}}}


def assert_tiny_png(data, size=(8, 6)):
    picture = Image.open(io.BytesIO(data))
    assert (picture.format, picture.size) == ("PNG", size)
    assert picture.convert("RGB").getcolors() == [(size[0] * size[1], BACKGROUND)]


def assert_renders(daemon, headers=None):
    reply = daemon.post("/v1/render", tiny(), headers)
    assert reply.status == 200, reply.body
    assert_tiny_png(reply.body)


def problem(reply, status):
    """Checks that the reply is a problem document with this status, and returns it."""
    assert reply.status == status, reply.body
    assert reply.headers["Content-Type"] == "application/problem+json"
    document = reply.json()
    assert document["status"] == status and document["title"] and document["detail"]
    return document


def send(daemon, request):
    """Posts without waiting for the answer, and returns the connection."""
    connection = daemon.connect()
    connection.request("POST", "/v1/render", json.dumps(request))
    return connection


def wait_for_requests(daemon, count):
    wait_for(lambda: daemon.get("/v1/info").json()["requests"] == count, f"{count} requests")


def wait_for_state(daemon, state):
    wait_for(lambda: daemon.get("/v1/info").json()["devices"][0]["state"] == state, f"the worker to be {state}")


def process_fields(pid):
    """The fields of /proc/PID/stat from the state on, or None once the process is gone."""
    try:
        return pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None


def children(daemon):
    pids = (int(entry.name) for entry in pathlib.Path("/proc").iterdir() if entry.name.isdigit())
    return [pid for pid in pids if (process_fields(pid) or [0, 0])[1] == str(daemon.process.pid)]


def worker_pid(daemon):
    """The daemon's one child."""
    (pid,) = children(daemon)
    return pid


def occupy(daemon):
    """Posts an endless request, and returns its connection once the worker has really begun it."""
    wait_for_state(daemon, "idle")
    pid = worker_pid(daemon)
    ticks = int(process_fields(pid)[11])
    connection = send(daemon, endless())
    wait_for(lambda: int(process_fields(pid)[11]) > ticks + 5, "the worker to use the CPU")
    return connection


def metrics(daemon, headers=None):
    """The samples of /metrics, by their name and labels as written."""
    reply = daemon.get("/metrics", headers)
    assert reply.status == 200, reply.body
    samples = (line.rpartition(" ") for line in reply.body.decode().splitlines() if not line.startswith("#"))
    return {name: float(value) for name, _, value in samples}
