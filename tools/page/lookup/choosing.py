"""Which of the cells under a name a request means, and what it leaves open."""

import re

from tools.page.content import Cell, Page
from tools.page.lookup.find import FIRST, LAST, best_twins, cells_at, cells_named, columns_of
from tools.page.lookup.infusions import infusion_named
from tools.page.text.drugs import drug_in
from tools.page.text.ranges import role_of
from tools.page.text.signs import key_of, sign_of, terms_of
from tools.page.text.times import best_named, columns_at, is_timed, time_of, times_in
from tools.page.text.totals import asks_for_total

_CONDITION = re.compile(
    r"(?i)\b(?:(?P<specimen>urin|csf|pleural|ascitic)|(?P<posture>standing|lying|sitting))"
)


def cells_for(page: Page, name: str, *, timed: bool) -> list[Cell]:
    """Over time, a drug's name means its row of rates and not the syringe of the same name."""
    cells = cells_named(page, name)
    if timed and drug_in(name) and not any(cell.column for cell in cells):
        infusion = infusion_named(page, name) or cells
        return [cell for cell in infusion if cell.label == infusion[0].label]
    return cells


def rows_fitting(page: Page, cells: list[Cell], request: str) -> list[list[Cell]]:
    """The cells, or in their place or beside them another bed's, if the request fits that as well."""
    labels = best_twins(page, cells[0].label, request) if cells else []
    return [cells if label == cells[0].label else page.row(label) for label in labels]


def cells_fitting(rows: list[list[Cell]], column: str, request: str) -> list[Cell]:
    """With no column, the results that need none. Nothing if one whole row is meant."""
    if not column:
        cells = [cell for row in rows for cell in row]
        return [cell for cell in cells if not cell.column] or (cells if len(rows) > 1 else [])
    cells = [cell for row in rows for cell in cells_at(row, column)]
    days = best_named([cell.column for cell in cells], request)
    return [cell for cell in cells if cell.column in days or not times_in(column)]


def is_ambiguous(cells: list[Cell]) -> bool:
    """A bill repeats its total and its date, but there the likeliest is known and stands first."""
    if len({cell.text for cell in cells}) < 2:
        return False
    is_of_bill = any(asks_for_total(cell.label) or cell.label.lower() in ("date", "time") for cell in cells)
    return bool(cells[0].column) or not is_of_bill


def panel_at(cells: list[Cell], column: str) -> list[Cell]:
    timed = [cell for cell in cells if cell.column]
    if not column or not timed:
        return cells
    columns = columns_at(columns_of(timed), column) or columns_of(cells_at(timed, column))
    return [cell for cell in timed if cell.column in columns]


def unconfirmed(page: Page, cell: Cell, request: str, column: str = "") -> str | None:
    """What is left over in a request: a time, a specimen, a posture or a heading that the page lacks."""
    printed = "\n".join(line.text for line in page.lines).lower()
    if (
        (said := _CONDITION.search(request))
        and said[0].lower() not in printed
        and sign_of(cell.label) != "urine"
    ):
        return f"The page does not say that {cell.label} is from that {said.lastgroup}."
    if cell.column or sign_of(cell.label) in ("weight", "height", "age"):
        return None
    is_heading = column and column.lower() not in (*FIRST, *LAST) and role_of(column) != "result"
    if (
        is_heading
        and not is_timed(column)
        and not time_of(column)
        and key_of(column) not in key_of(cell.label)
    ):
        return f"The page does not say that {cell.label} is at {column}."
    asked = [found.time for found in times_in(request)]
    is_printed = any(found.time in asked for line in page.lines for found in times_in(line.text))
    has_lost_table = sum(bool(time_of(line.text)) for line in page.lines) > 2 and not columns_of(page.cells)
    if asked and (has_lost_table or not is_printed):
        return f"The page does not say that {cell.label} is from {asked[0]}."
    return None


def nearest(page: Page, name: str, cells: list[Cell]) -> str | None:
    """No doubt, if the name is the label with words that the page prints: COPD, on a chart of admissions."""
    ours, its, printed = (
        {term.text.replace("number", "no") for term in terms_of(text)}
        for text in (name, cells[0].label, " ".join(line.text for line in page.lines))
    )
    if its <= ours <= its | printed:
        return None
    return f"No label is called {name}; {cells[0].label} is the closest in meaning."
