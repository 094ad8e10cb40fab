"""Finds where a cell's row label and column heading are printed, so that a zoom can keep them in view."""

from collections.abc import Iterator, Sequence

from tools.page.box import Box
from tools.page.content import Cell, Page


def headings_of(regions: Sequence[Box], page: Page | None) -> list[Box]:
    cells = [cell for cell in page.cells if any(box.holds(cell.box) for box in regions)] if page else []
    return [box for cell in cells if page for box in _headings(cell, page)]


def with_headings(regions: Sequence[Box], page: Page | None) -> Box:
    """The box around `regions` and their headings. Those of the first and the last span the others'."""
    return Box.around([*regions, *headings_of([regions[0], regions[-1]], page)])


def in_line(a: Box, b: Box) -> bool:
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
    above = [
        box for box in lines if box.centre[1] < top.top and box.left < top.right and top.left < box.right
    ]
    if above and not cell.axis:  # a plot has its times below, as often as not
        yield max(above, key=lambda box: box.bottom)


def _flatness(boxes: list[Box]) -> float:
    xs, ys = zip(*(box.centre for box in boxes), strict=True)
    return (max(xs) - min(xs)) - (max(ys) - min(ys))


def _level(a: Box, b: Box) -> bool:
    return a.top < b.centre[1] < a.bottom or b.top < a.centre[1] < b.bottom
