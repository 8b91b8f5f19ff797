"""Two daemons behind deploy/haproxy.cfg serve a load over TLS while each in turn is drained and restarted."""

import concurrent.futures
import contextlib
import csv
import http.client
import itertools
import json
import os
import socket
import ssl
import threading

import pytest

from support.daemon import PATIENCE, Daemon, Reply, run_glisk, wait_for
from tools import AUTHORIZATION, DEPLOY, TOKEN, assert_panel, free_ports, panel_request, run, serving

CLIENTS = 8
REQUESTS_A_PHASE = 25


class Site:
    """The proxy and its daemons, which end with `stack`."""

    def __init__(self, folder, stack, drain_delay):
        self.folder, self.stack, self.drain_delay = folder, stack, drain_delay
        self.port, one, two = free_ports(3)
        self.ports = {"one": one, "two": two}
        (folder / "token").write_text(TOKEN)
        run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=glisk", "-addext",
            "subjectAltName=IP:127.0.0.1", "-keyout", folder / "site.pem.key", "-out", folder / "site.pem")
        self.tls = ssl.create_default_context(cafile=folder / "site.pem")
        self.daemons = {name: self.start(name) for name in self.ports}
        env = {"PROXY_ADDRESS": f"127.0.0.1:{self.port}", "PROXY_CERTIFICATE": str(folder / "site.pem"),
               "PROXY_SOCKET": str(folder / "admin"), "PROXY_DAEMON_ONE": f"127.0.0.1:{one}",
               "PROXY_DAEMON_TWO": f"127.0.0.1:{two}"}
        stack.enter_context(serving(["haproxy", "-db", "-f", DEPLOY / "haproxy.cfg"], folder / "haproxy.log",
                                    (folder / "admin").exists, env=os.environ | env))

    def start(self, name):
        return self.stack.enter_context(Daemon("--port", self.ports[name], "--token-file", self.folder / "token",
                                               "--drain-delay", self.drain_delay))

    def connect(self):
        return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE, context=self.tls)

    def tell(self, command):
        with socket.socket(socket.AF_UNIX) as admin:
            admin.connect(str(self.folder / "admin"))
            admin.sendall(f"{command}\n".encode())
            return admin.makefile().read()

    def stat(self, name, column):
        value, = (row[column] for row in csv.DictReader(self.tell("show stat").splitlines()) if row["svname"] == name)
        return value

    def await_answers(self, name):
        wanted = int(self.stat(name, "hrsp_2xx")) + REQUESTS_A_PHASE
        wait_for(lambda: int(self.stat(name, "hrsp_2xx")) >= wanted, f"daemon {name} to answer")

    def restart(self, name, other):
        self.await_answers(name)
        assert self.daemons[name].stop() == 0
        self.await_answers(other)
        self.daemons[name] = self.start(name)
        self.await_answers(name)


@pytest.fixture
def site(tmp_path, request):
    with contextlib.ExitStack() as stack:
        yield Site(tmp_path, stack, getattr(request, "param", 0))


def send_until(site, stop, numbers, padding):
    """A client that never retries. It keeps going after a fault, so that the restart does not wait for it."""
    replies = []
    with contextlib.closing(site.connect()) as connection:
        while not stop.is_set():
            red = 1.01 ** (next(numbers) % 200)
            try:
                connection.request("POST", "/v1/render", json.dumps(panel_request(red)) + " " * padding, AUTHORIZATION)
                replies.append((red, Reply.read(connection)))
            except (OSError, http.client.HTTPException) as fault:
                replies.append((red, Reply(0, None, repr(fault).encode())))
                connection.close()
    return replies


@pytest.mark.parametrize("site, padding", [(0, 200_000), (3, 1_000_000)], indirect=["site"],
                         ids=["no delay, bodies that can be sent again", "a delay, bodies that cannot"])
def test_no_request_is_lost_in_a_drain(site, padding):
    stop, numbers = threading.Event(), itertools.count()
    with concurrent.futures.ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(send_until, site, stop, numbers, padding) for _ in range(CLIENTS)]
        try:
            site.restart("one", "two")
            site.restart("two", "one")
        finally:
            stop.set()
    replies = [pair for client in clients for pair in client.result()]
    assert [(reply.status, reply.body) for _, reply in replies if reply.status != 200] == []
    assert len(replies) == next(numbers) >= 6 * REQUESTS_A_PHASE
    for red, reply in replies:
        assert_panel(reply.body, red)
    print(f"{len(replies)} right pictures; the proxy sent {site.stat('BACKEND', 'wredis')} again")


def test_the_token_is_still_needed(site):
    with contextlib.closing(site.connect()) as connection:
        connection.request("POST", "/v1/render", json.dumps(panel_request()))
        assert Reply.read(connection).status == 401


def test_the_command_line_refuses_a_certificate_that_it_does_not_trust(site):
    (site.folder / "request.json").write_text(json.dumps(panel_request()))
    done = run_glisk("render", "request.json", "-o", "out.exr", "--server", f"https://127.0.0.1:{site.port}",
                     "--token-file", "token", cwd=site.folder)
    assert done.returncode == 1 and "certificate" in done.stderr, done.stderr
