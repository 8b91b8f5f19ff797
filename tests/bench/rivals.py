"""Runs the adapters in peers/ on llvmpipe, and knows what each needs."""

import contextlib
import importlib.util
import json
import os
import pathlib
import shutil
import signal
import statistics
import subprocess
import sys

from bench import scoring
from support import bench

ADAPTERS = pathlib.Path(__file__).resolve().parent / "peers"
DENOISER_HOME = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache", "glisk-peers", "oidn")
DENOISER = os.environ.get("OIDN_LIBRARY", str(DENOISER_HOME / "lib" / "libOpenImageDenoise.so.2"))
TITLES = {"godot": "Godot", "three": "three.js", "cycles": "Cycles", "eevee": "EEVEE"}
# The programs that a peer needs, and how to install all of it.
NEEDS = {
    "godot": (["godot3", "xvfb-run", "xauth"], "apt-get install godot3 xvfb xauth"),
    "three": (["node", "npm", "chromium"], "apt-get install nodejs npm chromium libgles2"),
    "cycles": (["blender"], "apt-get install blender python3-openimageio; "
                            f"micromamba create -p {DENOISER_HOME} -c conda-forge openimagedenoise"),
    "eevee": (["blender", "xvfb-run", "xauth"], "apt-get install blender xvfb xauth"),
}
FAST_FRAMES = 7
PATIENCE, EEVEE_PATIENCE = 240, 420  # seconds for one scene


def absence(peer):
    """What the peer lacks and how to get it, or None."""
    programs, remedy = NEEDS[peer]
    missing = [program for program in programs if not shutil.which(program)]
    if peer == "cycles":
        missing += [] if importlib.util.find_spec("OpenImageIO") else ["OpenImageIO"]
        missing += [] if os.path.exists(DENOISER) else ["Open Image Denoise"]
    return f"{TITLES[peer]} is absent (no {', '.join(missing)}): `{remedy}`" if missing else None


def run_adapter(command, patience):
    """The adapter's RESULT line. It has a process group of its own, so that its X server or browser ends with it."""
    env = {**os.environ, "LIBGL_ALWAYS_SOFTWARE": "1", "OIDN_LIBRARY": DENOISER}
    with subprocess.Popen(list(map(str, command)), env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace", start_new_session=True) as process:
        try:
            output, _ = process.communicate(timeout=patience)
        except BaseException:
            stop_group(process)
            raise
    for line in output.splitlines():
        if line.startswith("RESULT "):
            return json.loads(line.removeprefix("RESULT "))
    raise RuntimeError(f"no result, and exit status {process.returncode}: {output[-600:]}")


def stop_group(process):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(5)
        os.killpg(process.pid, signal.SIGKILL)


def frame_and_png(command):
    result = run_adapter([*command, "--frames", FAST_FRAMES], PATIENCE)
    return {"frame_s": statistics.median(result["frame_s"]) + result["png_s"], "png_s": result["png_s"]}


def godot(arguments, _options):
    return frame_and_png([sys.executable, ADAPTERS / "godot" / "run.py", *arguments])


def three(arguments, _options):
    return frame_and_png(["node", ADAPTERS / "three" / "run.js", *arguments])


def cycles(arguments, _options):
    """The references have seed 0, whose noise this must not share. The warm frame keeps the scene and its trees."""
    result = run_adapter([sys.executable, ADAPTERS / "cycles.py", *arguments, "--samples", 8, "--seed", 5,
                          "--frames", 2], PATIENCE)
    return {"first_s": result["trace_s"] + result["denoise_s"],
            "frame_s": result["warm_trace_s"] + result["denoise_s"], **result}


def eevee(arguments, options):
    """One process bakes, draws a first frame, which compiles shaders, and draws a warm one."""
    result = run_adapter(["xvfb-run", "-a", "blender", "-b", "--factory-startup", "-P", ADAPTERS / "blender.py", "--",
                          *arguments, "--frames", 2, *["--short-first"] * options.short_eevee], EEVEE_PATIENCE)
    first, warm = result["frame_s"]
    return {"frame_s": warm, "bake_s": result["bake_s"],
            "first_s": result["bake_s"] + (warm if options.short_eevee else first)}


def measure(peer, name, options, folder=bench.SCENES):
    picture = options.out / f"{name}.{peer.__name__}.png"
    picture.unlink(missing_ok=True)
    times = peer([folder / f"{name}.json", picture, "--size", *options.size], options)
    return {**times, "flip": scoring.error(name, picture, folder)}
