"""Brings a step's evidence forward: the cells that decide it with their headings, and their row's chart."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agent.run import Step
from tools.page.box import Box
from tools.page.content import Cell, Page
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
    return [cell.box for cell in _within(regions, cells)] or regions


def close_up(step: Step, regions: list[Box], page: ShownPage) -> CloseUp:
    boxes, charts = deciding_boxes(step, regions), _charts(step, regions, page)
    unfolded = CloseUp(page, charts)
    if len(boxes) > MOST_FOLDED or (charts and not deciding_cells(step)) or not page.size:
        return unfolded
    kept = [*boxes, *_headings_of(boxes, page.page)]
    heights = [bottom - top for _, top, _, bottom in (box.pixels(page.size) for box in kept)]
    line = min(page.size[0] / 25, *heights)
    # On a tilted page a fold would set a value beside another row's label, so nothing is cut out.
    if not all(any(_in_line(one, box) for box in boxes) for one in kept):
        kept = [Box.around(kept)]
    pixels = [box.pixels(page.size) for box in kept]
    across, down = (_bands([(box[side], box[side + 2]) for box in pixels], line) for side in (0, 1))
    return CloseUp(page, charts, boxes, line, across, down) if down[-1].end < MOST_LINES * line else unfolded


def with_headings(regions: Sequence[Box], page: Page | None) -> Box:
    """The box around `regions` and their headings. Those of the first and the last span the others'."""
    return Box.around([*regions, *_headings_of([regions[0], regions[-1]], page)])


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
    here = _within(regions, step.cells)
    among = here if _reads_a_row(here) or not page.page else page.page.cells
    labels, deciding = dict.fromkeys(cell.label for cell in here), {c.box for c in deciding_cells(step)}
    charts = []
    for label in labels if len(labels) <= MOST_CHARTS else ():
        row = [cell for cell in among if cell.label == label]
        if is_ordered(cell.column for cell in row) and (lines := trend_of(row)):
            charts.append(Chart(row, lines, [at for at, cell in enumerate(row) if cell.box in deciding]))
    return charts


def _within(regions: Sequence[Box], cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if any(region.holds(cell.box) for region in regions)]


def _headings_of(regions: Sequence[Box], page: Page | None) -> list[Box]:
    """Where the row labels and column headings of the cells in those regions are printed."""
    return [box for cell in _within(regions, page.cells) for box in _headings(cell, page)] if page else []


def _in_line(a: Box, b: Box) -> bool:
    """Side by side, or one right above the other."""
    return _level(a, b) or _level(a.turned(90), b.turned(90))


def _headings(cell: Cell, page: Page) -> Iterator[Box]:
    if cell.axis:
        yield cell.axis
    if not cell.column:
        named = (line.box for line in page.lines if cell.label.casefold() in line.text.casefold())
        yield from (box for box in named if _level(box, cell.box) and not box.holds(cell.box))
        return
    # By place, since a heading may be printed otherwise than it was read, and a table may run either way.
    same_label = [other.box for other in page.row(cell.label)]
    same_column = [other.box for other in page.cells if other.column == cell.column]
    column, row = sorted((same_label, same_column), key=_flatness)
    first, top = min(row, key=lambda box: box.left), min(column, key=lambda box: box.top)
    lines = [line.box for line in page.lines]
    yield from (box for box in lines if box.left < first.left and _level(box, first))
    above = [box for box in lines if box.y < top.top and box.left < top.right and top.left < box.right]
    if above and not cell.axis:  # a plot has its times below, as often as not
        yield max(above, key=lambda box: box.bottom)


def _flatness(boxes: list[Box]) -> float:
    xs, ys = [box.x for box in boxes], [box.y for box in boxes]
    return (max(xs) - min(xs)) - (max(ys) - min(ys))


def _level(a: Box, b: Box) -> bool:
    return a.top < b.y < a.bottom or b.top < a.y < b.bottom
