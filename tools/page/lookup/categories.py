"""A chart shortens its names: '19 for 2019, Q3 for the third quarter, UK for the United Kingdom."""

import re

from tools.page.text.times import is_timed

_ORDINALS = ("first|1st", "second|2nd", "third|3rd", "fourth|4th")
_CENTURY = r"(?<!\d)(?:19|20)(?=\d\d(?!\d))"


def categories_like(columns: list[str], name: str) -> list[str]:
    """The one column that is `name` written another way, or none."""
    if not name or any(":" in column and is_timed(column) for column in columns):
        return []
    if not any(re.search(r"\d", column) for column in columns):  # the year is then the whole chart's
        name = re.sub(rf"(?:,| in| as of| for)? {_CENTURY}\d\d$", "", name)
    alike = [column for column in columns if _is_same(column, name)]
    return alike if len(alike) == 1 else []


def _is_same(one: str, other: str) -> bool:
    years = [re.findall(rf"{_CENTURY}\d\d", text)[:1] for text in (one, other)]
    if all(years) and years[0] != years[1]:
        return False
    pieces = re.split(r' ?[<>"|]', one)  # what recognition puts for a letter that it could not make out
    if len(pieces) == 2 and re.fullmatch(" ?.".join(map(re.escape, pieces)), other, re.IGNORECASE):
        return pieces[0][-1:].isalpha() and pieces[1][:1].isalpha()
    return _key(one) == _key(other) != "" or _abbreviates(one, other) or _abbreviates(other, one)


def _key(name: str) -> str:
    name = name.lower()
    for number, ordinal in enumerate(_ORDINALS, 1):
        name = re.sub(rf"\b(?:{ordinal}) (q|h)(?:uarter|alf)\b", rf"\g<1>{number}", name)
    return re.sub(r"\b(?:the|of|in)\b|[\W_]", "", re.sub(_CENTURY, "", name))


def _abbreviates(short: str, long: str) -> bool:
    initials = "".join(re.findall(r"\b[A-Z]", long))
    return len(initials) > 1 and re.sub(r"^the |\.", "", short) == initials
