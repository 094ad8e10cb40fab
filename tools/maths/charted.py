"""Turns cells into readings."""

import re
from dataclasses import replace
from decimal import Decimal

from tools.maths.compound_units import WRITTEN_UNIT, powers_of, spelt
from tools.maths.numbers import NUMBER, read_number
from tools.maths.readings import Reading, Row
from tools.maths.units import plain, quantities_in
from tools.page.content import Cell, Page, columns_of
from tools.page.lookup.limits import ends_of
from tools.page.lookup.medicines import times_a_day
from tools.page.lookup.series import Series, elapsed, hours_covered
from tools.page.lookup.telling import number_in, with_unit
from tools.page.text.drugs import drug_in
from tools.page.text.ranges import role_of
from tools.page.text.signs import key_of, sign_of
from tools.page.text.times import is_timed, minutes, time_of
from tools.page.text.totals import items_on

BILL_HEADING = re.compile(r"(?i)qty|quantity|(?:unit )?(?:price|cost)|rate|each")
_NOTHING = r"off|nil|none|stopped|paused|(?:room )?air|r/?a|npo|nbm"
_AMOUNT = rf"(?P<number>{NUMBER}) ?(?P<unit>{WRITTEN_UNIT}|%)"
_AMOUNT += r"(?: ?(?:/|in|per) ?24 ?h\w*)?"
_AND_WORDS = re.compile(rf"(?i)(?!\S+ in\b){_AMOUNT}[,;]? (?![(/]|per\b)\D+")  # 2500 mL /24 h, all routes
_IN_A_VOLUME = rf"(?P<number>{NUMBER}) ?(?P<unit>[^\W\d]+) ?(?:/|in) ?(?P<volume>{NUMBER})? ?m[l1]s?\b.*"


def reading_of(cell: Cell) -> Reading:
    """A word, unless it holds one amount: 92 kg, 128/82, 5 ft 10 in, 4 mg in 50 mL, BD."""
    printed = with_unit(cell)
    word = Reading(Decimal(0), time=_time(cell), cells=(cell,), text=printed, is_word=True)
    amount = _amount_in(cell, plain(printed))
    if amount is None:
        return replace(word, text=cell.text)
    number, unit = amount
    if sign_of(cell.label) == "fio2" and not unit and number > 1:
        unit = "%"
    is_as_printed = number_in(cell) is not None and unit == _tidy(cell.unit)
    is_as_printed |= is_qualified(cell) and not _is_a_frequency(cell)
    return replace(word, number=number, unit=unit, text=printed * is_as_printed, is_word=False)


def is_qualified(cell: Cell) -> bool:
    """Whether it says more than the amount that is taken from it: words after it, or "as required"."""
    if _is_a_frequency(cell):
        return bool(re.search(r"(?i)\d ?(?:-|to) ?\d+[- ]?h|prn|sos|as (?:required|needed)", cell.text))
    return not is_timed(cell.column) and bool(_AND_WORDS.fullmatch(plain(cell.text)))


def texts_on(page: Page) -> list[str]:
    return [*(cell.text for cell in page.cells), *columns_of(page.cells)]


def column_named(page: Page, name: str) -> Row:
    """A table's column as a row, with each reading placed by its label. A bill's amounts have no heading."""
    key = key_of(name).replace("quantity", "qty")
    if any(key_of(label) == key_of(name) for label in page.labels):
        return []
    is_goods = re.fullmatch(r"(?i)(?:the )?(?:items|goods|prices|amounts?)", name)
    goods = {cell.label for cell in items_on(page)} if is_goods else set()
    headed = [c for c in page.cells if key_of(c.column).replace("quantity", "qty") == key != ""]
    cells = [cell for cell in page.cells if cell.label in goods and not cell.column]
    cells = cells or [cell for cell in headed if not (is_timed(cell.column) or role_of(cell.column))]
    cells = [cell for cell in cells if cell.text and not re.search(r"(?i)total|^all$", cell.label)]
    return [replace(reading_of(cell), time=cell.label) for cell in cells] if cells[1:] else []


def earlier_results(page: Page, label: str) -> tuple[Reading, ...]:
    """The numbers that a report prints beside a test's latest result, oldest first."""
    cells = [cell for cell in reversed(page.row(label)) if cell.text and role_of(cell.column) == "earlier"]
    return tuple(item for item in map(reading_of, cells) if not item.is_word)


def limit_of(cell: Cell) -> Reading:
    """A range or a target. A bare number is only that number."""
    if not (ends := ends_of(cell.text)):
        return replace(reading_of(cell), time="")
    only = [end for end in ends if end is not None]
    number = only[0] if len(only) == 1 else Decimal(0)
    return Reading(number, _tidy(cell.unit), cells=(cell,), text=with_unit(cell), limits=ends)


def readings_of(series: Series, *, words: bool = False) -> tuple[Row, list[str]]:
    """Its numbers, and the columns where something else is written. With no numbers, its words."""
    columns = [cell.column for cell in series.whole]
    hours, clock = hours_covered(series.whole), dict(zip(columns, elapsed(columns), strict=False))
    written = [cell for cell in series.cells if cell.text]
    row = [replace(reading_of(c), hours=hours.get(c.column), minute=clock.get(c.column)) for c in written]
    charted = [cell for cell in series.whole if cell.text]
    if words or sum(number_in(cell) is not None for cell in charted) * 3 <= len(charted):
        if words or any(item.is_word for item in row):
            row = [replace(item, text=item.cells[0].text, is_word=True) for item in row]
    else:
        unit = next((item.unit for item in row if not item.is_word), "")
        row = [_as_amount(item, unit) for item in row]
        row = [item for item in row if not item.is_word]
    read = {item.cells[0].column for item in row}
    return row, [c.column for c in series.cells if (c.text or not c.legible) and c.column not in read]


def _as_amount(item: Reading, unit: str) -> Reading:
    """A pump that is off runs at nothing, and urine or an hourly balance is in mL."""
    is_off = item.is_word and re.fullmatch(_NOTHING, item.text, re.IGNORECASE)
    if is_off and unit != "%" and sign_of(item.cells[0].label) not in ("hr", "rr", "bp", "spo2", "temp"):
        item = replace(item, unit=unit, text="", is_word=False)
    label = item.cells[0].label
    is_fluid = sign_of(label) == "urine" or (item.minute is not None and "balance" in label.lower())
    return replace(item, unit="mL", text="") if is_fluid and not (item.is_word or item.unit) else item


def _amount_in(cell: Cell, printed: str) -> tuple[Decimal, str] | None:
    is_strength = not is_timed(cell.column) and (
        drug_in(cell.label) or re.search("(?i)strength|conc", cell.name)
    )
    if is_strength and (share := re.fullmatch(rf"({NUMBER}) ?%", printed)):
        return read_number(share[1]) * 10, "mg/mL"  # grams in 100 mL
    if re.search(r"(?i)\btime\b| at$", cell.label) and re.fullmatch(r"\d{4}", printed) and time_of(printed):
        return None
    if (number := number_in(cell)) is not None:
        in_label = re.search(rf"(?i)[ (](?=\w+/)(?!s/d)({WRITTEN_UNIT})\)?$", cell.label)
        return Decimal(f"{number:.12g}"), _tidy(cell.unit or (in_label[1] if in_label else ""))
    if _is_a_frequency(cell) and (doses := _frequency(printed)):
        return doses
    if mixed := re.fullmatch(_IN_A_VOLUME, printed, re.IGNORECASE):
        volume = read_number(mixed["volume"] or "1")
        return (read_number(mixed["number"]) / volume, _tidy(f"{mixed['unit']}/mL")) if volume else None
    amount = re.fullmatch(rf"{_AMOUNT}(?: \(.*\))?", printed, re.IGNORECASE)
    if amount := amount or (_AND_WORDS.fullmatch(printed) if is_qualified(cell) else None):
        return read_number(amount["number"]), _tidy(amount["unit"])
    if scores := re.fullmatch(r"E([1-4]) ?V([1-5]) ?M([1-6])", printed):  # a Glasgow coma score
        return sum(map(Decimal, scores.groups()), Decimal(0)), ""
    if clock := time_of(cell.text):
        return None if re.search("(?i)[:apn]", cell.text) else (Decimal(minutes(clock)), "min")
    found = quantities_in(printed)
    is_whole = len(found) == 1 and (found[0].start, found[0].end) == (0, len(printed))
    return (found[0].number, found[0].unit) if is_whole else None


def _is_a_frequency(cell: Cell) -> bool:
    return bool(re.match("(?i)freq|schedule|how often", cell.column))


def _frequency(printed: str) -> tuple[Decimal, str] | None:
    """Of "4-6 hourly", the most often. 1-0-1 is morning and night."""
    if re.fullmatch(r"[0-4](?:-[0-4]){2,3}", printed):
        return sum(map(Decimal, printed.split("-")), Decimal(0)), "/day"
    weekly = re.fullmatch(r"(?i)(?:(once|twice|thrice|\w+ times) (?:an? |per )?)?week(?:ly)?", printed)
    often = re.sub(r"(?i)(?<=\d) ?(?:-|to) ?\d+(?=[- ]?h)", "", printed)
    doses = times_a_day((weekly[1] or "once") if weekly else often)
    return (doses, "/week" if weekly else "/day") if doses else None


def _tidy(unit: str) -> str:
    return spelt(powers_of(unit))


def _time(cell: Cell) -> str:
    return is_timed(cell.column) and time_of(cell.column) or cell.column
