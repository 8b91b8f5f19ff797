"""Fixtures for every test folder. pytest puts this folder on sys.path, so tests can import `support`."""

import pytest

from support.daemon import Daemon


@pytest.fixture(scope="session")
def daemon():
    """One daemon with default settings, shared by the tests that neither kill nor reconfigure it."""
    with Daemon() as running:
        yield running
