"""Turns what a model wrote in crop[...] or row[...] into cells of the page."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tools.page.box import Box
from tools.page.content import Cell, Page
from tools.page.lookup.labels import labels_for, named_in, rank_labels, signs_on
from tools.page.stages import Lookup
from tools.page.text.signs import key_of, sign_of, terms_of
from tools.page.text.times import column_at, columns_at, times_in
from tools.page.text.totals import asks_for_total, totals_on

_FIRST = ("first", "earliest", "start", "initial")
_LAST = ("last", "latest", "end", "final", "now", "most recent", "current")
_CLOSE_IN_MEANING = 0.55


class Wanted(NamedTuple):
    label: str  # in the model's words; empty for a bare time
    column: str


def wanted_in(argument: str, page: Page) -> Wanted:
    text = re.sub(r"(?i)^(?:label|region|row|name)\s*[=:]\s*", "", " ".join(argument.split())).strip(
        "\"'`<> "
    )
    columns = columns_of(page.cells)
    if any(text.casefold() == label.casefold() for label in page.labels):
        return Wanted(text, "")
    if text in columns:
        return Wanted("", text)
    if parts := re.fullmatch(r"(?i)(?:(.*) )?(?:at|@) (.+)|(.+?) ?@ ?(.+)", text):
        return Wanted((parts[1] or parts[3] or "").strip("\"', "), (parts[2] or parts[4]).strip("\"' "))
    for time in times_in(text)[:1]:
        label = re.sub(r"(?i)\b(?:column|row|time|for|on)\b", "", text[: time.start] + text[time.end :])
        return Wanted(label.strip("\"',:()- "), text[time.start : time.end])
    if parts := re.fullmatch(r"(.+?)(?:, ?| on | in | for )(.+)", text):
        column = parts[2].strip("\"' ")
        if column.lower() in _FIRST + _LAST or column_at(columns, column):
            return Wanted(parts[1].strip("\"' "), column)
    place, _, rest = text.partition(" ")
    if rest and place.lower() in ("first", "earliest", "last", "latest") and sign_of(rest):
        return Wanted(rest, place)
    return Wanted(text, "")


def columns_of(cells: list[Cell]) -> list[str]:
    return list(dict.fromkeys(cell.column for cell in cells if cell.column))


def cells_named(page: Page, name: str) -> list[Cell]:
    """The cells under the label that `name` stands for, or none."""
    if asks_for_total(name) and (totals := totals_on(page)):
        exact = [cell for cell in totals if cell.label == name]
        return exact if exact and key_of(name) != "total" else totals
    sign = sign_of(name)
    for same in (str, key_of, _in_any_order):
        for label in page.labels:
            if same(label) == same(name) and same(name):
                return page.row(label)
    if sign:
        return _cells_of_sign(page, sign, name)
    for mention in sorted(named_in(page, name), key=lambda mention: -mention.score):
        if mention.on_page and (mention.end - mention.start) * 2 >= len(name):
            return page.row(mention.label)
    words = {term.text for term in terms_of(name)}
    fuller = [label for label in page.labels if words and words <= {term.text for term in terms_of(label)}]
    return page.row(min(fuller, key=len)) if fuller else []


def _in_any_order(name: str) -> str:
    return " ".join(sorted(term.text for term in terms_of(name)))


def twins_of(page: Page, label: str, name: str) -> list[str]:
    """The labels that `name` fits as well as it fits `label`: "BP" is BP (Lying) and BP (Standing) alike."""
    stem, bracket, _ = label.partition(" (")
    asked = {term.text for term in terms_of(name)}

    def shared(other: str) -> set[str]:
        return asked & {term.text for term in terms_of(other)}

    twins = [other for other in page.labels if bracket and other.startswith(stem + bracket)]
    return [other for other in twins if other != label and label in twins and shared(other) == shared(label)]


def cells_like(page: Page, name: str) -> list[Cell]:
    """The cells of a label that is close in meaning. One known sign never stands in for another."""
    if sign_of(name):
        return []
    ranked = rank_labels(page, name)
    return page.row(ranked[0][0]) if ranked and ranked[0][1] >= _CLOSE_IN_MEANING else []


LOOKUPS: tuple[Lookup, ...] = (cells_named, cells_like)


def look_up(page: Page, name: str, lookups: Sequence[Lookup] = LOOKUPS) -> list[Cell]:
    return next(filter(None, (lookup(page, name) for lookup in lookups)), [])


def _cells_of_sign(page: Page, sign: str, name: str) -> list[Cell]:
    for label in labels_for(page, sign, name)[:1]:
        if sign in ("sbp", "dbp") and signs_on(page)[label] == "bp":
            return [_half(cell, sign) for cell in page.row(label)]
        return page.row(label)
    if sign == "bp" and (upper := labels_for(page, "sbp")):
        lower = {cell.column: cell for label in labels_for(page, "dbp")[:1] for cell in page.row(label)}
        return [_pressure(cell, lower.get(cell.column)) for cell in page.row(upper[0])]
    for mention in named_in(page, name):
        if mention.on_page and mention.end - mention.start == len(name):
            return page.row(mention.label)
    return []


def _half(cell: Cell, sign: str) -> Cell:
    numbers = re.match(r"(\d+)/(\d+)", cell.text)
    label, group = ("Systolic", 1) if sign == "sbp" else ("Diastolic", 2)
    return cell.model_copy(
        update={"label": f"{label} {cell.label}", "text": numbers[group] if numbers else cell.text}
    )


def _pressure(upper: Cell, lower: Cell | None) -> Cell:
    if lower is None or not (upper.text and lower.text):
        return upper
    was = "/".join(cell.corrected_from or cell.text for cell in (upper, lower))
    corrected = upper.corrected_from is not None or lower.corrected_from is not None
    return upper.model_copy(
        update={
            "label": "BP",
            "text": f"{upper.text}/{lower.text}",
            "box": Box.around([upper.box, lower.box]),
            "corrected_from": was if corrected else None,
            "doubt": upper.doubt or lower.doubt,
        }
    )


def cells_at(cells: list[Cell], column: str) -> list[Cell]:
    """Those of one label's cells that stand in a column, named in any spelling or as first or last."""
    place = re.sub(r"^the | (?:reading|time|value)$", "", column.lower())
    filled = [cell for cell in cells if cell.column and (cell.text or not cell.legible)]
    if filled and place in _FIRST + _LAST:
        return [filled[0 if place in _FIRST else -1]]
    if found := columns_at(columns_of(cells), column):
        return [cell for cell in cells if cell.column in found]
    plain = [cell for cell in cells if not cell.column]
    return plain if len(plain) == len(cells) or place in ("result", "value", *_FIRST, *_LAST) else []
