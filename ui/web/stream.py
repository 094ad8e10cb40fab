"""Runs one visitor's comparison, and yields the page as it changes."""

import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ValidationError

from agent.comparison import MAX_QUESTION
from agent.events import Started, fold
from agent.faults import log_fault
from agent.paradigms import FOUR
from agent.run import Run
from evals.cases import Case
from evals.samples import Sample
from evals.scoring.rules import mark
from tools.errors import InputError
from tools.page.pixels import fingerprint
from ui.render.scene import render
from ui.server.service import Busy, Job, Waiting
from ui.web.desk import BUSY, EXPIRED, NOT_UNDERSTOOD, Desk, sample_image
from ui.web.view import run_parts
from ui.web.visitor import Visitor

UPDATE_EVERY = 0.2  # seconds; on two cores, drawing competes with the model
EARLIER_KEPT = "Stopped before anything was written, so these are the earlier answers."


class Ask(BaseModel):
    ticket: str  # the browser's name for this run
    token: str
    question: str
    wikipedia: bool = False
    challengers: list[str] = []


def stream_run(desk: Desk, fields: object) -> Iterator[dict[str, Any]]:
    """Each update is whole, since the browser may skip some. The last says only that the run ended."""
    try:
        ask = Ask.model_validate(fields)
    except ValidationError:
        yield {"ended": True, "refusal": NOT_UNDERSTOOD}
        return
    refusal = notice = ""
    try:
        notice = yield from _updates(desk, ask)
    except (InputError, Busy) as error:
        refusal = str(error)
    except Exception as fault:
        log_fault("showing a run", fault)
        refusal = f"Fourlens broke down ({type(fault).__name__}). Please ask again."
    yield {"ticket": ask.ticket, "ended": True, "refusal": refusal, "notice": notice}


def _updates(desk: Desk, ask: Ask) -> Generator[dict[str, Any], None, str]:
    """Returns what to tell the visitor at the end, if anything."""
    visitor = desk.visitors.get(ask.token)
    job, cancel = _begin(visitor, ask)
    shown_at, run, earlier = 0.0, None, (visitor.run, visitor.origin)
    try:
        with closing(desk.service.run(job, cancel)) as events:
            for event in events:
                waiting = event if isinstance(event, Waiting) else None
                if not isinstance(event, Waiting):
                    with visitor.lock:
                        run = fold(run, event)
                        visitor.run, visitor.origin = run, ""
                if isinstance(event, Started) or time.monotonic() - shown_at >= UPDATE_EVERY:
                    parts = run_parts(visitor) if run else {}
                    parts["progress"] = str(render("progress", waiting=waiting))
                    # "sent" makes even an unchanged page a sign of life.
                    yield {"ticket": ask.ticket, "parts": parts, "sent": time.time()}
                    shown_at = time.monotonic()
        if run and (case := _known_case(desk.samples, job)):
            mark(run, case)
    finally:  # also when the tab has closed, and Gradio closes this generator
        cancel.set()
        with visitor.lock:
            for trace in run.traces.values() if run else ():
                trace.outcome, trace.draft = trace.outcome or "cancelled", ""
            if gives_way := bool(earlier[0] and run and _never_began(run)):
                visitor.run, visitor.origin = earlier
            desk.visitors.get(visitor.token)  # the idle time starts now
            visitor.cancel = None
    return EARLIER_KEPT if gives_way else ""


def _never_began(run: Run) -> bool:
    return all(trace.outcome == "cancelled" and not trace.steps for trace in run.traces.values())


def _begin(visitor: Visitor, ask: Ask) -> tuple[Job, threading.Event]:
    with visitor.lock:
        if visitor.token != ask.token:
            raise InputError(EXPIRED)
        if visitor.cancel:
            raise InputError(BUSY)
        visitor.cancel = threading.Event()
        if visitor.stopped == ask.ticket:
            visitor.cancel.set()
        visitor.question = ask.question[:MAX_QUESTION].encode(errors="replace").decode()
        case = visitor.case
        if case and visitor.sample:  # its reading may be a recording's, and a live run is live throughout
            case = replace(case, reading=None)
        job = Job(
            question=ask.question,
            image=case,
            paradigms=tuple(dict.fromkeys([*FOUR, *ask.challengers])),
            wikipedia=ask.wikipedia,
        )
        return job, visitor.cancel


def _known_case(samples: list[Sample], job: Job) -> Case | None:
    """A sample's answer holds only for its own question, on its own image, unaltered."""
    case = job.case
    if case and (case.masks or case.corrections or case.focus or case.turn):
        return None
    for sample in samples:
        if sample.question.casefold().split() != job.question.casefold().split():
            continue
        theirs = fingerprint(sample_image(sample.image)) if sample.image else None
        if theirs == (fingerprint(case.original) if case else None):
            return sample.case
    return None
