"""Flags for an answer that needs a value which nobody could read: masked, blotted, or outside the region."""

import re
from collections.abc import Iterator

from agent.evidence.asked import asked_in
from agent.questions.question import Question
from agent.run import Flag
from agent.text.answers import says_missing
from agent.text.numbers import numbers_in
from tools.clinical.news2_score import INPUTS as NEWS2_INPUTS
from tools.page.content import Cell, Page
from tools.page.lookup.find import cells_at, cells_named
from tools.page.lookup.telling import OUTSIDE, statement
from tools.page.ocr.tokens import PLOTTED
from tools.page.text.vocabulary import INPUTS

_OWNS_UP = re.compile(
    r"\b(?:masked|hidden|redacted|blacked out|obscured|(?:il|not )legible|unreadable|not be read"
    r"|outside (?:\w+ ){0,3}region)\b",
    re.IGNORECASE,
)


def owns_up(answer: str) -> bool:
    """Whether it says that a value is there, but could not be read."""
    return bool(_OWNS_UP.search(answer))


def withheld(question: str, answer: str, page: Page | None) -> Iterator[Flag]:
    if page is None or owns_up(answer):
        return
    needed = _needed(question, page)
    if unread := [cell for cell in needed if not cell.text and cell.doubt not in (None, PLOTTED)]:
        is_all = len(unread) == len(needed)
        why = statement(unread[0]).rstrip(".")
    elif page.outside and not any(cell.text for cell in needed):
        whole = page.model_copy(update={"cells": [*page.cells, *page.outside], "outside": []})
        beyond = [cell for cell in _needed(question, whole) if cell.text]
        if not beyond:
            return
        is_all, why = True, f"{beyond[0].name if len(beyond) == 1 else beyond[0].label} is {OUTSIDE}"
    else:
        return
    if says_missing(answer) and not numbers_in(answer):
        if re.search(r"recorded|charted|documented|measured|blank", answer, re.IGNORECASE):
            yield Flag(kind="contradiction", message=f"The answer finds nothing recorded, but {why}.")
    elif is_all:
        yield Flag(kind="contradiction", message=f"{why}, so the answer cannot have come from there.")
    else:
        yield Flag(kind="in_doubt", message=f"{why}, and the answer may depend on it.")


def _needed(question: str, page: Page) -> list[Cell]:
    """The cells that the question names, or that a measure in it is worked out from."""
    said = Question(question, page)
    signs = [sign for name in said.measures for sign in INPUTS[name] or NEWS2_INPUTS]
    if not signs:
        cells = asked_in(question, page).cells
        is_timed = bool(said.times) and any(cell.column for cell in cells)
        return [cell for time in said.times for cell in cells_at(cells, time)] if is_timed else cells
    rows = [cells_named(page, sign) for sign in signs]
    return [
        cell for row in rows for time in said.times or [""] for cell in (cells_at(row, time) if time else row)
    ]
