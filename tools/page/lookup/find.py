"""Turns what a model wrote in crop[...] or row[...] into cells of the page."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tools.page.box import Box
from tools.page.content import Cell, Page
from tools.page.lookup.categories import categories_like
from tools.page.lookup.infusions import infusion_named
from tools.page.lookup.labels import (
    aliased_in,
    fit_of,
    labels_for,
    named_in,
    qualifiers_of,
    rank_labels,
    signs_on,
)
from tools.page.lookup.panels import panel_named
from tools.page.stages import Lookup
from tools.page.text.drugs import drug_in
from tools.page.text.ranges import is_aside, role_of
from tools.page.text.signs import key_of, sign_of, terms_of
from tools.page.text.times import DATE, MONTH, column_at, columns_at, is_date, is_timed, times_in
from tools.page.text.totals import asks_for_total, totals_on

FIRST = ("first", "earliest", "start", "initial")
LAST = ("last", "latest", "end", "final", "now", "most recent", "current")
_PREVIOUS = ("previous", "prior", "before last")
_IN_FULL = {"qty": "quantity", "rate": "unit price", "freq": "frequency"}  # of headings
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
        label, column = (parts[1] or parts[3] or "").strip("\"', "), (parts[2] or parts[4]).strip("\"' ")
        if re.fullmatch(r"(?:19|20)\d\d", column) and not re.search(r"\d", "".join(columns)):
            for named in categories_like(columns, label):  # a bar's name, and the year of the whole chart
                return Wanted("", named)
        is_qualifier = not column_at(columns, column) and f"({key_of(column)})" in map(
            _bracketed, page.labels
        )
        return Wanted(f"{label} {column}", "") if label and is_qualifier else Wanted(label, column)
    for time in times_in(text)[:1]:
        label = re.sub(r"(?i)\b(?:column|row|time|for|on)\b", "", text[: time.start] + text[time.end :])
        label = re.sub(r"(?i)^the\b", "", " ".join(label.split()))
        return Wanted(label.strip("\"',:()- "), text[time.start : time.end])
    if parts := re.fullmatch(r"(.+?)(?:, ?| on | in | for )(.+)", text):
        column = parts[2].strip("\"' ")
        if column.lower() in FIRST + LAST or column_at(columns, column) or is_date(column):
            return Wanted(parts[1].strip("\"' "), column)
    if now := re.fullmatch(r"(?i)(.+?) (?:right )?now", text):
        return Wanted(now[1], "now")
    if place := re.search(r"(?i)(?:^|\bthe )(first|earliest|last|latest|most recent|previous) ", text):
        rest = text[: place.start()] + text[place.end() :]
        if sign_of(rest) or drug_in(rest) or panel_named(page, rest):
            return Wanted(rest, place[1])
    return _label_and_heading(text, page) or Wanted(text, "")


def _bracketed(label: str) -> str:
    return f"({key_of(label.partition('(')[2])})"


def _label_and_heading(text: str, page: Page) -> Wanted | None:
    """A column named with no "at": "Sodium flag", or "Bed 3 HR" where each bed is a row."""
    for column in [column for column in columns_of(page.cells) if not is_timed(column)]:
        heading = "|".join(map(re.escape, {column, _IN_FULL.get(column.lower(), column)}))
        rest, count = re.subn(
            rf"(?i)(?<!\w)(?:{heading})(?!\w)(?: (?:of|for|in)\b)?",
            "",
            text,
        )
        named = cells_named(page, rest.strip(", ")) if count and not drug_in(text) else []
        if any(cell.column == column for cell in named) and key_of(text) not in map(key_of, page.labels):
            return Wanted(rest.strip(", "), column)
    return None


def columns_of(cells: list[Cell]) -> list[str]:
    return list(dict.fromkeys(cell.column for cell in cells if cell.column))


def cells_named(page: Page, name: str) -> list[Cell]:
    """The cells under the label that `name` stands for, or none."""
    if asks_for_total(name) and (totals := totals_on(page)):
        exact = label_spelt(page, name)
        return page.row(exact) if exact and key_of(name) != "total" else totals
    if label := label_spelt(page, name):
        return page.row(label)
    if (infusion := infusion_named(page, name)) is not None:
        return [cell for cell in infusion if cell.label == infusion[0].label]
    for mention in aliased_in(page, name):
        if (mention.end - mention.start) * 2 >= len(name) or not sign_of(name):
            return page.row(mention.label)
    if key_of(name) == "co2" and labels_for(page, "paco2"):  # on a blood gas it is no bicarbonate
        return _cells_of_sign(page, "paco2", name)
    if sign := sign_of(name):
        return _cells_of_sign(page, sign, name)
    for mention in sorted(named_in(page, name), key=lambda mention: -mention.score):
        if mention.on_page and mention.score >= 0.7 and (mention.end - mention.start) * 2 >= len(name):
            return page.row(mention.label)
    words = {term.text for term in terms_of(name)}
    fuller = [label for label in page.labels if words and words <= {term.text for term in terms_of(label)}]
    return page.row(min(fuller, key=len)) if fuller else []


def label_spelt(page: Page, name: str) -> str | None:
    """The label that is the name itself, but for its spelling or the order of its words."""
    ways = [same for same in (str, key_of, _in_any_order) if same(name)]
    return next((label for same in ways for label in page.labels if same(label) == same(name)), None)


@lru_cache(maxsize=4096)
def _in_any_order(name: str) -> str:
    return " ".join(sorted(term.text for term in terms_of(name)))


def twins_of(page: Page, label: str, name: str) -> list[str]:
    """The labels that `name` fits as well as it fits `label`: "BP" is BP (Lying) and BP (Standing) alike."""
    fits = _fits(page, label, name)
    return [other for other in fits if other != label and fits[other] >= fits[label]]


def best_twins(page: Page, label: str, name: str) -> list[str]:
    """Of a label and its like, such as each bed's HR, those that `name` fits best."""
    fits = _fits(page, label, name)
    return [other for other in fits if fits[other] == max(fits.values())]


def _fits(page: Page, label: str, name: str) -> dict[str, tuple[int, int]]:
    if label not in page.labels or asks_for_total(name):
        return {label: (0, 0)}
    for time in reversed(times_in(name)):  # 12:00 says nothing of bed 12
        name = name[: time.start] + name[time.end :]
    name = re.sub(rf"(?i)\b\d\d?(?:st|nd|rd|th)? {MONTH}\b", "", DATE.sub("", name))
    signs, (stem, bracket, _) = signs_on(page), label.partition(" (")
    like = [other for other in page.labels if bracket and other.startswith(stem + bracket)]
    if signs[label] and qualifiers_of(label):
        like += [other for other in signs if signs[other] == signs[label] and qualifiers_of(other)]
    if infusion := [cell.label for cell in infusion_named(page, name) or []]:
        like = infusion if label in infusion else like
    elif (own := [m for m in aliased_in(page, name) if m.label == label]) and not label_spelt(page, name):
        like += [m.label for m in aliased_in(page, name) if m[:2] == own[0][:2]]
    return {other: fit_of(other, name) for other in (label, *like)}


def cells_like(page: Page, name: str) -> list[Cell]:
    """The cells of a label that is close in meaning. One known sign never stands in for another."""
    if sign_of(name) or drug_in(name) or panel_named(page, name) is not None:
        return []
    for label, closeness in rank_labels(page, name)[:1]:
        ours, theirs = ({term.text for term in terms_of(text)} for text in (name, label))
        is_measure = sign_of(label) or any(cell.unit and cell.column for cell in page.row(label))
        is_sibling = ours & theirs and ours - theirs and theirs - ours  # blood culture, blood pressure
        if closeness >= _CLOSE_IN_MEANING and not (is_measure and is_sibling):
            return page.row(label)
    return []


def cells_of_lone_series(page: Page, name: str) -> list[Cell]:
    """A chart of one series seldom calls it what the asker does."""
    series = [cell for cell in page.cells if cell.column]
    labels = {cell.label for cell in series}
    is_clinical = any(sign_of(text) or drug_in(text) for text in (name, *labels))
    is_chart = len(series) > 1 and not any(is_timed(c.column) or is_aside(c.column) for c in series)
    is_its_name = columns_at(columns_of(series), name) or categories_like(columns_of(series), name)
    return series if len(labels) == 1 and is_chart and not (is_clinical or is_its_name) else []


LOOKUPS: tuple[Lookup, ...] = (cells_named, cells_like, cells_of_lone_series)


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
    readings = [cell for cell in cells if not is_aside(cell.column)]
    filled = [cell for cell in readings if cell.column and (cell.text or not cell.legible)]
    earlier = [cell for cell in cells if role_of(cell.column) == "earlier" and cell.text]
    if earlier and place in FIRST:
        return earlier[-1:]
    filled = [cell for cell in filled if is_timed(cell.column)] or filled  # a total is not the last reading
    if filled and place in FIRST + LAST:
        return [filled[0 if place in FIRST else -1]]
    if place in _PREVIOUS:
        return earlier[:1] or filled[-2:-1]
    if found := columns_at(columns_of(cells), column) or categories_like(columns_of(cells), column):
        return [cell for cell in cells if cell.column in found]
    plain = [cell for cell in cells if not cell.column]
    is_only_reading = len(plain) == (len(readings) if is_timed(column) else len(cells))
    return plain if is_only_reading or place in ("result", "value", *FIRST, *LAST) else []
