"""Puts the page and the API on a port, with Gradio's defaults changed to suit private images."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

import gradio as gr
from gradio.tunneling import CURRENT_TUNNELS
from gradio.utils import get_upload_folder
from starlette.middleware import Middleware

from agent.backends.download import Progress
from agent.backends.load import load_backend
from agent.backends.protocol import Backend
from agent.settings import Settings
from tools.errors import InputError
from ui.server.api import add_api
from ui.server.guard import Guard
from ui.server.service import Service
from ui.server.sharing import Sharing
from ui.server.uploads import private_upload_folder, sweeping
from ui.server.zerogpu import zero_gpu_service
from ui.web.page import build_page, launch_look

SPARE_THREADS = 40  # for the page's short handlers, beside one for each visitor in the queue
SESSIONS_KEPT = 200


def serve(settings: Settings, sharing: Sharing) -> NoReturn:
    """Serve until Ctrl-C or SIGTERM, then end the process."""
    _check_address(sharing)
    if sharing.warning:
        print(sharing.warning, file=sys.stderr, flush=True)
    page_is_up = threading.Event()

    def load_after_the_page(settings: Settings, on_progress: Callable[[Progress], None]) -> Backend:
        page_is_up.wait()  # importing torch would hold the page back for seconds
        return load_backend(settings, on_progress)

    for stop in (signal.SIGINT, signal.SIGTERM):  # a script's background job starts with SIGINT ignored
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), private_upload_folder():
        if sharing.zero_gpu:
            service = zero_gpu_service(settings, sharing)
        else:
            service = Service(settings, sharing, load_after_the_page)
        page = launch(service)
        print(f"Fourlens is at {page.local_url}  (Ctrl-C stops it)", flush=True)
        page_is_up.set()
        with sweeping(Path(get_upload_folder()), sharing.keep_minutes * 60):
            _report_status(service)
    for tunnel in CURRENT_TUNNELS:
        tunnel.kill()
    sys.stdout.flush()
    os._exit(0)  # an orderly exit would wait for open tabs, and for the model's current pass


@contextmanager
def running(service: Service) -> Iterator[str]:
    """Serve for the length of a `with` block, and give the address."""
    page = launch(service)
    try:
        with sweeping(Path(get_upload_folder()), service.sharing.keep_minutes * 60):
            yield str(page.local_url)
    finally:
        page.server.force_exit = True  # do not wait for open tabs
        page.close(verbose=False)


def launch(service: Service) -> gr.Blocks:
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    sharing = service.sharing
    page = build_page(service)
    page.space_id = None  # or a Space's page would add a header, with fonts from Google
    for handler in page.fns.values():
        handler.api_visibility = "private"
    with page:
        add_api(service)
    threads = sharing.queue_size + SPARE_THREADS
    # The service has the real queue, where a visitor sees their place; Gradio's only bounds a flood.
    page.queue(default_concurrency_limit=None, max_size=4 * threads, api_open=False)
    is_bare_ipv6 = ":" in sharing.host and not sharing.host.startswith("[")
    page.launch(
        **{"footer_links": ["api"], **launch_look()},
        server_name=f"[{sharing.host}]" if is_bare_ipv6 else sharing.host,
        server_port=sharing.port,
        share=sharing.share,
        auth=sharing.auth,
        max_file_size=f"{sharing.max_upload_mb}mb",
        max_threads=threads,
        state_session_capacity=SESSIONS_KEPT,
        app_kwargs={"middleware": [Middleware(Guard, sharing=sharing)]},
        enable_monitoring=False,
        run_history=False,
        ssr_mode=False,
        mcp_server=False,
        pwa=False,
        num_workers=0,  # Gradio's file workers would take uploads past the guard
        prevent_thread_lock=True,
        quiet=True,
    )
    page.app.iterators = _Iterators(page.app.iterators)
    return page


def _report_status(service: Service) -> NoReturn:
    said = ""
    while True:
        status = service.status()
        line = f"Ready: {status.message}. {status.info.notice}".strip() if status.info else status.message
        if line != said:
            print(said := line, flush=True)
        time.sleep(0.5)


class _Iterators(dict):
    """Gradio checks for a run's generator, awaits, and then deletes it, on a cancel and at the run's end.

    Whichever came second would raise a KeyError, and a cancel would be answered with HTTP 500.
    """

    def __delitem__(self, event: str) -> None:
        self.pop(event, None)


def _check_address(sharing: Sharing) -> None:
    family = socket.AF_INET6 if ":" in sharing.host else socket.AF_INET
    try:
        socket.create_server((sharing.host.strip("[]"), sharing.port or 0), family=family).close()
    except (OSError, UnicodeError) as fault:
        why = str(getattr(fault, "strerror", None) or fault).split(" (")[0]
        where = f"{sharing.host}:{sharing.port}" if sharing.port else sharing.host
        raise InputError(f"Cannot listen on {where}: {why}. Choose another --port or --host.") from None
