"""The report.html of `glisk sweep`, in a browser."""

import shutil

import pytest

from support.browser import Browser
from support.daemon import run_glisk
from support.sweep_folders import EXPOSURE, grey_sky, rows_in
from support.uploads import png, write_files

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
    assert browser.execute_script(widths) == [8] * 8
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
