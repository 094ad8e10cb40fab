"""A patient portal's result card: a test's name, its range, and the result in larger type over a scale."""

import re

from tools.page.layout.grid import Table, written
from tools.page.ocr.tokens import Found, Run, around, is_legible, phrases_of, text_of
from tools.page.text.units import split_value

_RANGE = re.compile(
    r"(?i)(?:(?:normal|reference|standard|ref\.?) (?:range|values?|interval):?"
    r"|(?:range|normal|ref\.?):) (.*\d.*)"
)


def card(rows: list[Run]) -> Table | None:
    phrases = [phrase for row in rows for phrase in phrases_of(written(row))]
    ranges = [phrase for phrase in phrases if _RANGE.fullmatch(text_of(phrase))]
    for limits in ranges:
        place = around(limits)
        reach, left = 7 * place.height, place.left - 2 * place.height
        beside = [around(other) for other in ranges if abs(around(other).y - place.y) < place.height]
        right = min((other.left for other in beside if other.left > place.right), default=float("inf"))
        inside = [
            p
            for p in phrases
            if left < around(p).left < right - place.height and abs(around(p).y - place.y) < reach
        ]
        titles = [p for p in inside if around(p).y < place.top and re.match(r"[^\W\d]", text_of(p))]
        if not titles or titles[-1] in ranges:
            continue
        title, later = titles[-1], [around(p).y for p in inside if p in ranges and around(p).y > place.bottom]
        numbers = [
            p
            for p in inside
            if around(title).top < around(p).y < min(later, default=float("inf"))
            and re.fullmatch(r"[<>]?\d[\d.,]*", split_value(text_of(p))[0])
        ]
        result = max(numbers, key=lambda p: around(p).height, default=None)
        if result and around(result).height > 1.15 * place.height:
            (span, unit), name = split_value(_RANGE.sub(r"\1", text_of(limits))), text_of(title)
            text, own_unit = split_value(text_of(result))
            value = Found(name, "", text, own_unit or unit, around(result), is_legible(result))
            used = [word for phrase in (title, limits, *numbers) for word in phrase]
            return Table([value, Found(name, "Range", span, unit, place)], used)
    return None
