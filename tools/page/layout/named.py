"""A grid with a name at the head of each row: a chart, a laboratory's results, drugs or goods."""

import re
from collections import Counter
from typing import NamedTuple

from tools.clinical.fluids import SIDE, way_of
from tools.page.content import PLOTTED
from tools.page.layout.grid import Table
from tools.page.layout.headings import is_amount, moment_of, role
from tools.page.layout.records import OF_AN_ORDER, Grid, Moment, Record, timed_columns
from tools.page.layout.values import Slot, aside, cells_of, label_of, parted, pieces_of, titled, unit_among
from tools.page.ocr.tokens import Found, Run, around, is_legible, text_of, written
from tools.page.text.drugs import drug_in
from tools.page.text.signs import is_field, sign_of
from tools.page.text.times import YEAR, time_of
from tools.page.text.units import is_unit, split_label

_DOSE = re.compile(r"(?i)dos(?:e|age)")
# Where a remark starts, after a drug's name or under it.
_DIRECTION = re.compile(
    r"(?i)(?<=\w{4}|..\d%|...\))[ ,(–-]+(?=(?:infuse|hold|(?:with)?held|on hold|stopped|discontinued|ceased"
    r"|max(?:imum)?\W+\d|give|take|check|monitor|do not|avoid|dilute|with (?:food|meals))(?![a-z]))"
)
_BARE = re.compile(r"(?i)total|mean|score")
_ONE_SIDE = re.compile(r"(?i)(?:left|right|[lr])(?: size| reaction)?")
_ASIDES = ("range", "low", "high", "flag", "method", "earlier")
_PRICE = re.compile(r"(?i)(?:(?:line|net|ext\w*) )?(?:amount|amt|total|price|cost|charges?)(?: price)?")


class Row(NamedTuple):
    grid: Grid
    record: Record
    roles: list[str]  # of each column
    times: list[Moment]

    @property
    def label(self) -> str:
        """A bare number takes its heading: Bed 3."""
        text = re.sub(r"\.{2,}", "", self._name_and_remark()[0])
        return f"{self.grid.columns[self.grid.key].name} {text}" if re.fullmatch(r"\d\d?", text) else text

    @property
    def is_footer(self) -> bool:
        is_sentence = re.search(r" \S+ [a-z]{4,}\.$", self.label)
        return bool(is_sentence) and not any(map(is_amount, self.record.texts))

    def _name_and_remark(self) -> list[str]:
        text = self.record.texts[self.grid.key]
        is_a_drug = any(_DOSE.fullmatch(column.name) for column in self.grid.columns)
        return _DIRECTION.split(text, maxsplit=1) if is_a_drug else [text]

    def words(self, *roles: str) -> Run:
        return [word for at, kind in enumerate(self.roles) if kind in roles for word in self.record.slots[at]]

    def cells(self) -> list[Found]:
        result, unit, flag = self._result()
        cells = result + self._readings(unit)
        first = cells[0] if cells else Found(label_of(self.label)[0], "", "", unit, self.record.place)
        rest = self._others(first, unit, flag)
        stamps = [moment_of(cell.text) for cell in rest if cell.column.lower() == "time"]
        if not cells and len(rest) == 2 and stamps and stamps[0]:  # a row for each time of a label
            return [cell._replace(column=stamps[0]) for cell in rest if cell.column.lower() != "time"]
        if any(_DOSE.fullmatch(cell.column) for cell in rest):
            for remark in self._name_and_remark()[1:]:
                words = written(self.record.slots[self.grid.key])[-len(remark.split()) :]
                text = remark if "(" in remark else remark.rstrip(")")
                rest.append(Found(first.label, "Notes", text, "", around(words), is_legible(words)))
            return self._with_any_stop(rest + cells)
        return cells + rest

    def _result(self) -> tuple[list[Found], str, Run]:
        """Its cell if it has one, its unit and its flag. Either may stand by the number, or the range."""
        unit, flag = text_of(written(self.words("unit"))).strip("()[]"), written(self.words("flag"))
        at = next((at for at, kind in enumerate(self.roles) if kind in ("result", "price")), None)
        if at is None:
            return [], unit or unit_among(pieces_of(self.words("range"))), flag
        words = self.words("result", "price")
        pieces = pieces_of(words)
        if any(piece.shape in ("number", "open") for piece in pieces):
            unit = unit or unit_among(pieces + pieces_of(self.words("range")))
            flag = flag or [word for piece in pieces if piece.shape == "flag" for word in piece.words]
            words = [word for piece in pieces if piece.shape not in ("unit", "flag") for word in piece.words]
        slot = self.grid.slot(self.record, at)._replace(words=words)
        return cells_of(self.label, [slot], unit or split_label(self.grid.columns[at].name)[1]), unit, flag

    def _readings(self, unit: str) -> list[Found]:
        if not unit and (drug_in(self.label) or sign_of(self.label) in (None, "urine", "intake")):
            # Under "Infusions (mL/h)", though never a pulse's.
            unit = split_label(self.record.section or self.grid.columns[self.grid.key].name)[1]
        slots = [self.grid.slot(self.record, time.at, time.name) for time in self.times]
        cells = cells_of(self.label, slots, unit)
        blots = sum(not cell.legible and not cell.text for cell in cells)
        if blots > max(1, sum(bool(cell.text) for cell in cells)):
            band = around(sum(self.record.slots, []))
            cells = [cell._replace(text="", rect=band.under(cell.rect)).doubted(PLOTTED) for cell in cells]
        return [titled(cell, time.title) for cell, time in zip(cells, self.times, strict=True)]

    def _others(self, first: Found, unit: str, flag: Run) -> list[Found]:
        cells, timed = [], {time.at for time in self.times}
        for at, kind in enumerate(self.roles):
            name, slot = self.grid.columns[at].name or kind.title(), self.grid.slot(self.record, at)
            if kind == "other" and at not in timed:
                name, own_unit = split_label(name)
                [cell] = cells_of(self.label, [slot._replace(column=name)], own_unit or unit)
                cells.append(cell if re.search(r"\d", cell.text) else cell._replace(unit=""))
            elif kind in _ASIDES:
                words = flag if kind == "flag" else parted(slot.words)
                blank = [] if timed else [Found(first.label, name, "", "", slot.place)]
                cells += [aside(first, name, words)] if words else blank
        return cells + ([aside(first, "Flag", flag)] if flag and "flag" not in self.roles else [])

    def _with_any_stop(self, cells: list[Found]) -> list[Found]:
        name = written(self.record.slots[self.grid.key])
        is_struck = all(word.struck > 0.97 for word in name) and len(self.label) > 4
        if not is_struck or any(re.search(r"(?i)stopped|discontinued|ceased", cell.text) for cell in cells):
            return cells
        kept = [cell for cell in cells if cell.column != "Status"]
        return [*kept, Found(cells[0].label, "Status", "stopped (struck out)", "", around(name))]


def named_rows(grid: Grid) -> Table | None:
    roles, times = _roles(grid), timed_columns(grid)
    _share_spanning_labels(grid)
    rows = [Row(grid, record, roles, times) for record in grid.records]
    is_known = times or "result" in roles
    if not times:
        rows = _results(rows) if is_known else _while_full(grid, rows)
    cells, used, signs = [], [], {sign_of(row.label) for row in rows}
    for row in (row for row in rows if re.search(r"[^\W\d]", row.label) and not (times and row.is_footer)):
        is_twice = len({other.record.section for other in rows if other.label == row.label}) > 1
        cells += [_in_section(cell, row.record.section, is_twice, signs) for cell in row.cells()]
        used += row.words(*set(roles) - {"stray"})
    valued = [cell.label for cell in cells if re.search(r"[\d+−]", cell.text) or not cell.legible]
    if is_known:
        return Table(cells, used) if len(valued) > bool(times) else None
    is_form = 2 * sum(is_field(row.label) for row in rows) >= len(rows)
    is_an_order = sum(bool(OF_AN_ORDER.fullmatch(column.name)) for column in grid.columns) > 1
    fewest = max(1 if "price" in roles or is_an_order else 2, 0.7 * len({row.label for row in rows}))
    return Table(cells, used) if len(set(valued)) >= fewest and not is_form else None


def _in_section(cell: Found, section: str, is_twice: bool, signs: set[str | None]) -> Found:
    """A label takes its section's name where it says too little: Total under GCS, NG under Output."""
    name = split_label(section)[0]
    if cell.column and _BARE.fullmatch(cell.label) and sign_of(whole := f"{name} {cell.label}"):
        return cell._replace(label=whole)
    if cell.label.lower() == "mean" and signs & {"bp", "dbp"} and not re.search("(?i)vent|resp", name):
        return cell._replace(label="Mean BP")
    is_flow = cell.column and SIDE.fullmatch(name) and way_of(cell.label) not in (way_of(name), "neither")
    is_flow = is_flow and sign_of(cell.label) in (None, "urine", "intake")
    return titled(cell, name if is_twice or is_flow or _ONE_SIDE.fullmatch(cell.label) else "")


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
        if at == grid.key or (at < grid.key and not (column.heading and slots)):
            kind = "name"
        elif not column.heading:
            shapes = Counter(" ".join(piece.shape for piece in pieces_of(words)) for words in slots)
            shape = max(shapes, key=shapes.__getitem__, default="")
            kind = shape if shape in ("unit", "flag", "range") else "stray"
        elif kind == "unit":
            kind = "other" if slots and all(re.fullmatch(r"[\d.,]+", text_of(s)) for s in slots) else kind
        elif kind == "name" or any(_DOSE.fullmatch(other.name) for other in grid.columns):
            kind = "other"  # a prescription's status and interval are no flag and range
        roles.append(kind)
    prices = [at for at, column in enumerate(grid.columns) if _PRICE.fullmatch(split_label(column.name)[0])]
    for at in prices[-1:]:
        if at > grid.key and any(re.search(r"\d[.,]\d\d\b", record.texts[at]) for record in grid.records):
            roles[at] = "price"
    return roles


def _share_spanning_labels(grid: Grid) -> None:
    """A label that spans several rows is each one's."""
    key, records = grid.key, grid.records
    named, x = [record for record in records if written(record.slots[key])], grid.columns[key].span.x
    for record in (r for r in records if r not in named):
        if not any(is_unit(text) or (":" in text and time_of(text)) for text in record.texts):
            continue
        near = [r for r in named if not grid.rules.between_lines(r.place.y, record.place.y, x)]
        above = [r for r in near or named if around(r.slots[key]).top < record.place.bottom - 5]
        record.slots[key] = next((owner.slots[key] for owner in above[-1:] or near), [])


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
    least = 2 if any(map(_DOSE.fullmatch, names)) else max(3, len(headed) / 2)
    has_values = any(is_amount(name) and not YEAR.fullmatch(name) for name in names)
    if least > 2 and (has_values or len(set(names)) < 2):
        return []
    for count, row in enumerate(rows):
        filled = sum(bool(row.record.texts[at]) for at in headed)
        if filled < least or re.search(r"(?i)total\b(?! \w)", row.label):
            return rows[:count]
    return rows
