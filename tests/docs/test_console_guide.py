"""Follows the console's guide in Chromium, pressing what it prints in bold, with test_guide's stand-in files."""

import json
import re

import numpy as np
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from pages import code_blocks
from support.daemon import ROOT
from support.uploads import write_files
from support.web import console
from support.web.browser import Browser
from test_guide import SIZE, Reader

PAGE = ROOT / "docs/guide/console.md"
SKY = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + bytes([64, 96, 128, 129]) * 8


def control(page, name):
    assert f"**{name}**" in PAGE.read_text()
    return page.find_element(By.XPATH, f"//*[self::button or self::a or self::label][normalize-space() = '{name}']")


def tune(page, folder):
    console.enter(page, {"output": {**SIZE, "samples": 1}})
    assert control(page, "Open files").is_displayed() and control(page, "Open folder").is_displayed()
    console.drop(page, folder / "chair.glb", folder / "workshop.hdr")
    assert console.settle(page).startswith("32 × 18")
    first = console.shown_pixels(page)
    red, _, blue = first.getpixel((0, 0))
    assert blue > red + 30

    ActionChains(page, duration=0).drag_and_drop_by_offset(page.find("#stage"), 100, 0).send_keys(Keys.DOWN).perform()
    console.settle(page)
    assert console.shown_pixels(page) != first

    console.enter(page, re.sub('"floor": .*', code_blocks(PAGE, "text")[0].strip(), console.editor_text(page)))
    control(page, "Render").click()
    assert console.settle(page).startswith("32 × 18")
    console.pick(page, folder / "Bricks102_1K-JPG")
    assert console.use_in(page, "floor: a new material").startswith("32 × 18")

    for image, named in ("reflection_source", "probes"), ("object_id", "2 model"), ("color", None):
        control(page, image).click()
        console.settle(page)
        assert named in (page.texts("#key li") or [None])
    console.download(page, control(page, "Download color.png"), folder / "color.png")
    scene = json.loads(console.download(page, control(page, "Save request"), folder / "request.json"))["scene"]
    assert scene["camera"] == {"azimuth": -10, "elevation": 30}
    assert "base_color_map" in scene["materials"][scene["objects"]["floor"]["material"]]


def test_a_model_is_tuned_from_download_to_report(daemon, tmp_path):
    reader = Reader(tmp_path, daemon)
    write_files(tmp_path, {"downloads/workshop.hdr": SKY})
    fetch, again, sweep = code_blocks(PAGE, "sh")
    reader.run(fetch)
    with Browser() as page:
        console.open_console(page, daemon.url)
        tune(page, tmp_path)
        reader.run(again)
        assert np.array_equal(reader.picture("again.png"), reader.picture("color.png"))
        reader.run(sweep.replace('"reference",', '"reference", "reference": {"samples": 8},'))
        page.get((tmp_path / "quality/report.html").as_uri())
        page.find("#front button").click()
        assert [text.split()[0] for text in page.texts("#detail figcaption")] == ["Reference", "Point", "Error"]
        assert page.errors() == []
