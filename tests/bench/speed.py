"""Times warm glisk requests over HTTP beside a peer's warm frames, scene by scene. Use an idle machine.

    cd tests && /usr/bin/python3 -m bench.speed --peer godot --samples 1 --at-most 2
    cd tests && /usr/bin/python3 -m bench.speed --peer eevee

glisk's time includes HTTP and encoding the PNG. Godot's is drawing and reading back, without the PNG; EEVEE's
includes writing it. Godot needs Debian's godot3, xvfb and xauth, and EEVEE needs blender, xvfb and xauth.
"""

import argparse
import json
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile

from support import bench

PEERS = pathlib.Path(__file__).resolve().parent / "peers"


def peer_frames(command):
    """Runs an adapter on llvmpipe, and returns the seconds of each frame that it timed."""
    run = subprocess.run(list(map(str, command)), env={**os.environ, "LIBGL_ALWAYS_SOFTWARE": "1"},
                         stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    for line in run.stdout.splitlines():
        if line.startswith("RESULT "):
            return json.loads(line.removeprefix("RESULT "))["frame_s"]
    sys.exit(f"the peer gave no result:\n{run.stdout}")


def godot(scene, picture, frames):
    return peer_frames([sys.executable, PEERS / "godot" / "run.py", scene, picture, "--frames", frames or 5])


def eevee(scene, picture, frames):
    """Its first frame compiles shaders, so it is left out."""
    return peer_frames(["xvfb-run", "-a", "blender", "-b", "--factory-startup", "-P", PEERS / "blender.py", "--",
                        scene, picture, "--frames", (frames or 1) + 1])[1:]


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    bench.add_arguments(parser)
    parser.add_argument("--peer", choices=["godot", "eevee"], default="godot")
    parser.add_argument("--peer-frames", type=int, help="default: 5 for godot, 1 for eevee")
    parser.add_argument("--at-most", type=float, metavar="RATIO", help="fail if the geometric mean is above this")
    return parser.parse_args()


def main():
    args = parse_arguments()
    peer, ratios = {"godot": godot, "eevee": eevee}[args.peer], []
    print(f"{'scene':18} {'glisk ms':>10} {args.peer + ' ms':>10} {'ratio':>7}")
    with bench.serving(args.devices) as daemon, tempfile.TemporaryDirectory() as scratch:
        for name in args.names:
            timed = bench.warm_requests(daemon, bench.load(name, args.samples), args.frames)
            ours = statistics.median(seconds for _, seconds in timed)
            theirs = statistics.median(peer(bench.SCENES / f"{name}.json", f"{scratch}/peer.png", args.peer_frames))
            ratios.append(ours / theirs)
            print(f"{name:18} {ours * 1000:10.1f} {theirs * 1000:10.1f} {ratios[-1]:7.3f}", flush=True)
    mean = statistics.geometric_mean(ratios)
    print(f"geometric mean of the ratios: {mean:.3f}")
    if args.at_most is not None and mean > args.at_most:
        sys.exit(f"that is above {args.at_most}")


if __name__ == "__main__":
    main()
