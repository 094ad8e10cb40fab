"""A turn's branches as a room sees them: the same edit of several paradigms side by side."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from agent.run import Run, Trace
from agent.thread import branches_of
from evals.scoring.typed import mark_typed
from tools.errors import InputError


@dataclass(frozen=True)
class Change:
    paradigm: str
    step: int  # from 1
    kind: Literal["thought", "observation"]
    text: str
    was: str | None  # None if the original trace is not at hand
    answer_before: str | None  # empty if it gave none


@dataclass(frozen=True)
class WhatIf:
    run: Run  # whole, with the edited traces alone
    changes: list[Change]


def what_ifs(turn: Run) -> list[WhatIf]:
    """A branch joins the one before it if they edit the same kind of thing in different paradigms."""
    found: list[WhatIf] = []
    for branch in branches_of(turn):
        branch, changes = _marked(branch, turn.expected), changes_in(branch, turn)
        last = found[-1] if found else None
        same_kind = last and len({change.kind for change in (*last.changes, *changes)}) == 1
        if last and same_kind and not last.run.traces.keys() & branch.traces.keys():
            joined = last.run.model_copy(update={"traces": last.run.traces | branch.traces})
            found[-1] = WhatIf(joined, [*last.changes, *changes])
        else:
            found.append(WhatIf(branch, changes))
    return found


def changes_in(run: Run, original: Run | None = None) -> list[Change]:
    changes = []
    for name, trace in run.traces.items():
        before = original.traces.get(name) if original else None
        for at, step in enumerate(trace.steps):
            for part in step.edits:
                older = getattr(before.steps[at], part) if before and at < len(before.steps) else None
                was = step.was.get(part) or older
                answer = (before.answer or "") if before else None
                changes.append(Change(name, at + 1, part, getattr(step, part), was, answer))
    return changes


def alike(changes: list[Change]) -> list[list[Change]]:
    """Grouped by the edit, whichever paradigm it was made in."""
    groups: dict[object, list[Change]] = {}
    for change in changes:
        groups.setdefault((change.step, change.kind, change.text, change.was), []).append(change)
    return list(groups.values())


def _marked(branch: Run, expected: str | None) -> Run:
    """A branch is held to its question's right answer, which shows whether the edit led it astray."""
    if branch.expected == expected and all(trace.correct is not None for trace in branch.traces.values()):
        return branch
    traces: dict[str, Trace] = {name: trace.model_copy() for name, trace in branch.traces.items()}
    branch = branch.model_copy(update={"traces": traces})
    with suppress(InputError):  # too long to be a typed answer
        mark_typed(branch, expected or "")
    return branch
