"""The queue, the loading of the model, and what happens when visitors leave or things break."""

import threading
from contextlib import closing
from dataclasses import replace

import pytest
from PIL import Image

from agent import collect, compare
from agent.backends.download import Progress
from agent.backends.protocol import BackendError
from agent.events import Ended, Started
from agent.settings import Settings
from tests.conftest import wait_until
from tests.scripted import ScriptedBackend, playing
from tools.errors import InputError
from tools.page.box import WHOLE_PICTURE
from tools.page.content import Line, Page
from tools.page.upload import open_picture
from ui.samples import load_samples
from ui.server.service import AT_ONCE_ON_A_SERVER, Busy, Job, Service, Waiting
from ui.server.sharing import Sharing, privacy_statement

QUICK = Job("What is 6 times 7?", paradigms=["direct"])
PICTURE = Image.new("RGB", (32, 32), "white")


class Held(ScriptedBackend):
    """Answers only once it is let go, or cancelled."""

    def __init__(self, kind="transformers"):
        super().__init__(lambda request: "Answer: 42")
        self.info = replace(self.info, backend=kind)
        self.let_go = threading.Event()

    def generate(self, request, cancel):
        wait_until(lambda: self.let_go.is_set() or cancel.is_set())
        yield from super().generate(request, cancel)


def ready(backend, settings=None, compare=compare, **sharing):
    service = Service(settings or Settings(offline=True), Sharing(**sharing), lambda *_: backend, compare)
    wait_until(lambda: service.status().state == "ready")
    return service


def start(service, job=QUICK, stop=None):
    with closing(service.run(job, stop or threading.Event())) as events:
        # Whether "Starting." shows depends on the speed of the machine.
        yield from (event for event in events if not (isinstance(event, Waiting) and event.place == 0))


def finish(events):
    return collect(event for event in events if not isinstance(event, Waiting))


def test_a_question_asked_while_the_model_loads_waits_and_is_answered():
    downloaded = threading.Event()

    def load(settings, report):
        report(Progress("Downloading", 5, 10))
        downloaded.wait()
        return playing(answer="Answer: 42")

    service = Service(Settings(offline=True), Sharing(), load)
    wait_until(lambda: service.status().total_bytes == 10)
    assert (service.status().state, service.status().done_bytes) == ("loading", 5)
    events = start(service)
    assert "still loading" in next(events).message
    downloaded.set()
    assert finish(events).traces["direct"].answer == "42"


def test_a_slow_start_gives_signs_of_life_but_no_event_before_started():
    go = threading.Event()

    def slow(*arguments, **options):
        go.wait()
        yield from compare(*arguments, **options)

    events = ready(playing(answer="Answer: 42"), compare=slow).run(QUICK, threading.Event())
    assert next(events) == Waiting(0, "Starting.")
    go.set()
    assert finish(events).traces["direct"].answer == "42"


def test_a_failed_load_is_explained_and_tried_again_at_the_next_question():
    server_is_up = False

    def load(*_):
        if not server_is_up:
            raise BackendError("Nothing answers at that address.")
        return playing(answer="Answer: 42")

    service = Service(Settings(offline=True), Sharing(), load)
    with pytest.raises(Busy, match="Nothing answers"):
        finish(start(service))
    assert service.idle
    server_is_up = True
    assert finish(start(service)).traces["direct"].answer == "42"


def test_visitors_see_their_place_move_up_and_a_full_queue_refuses():
    backend = Held()
    service = ready(backend, queue_size=2)
    served, second, third = start(service), start(service), start(service)
    assert isinstance(next(served), Started)
    assert (next(second).place, next(third).place) == (1, 2)
    with pytest.raises(Busy, match="queue is full"):
        next(start(service))
    second.close()
    assert next(third).place == 1
    backend.let_go.set()
    assert finish(third).traces["direct"].answer == "42"


def test_a_server_takes_several_comparisons_at_once():
    service = ready(Held("server"))
    visitors = [start(service) for _ in range(AT_ONCE_ON_A_SERVER + 1)]
    assert [type(next(events)) for events in visitors] == [Started] * AT_ONCE_ON_A_SERVER + [Waiting]
    for events in visitors:
        events.close()
    wait_until(lambda: service.idle)


def test_a_dropped_generator_frees_the_model_and_leaves_no_thread():
    before = set(threading.enumerate())
    service = ready(Held())
    next(start(service))
    wait_until(lambda: service.idle and set(threading.enumerate()) <= before)


def test_stop_ends_a_running_comparison_and_a_waiting_one():
    service, stop = ready(Held()), threading.Event()
    running, waiting = start(service, stop=stop), start(service, stop=stop)
    started = next(running)
    assert next(waiting).place == 1
    stop.set()
    assert list(waiting) == []
    assert finish([started, *running]).traces["direct"].outcome == "cancelled"
    assert service.idle


@pytest.mark.parametrize("job", [Job("  "), Job("x" * 100_000), Job("Why?", paradigms=["guess"])])
def test_a_bad_question_is_refused_without_waiting_for_the_model(job):
    service = ready(Held())
    served = start(service)
    next(served)
    with pytest.raises(InputError):
        next(start(service, job))
    served.close()


@pytest.mark.parametrize(("fault", "says"), [(MemoryError, "out of memory"), (KeyError, "KeyError")])
def test_a_breakdown_keeps_finished_columns_and_logs_no_text(fault, says, caplog):
    def breaking(question, image, **options):
        for event in compare(question, image, **options):
            yield event
            if isinstance(event, Ended) and "Okafor" in question:
                raise fault(question)

    service = ready(playing(answer="Answer: 42"), compare=breaking)
    job = Job("How is Mrs Okafor?", paradigms=["direct", "cot"])
    finished, broken = sorted(finish(start(service, job)).traces.values(), key=lambda trace: trace.outcome)
    assert (finished.answer, broken.outcome) == ("42", "error")
    assert says in broken.detail
    assert fault.__name__ in caplog.text and "Okafor" not in caplog.text + broken.detail
    assert finish(start(service)).traces["direct"].outcome == "answered"


@pytest.mark.parametrize(
    ("offline", "switch", "offered"), [(False, True, True), (False, False, False), (True, True, False)]
)
def test_a_visitor_can_turn_wikipedia_off_but_not_on(offline, switch, offered):
    backend = playing("Action: finish[1]")
    service = ready(backend, Settings(offline=offline, wiki_url="http://127.0.0.1:9/api.php"))
    finish(start(service, Job("Why?", paradigms=["act"], wikipedia=switch)))
    assert ("lookup[" in backend.requests[0].messages[0].text) == offered


def test_examples_only_goes_by_the_pixels():
    service = ready(playing(), examples_only=True)
    sample = open_picture(next(sample.image for sample in load_samples() if sample.image))
    events = start(service, replace(QUICK, image=sample))
    assert isinstance(next(events), Started)
    events.close()
    altered = sample.copy()
    altered.putpixel((5, 5), (1, 2, 3))
    with pytest.raises(InputError, match="Uploads are turned off"):
        next(start(service, replace(QUICK, image=altered)))


def prepared(monkeypatch, service, text="", times=1):
    """The images that text recognition was given, after so many uploads in a burst."""
    read, go = [], threading.Event()

    def read_page(image):
        read.append(image)
        go.wait()
        return Page(lines=[Line(text=text, box=WHOLE_PICTURE)])

    monkeypatch.setattr("ui.server.service.read_page", read_page)
    for _ in range(times):
        service.prepare(PICTURE)
    go.set()
    wait_until(lambda: all(thread.name != "fourlens-prepare" for thread in threading.enumerate()))
    return read


def test_preparing_does_not_pile_up(monkeypatch):
    backend = playing()
    assert prepared(monkeypatch, ready(backend), times=50) == backend.prepared == [PICTURE]


def test_preparing_gives_way_to_a_comparison(monkeypatch):
    service = ready(Held())
    events = start(service)
    next(events)
    assert prepared(monkeypatch, service) == []
    events.close()


@pytest.mark.parametrize(("kind", "text"), [("server", ""), ("transformers", "Patient name: Ada Okafor")])
def test_an_image_that_may_yet_be_masked_is_not_sent_ahead(monkeypatch, kind, text):
    backend = Held(kind)
    assert prepared(monkeypatch, ready(backend), text) == [PICTURE]
    assert backend.prepared == []


@pytest.mark.parametrize(
    ("settings", "sharing", "says", "never"),
    [
        ({}, {}, ["does not leave it", "sent to Wikipedia", "after 30 minutes"], "relay"),
        ({"offline": True}, {"keep_minutes": 1}, ["no search is sent", "after 1 minute "], "switch"),
        ({}, {"host": "0.0.0.0"}, ["computer that serves this page"], "does not leave"),
        ({}, {"share": True}, ["relay"], "does not leave"),
        ({}, {"space": True, "examples_only": True}, ["Hugging Face", "turned off"], "does not leave"),
        ({"base_url": "https://me:secret@gpu.example:8000/v1"}, {}, ["at gpu.example:8000."], "secret"),
        ({"wiki_url": "http://wiki.example/api.php"}, {}, ["wiki at wiki.example"], "sent to Wikipedia"),
    ],
)
def test_the_privacy_statement_follows_the_launch(settings, sharing, says, never):
    statement = " ".join(privacy_statement(Settings(**settings), Sharing(**sharing), None))
    assert [phrase for phrase in says if phrase not in statement] == []
    assert never not in statement


@pytest.mark.parametrize(
    ("sharing", "warns"),
    [
        *[({"host": host}, False) for host in ("127.0.0.1", "127.8.0.1", "localhost", "::1", "[::1]")],
        *[({"host": host}, True) for host in ("0.0.0.0", "::", "ward.example", "127.example")],
        ({"share": True}, True),
        ({"host": "0.0.0.0", "auth": ("ward", "secret")}, False),
    ],
)
def test_listening_beyond_loopback_without_a_login_warns(sharing, warns):
    assert bool(Sharing(**sharing).warning) == warns
