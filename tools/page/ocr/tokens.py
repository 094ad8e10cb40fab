"""Words on the straightened page, in pixels, and the cells that are found among them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

from tools.page.box import Box
from tools.page.content import UNSURE

LINE = 30  # the height of text on the straightened page
DASH, DITTO, BLOT = "—", "〃", "●"  # marks that are told by their shape; a blot is ink that could not be read
TICKED, UNTICKED = "☑", "☐"
NOTHING = "nothing"  # the rival reading, where another reader sees no number


class Rect(Box):
    """A box in pixels."""

    def under(self, column: "Rect") -> "Rect":
        return self._replace(left=column.left, right=column.right)

    def at_level(self, y: float, height: float) -> "Rect":
        return self._replace(top=y - height / 2, bottom=y + height / 2)


class Rules(NamedTuple):
    """The ruled lines of a page. A photo loses some, so none is needed."""

    upright: Sequence[Rect] = ()
    level: Sequence[Rect] = ()

    def between_columns(self, one: float, other: float, y: float) -> bool:
        low, high = sorted((one, other))
        return any(low < rule.x < high and rule.top < y < rule.bottom for rule in self.upright)

    def between_lines(self, one: float, other: float, x: float) -> bool:
        low, high = sorted((one, other))
        return any(low < rule.y < high and rule.left < x < rule.right for rule in self.level)

    def share_a_box(self, one: Rect, other: Rect) -> bool:
        """Whether two lines stand between the same two rules, with room for few others."""
        top, bottom, reach = min(one.y, other.y), max(one.y, other.y), 2 * one.height
        is_closed = all(self.between_lines(y, y + far, one.x) for y, far in ((top, -reach), (bottom, reach)))
        return is_closed and not self.between_lines(top, bottom, one.x)


@dataclass(frozen=True, eq=False)
class Token:
    text: str
    rect: Rect
    confidence: float = 1.0
    places: tuple[float, ...] = ()  # the middle of each character; evenly spaced if not known
    is_mark: bool = False
    struck: float = 0.0  # 1 if a stroke runs all the way through it
    crossed_out: bool = False  # that stroke also sticks out at both ends
    is_ringed: bool = False
    covers: Rect | None = None  # where its ink is, if `rect` was set level with its row
    medium: Literal["print", "hand", "screen", "segments"] = "print"  # the last two are on a display
    rival: str = ""  # what another reader sees, if that differs

    def place(self, index: int) -> float:
        if self.places:
            return self.places[index]
        return self.rect.left + (index + 0.5) * self.rect.width / len(self.text)

    def part(self, start: int, end: int) -> "Token":
        left = (self.place(start - 1) + self.place(start)) / 2 if start else self.rect.left
        right = (self.place(end - 1) + self.place(end)) / 2 if end < len(self.text) else self.rect.right
        rect = self.rect._replace(left=left, right=right)
        return replace(self, text=self.text[start:end], rect=rect, places=self.places[start:end])

    def cut(self, indices: Iterable[int]) -> list["Token"]:
        edges = sorted({0, *indices, len(self.text)})
        return [self.part(start, end) for start, end in pairwise(edges)]


Run = list[Token]


class Found(NamedTuple):
    """A cell whose place is still in the straightened page's pixels."""

    label: str
    column: str
    text: str
    unit: str
    rect: Rect
    legible: bool = True
    why_not: str = UNSURE
    axis: Rect | None = None  # the scale that a mark was measured against

    def doubted(self, why: str) -> "Found":
        return self._replace(legible=False, why_not=why)


def around(tokens: Iterable[Token]) -> Rect:
    return Rect.around(token.rect for token in tokens)


def written(words: Run) -> Run:
    return [word for word in words if not word.is_mark]


def words_at(phrase: Run, start: int, end: int) -> Run:
    """The words that hold those characters of the phrase's text."""
    text = text_of(phrase)
    return phrase[text[:start].count(" ") : text[:end].count(" ") + 1]


def text_of(tokens: Iterable[Token]) -> str:
    return " ".join(token.text for token in tokens)


def is_legible(tokens: Run) -> bool:
    return all(token.confidence >= (0.7 if len(token.text) > 1 else 0.5) for token in tokens)


_JOINS = re.compile(
    r"(?<=\d:\d\d)(?=\d\d?:\d\d)"  # 08:0010:00
    r"|(?<=\d[ap]m)(?=\d\d?[ap:])"  # 8am10am
    r"|(?<=\d\dh)(?=\d\dh)"
    r"|(?:(?<=\d/1\d\d)|(?<=\d/[2-9]\d))(?=\d{2,3}/\d\d)"  # 142/104148/97
    r"|(?<=[/-]\d{4})(?=\d\d?:\d\d)"  # a date and its time
    r"|(?:(?<=\d\d[/-]\d\d[/-]\d\d)|(?<=[A-Za-z]{3}))(?=\d\d:\d\d)"
    r"|(?<=[^\W\d]:)(?!00$)(?=[^\s/]|/\d)|(?<=[).]:)(?=\S)|(?:(?<=[Oo]2:)|(?<=p02:))(?=\S)"  # Weight:92
    r"|(?<=^:)(?=\S)"
)


def unmerged(token: Token) -> list[Token]:
    """The words that recognition ran together."""
    return token.cut(match.start() for match in _JOINS.finditer(token.text))
