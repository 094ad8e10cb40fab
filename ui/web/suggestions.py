"""Questions to start with. Each is offered only if the tools can answer it from this page, without doubt."""

import re
from collections.abc import Iterator

from agent.case import CasePage
from tools.clinical.measures import built_in
from tools.page.content import Page
from tools.tool import Context
from tools.toolbox import get_tool
from ui.render.readings import is_ordered, trend_of

_CAPITALISED = re.compile(r"\b[A-Z][a-z]{3,}\b")  # a word, and not a symbol such as Na


def suggested_questions(shown: CasePage) -> list[str]:
    if (page := shown.page) is None or shown.focus:
        return []
    context, crop = Context(image=shown.original, read_page=lambda: page), get_tool("crop")

    def is_answered(sought: str, fewest_cells: int) -> bool:
        result = crop(sought, context)
        return result.value is not None and not result.doubt and len(result.cells) >= fewest_cells

    chosen: list[str] = []
    for wording, candidates, fewest_cells in _kinds(page):
        fresh = (
            one
            for one in candidates
            if not any(one.split(" at ")[0].lower() in old.lower() for old in chosen)
        )
        if sought := next((one for one in fresh if is_answered(one, fewest_cells)), None):
            chosen.append(wording.format(_CAPITALISED.sub(lambda word: word[0].lower(), sought)))
    return chosen


def _kinds(page: Page) -> Iterator[tuple[str, list[str], int]]:
    rows = [row for row in map(page.row, page.labels) if is_ordered(c.column for c in row) and trend_of(row)]
    latest = [f" at {row[-1].column}" for row in rows[:1]]
    # A unit or a decimal point tells an amount from a record number.
    amounts = [cell.label for cell in page.cells if not cell.column and (cell.unit or "." in cell.text)]
    yield "What was the {}?", [f"highest {row[0].label}" for row in rows], 1
    yield "What was the {}?", [f"{row[0].label} at {row[len(row) // 2].column}" for row in rows], 1
    yield "What is the {}?", [measure.title + at for at in ("", *latest) for measure in built_in()], 2
    yield "What is the {}?", amounts, 1
