import pytest

from support.web.browser import Browser
from support.web.console import open_console


@pytest.fixture(scope="module")
def browser():
    with Browser() as running:
        yield running


@pytest.fixture
def page(browser, daemon):
    """The shared daemon's console, newly opened and without drafts. It may log no errors but refused calls."""
    if browser.current_url.startswith(daemon.url):
        browser.execute_script("localStorage.clear()")
    open_console(browser, daemon.url)
    yield browser
    assert not browser.find_all("#injected")
    assert [error for error in browser.errors() if "responded with a status of 4" not in error] == []
