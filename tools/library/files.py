"""Reads articles from a folder, or from one file."""

import json
from collections.abc import Iterator
from pathlib import Path

from tools.errors import InputError
from tools.library.index import Entry
from tools.library.markup import from_html, from_markdown, from_plain
from tools.text import read_text

_READERS = {
    ".txt": from_plain,
    ".md": from_markdown,
    ".markdown": from_markdown,
    ".html": from_html,
    ".htm": from_html,
}
SUFFIXES = (*_READERS, ".jsonl", ".ndjson", ".json")
_FORM = 'Write each article like {"title": "Sepsis", "text": "Sepsis is ..."}.'


def entries_in(file: Path, name: str) -> Iterator[Entry]:
    """`name` is what messages call the file. Raises InputError."""
    text = read_text(file, name)
    if read := _READERS.get(file.suffix.lower()):
        try:
            title, body = read(text)
        except RecursionError as error:
            raise InputError(f"{name} is nested too deeply.") from error
        stem = " ".join(file.stem.replace("_", " ").split())
        yield Entry(title or stem, body, origin=name, alias=stem)
        return
    for place, record in _records(text, name):
        fields = {key.strip().lower(): v for key, v in record.items()} if isinstance(record, dict) else {}
        named, content = fields.get("title"), fields.get("text")
        if not isinstance(named, str | int) or not str(named).strip() or not isinstance(content, str):
            raise InputError(f"{place} needs a title and a text. {_FORM}")
        yield Entry(" ".join(str(named).split()), content, origin=place)


def _records(text: str, name: str) -> Iterator[tuple[str, object]]:
    """One JSON value after another: an article, a list of them, or an object of titles and texts."""
    decoder, at, line = json.JSONDecoder(), 0, 1
    while True:
        start = next((place for place in range(at, len(text)) if not text[place].isspace()), None)
        if start is None:
            return
        line += text.count("\n", at, start)
        try:
            value, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name}, line {line} is not whole JSON. {_FORM}") from error
        is_by_title = name.lower().endswith(".json") and isinstance(value, dict)
        if is_by_title and not {"title", "text"} & set(map(str.lower, value)):
            value = [{"title": title, "text": body} for title, body in value.items()]
        if isinstance(value, list):
            yield from ((f"{name}, article {number}", one) for number, one in enumerate(value, 1))
        else:
            yield f"{name}, line {line}", value
        line += text.count("\n", start, at)
