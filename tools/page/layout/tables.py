"""Finds a table of any kind, and says which of its words are labels, times, units and values."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import compress

from tools.page.layout.grid import Column, Table, columns_of, slots_of
from tools.page.layout.headings import NAMES, TIME_WORD, head_at, is_moment, moment_of, role
from tools.page.layout.named import lone_row, named_rows
from tools.page.layout.records import Grid, body_of, records_of, timed_rows
from tools.page.layout.values import aside, label_of, titled, unpaired
from tools.page.ocr.rows import height_of, phrases_of
from tools.page.ocr.tokens import Found, Rules, Run, around, text_of, written
from tools.page.stages import Unread
from tools.page.text.signs import sign_of
from tools.page.text.times import DATE, MEAL, is_date
from tools.page.text.units import is_unit

_COUNTED = re.compile(r"(?i)bed|room|s?l?\W*no\b|#|qty")
_IN_ML = re.compile(
    r"(?i)\b(?:(?:volume|amount|value)s (?:\w+ )?in |(?:chart|record|balance) \()(?:ml|cc|millil)"
)
Texts = tuple[str, ...]  # down one column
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
    lines = ([text_of(written(slot)) for slot in slots_of(row, columns)] for row in body)
    texts = list(zip(*lines, strict=True))
    if (edge := _next_table(columns, texts)) is not None:
        left = [[word for word in row if word.rect.x < edge] for row in rows]
        return _table_at(list(filter(None, left)), sum(map(bool, left[:index])), rules)
    key = _label_column(columns, texts)
    is_numbered = _mostly(texts[0], str.isdigit) and bool(TIME_WORD.fullmatch(columns[1].name))
    if is_timed := _is_timed(columns[is_numbered:], texts[is_numbered:]):  # a date may stand before the time
        is_second = _mostly(texts[1], lambda t: is_moment(t) and not is_date(t))
        key = int(is_numbered or (_mostly(texts[0], is_date) and is_second))
    if not columns[key + 1 :]:
        return None
    _give_titles([column for column in columns[key + 1 :] if column.heading] or columns, head.titles, rules)
    ranges = [row for row, lead in zip(body, texts[0], strict=True) if is_timed and role(lead) == "range"]
    # Beside the labels stand their groups' names, and beside the times their dates or numbers.
    has_margin = key and (is_timed or is_moment(columns[-2].name))
    margin = [written(slots_of(row, columns)[0]) for row in body if has_margin]
    margin = [run for run in margin if run and (not is_timed or is_moment(text_of(run)))]
    used = [word for run in margin + ranges for word in run]
    body = [rest for row in body if (rest := [word for word in row if word not in used])]
    grid = Grid(columns, key, records_of(body, columns, key, rules), rules)
    _give_groups(grid, margin)
    if not (found := (timed_rows(grid) if is_timed else named_rows(grid)) or lone_row(grid)):
        return None
    cells = [part for cell in found.cells for part in unpaired(cell)]
    for column, words in zip(columns, slots_of(sum(ranges[:1], []), columns), strict=True):
        own = [cell for cell in cells if cell.label == label_of(column.name)[0] and written(words)]
        cells += [aside(cell, "Range", written(words)) for cell in own[:1]]
    used += [word for column in columns for word in column.heading + column.title]
    used += [word for title in head.titles for word in title if TIME_WORD.fullmatch(text_of(title))]
    return Table(cells, found.used + used)


def _give_groups(grid: Grid, names: list[Run]) -> None:
    """A row's group is in the same ruled box; or else level with its first row, or with its middle one."""
    for record in grid.records if names else ():
        y, top = record.place.y, grid.records[0].place
        own = [name for name in names if not grid.rules.between_lines(y, around(name).y, around(name).x)]
        if len(own) > 2 or own == names or (own and is_moment(text_of(own[0]))):
            above = [name for name in own if around(name).top < y and around(names[0]).y < top.bottom]
            own = above[-1:] or [min(own, key=lambda name: abs(around(name).y - y))]
        record.section = text_of(sum(own, [])) or record.section


def _is_timed(columns: list[Column], texts: list[Texts]) -> bool:
    """Whether times lead the rows. Bare numbers may count beds or goods, and a record may have a date."""
    is_counted = _mostly(texts[0], str.isdigit) and _COUNTED.match(columns[0].name)
    return _mostly(texts[0], is_moment) and not is_counted and not any(map(_holds_names, columns))


def _mostly(texts: Texts, fits: Callable[[str], bool]) -> bool:
    filled = [text for text in texts if text]
    return sum(map(fits, filled)) > 0.6 * len(filled)


def _is_name(text: str) -> bool:
    return bool(re.search(r"[^\W\d]", text)) and not is_unit(text) and not moment_of(text)


def _holds_names(column: Column) -> bool:
    return bool(role(column.name) == "name" or NAMES.fullmatch(column.name)) and column.name.lower() != "name"


def _label_column(columns: list[Column], texts: list[Texts]) -> int:
    """The first that holds names, unless each of those spans several rows of the next."""
    if named := [at for at, column in enumerate(columns) if _holds_names(column) and any(texts[at])]:
        return named[0]
    at = next((at for at, own in enumerate(texts[:3]) if _mostly(own, _is_name)), 0)
    if at + 2 >= len(columns) or (columns[at + 1].heading and not is_moment(columns[at + 2].name)):
        return at
    groups, labels = (set(own) - {""} for own in texts[at : at + 2])
    return at + (_mostly(texts[at + 1], _is_name) and 1.5 * len(groups) <= len(labels))


def _next_table(columns: list[Column], texts: list[Texts]) -> float | None:
    """Where another table starts beside this one, with labels or times of its own."""
    for at in range(2, len(columns) - 1):
        before, column, after = columns[at - 1 : at + 2]
        is_again = column.name == columns[0].name and _mostly(texts[at], bool if column.name else _is_name)
        is_other = role(column.name) == "name" and (moment_of(before.name) or role(columns[0].name) == "name")
        if is_again or is_other or (column.name.lower() == "time" and moment_of(after.name)):
            return (before.span.right + column.span.left) / 2
    return None


def told_apart(tables: list[Table], rows: list[Run]) -> list[list[Found]]:
    """Where two tables hold the same cell, each one's title joins its labels, or its date their times."""
    tables = [_with_unit(table._replace(cells=_by_unit(table.cells)), rows) for table in tables]
    holders = Counter(key for table in tables for key in {cell[:2] for cell in table.cells})
    return [_titled(t, rows) if any(holders[cell[:2]] > 1 for cell in t.cells) else t.cells for t in tables]


def _by_unit(cells: list[Found]) -> list[Found]:
    """Two rows of one name keep their units: Norad (ml/h) and Norad (mcg/kg/min)."""
    units: dict[tuple[str, str], set[str]] = {}
    for cell in (cell for cell in cells if cell.unit):
        units.setdefault((cell.label, cell.column), set()).add(cell.unit)
    twice = {label for (label, _), own in units.items() if len(own) > 1}
    return [c._replace(label=f"{c.label} ({c.unit})") if c.label in twice and c.unit else c for c in cells]


def _titled(table: Table, rows: list[Run]) -> list[Found]:
    place = around(written(table.used))
    phrases = [(around(p), p) for row in rows for p in reversed(phrases_of(written(row)))]
    above = [(at, phrase) for at, phrase in phrases if 0 < place.top - at.y < 3 * at.height]
    over = [
        phrase for at, phrase in above if at._replace(right=at.right + 2 * at.height).lines_up_with(place)
    ]
    title = text_of(over[-1]).strip(": ") if over else ""
    date = title if is_date(title) else "".join(found[0] for found in DATE.finditer(title))
    return [
        c._replace(column=f"{date} {c.column}") if date and c.column else titled(c, title)
        for c in table.cells
    ]


def _with_unit(found: Table, rows: list[Run]) -> Table:
    """A chart may say once that all its volumes are in mL, or that what it takes at each meal is glucose."""
    text, cells = " ".join(map(text_of, rows)), found.cells
    if _IN_ML.search(text):
        flows = {c for c in cells if not c.unit and sign_of(c.label) in (None, "urine", "intake")}
        cells = [c._replace(unit="mL") if c in flows else c for c in cells]
    if said := re.search(r"(?i)(?:glucose|sugar)(?:.*?(mmol/l|mg/dl))?", text):
        meals = {c for c in cells if is_date(c.column) and MEAL.fullmatch(c.label)}
        named = {c: c._replace(label=f"Glucose ({c.label})", unit=c.unit or said[1] or "") for c in meals}
        cells = [named.get(c, c) for c in cells]
    return found._replace(cells=cells)


def _give_titles(columns: list[Column], titles: list[Run], rules: Rules) -> None:
    """Each of these columns takes the title that spans it, if the line above is one of titles."""
    names, xs = [column.name for column in columns], [column.span.x for column in columns]
    dates = [title for title in titles if is_date(text_of(title))]
    others = [text_of(title) for title in titles if title not in dates]
    is_details = any(re.search(r"[^\W\d]:? \d|[^\W\d]: ", text) for text in others)  # Day 4  Wt 95 kg
    titles = [t for t in dates or titles if around(t).right > columns[0].span.left - around(t).height]
    if len(titles) < 2 or (is_details and (dates or ": " in " ".join(others))):
        return
    turns = [names[:index].count(name) for index, name in enumerate(names)]
    owners = [min(titles, key=lambda title: abs(around(title).x - x)) for x in xs]
    y, places = columns[0].span.y, list(map(around, titles))
    own = Rules([rule for rule in rules.upright if rule.top < y < rule.bottom])  # not those of a box above
    boxed = [list(compress(titles, (not own.between_columns(x, at.x, at.y) for at in places))) for x in xs]
    if not (dates or is_details) and titles not in boxed and sum(map(len, boxed)) > len(titles):
        owners = [sum(over, []) for over in boxed]
    elif turns == sorted(turns) and turns[-1] + 1 == len(titles):  # the headings come round under each
        owners = [titles[turn] for turn in turns]
    elif dates:  # one holds until the next
        owners = [next((d for d in titles[::-1] if around(d).x < c.span.right), titles[0]) for c in columns]
    elif not any(turns):
        # Each is centred over its columns.
        owners = [
            title if any(abs((x + other) / 2 - around(title).x) < height_of(title) for other in xs) else []
            for x, title in zip(xs, owners, strict=True)
        ]
        if any(owners.count(title) < 2 or re.search(r"[\d:]", text_of(title)) for title in titles):
            return
    for column, title in zip(columns, owners, strict=True):
        column.title = title
