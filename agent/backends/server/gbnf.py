"""A regular expression as a GBNF grammar, which is what llama.cpp takes."""

import re
from re import _parser  # type: ignore[attr-defined]
from typing import Any

_CATEGORIES = {"CATEGORY_DIGIT": "0-9", "CATEGORY_SPACE": r" \t\n\r", "CATEGORY_WORD": "0-9A-Za-z_"}


def to_gbnf(pattern: str) -> str:
    """Raises ValueError for more than literals, classes, groups, alternation and repetition."""
    try:
        return f"root ::= {_sequence(_parser.parse(pattern))}\n"
    except re.error as error:
        raise ValueError("it is not a regular expression") from error


def _sequence(items: Any) -> str:
    parts: list[str] = []
    after_literal = False
    for operator, value in items:
        literal = str(operator) == "LITERAL"
        if literal and after_literal:
            parts[-1] = f'{parts[-1][:-1]}{_character(value)}"'
        else:
            parts.append(_item(str(operator), value))
        after_literal = literal
    return " ".join(parts) or '""'


def _item(operator: str, value: Any) -> str:
    match operator:
        case "LITERAL":
            return f'"{_character(value)}"'
        case "NOT_LITERAL":
            return f"[^{_character(value)}]"
        case "ANY":
            return r"[^\x0A]"
        case "IN":
            return "[" + "".join(_member(str(kind), member) for kind, member in value) + "]"
        case "SUBPATTERN":
            return f"({_sequence(value[-1])})"
        case "BRANCH":
            return "(" + " | ".join(map(_sequence, value[1])) + ")"
        case "MAX_REPEAT" | "MIN_REPEAT":
            least, most, body = value
            return f"({_sequence(body)}){{{least},{'' if most == _parser.MAXREPEAT else most}}}"
    raise ValueError(f"GBNF has no counterpart of {operator}")


def _member(kind: str, value: Any) -> str:
    match kind:
        case "NEGATE":
            return "^"
        case "LITERAL":
            return _character(value)
        case "RANGE":
            return f"{_character(value[0])}-{_character(value[1])}"
        case "CATEGORY" if str(value) in _CATEGORIES:
            return _CATEGORIES[str(value)]
    raise ValueError(f"GBNF has no counterpart of {value}")


def _character(code: int) -> str:
    """ASCII punctuation is escaped, so that it is safe in strings and classes alike."""
    return chr(code) if code > 127 or code == 32 or chr(code).isalnum() else f"\\x{code:02X}"
