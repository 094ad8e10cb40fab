"""One browser and one server for all the page's tests that need nothing special of either."""

from contextlib import ExitStack

import pytest

from tests.conftest import PageServer, chromium
from tests.page_support import sheet_reader


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def url():
    with ExitStack() as stack:
        yield PageServer(stack)(sheet_reader())
