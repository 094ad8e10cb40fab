"""A blood gas that is written out under its time: "ABG 05:40  pH 7.31  pCO2 6.4"."""

import re

from tools.page.ocr.tokens import Found, Rect, Run, around, text_of
from tools.page.text.signs import sign_of
from tools.page.text.times import times_in
from tools.page.text.vocabulary import GAS_SIGNS

_GAS = re.compile(r"(?i)\b(?:[av]bg|gas)\b")
_OWN = {*GAS_SIGNS.replace("|", "").split(), "spo2"}


def gases_timed(pairs: list[Found], rows: list[list[Run]]) -> list[Found]:
    """The pairs, those of a gas under the time of its title."""
    titles = [title for row in rows for title in _titles(row)]
    timed: list[Found] = []
    reached = {title: title[1].bottom for title in titles}
    for pair in sorted(pairs, key=lambda pair: pair.rect.y) if titles else ():
        slack = 2 * pair.rect.height
        over = [
            t
            for t in titles
            if t[1].top < pair.rect.y < reached[t] + 2 * slack and t[1].left < pair.rect.left + slack
        ]
        if over and sign_of(pair.label) in _OWN:
            lowest = max(place.y for _, place in over)
            title = max((t for t in over if t[1].y > lowest - slack / 4), key=lambda title: title[1].left)
            reached[title] = pair.rect.bottom
            timed.append(pair._replace(column=title[0]))
    by_place = {pair.rect: pair for pair in timed}
    return [by_place.get(pair.rect, pair) for pair in pairs]


def title_end(phrase: Run) -> int:
    """How many words of a phrase are a gas's title and time, if its first value follows at once."""
    for end in range(2, min(len(phrase) - 1, 6)):
        lead = text_of(phrase[:end])
        if _GAS.search(lead) and times_in(lead) and sign_of(phrase[end].text.rstrip(":=")) in _OWN:
            return end
    return 0


def _titles(row: list[Run]) -> list[tuple[str, Rect]]:
    titles = []
    for phrase, following in zip(row, [*row[1:], []], strict=True):
        if _GAS.search(text_of(phrase)) and (
            times := times_in(text_of(phrase)) or times_in(text_of(following))
        ):
            titles.append((times[0].time, around(phrase)))
    return titles
