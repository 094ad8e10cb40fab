"""Text from outside: a file's bytes, a spreadsheet's rows, a string that may not be whole."""

import csv
import io
import json
import re
from collections.abc import Callable
from pathlib import Path

from tools.errors import InputError

Rows = list[tuple[int, list[str]]]  # each after the number of its first line


def well_formed(text: str) -> str:
    """Half of a surrogate pair can be neither shown nor saved, so it becomes "?"."""
    return text.encode(errors="replace").decode()


def read_text(path: Path, name: str, most_bytes: int | None = None) -> str:
    """UTF-8, 16 or 32, with any line endings. `name` is what messages call the file. Raises InputError."""
    try:
        with path.open("rb") as file:
            data = file.read(-1 if most_bytes is None else most_bytes + 1)
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from error
    if most_bytes is not None and len(data) > most_bytes:
        limit = f"{most_bytes // 10**6} MB" if most_bytes >= 10**6 else f"{most_bytes // 1000} kB"
        raise InputError(f"{name} is over {limit}.")
    encoding = json.detect_encoding(data)
    try:  # without a byte-order mark, UTF-16 cannot be told from a binary file
        text = data.decode("utf-8" if encoding.endswith(("-le", "-be")) else encoding)
        before, binary, _ = text.partition("\0")
        if not binary:
            return re.sub(r"\r\n?", "\n", text)
        line = before.count("\n") + 1
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
    remedy = 'Save it as UTF-8; a spreadsheet calls that "CSV UTF-8".'
    raise InputError(f"{name} is not UTF-8 text (line {line}). {remedy}")


def read_table(text: str, fit: Callable[[Rows], int]) -> tuple[str, Rows]:
    """The separator whose rows fit best, and those rows, without the empty ones. Raises csv.Error."""
    tables = ((separator, _rows(text, separator)) for separator in "\t;|,")
    return max(tables, key=lambda table: fit(table[1]))


def _rows(text: str, separator: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    for cells in reader:
        if "".join(cells).strip():
            rows.append((line, cells))
        line = reader.line_num + 1
    return rows
