"""One lenient reader for the objects that models write: JSON, Python literals and Gemma's own notation.

Scalars stay text, so `0.10` reaches the tool as the model wrote it.
"""

import json
import re
from typing import TypeAlias

from tools.text import well_formed

Value: TypeAlias = "str | list[Value] | dict[str, Value]"

_DEEPEST = 12
_GEMMA_QUOTE = '<|"|>'
_QUOTED = {quote: re.compile(rf"{quote}((?:[^{quote}\\]|\\.)*+){quote}", re.DOTALL) for quote in "\"'"}
_BARE = re.compile(r"[^,\]}\n]*")
_BARE_KEY = re.compile(r"[\w.-]+")
_GAP = re.compile(r"\s*")
_SEPARATOR = re.compile(r"[\s,]*")


class Malformed(ValueError):
    """The text is not an object."""


class Unfinished(Malformed):
    """The text ends inside the object."""


def read_value(text: str, start: int = 0, depth: int = 0) -> tuple[Value, int]:
    """The value at `start`, and the position after it."""
    start = _skip(_GAP, text, start)
    if depth > _DEEPEST:
        raise Malformed
    if text[start] == "{":
        return _read_object(text, start + 1, depth + 1)
    if text[start] == "[":
        return _read_list(text, start + 1, depth + 1)
    if quoted := _read_quoted(text, start):
        return quoted
    bare = _BARE.match(text, start)
    if not bare or not bare[0]:
        raise Malformed
    return bare[0].strip(), bare.end()


def whole_value(text: str) -> "Value | None":
    """The value that `text` consists of, if it is exactly one."""
    try:
        value, end = read_value(text)
    except Malformed:
        return None
    return None if text[end:].strip() else value


def _read_object(text: str, position: int, depth: int) -> tuple[Value, int]:
    members: dict[str, Value] = {}
    while text[position := _skip(_SEPARATOR, text, position)] != "}":
        if quoted := _read_quoted(text, position):
            key, position = quoted
        elif bare := _BARE_KEY.match(text, position):
            key, position = bare[0], bare.end()
        else:
            raise Malformed
        if text[position := _skip(_GAP, text, position)] not in ":=":
            raise Malformed
        members[key], position = read_value(text, position + 1, depth)
    return members, position + 1


def _read_list(text: str, position: int, depth: int) -> tuple[Value, int]:
    items = []
    while text[position := _skip(_SEPARATOR, text, position)] != "]":
        item, position = read_value(text, position, depth)
        items.append(item)
    return items, position + 1


def _read_quoted(text: str, start: int) -> tuple[str, int] | None:
    if text.startswith(_GEMMA_QUOTE, start):
        start += len(_GEMMA_QUOTE)
        if (end := text.find(_GEMMA_QUOTE, start)) < 0:
            raise Unfinished
        return text[start:end], end + len(_GEMMA_QUOTE)
    if text[start] not in _QUOTED:
        return None
    if not (quoted := _QUOTED[text[start]].match(text, start)):
        raise Unfinished
    return _unescape(quoted[1]), quoted.end()


def _unescape(body: str) -> str:
    known = re.sub(r'(?:\\u[0-9a-fA-F]{4})+|\\["\\/nt]|\\\'', _unescape_one, body)
    return well_formed(known)


def _unescape_one(escape: re.Match[str]) -> str:
    return "'" if escape[0] == "\\'" else json.loads(f'"{escape[0]}"')


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    skipped = pattern.match(text, position)
    if not skipped or skipped.end() >= len(text):
        raise Unfinished
    return skipped.end()
