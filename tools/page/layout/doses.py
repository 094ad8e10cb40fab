"""Drugs that take several lines each: a grid of the doses given, or a prescription with its directions."""

import re
from itertools import groupby, takewhile

from tools.page.layout.grid import Table, columns_of
from tools.page.layout.headings import NAMES, headings_in
from tools.page.layout.prose import prescribed
from tools.page.layout.records import Grid, Record, body_of, record_of
from tools.page.layout.values import cells_of
from tools.page.ocr.rows import joined_where, phrases_in
from tools.page.ocr.tokens import TICKED, Found, Run, around, is_legible, text_of, words_at, written
from tools.page.stages import Unread
from tools.page.text.times import is_date, time_of
from tools.page.text.units import amount_of, split_label

_DUE = re.compile(r"(?i)(?:\S+ )?(?:times?|due|hours?)(?: due)?")
_DIRECTIONS = re.compile(
    r"(?i)(?:sig|directions?|instructions?)\W*: |(?:take|inhale|inject|chew|- \w+ puffs?) "
)
_PRODUCT = re.compile(
    r"(?:Rx\W* )?(?:#?\d[.):] )?(?P<name>[A-Z][^\d:]{3,30} (?P<mass>\d[\d.,]* ?[a-zA-Z]+).*)"
)
_GOES_ON = r"[a-z]|(?i:disp|qty|quantity|supply|mitte|refill|repeat)"
_ORDER = {
    "Dose": r"((?:\d[\d.,/]*|one|two|half(?: an?)?)(?:(?:[- ]| to | or )(?:\d[\d./]*|two|half))? ?"
    r"(?:m?c?g|ml|units?|(?:tab|cap|puff|drop)\w*))\b",
    "Route": r"(by mouth|orally|po|subcut\w*|sc|im|iv|sl)\b",
    "Frequency": r"((?:once|twice|\w+ times|every|q ?\d+|daily|nightly|weekly|at (?:night|bedtime)|[bqt]id"
    r"|(?:as|when) (?:required|needed)|[bo]d|[qt]ds)\w*\b[^|]*?)(?= (?:for|x) ?\d|\.? \|)",
    "Duration": r"(?:for|x) ?(\d+ (?:day|week|month)s?)",
    "Quantity": r"(?:disp(?:ense)?|qty|quantity|supply|mitte)\W*(\d[^|:]*?)(?= \|| refill)",
    "Refills": r"(?:refills?|repeats?)\W*(\w+)",
}


def directed(rows: list[Run]) -> Table | None:
    """A product, and under or after it "Sig: Take 1 tablet by mouth twice daily", then what to dispense."""
    for at, first in enumerate(map(written, rows)):
        cut = next((i for i in range(2, len(first)) if _DIRECTIONS.match(text_of(first[i:]))), len(first))
        above, below = first[:cut], list(filter(None, [first[cut:], *map(written, rows[at + 1 : at + 5])]))
        product = _PRODUCT.fullmatch(text_of(above).rstrip(" -–,:"))
        if not (product and below and _DIRECTIONS.match(text_of(below[0]))):
            continue
        lines = below[:1] + list(takewhile(lambda line: re.match(_GOES_ON, text_of(line)), below[1:]))
        words, cells = sum(lines, []), []
        text = "".join(f"{text_of(phrase)} | " for phrase in phrases_in(lines))
        for part, shape in _ORDER.items():
            if found := re.search(rf"(?i)(?<![\w.]){shape}", text):
                said = found[1]
                if re.match(r"(?i)(?:1|one) (?:tab|cap)", said) and part == "Dose" and "/" not in product[0]:
                    said = product["mass"]
                own = words_at(words, *(len(text[:end].replace("| ", "")) for end in found.span(1)))
                cells.append(Found(product["name"], part, *amount_of(said), around(own), is_legible(own)))
        if re.search(r"(?i)\b(?:then|increas|reduc|taper)", text):  # no one dose stands for it
            cells = [Found(product["name"], "Dose", text_of(words), "", around(words), is_legible(words))]
        if cells and cells[0].column == "Dose":
            return Table(cells, above + words)
    return None


def administered(unread: Unread) -> Table | None:
    """Each drug has a line for each time that it is due, and each day a column."""
    for index, row in enumerate(unread.rows):
        headings = headings_in(written(row))
        if not (headings and NAMES.match(text_of(headings[0]))):
            continue
        body = list(filter(written, body_of(unread.rows[index + 1 :], headings, 9)))
        columns = columns_of(headings, body, unread.rules)
        due = next((at for at, column in enumerate(columns) if is_date(column.name)), 0) - 1
        if due < 1 or not _DUE.fullmatch(columns[due].name):
            continue
        drugs = _drugs(Grid(columns, 0, [record_of(line, columns, 0) for line in body], unread.rules), due)
        if cells := [cell for drug in drugs for cell in _doses(drug, due)]:
            return Table(
                cells, row + [word for d in drugs for one in d.records for word in sum(one.slots, [])]
            )
    return None


def _drugs(grid: Grid, due: int) -> list[Grid]:
    """The lines of each. With no rules to part them, a drug's name must be level with its first time."""
    x, timed = grid.columns[0].span.x, [line for line in grid.records if time_of(line.texts[due])]
    is_ruled = timed and grid.rules.between_lines(timed[0].place.y, timed[-1].place.y, x)

    def goes_on(above: list[Record], below: list[Record]) -> bool:
        if is_ruled:
            return not grid.rules.between_lines(above[-1].place.y, below[0].place.y, x)
        return not (below[0].texts[0][:1].isalpha() and below[0].texts[1])

    drugs = joined_where(goes_on, ([line] for line in grid.records))
    clocks = [[time_of(one.texts[due]) or "" for one in lines if one in timed] for lines in drugs]
    if not is_ruled and any(times != sorted(set(times)) for times in clocks):
        return []
    return [grid._replace(records=lines) for lines, times in zip(drugs, clocks, strict=True) if times]


def _doses(drug: Grid, due: int) -> list[Found]:
    """Its order, its times, and each day's entries: "08:00 Given, 20:00 Refused"."""
    slots: list[Run] = [
        sum(column, []) for column in zip(*(line.slots for line in drug.records), strict=True)
    ]
    whole = Record(slots, around(sum(slots, [])))
    times = {line.place.y: time for line in drug.records if (time := time_of(line.texts[due]))}
    order = prescribed([slots[0]]) if due == 1 else None  # the directions stand under the name
    cells, label = (order.cells, order.cells[0].label) if order else ([], whole.texts[0])
    for at, column in enumerate(drug.columns[1:] if label else (), 1):
        [cell] = cells_of("", [drug.slot(whole, at, column.name)], split_label(column.name)[1])
        if at == due:
            cell = cell._replace(text=", ".join(times.values()), unit="", legible=is_legible(slots[at]))
        elif is_date(column.name):
            entries = groupby(slots[at], lambda word: min(times, key=lambda y: abs(y - word.rect.y)))
            said = [f"{times[level]} {text_of(words)}" for level, words in entries]
            cell = cell._replace(text=", ".join(said).replace(TICKED, "ticked"), unit="")
        cells.append(cell._replace(label=label))
    return cells
