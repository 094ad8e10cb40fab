"""A laboratory report's row, cut by shape into numbers, ranges, units, flags and words."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tools.page.layout.grid import written
from tools.page.ocr.tokens import DASH, Run, Token, phrases_of, text_of
from tools.page.text.ranges import BETWEEN, NUMBER, OPEN_ENDED
from tools.page.text.times import DATE
from tools.page.text.units import is_unit

Shape = Literal["number", "range", "open", "date", "flag", "unit", "words"]

_FLAG = r"HH?|LL?|A|C|Hi|Lo|HI|LO|(?i:high|low|critical|abnormal)|[↑↓▲▼*!]{1,2}"
_POWER = r"(?:[x×*] ?10 ?[\^*eE~Λ∧]? ?\d\d?|(?:[x×*] ?)?10(?: ?[\^*eE~Λ∧] ?\d\d?|[369](?=/)))"
_UNIT = (
    rf"(?:{_POWER} ?|(?:mill?(?:ion)?s?|thou|lakhs?|cells) ?)?[^\W\d]{{0,8}} ?/ ?[^\W\d]{{1,6}}[23]?"
    r"(?:\. ?mm| mm)?(?:/[\d.]+ ?m\W?[2²]?)?|mm/1st hr|seconds?|ratio"
)
_SHAPES: dict[Shape, re.Pattern[str]] = {
    "date": DATE,
    "range": re.compile(rf"[(\[]? ?(?:{BETWEEN}) ?[)\]]?|[(\[]? ?(?:{OPEN_ENDED}) ?[)\]]", re.IGNORECASE),
    "open": re.compile(OPEN_ENDED, re.IGNORECASE),  # "<5" is a result or a range
    "number": re.compile(NUMBER),
    "unit": re.compile(rf"[(\[]?(?:{_UNIT})[)\]]?"),
    "flag": re.compile(rf"[(\[]?\*? ?(?:{_FLAG})[)\]*]?"),
}
_GLUED = re.compile(
    rf"(?:[<>]?{NUMBER})(?=[(\[]?(?:{_FLAG})[)\]]?$|%|[(\[]|[a-zµμ]{{1,5}}/)|[HL*](?=[<>]?\d[\d.,]*$)"
)


class Piece(NamedTuple):
    shape: Shape
    words: Run

    @property
    def text(self) -> str:
        return text_of(self.words)


def pieces_of(row: Run) -> list[Piece]:
    pieces: list[Piece] = []
    for phrase in _ranges_joined(phrases_of([part for word in _with_dashes(row) for part in _parted(word)])):
        start, first = 0, len(pieces)
        while start < len(phrase):
            shape, size = _longest(phrase[start:])
            if shape == "words" and pieces[first:] and pieces[-1].shape == "words":
                pieces[-1].words.append(phrase[start])
            else:
                pieces.append(Piece(shape, phrase[start : start + size]))
            start += size
    return pieces


def _longest(words: Run) -> tuple[Shape, int]:
    for size in range(min(5, len(words)), 0, -1):
        text = text_of(words[:size])
        for shape, pattern in _SHAPES.items():
            if pattern.fullmatch(text):
                return shape, size
        if is_unit(text) and not text[0].isdigit():
            return "unit", size
    return "words", 1


def _parted(word: Token) -> list[Token]:
    """ "5.8H" is a number and a flag."""
    glued = _GLUED.match(word.text)
    return word.cut([glued.end()]) if glued else [word]


def _with_dashes(row: Run) -> Iterator[Token]:
    """The written words, and the dash of "3.5 - 5.1", which is often seen only as a mark."""
    for index, word in enumerate(row):
        sides = row[max(0, index - 1) : index] + row[index + 1 : index + 2]
        if not word.is_mark:
            yield word
        elif word.text == DASH and len(written(sides)) == 2 and sides[0].text[-1].isdigit():
            near = sides[1].rect.left - sides[0].rect.right < 3 * sides[0].rect.height
            if near and re.match(NUMBER, sides[1].text):
                yield Token("-", sides[0].rect._replace(left=word.rect.left, right=word.rect.right))


def _ranges_joined(phrases: list[Run]) -> list[Run]:
    """A wide space around a range's dash, or after its "<", parts nothing."""
    joined: list[Run] = []
    for phrase in phrases:
        last = joined[-1][-1] if joined else None
        is_near = last and phrase[0].rect.left - last.rect.right < 2 * last.rect.height
        opens = last and re.search(r"[-–<>≤≥(]$|^to$", last.text) and re.match(NUMBER, phrase[0].text)
        goes_on = last and last.text[-1].isdigit() and phrase[0].text in ("-", "–", "to", ")")
        if is_near and (opens or goes_on):
            joined[-1] += phrase
        else:
            joined.append(phrase)
    return joined
