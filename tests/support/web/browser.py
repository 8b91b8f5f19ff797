"""Headless Chromium for tests of pages. `chromium` and `chromedriver` are found on PATH."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from support.daemon import PATIENCE

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--no-proxy-server",
         "--disable-dev-shm-usage",  # a container's /dev/shm is too small
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]


def program(name):
    path = shutil.which(name)
    assert path, f"{name} is not on PATH: run `make packages`"
    return path


class Browser(webdriver.Chrome):
    """`with Browser() as browser:` is a Selenium driver with a new, empty profile, which reaches only this machine."""

    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        options.ignore_local_proxy_environment_variables()
        for flag in FLAGS:
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium's sandbox refuses root
        super().__init__(service=Service(program("chromedriver")), options=options)
        self.set_script_timeout(PATIENCE)
        self.resize(1400, 900)

    def find(self, selector):
        return self.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector):
        return self.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """The text of each match, shown or not."""
        return self.execute_script("return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
                                   selector)

    def resize(self, width, height):
        """Sets the size of the page itself, which may be narrower than a window can be."""
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                             {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def prefer_scheme(self, scheme):
        """`scheme` is "light" or "dark"."""
        self.execute_cdp_cmd("Emulation.setEmulatedMedia",
                             {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def errors(self):
        """Uncaught exceptions, policy violations and failed loads since the last call."""
        return [entry["message"] for entry in self.get_log("browser") if entry["level"] == "SEVERE"]
