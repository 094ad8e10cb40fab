"""Several pages as one: each lies below the one before, and a row that goes on overleaf is one row."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from rapidfuzz.distance import OSA

from tools.page.box import Box
from tools.page.content import Cell, Page
from tools.page.doubts import settled
from tools.page.lookup.identifiers import find_identifiers
from tools.page.lookup.labels import qualifiers_of, signs_on, whole_rows
from tools.page.lookup.mentions import TITLE, terms_in, words_in
from tools.page.text.signs import key_of
from tools.page.text.times import is_timed, time_of
from tools.page.text.units import split_value

TWO_PATIENTS = "The pages name different patients, so an answer may give one’s value as another’s."
_PITCH = 4  # page heights from one page to the next, so that nothing is near something on another page
_ADRIFT = 0.05  # of the page's width, for a column that goes on overleaf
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
    whole = Page(is_mixed=not is_one_patient(pages.values()))
    rows: dict[tuple[object, ...], list[Cell]] = {}
    for number, page in pages.items():
        page = page.moved(lambda box: stacked(box, number))  # noqa: B023 (called at once)
        whole.lines += page.lines
        whole.seconds += page.seconds
        whole.aliases = page.aliases | whole.aliases
        keys = {} if whole.is_mixed else _row_keys(page)
        for label in page.labels:
            row = rows.setdefault(keys.get(label, (number, label)), [])
            row += _going_on(row, page.row(label))
    whole.cells = [cell for row in rows.values() for cell in row]
    return whole


def continued(page: Page, before: Page | None) -> Page:
    """Rows that have a time and no headings take those of the table on the page before."""
    timed = [cell for cell in before.cells if is_timed(cell.column)] if before else []
    model = [cell for cell in timed if cell.column == timed[-1].column]
    cells, read = [], []
    for stamp, *values in whole_rows(page) if len(model) > 1 else ():
        time = time_of(stamp.text)
        is_alike = len(values) == len(model) and all(
            ("/" in line.text) == ("/" in cell.text) and abs(line.box.x - cell.box.x) < _ADRIFT
            for line, cell in zip(values, model, strict=True)
        )
        if time and is_alike and any(line.is_stray for line in values):
            read += [stamp, *values]
            for line, cell in zip(values, model, strict=True):
                text, unit = split_value(line.text)
                own = Cell(label=cell.label, column=time, text=text, unit=unit or cell.unit, box=line.box)
                cells.append(settled(own, []).model_copy(update={"page": cell.page + 1}))
    if not cells:
        return page
    kept = [cell for cell in page.cells if not any(line.box.holds(cell.box) for line in read)]
    lines = [line.model_copy(update={"is_stray": line.is_stray and line not in read}) for line in page.lines]
    return page.model_copy(update={"cells": kept + cells, "lines": lines})


def is_one_patient(pages: Iterable[Page]) -> bool:
    """False if two pages give different names, record numbers or birth dates."""
    return not any(patients_of(list(pages)))


def patients_of(pages: Sequence[Page]) -> list[int]:
    """For each page a number that its patient's other pages share; 0 if no page contradicts it."""
    named = [_details(page) for page in pages] if pages[1:] else [{} for _ in pages]
    differ = [[_differ(one, other) for other in named] for one in named]
    disputed = [at for at, row in enumerate(differ) if any(row)]
    return [1 + next(at for at in disputed if not row[at]) if any(row) else 0 for row in differ]


def _details(page: Page) -> dict[str, set[str]]:
    details = {"patient": {str(page.patient)}} if page.patient else {}
    for one in find_identifiers(page):
        if one.kind in ("record number", "birth date"):
            details.setdefault(one.kind, set()).update(terms_in(one.text, one.kind))
    for cell in page.cells:
        if cell.text and key_of(cell.label) in _NAME_LABELS:
            details.setdefault("name", set()).add(cell.text)
    return details


def _differ(one: dict[str, set[str]], other: dict[str, set[str]]) -> bool:
    def agree(kind: str) -> bool:
        same = _is_same_name if kind == "name" else str.__eq__
        return any(same(mine, theirs) for mine in one[kind] for theirs in other[kind])

    return not all(map(agree, one.keys() & other.keys()))


def _is_same_name(*names: str) -> bool:
    """ "Mr J Smith" is "SMITH, John", and so is a slip of one letter in a long word."""
    short, long = sorted(([w for w in words_in(name) if not TITLE.fullmatch(w)] for name in names), key=len)

    def fit(one: str, other: str) -> bool:
        letters = min(len(one), len(other))
        return one[0] == other[0] if letters == 1 else OSA.distance(one, other) <= (letters > 5)

    return "".join(short) == "".join(long) or all(any(fit(one, other) for other in long) for one in short)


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
    cells = []
    for cell, (column, _) in list(zip(more, new, strict=True))[new[0] == had[-1] :]:
        name = f"{cell.column} (page {cell.page})" if column in columns else cell.column
        cells.append(cell.model_copy(update={"label": row[0].label, "column": name}))
    return cells
