"""Tables that share a page and their labels: two beds side by side, or two days one under another."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from tools.page.layout.grid import Table, written
from tools.page.layout.headings import TIME_WORD, moment_of
from tools.page.layout.results import headings_of
from tools.page.ocr.tokens import Found, Run, around, phrases_of, text_of
from tools.page.text.ranges import role_of
from tools.page.text.signs import sign_of
from tools.page.text.times import DATE, is_date, time_of


def leftmost(finders: Sequence[Callable[[list[Run]], Table | None]], rows: list[Run]) -> Table | None:
    """Where another table starts halfway along a heading row, the table to the left of that place."""
    for index, row in enumerate(rows):
        for edge in _partings(row, rows[index + 1 : index + 2]):
            left = [kept for line in rows[index:] if (kept := [t for t in line if t.rect.x < edge])]
            if table := next(filter(None, (find(left) for find in finders)), None):
                return table
    return None


def _partings(row: Run, below: list[Run]) -> Iterator[float]:
    phrases = phrases_of(written(row))
    texts = [text_of(phrase) for phrase in phrases]
    for at in range(2, len(phrases) - 1):
        lead, is_time = texts[at], TIME_WORD.fullmatch(texts[at])
        # Results part their own panels.
        is_again = lead == texts[0] and (is_time or lead.lower() in ("test", "item")) and not headings_of(row)
        is_other = (role_of(lead) == "name" and moment_of(texts[at - 1])) or (
            is_time and role_of(texts[0]) == "name" and time_of(texts[at + 1])
        )
        if is_again or is_other:
            yield _between(phrases, at)
    labels = phrases_of(written(below[0])) if below and sum(map(bool, map(moment_of, texts))) > 3 else []
    for at in range(3, len(labels) - 2):  # the corners are empty, but the first label stands twice
        if text_of(labels[at]) == text_of(labels[0]) and sign_of(text_of(labels[0])):
            yield _between(labels, at)


def _between(phrases: list[Run], at: int) -> float:
    return (around(phrases[at - 1]).right + around(phrases[at]).left) / 2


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
