"""A date gets no label, as it is not one number, but it too must have come from somewhere."""

import re
from collections.abc import Iterator

from agent.run import Flag
from tools.page.text.times import DATE, MONTHS


def unseen_dates(answer: str, sources: list[str], step: int | None) -> Iterator[Flag]:
    known = [_parts(match[0]) for text in sources for match in DATE.finditer(text)]
    for match in DATE.finditer(answer):
        if _parts(match[0]) not in known:
            message = f"{match[0]} is unsupported: no such date was read, given or returned."
            yield Flag(kind="unsupported", message=message, step=step)


def _parts(date: str) -> list[int]:
    """Day, month and year in any order and spelling, since 03/04 may be either way round."""
    months = [number for number, name in enumerate(MONTHS, 1) if name in date.lower()]
    return sorted(months + [int(digits) % 100 for digits in re.findall(r"\d+", date)])
