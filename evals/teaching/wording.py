"""Turns templates into questions as people type them.

In a template, `<a|b|>` is a choice and `{name}` a slot. The files are in `words/`.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

_CHOICE = re.compile(r"<([^<>]*\|[^<>]*)>")
_SHORTHAND = {"patient's": "pt's", "patient": "pt", "between": "btw", "average": "avg", "please": "pls"}
_SHORTHAND |= {"What is": "What's", "What was": "Whats", "hours": "hrs", "maximum": "max", "minimum": "min"}
_SHORTHAND |= {"difference": "diff", "observations": "obs", "number of": "no. of", "with": "w/", "and": "&"}


@cache
def words(path: str) -> Any:
    """A whole file, such as "sums", or a part of one: "sums.formula.ask"."""
    table, _, name = path.rpartition(".")
    if table:
        return words(table)[name]
    return tomllib.loads((files("evals.teaching") / "words" / f"{name}.toml").read_text(encoding="utf-8"))


def spell(templates: str | list[str], rng: Random, **slots: object) -> str:
    text = templates if isinstance(templates, str) else rng.choice(templates)
    while found := _CHOICE.search(text):
        text = text[: found.start()] + rng.choice(found[1].split("|")) + text[found.end() :]
    return re.sub(r" (?=[,?!]|\.(?!\d))", "", " ".join(text.format(**slots).split()))


def capitalised(text: str) -> str:
    """A first word with capitals of its own, such as pH, stays as it is."""
    return text[:1].upper() + text[1:] if not text[1:2].isupper() else text


def lowered(text: str) -> str:
    return text[:1].lower() + text[1:] if text[1:2].islower() else text


def with_unit(amount: str, unit: str) -> str:
    return f"{amount}{'' if unit == '%' else ' '}{unit}".strip()


def as_typed(question: str, rng: Random, keep: str = "") -> str:
    """With the shorthand, slips and missing capitals of real typing. Words in `keep` get no slip."""
    question = capitalised(question).replace("..", ".")
    if rng.random() < 0.15:
        for long, short in _SHORTHAND.items():
            question = re.sub(rf"\b{long}\b", short, question) if rng.random() < 0.6 else question
    if rng.random() < 0.08:
        question = re.sub(r"\b[Tt]he ", "", question)
    slippable = [found for found in re.finditer(r"[a-z]{5,}", question) if found[0] not in keep.lower()]
    if slippable and rng.random() < 0.12:
        word = rng.choice(slippable)
        at = rng.randrange(word.start() + 1, word.end() - 1)
        a, b = question[at], question[at + 1]
        question = question[:at] + rng.choice((b + a, b, a + a + b)) + question[at + 2 :]
    if rng.random() < 0.18:
        question = lowered(question)
    return question.rstrip("?.") if rng.random() < 0.15 else question
