"""Runs one visitor's comparison, and yields the page as it changes."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from pydantic import BaseModel, ValidationError

from agent.events import Started, fold
from agent.faults import log_fault
from agent.paradigms import FOUR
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
    refusal = ""
    try:
        yield from _updates(desk, ask)
    except (InputError, Busy) as error:
        refusal = str(error)
    except Exception as fault:
        log_fault("showing a run", fault)
        refusal = f"Fourlens broke down ({type(fault).__name__}). Please ask again."
    yield {"ticket": ask.ticket, "ended": True, "refusal": refusal}


def _updates(desk: Desk, ask: Ask) -> Iterator[dict[str, Any]]:
    visitor = desk.visitors.get(ask.token)
    job, cancel = _begin(visitor, ask)
    shown_at, run = 0.0, None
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
            desk.visitors.get(visitor.token)  # the idle time starts now
            visitor.cancel = None


def _begin(visitor: Visitor, ask: Ask) -> tuple[Job, threading.Event]:
    with visitor.lock:
        if visitor.token != ask.token:
            raise InputError(EXPIRED)
        if visitor.cancel:
            raise InputError(BUSY)
        visitor.cancel = threading.Event()
        if visitor.stopped == ask.ticket:
            visitor.cancel.set()
        job = Job(
            question=ask.question,
            image=visitor.image,
            paradigms=tuple(dict.fromkeys([*FOUR, *ask.challengers])),
            masks=tuple(visitor.masks),
            corrections=tuple(visitor.corrections),
            focus=visitor.focus,
            wikipedia=ask.wikipedia,
            page_number=visitor.page_number,
        )
        return job, visitor.cancel


def _known_case(samples: list[Sample], job: Job) -> Case | None:
    """A sample's answer holds only for its own question, on its own image, unaltered."""
    if job.masks or job.corrections or job.focus:
        return None
    for sample in samples:
        if sample.question.casefold().split() != job.question.casefold().split():
            continue
        theirs = fingerprint(sample_image(sample.image)) if sample.image else None
        if theirs == (fingerprint(job.image) if job.image else None):
            return sample.case
    return None
