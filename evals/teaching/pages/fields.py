"""Rows and fields invented from words/pages.toml."""

from datetime import date, timedelta
from random import Random
from typing import Any

from evals.sheets.sheet import Entry, Row, entry_of
from evals.teaching.wording import spell, words

_DATE_FORMS = ("%Y-%m-%d", "%d %b %Y", "%d %B %Y", "%b %d, %Y")


def number_row(sign: str, form: dict[str, Any], count: int, rng: Random, **slots: str) -> Row:
    unit, low, high, decimals = rng.choice(form["scales"])
    entries = [entry_of(rng.uniform(low, high), decimals) for _ in range(count)]
    return Row(sign, spell(form["label"], rng, **slots), unit, entries)


def field_rows(signs: list[str], rng: Random, **slots: str) -> list[Row]:
    form, day = rng.choice(_DATE_FORMS), some_day(rng)
    slots |= {
        "day": day.strftime(form),
        "later": (day + timedelta(rng.randint(2, 40))).strftime(form),
        "born": (day - timedelta(rng.randint(7000, 32000))).strftime(form),
        "n": str(rng.randint(2, 99)),
        "serial": str(rng.randint(10_000, 999_999)),
    }
    fields = [(sign, words("pages")["fields"][sign]) for sign in signs]
    return [
        Row(sign, spell(field["label"], rng, **slots), "", [Entry(spell(field["text"], rng, **slots))])
        for sign, field in fields
    ]


def some_day(rng: Random) -> date:
    return date(2022, 1, 1) + timedelta(rng.randrange(1500))
