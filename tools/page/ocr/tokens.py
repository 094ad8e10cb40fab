"""Words on the straightened page, in pixels, and how they fall into rows and phrases."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median
from typing import Literal, NamedTuple

DASH, DITTO, BLOT = "—", "〃", "●"  # marks that are told by their shape; a blot is ink that could not be read
TICKED, UNTICKED = "☑", "☐"
AS_DIGITS = str.maketrans("OoIl", "0011")  # letters that recognition puts in place of digits
PLOTTED = "It is plotted, not written."
IMPOSSIBLE = "No patient can have this value."
UNSURE = "Text recognition was unsure of it."
BLOTTED = "There is ink that could not be read."
MASKED = "It is masked."
NOTHING = "nothing"  # the rival reading, where another reader sees no number


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def lines_up_with(self, other: "Rect") -> bool:
        """Whether they share some stretch of x."""
        return self.left < other.right and other.left < self.right

    def holds(self, other: "Rect") -> bool:
        return self.left <= other.x <= self.right and self.top <= other.y <= self.bottom

    def under(self, column: "Rect") -> "Rect":
        return self._replace(left=column.left, right=column.right)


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
    after_rule: bool = False  # a vertical rule stands just before it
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
        return replace(
            self,
            text=self.text[start:end],
            rect=self.rect._replace(left=left, right=right),
            places=self.places[start:end],
            after_rule=self.after_rule and not start,
        )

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

    @property
    def doubt(self) -> str | None:
        return None if self.legible else self.why_not


def around(tokens: Iterable[Token]) -> Rect:
    lefts, tops, rights, bottoms = zip(*(token.rect for token in tokens), strict=True)
    return Rect(min(lefts), min(tops), max(rights), max(bottoms))


def text_of(tokens: Iterable[Token]) -> str:
    return " ".join(token.text for token in tokens)


def level_of(tokens: Run) -> float:
    return median([token.rect.y for token in tokens if not token.is_mark] or [tokens[0].rect.y])


def height_of(tokens: Run) -> float:
    return median(token.rect.height for token in tokens)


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
    if re.fullmatch(r"(?:(?:[01]\d|2[0-4])[03]0){3,}", token.text):
        return token.cut(range(0, len(token.text), 4))
    return token.cut(match.start() for match in _JOINS.finditer(token.text))


def rows_of(tokens: Iterable[Token]) -> list[Run]:
    """Rows from top to bottom. A word joins the row that ends level with it, so rows may bend."""
    rows: list[Run] = []
    ordered = sorted(tokens, key=lambda token: token.rect.left)
    for token in (token for token in ordered if not token.is_mark):
        rect, best, least = token.rect, None, 0.45
        for row in rows:
            last = row[-1].rect
            level = (last.y + row[max(-2, -len(row))].rect.y) / 2
            apart = abs(level - rect.y) / min(
                max(last.height, rect.height), 1.3 * min(last.height, rect.height)
            )
            if apart < least and (apart < 0.2 or last.right - rect.left < 0.6 * rect.height):
                best, least = row, apart
        if best is None:
            rows.append([token])
        else:
            best.append(token)
    levels = [level_of(row) for row in rows]
    # Marks sit high or low, so they never steer a row.
    for mark in (token for token in ordered if token.is_mark):
        nearest = min(range(len(rows)), key=lambda index: abs(levels[index] - mark.rect.y), default=None)
        if nearest is not None and abs(levels[nearest] - mark.rect.y) < 0.6 * rows[nearest][0].rect.height:
            rows[nearest].append(mark)
        else:
            rows.append([mark])
            levels.append(mark.rect.y)
    order = sorted(range(len(rows)), key=levels.__getitem__)
    return [sorted(rows[index], key=lambda token: token.rect.left) for index in order]


def phrases_of(row: Run, gap: float = 0.75) -> list[Run]:
    """A row's words, parted at rules and wherever `gap` text heights lie empty."""
    phrases: list[Run] = []
    for token in row:
        last = phrases[-1][-1].rect if phrases else None
        if (
            last
            and not token.after_rule
            and token.rect.left - last.right < gap * min(last.height, token.rect.height)
        ):
            phrases[-1].append(token)
        else:
            phrases.append([token])
    return phrases
