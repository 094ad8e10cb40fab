"""Runs one visitor's comparison, and yields the page as it changes."""

import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from typing import Any

from pydantic import ValidationError

from agent.events import Started, fold
from agent.faults import log_fault
from agent.pasted import with_pasted
from agent.run import PASTED, Run
from agent.thread import MAX_QUESTION, with_branch
from evals.cases import EvalCase
from evals.scoring.rules import mark
from evals.scoring.typed import mark_typed
from tools.errors import InputError
from tools.page.pixels import fingerprint
from tools.text import well_formed
from ui.render.scene import render
from ui.render.words import image_wanted
from ui.samples import Sample
from ui.server.service import Busy, Job, Waiting
from ui.web.asking import Ask, is_cut_short, job_of
from ui.web.casework import Casework
from ui.web.desk import BUSY, EXPIRED, NOT_UNDERSTOOD, Desk, sample_image
from ui.web.view import run_parts
from ui.web.visitor import Visitor

UPDATE_EVERY = 0.2  # seconds; on two cores, drawing competes with the model
EARLIER_KEPT = "The run did not finish, so these are the earlier answers. Redo shows what it had written."


def stream_run(desk: Desk, fields: object) -> Iterator[dict[str, Any]]:
    """Each update is whole, since the browser may skip some. The last says only that the run ended."""
    try:
        ask = Ask.model_validate(fields)
    except ValidationError:
        yield {"ended": True, "refusal": NOT_UNDERSTOOD}
        return
    refusal, ending = "", {}
    try:
        ending = yield from _updates(desk, ask)
    except (InputError, Busy) as error:
        refusal = str(error)
    except Exception as fault:
        log_fault("showing a run", fault)
        refusal = f"Fourlens broke down ({type(fault).__name__}). Please ask again."
    yield {"ticket": ask.ticket, "ended": True, "refusal": refusal, **ending}


def _updates(desk: Desk, ask: Ask) -> Generator[dict[str, Any], None, dict[str, Any]]:
    """Returns what to tell the browser at the end."""
    visitor = desk.visitors.get(ask.token)
    job, base, cancel = _begin(visitor, ask)
    shown_at, run, place = 0.0, None, (visitor.turn, visitor.fork)
    try:
        with closing(desk.service.run(job, cancel)) as events:
            for event in events:
                waiting = event if isinstance(event, Waiting) else None
                if not isinstance(event, Waiting):
                    with visitor.lock:
                        run = fold(run, event)
                        _show(visitor, job, base, run)
                if isinstance(event, Started) or time.monotonic() - shown_at >= UPDATE_EVERY:
                    parts = run_parts(visitor) if run else {}
                    parts["progress"] = str(render("progress", waiting=waiting))
                    # "sent" makes even an unchanged page a sign of life.
                    yield {"ticket": ask.ticket, "parts": parts, "sent": time.time()}
                    shown_at = time.monotonic()
        if run:
            _mark(run, job, desk.samples)
    finally:  # also when the tab has closed, and Gradio closes this generator
        cancel.set()
        with visitor.lock:
            for trace in run.traces.values() if run else ():
                trace.outcome, trace.draft = trace.outcome or "cancelled", ""
            notice = _keep(visitor, job, base, run, place) if run else ""
            desk.visitors.get(visitor.token)  # the idle time starts now
            visitor.cancel = None
    is_done_with = bool(run and not (job.edit or ask.again or is_cut_short(run) or image_wanted(run)))
    if is_done_with and visitor.question == ask.question:
        visitor.question = ""
    return {"notice": notice, "answered": is_done_with}


def _show(visitor: Visitor, job: Job, base: Casework, run: Run) -> None:
    if job.edit and base.run:
        visitor.live, turn = with_branch(base.run, run), len(run.earlier)
        visitor.show(turn, len(base.turns[turn].branches) + 1)
    else:
        visitor.live = run
        visitor.show()


def _keep(visitor: Visitor, job: Job, base: Casework, run: Run, place: tuple[int, int]) -> str:
    """The run joins the work. If it broke off and would displace whole answers, it waits under Redo."""
    for turn in visitor.work.turns[len(base.turns) :]:  # a pasted answer outlasts asking again
        if (pasted := turn.traces.get(PASTED)) and turn.question == run.question:
            run = with_pasted(run, pasted.answer or "")
            run.traces[PASTED].correct = pasted.correct
    _show(visitor, job, base, run)
    before, work, visitor.live = visitor.work, visitor.shown, None
    visitor.change("the what-if" if job.edit else "the question", work)
    displaced = [turn for turn in before.turns[len(base.turns) :] if not (before.sample and turn.origin)]
    is_worse = is_cut_short(run) and not all(map(is_cut_short, displaced))
    if not (is_worse or (before.run and _never_began(run))):
        return ""
    visitor.history.undo()
    visitor.show(*place)
    why = next((trace.detail for trace in run.traces.values() if trace.outcome == "error"), "")
    return f"{why} {EARLIER_KEPT}".strip()


def _never_began(run: Run) -> bool:
    return all(trace.outcome == "cancelled" and not trace.steps for trace in run.traces.values())


def _begin(visitor: Visitor, ask: Ask) -> tuple[Job, Casework, threading.Event]:
    with visitor.lock:
        if visitor.token != ask.token:
            raise InputError(EXPIRED)
        if visitor.cancel:
            raise InputError(BUSY)
        visitor.question = well_formed(ask.question[:MAX_QUESTION])
        job, base = job_of(visitor, ask)
        visitor.cancel = threading.Event()
        if visitor.stopped == ask.ticket:
            visitor.cancel.set()
        return job, base, visitor.cancel


def _mark(run: Run, job: Job, samples: list[Sample]) -> None:
    """A what-if is held to its question's right answer, which shows whether the edit led it astray."""
    if job.edit is None:
        case = _known_case(samples, job)
    else:
        case = next(
            (s.case for s in samples if (s.question, s.case.answer) == (run.question, run.expected)), None
        )
    if case:
        mark(run, case)
    elif run.expected:
        with suppress(InputError):  # too long to be a typed answer
            mark_typed(run, run.expected)


def _known_case(samples: list[Sample], job: Job) -> EvalCase | None:
    """A sample's answer holds only for its own question, on its own image, unaltered."""
    pages = job.pages
    if any(page.masks or page.corrections or page.focus or page.turn for page in pages):
        return None
    for sample in samples:
        if sample.question.casefold().split() != job.question.casefold().split():
            continue
        theirs = [fingerprint(sample_image(sample.image))] if sample.image else []
        if len(theirs) == len(pages) and theirs == [fingerprint(page.original) for page in pages]:
            return sample.case
    return None
