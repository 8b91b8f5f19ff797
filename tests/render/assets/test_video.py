"""What a screen shows of its source: the right frame, in the right colours and the right shape."""

import fractions
import json
import random
import struct

import numpy as np
import pytest

from support import images
from support.daemon import run_glisk
from support.image_files import encode_with_pillow, save
from support.scenes import changed, color, direct_only, scene
from support.videos import H264, VP9, ffmpeg, grey_frame, save_video

COUNT = 12
B_FRAMES = f"{H264} -bf 2 -x264-params keyint=5:open-gop=1:b-adapt=0:scenecut=0"
WEIGHTS = {"smpte170m": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020nc": (0.2627, 0.0593)}
COLOURS = np.array([[0.8, 0.2, 0.1], [0.1, 0.7, 0.3], [0.2, 0.3, 0.9], [1, 1, 1]])


def showing(source, time=0, size=(16, 8)):
    """A screen of 2:1 that just fills the picture."""
    request = scene({}, {"position": [0, 0, 3], "target": [0, 0, 0], "orthographic_height": 1}, size=size)
    screen = {"position": [0, 0, 0], "width": 2, "aspect": 2, "source": source}
    return changed(direct_only(request), {"/scene/screens/main": screen, "/scene/time": time})


def signal(daemon, source, **fields):
    return images.srgb_encode(color(daemon, showing(source, **fields)))


def counting(daemon, name, options, rate="30"):
    """Frame k has the four bits of k as stripes."""
    frames = [grey_frame(np.tile(np.repeat(k >> np.arange(4) & 1, 8), (16, 1))) for k in range(COUNT)]
    return save_video(daemon, name, frames, options, rate)


def number_at(daemon, source, time):
    return int((signal(daemon, source, time=time)[4, 2::4, 1] > 0.5) @ (1 << np.arange(4)))


@pytest.mark.parametrize("name, options, rate", [
    ("count.mp4", f"{B_FRAMES} -output_ts_offset 2", "30000/1001"), ("count.webm", f"{VP9} -g 5", "30")])
def test_each_frame_shows_at_its_time_in_any_order(daemon, name, options, rate):
    source, length = counting(daemon, name, options, rate), float(1 / fractions.Fraction(rate))
    for k in [*range(COUNT), -1, 100 * COUNT, 100 * COUNT - 1]:
        assert number_at(daemon, source, k * length) == k % COUNT
    for k in random.Random(1).sample(range(COUNT), COUNT):
        assert number_at(daemon, source, (k + 0.99) * length) == k


def test_a_variable_rate_is_followed(daemon):
    source = counting(daemon, "slowing.mp4", f"{B_FRAMES} -vf setpts=N*N -vsync passthrough", "10")
    assert [number_at(daemon, source, time) for time in (0.39, 0.4, 4.89, 4.9, 12.1)] == [1, 2, 6, 7, 11]


def test_an_edit_list_hides_the_frames_before_a_cut(daemon):
    whole = daemon.library / counting(daemon, "whole.mp4", H264, "10")
    ffmpeg("-ss", 0.3, "-i", whole, "-c", "copy", daemon.library / "cut.mp4")
    assert [number_at(daemon, "cut.mp4", time) for time in (0, 0.8, 0.9)] == [3, 11, 3]


def test_a_frame_is_the_same_however_it_is_reached(daemon):
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=64x32:r=10:d=1", *B_FRAMES.split(), "-qp", 30, daemon.library / "busy.mp4")
    stepped = [color(daemon, showing("busy.mp4", time)) for time in (0.2, 0.3, 0.4, 0.7)]
    for time, expected in zip((0.7, 0.4), stepped[::-1]):
        assert np.array_equal(color(daemon, changed(showing("busy.mp4", time), {"/output/cache": False})), expected)
    assert not np.array_equal(stepped[2], stepped[3])


def stripes(colours, matrix, full=False, depth=8, size=(32, 16)):
    """The 4:2:0 planes of upright stripes, by the equations of ITU-T H.273."""
    red, blue = WEIGHTS[matrix]
    luma = colours @ [red, 1 - red - blue, blue]
    chroma = np.array([(colours[:, 2] - luma) / (2 - 2 * blue), (colours[:, 0] - luma) / (2 - 2 * red)])
    top, step = 2 ** depth - 1, 2 ** (depth - 8)
    codes = [top * luma if full else step * (219 * luma + 16), *(top if full else 224 * step) * chroma + 128 * step]
    return [np.tile(np.repeat(plane, size[0] // 4 // part), (size[1] // part, 1))
            for plane, part in zip(codes, (1, 2, 2))]


@pytest.mark.parametrize("name, codec, matrix, full, depth", [
    ("709.mp4", H264, "bt709", False, 8), ("601-full.mp4", H264, "smpte170m", True, 8),
    ("709-full.webm", VP9, "bt709", True, 8), ("2020.webm", VP9, "bt2020nc", False, 10)])
def test_the_tagged_matrix_and_range_are_used(daemon, name, codec, matrix, full, depth):
    tags = f"-colorspace {matrix} -color_range {'pc' if full else 'tv'}"
    layout = "yuv420p" if depth == 8 else "yuv420p10le"
    save_video(daemon, name, [stripes(COLOURS, matrix, full, depth)], f"{codec} {tags}", layout=layout)
    images.assert_close(signal(daemon, name, size=(32, 16))[8, 4::8], COLOURS, tolerance=2 / 2 ** depth + 0.002)


@pytest.mark.parametrize("size, matrix", [((32, 16), "smpte170m"), ((1280, 640), "bt709")])
def test_an_untagged_matrix_goes_by_the_size(daemon, size, matrix):
    source = save_video(daemon, f"{matrix}.mp4", [stripes(COLOURS, matrix, size=size)], f"{H264} -preset ultrafast")
    images.assert_close(signal(daemon, source, size=(32, 16))[8, 4::8], COLOURS, tolerance=0.01)


@pytest.mark.parametrize("transfer, levels, nits", [
    ("smpte2084", [0, 0.5081, 0.5807, 0.7518], [0, 100, 203, 1000]),
    ("arib-std-b67", [0, 0.38, 0.75, 1], [0, 26.2, 203, 1000])])
def test_hdr_levels_are_those_of_bt2408(daemon, transfer, levels, nits):
    frame = stripes(np.outer(levels, [1, 1, 1]), "bt2020nc", depth=10)
    tags = f"-colorspace bt2020nc -color_primaries bt2020 -color_trc {transfer}"
    source = save_video(daemon, f"{transfer}.webm", [frame], f"{VP9} {tags}", layout="yuv420p10le")
    seen = color(daemon, showing(source, size=(32, 16)))[8, 4::8]
    images.assert_close(seen, np.outer(nits, [1, 1, 1]) / 203, rel=0.02, tolerance=1e-3)


def lit_box(daemon, source):
    """The first and last row and column that are lit."""
    rows, columns = np.nonzero(signal(daemon, source, size=(32, 16))[..., 1] > 0.5)
    return rows.min(), rows.max(), columns.min(), columns.max()


def test_another_shape_is_letterboxed(daemon):
    square = [grey_frame(np.ones((16, 16)))]
    assert lit_box(daemon, save_video(daemon, "square.mp4", square, H264)) == (0, 15, 8, 23)
    assert lit_box(daemon, save_video(daemon, "wide-pixels.mp4", square, f"{H264} -vf setsar=4")) == (4, 11, 0, 31)
    strip = encode_with_pillow(np.full((8, 32, 3), 255, np.uint8))
    assert lit_box(daemon, save(daemon, "strip.png", strip)) == (4, 11, 0, 31)


def test_a_phones_quarter_turn_is_undone(daemon):
    corner = np.pad(np.ones((8, 16)), [(0, 8), (0, 16)])
    data = (daemon.library / save_video(daemon, "level.mp4", [grey_frame(corner)], H264)).read_bytes()
    matrix = data.index(b"tkhd") + 44
    clockwise = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)
    source = save(daemon, "turned.mp4", data[:matrix] + clockwise + data[matrix + len(clockwise):])
    assert lit_box(daemon, source) == (0, 7, 16, 19)


def test_bad_videos_are_refused_with_their_cause(daemon):
    mp4, webm = ((daemon.library / counting(daemon, name, options)).read_bytes()
                 for name, options in (("good.mp4", f"{H264} -movflags faststart"), ("good.webm", VP9)))
    ffmpeg("-f", "lavfi", "-i", "sine=d=0.1", daemon.library / "sound.mp4")
    body, size = mp4.index(b"mdat") + 4, mp4.index(b"avc1", mp4.index(b"stsd")) + 28
    cases = {"cut short": [mp4[:40], mp4[:-20], webm[:-100]],
             "no video track": [(daemon.library / "sound.mp4").read_bytes()],
             "damaged": [mp4[:body] + b"\xff" * (len(mp4) - body)],
             "must be MP4": [b"ffconcat version 1.0\nfile good.mp4\n"],
             "image_pixels": [mp4[:size] + struct.pack(">2H", 15000, 15000) + mp4[size + 4:]]}
    for words, files in cases.items():
        for data in files:
            reply = daemon.post("/v1/render", showing(save(daemon, "bad.mp4", data)))
            assert reply.status == (413 if words == "image_pixels" else 422), words
            assert words in reply.json()["detail"] and reply.json()["pointer"] == "/scene/screens/main/source"


def test_the_command_line_uploads_a_video(daemon, tmp_path):
    (daemon.library / counting(daemon, "local.webm", VP9)).rename(tmp_path / "local.webm")
    (tmp_path / "request.json").write_text(json.dumps(showing("local.webm", 5 / 30)))
    done = run_glisk("render", "request.json", "-o", "out.png", "--server", f"http://127.0.0.1:{daemon.port}",
                     cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (images.decode((tmp_path / "out.png").read_bytes())[4, 2::4, 1] > 128).tolist() == [1, 0, 1, 0]
