"""Runs glisk in another root file system, as a container engine would."""

import contextlib
import dataclasses
import http.client
import json
import os
import pathlib
import signal

from support.daemon import PATIENCE, Reply
from tools import TOKEN, assert_panel, attempt, free_ports, panel_request, run, serving

USER = 10001


def debian_root(target, *packages):
    """Makes a minimal Debian 12 as a folder or a .tar. It is thrown away, so dpkg need not sync."""
    run("mmdebstrap", "--variant=apt", "--dpkgopt=force-unsafe-io", *(f"--include={name}" for name in packages),
        "bookworm", target)
    return target


def owned_folder(path):
    path.mkdir()
    os.chown(path, USER, USER)
    return path


@dataclasses.dataclass
class Root:
    """A read-only root, entered as a user without capabilities. `mounts` maps paths inside to writable folders."""

    folder: pathlib.Path
    mounts: dict
    env: dict

    def command(self, *arguments, **env):
        binds = [word for inside, outside in self.mounts.items() for word in ("--bind", outside, inside)]
        variables = [word for name, value in (self.env | env).items() for word in ("--setenv", name, value)]
        return ["bwrap", "--ro-bind", self.folder, "/", "--proc", "/proc", "--dev", "/dev", *binds, "--chdir", "/",
                "--clearenv", *variables, "/usr/bin/setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups",
                "--no-new-privs", "--bounding-set=-all", "--inh-caps=-all", *arguments]

    def run(self, *arguments, **env):
        return run(*self.command(*arguments, **env))

    def attempt(self, *arguments, **env):
        return attempt(*self.command(*arguments, **env))

    def assert_renders(self, program, **env):
        (self.mounts["/tmp"] / "request.json").write_text(json.dumps(panel_request()))
        self.run(program, "render", "/tmp/request.json", "-o", "/tmp/out.exr", **env)
        assert_panel((self.mounts["/tmp"] / "out.exr").read_bytes())

    @contextlib.contextmanager
    def daemon(self, serve, health, **env):
        """Serves on loopback until SIGTERM, on which it must exit with 0. Gives a function that posts to it."""
        port, = free_ports(1)
        scratch = self.mounts["/tmp"]
        (scratch / "token").write_text(TOKEN)
        env |= {"GLISK_HOST": "127.0.0.1", "GLISK_PORT": port, "GLISK_TOKEN_FILE": "/tmp/token"}
        assert self.attempt(*health, **env).returncode == 1

        def post(path, body, headers):
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
                connection.request("POST", path, body, headers)
                return Reply.read(connection)

        def healthy():
            return self.attempt(*health, **env).returncode == 0

        with serving(self.command(*serve, **env), scratch / "log", healthy) as sandbox:
            daemon = int(run("pgrep", "--parent", sandbox.pid))
            try:
                yield post
            finally:
                os.kill(daemon, signal.SIGTERM)
            assert sandbox.wait(PATIENCE) == 0, (scratch / "log").read_text()
