"""One question, put to one model in several ways at once."""

import queue
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import partial

from PIL.Image import Image

from agent.backends.families import fit
from agent.backends.protocol import Backend, BackendError
from agent.events import Ended, Event, Finished, PageRead, Started, Tick
from agent.evidence import label
from agent.faults import log_fault
from agent.guided.parts import ARROW, split_question
from agent.lane import Cancelled, Lane, Mode, ToolFault
from agent.memory import release_memory
from agent.paradigm import Ending, Paradigm
from agent.paradigms import FOUR, PARADIGMS
from agent.run import Run, Trace
from agent.settings import Settings
from tools.page.box import Box
from tools.page.content import Correction, Page
from tools.page.pixels import data_url, masked
from tools.page.read import read_page
from tools.page.upload import InputError
from tools.tool import Context
from tools.toolbox import toolbox

MAX_QUESTION = 4000
NO_ANSWER = "no answer"
TICK_SECONDS = 0.2


def compare(
    question: str,
    image: Image | None = None,
    *,
    backend: Backend,
    settings: Settings = Settings(),  # noqa: B008 (frozen)
    paradigms: Sequence[str] = FOUR,
    cancel: threading.Event | None = None,
    masks: Sequence[Box] = (),
    corrections: Sequence[Correction] = (),
    focus: Box | None = None,
    blank_crops: bool = False,
) -> Generator[Event, None, None]:
    """Yield a comparison's events. Setting `cancel` ends it early; closing the generator abandons it."""
    question = check_request(question, paradigms)
    if focus and not focus.area:
        raise InputError("The region to ask about is empty. Draw it again.")
    began = time.monotonic()
    mode = choose_mode(backend, settings)
    if image is not None and masks:
        image = masked(image, list(masks))
    yield Started(
        Run(
            question=question,
            model=backend.info.model,
            backend=backend.info.backend,
            protocol=mode,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            image=data_url(image) if image else None,
            image_size=image.size if image else None,
            masks=list(masks),
            corrections=list(corrections),
            focus=focus,
            traces={name: Trace() for name in paradigms},
        )
    )

    events: queue.SimpleQueue[Event] = queue.SimpleQueue()
    stop = threading.Event()
    page: Future[Page] = Future()
    # With a focus, every paradigm and tool sees that region alone.
    view = image.crop(focus.pixels(image.size)) if image and focus else image
    shown = (fit(view, backend.info.family),) if view else ()
    context = Context(
        question=question,
        today=date.today(),
        image=view,
        read_page=page.result,
        box_convention=settings.boxes or backend.info.family.boxes,
        shown_size=shown[0].size if shown else None,
        brief=mode == "guided",
        wiki_url=settings.wiki_url,
    )
    tools = toolbox(image=image is not None, network=not settings.offline)
    lanes = [
        Lane(
            name,
            backend,
            settings,
            mode,
            shown,
            replace(context, memory={}),
            tools,
            events.put,
            stop,
            focus,
            blank_crops,
        )
        for name in dict.fromkeys(paradigms)
    ]
    threads = [_start(lambda: _read(image, corrections, page, events.put))]
    threads += [_start(partial(_answer, lane, question, page)) for lane in lanes]
    try:
        running, timed_out = len(lanes), False
        while running:
            if not stop.is_set():
                timed_out = time.monotonic() - began > settings.time_limit
                if timed_out or (cancel is not None and cancel.is_set()):
                    stop.set()
            try:
                event = events.get(timeout=TICK_SECONDS)
            except queue.Empty:
                event = Tick()
            if isinstance(event, Ended):
                running -= 1
                if timed_out and event.trace.outcome == "cancelled":
                    event.trace.detail = f"Stopped at the time limit of {settings.time_limit:g} s."
            yield event
        yield Finished(time.monotonic() - began)
    finally:
        stop.set()
        for thread in threads:
            thread.join(timeout=TICK_SECONDS)
        release_memory()


def check_request(question: str, paradigms: Sequence[str] = FOUR) -> str:
    question = question.encode(errors="replace").decode().strip()  # a lone surrogate could not be saved
    if not question:
        raise InputError("The question is empty.")
    if len(question) > MAX_QUESTION:
        raise InputError(f"The question has {len(question):,} characters; the limit is {MAX_QUESTION:,}.")
    if unknown := [name for name in paradigms if name not in PARADIGMS]:
        raise InputError(f"There is no paradigm {unknown[0]!r}. Choose from {', '.join(PARADIGMS)}.")
    if not paradigms:
        raise InputError(f"Name at least one paradigm from {', '.join(PARADIGMS)}.")
    return question


def choose_mode(backend: Backend, settings: Settings) -> Mode:
    info = backend.info
    if settings.protocol == "auto":
        return "guided" if info.family.guided and info.takes_grammar else "free"
    if settings.protocol == "guided" and not info.takes_grammar:
        raise InputError(
            "Guided steps need grammars. If the server takes them, say so with --server-grammar."
        )
    return settings.protocol


def _start(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, name="comparison", daemon=True)
    thread.start()
    return thread


def _read(
    image: Image | None,
    corrections: Sequence[Correction],
    page: Future[Page],
    emit: Callable[[Event], None],
) -> None:
    try:
        read = read_page(image).corrected(list(corrections)) if image else Page()
    except Exception as fault:
        page.set_exception(ToolFault(f"Text recognition failed ({type(fault).__name__})."))
        return
    if image:
        emit(PageRead(read))
    page.set_result(read)


def _answer(lane: Lane, question: str, page: Future[Page]) -> None:
    """Run one paradigm to a named outcome, whatever happens."""
    trace = lane.trace
    try:
        # Text recognition and a local model would fight for the same cores, and both timings would suffer.
        while not wait([page], TICK_SECONDS).done:
            if lane.cancel.is_set():
                raise Cancelled
        ending = _answer_parts(lane, PARADIGMS[lane.name], question)
    except Cancelled:
        lane.record_unfinished()
        ending = Ending(None, "cancelled", "Stopped.")
    except (BackendError, ToolFault) as fault:
        lane.record_unfinished()
        ending = Ending(None, "error", str(fault))
    except Exception as fault:
        log_fault("answering", fault)
        detail = f"Fourlens failed here ({type(fault).__name__}). The paradigm is not to blame."
        ending = Ending(None, "error", detail)
    trace.answer, trace.outcome = ending.answer or _parts_answered(lane), ending.outcome
    trace.detail, trace.tally = ending.detail, ending.tally
    try:
        if page.done():
            label(trace, question, page.result() if lane.images and not page.exception() else None)
    except Exception as fault:
        log_fault("tracing numbers", fault)
        trace.detail += f" Its numbers could not be traced ({type(fault).__name__})."
    lane.emit(Ended(lane.name, trace))


def _answer_parts(lane: Lane, paradigm: Paradigm, question: str) -> Ending:
    """A small model gets a many-part question one part at a time, in every paradigm alike."""
    parts = split_question(question) if lane.mode == "guided" else [question]
    if len(parts) == 1:
        return paradigm.solve(lane, question)
    endings = []
    for number, part in enumerate(parts, 1):
        lane.heading, lane.context.question = f"Part {number} of {len(parts)}: {part}", part
        endings.append(paradigm.solve(lane, part))
        lane.earlier.append((part, endings[-1].answer or NO_ANSWER))
    worst = next((ending for ending in endings if ending.outcome != "answered"), endings[0])
    tally = {f"{n}. {vote}": count for n, end in enumerate(endings, 1) for vote, count in end.tally.items()}
    return Ending(_parts_answered(lane), worst.outcome, worst.detail, tally)


def _parts_answered(lane: Lane) -> str | None:
    """One line for each part so far, so that a run which breaks off keeps what it had."""
    if all(answer == NO_ANSWER for _, answer in lane.earlier):
        return None
    return "\n".join(f"{part} {ARROW} {' '.join(answer.split())}" for part, answer in lane.earlier)
