"""Fixtures for tests that need a browser or a running page."""

import os
import shutil
from contextlib import ExitStack, contextmanager
from dataclasses import fields

import pytest

from tests.waiting import free_port, wait_until

QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file stays with one worker. So do all real models, since two at once slow each other to a crawl."""
    for item in items:
        group = "model" if item.get_closest_marker("model") else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """A developer's own settings must not steer the tests, and uploads go where pytest cleans up."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("FOURLENS_", "GRADIO_"))]:
            patch.delenv(name)
        patch.setenv("GRADIO_ANALYTICS_ENABLED", "False")
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("uploads")))
        yield


@contextmanager
def chromium():
    """From PATH, or else Playwright's own."""
    from playwright.sync_api import sync_playwright

    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=QUIET_CHROMIUM)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: Playwright keeps an event loop running, which is in other tests' way."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def serve_page():
    """`serve_page(backend, **options)` gives the address of the real app, on loopback and offline.

    Options are fields of Sharing or Settings. With `load=` in place of a backend, it does not wait
    for the model. `serve_page.services` holds the services started so far.
    """
    with ExitStack() as stack:
        yield PageServer(stack)


@pytest.fixture(scope="module")
def serve_page_for_module():
    with ExitStack() as stack:
        yield PageServer(stack)


class PageServer:
    def __init__(self, stack):
        self.stack, self.services = stack, []

    def __call__(self, backend=None, *, load=None, **options):
        from agent.settings import Settings
        from ui.server.serve import running
        from ui.server.service import Service
        from ui.server.sharing import Sharing

        for_sharing = {
            field.name: options.pop(field.name) for field in fields(Sharing) if field.name in options
        }
        sharing = Sharing(**{"port": free_port(), **for_sharing, "host": "127.0.0.1", "share": False})
        service = Service(Settings(**{**options, "offline": True}), sharing, load or (lambda *_: backend))
        self.services.append(service)
        if load is None:
            wait_until(lambda: service.status().state != "loading")
        return self.stack.enter_context(running(service))
