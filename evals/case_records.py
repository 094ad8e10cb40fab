"""The records of a case file, which may be JSON lines, a JSON array, or a spreadsheet's CSV."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tools.errors import InputError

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
    text = _text(path)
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


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise InputError(f"{path.name} is over {MAX_BYTES // 1_000_000} MB. Split it.")
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        return re.sub(r"\r\n?", "\n", data.decode(encoding))
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        remedy = 'Save it as UTF-8; a spreadsheet calls that "CSV UTF-8".'
        raise InputError(f"{path.name} is not UTF-8 text (line {line}). {remedy}") from error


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
    for separator in ",;\t|":
        rows = _rows(text, separator)
        for _, (line, cells) in zip(range(_MOST_TITLE_ROWS), rows, strict=False):
            names = [field_name(cell) for cell in cells]
            if not set(names) >= _NEEDED:
                continue
            if twice := next((name for name in names if name and names.count(name) > 1), None):
                raise csv.Error(f'line {line} has two columns called "{twice[:40]}"')
            body = [row for row in rows if list(map(field_name, row[1])) != names]  # headings may be repeated
            return [_row(f"line {line}", names, cells, separator) for line, cells in body]
    return None


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1
    for cells in reader:
        if "".join(cells).strip():
            yield line, cells
        line = reader.line_num + 1


def _row(place: str, names: list[str], cells: list[str], separator: str) -> Record:
    names = names + [""] * (len(cells) - len(names))
    if stray := next(
        (cell for name, cell in zip(names, cells, strict=False) if cell.strip() and not name), ""
    ):
        remedy = f'Name its column, or put quotes around text that holds a "{separator}"'
        return Record(place, fault=f'"{stray[:40]}" stands under no heading. {remedy}')
    fields = {name: cell for name, cell in zip(names, cells, strict=False) if name}
    return Record(place, fields, separator=separator)
