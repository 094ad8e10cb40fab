"""A plot's scale: numbers that fall evenly, one under another, and what a height between them is worth."""

import math
import re
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from statistics import linear_regression, mean, median
from typing import NamedTuple

import numpy as np

from tools.page.ocr.rows import phrases_in
from tools.page.ocr.tokens import Rect, Run, Token, around, text_of
from tools.page.text.units import AS_DIGITS

_NUMBER = re.compile(r"[$£€]?(-?\d{1,3}(?:[, ]\d{3})+(?:\.\d+)?|-?\d+(?:[.,]\d+)?) ?(%|°[CF]?|[kKM])?[-–—*]?")
_TIMES = {"k": 1e3, "K": 1e3, "M": 1e6}
FEWEST_TICKS = 4


@lru_cache(maxsize=4096)
def number_of(text: str) -> float | None:
    """A number as a chart prints it: 1,200 or 1 200, 37,5, $40, 25%, 10k."""
    match = _NUMBER.fullmatch(text.replace("−", "-").translate(AS_DIGITS))
    if not match or not (text == "O" or re.search(r"\d", text)):
        return None
    digits = re.sub(r"(?<!^0)[, ](?=\d{3}(?!\d))", "", match[1])
    return float(digits.replace(",", ".").replace(" ", "")) * _TIMES.get(match[2], 1)


def numbers_in(rows: list[Run]) -> Run:
    """Each number as one word, also where its thousands are set apart."""
    numbers: Run = []
    for phrase in phrases_in(rows, 0.4):
        if len(phrase) > 1 and number_of(text_of(phrase)) is not None:
            numbers.append(replace(phrase[0], text=text_of(phrase), rect=around(phrase), places=()))
        else:
            numbers += [word for word in phrase if number_of(word.text) is not None]
    return numbers


class Axis(NamedTuple):
    ticks: Run
    shift: float = 0.0  # from the middles of the numbers down to their gridlines

    @property
    def rect(self) -> Rect:
        return around(self.ticks)

    @property
    def values(self) -> list[float]:
        return [number_of(tick.text) or 0.0 for tick in self.ticks]

    @property
    def step(self) -> float:
        return median(above - below for above, below in pairwise(self.values))

    @property
    def pitch(self) -> float:
        return self.step / (self.value_at(0) - self.value_at(1))

    @property
    def unit(self) -> str:
        return "%" if sum("%" in tick.text for tick in self.ticks) > 1 else ""

    def value_at(self, y: float) -> float:
        slope, intercept = linear_regression([tick.rect.y for tick in self.ticks], self.values)
        return slope * (y - self.shift) + intercept

    def text_at(self, y: float, whole: bool = False) -> str:
        """To about a tenth of a gridline, which is all that a mark can tell."""
        decimals = -math.floor(math.log10(self.step / 4.9))
        value = round(self.value_at(y), min(decimals, 0) if whole else decimals) + 0.0
        return f"{value:.{0 if whole else max(0, decimals)}f}"

    def on_gridlines(self, rules: np.ndarray) -> "Axis":
        """Numbers are often printed a little off their lines. `rules` is the ruling along each pixel row."""
        ys = np.array([tick.rect.y for tick in self.ticks])
        height = median(tick.rect.height for tick in self.ticks)
        reach = min(0.6 * height, 0.35 * self.pitch)
        shifts = np.arange(-reach, reach, 0.5)
        ruled = np.interp(ys + shifts[:, None], np.arange(len(rules)), rules).mean(1)
        best = int((ruled * np.exp(-((shifts / height) ** 2) * 3)).argmax())
        return self._replace(shift=float(shifts[best])) if ruled[best] > 1 + 1.5 * ruled.min() else self


def axes_in(numbers: Run) -> list[Axis]:
    """From the top. Falling numbers with other numbers level beside them are a table's column, no scale."""
    free, found = sorted(numbers, key=lambda number: number.rect.y), []
    for first in list(free):
        if first in free:
            under = [n for n in free if n.rect.y > first.rect.y + 1 and _in_line(n.rect, first.rect)]
            ticks = max((_run(first, under[skip:]) for skip in range(3)), key=len)
            if len(ticks) >= FEWEST_TICKS:
                found.append(Axis(ticks))
                free = [number for number in free if number not in ticks]
    return [axis for axis in found if not _is_a_column(axis, free)]


def _in_line(one: Rect, other: Rect) -> bool:
    return one.lines_up_with(other) or abs(one.right - other.right) < 0.5 * one.height


def _run(first: Token, under: Run) -> Run:
    """The numbers that keep to the pace of the first two. One or two may be misread or missed."""
    if not under:
        return []
    ticks, misses = [first, under[0]], 0
    top, second = Axis(ticks).values
    if second >= top or under[0].rect.y - first.rect.y < 0.5 * min(first.rect.height, first.rect.width):
        return []
    for number in under[1:]:
        axis, value = Axis(ticks), number_of(number.text) or 0.0
        is_near = number.rect.y - ticks[-1].rect.y < 3.3 * axis.pitch
        is_even = abs(math.remainder(top - value, axis.step / 2)) < 0.005 * axis.step
        is_next = is_near and is_even and value < axis.values[-1]
        if is_next and abs(value - axis.value_at(number.rect.y)) < 0.22 * axis.step:
            ticks, misses = [*ticks, number], 0
        elif (misses := misses + 1) > 2:
            break
    return ticks


def _is_a_column(axis: Axis, others: Run) -> bool:
    def is_beside(tick: Rect, other: Rect) -> bool:
        return abs(other.y - tick.y) < 0.25 * other.height and other.x > tick.right

    return mean(any(is_beside(tick.rect, other.rect) for other in others) for tick in axis.ticks) > 0.7
