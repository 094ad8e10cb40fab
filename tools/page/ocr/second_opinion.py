"""Numbers that are not ordinary print are read twice, so that a misreading shows as a disagreement."""

import re
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tools.page.doubts import RANGES, with_slash
from tools.page.ocr import digits, engine
from tools.page.ocr.strips import Strip
from tools.page.ocr.tokens import NOTHING, Run, Token, around, phrases_of, rows_of, text_of
from tools.page.text.signs import signs_in

# What the general reader may write for each character of the digit reader's alphabet.
_LOOKALIKES = ["0Oo", "1lI", "2Zz", "3", "4", "5Ss", "6b", "7", "8B", "9gq", ".,", "/", " "]
_SLASH, _ONE = digits.ALPHABET.index("/"), digits.ALPHABET.index("1")
_NUMBER_LIKE = re.compile(r"(?=.*[\d/])(?!.*[^\W\d]{3})[\w./,\\]{1,8}")
_UNIT_AFTER = re.compile(r"(?i)(?<=[\d/])(?:[%℃℉]|°[cf]?|kg|cm|bpm|mmhg|ml|/min)$")
_ONE_VALUE = re.compile(r"[\w/]{1,3}(?:[.,]\w)?|\w{2,3}/\w{2,3}")
_PROBES = 10
_LEAST_CHANCE, _CLEAR_LEAD = 0.02, 300  # a reading so likely, and so far ahead, has no rival


class Opinions(NamedTuple):
    text: str  # the reading that the two find likelier together
    rival: str  # the other one, if they differ


def weighed(strip: np.ndarray, own: digits.Digits) -> Opinions:
    """Both readings of a strip that holds a number. `own` is the digit reader's."""
    general = engine.chances(strip, _LOOKALIKES)
    general[:, 0] += general[:, -1]
    readers = [np.pad(chances[:, :-1], ((0, 0), (0, 1))) + 1e-7 for chances in (general, own.chances)]
    texts = [digits.likeliest(chances).strip(".") for chances in readers]
    for chances in readers:  # a handwritten 1 and a slash look alike; the value's form tells them apart
        chances[:, _ONE] += chances[:, _SLASH]

    def together(text: str) -> float:
        return bool(text) * np.prod([digits.chance_of(text.replace("/", "1"), one) for one in readers])

    text, rival = sorted(texts, key=together, reverse=True)
    is_settled = rival == text or together(text) > max(_LEAST_CHANCE, _CLEAR_LEAD * together(rival))
    return Opinions(text, "" if is_settled else rival or NOTHING)


def handwriting_checked(tokens: Run, page: np.ndarray) -> Run:
    """Print is left alone, and costs only a few looks."""
    if not _has_handwriting(tokens, page):
        return tokens
    checked = []
    for row in rows_of(part for token in tokens for part in _without_unit(token)):
        for phrase in phrases_of(row, gap=0.5):
            for is_number, group in groupby(phrase, _is_number_like):
                words = list(group)
                checked += [t for run in _values(words) for t in _checked(run, page)] if is_number else words
    return checked


def _has_handwriting(tokens: Run, page: np.ndarray) -> bool:
    """Judged by the least certain numbers. Faded till print can pass for a hand, so a page that names no
    vital sign must be mostly handwritten."""
    numbers = [token for token in tokens if _is_number_like(token) and len(token.text) > 1]
    probes = sorted(numbers, key=lambda token: token.confidence)[:_PROBES]
    by_hand = sum(digits.read(_strip([token], page)).styles[digits.HAND] > 0.9 for token in probes)
    if not by_hand or by_hand > 0.7 * len(probes):
        return bool(by_hand)
    phrases = (text_of(phrase) for row in rows_of(tokens) for phrase in phrases_of(row))
    return any(seen.sign in RANGES and seen.end - seen.start > 1 for p in phrases for seen in signs_in(p))


def _is_number_like(token: Token) -> bool:
    is_word = re.fullmatch(r"(?i)[a-z]{1,3}[o0]2|o2|/[a-z]+|[a-z]+/[a-z]+", token.text)
    is_scrawl = token.confidence < 0.9 and re.fullmatch(r"\w{1,3}", token.text)
    return not (token.is_mark or token.covers or is_word) and bool(
        is_scrawl or _NUMBER_LIKE.fullmatch(token.text)
    )


def _without_unit(token: Token) -> Run:
    unit = _UNIT_AFTER.search(token.text)
    return (
        token.cut([unit.start()]) if unit and _NUMBER_LIKE.fullmatch(token.text[: unit.start()]) else [token]
    )


def _values(words: Run) -> list[Run]:
    """A hand leaves gaps inside a number."""
    is_one = _ONE_VALUE.fullmatch("".join(word.text for word in words))
    return [words] if is_one and not any(word.crossed_out for word in words) else [[word] for word in words]


def _checked(words: Run, page: np.ndarray) -> Run:
    first = "".join(word.text for word in words)
    strip = _strip(words, page)
    own = digits.read(strip)
    seen = digits.likeliest(own.chances)
    is_lettered = bool(re.search(r"[^\W\d]", first)) and ("?" in seen or not re.search(r"\d", first))
    if is_lettered or own.styles[digits.HAND] < 0.5:  # the first reading stands, against a sure rival
        is_sure = re.fullmatch(r"\d[\d./]*\d", seen) and digits.chance_of(seen, own.chances) > 0.8
        rival = seen if is_sure and len(words) == 1 and seen != first else ""
        return [replace(word, medium="hand", rival=rival) for word in words]
    text, rival = (first, "") if seen == first else weighed(strip, own)
    if not re.search(r"[\d/]", text):
        return [replace(word, medium="hand") for word in words]
    # A slash may end the upper line of a pressure, but it starts nothing.
    text = re.sub(r"^/|(?<=^[1/]\d)/$|(?<=^\d)/$", "1", text)
    text = with_slash(text) if "/" in text else text
    return [
        replace(words[0], text=text, rect=around(words), confidence=1, places=(), rival=rival, medium="hand")
    ]


def _strip(words: Run, page: np.ndarray) -> np.ndarray:
    rect = around(words)
    margin = 0.15 * rect.height
    strip = Strip(rect.left - margin, rect.right + margin, rect.y, 0.0, rect.height).for_reading(page)
    darkest, ground, lightest = np.percentile(strip[::2, ::2], (2, 50, 98))
    return 255 - strip if lightest - ground > ground - darkest else strip
