"""Gathers the NEWS2 inputs under each time on a sheet."""

import re
from dataclasses import replace

from tools.clinical.news2_inputs import score_of
from tools.clinical.news2_score import INPUTS, Score
from tools.page.content import Cell, Page
from tools.page.signs import sign_of

_FEWEST_INPUTS = 2  # one sign alone is not a set of observations
_NOT_A_TIME = re.compile(r"range|target|normal|reference|goal|limit|unit|score|total|mean|average", re.I)
_OXYGEN_AFTER_SPO2 = re.compile(r"(\d{2,3} ?%?)[ (/]+(?:on )?(ra|(?:room )?air|[\d.]+ ?l\b[^)]*)\)?", re.I)


def scores_by_time(page: Page) -> list[tuple[str, Score]]:
    """A score for each column with observations. A sheet without columns has one, under ""."""
    columns: dict[str, dict[str, Cell]] = {}
    for cell in page.cells:
        sign = sign_of(cell.label, cell.text)
        sign = "sbp" if sign == "bp" else sign
        if sign in INPUTS and not _NOT_A_TIME.search(cell.column):
            column = columns.setdefault(cell.column, {})  # also for a blank, to keep the sheet's order
            if cell.text:
                column.setdefault(sign, cell)
    if any(cells for column, cells in columns.items() if column):
        columns.pop("", None)  # an undated value cannot stand in for a reading at some time
    if not any(len(cells) >= _FEWEST_INPUTS for cells in columns.values()):
        return []
    return [(column, _score(page, column, cells)) for column, cells in columns.items() if cells]


def _score(page: Page, column: str, cells: dict[str, Cell]) -> Score:
    values = _about_patient(page, column)
    values |= {
        sign: cell.text if sign == "acvpu" else f"{cell.text} {cell.unit}" for sign, cell in cells.items()
    }
    if spo2 := cells.get("spo2"):
        if re.search(r"scale ?2", spo2.label, re.IGNORECASE):
            values["scale"] = "2"
        if both := _OXYGEN_AFTER_SPO2.fullmatch(spo2.text):
            values = {"oxygen": both[2], **values, "spo2": both[1]}
    return replace(score_of(values, lenient=True), cells=list(cells.values()))


def _about_patient(page: Page, column: str) -> dict[str, str]:
    """Age, pregnancy and the SpO2 scale, where the sheet records them. None is ever inferred."""
    labels = {"age": r"age\b.*", "pregnant": "pregnan(?:t|cy)", "scale": r"(?:sp[o0][2₂] )?scale(?: in use)?"}
    facts = {}
    for cell in page.cells:
        for fact, label in labels.items():
            if cell.column in ("", column) and re.fullmatch(label, cell.label, re.IGNORECASE):
                facts[fact] = f"{cell.text} {cell.unit}"
    scale = re.match(r"(?:scale ?)?([12])\b", facts.pop("scale", ""), re.IGNORECASE)
    return facts | ({"scale": scale[1]} if scale else {})
