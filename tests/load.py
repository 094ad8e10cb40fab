"""A bounded load test of `python app.py`, on loopback. It prints its figures, and fails on any mix-up.

python -m tests.load           20 visitors, 200 comparisons, a stand-in server with faults
python -m tests.load --real    3 visitors at once on the real model
"""

import argparse
import json
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

from tests.fake_server import FakeServer
from tests.visitors import PATIENCE, ask_the_api, crowd, is_up, telling_what_it_was_given
from tests.waiting import free_port, wait_until
from tools.page.upload import open_picture
from ui.samples import load_samples

APP = Path(__file__).parent.parent / "app.py"
TIME_LIMIT = 20  # seconds; what ends a comparison whose server has stalled
IDLE_THREADS_END_AFTER = 11  # seconds; the web server's pool then drops them at the next request
MOST_GROWTH_MB = 30


@contextmanager
def app(figures, *options):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, APP, "--offline", "--host", "127.0.0.1", "--port", str(port), *options]
    with tempfile.TemporaryFile("w+") as log:
        began = time.monotonic()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            wait_until(lambda: process.poll() is not None or is_up(url), PATIENCE)
            figures["seconds_to_page"] = round(time.monotonic() - began, 1)
            yield url, psutil.Process(process.pid)
            began = time.monotonic()
            process.send_signal(signal.SIGINT)
            process.wait(30)
            figures["seconds_to_exit"] = round(time.monotonic() - began, 1)
        finally:
            process.kill()
            log.seek(0)
            print(logged := log.read(), file=sys.stderr)
    assert "Traceback" not in logged and "does visitor" not in logged, "the log holds more than it should"


def threads_at_rest(url, process):
    time.sleep(IDLE_THREADS_END_AFTER)
    is_up(url)
    time.sleep(1)
    return process.num_threads()


def stand_in(visitors, comparisons):
    figures, memory = {"visitors": visitors, "comparisons": comparisons}, []
    with (
        FakeServer(telling_what_it_was_given, delay=0.02) as server,
        app(figures, "--base-url", server.url, "--time-limit", str(TIME_LIMIT)) as (url, process),
    ):

        def note_memory():
            server.requests.clear()
            memory.append(process.memory_info().rss / 2**20)

        def calm_round(first):
            endings = crowd(url, server, range(first, first + visitors), visitors, calm=True)
            assert endings == {"answered": visitors}, endings

        calm_round(3000)
        figures["threads_before"] = threads_at_rest(url, process)
        began = time.monotonic()
        figures["endings"] = crowd(url, server, range(comparisons), visitors, after_each=note_memory)
        figures["seconds"] = round(time.monotonic() - began)
        server.faults.clear()
        calm_round(3500)
        figures["threads_after"] = threads_at_rest(url, process)
        figures["requests_left_open"] = server.active
    figures["memory_mb_at_each_quarter"] = [round(memory[len(memory) * n // 4 - 1]) for n in (1, 2, 3, 4)]
    print(json.dumps(figures, indent=2))
    first, *_, last = figures["memory_mb_at_each_quarter"]
    assert last - first <= MOST_GROWTH_MB, "memory grew"
    assert figures["threads_after"] <= figures["threads_before"] and not server.active, "something was left"


def real_model():
    by_image = {sample.image: sample for sample in reversed(load_samples()) if sample.image}
    figures = {}
    with app(figures) as (url, process):
        began = time.monotonic()

        def visit(sample):
            with httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as web:
                run = ask_the_api(web, sample.image.read_bytes(), sample.question)
            assert (run["question"], *run["image_size"]) == (
                sample.question,
                *open_picture(sample.image).size,
            )
            assert not {"error", "cancelled"} & {trace["outcome"] for trace in run["traces"].values()}
            answers = {name: trace["answer"] for name, trace in run["traces"].items()}
            return {"sample": sample.id, "done_after": round(time.monotonic() - began), "answers": answers}

        with ThreadPoolExecutor(3) as pool:
            figures["visitors"] = list(pool.map(visit, list(by_image.values())[-3:]))
        figures["memory_mb"] = round(process.memory_info().rss / 2**20)
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--real", action="store_true")
    parser.add_argument("--visitors", type=int, default=20, choices=range(1, 25), metavar="1..24")
    parser.add_argument("--comparisons", type=int, default=200, choices=range(4, 3001), metavar="4..3000")
    given = parser.parse_args()
    real_model() if given.real else stand_in(given.visitors, given.comparisons)
