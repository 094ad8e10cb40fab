"""Brings a step's evidence forward: the cells that decide it with their headings, and their row's chart."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agent.run import Step
from tools.page.box import Box
from tools.page.content import Cell
from ui.render.headings import headings_of, in_line
from ui.render.pages import ShownPage
from ui.render.readings import is_ordered, trend_of

MOST_FOLDED, MOST_LINES = 10, 24  # boxes, and the height in lines of text: more would be too small to read
MOST_CHARTS = 2
MARGIN, CREASE = 0.3, 0.12  # around a band and between two, in lines of text


class Band(NamedTuple):
    """A stretch of the picture's width or height that is kept, in pixels."""

    start: float
    length: float
    at: float  # where it lies once the rest is folded away

    @property
    def end(self) -> float:
        return self.at + self.length

    def holds(self, place: float) -> bool:
        return self.start <= place <= self.start + self.length


class Chart(NamedTuple):
    cells: list[Cell]
    lines: list[dict[int, str]]
    marked: list[int]  # places among the cells


class CloseUp(NamedTuple):
    page: ShownPage
    charts: list[Chart]
    boxes: Sequence[Box] = ()  # none if it is not folded
    line: float = 0  # the height of a line of text
    across: Sequence[Band] = ()
    down: Sequence[Band] = ()


def deciding_cells(step: Step) -> list[Cell]:
    """Of a whole row, those at the times that the finding names, as "87 at 21:00" does. Otherwise all."""
    if not _reads_a_row(step.cells):
        return step.cells
    finding = " ".join(step.answers)
    return [
        cell
        for cell in step.cells
        if cell.column and re.search(rf"(?<![\w:.]){re.escape(cell.column)}(?![\w:]|\.\d)", finding)
    ]


def deciding_boxes(step: Step, regions: list[Box]) -> list[Box]:
    """Among those of the step's regions that are on one page."""
    cells = deciding_cells(step) if _reads_a_row(step.cells) else []
    return [cell.box for cell in cells if any(region.holds(cell.box) for region in regions)] or regions


def close_up(step: Step, regions: list[Box], page: ShownPage) -> CloseUp:
    boxes, charts = deciding_boxes(step, regions), _charts(step, regions, page)
    unfolded = CloseUp(page, charts)
    if len(boxes) > MOST_FOLDED or (charts and not deciding_cells(step)) or not page.size:
        return unfolded
    kept = [*boxes, *headings_of(boxes, page.page)]
    line = min(
        page.size[0] / 25, *(bottom - top for _, top, _, bottom in (b.pixels(page.size) for b in kept))
    )
    # On a tilted page a fold would set a value beside another row's label, so nothing is cut out.
    if not all(any(in_line(one, box) for box in boxes) for one in kept):
        kept = [Box.around(kept)]
    pixels = [box.pixels(page.size) for box in kept]
    across, down = (_bands([(box[side], box[side + 2]) for box in pixels], line) for side in (0, 1))
    return CloseUp(page, charts, boxes, line, across, down) if down[-1].end < MOST_LINES * line else unfolded


def _reads_a_row(cells: list[Cell]) -> bool:
    return any(count > 2 for count in Counter(cell.label for cell in cells).values())


def _bands(spans: Iterable[tuple[int, int]], line: float) -> list[Band]:
    bands: list[Band] = []
    for start, end in sorted((start - MARGIN * line, end + MARGIN * line) for start, end in spans):
        last = bands[-1] if bands else None
        if last and start <= last.start + last.length + line / 2:
            bands[-1] = last._replace(length=max(last.length, end - last.start))
        else:
            bands.append(Band(start, end - start, last.end + CREASE * line if last else 0))
    return bands


def _charts(step: Step, regions: list[Box], page: ShownPage) -> list[Chart]:
    """Of the rows that the step read, or of those that its cells belong to."""
    here = [cell for cell in step.cells if any(region.holds(cell.box) for region in regions)]
    among = here if _reads_a_row(here) or not page.page else page.page.cells
    labels, deciding = dict.fromkeys(cell.label for cell in here), {c.box for c in deciding_cells(step)}
    charts = []
    for label in labels if len(labels) <= MOST_CHARTS else ():
        row = [cell for cell in among if cell.label == label]
        if is_ordered(cell.column for cell in row) and (lines := trend_of(row)):
            charts.append(Chart(row, lines, [at for at, cell in enumerate(row) if cell.box in deciding]))
    return charts
