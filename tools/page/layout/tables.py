"""Finds a table of any kind, and says which of its words are labels, times, units and values."""

import re
from collections.abc import Callable

from tools.page.layout.grid import Column, Table, columns_of, slots_of, written
from tools.page.layout.headings import TIME_LIKE, TIME_WORD, moment_of, role
from tools.page.layout.levels import NAMES, Head, give_titles, head_at
from tools.page.layout.named import lone_row, named_rows
from tools.page.layout.records import Grid, body_of, records_of
from tools.page.layout.timed import timed_rows
from tools.page.ocr.tokens import Rules, Run, text_of
from tools.page.stages import Unread
from tools.page.text.times import is_date
from tools.page.text.units import is_unit

_MOST_REMARKS = 5  # lines of text between two of a laboratory's results


def table(unread: Unread) -> Table | None:
    found = (_table_at(unread.rows, index, unread.rules) for index in range(len(unread.rows)))
    return next(filter(None, found), None)


def _table_at(rows: list[Run], index: int, rules: Rules) -> Table | None:
    head = head_at(rows, index, rules)
    if head is None:
        return None
    has_results = any(role(text_of(heading)) == "result" for heading in head.headings)
    body = body_of(rows[head.end :], head.headings, _MOST_REMARKS * has_results)
    columns = columns_of(head.headings, body, rules)
    if len(columns) < 2 or not body:
        return None
    texts = [
        list(map(text_of, map(written, slots)))
        for slots in zip(*(slots_of(row, columns) for row in body), strict=True)
    ]
    if (edge := _next_table(columns, texts)) is not None:
        left = [[word for word in row if word.rect.x < edge] for row in rows]
        return _table_at(list(filter(None, left)), sum(map(bool, left[:index])), rules)
    return _read(head, body, columns, texts, rules)


def _read(
    head: Head, body: list[Run], columns: list[Column], texts: list[list[str]], rules: Rules
) -> Table | None:
    key = _label_column(columns, texts)
    if is_timed := _is_timed(columns, texts):
        key = int(
            _mostly(texts[0], is_date) and _mostly(texts[1], lambda t: _is_moment(t) and not is_date(t))
        )
    if not columns[key + 1 :]:
        return None
    give_titles([column for column in columns[key + 1 :] if column.heading] or columns, head.titles)
    grid = Grid(columns, key, records_of(body, columns, key, rules), rules)
    found = (timed_rows(grid) if is_timed else named_rows(grid)) or lone_row(grid)
    headings = [word for column in columns for word in column.heading + column.title]
    titles = [word for title in head.titles for word in title if TIME_WORD.fullmatch(text_of(title))]
    return Table(found.cells, found.used + headings + titles) if found else None


def _is_timed(columns: list[Column], texts: list[list[str]]) -> bool:
    """Whether times lead the rows. Bare numbers may count beds or goods, and a record may have a date."""
    is_counted = _mostly(texts[0], str.isdigit) and re.match(
        r"(?i)bed|room|s?l?\W*no\b|#|qty", columns[0].name
    )
    return _mostly(texts[0], _is_moment) and not is_counted and not any(map(_holds_names, columns))


def _mostly(texts: list[str], fits: Callable[[str], bool]) -> bool:
    filled = [text for text in texts if text]
    return sum(map(fits, filled)) > 0.6 * len(filled)


def _is_moment(text: str) -> bool:
    return bool(moment_of(text) or TIME_LIKE.fullmatch(text))


def _is_name(text: str) -> bool:
    return bool(re.search(r"[^\W\d]", text)) and not is_unit(text) and not moment_of(text)


def _holds_names(column: Column) -> bool:
    return bool(role(column.name) == "name" or NAMES.fullmatch(column.name)) and column.name.lower() != "name"


def _label_column(columns: list[Column], texts: list[list[str]]) -> int:
    """The first that holds names, unless each of those spans several rows of the next."""
    if named := [at for at, column in enumerate(columns) if _holds_names(column) and any(texts[at])]:
        return named[0]
    at = next((at for at, own in enumerate(texts[:3]) if _mostly(own, _is_name)), 0)
    spans = at + 2 < len(columns) and not columns[at + 1].heading and _mostly(texts[at + 1], _is_name)
    return at + (spans and 2 * sum(map(bool, texts[at])) <= sum(map(bool, texts[at + 1])))


def _next_table(columns: list[Column], texts: list[list[str]]) -> float | None:
    """Where another table starts beside this one, with labels or times of its own."""
    for at in range(2, len(columns) - 1):
        before, column, after = columns[at - 1 : at + 2]
        is_again = column.name == columns[0].name and _mostly(
            texts[at], _is_name if not column.name else bool
        )
        is_other = role(column.name) == "name" and (moment_of(before.name) or role(columns[0].name) == "name")
        if is_again or is_other or (column.name.lower() == "time" and moment_of(after.name)):
            return (before.span.right + column.span.left) / 2
    return None
