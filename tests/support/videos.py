"""Makes small videos with the ffmpeg program."""

import subprocess

import numpy as np

H264 = "-c:v libx264 -qp 1"
VP9 = "-c:v libvpx-vp9 -lossless 1"


def ffmpeg(*arguments, data=b""):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], input=data, check=True)


def save_video(daemon, name, frames, options, rate="30", layout="yuv420p"):
    """Encodes frames into the library. Each is a list of planes of code values, which reach the encoder unchanged."""
    height, width = np.shape(frames[0][0])
    sample = "<u2" if layout.endswith("le") else "u1"
    data = b"".join(np.rint(plane).astype(sample).tobytes() for frame in frames for plane in frame)
    ffmpeg("-f", "rawvideo", "-pix_fmt", layout, "-s", f"{width}x{height}", "-r", rate, "-i", "-", *options.split(),
           daemon.library / name, data=data)
    return name


def grey_frame(levels):
    """The 4:2:0 planes, in limited range, of rows of signals from 0 to 1."""
    height, width = np.shape(levels)
    return [16 + 219 * np.asarray(levels), *np.full((2, height // 2, width // 2), 128)]
