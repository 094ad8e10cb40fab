"""The backend for a model on this machine.

Its one thread works a piece at a time: a tile of an image, a chunk of a prompt, or one pass for the replies
that are being written. Between pieces, requests join and leave, and Stop is noticed.
"""

import atexit
import gc
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from PIL.Image import Image

from agent.backends.defaults import on_zero_gpu
from agent.backends.families import fit
from agent.backends.local.chat import open_thought
from agent.backends.local.engine import Engine, State
from agent.backends.local.reuse import Reader, Units, draft, require_room, text_run
from agent.backends.local.thread import ModelThread
from agent.backends.local.writer import Meter, Writer
from agent.backends.protocol import CLOSED, BackendError, Message, Request, Usage
from agent.faults import log_fault

POLL_SECONDS = 0.02
TOOL_SECONDS = 0.3  # how long a column keeps the model between its steps, where memory is short
_OUT_OF_MEMORY = ("out of memory", "allocate memory", "insufficient memory", "unable to allocate", "::malloc")
_AHEAD = "an upload"  # the lane of an image that no question has followed yet


@dataclass(eq=False)
class Job:
    """One request, from its arrival to its Usage."""

    writer: Writer
    stopped: Callable[[], bool]
    end: Callable[[Usage | BackendError], None]
    meter: Meter = field(default_factory=Meter)
    reading: Iterator[None] | None = None  # what remains to be done before its first choice
    waits: Callable[[], bool] = bool  # for other columns, before it starts on its images
    has_begun: bool = False
    state: State | None = None  # once its prompt is read
    units: Units = field(default_factory=list)  # what that state holds


class LocalBackend:
    def __init__(self, load: Callable[[], Engine]) -> None:
        self._thread, self._closed = ModelThread(self._work), False
        self._jobs: list[Job] = []  # in order of arrival. Only the model's thread touches this
        self._lane, self._kept_until = "", 0.0  # of the latest reply
        try:
            # ZeroGPU stands in for CUDA only on the thread that imported `spaces`.
            self._engine = engine = load() if on_zero_gpu() else self._thread.submit(load).result()
        except BaseException:
            self._thread.stop(gc.collect)
            raise
        self.info = engine.info
        self._reader = Reader(engine, engine.marker) if engine.marker else None
        atexit.register(self.close)  # a process that exits in the middle of a pass aborts

    def generate(self, request: Request, cancel: threading.Event) -> Iterator[str | Usage]:
        items: queue.SimpleQueue[str | Usage | BackendError] = queue.SimpleQueue()
        abandoned = threading.Event()
        writer = Writer(request, self._engine.vocabulary, items.put)
        job = Job(writer, lambda: cancel.is_set() or abandoned.is_set() or self._closed, items.put)
        if not self._closed:
            self._thread.submit(partial(self._admit, job))
        try:
            while not self._closed:
                try:
                    item = items.get(timeout=5 * POLL_SECONDS)
                except queue.Empty:
                    if job.has_begun or not job.stopped():
                        continue
                    item = Usage()  # stopped while the model was busy with another
                if isinstance(item, BackendError):
                    raise item
                yield item
                if isinstance(item, Usage):
                    return
            raise BackendError(CLOSED)
        finally:
            abandoned.set()

    def prepare(self, image: Image) -> None:
        """A head start only: the request that follows goes on with it, and reports any fault."""
        if self._reader and self.info.sees_images and not self._closed and not on_zero_gpu():
            request = Request((Message("user", "", (image,)),), max_tokens=1, lane=_AHEAD)
            job = Job(Writer(request, self._engine.vocabulary, _ignore), lambda: self._closed, _ignore)
            self._thread.submit(partial(self._admit, job))

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            atexit.unregister(self.close)
            self._thread.stop(self._unload)

    # All that follows runs on the model's thread.

    def _admit(self, job: Job) -> None:
        """A head start gives way to anything else."""
        self._jobs = [other for other in self._jobs if other.writer.request.lane != _AHEAD]
        if not (self._jobs and job.writer.request.lane == _AHEAD):
            job.reading = self._read(job)
            self._jobs.append(job)

    def _work(self) -> float | None:
        """One piece. Prompts go first, so that their replies can share each pass."""
        for job in [job for job in self._jobs if job.stopped() or job.writer.done]:
            self._attempt([job], partial(self._finish, job))
        if not self._jobs:
            return None
        if not (ready := self._ready()):
            return POLL_SECONDS
        if reading := [job for job in ready if job.reading]:
            self._attempt(reading[:1], partial(self._read_on, reading[0]))
        else:
            self._attempt(ready, partial(self._pass, ready))
        return 0.0

    def _ready(self) -> list[Job]:
        """Without batches, one at a time. A column goes on if turns would evict each other's state."""
        ready = [job for job in self._jobs if not job.waits()]
        if self._engine.batches:
            return ready
        if self._reader and self._reader.crowded and not any(job.has_begun for job in ready):
            own = [job for job in ready if job.writer.request.lane in (self._lane, "")]
            ready = own if own or time.monotonic() < self._kept_until else ready
        return sorted(ready, key=lambda job: not job.has_begun)[:1]

    def _read_on(self, job: Job) -> None:
        job.has_begun = True
        if job.reading and next(job.reading, True):
            job.reading = None

    def _read(self, job: Job) -> Iterator[None]:
        writer, meter, request = job.writer, job.meter, job.writer.request
        with meter.phase("prefill"):
            meter.prompt = self._engine.render(request)
            images = [fit(image, self.info.family) for one in request.messages for image in one.images]
            prompt = self._reader and self._reader.prompt(request, meter.prompt, images)
        if images and not (self._reader and prompt and self._reader.has_opening(prompt)):
            job.waits, job.has_begun = request.gives_way, False
            yield
        if not (self._reader and prompt):
            self._plainly(job, images)
        elif request.lane == _AHEAD:
            yield from self._reader.read(prompt, meter, prompt.opening)
            writer.done = True
        else:
            job.state, done = yield from self._reader.read(prompt, meter)
            self._reader.report_pages(prompt, meter)
            self._open(job, meter.prompt_tokens)
            job.units, writer.unread = prompt.units[:done], text_run(prompt.units[done:]) + writer.unread

    def _open(self, job: Job, prompt_tokens: int) -> None:
        job.meter.prompt_tokens = prompt_tokens
        require_room(self._engine, prompt_tokens, job.writer.request)
        job.writer.write(open_thought(job.meter.prompt))
        job.writer.open()

    def _pass(self, jobs: list[Job]) -> None:
        """Each reply gains a choice, and more if its next tokens were guessed."""
        began, guesses = time.perf_counter(), [self._guess(job) for job in jobs]
        states = [job.state for job in jobs if job.state]
        tokens = [job.writer.unread + guess for job, guess in zip(jobs, guesses, strict=True)]
        logits = self._engine.predict(states, tokens, [1 + len(guess) for guess in guesses])
        for job, state, guess, rows in zip(jobs, states, guesses, logits, strict=True):
            self._attempt([job], partial(self._follow, job, state, guess, rows))
        for job in jobs:
            phase = "decode" if "decode" in job.meter.phases else "prefill"  # the first ends the prompt
            job.meter.phases[phase] += (time.perf_counter() - began) / len(jobs)
            job.meter.phases.setdefault("decode", 0.0)

    def _guess(self, job: Job) -> list[int]:
        return job.writer.possible(draft(job.units + job.writer.unread)) if self._engine.rewinds else []

    def _follow(self, job: Job, state: State, guess: list[int], logits: np.ndarray) -> None:
        job.units += job.writer.unread
        job.writer.unread = []
        right = job.writer.follow(guess, logits)
        job.units += guess[:right]
        state.length -= len(guess) - right  # which forgets the wrong guesses

    def _plainly(self, job: Job, images: Sequence[Image]) -> None:
        """The whole reply in one piece, through the library's own loop."""
        writer, phase, since = job.writer, "prefill", time.perf_counter()

        def choose(logits: np.ndarray) -> int | None:
            nonlocal phase, since
            job.meter.phases[phase] += time.perf_counter() - since
            phase, since = "decode", time.perf_counter()
            if not (writer.unread or writer.done or job.stopped()):
                writer.advance(logits)
            return None if writer.done or job.stopped() else writer.unread.pop(0)

        self._engine.generate_plainly(job.meter.prompt, images, partial(self._open, job), choose)
        writer.done = True

    def _finish(self, job: Job) -> None:
        lane = job.writer.request.lane
        if self._reader and job.state and self._engine.rewinds:  # its next step goes on from its reply
            self._reader.save(lane, job.units, job.state, job.meter)
        self._jobs.remove(job)
        self._lane, self._kept_until = lane or self._lane, time.monotonic() + TOOL_SECONDS
        job.end(job.writer.usage(job.meter))

    def _attempt(self, jobs: list[Job], work: Callable[[], None]) -> None:
        """A failure ends these jobs, and no other."""
        try:
            work()
            return
        except BackendError as error:
            message, is_ours = str(error), True
        except BaseException as fault:  # a panic in a Rust library is no Exception
            message, is_ours = _explain(fault), False
        self._jobs = [job for job in self._jobs if job not in jobs]
        for job in jobs:
            job.state, job.meter.is_open = None, False
        if not is_ours:
            self._forget()  # only now: the exception held on to every tensor of the failed pass
        for job in jobs:
            job.end(BackendError(message))

    def _forget(self) -> None:
        if self._reader:
            self._reader.forget()
        gc.collect()
        self._engine.release()

    def _unload(self) -> None:
        self._jobs, self._reader = [], None
        self._engine.unload()


def _explain(fault: BaseException) -> str:
    """The fault's own message could quote the question, so only its kind and place are kept."""
    if isinstance(fault, MemoryError) or any(sign in str(fault).lower() for sign in _OUT_OF_MEMORY):
        return "The model ran out of memory. Close other programs, or name a smaller model with --model."
    log_fault("generating", fault)
    return f"The model failed ({type(fault).__name__})."


def _ignore(_: object) -> None:
    pass
