"""The records of a case file, which may be JSON lines, a JSON array, or a spreadsheet's CSV."""

import csv
import json
from pathlib import Path
from typing import Any, NamedTuple

from tools.errors import InputError
from tools.text import Rows, read_table, read_text

MAX_BYTES = 20_000_000
_NEEDED = {"question", "answer"}
_MOST_TITLE_ROWS = 20


class Record(NamedTuple):
    place: str  # "line 3", or "item 3" of an array
    fields: Any = None
    fault: str = ""  # why it could not be read
    separator: str = ""  # of a CSV file, in which every value is text


def field_name(written: object) -> str:
    return "_".join(str(written).lower().replace("-", " ").split()).rstrip(":")


def records_in(path: Path) -> list[Record]:
    text = read_text(path, path.name, MAX_BYTES)
    try:
        if not text.lstrip().startswith(("{", "[")) and (table := _table(text)) is not None:
            return table
    except csv.Error as error:
        raise InputError(f"{path.name} cannot be read as CSV: {error}.") from error
    # splitlines() would also cut at U+2028, which JSON allows in text.
    lines = [_json(f"line {n}", line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    whole = _json("", text)
    if items := _items(whole.fields):
        return [Record(f"item {number}", item) for number, item in enumerate(items, 1)]
    if lines and all(line.fault or not isinstance(line.fields, dict) for line in lines[:1]):
        if text.lstrip().startswith("[") and whole.fault:
            raise InputError(f"{path.name} is {whole.fault}.")
        if isinstance(whole.fields, dict):
            return [whole._replace(place="line 1")]
    if lines and "{" not in text and whole.fault:
        return [Record("line 1", fault='not JSON, and no row has the headings "question" and "answer"')]
    return lines if whole.fields != [] else []


def _json(place: str, text: str) -> Record:
    try:
        return Record(place, json.loads(text.strip("\ufeff")))
    except json.JSONDecodeError as error:
        line = "" if place else f"line {error.lineno}, "
        return Record(place, fault=f"not JSON: {error.msg}, {line}column {error.colno}")
    except (RecursionError, ValueError):
        return Record(place, fault="not a case: too deeply nested, or a number is too long")


def _items(whole: Any) -> list[Any]:
    """An array, bare or under "cases"."""
    items = whole.get("cases") if isinstance(whole, dict) else whole
    return items if isinstance(items, list) else []


def _table(text: str) -> list[Record] | None:
    """The separator is whichever gives a row of headings. Rows above that are a title."""
    separator, rows = read_table(text, lambda rows: _headings_at(rows) is not None)
    if (at := _headings_at(rows)) is None:
        return None
    names = [field_name(cell) for cell in rows[at][1]]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise csv.Error(f'line {rows[at][0]} has two columns called "{twice[:40]}"')
    body = [row for row in rows[at:] if list(map(field_name, row[1])) != names]  # headings may be repeated
    return [_row(f"line {line}", names, cells, separator) for line, cells in body]


def _headings_at(rows: Rows) -> int | None:
    top = enumerate(rows[:_MOST_TITLE_ROWS])
    return next((at for at, (_, cells) in top if set(map(field_name, cells)) >= _NEEDED), None)


def _row(place: str, names: list[str], cells: list[str], separator: str) -> Record:
    names = names + [""] * (len(cells) - len(names))
    if stray := next(
        (cell for name, cell in zip(names, cells, strict=False) if cell.strip() and not name), ""
    ):
        remedy = f'Name its column, or put quotes around text that holds a "{separator}"'
        return Record(place, fault=f'"{stray[:40]}" stands under no heading. {remedy}')
    fields = {name: cell for name, cell in zip(names, cells, strict=False) if name}
    return Record(place, fields, separator=separator)
