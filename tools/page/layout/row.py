"""One named row's cells: its result or its readings, and then what is said about them."""

import re
from typing import NamedTuple

from tools.page.layout.grid import written
from tools.page.layout.headings import moment_of
from tools.page.layout.pieces import pieces_of
from tools.page.layout.records import Grid, Record
from tools.page.layout.timed import Moment
from tools.page.layout.values import Slot, aside, cells_of, label_of, titled
from tools.page.ocr.tokens import PLOTTED, Found, Run, around, text_of
from tools.page.text.drugs import drug_in
from tools.page.text.signs import sign_of
from tools.page.text.units import split_label

DOSE = re.compile(r"(?i)dos(?:e|age)")
_ASIDES = ("range", "low", "high", "flag", "method", "earlier")


class Row(NamedTuple):
    grid: Grid
    record: Record
    roles: list[str]  # of each column
    times: list[Moment]

    @property
    def label(self) -> str:
        """A bare number takes its heading: Bed 3."""
        text = re.sub(r"\.{2,}", "", text_of(written(self.record.slots[self.grid.key])))
        return f"{self.grid.columns[self.grid.key].name} {text}" if re.fullmatch(r"\d\d?", text) else text

    def words(self, *roles: str) -> Run:
        return [
            w for slot, role in zip(self.record.slots, self.roles, strict=True) if role in roles for w in slot
        ]

    def cells(self) -> list[Found]:
        result, unit, flag = self._result()
        cells = result + self._readings(unit)
        first = cells[0] if cells else Found(label_of(self.label)[0], "", "", unit, self.record.place)
        rest = self._others(first, unit, flag)
        stamps = [moment_of(cell.text) for cell in rest if cell.column.lower() == "time"]
        if not cells and len(rest) == 2 and stamps and stamps[0]:  # a row for each time of a label
            return [cell._replace(column=stamps[0]) for cell in rest if cell.column.lower() != "time"]
        if any(DOSE.fullmatch(cell.column) for cell in rest):
            return self._with_any_stop(rest + cells)
        return cells + rest

    def _slot(self, at: int, name: str) -> Slot:
        return Slot(name, self.record.slots[at], self.record.place.under(self.grid.columns[at].span))

    def _result(self) -> tuple[list[Found], str, Run]:
        """Its cell if it has one, its unit and its flag. Either may stand by the number, or the range."""
        unit, flag = text_of(written(self.words("unit"))).strip("()[]"), written(self.words("flag"))
        at = next((at for at, role in enumerate(self.roles) if role in ("result", "price")), None)
        if at is None:
            return [], unit, flag
        words = self.words("result", "price")
        pieces = pieces_of(words)
        if any(piece.shape in ("number", "open") for piece in pieces):
            units = (
                p.text.strip("()[]") for p in pieces + pieces_of(self.words("range")) if p.shape == "unit"
            )
            unit = unit or next(units, "")
            flag = flag or [word for piece in pieces if piece.shape == "flag" for word in piece.words]
            words = [word for piece in pieces if piece.shape not in ("unit", "flag") for word in piece.words]
        shared = split_label(self.grid.columns[at].name)[1]
        return cells_of(self.label, [self._slot(at, "")._replace(words=words)], unit or shared), unit, flag

    def _readings(self, unit: str) -> list[Found]:
        if not unit and (drug_in(self.label) or sign_of(self.label) in (None, "urine", "intake")):
            unit = split_label(self.record.section)[1]  # under "Infusions (mL/h)", though never a pulse's
        slots = [self._slot(time.at, time.name) for time in self.times]
        cells = cells_of(self.label, slots, unit)
        blots = sum(not cell.legible and not cell.text for cell in cells)
        if blots > max(1, sum(bool(cell.text) for cell in cells)):
            band = around(sum(self.record.slots, []))
            cells = [
                cell._replace(text="", legible=False, why_not=PLOTTED, rect=band.under(slot.place))
                for cell, slot in zip(cells, slots, strict=True)
            ]
        return [titled(cell, time.title) for cell, time in zip(cells, self.times, strict=True)]

    def _others(self, first: Found, unit: str, flag: Run) -> list[Found]:
        cells, timed = [], {time.at for time in self.times}
        for at, role in enumerate(self.roles):
            name, slot = self.grid.columns[at].name or role.title(), self._slot(at, "")
            if role == "other" and at not in timed:
                name, own_unit = split_label(name)
                [cell] = cells_of(self.label, [slot._replace(column=name)], own_unit or unit)
                cells.append(cell if re.search(r"\d", cell.text) else cell._replace(unit=""))
            elif role in _ASIDES:
                # A range's dash is often seen only as a mark.
                words = (
                    flag if role == "flag" else [w for piece in pieces_of(slot.words) for w in piece.words]
                )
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
