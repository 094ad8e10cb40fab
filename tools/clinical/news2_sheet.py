"""Gathers the NEWS2 inputs under each time on a sheet."""

import re
from collections import Counter
from dataclasses import replace

from tools.clinical.news2_inputs import score_of
from tools.clinical.news2_score import INPUTS, NAMES, Score
from tools.page.content import Cell, Page
from tools.page.lookup.labels import sign_on
from tools.page.lookup.telling import about
from tools.page.text.units import unflagged

_FEWEST_INPUTS = 2  # one sign alone is not a set of observations
_NOT_A_TIME = re.compile(r"range|target|normal|reference|goal|limit|unit|score|total|mean|average", re.I)
_OXYGEN_AFTER_SPO2 = re.compile(r"(\d{2,3} ?%?)[ (/]+(?:on )?(ra|(?:room )?air|[\d.]+ ?l\b[^)]*)\)?", re.I)


def scores_by_time(page: Page) -> list[tuple[str, Score]]:
    """A score for each column with observations. A sheet without columns has one, under ""."""
    columns: dict[str, dict[str, Cell]] = {}
    seen: Counter[tuple[str, str]] = Counter()
    # FiO2 comes last, and so stands in only where no oxygen is charted.
    for cell in sorted(page.cells, key=lambda cell: sign_on(page, cell.label) == "fio2"):
        sign = sign_on(page, cell.label, cell.text) or ""
        sign = {"bp": "sbp", "fio2": "oxygen"}.get(sign, sign)
        if sign in INPUTS and not _NOT_A_TIME.search(cell.column):
            seen[cell.label, cell.column] += 1
            turn = seen[cell.label, cell.column]  # a chart over two days has the same time twice
            name = f"{cell.column} ({turn})" if cell.column and turn > 1 else cell.column
            column = columns.setdefault(name, {})  # also for a blank, to keep the sheet's order
            if (cell.text or not cell.legible) and not (sign in column and column[sign].text):
                column[sign] = cell
    if any(cells for column, cells in columns.items() if column):
        columns.pop("", None)  # an undated value cannot stand in for a reading at some time
    read = {column: sum(bool(cell.text) for cell in cells.values()) for column, cells in columns.items()}
    if max(read.values(), default=0) < _FEWEST_INPUTS:
        return []
    return [(column, _score(page, cells)) for column, cells in columns.items() if read[column]]


def _score(page: Page, cells: dict[str, Cell]) -> Score:
    values = _about_patient(page, next(iter(cells.values())).column)
    values |= {sign: _with_unit(cell) if sign == "oxygen" else _bare(cell) for sign, cell in cells.items()}
    if values.get("oxygen", "").lower() == "n":
        values["oxygen"] = _meaning_of_n(page, cells["oxygen"].label)
    spo2 = cells.get("spo2")
    if spo2 and (scale := re.search(r"scale ?([12])", spo2.label, re.IGNORECASE)):
        values["scale"] = scale[1]
    if spo2 and (both := _OXYGEN_AFTER_SPO2.fullmatch(spo2.text)):
        values = {"oxygen": both[2], **values, "spo2": both[1]}
    score = score_of(values, lenient=True)
    notes = list(score.notes)
    if unread := [NAMES[sign] for sign, cell in cells.items() if not cell.text]:
        notes.append(f"charted but not read: {', '.join(unread)}")
    if measured := [NAMES[sign] for sign, cell in cells.items() if cell.text and about(cell)]:
        notes.append(f"measured from a plot, so about: {', '.join(measured)}")
    if spo2 and "scale" not in values and any("scale 2" in line.text.lower() for line in page.lines):
        notes.append("SpO2 scale 1 used, but the sheet mentions scale 2")
    read = {sign: cell for sign, cell in cells.items() if cell.text}
    inputs = {sign: read.get(sign) or cells["spo2"] for sign in score.parts}  # "94% on air" is two inputs
    return replace(score, notes=tuple(notes), cells=list(read.values()), inputs=inputs)


def _meaning_of_n(page: Page, label: str) -> str:
    """Nasal cannula among device codes, and no among Y and N. With nothing to tell which, it stays N."""
    others = {cell.text.lower() for cell in page.row(label) if cell.text} - {"n"}
    asks, codes = bool(others & {"y", "yes", "no"}), bool(others - {"y", "yes", "no"})
    if not others:
        asks = bool(re.search(r"\?|\by(?:es)? ?/ ?no?\b", label, re.I))
        codes = bool(re.search(r"device|delivery|\bair\b", label, re.I))
    return "n" if asks == codes else "no" if asks else "nasal"


def _bare(cell: Cell) -> str:
    """Without an arrow or a flag. Beside a vital sign, L is for low and not for litres."""
    unit = "" if cell.unit == "L" else cell.unit
    return _with_unit(cell.model_copy(update={"text": unflagged(cell.text), "unit": unit}))


def _with_unit(cell: Cell) -> str:
    """A row's unit belongs to its numbers, not to a word such as "Air"."""
    return f"{cell.text} {cell.unit}" if cell.text[-1:].isdigit() else cell.text


def _about_patient(page: Page, column: str) -> dict[str, str]:
    """Age, pregnancy and the SpO2 scale, where the sheet records them. None is ever inferred."""
    labels = {
        "age": r"age\b.*",
        "pregnant": "pregnan(?:t|cy)|gestation.*",
        "scale": r"(?:sp[o0][2₂] )?scale(?: in use)?",
    }
    facts = {}
    for cell in page.cells:
        for fact, label in labels.items():
            if cell.column in ("", column) and re.fullmatch(label, cell.label, re.IGNORECASE):
                facts[fact] = _with_unit(cell)
    scale = re.match(r"(?:scale ?)?([12])\b", facts.pop("scale", ""), re.IGNORECASE)
    return facts | ({"scale": scale[1]} if scale else {})
