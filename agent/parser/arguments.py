"""Turns a call's arguments, named or not, into the one line of text that a tool takes."""

import re
from collections.abc import Mapping

from agent.parser.literals import Value, whole_value

Known = Mapping[str, tuple[str, ...]]  # the parameters of every tool that a reply might name

# These tools read `key=value` themselves, and a key such as weight_kg carries a unit.
_READ_NAMES = ("bmi", "map", "shock_index", "news2")
_PLAIN_KEY = r"query|expr|expression|keyword|answer|input|inputs|argument|label|region|question|text"
_BOX_KEY = re.compile(r"b?box(?:_2d)?|bounding_box|coordinates|coords")
_EDGE_KEY = re.compile(r"[xy]_?(?:[012]|min|max)?|left|top|right|bottom|width|height|w|h")
_SUBJECT_KEY = re.compile(r"value|amount|quantity|label|query|expr|answer")
_LATER_KEY = re.compile(r"(?:^|_)(?:end|to|second|later|target|until|b)(?:_|$|date|unit)|2$")
_ASIDE_KEYS = ("thought", "reason", "reasoning", "explanation")
_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "«": "»"}


def argument_from(tool: str, value: Value, known: Known) -> str:
    if isinstance(value, dict):
        return _join_named(tool, value, known)
    if isinstance(value, list):
        return ", ".join(argument_from(tool, item, known) for item in value)
    value = value.strip()
    if value.startswith("{") and isinstance(inner := whole_value(value), dict):
        return _join_named(tool, inner, known)  # the OpenAI format sends its object as a string
    return "" if value == "null" else value


def argument_from_text(tool: str, text: str, known: Known) -> str:
    """What stood between a call's brackets, without the quotes or key names around it."""
    text = text.strip()
    if re.match(r"""\w+ ?= ?["'\[]""", text) and isinstance(named := whole_value(f"{{{text}}}"), dict):
        return _join_named(tool, named, known)
    if text.startswith("{"):
        named = whole_value(text)
        if isinstance(named, dict) and (tool != "finish" or list(named) == ["answer"]):
            return _join_named(tool, named, known)
    return _unquoted(re.sub(rf"^(?:{_PLAIN_KEY}) ?=\s*", "", text))


def _unquoted(text: str) -> str:
    closing = _QUOTES.get(text[:1])
    if not closing or len(text) < 2 or text[-1] != closing:
        return text
    if closing not in text[1:-1]:
        return text[1:-1].strip()
    items = whole_value(f"[{text}]")
    if isinstance(items, list) and (len(items) == 1 or re.search(rf"{closing}, ?{text[0]}", text)):
        return argument_from("", items, {})
    return text


def _join_named(tool: str, members: dict[str, Value], known: Known) -> str:
    values = {key.lower(): argument_from(tool, value, known) for key, value in members.items()}
    values = {key: value for key, value in values.items() if value}
    if tool != "finish":
        values = {key: value for key, value in values.items() if key not in _ASIDE_KEYS} or values
    if tool == "crop":
        for key, value in values.items():
            if _BOX_KEY.fullmatch(key):
                return f"{key}=[{value.strip('[]')}]"  # the key tells which axis comes first
        if sum(bool(_EDGE_KEY.fullmatch(key)) for key in values) > 1:
            return _with_names(values)
    if len(values) < 2 and tool not in _READ_NAMES:
        return "".join(values.values())
    parameters = known.get(tool, ())
    if set(values) == {name.lower() for name in parameters}:
        return ", ".join(values[name.lower()] for name in parameters)
    if tool in _READ_NAMES:
        return _with_names(values)
    subjects = [key for key in values if re.fullmatch(_PLAIN_KEY, key)]
    if subjects and tool in ("calc", "search", "lookup", "finish"):
        return values["answer" if "answer" in subjects else subjects[0]]  # other keys would spoil it
    return ", ".join(values[key] for key in sorted(values, key=_place))


def _with_names(values: dict[str, str]) -> str:
    return ", ".join(
        value if re.fullmatch(_PLAIN_KEY, key) else f"{key}={value}" for key, value in values.items()
    )


def _place(key: str) -> int:
    if _SUBJECT_KEY.search(key):
        return 0
    return 2 if _LATER_KEY.search(key) else 1
