"""One model, shared fairly among the visitors of the page and the API."""

import contextvars
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from PIL.Image import Image

from agent.backends.download import Progress
from agent.backends.load import load_backend
from agent.backends.protocol import Backend, BackendError, ModelInfo
from agent.case import CasePage
from agent.comparison import Pages, case_of, check_request
from agent.events import Ended, Event, Finished, Tick, fold
from agent.faults import log_fault
from agent.paradigms import FOUR
from agent.run import Run
from agent.settings import Settings
from tools.errors import InputError
from tools.page.pixels import fingerprint, is_sample
from tools.page.read import read_page
from ui.server.performing import Edit, compare_or_branch
from ui.server.sharing import UPLOADS_OFF, Sharing, privacy_statement
from ui.server.waiting_line import WaitingLine

AT_ONCE_ON_A_SERVER = 4
BEAT = 0.25  # seconds between signs of life: a closed tab is only noticed at a yield

Loader = Callable[[Settings, Callable[[Progress], None]], Backend]


class Busy(Exception):
    """The comparison cannot run now, through no fault of the visitor. The message is fit to show."""


@dataclass(frozen=True)
class Job:
    question: str
    image: Pages = None
    paradigms: Sequence[str] = FOUR
    wikipedia: bool | None = None  # the visitor's choice, if any; it cannot overrule `offline`
    after: Run | None = None  # the turn that the question follows
    edit: Edit | None = None  # makes it a what-if, on the pages of the run that is edited

    @property
    def pages(self) -> tuple[CasePage, ...]:
        return case_of(self.image).pages


@dataclass(frozen=True)
class Waiting:
    place: int  # 1 is next; 0 while the comparison is being set up
    message: str


@dataclass(frozen=True)
class Status:
    state: Literal["loading", "ready", "failed"]
    message: str = ""
    done_bytes: int = 0
    total_bytes: int = 0
    info: ModelInfo | None = None


class Service:
    def __init__(
        self,
        settings: Settings,
        sharing: Sharing,
        load: Loader = load_backend,
        compare: Callable[..., Iterator[Event]] = compare_or_branch,
    ) -> None:
        """Starts loading the model, and returns at once."""
        self.settings, self.sharing = settings, sharing
        self._load, self._compare = load, compare
        self._backend: Backend | None = None
        self._status = Status("failed")
        self._line = WaitingLine(sharing.queue_size)
        self._lock = threading.Lock()
        self._preparing = threading.Lock()
        self._load_if_needed()

    def status(self) -> Status:
        return self._status

    def privacy_statement(self) -> list[str]:
        return privacy_statement(self.settings, self.sharing, self._status.info)

    @property
    def idle(self) -> bool:
        return len(self._line) == 0

    def run(self, job: Job, cancel: threading.Event) -> Generator[Event | Waiting, None, None]:
        """Wait for the model and for a turn, then compare. Closing the generator frees the model.

        Cancelled while still waiting, it ends without any event.
        """
        check_request(job.question, job.paradigms)
        if job.edit:
            job.edit.check()
        if self.sharing.examples_only and not all(
            is_sample(fingerprint(page.original)) for page in job.pages
        ):
            raise InputError(UPLOADS_OFF)
        self._load_if_needed()
        ticket = self._line.join()
        if ticket is None:
            raise Busy("Sorry, the queue is full. Please try again in a few minutes.")
        working = False
        try:
            yield from self._wait(ticket, cancel)
            if cancel.is_set():
                return
            events: queue.SimpleQueue[Event | Exception | None] = queue.SimpleQueue()
            _in_background("comparison", self._work, job, cancel, ticket, events)
            working = True
            yield from _relay(events)
        except GeneratorExit:
            cancel.set()
            raise
        finally:
            if not working:
                self._line.leave(ticket)

    def prepare(self, image: Image | None) -> None:
        """Start on an image while its question is typed. Does nothing if there is other work."""
        if image is not None and self.idle and self._preparing.acquire(blocking=False):
            _in_background("prepare", self._warm, image)

    def close(self) -> None:
        if self._backend:
            self._backend.close()

    def _load_if_needed(self) -> None:
        """After a failure each new question tries again: the network or the server may be back."""
        with self._lock:
            if self._status.state == "failed":
                self._status = Status("loading", "Loading the model")
                _in_background("load", self._load_model)

    def _load_model(self) -> None:
        def show(progress: Progress) -> None:
            self._status = Status("loading", progress.message, progress.done_bytes, progress.total_bytes)

        try:
            self._backend = self._load(self.settings, show)
        except Exception as fault:
            if not isinstance(fault, BackendError):
                log_fault("loading the model", fault)
            self._status = Status("failed", str(fault) or f"The model did not load: {type(fault).__name__}.")
            return
        info = self._backend.info
        self._line.open(AT_ONCE_ON_A_SERVER if info.backend == "server" else 1)  # before it says "ready"
        self._status = Status("ready", f"{info.model} on {info.place}", info=info)

    def _wait(self, ticket: object, cancel: threading.Event) -> Iterator[Waiting]:
        place = self._line.place(ticket)
        while place and not cancel.is_set():
            status = self._status
            if status.state == "failed":
                raise Busy(status.message)
            why = "still loading" if status.state == "loading" else "busy"
            yield Waiting(place, f"The model is {why}. Your question starts as soon as it can.")
            place = self._line.place(ticket, wait=BEAT)

    def _work(self, job: Job, cancel: threading.Event, ticket: object, events: queue.SimpleQueue) -> None:
        """Runs in its own thread, so that closing a generator never blocks the web server."""
        try:
            for event in self._events(job, cancel):
                events.put(event)
        except Exception as refusal:
            events.put(refusal)
        finally:
            self._line.leave(ticket)
            events.put(None)

    def _events(self, job: Job, cancel: threading.Event) -> Iterator[Event]:
        """The comparison's events. If it breaks off, finished columns stay and the others say why."""
        run, started = None, time.monotonic()
        thread = {name: value for name, value in (("after", job.after), ("edit", job.edit)) if value}
        try:
            for event in self._compare(
                job.question,
                job.image,
                backend=self._backend,
                settings=replace(
                    self.settings,
                    offline=self.settings.offline or job.wikipedia is False,
                    wikipedia=self.settings.wikipedia or job.wikipedia is True,
                ),
                paradigms=job.paradigms,
                cancel=cancel,
                **thread,
            ):
                run = fold(run, event)
                yield event
        except InputError:
            raise
        except Exception as fault:
            if run is None:
                raise Busy(_explain(fault)) from None
            yield from _end_open_traces(run, _explain(fault))
            yield Finished(time.monotonic() - started)

    def _warm(self, image: Image) -> None:
        try:
            sample = is_sample(fingerprint(image))
            if self.sharing.examples_only and not sample:
                return
            case = CasePage(image).read_as(read_page(image))
            backend = self._backend
            if backend is None or backend.info.backend == "server" or self.sharing.zero_gpu:
                return
            # Masks come later, so a page that names someone is not shown to the model early.
            if self.idle and (sample or not case.identifiers):
                backend.prepare(case.picture)
        except Exception as fault:
            log_fault("preparing an image", fault)
        finally:
            self._preparing.release()


def _in_background(name: str, work: Callable[..., None], *arguments: object) -> None:
    # ZeroGPU finds the visitor's quota through Gradio's context variables.
    context = contextvars.copy_context()
    threading.Thread(
        target=context.run, args=(work, *arguments), name=f"fourlens-{name}", daemon=True
    ).start()


def _relay(events: queue.SimpleQueue) -> Iterator[Event | Waiting]:
    sign_of_life: Tick | Waiting = Waiting(0, "Starting.")  # no event may come before Started
    while True:
        try:
            event = events.get(timeout=2 * BEAT)
            sign_of_life = Tick()
        except queue.Empty:
            event = sign_of_life
        if event is None:
            return
        if isinstance(event, Exception):
            raise event
        yield event


def _explain(fault: Exception) -> str:
    if isinstance(fault, Busy | BackendError):
        return str(fault)
    log_fault("comparing", fault)
    if isinstance(fault, MemoryError):
        return "The machine ran out of memory. A smaller image or model may fit."
    return f"Fourlens broke down ({type(fault).__name__}). This is not the model's answer; please ask again."


def _end_open_traces(run: Run, why: str) -> Iterator[Ended]:
    for name, trace in run.traces.items():
        if trace.outcome is None:
            yield Ended(name, trace.model_copy(update={"outcome": "error", "detail": why, "draft": ""}))
