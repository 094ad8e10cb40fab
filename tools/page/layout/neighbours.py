"""Tables that share a page and their labels: two beds side by side, or two days one under another."""

from collections import Counter

from tools.page.layout.grid import Table, written
from tools.page.ocr.tokens import Found, Run, around, phrases_of, text_of
from tools.page.text.times import DATE, is_date


def told_apart(tables: list[Table], rows: list[Run]) -> list[list[Found]]:
    """Where two tables hold the same cell, each one's title joins its labels, or its date their times."""
    tables = [table._replace(cells=_by_unit(table.cells)) for table in tables]
    holders = Counter(key for table in tables for key in {cell[:2] for cell in table.cells})
    return [
        _titled(table, rows) if any(holders[cell[:2]] > 1 for cell in table.cells) else table.cells
        for table in tables
    ]


def _by_unit(cells: list[Found]) -> list[Found]:
    """Two rows of one name keep their units: Norad (ml/h) and Norad (mcg/kg/min)."""
    units: dict[tuple[str, str], set[str]] = {}
    for cell in (cell for cell in cells if cell.unit):
        units.setdefault((cell.label, cell.column), set()).add(cell.unit)
    twice = {label for (label, _), own in units.items() if len(own) > 1}
    return [c._replace(label=f"{c.label} ({c.unit})") if c.label in twice and c.unit else c for c in cells]


def _titled(table: Table, rows: list[Run]) -> list[Found]:
    place = around(written(table.used))
    above = [
        text_of(phrase).strip(": ")
        for row in rows
        for phrase in reversed(phrases_of(written(row)))
        if 0 < place.top - (at := around(phrase)).y < 3 * at.height
        and at._replace(right=at.right + 2 * at.height).lines_up_with(place)
    ]
    if not above:
        return table.cells
    date = above[-1] if is_date(above[-1]) else "".join(found[0] for found in DATE.finditer(above[-1]))
    return [
        cell._replace(column=f"{date} {cell.column}")
        if date and cell.column
        else cell._replace(label=f"{cell.label} ({above[-1]})")
        for cell in table.cells
    ]
