"""Values that are not one word on one line: a pressure on two lines, and results that are only signs."""

import re
from dataclasses import replace

from tools.page.layout.grid import written
from tools.page.ocr.tokens import DASH, Rect, Run, Token, around, phrases_of, rows_of, text_of
from tools.page.text.signs import sign_of

_DIPSTICK = re.compile(
    r"(?i)(?:urine )?(?:protein|ketones?|nitrites?|leu[ck]ocytes?|blood|glucose|bilirubin|urobilinogen)\b"
    r"(?! (?:pressure|sugar|glucose|loss))(?!.*\d[.,]?\d)"
)


def pressures_joined(tokens: Run) -> Run:
    """Two numbers close above one another, level with a pressure's label or under it, are one reading."""
    phrases = [phrase for row in rows_of(tokens) for phrase in phrases_of(written(row))]
    named = [(sign_of(text_of(p)), around(p)) for p in phrases if not p[0].text[0].isdigit()]
    if not any(sign == "bp" for sign, _ in named):
        return tokens
    numbers = [token for token in tokens if re.fullmatch(r"\d{2,3}/?|[12]\d\d1", token.text)]
    joined: dict[Token, Token | None] = {}
    for upper in sorted(numbers, key=lambda token: token.rect.y):
        lower = next((token for token in numbers if _is_under(token, upper)), None)
        if lower is None or upper in joined or lower in joined:
            continue
        if any(_is_under(token, lower) or _is_under(upper, token) for token in numbers):
            continue  # three falling numbers are a plot's scale
        both = around([upper, lower])
        level = [(sign, at) for sign, at in named if sign and both.top < at.y < both.bottom and at.x < both.x]
        above = [(sign, at) for sign, at in named if sign and at.lines_up_with(both) and at.y < both.top]
        if {sign for sign, _ in level or above[-1:]} == {"bp"}:
            y, half = level[0][1].y if level else _level_beside(both, tokens, numbers), upper.rect.height / 2
            text, place = (
                f"{_half(upper)}/{lower.text}",
                Rect(both.left, y - half, both.right, y + half),
            )
            joined |= {
                upper: Token(text, place, min(upper.confidence, lower.confidence), covers=both),
                lower: None,
            }
    return [kept for token in tokens if (kept := joined.get(token, token))]


def _half(token: Token) -> int:
    """A slash at the end of a line is often read as a 1."""
    number = int(token.text.rstrip("/"))
    return number // 10 if number > 400 and number % 10 == 1 else number


def _is_under(lower: Token, upper: Token) -> bool:
    apart = (lower.rect.y - upper.rect.y) / upper.rect.height
    fits = _half(lower) + 10 <= _half(upper)
    return 0.5 < apart < 1.3 and lower.rect.lines_up_with(upper.rect) and fits


def _level_beside(place: Rect, tokens: Run, numbers: Run) -> float:
    beside = [t.rect.y for t in written(tokens) if place.top < t.rect.y < place.bottom and t not in numbers]
    return beside[0] if beside else place.y


def signs_as_words(tokens: Run) -> Run:
    """A name with only + or ++ after it has that result, and a dash in the same column is a minus."""
    lone = [row[-1] for row in rows_of(tokens) if len(row) - 1 == len(written(row)) > 0 and row[-1].is_mark]
    pluses = [mark for mark in lone if mark.text.startswith("+")]
    words = {mark: replace(mark, is_mark=False) for mark in pluses}
    for row in rows_of(tokens) if any("+" in token.text for token in tokens) else ():
        if _DIPSTICK.match(text_of(written(row))):  # over time, a row of crosses would pass for a plot
            words |= {mark: replace(mark, is_mark=False) for mark in row if mark.text[0] == "+"}
            words |= {m: replace(m, text="−", is_mark=False) for m in row if m.text in ("-", DASH)}
    for mark in lone:
        if mark.text == DASH and any(
            abs(mark.rect.x - plus.rect.x) < 2 * plus.rect.height for plus in pluses
        ):
            words[mark] = replace(mark, text="−", is_mark=False)
    return [words.get(token, token) for token in tokens]
