"""The cells that some words fit as well as they fit a given one: another bed's, or another day's."""

from tools.page.content import Cell, Page
from tools.page.lookup.find import columns_of, twins_of
from tools.page.text.signs import sign_of
from tools.page.text.times import best_named, times_in


def rivals_of(page: Page, cell: Cell, text: str) -> list[Cell]:
    labels, columns = [cell.label, *twins_of(page, cell.label, text)], [cell.column]
    if len(labels) == 1 and not cell.column and not sign_of(cell.label):
        return []  # a bill repeats its items and totals
    own = [found.time for found in times_in(cell.column)]
    if own and own[0] in [found.time for found in times_in(text)]:
        days = [c for c in columns_of(page.row(cell.label)) if own == [found.time for found in times_in(c)]]
        columns += best_named(days, text)
    return [
        other
        for other in page.cells
        if other.label in labels and other.column in columns and other.text and other.box != cell.box
    ]
