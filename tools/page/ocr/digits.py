"""Numbers that are not ordinary print are read twice, so that a misreading shows as a disagreement.

The second reader knows only numbers, but has seen them handwritten and in seven segments. It is a small
convolutional network, which `python -m synth.networks.digits` trains.
"""

import re
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from tools.page.doubts import RANGES, with_slash
from tools.page.ocr import engine
from tools.page.ocr.rows import phrases_in, phrases_of, rows_of
from tools.page.ocr.strips import Strip
from tools.page.ocr.tokens import NOTHING, Run, Token, around, text_of
from tools.page.onnx import run
from tools.page.text.signs import signs_in

NETWORK = Path(__file__).with_name("digits.onnx")
ALPHABET = "_0123456789./?"  # the blank between characters comes first, and ? is anything else
PRINT, HAND, SEGMENTS = range(3)
HEIGHT = 32
# What the general reader may write for each character of the digit reader's alphabet.
_LOOKALIKES = ["0Oo", "1lI", "2Zz", "3", "4", "5Ss", "6b", "7", "8B", "9gq", ".,", "/", " "]
_SLASH, _ONE = ALPHABET.index("/"), ALPHABET.index("1")
_NUMBER_LIKE = re.compile(r"(?=.*[\d/])(?!.*[^\W\d]{3})[\w./,\\]{1,8}")
_ONE_VALUE = re.compile(r"[\w/]{1,3}(?:[.,]\w)?|\w{2,3}/\w{2,3}")
_PROBES = 10
_LEAST_CHANCE, _CLEAR_LEAD = 0.02, 300  # a reading so likely, and so far ahead, has no rival


class Digits(NamedTuple):
    chances: np.ndarray  # of each character of ALPHABET, at each step along the strip
    styles: np.ndarray  # of PRINT, HAND and SEGMENTS


def read(strip: np.ndarray) -> Digits:
    """A grey strip of any size, dark on light."""
    return Digits(*run(NETWORK, prepared(strip)[None, None]))


def prepared(strip: np.ndarray) -> np.ndarray:
    """HEIGHT high, with paper at 0 and ink at about 1."""
    width = max(8, round(strip.shape[1] * HEIGHT / len(strip)))
    small = cv2.resize(strip, (width, HEIGHT), interpolation=cv2.INTER_AREA).astype(np.float32)
    ordered = np.sort(small, axis=None)
    ink, paper = ordered[small.size // 50], ordered[small.size * 3 // 4]
    return np.pad((paper - small) / max(paper - ink, 20), ((0, 0), (4, 4)))


def likeliest(chances: np.ndarray) -> str:
    best = chances.argmax(1)
    return "".join(ALPHABET[index] for index in best[(best != 0) & (best != np.r_[0, best[:-1]])])


def chance_of(text: str, chances: np.ndarray) -> float:
    """The chance of a text, summed over every way to spread it along the strip (CTC's forward pass)."""
    path = np.zeros(2 * len(text) + 1, int)
    path[1::2] = [ALPHABET.index(character) for character in text]
    may_skip = path[2:] != path[:-2]
    reached = np.zeros(len(path))
    reached[0] = 1
    for step in chances:
        moved = reached.copy()
        moved[1:] += reached[:-1]
        moved[2:] += reached[:-2] * may_skip
        reached = moved * step[path]
    return float(reached[-2:].sum())


def weighed(strip: np.ndarray, own: Digits) -> tuple[str, str]:
    """The reading that both readers find likelier, and any rival. `own` is the digit reader's."""
    general = engine.chances(strip, _LOOKALIKES)
    general[:, 0] += general[:, -1]
    readers = [np.pad(chances[:, :-1], ((0, 0), (0, 1))) + 1e-7 for chances in (general, own.chances)]
    texts = [likeliest(chances).strip(".") for chances in readers]
    for chances in readers:  # a handwritten 1 and a slash look alike; the value's form tells them apart
        chances[:, _ONE] += chances[:, _SLASH]

    def together(text: str) -> float:
        return bool(text) * np.prod([chance_of(text.replace("/", "1"), one) for one in readers])

    text, rival = sorted(texts, key=together, reverse=True)
    is_settled = rival == text or together(text) > max(_LEAST_CHANCE, _CLEAR_LEAD * together(rival))
    return text, "" if is_settled else rival or NOTHING


def handwriting_checked(tokens: Run, page: np.ndarray) -> Run:
    """Print is left alone, and costs only a few looks."""
    if not _has_handwriting(tokens, page):
        return tokens
    phrases = (phrase for row in rows_of(tokens) for phrase in phrases_of(row, gap=0.5))
    words = [word for one in phrases for _, run in groupby(one, _is_number_like) for word in _whole([*run])]
    return [_checked(word, _strip(word, page)) if _is_number_like(word) else word for word in words]


def _whole(phrase: Run) -> Run:
    """A hand leaves gaps inside a number."""
    text = "".join(word.text for word in phrase)
    is_one = _ONE_VALUE.fullmatch(text) and all(_is_number_like(w) and not w.crossed_out for w in phrase)
    whole = replace(phrase[0], text=text, rect=around(phrase), places=())
    return [whole] if is_one and phrase[1:] else phrase


def _checked(word: Token, strip: np.ndarray) -> Token:
    own, first = read(strip), word.text
    seen = likeliest(own.chances)
    is_lettered = bool(re.search(r"[^\W\d]", first)) and ("?" in seen or not re.search(r"\d", first))
    if is_lettered or own.styles[HAND] < 0.5:  # the first reading stands, against a sure rival
        is_sure = re.fullmatch(r"\d[\d./]*\d", seen) and chance_of(seen, own.chances) > 0.8
        return replace(word, medium="hand", rival=seen if is_sure and seen != first else "")
    text, rival = (first, "") if seen == first else weighed(strip, own)
    if not re.search(r"[\d/]", text):
        return replace(word, medium="hand")
    # A slash may end the upper line of a pressure, but it starts nothing.
    text = re.sub(r"^/|(?<=^[1/]\d)/$|(?<=^\d)/$", "1", text)
    text = with_slash(text) if "/" in text else text
    return replace(word, text=text, confidence=1, places=(), rival=rival, medium="hand")


def _strip(word: Token, page: np.ndarray) -> np.ndarray:
    rect = word.rect.grown(0.15 * word.rect.height)
    strip = Strip(rect.left, rect.right, rect.y, 0.0, rect.height).for_reading(page)
    darkest, ground, lightest = np.percentile(strip[::2, ::2], (2, 50, 98))
    return 255 - strip if lightest - ground > ground - darkest else strip


def _has_handwriting(tokens: Run, page: np.ndarray) -> bool:
    """Judged by the least certain numbers. Faded till print can pass for a hand, so a page that names no
    vital sign must be mostly handwritten."""
    numbers = [token for token in tokens if _is_number_like(token) and len(token.text) > 1]
    probes = sorted(numbers, key=lambda token: token.confidence)[:_PROBES]
    by_hand = sum(read(_strip(token, page)).styles[HAND] > 0.9 for token in probes)
    if not by_hand or by_hand > 0.7 * len(probes):
        return bool(by_hand)
    phrases = map(text_of, phrases_in(rows_of(tokens)))
    return any(seen.sign in RANGES and seen.end - seen.start > 1 for p in phrases for seen in signs_in(p))


def _is_number_like(token: Token) -> bool:
    is_word = re.fullmatch(r"(?i)[a-z]{1,3}[o0]2|o2|/[a-z]+|[a-z]+/[a-z]+", token.text)
    is_scrawl = token.confidence < 0.9 and re.fullmatch(r"\w{1,3}", token.text)
    return not (token.is_mark or is_word) and bool(is_scrawl or _NUMBER_LIKE.fullmatch(token.text))
