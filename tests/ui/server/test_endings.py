"""What ending a run or a server must not leave behind."""

import subprocess
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests import ROOT
from tests.ui.server.test_service import Held
from tests.waiting import wait_until
from ui.web.visitors import Visitors


def test_stops_that_arrive_together_all_succeed_and_free_the_model(serve_page, caplog):
    url = serve_page(Held())
    [service] = serve_page.services
    with httpx.Client(base_url=url, timeout=60) as web, ThreadPoolExecutor(4) as pool:
        [api] = [fn for fn in web.get("/config").json()["dependencies"] if fn["api_name"] == "compare"]
        session = {"session_hash": uuid.uuid4().hex}
        event = web.post("/gradio_api/call/compare", json={"data": [None, "Why?"], **session}).json()
        with web.stream("GET", "/gradio_api/queue/data", params=session) as stream:
            lines = stream.iter_lines()
            next(line for line in lines if "process_generating" in line)
            stop = {**session, **event, "fn_index": api["id"]}
            replies = list(pool.map(lambda _: web.post("/gradio_api/cancel", json=stop), range(4)))
    assert [reply.status_code for reply in replies] == [200] * 4
    wait_until(lambda: service.idle)
    assert "KeyError" not in caplog.text


def test_waiting_for_a_visitor_to_expire_starts_no_further_thread(monkeypatch):
    """A thread that a page left idle starts would look like a leak of whatever is running by then."""
    started, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda thread: (started.append(thread), start(thread)))
    visitors = Visitors(keep_seconds=0.2)
    for visit in (1, 2):
        visitors.get("")
        wait_until(lambda: len(visitors) == 0)
        assert [thread.name for thread in started] == ["fourlens-visitors"] * visit
        wait_until(lambda: not started[-1].is_alive())


def test_the_load_test_needs_none_of_the_development_packages():
    without = (
        "import sys; sys.modules.update(pytest=None, playwright=None, hypothesis=None); import tests.load"
    )
    subprocess.run([sys.executable, "-c", without], cwd=ROOT, check=True)
