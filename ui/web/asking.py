"""Turns what the browser asks into a job: a first question, a follow-up, a question again, or a what-if."""

from dataclasses import replace
from typing import Literal

from pydantic import BaseModel

from agent.paradigms import FOUR
from agent.run import Run
from agent.thread import branches_of, check_room_for_branch, turns_before_next, turns_of
from tools.errors import InputError
from ui.server.performing import Edit
from ui.server.service import Job
from ui.web.casework import Casework
from ui.web.visitor import Visitor


class WhatIf(BaseModel):
    """Of the turn that is shown."""

    paradigm: str
    step: int
    part: Literal["thought", "observation"]
    text: str
    in_branch: bool = False  # of the branch that is shown, not of its original


class Ask(BaseModel):
    ticket: str  # the browser's name for this run
    token: str
    question: str
    challengers: list[str] = []
    follows: bool = True  # or else it starts a new thread on the same pages
    again: bool = False  # the latest question, in place of itself
    what_if: WhatIf | None = None


def job_of(visitor: Visitor, ask: Ask) -> tuple[Job, Casework]:
    """With the work that it adds to: what is in hand, less any turns that it replaces."""
    work = visitor.work
    if ask.what_if:
        edit = _edit(visitor, ask.what_if)
        # A turn from before their own page came could not tell that the switch is off for it.
        is_older = len(edit.run.pages) < len(work.case.pages)
        wikipedia = bool(visitor.wikipedia) if is_older else visitor.wikipedia
        return Job(edit.run.question, paradigms=[edit.paradigm], wikipedia=wikipedia, edit=edit), work
    question = work.run.question if work.run and ask.again else ask.question
    if work.run and (ask.again or _is_tried_again(work, work.run, question)):
        work = work.without_last_turn()
    elif not ask.follows:
        work = replace(work, run=None)
    if work.run:
        turns_before_next(work.run)  # refuses a thread that is full, without a wait for the model
    case = work.case
    if work.sample and not (
        case.masks or case.hidden
    ):  # its reading may be a recording's, and a live run is live throughout
        case = replace(case, pages=tuple(replace(page, reading=None) for page in case.pages))
    paradigms = tuple(dict.fromkeys([*FOUR, *ask.challengers]))
    return Job(question, case, paradigms, wikipedia=visitor.wikipedia, after=work.run), work


def is_cut_short(run: Run) -> bool:
    return any(trace.outcome in ("cancelled", "error") for trace in run.traces.values())


def _is_tried_again(work: Casework, latest: Run, question: str) -> bool:
    """A recording is run live, or a run that broke off is repeated. Any other repeat is a follow-up."""
    same = work.case.hidden.taken_from(question).split() == latest.question.split()
    return same and (bool(latest.origin) or is_cut_short(latest))


def _edit(visitor: Visitor, what_if: WhatIf) -> Edit:
    if (thread := visitor.run_to_keep) is None:
        raise InputError("There is no run to change. Ask a question first.")
    run = turns_of(thread)[visitor.turn]
    check_room_for_branch(run)
    if what_if.in_branch and visitor.fork:
        run = branches_of(run)[visitor.fork - 1]
    return Edit(run, what_if.paradigm, what_if.step, **{what_if.part: what_if.text})
