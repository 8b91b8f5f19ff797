"""Runs each page of the guide as a reader would: its commands in order, and its JSON as requests or sweeps.

Three things differ. Pictures are small, the test's daemon stands in for `glisk serve &`, and files that are made here
stand in for those that a reader downloads or brings."""

import base64
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from pages import PAGES, code_blocks
from support.daemon import BINARY, PATIENCE, ROOT, environment
from support.models import Model
from support.sweep_folders import rows_in
from support.texture_sets import flat, write_set
from support.videos import ffmpeg

GUIDE = [page for page in PAGES if page.parent.name == "guide" and page.stem != "console"]  # which needs a browser
SIZE = {"width": 32, "height": 18}
MOST_SAMPLES = 8
DOWNLOAD = re.compile(r"^curl -L -o (\S+) https://\S+$", re.M)


def pages_with(language):
    return pytest.mark.parametrize("page", [page for page in GUIDE if code_blocks(page, language)],
                                   ids=lambda page: page.stem)


def shrunk(text):
    text = re.sub(r'"width": \d+, "height": \d+', json.dumps(SIZE)[1:-1], text)
    text = re.sub(r"glisk render \S+\.glb", rf"\g<0> --set '/output={json.dumps(SIZE)}'", text)
    return re.sub(r"(?<=/output/samples=)\d+", str(MOST_SAMPLES), text)


def chair():
    """A seat, a back and two sides."""
    model, half = Model(), 0.5 ** 0.5
    for translation, rotation in (([0, 0, 0], [-half, 0, 0, half]), ([0, 1, -1], [0, 0, 0, 1]),
                                  ([-1, -1, 0], [0, half, 0, half]), ([1, -1, 0], [0, half, 0, half])):
        mesh = model.square({"doubleSided": True, "pbrMetallicRoughness": {"baseColorFactor": [0.8, 0.1, 0.1, 1],
                                                                           "metallicFactor": 0}})
        model.add("nodes", mesh=mesh, translation=translation, rotation=rotation)
    return model.glb()


class Reader:
    """A shell in a folder that has the guide's files."""

    def __init__(self, folder, daemon):
        self.folder, self.daemon = folder, daemon
        write_set(folder, {
            "downloads/chair.glb": chair(),
            "docs/examples/showroom.json": shrunk((ROOT / "docs/examples/showroom.json").read_text()).encode(),
            "Bricks102_1K-JPG/Bricks102_1K-JPG_Color.jpg": flat([160, 70, 50]),
            "Bricks102_1K-JPG/Bricks102_1K-JPG_Roughness.jpg": flat(200),
            "token": b"a-token\n",
            ".curlrc": b"fail\nsilent\nshow-error\n"})
        (folder / "bin").mkdir()
        (folder / "bin" / "glisk").symlink_to(BINARY.resolve())
        (folder / "bin" / "python3").symlink_to(sys.executable)

    def run(self, commands):
        """Returns what they print."""
        commands = DOWNLOAD.sub(r"cp downloads/\1 .", shrunk(commands)).replace("glisk serve &\n", "")
        commands = commands.replace("localhost:8080", f"localhost:{self.daemon.port}")
        assert not re.search(r"://(?!localhost:)|glisk serve", commands), "this would need more than the test's daemon"
        env = environment({"PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}", "CURL_HOME": str(self.folder),
                           "no_proxy": "*"})
        done = subprocess.run(["bash", "-euo", "pipefail", "-c", commands], cwd=self.folder, env=env,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=PATIENCE)
        assert done.returncode == 0, commands + done.stderr
        return done.stdout

    def follow(self, page):
        return "".join(self.run(block) for block in code_blocks(page, "sh"))

    def picture(self, name):
        return np.asarray(Image.open(self.folder / name).convert("RGB"), float)


@pytest.fixture
def reader(tmp_path, daemon):
    return Reader(tmp_path, daemon)


def check_tutorial(reader):
    pictures = {name: reader.picture(f"{name}.png") for name in ("chair", "blue", "front", "side", "served")}
    redness = {name: picture[..., 0] - picture[..., 2] for name, picture in pictures.items()}
    assert redness["chair"].max() > 50 and redness["blue"].min() < -50
    assert (pictures["chair"] == pictures["front"]).all() and (pictures["chair"] == pictures["served"]).all()
    assert (pictures["chair"] != pictures["side"]).any()
    assert (reader.folder / "layers.depth.exr").exists() and (reader.folder / "quality" / "report.html").exists()
    rows = rows_in(reader.folder / "quality")
    assert len(rows) == 6 and all(0 < float(row["flip"]) < 1 and row["reference_noise"] for row in rows)


def check_product_shots(reader):
    assert Image.open(reader.folder / "chair.jpg").format == "JPEG"
    assert np.ptp(np.asarray(Image.open(reader.folder / "cutout.webp"))[..., 3]) == 255
    assert len(list(reader.folder.glob("catalogue/*.color.jpg"))) == 3
    frames = [reader.picture(f"turntable/{index}.color.jpg") for index in range(8)]
    assert all((frame[..., 0] - frame[..., 2]).max() > 30 for frame in frames) and (frames[0] != frames[2]).any()
    assert (reader.folder / "turntable.mp4").stat().st_size > 0


def check_dataset(reader, printed):
    coco = json.loads((reader.folder / "dataset" / "annotations.json").read_text())
    assert [category["name"] for category in coco["categories"]] == ["ball", "chair", "crate"]
    assert {annotation["object"] for annotation in coco["annotations"]} == {"ball", "chair", "crate"}
    assert len(coco["images"]) == 8 and all(reader.picture(f"dataset/{image['file_name']}").any()
                                            for image in coco["images"])
    # The page's script prints the mean height of the floor's points.
    assert abs(float(printed.split()[-1])) < 0.002


@pages_with("sh")
def test_commands(reader, page):
    printed = reader.follow(page)
    for output in re.findall(r" -o (\S+)", "".join(code_blocks(page, "sh"))):
        assert any(reader.folder.glob(f"{output.split('.')[0]}*")), output
    for path in reader.folder.glob("*.png"):
        assert np.ptp(reader.picture(path.name)) > 0, path.name
    if "/v1/sweep" in "".join(code_blocks(page, "sh")):
        last = json.loads(printed.splitlines()[-1])
        assert last["done"] and last["count"] > 0 and last["failed"] == 0
    if page.stem == "tutorial":
        check_tutorial(reader)
    if page.stem == "datasets":
        check_dataset(reader, printed)
    if page.stem == "product-shots":
        check_product_shots(reader)


@pytest.fixture(scope="module")
def library(daemon):
    """The assets that the guide's requests name."""
    (daemon.library / "chair.glb").write_bytes(chair())
    shoe = Model()
    shoe.add("nodes", mesh=shoe.square({"doubleSided": True}))
    shoe.document["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "beach"}]}}
    (daemon.library / "shoe.glb").write_bytes(shoe.glb())
    ffmpeg("-f", "lavfi", "-i", "testsrc=size=32x18:duration=1", daemon.library / "film.mp4")
    write_set(daemon.library, {"bricks/material.json": b'{"version": 1, "base_color": "#a04632"}'})


@pages_with("json")
def test_documents(daemon, library, page):
    for block in code_blocks(page, "json"):
        document = json.loads(block)
        document.get("base", document).setdefault("output", {}).update(SIZE)
        if "base" in document:
            last = json.loads(daemon.post("/v1/sweep", document).body.splitlines()[-1])
            assert last["done"] and last["count"] > 0 and last["failed"] == 0, block
        else:
            assert base64.b64decode(daemon.render(document)["images"]["color"]).startswith(b"\x89PNG"), block
