"""The console, driven in headless Chromium."""

import base64
import contextlib
import http.server
import io
import itertools
import json
import math
import os
import re
import subprocess
import threading

import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys

from support.daemon import PATIENCE, ROOT, Daemon, wait_for
from support.service import assert_tiny_png, endless, problem, tiny, wait_for_requests
from support.web.console import download, editor_text, enter, open_console, press, render, settle, show, shown_pixels

TOKEN = "s3cret-tökén"
MARKUP = "<img src=x id=injected></script>"


def filled(name="wall", **fields):
    """A request whose view is filled by one object that faces +Z."""
    return {**tiny(images=["albedo"]),
            "scene": {"camera": {"position": [0, 0, 3], "target": [0, 0, 0], "fov": 5},
                      "materials": {"red": {"base_color": "#ff0000"}},
                      "objects": {name: {"shape": "box", "material": "red", **fields}}}}


def curl_command(page):
    press(page, "#copy")
    command = page.find("#curl").get_property("value")
    press(page, "#curl-close")
    return command


def key_of(page):
    entries = page.execute_script("return [...document.querySelectorAll('#key li')]"
                                  ".map(entry => [entry.textContent, entry.firstChild.style.background])")
    return {meaning: tuple(map(int, re.findall(r"\d+", colour))) for meaning, colour in entries}


def run_shell(command, folder, **variables):
    subprocess.run(["sh", "-c", command], cwd=folder, env={"PATH": os.environ["PATH"], **variables}, check=True,
                   capture_output=True, timeout=PATIENCE)


@contextlib.contextmanager
def proxy(daemon, prefix):
    """Serves the daemon under a path prefix. Gives that URL, and a list that grows by each body that is posted."""
    bodies = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self, body=None):
            if not self.path.startswith(prefix):
                return self.send_error(404)
            reply = daemon.request(self.command, self.path[len(prefix):] or "/", body, dict(self.headers))
            self.send_response_only(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body)

        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.do_GET(bodies[-1])

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{prefix}", bodies
        finally:
            server.shutdown()


def test_the_page_is_whole_and_its_policy_admits_nothing_else(page, daemon):
    policy = daemon.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    loaded = page.execute_script("return performance.getEntriesByType('resource').map(entry => entry.name)")
    assert set(loaded) <= {f"{daemon.url}/v1/info", f"{daemon.url}/v1/schema"}
    problem(daemon.get("/", {"Host": "site.example", "Accept": "text/html"}), 403)


def test_the_examples_render_without_a_library(page, daemon):
    examples = page.texts("[data-example]")
    assert examples[0] == (ROOT / "docs/examples/showroom.json").read_text() and len(examples) > 3
    for text in examples:
        request = {**json.loads(text), "output": {"width": 16, "height": 9, "images": ["object_id"]}}
        reply = daemon.render(request)
        assert len(Image.open(io.BytesIO(base64.b64decode(reply["images"]["object_id"]))).getcolors()) > 1
        assert reply["stats"]["warnings"] == []


def choose(page, name):
    """Picks an example or a draft, and gives its text without waiting for its picture."""
    page.execute_script("""const list = document.getElementById('examples');
                           [...list.options].find(option => option.text === arguments[0]).selected = true;
                           list.dispatchEvent(new Event('change')); document.getElementById('cancel').click()""", name)
    return editor_text(page)


def test_no_edit_is_lost_to_another_example_or_a_closed_tab(page, daemon):
    edits = {"showroom, edited": "{first", "cinema, edited": "{second", "cinema, edited (2)": "{third"}
    for name, text in edits.items():
        assert "scene" in json.loads(choose(page, name.split(",")[0]))
        enter(page, text)
    closing = page.current_window_handle
    page.switch_to.new_window()
    staying = page.current_window_handle
    open_console(page, daemon.url)
    wait_for(lambda: page.execute_script("return localStorage.length") == 3, "the other tab's drafts")
    open_console(page, daemon.url)
    assert editor_text(page) == "{third"
    enter(page, "{from the second tab")
    page.switch_to.window(closing)
    wait_for(lambda: "second tab" in page.execute_script("return JSON.stringify(localStorage)"), "the edit")
    enter(page, "{from the first tab")
    page.close()
    page.switch_to.window(staying)
    page.resize(1400, 900)
    wait_for(lambda: page.execute_script("return localStorage.length") == 4, "the copy")
    open_console(page, daemon.url)
    edits.update({"cinema, edited (2)": "{from the second tab", "cinema, edited (3)": "{from the first tab"})
    assert {name: choose(page, name) for name in page.texts("#drafts option")} == edits
    deleted = page.texts("#drafts :checked")
    page.find("#discard").click()
    page.switch_to.alert.accept()
    open_console(page, daemon.url)
    assert sorted(page.texts("#drafts option") + deleted) == sorted(edits)


def test_a_draft_that_cannot_be_stored_is_said_to_be(page):
    page.execute_script("Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError'); }")
    enter(page, "{mine")
    assert page.find("#unsaved").is_displayed()
    assert not page.execute_script("return dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    page.execute_script("Storage.prototype.setItem = () => {}")
    enter(page, "{mine still")
    assert not page.find("#unsaved").is_displayed()


def test_tab_reaches_every_control(page):
    render(page, filled())
    show(page, "object_id")
    render(page, "{")
    press(page, "summary")
    page.execute_script("""window.reached = []; addEventListener('focusin', ({target}) => reached.push(
                           target.id || target.name || target.localName))""")
    ActionChains(page).send_keys(Keys.TAB * 20).perform()
    assert set(page.execute_script("return reached")) == {
        "examples", "discard", "open-files", "open-folder", "request", "problem", "go-to-fault", "save", "copy",
        "render", "image", "stage", "key", "download", "summary", "raw-stats"}


def test_reflection_sources_have_a_key(page):
    render(page, filled())
    show(page, "reflection_source")
    assert key_of(page) == {"planar mirrors, SSR and rays": (255, 0, 0), "probes": (0, 255, 0),
                            "global map": (0, 0, 255)}
    show(page, "albedo")
    assert not page.find("#key").is_displayed()


@pytest.mark.parametrize("format", ["png", "png16"])
def test_ids_get_distinct_colours_and_their_names(page, format):
    names = [f"{number:03}" for number in range(257)] + [MARKUP]
    objects = {name: {"shape": "box", "visible": False} for name in names}
    places = {"1 000": -1.5, "257 256": -0.5, f"258 {MARKUP}": 0.5}
    for label, x in places.items():
        objects[label.split(" ", 1)[1]] = {"shape": "box", "position": [x, 0, 0]}
    camera = {"position": [0, 0, 3], "target": [0, 0, 0], "orthographic_height": 1}
    render(page, {**tiny(width=4, height=1, images=["object_id"], format=format),
                  "scene": {"camera": camera, "objects": objects}})
    key = key_of(page)
    assert list(shown_pixels(page).getdata()) == [key[label] for label in [*places, "none"]]
    assert all(math.dist(*pair) > 50 for pair in itertools.combinations(key.values(), 2))


def test_nodes_and_labels_are_named_too(page):
    render(page, filled(label="brickwork"))
    for image, meaning in ("node_id", "1 wall"), ("label_id", "1 brickwork"):
        show(page, image)
        assert key_of(page)[meaning] == shown_pixels(page).getpixel((4, 3)) != (0, 0, 0)


@pytest.mark.parametrize("output", [{}, {"images": ["albedo", "normal"], "format": {"albedo": "exr"}},
                                    {"format": "exr"}], ids=["other", "several", "exr"])
def test_curl_gives_the_image_that_is_shown(page, tmp_path, output):
    request = filled()
    request["output"].update(output)
    render(page, request)
    show(page, "normal")
    run_shell(curl_command(page), tmp_path)
    assert Image.open(tmp_path / "out.png").convert("RGB").tobytes() == shown_pixels(page).tobytes()
    assert shown_pixels(page).getpixel((4, 3)) == pytest.approx((127.5, 127.5, 255), abs=1)


def test_the_keyboard_renders_and_cancels(page, daemon):
    enter(page, endless())
    page.find("#request").send_keys(Keys.CONTROL, Keys.ENTER)
    wait_for_requests(daemon, 1)
    ActionChains(page).send_keys(Keys.ESCAPE).perform()
    assert settle(page) == "Cancelled"
    wait_for_requests(daemon, 0)
    assert json.loads(editor_text(page)) == endless()


def test_bars_show_the_passes_and_mark_the_cached(page, daemon):
    daemon.render(tiny())
    assert render(page, tiny()).startswith("8 × 6 in ")
    stats = json.loads(page.texts("#raw-stats")[0])
    passes = stats["passes"]
    assert page.texts("#passes th") == [step["name"] for step in passes]
    assert page.texts("#passes .cached th") == [step["name"] for step in passes if step["cached"]] != []
    widths = page.execute_script("return [...document.querySelectorAll('#passes .bar')].map(bar => bar.offsetWidth)")
    longest = max(step["ms"] for step in passes)
    assert widths == pytest.approx([step["ms"] / longest * max(widths) for step in passes], abs=1.5)
    assert page.texts("#sources th") == list(stats["reflection_sources"])


def test_an_image_that_the_request_does_not_name_can_be_shown(page, daemon):
    schema = daemon.get("/v1/schema").json()
    assert page.texts("#images label") == schema["properties"]["output"]["properties"]["images"]["items"]["enum"]
    render(page, filled())
    assert shown_pixels(page).getpixel((4, 3)) == (255, 0, 0)
    page.find("#images :checked").send_keys(Keys.ARROW_RIGHT)
    settle(page)
    assert shown_pixels(page).getpixel((4, 3)) == pytest.approx((127.5, 127.5, 255), abs=1)
    assert page.find("#download").text == "Download normal.png"
    assert json.loads(editor_text(page)) == filled()
    press(page, "#images [value=albedo]")
    settle(page)
    assert shown_pixels(page).getpixel((4, 3)) == (255, 0, 0)


def test_an_exr_is_shown_as_png_and_downloaded_as_it_is(page, daemon, tmp_path):
    request = filled()
    request["output"]["format"] = "exr"
    render(page, request)
    assert shown_pixels(page).getpixel((4, 3)) == (255, 0, 0)
    assert download(page, page.find("#download"), tmp_path / "albedo.exr") == daemon.post("/v1/render", request).body
    assert curl_command(page).endswith("-o out.exr")


@pytest.mark.parametrize("format, extension", [("jpeg", "jpg"), ("webp", "webp")])
def test_a_lossy_picture_is_shown_and_keeps_its_format(page, tmp_path, format, extension):
    render(page, tiny(format=format, quality=95))
    assert shown_pixels(page).getpixel((4, 3)) == pytest.approx((0x33, 0x66, 0x99), abs=3)
    assert page.find("#download").text == f"Download color.{extension}"
    run_shell(curl_command(page), tmp_path)
    assert Image.open(tmp_path / f"out.{extension}").format == format.upper()


@pytest.mark.parametrize("before, fault, after", [
    ('{"scene": {"time": 1}, "output": {"height": 2,\n', '"width": -1', "}}"),
    ('{"scene": {"objects": {"a/b~\\u00e9": {"shape": "box", "position": [1, ', '"x"', ", 3]}}}}"),
    ('{"output": {"seed": 1, ', '"seed": 2', "}}"),
    ('{"scene": {"camera": {}, ', f'"{MARKUP}": {{"a": [1, {{}}]}}', "}}"),
    ('{"scene": {"objects": {', '"shapeless": {}', "}}}"),
    ('{\n\t"\U0001f600é": ', "?", "}"),
    ('\ufeff{"a": ', "?", "}"),
], ids=["member", "element", "duplicate", "markup", "absent", "column", "bom"])
def test_an_error_marks_its_place_and_typing_destroys_nothing(page, daemon, before, fault, after):
    text = before + fault + after
    enter(page, text)
    page.find("#request").send_keys(Keys.CONTROL, Keys.ENTER)
    assert settle(page) == "Failed"
    refusal = daemon.post("/v1/render", text).json()
    assert page.texts("mark, #problem-pointer, #problem-detail") == [fault, refusal["pointer"], refusal["detail"]]
    ActionChains(page).send_keys(" ").perform()
    assert editor_text(page) == text + " "
    press(page, "#render")
    settle(page)
    press(page, "#go-to-fault")
    ActionChains(page).send_keys("x").perform()
    assert editor_text(page) == before + "x" + fault + after + " "


def test_a_name_in_a_warning_stays_text(page):
    render(page, filled(MARKUP, shape="sphere", planar_reflection=True))
    assert MARKUP in page.find("#warnings li").text


def test_curl_sends_the_very_text_through_a_proxy(page, daemon, tmp_path):
    name = "it's $(touch a) `touch b` \\c \\n %s !! \"é\"\x7f\x85"
    text = json.dumps({**tiny(), "scene": {"materials": {name: {}}}}, indent="\t", ensure_ascii=False)
    with proxy(daemon, "/it's/$HOME") as (url, bodies):
        page.get(url)
        assert render(page, text).startswith("8 × 6")
        command = curl_command(page)
        run_shell(command, tmp_path)
    assert bodies == [text.encode()] * 2
    assert command.replace("\n", "").isprintable() and "Authorization" not in command
    assert os.listdir(tmp_path) == ["out.png"]
    assert_tiny_png((tmp_path / "out.png").read_bytes())


def test_a_daemon_with_a_token_has_the_page_ask_for_it(page, tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    with Daemon("--token-file", tmp_path / "token") as guarded:
        problem(guarded.get("/"), 401)
        problem(guarded.get("/v1/info", {"Accept": "text/html"}), 401)
        refusal = guarded.get("/", {"Accept": "text/html"})
        assert (refusal.status, refusal.headers["WWW-Authenticate"]) == (401, "Bearer")
        page.get(guarded.url)
        wait_for(page.find("#token").is_displayed, "the question")
        page.switch_to.active_element.send_keys("guess", Keys.ENTER)
        wait_for(lambda: "wrong" in page.find("#token-note").text, "the refusal")
        page.switch_to.active_element.send_keys(TOKEN, Keys.ENTER)
        wait_for(lambda: not page.find("#token").is_displayed(), "the token to be taken")
        assert page.texts("#token-note") == [""]
        assert render(page, tiny(images=["depth"])).startswith("8 × 6")  # compiles the fewest shaders
        command = curl_command(page)
        kept = page.execute_script("return JSON.stringify([sessionStorage, localStorage, document.cookie, location])")
        assert TOKEN[:6] not in command + kept + page.page_source
        run_shell(command, tmp_path, GLISK_TOKEN=TOKEN)
    assert Image.open(tmp_path / "out.png").size == (8, 6)


@pytest.mark.parametrize("scheme, width", [("dark", 340), ("light", 1400)])
def test_the_page_follows_the_scheme_and_fits_the_window(page, scheme, width):
    page.prefer_scheme(scheme)
    page.resize(width, 900)
    render(page, tiny(width=2000, height=2, images=["depth"]))
    assert page.execute_script("const root = document.documentElement; return root.scrollWidth <= root.clientWidth")
    corner = Image.open(io.BytesIO(page.get_screenshot_as_png())).convert("L").getpixel((2, 2))
    assert (corner > 128) == (scheme == "light")
