"""A grid's cells. Each row is one label's, or else each is one time's and the headings are the labels."""

import re
from collections import Counter
from functools import partial
from typing import NamedTuple

from tools.page.layout.grid import Column, Table, written
from tools.page.layout.headings import TIME_WORD, direction, distinct, grouped, moment_of, series
from tools.page.layout.levels import is_amount
from tools.page.layout.pieces import pieces_of
from tools.page.layout.records import Record
from tools.page.layout.values import Slot, aside, cells_of, label_of
from tools.page.ocr.tokens import PLOTTED, Found, Rect, Rules, Run, around, text_of
from tools.page.text.drugs import drug_in
from tools.page.text.ranges import role_of
from tools.page.text.signs import key_of, sign_of
from tools.page.text.times import is_date, time_of
from tools.page.text.units import split_label
from tools.page.text.vocabulary import FIELDS

_FIELDS = {key_of(name) for field in FIELDS for name in field.split(",")}
_PRICE = re.compile(r"(?i)(?:(?:line|net|ext\w*) )?(?:amount|amt|total|price|cost|charges?)(?: price)?")
_DOSE = re.compile(r"(?i)dos(?:e|age)")
_ASIDES = ("range", "low", "high", "flag", "method", "earlier")


class Grid(NamedTuple):
    columns: list[Column]
    key: int  # the column that names each row
    records: list[Record]
    rules: Rules


def role(heading: str) -> str | None:
    return role_of(split_label(heading)[0])


def timed_rows(grid: Grid) -> Table | None:
    """A table with a time or a date at the head of each row."""
    columns, key = grid.columns, grid.key
    stamps = [grouped([w for slot in r.slots[: key + 1] for w in written(slot)]) for r in grid.records]
    rows = [
        (record, " ".join(map(text_of, stamp))) for record, stamp in zip(grid.records, stamps, strict=True)
    ]
    totals = [(record, text) for record, text in rows if re.search(r"(?i)total", text)]
    rows = [row for row in rows if row not in totals and (re.search(r"\d", row[1]) or is_date(row[1]))]
    lead = next((w.text for w in reversed(columns[key].heading) if TIME_WORD.fullmatch(w.text)), "")
    dates, times = [], []
    for record, text in rows:
        date, _, time = (moment_of(text) or text).rpartition(" ")
        is_dated = time_of(time) and is_date(date)
        before = record.section if is_date(record.section) else "".join(dates[-1:])
        dates.append(date if is_dated else before)
        times.append(time if is_dated else text)
    names = series(times, lead) if len(rows) > 1 + (not lead) else None
    if not names:
        return None
    moments = [name or text for name, text in zip(names, times, strict=True)]
    named = [*zip(distinct(moments, dates), (record for record, _ in rows), strict=True)]
    sums = [(text, record) for record, text in totals if re.search(r"\d", text_of(sum(record.slots[1:], [])))]
    cells, used = (
        [],
        [word for _, record in named + sums for slot in record.slots[: key + 1] for word in slot],
    )
    for at, column in enumerate(columns):
        if at > key and column.heading:
            slots = [Slot(name, r.slots[at], r.place.under(column.span)) for name, r in named + sums]
            title, shared = split_label(text_of(column.title))
            own = _titled(cells_of(column.name, slots, shared), title)
            cells += own[: len(named)][:: direction(moments, dates)] + own[len(named) :]
            used += [word for slot in slots for word in slot.words]
    return Table(cells, used) if any(re.search(r"\d", cell.text) for cell in cells) else None


def _titled(cells: list[Found], title: str) -> list[Found]:
    return [cell._replace(label=f"{cell.label} ({title})") for cell in cells] if title else cells


def named_rows(grid: Grid) -> Table | None:
    """A table with a name at the head of each row: a chart, a laboratory's results, drugs or goods."""
    roles, times = _roles(grid), _times(grid)
    records = _spanned(grid, roles)
    if not times:
        records = _results(records, roles) if "result" in roles else _while_full(grid, records)
    labels = [_label(record, grid) for record in records]
    sections = {
        label: {r.section for r, own in zip(records, labels, strict=True) if own == label} for label in labels
    }
    cells, used = [], []
    for record, label in zip(records, labels, strict=True):
        if re.search(r"[^\W\d]", label) and (own := _cells(grid, record, label, roles, times)):
            cells += _titled(own, record.section if len(sections[label]) > 1 else "")
            used += [
                w for slot, kind in zip(record.slots, roles, strict=True) if kind != "stray" for w in slot
            ]
    valued = [cell.label for cell in cells if re.search(r"[\d+−]", cell.text) or not cell.legible]
    if times or "result" in roles:
        return Table(cells, used) if len(valued) > bool(times) else None
    is_form = 2 * sum(key_of(label) in _FIELDS for label in labels) >= len(labels)
    fewest = max(1 if "price" in roles else 2, 0.7 * len(set(labels)))
    return Table(cells, used) if len(set(valued)) >= fewest and not is_form else None


def _roles(grid: Grid) -> list[str | None]:
    """What each column holds, by its heading or else by the shape of its words."""
    roles: list[str | None] = []
    for at, column in enumerate(grid.columns):
        slots = [words for record in grid.records if (words := written(record.slots[at]))]
        shapes = Counter(" ".join(piece.shape for piece in pieces_of(words)) for words in slots)
        shape = max(shapes, key=shapes.__getitem__, default="")
        if at == grid.key or (at < grid.key and not column.heading):
            roles.append("name")
        elif column.heading:
            is_count = slots and all(re.fullmatch(r"[\d.,]+", text_of(words)) for words in slots)
            kind = role(column.name)
            roles.append(None if kind == "name" or (kind == "unit" and is_count) else kind)
        else:
            roles.append(shape if shape in ("unit", "flag", "range") else "stray")
    names = [column.name for column in grid.columns]
    if any(map(_DOSE.fullmatch, names)):  # a prescription's status and interval are no flag and range
        roles = [kind if kind in ("name", "unit", "stray") else None for kind in roles]
    prices = [at for at, name in enumerate(names) if _PRICE.fullmatch(split_label(name)[0]) and at > grid.key]
    if prices and any(
        re.search(r"\d[.,]\d\d\b", text_of(record.slots[prices[-1]])) for record in grid.records
    ):
        roles = ["price" if at == prices[-1] else kind for at, kind in enumerate(roles)]
    return roles


def _times(grid: Grid) -> dict[int, tuple[str, str]]:
    """The columns that stand for a time, in order of time, each with its name and any other heading."""
    columns = dict(list(enumerate(grid.columns))[grid.key + 1 :])
    levels = {at: (column.name, text_of(column.title)) for at, column in columns.items()}
    levels = {
        at: own[::-1] if moment_of(own[1]) and not re.search(r"\d", own[0]) else own
        for at, own in levels.items()
    }
    timely = [at for at, (name, _) in levels.items() if moment_of(name) or name.isdigit()]
    places = [at for at in levels if timely and timely[0] <= at <= timely[-1]]
    names = series([levels[at][0] for at in places], grid.columns[grid.key].name) if len(places) > 1 else None
    if not names:
        return {}
    known = {
        at: name or levels[at][0] for at, name in zip(places, names, strict=True) if name or levels[at][0]
    }
    titles = [levels[at][1] for at in known]
    dates = [title if is_date(title) else "" for title in titles]
    kinds = {bool(time_of(name)) for name in known.values()}
    stamps = {(name, date) for name, date in zip(known.values(), dates, strict=True) if moment_of(name)}
    if len(stamps) == 1 or (len(known) == len(kinds) == 2):
        return {}  # one day on several cards, or one moment's time and date
    moments, titles = list(known.values()), [""] * len(known) if any(dates) else titles
    named = zip(
        known, zip(moments if any(titles) else distinct(moments, dates), titles, strict=True), strict=True
    )
    return dict(list(named)[:: direction(moments, dates)])


def _spanned(grid: Grid, roles: list[str | None]) -> list[Record]:
    """A label or a group's name that spans several rows is each one's."""
    key, records = grid.key, grid.records
    if key and roles[key - 1] == "name":
        loose = (text_of(written(record.slots[key - 1])) or record.section for record in records)
        groups, labels = list(dict.fromkeys(filter(None, loose))), [text_of(r.slots[key]) for r in records]
        for at, record in enumerate(records):
            if labels.count(labels[at]) == len(groups):
                record.section = groups[labels[:at].count(labels[at])]
    if any(TIME_WORD.fullmatch(column.name) for column in grid.columns[key + 1 :]):
        named, x = [record for record in records if written(record.slots[key])], grid.columns[key].span.x
        for record in (record for record in records if record not in named):
            near = [r for r in named if not grid.rules.between_lines(r.place.y, record.place.y, x)]
            above = [r for r in near or named if r.place.y < record.place.y]
            record.slots[key] = next((owner.slots[key] for owner in above[-1:] or near), [])
    return records


def _results(records: list[Record], roles: list[str | None]) -> list[Record]:
    """A laboratory prints remarks between its results, and other tables and signatures under them."""
    kept, passed = [], 0
    for record in records:
        result, unit, limits = (_words(record, roles, kind) for kind in ("result", "unit", "range"))
        shapes = {piece.shape for piece in pieces_of(result or unit + limits)}
        is_worded = 0 < len(written(result)) <= 3 and len(unit) < 2 and len(limits) < 4
        is_line_of_words = sum(map(bool, record.slots)) > 3 and not re.search(
            r"\d", text_of(sum(record.slots, []))
        )
        if (shapes - {"words", "flag"} or (is_worded and not is_line_of_words)) and len(record.slots[0]) < 12:
            kept, passed = [*kept, record], 0
        elif (passed := passed + 1) > 2 or is_line_of_words:
            break
    return kept


def _words(record: Record, roles: list[str | None], *kinds: str) -> Run:
    return [word for own, kind in zip(record.slots, roles, strict=True) if kind in kinds for word in own]


def _while_full(grid: Grid, records: list[Record]) -> list[Record]:
    """With no times or results to go by, a table is known by three columns that are well filled."""
    headed = [at for at, column in enumerate(grid.columns) if column.heading or at == grid.key]
    least = 2 if any(_DOSE.fullmatch(column.name) for column in grid.columns) else max(3, len(headed) / 2)
    names = [column.name for column in grid.columns if column.heading]
    has_values = any(is_amount(name) and not re.fullmatch(r"(?:19|20)\d\d", name) for name in names)
    if least > 2 and (has_values or len(set(names)) < 2):
        return []
    for count, record in enumerate(records):
        is_total = re.search(r"(?i)total\b(?! \w)", text_of(record.slots[grid.key]))
        if is_total or sum(bool(written(record.slots[at])) for at in headed) < least:
            return records[:count]
    return records


def _label(record: Record, grid: Grid) -> str:
    """A bare number takes its heading: Bed 3."""
    text = re.sub(r"\.{2,}", "", text_of(written(record.slots[grid.key])))
    return f"{grid.columns[grid.key].name} {text}" if re.fullmatch(r"\d\d?", text) else text


def _cells(
    grid: Grid, record: Record, label: str, roles: list[str | None], times: dict[int, tuple[str, str]]
) -> list[Found]:
    """One row's cells: its result or its readings, and then what is said about them."""

    def slot(at: int, name: str) -> Slot:
        return Slot(name, record.slots[at], record.place.under(grid.columns[at].span))

    words_of = partial(_words, record, roles)
    unit = text_of(written(words_of("unit"))).strip("()[]")
    cells: list[Found] = []
    flag = written(words_of("flag"))
    if main := [at for at, kind in enumerate(roles) if kind in ("result", "price")]:
        result = slot(main[0], "")._replace(words=words_of("result", "price"))
        result, unit, flag = _result(result, unit, flag, written(words_of("range")))
        if len(result.words) > 1 and re.fullmatch(r"\([^\W\d]+\)", result.words[0].text):  # a long name's end
            label, result = f"{label} {result.words[0].text}", result._replace(words=result.words[1:])
        cells = cells_of(label, [result], unit or split_label(grid.columns[main[0]].name)[1])
    readings = cells_of(
        label, [slot(at, name) for at, (name, _) in times.items()], unit or _section_unit(record, label)
    )
    if sum(not cell.legible and not cell.text for cell in readings) > max(
        1, sum(bool(c.text) for c in readings)
    ):
        band = around(word for own in record.slots for word in own)
        readings = [
            _plotted(cell, band.under(grid.columns[at].span))
            for cell, at in zip(readings, times, strict=True)
        ]
    cells += [_titled([cell], title)[0] for cell, (_, title) in zip(readings, times.values(), strict=True)]
    first = cells[0] if cells else Found(label_of(label)[0], "", "", unit, record.place)
    others = [at for at, kind in enumerate(roles) if at not in times and kind in (None, *_ASIDES)]
    when = [at for at in others if grid.columns[at].name.lower() == "time"]
    if when and len(others) == 2 and not cells and (time := moment_of(text_of(record.slots[when[0]]))):
        return cells_of(label, [slot(at, time) for at in others if at not in when], unit)
    rest = []
    for at in others:
        name = grid.columns[at].name or str(roles[at]).title()
        words = flag if roles[at] == "flag" else _with_dashes(record.slots[at])
        if roles[at] and words:
            rest.append(aside(first, name, words))
        elif not (roles[at] and times):
            name, own_unit = split_label(name)
            [cell] = cells_of(
                label, [slot(at, name)._replace(words=[] if roles[at] else record.slots[at])], own_unit
            )
            rest.append(cell._replace(unit=(cell.unit or unit) if re.search(r"\d", cell.text) else ""))
    if flag and "flag" not in roles:
        rest.append(aside(first, "Flag", flag))
    if not any(_DOSE.fullmatch(cell.column) for cell in rest):
        return cells + rest
    return _unless_struck_out(rest + cells, written(record.slots[grid.key]))


def _result(slot: Slot, unit: str, flag: Run, limits: Run) -> tuple[Slot, str, Run]:
    """A number without the flag and the unit beside it. A unit may also follow the range."""
    pieces = pieces_of(slot.words)
    units = [piece.text.strip("()[]") for piece in pieces + pieces_of(limits) if piece.shape == "unit"]
    if not any(piece.shape in ("number", "open") for piece in pieces):
        return slot, unit, flag
    words = [word for piece in pieces if piece.shape not in ("unit", "flag") for word in piece.words]
    flag = flag or [word for piece in pieces if piece.shape == "flag" for word in piece.words]
    return slot._replace(words=words), unit or next(iter(units), ""), flag


def _with_dashes(words: Run) -> Run:
    return [word for piece in pieces_of(words) for word in piece.words] if written(words) != words else words


def _section_unit(record: Record, label: str) -> str:
    """Under "Infusions (mL/h)" that is each row's unit, though never a pulse's."""
    is_flow = drug_in(label) or sign_of(label) in (None, "urine", "intake")
    return split_label(record.section)[1] if is_flow else ""


def _plotted(cell: Found, band: Rect) -> Found:
    return cell._replace(text="", legible=False, why_not=PLOTTED, rect=band)


def _unless_struck_out(cells: list[Found], name: Run) -> list[Found]:
    is_struck = all(word.struck > 0.97 for word in name) and len(text_of(name)) > 4
    if not is_struck or any(re.search(r"(?i)stopped|discontinued|ceased", cell.text) for cell in cells):
        return cells
    kept = [cell for cell in cells if cell.column != "Status"]
    return [*kept, Found(cells[0].label, "Status", "stopped (struck out)", "", around(name))]
