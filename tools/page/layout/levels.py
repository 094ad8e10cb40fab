"""Headings of more than one line: those that wrap, and titles that span several columns."""

import re
from typing import NamedTuple

from tools.page.layout.grid import Column, written
from tools.page.layout.headings import TIME_WORD, header_of, headings_in, moment_of, role
from tools.page.ocr.tokens import Rules, Run, around, height_of, level_of, text_of
from tools.page.text.times import is_date
from tools.page.text.units import is_unit, split_value

NAMES = re.compile(
    r"(?i)(?:drug|medicine|medication|infusion|item|product|particular)s?(?! (?:code|no|id)\b)(?: ?\W? ?\w+)?"
)
_WORDS, _KNOWN, _TIMES = 1, 2, 3


class Head(NamedTuple):
    headings: list[Run]
    titles: list[Run]  # the line above, or the dates below
    end: int  # where the body starts


def rank_of(line: Run) -> int:
    """How surely a line heads a table. Zero if it cannot."""
    texts = [text_of(heading) for heading in headings_in(written(line))]
    if len(texts) < 2 or any(re.search(r"[^\W\d]{2}: |^:", text) or len(text) > 60 for text in texts):
        return 0
    times = [name for name, _ in header_of(written(line)) or []]
    if sum(map(is_amount, texts)) > len(times):
        return _WORDS * all(re.fullmatch(r"[^\d:]+|(?:19|20)\d\d", text) for text in texts)
    if times:
        return _TIMES
    roles = {role(text) for text in texts}
    is_led = TIME_WORD.fullmatch(texts[0]) or NAMES.fullmatch(texts[0])
    return _KNOWN if is_led or ("result" in roles and len(roles - {None}) > 1) else _WORDS


def starts_a_table(line: Run) -> bool:
    """As against a row of words, or one that holds two dates."""
    rank, texts = rank_of(line), [text_of(heading) for heading in headings_in(written(line))]
    is_led = rank and (TIME_WORD.fullmatch(texts[0]) or role(texts[0]) == "name")
    return rank == _KNOWN or (rank == _TIMES and bool(is_led or sum(":" in text for text in texts) > 2))


def is_amount(text: str) -> bool:
    is_number = re.match(r"[-+−<>(\[$£€₹]? ?\d", text) and not re.search(r"[^\W\d]{3}", split_value(text)[0])
    return bool(is_number or moment_of(text))


def head_at(rows: list[Run], index: int, rules: Rules) -> Head | None:
    """The headings, if this is their fullest line."""
    line, below = written(rows[index]), [written(row) for row in rows[index + 1 : index + 4]]
    if not (rank := rank_of(line)) or not below:
        return None
    headings, end = headings_in(line), index + 1
    if rank == _TIMES and not any(map(is_date, map(text_of, headings))) and _is_of_dates(below[0]):
        return Head(headings, headings_in(below[0]), end + 1)
    if _outranks(below[0], line):
        return None
    for lower in below:
        if not lower or not _wraps(lower, rows[end - 1], rows[end + 1 : end + 2], rules):
            break
        headings, end = _joined(headings, headings_in(lower)), end + 1
    above = [row for row in map(written, rows[max(0, index - 3) : index]) if row]
    top = line
    while above and _wraps(above[-1], top, rows[end : end + 1], rules, from_line=rows[end - 1]):
        upper = headings_in(above[-1])
        if not all(len(_under(part, headings)) <= 1 for part in upper) or _is_section(upper, headings):
            break
        headings, top = _joined(headings, upper), above.pop()
    is_near = above and level_of(top) - level_of(above[-1]) < 3 * height_of(top)
    return Head(headings, headings_in(above[-1]) if is_near else [], end)


def _is_of_dates(line: Run) -> bool:
    """A pressure or a pain score may look like a date, so the line has no other label than Date."""
    texts = [text_of(heading) for heading in headings_in(line)]
    return sum(map(is_date, texts)) > 1 and all(is_date(text) or TIME_WORD.fullmatch(text) for text in texts)


def _outranks(lower: Run, line: Run) -> bool:
    """Whether the line only holds titles for the headings under it."""
    own, other = ([text_of(heading) for heading in headings_in(words)] for words in (line, lower))
    if rank_of(line) < _TIMES:
        is_fuller = rank_of(lower) and len(other) > len(own) + 1
        return bool(is_fuller or (starts_a_table(lower) and len(other) >= len(own)))
    times = sum(bool(moment_of(text)) for text in own)
    repeats = rank_of(lower) and len(other) >= 2 * times and len(set(other)) <= len(other) / times + 1
    return bool(repeats or (_is_of_dates(line) and rank_of(lower) == _TIMES and len(other) >= times))


def _wraps(line: Run, beside: Run, first: list[Run], rules: Rules, from_line: Run | None = None) -> bool:
    """A heading's other line holds only units, or is nearer to it than the first row is."""
    texts = [text_of(part) for part in headings_in(line)]
    apart, height = abs(level_of(line) - level_of(beside)), height_of(line)
    if all(map(is_unit, texts)) and not from_line:
        return apart < 2.5 * height
    if any(map(is_amount, texts)) or ":" in text_of(line) or not first:
        return False
    step = level_of(first[0]) - level_of(from_line or line)
    is_ruled_off = rules.between_lines(level_of(line), level_of(beside), line[-1].rect.x)
    return apart < min(1.25 * height, 0.85 * step) and not is_ruled_off


def _is_section(parts: list[Run], headings: list[Run]) -> bool:
    return len(parts) == 1 and around(parts[0]).left < around(headings[0]).right


def _under(part: Run, headings: list[Run]) -> list[Run]:
    return [heading for heading in headings if around(heading).lines_up_with(around(part))]


def _joined(headings: list[Run], parts: list[Run]) -> list[Run]:
    headings = [list(heading) for heading in headings]
    for part in parts:
        if not (owners := _under(part, headings)):
            headings.append(part)
            continue
        is_above = level_of(part) < level_of(owners[0])
        for word in reversed(part) if is_above else part:
            owner = min(owners, key=lambda heading: abs(around(heading).x - word.rect.x))
            owner.insert(0 if is_above else len(owner), word)
    return sorted(headings, key=lambda heading: around(heading).x)


def give_titles(columns: list[Column], titles: list[Run]) -> None:
    """Each of these columns takes the title that spans it, if the line above is one of titles."""
    names, xs = [column.name for column in columns], [column.span.x for column in columns]
    dates = [title for title in titles if is_date(text_of(title))]
    titles = [t for t in dates or titles if around(t).right > columns[0].span.left - around(t).height]
    if len(titles) < 2:
        return
    turns = [names[:index].count(name) for index, name in enumerate(names)]
    owners = [min(titles, key=lambda title: abs(around(title).x - x)) for x in xs]
    if turns == sorted(turns) and turns[-1] + 1 == len(titles):  # the headings come round under each
        owners = [titles[turn] for turn in turns]
    elif dates:  # one holds until the next
        owners = [
            next((d for d in reversed(titles) if around(d).x < c.span.right), titles[0]) for c in columns
        ]
    elif not any(turns):
        # Each is centred over its columns.
        owners = [
            title if any(abs((x + other) / 2 - around(title).x) < height_of(title) for other in xs) else []
            for x, title in zip(xs, owners, strict=True)
        ]
        if any(owners.count(title) < 2 or re.search(r"[\d:]", text_of(title)) for title in titles):
            return
    for column, title in zip(columns, owners, strict=True):
        column.title = title
