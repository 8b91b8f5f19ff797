"""The report.html of `glisk sweep`, in a browser."""

import base64
import json
import shutil

import pytest
from selenium.webdriver import ActionChains, Keys

from support.daemon import run_glisk, wait_for
from support.sweep_folders import EXPOSURE, grey_sky, pictures_in, rows_in
from support.uploads import centre, png, write_files
from support.web.browser import Browser

MARKUP = "</script><img src=x onerror=alert(1)><!--"


@pytest.fixture(scope="module")
def browser():
    with Browser() as running:
        yield running


def run(daemon, folder, document, name="sweep.json"):
    document["base"]["output"].update(width=8, height=8)
    write_files(folder, {name: {**document, "compare": "target.png"}, "target.png": png((137, 137, 137))})
    return run_glisk("sweep", name, "-o", "out", "--server", daemon.url, cwd=folder)


def open_alone(browser, folder):
    """Away from the pictures, so that it can lean on none of them."""
    shutil.copy(folder / "out" / "report.html", folder / "alone.html")
    browser.get((folder / "alone.html").as_uri())


def test_the_report_shows_every_point(browser, daemon, tmp_path):
    assert run(daemon, tmp_path, grey_sky(grid={EXPOSURE: [-1, 0, 1, 2]})).returncode == 0
    open_alone(browser, tmp_path)
    rows = rows_in(tmp_path / "out")
    front = {"#" + row["index"] for row in rows if row["pareto"] == "true"}
    widths = "return Promise.all([...document.images].map(image => image.decode().then(() => image.naturalWidth)))"
    assert browser.execute_script(widths) == [8] * 11
    assert len(browser.find_all("#sheet .map")) == len(browser.find_all("#times .stack")) == 4
    assert set(browser.texts("#front td:first-child")) == front
    assert {text.split()[0] for text in browser.texts("#plot .pareto title")} == front
    heights = {dot.get_attribute("textContent").split()[0]: float(dot.get_attribute("cy"))
               for dot in browser.find_all("#plot .dot")}
    by_error = ["#" + row["index"] for row in sorted(rows, key=lambda row: float(row["flip"]))]
    assert sorted(heights, key=heights.get, reverse=True) == by_error
    browser.find("#order [value=flip]").click()
    browser.find(".card").click()
    assert browser.find("#detail-title").text.startswith("#2")
    assert browser.texts("#detail a") == ["2.color.png"]
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert browser.errors() == []


def test_the_reference_is_saved_and_shown_beside_the_point(browser, daemon, tmp_path):
    document = grey_sky(grid={EXPOSURE: [0, 1], "/output/seed": [0, 1]}, compare="reference", reference={"samples": 1},
                        error_maps=True)
    write_files(tmp_path, {"sweep.json": document})
    for flags in ["-o", "out", "--server", daemon.url], ["-o", "here"]:
        assert run_glisk("sweep", "sweep.json", *flags, cwd=tmp_path).returncode == 0
    assert pictures_in(tmp_path / "out") == pictures_in(tmp_path / "here")
    saved = {centre(path.read_bytes())[0]: path for path in (tmp_path / "out").glob("reference.*.png")}
    assert sorted(saved) == pytest.approx([99, 137], abs=1)  # 1/8 and 1/4 in sRGB
    saved[max(saved)].unlink()
    again = run_glisk("sweep", "sweep.json", "-o", "out", "--server", daemon.url, cwd=tmp_path)
    assert "2 done before, 2 to do" in again.stderr and saved[max(saved)].exists()
    open_alone(browser, tmp_path)
    assert "0 is none" in browser.find("#flip").text
    browser.find_all(".card")[3].click()
    assert browser.texts("#detail figcaption") == ["Reference", "Point 3", "Error map"]
    assert sorted(browser.texts("#detail a")) == ["3.color.png", "3.flip.png", saved[max(saved)].name]
    shown = browser.find_all("#detail figure img")
    greys = [centre(base64.b64decode(image.get_attribute("src").split(",")[1]))[0] for image in shown]
    assert greys == pytest.approx([137, 137, 0], abs=3)
    assert len({image.location["y"] for image in shown}) == 1 and "0 is none" in browser.find("#detail-flip").text
    assert browser.errors() == []


def test_timing_noise_does_not_change_the_front(daemon, tmp_path):
    document = grey_sky(grid={EXPOSURE: [-1, 0, 0, 1, 2]})  # the closest is 3, and 1 and 2 are equally close
    for costs in [100, 10, 11, 100, 95], [9.5, 11, 10, 110, 120], [12, 10, 10, 90, 80]:
        assert run(daemon, tmp_path, document).returncode == 0
        for index, cost in enumerate(costs):
            record = tmp_path / "out" / ".glisk-sweep" / f"{index}.json"
            record.write_text(json.dumps({**json.loads(record.read_text()), "cost_ms": cost}))
        assert run(daemon, tmp_path, document).returncode == 0
        assert [row["index"] for row in rows_in(tmp_path / "out") if row["pareto"] == "true"] == ["1", "2", "3"]


def is_open(browser):
    return browser.find("#detail").is_displayed()


def test_the_filter_and_the_list_agree_after_going_back(browser, daemon, tmp_path):
    assert run(daemon, tmp_path, grey_sky(grid={EXPOSURE: [-1, "bad", 1]})).returncode == 1
    browser.get((tmp_path / "out" / "report.html").as_uri())
    browser.find("#order [value=flip]").click()
    browser.find("#filter [value=pareto]").click()
    listed = browser.texts(".card h3")
    assert listed[0] == "#2Pareto" and "#1" not in listed
    browser.find(".card").click()
    browser.find("#detail a").click()
    wait_for(lambda: browser.current_url.endswith("2.color.png"), "the picture")
    browser.back()
    assert is_open(browser)
    for step in browser.back, browser.refresh:
        step()
        wait_for(lambda: not is_open(browser), "the point to close")
        assert browser.texts("#filter :checked, #order :checked") == ["the Pareto front", "error"]
        assert browser.texts(".card h3") == listed
    assert browser.errors() == []


def test_keys_open_a_point_from_every_part(browser, daemon, tmp_path):
    assert run(daemon, tmp_path, grey_sky(grid={EXPOSURE: [0, 1]})).returncode == 0
    open_alone(browser, tmp_path)
    for part, keys in ("#plot", [Keys.END, Keys.ENTER]), ("#front", [Keys.ENTER]), ("#times", [Keys.RIGHT, " "]), (
            "#sheet", [Keys.TAB, " "]):
        def has_focus():
            return browser.find_all(f"{part} :focus")
        assert any(ActionChains(browser).send_keys(Keys.TAB).perform() or has_focus() for _ in range(6)), part
        ActionChains(browser).send_keys(*keys).perform()
        title = browser.find("#detail-title").text
        ActionChains(browser).send_keys(Keys.ESCAPE).perform()
        wait_for(lambda: "point=" not in browser.current_url and has_focus(), "the focus to return")
        assert title.split()[0] == has_focus()[0].accessible_name.split()[0]
        assert part in ("#plot", "#front") or title.startswith("#1")
    assert browser.errors() == []


def test_names_and_values_stay_text(browser, daemon, tmp_path):
    name = MARKUP.replace("/", "~1")
    document = grey_sky(variants=[{f"/scene/materials/{name}": {}}, {"/shading_environment/tonemap": MARKUP}])
    assert run(daemon, tmp_path, document, "<b>a&amp;.json").returncode == 1
    open_alone(browser, tmp_path)
    assert browser.find("h1").text == "<b>a&amp;.json"
    assert MARKUP in browser.texts(".card dt") and MARKUP in browser.texts(".card dd")
    assert len(browser.find_all("script")) == 2 and not browser.find_all("b, [onerror]")
    browser.find("#filter [value=failed]").click()
    assert browser.texts(".card h3") == ["#1"]
    assert browser.errors() == []


def test_thousands_of_points_come_a_page_at_a_time(browser, daemon, tmp_path):
    document = grey_sky(grid={EXPOSURE: {"from": -2, "to": 2, "steps": 5000}}, indices=[0])
    assert run(daemon, tmp_path, document).returncode == 0
    state = tmp_path / "out" / ".glisk-sweep"
    for index in range(1, 5000):
        (state / f"{index}.json").hardlink_to(state / "0.json")
    assert run(daemon, tmp_path, document).returncode == 0
    open_alone(browser, tmp_path)
    assert len(browser.texts("#plot .dot")) == 5000
    assert len(browser.texts(".card")) == 120
    browser.find("#next").click()
    assert browser.texts(".card h3")[0].startswith("#120")
    assert browser.errors() == []
