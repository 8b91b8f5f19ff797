"""Works the console in a Browser."""

import base64
import io
import json

from PIL import Image

from support.daemon import wait_for


def open_console(page, url):
    page.get(url)
    wait_for(lambda: page.find_all("#images input"), "the schema")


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


def show(page, image):
    press(page, f"#images [value={image}]")
    return settle(page)


def shown_pixels(page):
    url = page.execute_script("""
        const picture = document.getElementById('picture'), canvas = document.createElement('canvas');
        [canvas.width, canvas.height] = [picture.naturalWidth, picture.naturalHeight];
        canvas.getContext('2d').drawImage(picture, 0, 0);
        return canvas.toDataURL();""")
    return Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).convert("RGB")


def pick(page, *paths):
    """Picks files, or one folder, and returns once the page has them."""
    field = page.find("#folder" if paths[0].is_dir() else "#files")
    page.execute_script("window.picked = new Promise(done => arguments[0].addEventListener('change', () => done()))",
                        field)
    field.send_keys("\n".join(map(str, paths)))
    page.execute_script("return window.picked")


def drop(page, *paths):
    """Drops files or folders on the page, and returns once it has them."""
    page.execute_script("window.dropped = new Promise(done => document.addEventListener('drop', () => done()))")
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for step in "dragEnter", "dragOver", "drop":
        page.execute_cdp_cmd("Input.dispatchDragEvent", {"type": step, "x": 50, "y": 30, "data": data})
    page.execute_script("return window.dropped")


def use_in(page, material):
    """Answers the question where a map goes, and waits for the picture."""
    wait_for(page.find("#map-dialog").is_displayed, "the question")
    page.find_all("#map-material option")[page.texts("#map-material option").index(material)].click()
    page.find("#map-use").click()
    return settle(page)


def download(page, control, file):
    """Presses a control that saves `file`, and gives its bytes."""
    page.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(file.parent)})
    control.click()
    wait_for(lambda: file.exists() and file.stat().st_size, "the download")
    return file.read_bytes()
