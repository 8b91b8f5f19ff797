"""The console, driven in headless Chromium."""

import base64
import contextlib
import http.server
import io
import json
import os
import subprocess
import threading

import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys

from support.browser import Browser
from support.daemon import PATIENCE, ROOT, Daemon, wait_for
from support.service import assert_tiny_png, endless, problem, tiny, wait_for_requests

TOKEN = "s3cret-tökén"
MARKUP = "<img src=x id=injected></script>"


@pytest.fixture(scope="module")
def browser():
    with Browser() as running:
        yield running


@pytest.fixture
def page(browser, daemon):
    """The shared daemon's console, as the last test left it. The only errors that it may log are refused calls."""
    if browser.current_url != f"{daemon.url}/":
        browser.get(daemon.url)
    wait_for(lambda: browser.find_all("#images input"), "the schema")
    yield browser
    assert not browser.find_all("#injected")
    assert [error for error in browser.errors() if "responded with a status of 4" not in error] == []


def enter(page, request):
    """Replaces the editor's text, as pasting would."""
    text = request if isinstance(request, str) else json.dumps(request, indent=1)
    page.execute_script("const field = document.getElementById('request'); field.value = arguments[0];"
                        "field.dispatchEvent(new Event('input'))", text)


def editor_text(page):
    return page.find("#request").get_property("value")


def settle(page):
    """Waits for the render to end, and gives the status line."""
    return page.execute_async_script("""
        const check = () => document.querySelector('.busy') ? setTimeout(check, 20)
                                                            : arguments[0](document.getElementById('status').innerText);
        check();""")


def press(page, selector):
    page.execute_script("document.querySelector(arguments[0]).click()", selector)


def render(page, request):
    enter(page, request)
    press(page, "#render")
    return settle(page)


def shown_pixels(page):
    url = page.execute_script("""
        const picture = document.getElementById('picture'), canvas = document.createElement('canvas');
        [canvas.width, canvas.height] = [picture.naturalWidth, picture.naturalHeight];
        canvas.getContext('2d').drawImage(picture, 0, 0);
        return canvas.toDataURL();""")
    return Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).convert("RGB")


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


def test_edits_outlive_a_reload_and_a_look_at_an_example(page):
    enter(page, "{mine")
    page.refresh()
    assert editor_text(page) == "{mine"
    pick = "const list = document.getElementById('examples'); list.value = arguments[0];" \
           "list.dispatchEvent(new Event('change')); document.getElementById('cancel').click()"
    page.execute_script(pick, "cinema")
    assert "screens" in json.loads(editor_text(page))["scene"]
    page.execute_script(pick, "")
    assert editor_text(page) == "{mine"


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
    page.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    page.find("#download").click()
    file = tmp_path / "albedo.exr"
    wait_for(lambda: file.exists() and file.stat().st_size, "the download")
    assert file.read_bytes() == daemon.post("/v1/render", request).body
    assert curl_command(page).endswith("-o out.exr")


@pytest.mark.parametrize("before, fault, after", [
    ('{"scene": {"time": 1}, "output": {"height": 2,\n', '"width": -1', "}}"),
    ('{"scene": {"objects": {"a/b~\\u00e9": {"shape": "box", "position": [1, ', '"x"', ", 3]}}}}"),
    ('{"output": {"seed": 1, ', '"seed": 2', "}}"),
    ('{"scene": {"camera": {}, ', f'"{MARKUP}": {{"a": [1, {{}}]}}', "}}"),
    ('{"scene": {"objects": {', '"shapeless": {}', "}}}"),
    ('{\n\t"\U0001f600é": ', "?", "}"),
    ('\ufeff{"a": ', "?", "}"),
], ids=["member", "element", "duplicate", "markup", "absent", "column", "bom"])
def test_an_error_selects_its_place(page, daemon, before, fault, after):
    text = before + fault + after
    assert render(page, text) == "Failed"
    unselected = page.execute_script("const {value, selectionStart, selectionEnd} = document.activeElement;"
                                     "return [value.slice(0, selectionStart), value.slice(selectionEnd)]")
    assert unselected == [before, after]
    refusal = daemon.post("/v1/render", text).json()
    assert page.texts("mark, #problem-pointer, #problem-detail") == [fault, refusal["pointer"], refusal["detail"]]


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
