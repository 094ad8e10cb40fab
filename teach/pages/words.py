"""The wording of the pages, from the TOML files beside this one."""

import re
import tomllib
from datetime import date
from pathlib import Path
from random import Random
from typing import Any


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


SIGNS, TESTS, DRUGS, FIELDS, EVERYDAY = map(_load, ("signs", "tests", "drugs", "fields", "everyday"))
_BRACKETS = re.compile(r"\[([^\[\]]*)\]")
_SPAN = re.compile(r"([\d.]*\d)\.\.([\d.]+)")


def spell(template: str, rng: Random) -> str:
    """One way to write a template: `a|b` is a choice, `1.0..2.5` a number, and brackets nest them."""
    while "[" in template:
        template = _BRACKETS.sub(lambda match: spell(match[1], rng), template)
    choice = rng.choice(template.split("|"))
    if span := _SPAN.fullmatch(choice):
        return f"{rng.uniform(float(span[1]), float(span[2])):.{decimals(span[1])}f}"
    return choice


def decimals(number: str | float) -> int:
    return len(str(number).partition(".")[2])


def made_up(rng: Random) -> str:
    """A label that no model can recall, so that it has to be copied."""
    word = spell(FIELDS["made_up"]["word"], rng).capitalize()
    return spell(FIELDS["made_up"]["label"], rng).format(word=word, letters=word[:3].upper())


def some_day(rng: Random) -> date:
    return date.fromordinal(date(2023, 1, 1).toordinal() + rng.randrange(1300))
