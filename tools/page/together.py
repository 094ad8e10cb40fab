"""Several pages as one: each lies below the one before, and a row that goes on overleaf is one row."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

from tools.page.box import Box
from tools.page.content import Cell, Page
from tools.page.lookup.identifiers import find_identifiers
from tools.page.lookup.labels import qualifiers_of, signs_on
from tools.page.text.signs import key_of
from tools.page.text.times import is_timed, time_of

_PITCH = 4  # page heights from one page to the next, so that nothing is near something on another page
_NAME_LABELS = {key_of(label) for label in ("name", "patient", "patient name", "pt name", "surname")}


def stacked(box: Box, number: int) -> Box:
    return box._replace(top=box.top + _PITCH * number, bottom=box.bottom + _PITCH * number)


def unstacked(box: Box) -> tuple[int, Box]:
    """The page's number and the box on that page. A box that was never stacked has the number 0."""
    if not (number := math.floor((box.top + 1) / _PITCH)):
        return 0, box
    _, top, _, bottom = stacked(box, -number)
    return number, box._replace(top=round(top, 9), bottom=round(bottom, 9))


def together(pages: Mapping[int, Page]) -> Page:
    """`pages` go by their numbers. A continued row keeps the label that it began with."""
    whole, are_one = Page(), is_one_patient(pages.values())
    rows: dict[tuple[object, ...], list[Cell]] = {}
    for number, page in pages.items():
        page = page.moved(lambda box: stacked(box, number))  # noqa: B023 (called at once)
        whole.lines += page.lines
        whole.seconds += page.seconds
        whole.aliases = page.aliases | whole.aliases
        keys = _row_keys(page) if are_one else {}
        for label in page.labels:
            row = rows.setdefault(keys.get(label, (number, label)), [])
            row += _going_on(row, page.row(label))
    whole.cells = [cell for row in rows.values() for cell in row]
    return whole


def is_one_patient(pages: Iterable[Page]) -> bool:
    """False if two pages give different names, record numbers or birth dates."""
    known: dict[str, set[str]] = {}
    for page in pages:
        own: dict[str, set[str]] = {}
        for one in find_identifiers(page):
            if one.kind in ("record number", "birth date"):
                own.setdefault(one.kind, set()).add("".join(filter(str.isdigit, one.text)))
        for cell in page.cells:
            if cell.text and key_of(cell.label) in _NAME_LABELS:
                words = cell.text.casefold().replace(",", " ").split()
                own.setdefault("name", set()).add(" ".join(sorted(words)))
        if any(not known.setdefault(kind, texts) & texts for kind, texts in own.items()):
            return False
    return True


def _row_keys(page: Page) -> dict[str, tuple[object, ...]]:
    """What makes timed rows the same row: one sign under any name, in one unit."""
    signs, keys = signs_on(page), dict[str, tuple[object, ...]]()
    for label in page.labels:
        if any(is_timed(cell.column) for cell in page.row(label)):
            unit = next((cell.unit for cell in page.row(label) if cell.unit), "")
            keys[label] = (signs[label] or key_of(label), frozenset(qualifiers_of(label)), key_of(unit))
    uses = Counter(keys.values())
    return {label: key if uses[key] == 1 else (label, *key) for label, key in keys.items()}


def _going_on(row: list[Cell], more: list[Cell]) -> list[Cell]:
    """Without what is only repeated: a last column carried over, or a page that was given twice."""
    if not row:
        return more
    had, new = ([(time_of(c.column) or c.column, c.text) for c in cells] for cells in (row, more))
    if set(new) <= set(had):
        return []
    columns = {column for column, _ in had}
    return [
        cell.model_copy(
            update={"label": row[0].label, "column": f"{cell.column} (page {cell.page})"}
            if column in columns
            else {"label": row[0].label}
        )
        for cell, (column, _) in list(zip(more, new, strict=True))[new[0] == had[-1] :]
    ]
