"""How the page tools word what they found. A small model reads this, so it is short and regular."""

import re
from dataclasses import replace

from tools.page.box import WHOLE_PICTURE, Box
from tools.page.content import Cell, Page
from tools.page.lookup.cutting import looked_at
from tools.page.lookup.find import cells_at, columns_of, look_up, wanted_in
from tools.page.lookup.labels import is_prose
from tools.page.ocr.tokens import MASKED, PLOTTED
from tools.page.text.signs import key_of, sign_of, signs_in
from tools.page.text.units import CURRENCY_SIGNS, unflagged
from tools.tool import Context, Result

NOT_RECORDED = "not recorded"
UNREAD = "could not be read"
OUTSIDE = "outside the drawn region"
_MOST_LISTED = 30


def with_unit(cell: Cell) -> str:
    if cell.unit in CURRENCY_SIGNS:
        return cell.unit + cell.text
    return f"{cell.text}{'' if cell.unit == '%' else ' '}{cell.unit}".strip()


def number_in(cell: Cell) -> float | None:
    """A cell's number; for a pressure, the systolic."""
    text = unflagged(cell.text)
    match = re.fullmatch(r"([-+]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)(?:/\d+(?: ?\(\d+\))?)?", text)
    return float(match[1].replace(",", "")) if match else None


def reading(cell: Cell) -> str:
    return (about(cell) + with_unit(cell) if cell.text else why_blank(cell)) + correction(cell)


def about(cell: Cell) -> str:
    return "about " if cell.axis and cell.corrected_from is None else ""


def regions_of(cells: list[Cell]) -> list[Box]:
    """Where the cells are, and then any axis that they were measured against."""
    axes = dict.fromkeys(cell.axis for cell in cells if cell.axis)
    return [Box.around(cell.box for cell in cells), *axes]


def statement(cell: Cell) -> str:
    if cell.text:
        return f"{cell.name} = {reading(cell)}"
    return f"{cell.name} {'' if why_blank(cell) == UNREAD else 'is '}{reading(cell)}."


def why_blank(cell: Cell) -> str:
    reasons = {None: NOT_RECORDED, PLOTTED: "not written as text", MASKED: "masked"}
    return reasons.get(cell.doubt, UNREAD)


def correction(cell: Cell) -> str:
    return "" if cell.corrected_from is None else " (corrected by the presenter)"


def answers_of(cell: Cell) -> list[str]:
    if not cell.text:
        return [] if cell.doubt == PLOTTED else [why_blank(cell)]
    halves = re.fullmatch(r"(\d{2,3})/(\d{2,3})", cell.text)
    return [with_unit(cell), *(halves.groups() if halves else ())]


def needs_a_look(cell: Cell) -> bool:
    return not cell.legible and cell.corrected_from is None


def listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more


def kind_of(columns: list[str]) -> str:
    return "Times" if any(":" in column for column in columns) else "Columns"


def outside_region(page: Page, name: str) -> Result | None:
    """What to say of a value that the page has, and a drawn region leaves out."""
    if not page.outside:
        return None
    rest = page.model_copy(update={"cells": page.outside})
    label, column = wanted_in(name, rest)
    cells = look_up(rest, label) if label else rest.cells
    found = cells_at(cells, column) if column else cells
    return Result(f"{name} is {OUTSIDE}.", ok=False, answers=[OUTSIDE]) if found else None


def no_such_column(context: Context, cells: list[Cell], name: str) -> Result:
    if outside := outside_region(context.read_page(), name):
        return outside
    columns = columns_of(cells)
    hint = f" {kind_of(columns)}: {listed(columns)}." if columns and not context.terse else ""
    return Result(f"{name} is {NOT_RECORDED} on this page.{hint}", ok=False, answers=[NOT_RECORDED])


def no_such_label(context: Context, page: Page, label: str, name: str) -> Result:
    """A photograph, or a graph titled with the label, is looked at; otherwise the label is absent."""
    if outside := outside_region(page, name):
        return outside
    sign = sign_of(label)
    titled = any(
        sign in [mention.sign for mention in signs_in(line.text)] or key_of(line.text) == key_of(label)
        for line in page.lines
        if not is_prose(line) or not columns_of(page.cells)
    )
    is_document = len(page.cells) > 2 or any(map(sign_of, page.labels))
    if not is_document or (titled and not columns_of(page.cells)):
        seen = looked_at(context, WHOLE_PICTURE, name)
        return seen if seen.seen_by_model else replace(seen, ok=False, regions=[])
    hint = "" if context.terse else f" Labels: {listed(page.labels)}."
    return Result(f"{name} is {NOT_RECORDED} on this page.{hint}", ok=False, answers=[NOT_RECORDED])


def plot_around(page: Page, cells: list[Cell]) -> Box:
    """A plotted row together with its label and scale, which stand beside it."""
    band = Box.around(cell.box for cell in cells)
    level = Box(band.left, 0, band.right, 1) if page.turn % 180 else Box(0, band.top, 1, band.bottom)
    return Box.around([band, *(line.box for line in page.lines if level.holds(line.box))])
