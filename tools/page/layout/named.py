"""A grid with a name at the head of each row: a chart, a laboratory's results, drugs or goods."""

import re
from collections import Counter

from tools.page.layout.grid import Table, written
from tools.page.layout.headings import role
from tools.page.layout.levels import is_amount
from tools.page.layout.pieces import pieces_of
from tools.page.layout.records import Grid, Record
from tools.page.layout.row import DOSE, Row
from tools.page.layout.timed import timed_columns
from tools.page.layout.values import Slot, cells_of, titled
from tools.page.ocr.tokens import text_of
from tools.page.text.signs import is_field, sign_of
from tools.page.text.times import time_of
from tools.page.text.units import split_label

_PRICE = re.compile(r"(?i)(?:(?:line|net|ext\w*) )?(?:amount|amt|total|price|cost|charges?)(?: price)?")


def named_rows(grid: Grid) -> Table | None:
    roles, times = _roles(grid), timed_columns(grid)
    _share_spanning_labels(grid, roles)
    rows = [Row(grid, record, roles, times) for record in grid.records]
    is_known = times or "result" in roles
    if not times:
        rows = _results(rows) if is_known else _while_full(grid, rows)
    cells, used = [], []
    for row in (row for row in rows if re.search(r"[^\W\d]", row.label)):
        is_twice = any(
            other.label == row.label and other.record.section != row.record.section for other in rows
        )
        cells += [titled(cell, row.record.section if is_twice else "") for cell in row.cells()]
        used += row.words(*set(roles) - {"stray"})
    valued = [cell.label for cell in cells if re.search(r"[\d+−]", cell.text) or not cell.legible]
    if is_known:
        return Table(cells, used) if len(valued) > bool(times) else None
    is_form = 2 * sum(is_field(row.label) for row in rows) >= len(rows)
    fewest = max(1 if "price" in roles else 2, 0.7 * len({row.label for row in rows}))
    return Table(cells, used) if len(set(valued)) >= fewest and not is_form else None


def lone_row(grid: Grid) -> Table | None:
    """Headings over one row of values, each of which is a field."""
    is_headed = len(grid.columns) > 2 and all(c.heading and not is_amount(c.name) for c in grid.columns)
    if not (is_headed and grid.records) or any(record.has_digits for record in grid.records[1:2]):
        return None
    filled = {column: written(slot) for column, slot in zip(grid.columns, grid.records[0].slots, strict=True)}
    texts = [text_of(words) for words in filled.values() if words]
    has_labels = any(is_field(text) or text.endswith(":") or (text[1:] and sign_of(text)) for text in texts)
    if has_labels or 2 * sum(map(is_amount, texts)) <= len(texts):
        return None
    cells = [cells_of(c.name, [Slot("", words, c.span)])[0] for c, words in filled.items() if words]
    return Table(cells, sum(filled.values(), []))


def _roles(grid: Grid) -> list[str]:
    """What each column holds, by its heading or else by the shape of its words."""
    roles = []
    for at, column in enumerate(grid.columns):
        slots = [words for record in grid.records if (words := written(record.slots[at]))]
        kind: str = role(column.name) or "other"
        if at == grid.key or (at < grid.key and not column.heading):
            kind = "name"
        elif not column.heading:
            shapes = Counter(" ".join(piece.shape for piece in pieces_of(words)) for words in slots)
            shape = max(shapes, key=shapes.__getitem__, default="")
            kind = shape if shape in ("unit", "flag", "range") else "stray"
        elif kind == "unit":
            kind = "other" if slots and all(re.fullmatch(r"[\d.,]+", text_of(s)) for s in slots) else kind
        elif kind == "name" or any(DOSE.fullmatch(other.name) for other in grid.columns):
            kind = "other"  # a prescription's status and interval are no flag and range
        roles.append(kind)
    prices = [
        at for at, c in enumerate(grid.columns) if at > grid.key and _PRICE.fullmatch(split_label(c.name)[0])
    ]
    for at in prices[-1:]:
        if any(re.search(r"\d[.,]\d\d\b", text_of(record.slots[at])) for record in grid.records):
            roles[at] = "price"
    return roles


def _share_spanning_labels(grid: Grid, roles: list[str]) -> None:
    """A group's name, or a label, that spans several rows is each one's."""
    key, records = grid.key, grid.records
    if key and roles[key - 1] == "name":
        loose = (text_of(written(record.slots[key - 1])) or record.section for record in records)
        groups, labels = list(dict.fromkeys(filter(None, loose))), [text_of(r.slots[key]) for r in records]
        for at, record in enumerate(records):
            if labels.count(labels[at]) == len(groups):
                record.section = groups[labels[:at].count(labels[at])]
    named, x = [record for record in records if written(record.slots[key])], grid.columns[key].span.x
    for record in (record for record in records if record not in named and _has_a_time(record)):
        near = [r for r in named if not grid.rules.between_lines(r.place.y, record.place.y, x)]
        above = [r for r in near or named if r.place.y < record.place.y]
        record.slots[key] = next((owner.slots[key] for owner in above[-1:] or near), [])


def _has_a_time(record: Record) -> bool:
    return any(":" in text and time_of(text) for text in map(text_of, record.slots))


def _results(rows: list[Row]) -> list[Row]:
    """A laboratory prints remarks between its results, and other tables and signatures under them."""
    kept, passed = [], 0
    for row in rows:
        result, unit, limits = (row.words(kind) for kind in ("result", "unit", "range"))
        if not result and re.fullmatch(r"[<>]?[\d.,]+", text_of(unit)):
            continue  # it is out of line, and is left to be read by its shape
        is_shaped = {piece.shape for piece in pieces_of(result or unit + limits)} - {"words", "flag"}
        is_heading = sum(map(bool, row.record.slots)) > 3 and not row.record.has_digits
        is_worded = 0 < len(written(result)) <= 3 and len(unit) < 2 and len(limits) < 4 and not is_heading
        if (is_shaped or is_worded) and len(row.label.split()) < 12:
            kept.append(row)
            passed = 0
        elif (passed := passed + 1) > 2 or is_heading:
            break
    return kept


def _while_full(grid: Grid, rows: list[Row]) -> list[Row]:
    """With no times or results to go by, a table is known by three columns that are well filled."""
    headed = [at for at, column in enumerate(grid.columns) if column.heading or at == grid.key]
    names = [column.name for column in grid.columns if column.heading]
    least = 2 if any(map(DOSE.fullmatch, names)) else max(3, len(headed) / 2)
    has_values = any(is_amount(name) and not re.fullmatch(r"(?:19|20)\d\d", name) for name in names)
    if least > 2 and (has_values or len(set(names)) < 2):
        return []
    for count, row in enumerate(rows):
        filled = sum(bool(written(row.record.slots[at])) for at in headed)
        if filled < least or re.search(r"(?i)total\b(?! \w)", row.label):
            return rows[:count]
    return rows
