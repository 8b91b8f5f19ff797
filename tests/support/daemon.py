"""Runs the real `glisk serve` for a test. GLISK_BINARY names the program; the default is build/glisk."""

import dataclasses
import http.client
import json
import os
import pathlib
import re
import signal
import subprocess
import tempfile
import time

ROOT = pathlib.Path(__file__).resolve().parents[2]
BINARY = pathlib.Path(os.environ.get("GLISK_BINARY", ROOT / "build" / "glisk"))
PATIENCE = 300  # seconds: reached only when something is broken
DATA_HOME = tempfile.TemporaryDirectory(prefix="glisk-test-")
# For a daemon that is to run out of memory: a sanitizer must not hold freed memory back, nor abort.
SCARCE_MEMORY = {"ASAN_OPTIONS": "allocator_may_return_null=1:quarantine_size_mb=8"}


def environment(extra=None):
    """This process's environment, less any glisk settings and the asset store of the person who runs the tests."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GLISK_")}
    return {**kept, "XDG_DATA_HOME": DATA_HOME.name, **(extra or {})}


def run_glisk(*arguments, env=None, binary=BINARY, **options):
    """Runs one command to its end and returns the CompletedProcess, with its output as text."""
    return subprocess.run([binary, *map(str, arguments)], env=environment(env), capture_output=True, text=True,
                          timeout=PATIENCE, **options)


def wait_for(condition, what):
    """Polls until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return value


@dataclasses.dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @classmethod
    def read(cls, connection):
        response = connection.getresponse()
        return cls(response.status, response.headers, response.read())

    def json(self):
        return json.loads(self.body)


class Daemon:
    """`with Daemon("--queue", 1) as daemon:` serves on a free port, with an empty `daemon.library` and `data_dir`."""

    def __init__(self, *flags, env=None, wait_ready=True, binary=BINARY):
        self._scratch = tempfile.TemporaryDirectory(prefix="glisk-test-")
        self._log = pathlib.Path(self._scratch.name, "log")
        self.library = pathlib.Path(self._scratch.name, "library")
        self.library.mkdir()
        self.data_dir = pathlib.Path(self._scratch.name, "glisk")
        self.expected_status = 0
        env = {"XDG_DATA_HOME": self._scratch.name, **(env or {})}
        command = [binary, "serve", "--port", "0", "--library", self.library, *map(str, flags)]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(command, env=environment(env), stdin=subprocess.DEVNULL, stdout=log,
                                            stderr=log)
        try:
            self.port = int(self.wait_for_log(r"listening on http://\S+:(\d+)").group(1))
            self.url = f"http://127.0.0.1:{self.port}"
            if wait_ready:
                self.wait_ready()
        except BaseException:
            self.process.kill()
            self.process.wait()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        status = self.stop()
        log = self.log()
        self._scratch.cleanup()
        assert not re.search(r"ERROR: \w+Sanitizer|runtime error:", log), log
        assert status == self.expected_status, log

    def log(self):
        return self._log.read_text(errors="replace")

    def _while_running(self, condition, what):
        def check():
            running = self.process.poll() is None
            value = condition()
            assert value or running, f"the daemon exited before {what}:\n{self.log()}"
            return value
        return wait_for(check, what)

    def wait_for_log(self, pattern):
        return self._while_running(lambda: re.search(pattern, self.log()), f"logging {pattern!r}")

    def wait_ready(self):
        self._while_running(lambda: self.get("/readyz").status == 200, "being ready")

    def stop(self):
        """Asks the daemon to drain, and returns its exit status."""
        self.process.send_signal(signal.SIGTERM)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def request(self, method, path, body=None, headers=None):
        """`body` is sent as JSON when it is a dict or a list, and else as it is."""
        if isinstance(body, (dict, list)):
            body = json.dumps(body)
        connection = self.connect()
        try:
            connection.request(method, path, body.encode() if isinstance(body, str) else body, headers or {})
            return Reply.read(connection)
        finally:
            connection.close()

    def get(self, path, headers=None):
        return self.request("GET", path, headers=headers)

    def post(self, path, body, headers=None):
        return self.request("POST", path, body, headers)

    def render(self, request):
        """Renders a request that must succeed, and returns {"images": {NAME: base64}, "stats": {...}}."""
        reply = self.post("/v1/render", request, {"Accept": "application/json"})
        assert reply.status == 200, reply.body
        return reply.json()
