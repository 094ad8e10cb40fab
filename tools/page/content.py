"""What was read on a page: its lines of text, and the values that have a label."""

from collections.abc import Mapping
from typing import Any, Self, TypeVar

from pydantic import BaseModel, computed_field, model_validator

from tools.page.box import Box
from tools.page.text.units import split_value

_NOT_LEGIBLE = "It is not legible text."


class Word(BaseModel):
    text: str
    box: Box


class Line(BaseModel):
    """A run of text in reading order."""

    text: str
    box: Box
    words: list[Word] = []


class Cell(BaseModel):
    """One value of a table or of a label-value pair."""

    label: str  # what is measured, as printed but without its unit, whichever way the table runs
    column: str = ""  # the time or heading it stands under; empty for a label-value pair
    text: str  # empty for a blank or dashed cell
    unit: str = ""  # from the cell or its label; never part of `text`
    box: Box
    corrected_from: str | None = None  # what was read, if a person has since corrected it
    page: int = 1  # of the file that it was read from
    doubt: str | None = None  # why the reading may be wrong or missing: a plot, a scrawl
    axis: Box | None = None  # the scale, if the value was measured from a mark and so is only about right

    @computed_field  # type: ignore[prop-decorator]
    @property
    def legible(self) -> bool:
        """Saved runs and older programs know only this yes or no."""
        return self.doubt is None

    @legible.setter
    def legible(self, legible: bool) -> None:
        self.doubt = None if legible else self.doubt or _NOT_LEGIBLE

    @model_validator(mode="before")
    @classmethod
    def _from_legible(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and "legible" in fields:
            return fields | {"doubt": fields.get("doubt") or (None if fields["legible"] else _NOT_LEGIBLE)}
        return fields

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        return super().model_copy(update=self._from_legible(update), deep=deep)  # type: ignore[operator]

    @property
    def name(self) -> str:
        return f"{self.label} at {self.column}" if self.column else self.label


Boxed = TypeVar("Boxed", Word, Line, Cell)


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

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(cell.label for cell in self.cells))

    def row(self, label: str) -> list[Cell]:
        return [cell for cell in self.cells if cell.label == label]

    def numbered(self, number: int) -> "Page":
        cells = [cell.model_copy(update={"page": number}) for cell in self.cells]
        return self if number == 1 else self.model_copy(update={"cells": cells})

    def corrected(self, corrections: list[Correction]) -> "Page":
        cells = list(self.cells)
        for correction in corrections:
            under = [index for index, cell in enumerate(cells) if cell.box.holds(correction.box)]
            if under:
                index = min(under, key=lambda index: cells[index].box.area)
                cell = cells[index]
                read = cell.text if cell.corrected_from is None else cell.corrected_from
                text, unit = split_value(correction.text)  # as if it had been printed: "38,6 °C"
                was = None if text == read else read
                update = {"text": text, "unit": unit or cell.unit, "corrected_from": was}
                cells[index] = cell.model_copy(update=update)
        return self.model_copy(update={"cells": cells})

    def within(self, view: Box) -> "Page":
        """The page as if cut to `view`. Its cells keep the labels and times printed outside it."""

        def moved(items: list[Boxed]) -> list[Boxed]:
            inside = [item for item in items if view.holds(item.box)]
            return [item.model_copy(update={"box": item.box.relative_to(view)}) for item in inside]

        lines = [line.model_copy(update={"words": moved(line.words)}) for line in self.lines]
        return self.model_copy(update={"lines": moved(lines), "cells": moved(self.cells)})
