"""Turns what a model wrote in crop[...] or row[...] into cells of the page."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tools.page.content import Cell, Page, columns_of
from tools.page.lookup.labels import (
    aliased_in,
    is_near,
    labels_for,
    labels_shortening,
    named_in,
    rank_labels,
    signs_on,
    stems_in,
)
from tools.page.lookup.medicines import doses_noted, infusion_named, medicines_on
from tools.page.stages import Lookup
from tools.page.text.drugs import drug_in, generics_in
from tools.page.text.meaning import similarities
from tools.page.text.ranges import is_aside, role_of
from tools.page.text.signs import key_of, keys_in, sign_of, terms_of
from tools.page.text.times import MONTH, NTH_DAY, YEAR, column_at, columns_at, is_date, is_timed, times_in
from tools.page.text.totals import asks_for_total, items_on, totals_on
from tools.page.text.vocabulary import HALF_OF, LIKE_FIELDS, PANELS, SAME_FIELDS, STAND_INS

_FIRST = ("first", "earliest", "start", "initial")
ENDS = (*_FIRST, "last", "latest", "end", "final", "now", "most recent", "current")
_PREVIOUS = ("previous", "prior", "before last")
_IN_FULL = {"qty": "quantity", "rate": "unit price", "freq": "frequency"}  # of headings
QUANTITY = r"(?i:qty|quantity)"
UNIT_PRICE = r"(?i:unit (?:price|cost)|(?:price )?each)"
_OF_EACH = rf"{UNIT_PRICE}|(?i:(?:u[./ ]*)?price|u/p|rate|mrp)"  # as a heading
_PAID = re.compile(r"(?i)(?:the )?(?:amount )?(?:paid|spent|owed|bill)(?: amount)?")
_CLOSE_IN_MEANING = 0.55
_OF_A_KIND = 0.65  # two words, as cheddar is to cheese
_NOT_OF_A_PANEL = keys_in("the a all of from result value reading panel sample taken s")
_PANEL_OF = {key_of(name): names for names in PANELS for name in names.split(",")}
_OF_A_NAME = (r"(?:first |given |fore)names?", r"(?:last |family |sur)name")
_ORDINALS = ("first|1st", "second|2nd", "third|3rd", "fourth|4th")
_CENTURY = r"(?<!\d)(?:19|20)(?=\d\d(?!\d))"


class Wanted(NamedTuple):
    label: str  # in the model's words; empty for a bare time
    column: str


def wanted_in(argument: str, page: Page) -> Wanted:
    text = re.sub(r"(?i)^(?:label|region|row|name)\s*[=:]\s*", "", " ".join(argument.split()))
    text, columns = text.strip("\"'`<> "), columns_of(page.cells)
    if any(text.casefold() == label.casefold() for label in page.labels):
        return Wanted(text, "")
    if text in columns or (is_date(text) and column_at(columns, text)):
        return Wanted("", text)
    bar = re.fullmatch(rf"(.*?)(?: (?:at|in|for) )?(\S+),? ({YEAR.pattern})", text)
    if bar and bar[3] in page.labels and column_at(columns, bar[2]):  # each year is a series
        return Wanted(f"{bar[1].strip()} {bar[3]}".strip(), bar[2])
    if parts := re.fullmatch(r"(?i)(?:(.*) )?(?:at|@) (.+)|(.+?) ?@ ?(.+)", text):
        label, column = (parts[1] or parts[3] or "").strip("\"', "), (parts[2] or parts[4]).strip("\"' ")
        if YEAR.fullmatch(column) and not re.search(r"\d", "".join(columns)):
            for named in categories_like(columns, label):  # a bar's name, and the year of the whole chart
                return Wanted("", named)
        bracketed = {key_of(other.partition("(")[2]) for other in page.labels}
        is_qualifier = key_of(column) in bracketed and not column_at(columns, column)
        return Wanted(f"{label} {column}", "") if label and is_qualifier else Wanted(label, column)
    for time in times_in(text)[:1]:
        label = re.sub(r"(?i)\b(?:column|row|time|for|on)\b", "", text[: time.start] + text[time.end :])
        label = re.sub(r"(?i)^the\b", "", " ".join(label.split()))
        return Wanted(label.strip("\"',:()- "), text[time.start : time.end])
    if parts := re.fullmatch(r"(.+?)(?:, ?| on | in | for )(.+)", text):
        column = parts[2].strip("\"' ")
        if (
            column.lower() in ENDS
            or column_at(columns, column)
            or is_date(column)
            or NTH_DAY.fullmatch(column)
        ):
            return Wanted(parts[1].strip("\"' "), column)
    if now := re.fullmatch(r"(?i)(.+?) (?:right )?now", text):
        return Wanted(now[1], "now")
    if place := re.search(r"(?i)(?:^|\bthe )(first|earliest|last|latest|most recent|previous) ", text):
        rest = text[: place.start()] + text[place.end() :]
        if sign_of(rest) or drug_in(rest) or panel_named(page, rest):
            return Wanted(rest, place[1])
    return _label_and_heading(text, page) or Wanted(text, "")


def _label_and_heading(text: str, page: Page) -> Wanted | None:
    """A column named with no "at": "Sodium flag", or "Bed 3 HR" where each bed is a row."""
    for column in [column for column in columns_of(page.cells) if not is_timed(column)]:
        heading = "|".join(map(re.escape, {column, _IN_FULL.get(column.lower(), column)}))
        rest, count = re.subn(rf"(?i)(?<!\w)(?:{heading})(?!\w)(?: (?:of|for|in)\b)?", "", text)
        named = cells_named(page, rest.strip(", ")) if count and not drug_in(text) else []
        if any(cell.column == column for cell in named) and key_of(text) not in map(key_of, page.labels):
            return Wanted(rest.strip(", "), column)
    for heading, column in ((QUANTITY, "quantity"), (UNIT_PRICE, "unit price"), ("(?i:price|cost)", "")):
        asked = None if label_spelt(page, text) else re.fullmatch(rf"{heading} of (.+)|(.+) {heading}", text)
        goods = look_up(page, name := asked[1] or asked[2]) if asked and not drug_in(text) else []
        if goods and goods[0].label in [item.label for item in items_on(page)]:
            return Wanted(name, column)
    return None


def cells_named(page: Page, name: str) -> list[Cell]:
    """The cells under the label that `name` stands for, or none."""
    stems, asks = stems_in(name), asks_for_total(name) or _PAID.fullmatch(name)
    goods = [item.label for item in items_on(page) if stems and stems <= stems_in(item.label)]
    if asks and not goods and (totals := totals_on(page)):  # "coffee total" is the coffee's
        own = [cell for cell in page.row(label_spelt(page, name) or "") if key_of(name) != "total"]
        alike = [cell for cell in totals if cell.text in [other.text for other in own]]
        return (own if stems else alike) or totals  # "total amount" is any total
    if label := label_spelt(page, name):
        return page.row(label)
    for asked, printed in (*zip(SAME_FIELDS, SAME_FIELDS, strict=True), *STAND_INS.items()):
        fields = page.cells if re.fullmatch(asked, name, re.IGNORECASE) else []
        if cells := [cell for cell in fields if re.fullmatch(printed, cell.label, re.IGNORECASE)]:
            return cells
    halves = [c for part in _OF_A_NAME for c in page.cells if re.fullmatch(part, c.label, re.IGNORECASE)]
    if len(halves) == 2 and re.fullmatch(SAME_FIELDS[0], name, re.IGNORECASE):
        return [halves[0].joined(" ", halves[1], label="Name")]
    if infusion := infusion_named(page, name):
        return [cell for cell in infusion if cell.label == infusion[0].label]
    if (noted := doses_noted(page, name)) or infusion is not None:
        return noted
    for mention in aliased_in(page, name):
        if (mention.end - mention.start) * 2 >= len(name) or not sign_of(name):
            return page.row(mention.label)
    if key_of(name) == "co2" and labels_for(page, "paco2"):  # on a blood gas it is no bicarbonate
        return _cells_of_sign(page, "paco2", name)
    # A dialyser's AP is the arterial pressure that is meant, but it is no arterial pH.
    if sign_of(name) in (None, "bp") and len(short := labels_shortening(page, name)) == 1:
        return page.row(short[0])
    if sign := sign_of(name):
        return _cells_of_sign(page, sign, name)
    for mention in sorted(named_in(page, name), key=lambda mention: -mention.score):
        if mention.on_page and mention.score >= 0.7 and (mention.end - mention.start) * 2 >= len(name):
            return page.row(mention.label)
    words = generics_in(name)
    fuller = [label for label in page.labels if words and words <= generics_in(label)] or goods
    return page.row(min(fuller, key=len)) if fuller else []


def label_spelt(page: Page, name: str) -> str | None:
    """The label that is the name itself, but for its spelling or the order of its words."""
    ways = [same for same in (str, key_of, keys_in) if same(name)]
    return next((label for same in ways for label in page.labels if same(label) == same(name)), None)


def cells_like(page: Page, name: str) -> list[Cell]:
    """The cells of a label that is close in meaning. One known sign never stands in for another."""
    if sign_of(name) or drug_in(name) or panel_named(page, name) is not None:
        return []
    for label, closeness in rank_labels(page, name)[:1]:
        ours, theirs = (keys_in(text) for text in (name, label))
        is_measure = sign_of(label) or any(cell.unit and cell.column for cell in page.row(label))
        is_sibling = ours & theirs and ours - theirs and theirs - ours  # blood culture, blood pressure
        if closeness >= _CLOSE_IN_MEANING and not (is_measure and is_sibling):
            return page.row(label)
    return []


def cells_of_a_bill(page: Page, name: str) -> list[Cell]:
    """A till shortens its goods' names, and a shopper calls them by their kind."""
    words = stems_in(re.sub(r"^\w+ of ", "", name))  # tins of tomatoes
    if not (words and totals_on(page)):
        return []
    for names in (names for names in LIKE_FIELDS if re.search(names, name)):
        return [cell for cell in page.cells if re.search(names, cell.label) and not cell.column]
    goods = {item: stems_in(item) for item in (cell.label for cell in items_on(page))}
    near = [item for item in goods if all(any(is_near(w, own) for own in goods[item]) for w in words)]
    near = near or [item for item in goods if max(similarities(name, [*goods[item], item])) >= _OF_A_KIND]
    return [cell for item in near for cell in page.row(item)]


def cells_of_lone_series(page: Page, name: str) -> list[Cell]:
    """A chart of one series seldom calls it what the asker does."""
    series = [cell for cell in page.cells if cell.column]
    labels = {cell.label for cell in series}
    is_clinical = any(sign_of(text) or drug_in(text) for text in (name, *labels)) or medicines_on(page)
    is_chart = len(series) > 1 and not any(is_timed(c.column) or is_aside(c.column) for c in series)
    is_its_name = columns_at(columns_of(series), name) or categories_like(columns_of(series), name)
    return series if len(labels) == 1 and is_chart and not (is_clinical or is_its_name) else []


LOOKUPS: tuple[Lookup, ...] = (cells_named, cells_of_a_bill, cells_like, cells_of_lone_series)


def look_up(page: Page, name: str, lookups: Sequence[Lookup] = LOOKUPS) -> list[Cell]:
    return next(filter(None, (lookup(page, name) for lookup in lookups)), [])


def _cells_of_sign(page: Page, sign: str, name: str) -> list[Cell]:
    for label in labels_for(page, sign, name)[:1]:
        is_half = signs_on(page)[label] == HALF_OF.get(sign)
        return [_half(cell, sign) if is_half else cell for cell in page.row(label)]
    if sign == "bp" and (upper := labels_for(page, "sbp")):
        lower = {cell.column: cell for label in labels_for(page, "dbp")[:1] for cell in page.row(label)}
        return [_pressure(cell, lower.get(cell.column)) for cell in page.row(upper[0])]
    whole = (m for m in named_in(page, name) if m.on_page and m.end - m.start == len(name))
    return next((page.row(mention.label) for mention in whole), [])


def _half(cell: Cell, sign: str) -> Cell:
    name, half = ("Systolic", r"\1") if sign in ("sbp", "pa_systolic") else ("Diastolic", r"\2")
    text = re.sub(r"^(\d+)/(\d+).*", half, cell.text)
    return cell.model_copy(update={"label": f"{name} {cell.label}", "text": text})


def _pressure(upper: Cell, lower: Cell | None) -> Cell:
    if lower is None or not (upper.text and lower.text):
        return upper
    was = "/".join(cell.corrected_from or cell.text for cell in (upper, lower))
    is_corrected = upper.corrected_from is not None or lower.corrected_from is not None
    return upper.joined("/", lower, label="BP", corrected_from=was if is_corrected else None)


def cells_at(cells: list[Cell], column: str) -> list[Cell]:
    """Those of one label's cells that stand in a column, named in any spelling or as first or last."""
    if column and not is_timed(column) and (headed := [cell for cell in cells if cell.column == column]):
        return headed  # "Start time" is not the first reading
    place = re.sub(r"^the | (?:reading|time|value)$", "", column.lower())
    readings = [cell for cell in cells if not is_aside(cell.column)]
    filled = [cell for cell in readings if cell.column and (cell.text or not cell.legible)]
    earlier = [cell for cell in cells if role_of(cell.column) == "earlier" and cell.text]
    if earlier and place in _FIRST:
        return earlier[-1:]
    filled = [cell for cell in filled if is_timed(cell.column)] or filled  # a total is not the last reading
    if filled and place in ENDS:
        return [filled[0 if place in _FIRST else -1]]
    if place in _PREVIOUS:
        return earlier[:1] or filled[-2:-1]
    if found := columns_at(columns_of(cells), column) or categories_like(columns_of(cells), column):
        return [cell for cell in cells if cell.column in found]
    for asked, heading in ((QUANTITY, QUANTITY), (UNIT_PRICE, _OF_EACH)):
        if re.fullmatch(asked, place):  # never the line's amount
            return [cell for cell in cells if re.fullmatch(heading, cell.column)]
    plain = [cell for cell in cells if not cell.column]
    is_only_reading = len(plain) == (len(readings) if is_timed(column) else len(cells))
    return plain if is_only_reading or place in ("result", "value", *ENDS) else []


def panel_named(page: Page, name: str) -> list[Cell] | None:
    """The members' cells. None if the name is no panel's."""
    key = "".join(term.text for term in terms_of(name) if term.text not in _NOT_OF_A_PANEL)
    cells = [cell for cell in page.cells if (cell.text or not cell.legible) and not is_aside(cell.column)]
    if key in ("infusion", "drip"):
        return [cell for cell in cells if drug_in(cell.label)]
    if key not in _PANEL_OF:
        return None
    own, _, shared = (part.split() for part in PANELS[_PANEL_OF[key]].partition("|"))
    signs = {label: sign or drug_in(label) for label, sign in signs_on(page).items()}
    columns = {cell.column for cell in cells if signs[cell.label] in own}
    return [cell for cell in cells if signs[cell.label] in own + shared and cell.column in columns]


def categories_like(columns: list[str], name: str) -> list[str]:
    """The one column that shortens `name`: '19 for 2019, Q3 for the third quarter, UK. Or none."""
    if not name or any(":" in column and is_timed(column) for column in columns):
        return []
    if not any(re.search(r"\d", column) for column in columns):  # the year is then the whole chart's
        name = re.sub(rf"(?:,| in| as of| for)? {_CENTURY}\d\d$", "", name)
    alike = [column for column in columns if _is_same_category(column, name)]
    return alike if len(alike) == 1 else []


def _is_same_category(one: str, other: str) -> bool:
    years = [re.findall(rf"{_CENTURY}\d\d", text)[:1] for text in (one, other)]
    if all(years) and years[0] != years[1]:
        return False
    pieces = re.split(r' ?[<>"|]', one)  # what recognition puts for a letter that it could not make out
    if len(pieces) == 2 and re.fullmatch(" ?.".join(map(re.escape, pieces)), other, re.IGNORECASE):
        return pieces[0][-1:].isalpha() and pieces[1][:1].isalpha()
    is_alike = _category_key(one) == _category_key(other) != ""
    if re.fullmatch(r"[^\W\d]{3,}(?: [^\W\d]{3,})*", other) and (words := stems_in(other)):  # ortho, paeds
        is_alike |= all(re.search(rf"\b{word}(?:\w{{3,}})?\b", " ".join(stems_in(one))) for word in words)
    return is_alike or _abbreviates(one, other) or _abbreviates(other, one)


def _category_key(name: str) -> str:
    name = name.lower()
    for number, ordinal in enumerate(_ORDINALS, 1):
        name = re.sub(rf"\b(?:{ordinal}) (q|h)(?:uarter|alf)\b", rf"\g<1>{number}", name)
    name = re.sub(rf"\b{MONTH}\b", lambda month: month[0][:3], name)
    return re.sub(r"\b(?:the|of|in)\b|[\W_]", "", re.sub(_CENTURY, "", name))


def _abbreviates(short: str, long: str) -> bool:
    initials = "".join(re.findall(r"\b[A-Z]", long))
    return len(initials) > 1 and re.sub(r"^the |\.", "", short) == initials
