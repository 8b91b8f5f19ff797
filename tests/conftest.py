"""Fixtures for every test folder. pytest puts this folder on sys.path, so tests can import `support`."""

import os

import pytest

from support import drivers
from support.daemon import Daemon


def pytest_addoption(parser):
    parser.addoption("--driver", choices=drivers.ENVIRONMENTS, help="run on this stand-in for a GPU's driver")


def pytest_configure(config):
    if config.getoption("driver") and not hasattr(config, "workerinput"):
        os.environ.update(drivers.ENVIRONMENTS[config.getoption("driver")]())
    config.addinivalue_line("markers", "spread: the tests of this file may be shared out among pytest's processes")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keeps a file's tests in one process and in order, so that its fixtures and its shaders are made once."""
    for item in items:
        if not item.get_closest_marker("spread"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture(scope="session")
def daemon():
    """A default daemon for each process, shared by the tests that neither kill nor reconfigure it."""
    with Daemon() as running:
        yield running
