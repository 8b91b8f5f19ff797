"""What the deployment checks share: running programs, and a scene whose right picture is known."""

import contextlib
import socket
import subprocess

from support import images, optics, scenes
from support.daemon import ROOT, wait_for

DEPLOY = ROOT / "deploy"
TOKEN = "a-token-for-tests"
AUTHORIZATION = {"Authorization": f"Bearer {TOKEN}"}


def attempt(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=3600, **options)


def run(*command, **options):
    """Runs a command that must succeed, and returns its output."""
    done = attempt(*command, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
    return done.stdout


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextlib.contextmanager
def serving(command, log, ready, **options):
    """Runs a server for the length of a block, which starts once `ready()` is true."""
    with log.open("wb") as sink:
        process = subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=sink, stderr=sink,
                                   **options)
    try:
        wait_for(lambda: process.poll() is not None or ready(), f"{command[0]} to be ready")
        assert process.poll() is None, log.read_text()
        yield process
    finally:
        process.kill()
        process.wait()


def panel_request(red=0.25):
    """A glowing panel in the dark."""
    request = scenes.direct_only(scenes.scene({"panel": scenes.panel(scenes.glow([red, 0.5, 1]))}, scenes.FRONT))
    return scenes.changed(request, {"/output/format": "exr"})


def assert_panel(file, red=0.25):
    """The panel is where the camera's rays meet it, and has the radiance that it emits."""
    picture = images.decode(file)[..., :3]
    panel = scenes.sees_panel(*optics.camera_rays(panel_request()))
    images.assert_close(picture[images.core(panel)], [red, 0.5, 1], rel=0.002)
    images.assert_close(picture[images.core(~panel)], 0, tolerance=1e-4)
