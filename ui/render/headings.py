"""Finds where a cell's row label and column heading are printed, so that a zoom can keep them in view."""

from collections.abc import Iterator, Sequence

from tools.page.box import Box
from tools.page.content import Cell, Page


def with_headings(regions: Sequence[Box], page: Page | None) -> Box:
    """The box around `regions` and the headings of the cells in them."""
    if page is None:
        return Box.around(regions)
    # One cell of each label is enough: the others' headings lie between its own and the regions.
    cells = {cell.label: cell for cell in page.cells if any(region.holds(cell.box) for region in regions)}
    return Box.around([*regions, *(box for cell in cells.values() for box in _headings(cell, page))])


def _headings(cell: Cell, page: Page) -> Iterator[Box]:
    if cell.axis:
        yield cell.axis
    if not cell.column:
        named = (line.box for line in page.lines if cell.label.casefold() in line.text.casefold())
        yield from (box for box in named if _level(box, cell.box))
        return
    # By place, since a heading may be printed otherwise than it was read, and a table may run either way.
    crossing = [other.box for other in page.cells if other.label == cell.label or other.column == cell.column]
    first, top = min(crossing, key=lambda box: box.left), min(crossing, key=lambda box: box.top)
    lines = [line.box for line in page.lines]
    yield from (box for box in lines if box.left < first.left and _level(box, first))
    above = [
        box for box in lines if box.centre[1] < top.top and box.left < top.right and top.left < box.right
    ]
    if above:
        yield max(above, key=lambda box: box.bottom)


def _level(a: Box, b: Box) -> bool:
    return a.top < b.bottom and b.top < a.bottom
