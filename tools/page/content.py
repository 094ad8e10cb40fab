"""What was read on a page: its lines of text, and the values that have a label."""

from typing import TypeVar

from pydantic import BaseModel

from tools.page.box import Box
from tools.page.units import split_value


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
    legible: bool = True  # false where there is ink that text recognition cannot vouch for: a plot, a scrawl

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
    cells: list[Cell] = []  # a table's cells stand in column order within each label
    turn: int = 0  # degrees anticlockwise, in quarter turns, that bring the picture's text upright
    seconds: float = 0.0  # what reading it cost, also when it came from the cache

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(cell.label for cell in self.cells))

    def row(self, label: str) -> list[Cell]:
        return [cell for cell in self.cells if cell.label == label]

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
