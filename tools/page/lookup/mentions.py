"""Where a name, a number or a date comes up again, however it is written there."""

import re
import unicodedata
from typing import Literal

from tools.page.box import Box
from tools.page.content import Line, Page
from tools.page.text.times import DATE

Kind = Literal["name", "record number", "birth date", "contact"]
Span = tuple[int, int]

TITLE = re.compile("mrs?|ms|miss|mx|dr|prof|rn|md|van|von|der?|del|la|le|bin|al")
MEDICAL_TERM = re.compile(
    r"\b\w+ (?:s )?(?:disease|syndrome|palsy|lymphoma|criteria|formula|equation|reflex|blood|cells?|matter)\b"
)
_JOIN = r"(?<=[a-z])(?<!Mc)(?<!Mac)(?=[A-Z])"
_SHORTEST_MISREAD = 7  # letters; among shorter words, one slip makes another word


def mentions(text: str, kind: Kind, value: str) -> list[Span]:
    if kind == "name":
        return _of_name(text, value)
    dates = DATE.finditer(text) if kind == "birth date" else ()
    spans = [date.span() for date in dates if holds_date(date[0], value)]
    digits = re.sub(r"\D", "", value)
    whole = spelt(text, value) or (spelt(text, digits) if kind == "record number" and len(digits) > 4 else [])
    return sorted(
        spans + [(a, b) for a, b in whole if not any(a < end and b > start for start, end in spans)]
    )


def spelt(text: str, value: str) -> list[Span]:
    """The same letters and digits, in any case and with any punctuation between them."""
    signs = re.findall(r"[^\W_]", value)
    if not signs:
        return []
    before, after = (r"\d" if sign.isdigit() else r"[^\W\d_]" for sign in (signs[0], signs[-1]))
    pattern = rf"(?<!{before})" + r"[\W_]{0,2}".join(map(re.escape, signs)) + rf"(?!{after})"
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]


def boxes_of(page: Page, value: str) -> list[Box]:
    return [box_of(line, *span) for line in page.lines for span in spelt(line.text, value)]


def _of_name(text: str, name: str) -> list[Span]:
    """Two of its parts together, or one with a capital: "white" and "White cells" are not Mrs White."""
    from rapidfuzz.distance import OSA

    parts = [part for part in words_in(name) if len(part) > 1 and not TITLE.fullmatch(part)]
    whole = {"".join(parts), "".join(parts[::-1])} if len(parts) > 1 else set()
    runs: list[list[re.Match[str]]] = []
    for word in re.finditer(r"[^\W\d_]+", text):
        pieces = words_in(word[0])
        if whole.intersection(pieces) or any(
            OSA.distance(piece, part) <= (len(part) >= _SHORTEST_MISREAD)
            for piece in pieces
            for part in parts
        ):
            if runs and re.fullmatch(r"[ ,'’-]{1,2}", text[runs[-1][-1].end() : word.start()]):
                runs[-1].append(word)
            else:
                runs.append([word])

    def is_a_name(run: list[re.Match[str]]) -> bool:
        first = run[0]
        is_term = MEDICAL_TERM.match(" ".join(words_in(text[first.start() :][:60])))
        is_proper = not first[0].islower() or name.islower() or text.startswith(("'s", "’s"), first.end())
        return len(run) > 1 or plain(first[0]) in whole or (is_proper and not is_term)

    return [(run[0].start(), run[-1].end()) for run in runs if is_a_name(run)]


def box_of(line: Line, start: int, end: int) -> Box:
    """The words that those characters touch, with a margin so that a mask leaves no edge of a letter."""
    boxes: list[Box] = []
    at = 0
    for word in line.words:
        found = line.text.find(word.text, at)
        if found < 0:
            boxes = []
            break
        at = found + len(word.text)
        if found < end and at > start:
            boxes.append(word.box)
    left, top, right, bottom = Box.around(boxes or [line.box])
    margin = 0.15 * min(bottom - top, right - left)
    # A word's box already reaches halfway to the next word, whose letters must stay.
    before, after = (margin if is_end else 0 for is_end in (left <= line.box.left, right >= line.box.right))
    return Box(max(left - before, 0), max(top - margin, 0), min(right + after, 1), min(bottom + margin, 1))


def plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))


def words_in(text: str) -> list[str]:
    """Text recognition drops spaces, so "AnaRuiz" is two words; "McAllister" is one."""
    return re.findall(r"[^\W\d_]+", plain(re.sub(_JOIN, " ", text)))


def holds_date(query: str, text: str) -> bool:
    from dateutil import parser

    numbers = [int(digits) for digits in re.findall(r"\d{1,8}", query)]
    for day_first in (True, False):
        try:
            born = parser.parse(text, dayfirst=day_first)
        except (ValueError, OverflowError):
            continue
        month = born.month in numbers or any(word[:3] == f"{born:%b}".lower() for word in words_in(query))
        if month and born.day in numbers and any(number % 100 == born.year % 100 for number in numbers):
            return True
        if any(f"{born:{form}}" in query for form in ("%Y%m%d", "%d%m%Y", "%m%d%Y")):
            return True
    return False
