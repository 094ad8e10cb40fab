"""What was read on a page: its lines of text, and the values that have a label."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, Field, computed_field, model_validator

from tools.page.box import Box
from tools.page.text.units import split_value

PLOTTED = "It is plotted, not written."
IMPOSSIBLE = "No patient can have this value."
UNSURE = "Text recognition was unsure of it."
BLOTTED = "There is ink that could not be read."
MASKED = "It is masked."
_NOT_LEGIBLE = "It is not legible text."


class Word(BaseModel):
    text: str
    box: Box


class Line(BaseModel):
    """A run of text in reading order."""

    text: str
    box: Box
    words: list[Word] = []
    is_stray: bool = False  # a number that no label was found for
    is_option: bool = False  # it stands among tick boxes

    def moved(self, move: Callable[[Box], Box]) -> "Line":
        words = [Word(text=word.text, box=move(word.box)) for word in self.words]
        return self.model_copy(update={"box": move(self.box), "words": words})


class Cell(BaseModel):
    """One value of a table or of a label-value pair."""

    label: str  # what is measured, as printed but without its unit, whichever way the table runs
    column: str = ""  # the time or heading it stands under; empty for a label-value pair
    text: str  # empty for a blank or dashed cell
    unit: str = ""  # from the cell or its label; never part of `text`
    box: Box
    corrected_from: str | None = None  # what was read, if a person has since corrected it
    page: int = 1  # the number of the page that it was read from
    doubt: str | None = None  # why the reading may be wrong or missing: a plot, a scrawl
    axis: Box | None = None  # the scale, if the value was measured from a mark and so is only about right
    unit_read: str | None = None  # what was read, if a correction has changed the unit

    @computed_field  # type: ignore[prop-decorator]
    @property
    def legible(self) -> bool:
        """Older saved runs know only this yes or no."""
        return self.doubt is None

    @model_validator(mode="before")
    @classmethod
    def _from_legible(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and "legible" in fields:
            return fields | {"doubt": fields.get("doubt") or (None if fields["legible"] else _NOT_LEGIBLE)}
        return fields

    @property
    def name(self) -> str:
        return f"{self.label} at {self.column}" if self.column else self.label

    @property
    def written(self) -> str:
        """As a person would type it: with its unit, if that is not the printed one."""
        return self.text if self.unit_read is None else f"{self.text} {self.unit}"

    @property
    def was(self) -> str:
        """What a correction replaced."""
        return f"{self.corrected_from or 'blank'} {self.unit_read or ''}".strip()

    def as_read(self) -> "Cell":
        if self.corrected_from is None:
            return self
        unit = self.unit if self.unit_read is None else self.unit_read
        read = {"text": self.corrected_from, "unit": unit, "corrected_from": None, "unit_read": None}
        return self.model_copy(update=read)

    def corrected(self, typed: str) -> "Cell":
        """A number alone is in the printed unit, whatever an earlier correction said."""
        cell = self.as_read()
        text, unit = split_value(typed)  # as if it had been printed: "38,6 °C"
        if unit and unit.casefold() != cell.unit.casefold():
            new = {"text": text, "unit": unit, "corrected_from": cell.text, "unit_read": cell.unit}
            return cell.model_copy(update=new)
        if cell.text in (text, typed):
            return cell
        return cell.model_copy(update={"text": text, "corrected_from": cell.text})

    def joined(self, joint: str, other: "Cell", **changes: str | None) -> "Cell":
        """The two halves of a pressure or a range as one value."""
        whole = {"text": self.text + joint + other.text, "box": Box.around([self.box, other.box])}
        return self.model_copy(update={**whole, "doubt": self.doubt or other.doubt, **changes})

    def moved(self, move: Callable[[Box], Box]) -> "Cell":
        return self.model_copy(update={"box": move(self.box), "axis": self.axis and move(self.axis)})


def columns_of(cells: list[Cell]) -> list[str]:
    return list(dict.fromkeys(cell.column for cell in cells if cell.column))


class Correction(BaseModel):
    """A person's replacement for the text of the cell at `box`."""

    box: Box
    text: str


class Page(BaseModel):
    lines: list[Line] = []
    cells: list[Cell] = []  # a table's cells stand in column order within each label, or in time order
    turn: int = 0  # degrees anticlockwise, in quarter turns, that bring the picture's text upright
    seconds: float = 0.0  # what reading it cost, also when it came from the cache
    aliases: dict[str, list[str]] = {}  # a user's other names for its labels
    patient: int = 0  # tells pages that name different patients apart, once the names are masked
    is_mixed: bool = Field(default=False, exclude=True)  # it is several pages, of different patients
    outside: list[Cell] = Field(default=[], exclude=True)  # those that a drawn region has cut away

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(cell.label for cell in self.cells))

    def row(self, label: str) -> list[Cell]:
        return [cell for cell in self.cells if cell.label == label]

    def numbered(self, number: int) -> "Page":
        cells = [cell.model_copy(update={"page": number}) for cell in self.cells]
        return self if cells == self.cells else self.model_copy(update={"cells": cells})

    @property
    def corrections(self) -> list[Correction]:
        changed = [cell for cell in self.cells if cell.corrected_from is not None]
        return [Correction(box=cell.box, text=cell.written) for cell in changed]

    def corrected(self, corrections: list[Correction]) -> "Page":
        cells = list(self.cells)
        for correction in corrections:
            under = [index for index, cell in enumerate(cells) if cell.box.holds(correction.box)]
            if under:
                index = min(under, key=lambda index: cells[index].box.area)
                cells[index] = cells[index].corrected(correction.text)
        return self.model_copy(update={"cells": cells})

    def as_read(self) -> "Page":
        return self.model_copy(update={"cells": [cell.as_read() for cell in self.cells]})

    def turned(self, degrees: int) -> "Page":
        """As it lies on the picture once that is turned anticlockwise."""
        page = self.moved(lambda box: box.turned(degrees))
        return page.model_copy(update={"turn": (self.turn - degrees) % 360})

    def inside(self, view: Box) -> "Page":
        """What `view` holds, where it stands. Its cells keep the labels and times printed outside it."""
        lines = [part for line in self.lines if (part := _part_inside(line, view))]
        words = [word for line in lines for word in line.words]
        cells: list[Cell] = []
        outside: list[Cell] = []
        for cell in self.cells:
            # The box of a label-value pair takes in its label, which a region may leave out.
            values = (w for w in words if cell.text and cell.text in w.text and cell.box.holds(w.box))
            (cells if view.holds(cell.box) or any(values) else outside).append(cell)
        return self.model_copy(update={"lines": lines, "cells": cells, "outside": outside})

    def within(self, view: Box) -> "Page":
        """The page as if cut to `view`."""
        return self.inside(view).moved(lambda box: box.relative_to(view))

    def moved(self, move: Callable[[Box], Box]) -> "Page":
        lines = [line.moved(move) for line in self.lines]
        return self.model_copy(update={"lines": lines, "cells": [cell.moved(move) for cell in self.cells]})


def _part_inside(line: Line, view: Box) -> Line | None:
    words = [word for word in line.words if view.holds(word.box)]
    if len(words) == len(line.words):
        return line if view.holds(line.box) else None
    text = " ".join(word.text for word in words)
    return Line(text=text, box=Box.around(word.box for word in words), words=words) if words else None
