"""Lays out the plot of accuracy against cost. The template only draws what is placed here."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

from agent.paradigms import FOUR
from evals.reports.summary import Figures
from tools.page.box import Box

SIZE = (760, 400)
FRAME = Box(58, 46, 740, 346)  # with room above 100% for labels
_LETTER_WIDTH, _LINE_HEIGHT = 7.8, 16
_ROUND_NUMBERS = [digit * 10.0**power for power in range(-6, 8) for digit in (1, 2, 5)]


@dataclass
class Point:
    name: str
    title: str
    x: float
    y: float
    low: float
    high: float
    label: Box = Box(0, 0, 0, 0)

    @property
    def is_challenger(self) -> bool:
        return self.name not in FOUR

    @property
    def leader(self) -> tuple[float, float] | None:
        """Where a line to the label ends, if the label had to move away."""
        x, y = _nearest(self.label, self.x, self.y)
        return (x, y) if math.hypot(x - self.x, y - self.y) > 11 else None


@dataclass
class Plot:
    points: list[Point]
    seconds: list[tuple[float, str]]  # the ticks
    percents: list[tuple[float, str]]
    logarithmic: bool
    size: tuple[int, int] = SIZE
    frame: Box = FRAME


def lay_out(paradigms: dict[str, Figures]) -> Plot | None:
    costs = [figures.seconds or 0.0 for figures in paradigms.values() if figures.accuracy]
    if not costs:
        return None
    logarithmic = 0 < min(costs) * 6 < max(costs)
    ticks = _logarithmic_ticks(min(costs), max(costs)) if logarithmic else _even_ticks(max(costs))
    scale = math.log if logarithmic else float

    def x(seconds: float) -> float:
        along = (scale(seconds) - scale(ticks[0])) / (scale(ticks[-1]) - scale(ticks[0]))
        return round(FRAME.left + along * (FRAME.right - FRAME.left), 1)

    def y(accuracy: float) -> float:
        return round(FRAME.bottom - accuracy * (FRAME.bottom - FRAME.top), 1)

    points = [
        Point(name, figures.title, x(figures.seconds or 0.0), y(right.value), y(right.low), y(right.high))
        for name, figures in paradigms.items()
        if (right := figures.accuracy)
    ]
    _place_labels(points)
    percents = [(y(percent / 100), f"{percent}%") for percent in range(0, 101, 25)]
    return Plot(points, [(x(tick), f"{tick:g}") for tick in ticks], percents, logarithmic)


def _even_ticks(most: float) -> list[float]:
    most = most * 1.1 or 1.0
    step = next(step for step in _ROUND_NUMBERS if step * 7 >= most)
    return [step * index for index in range(math.ceil(most / step) + 1)]


def _logarithmic_ticks(least: float, most: float) -> list[float]:
    first = max(number for number in _ROUND_NUMBERS if number < least * 0.95)
    last = min(number for number in _ROUND_NUMBERS if number > most * 1.05)
    return [number for number in _ROUND_NUMBERS if first <= number <= last]


def _place_labels(points: list[Point]) -> None:
    """Each label takes the nearest place that is clear of dots, whiskers, labels and lines to labels."""
    dots = [Box(point.x - 7, point.y - 7, point.x + 7, point.y + 7) for point in points]
    whiskers = [Box(point.x - 3, point.high - 2, point.x + 3, point.low + 2) for point in points]
    labels: list[Box] = []
    leaders: list[Box] = []

    def cost(point: Point, label: Box) -> float:
        way = _way(point, label)
        beside = Box(label.left - 14, label.top, label.right + 14, label.bottom)
        covered = sum(label.share_of(other) > 0 for other in (*dots, *labels))
        crossed = sum(_touch(label, line) for line in (*whiskers, *leaders))
        crossed += sum(_touch(way, other) for other in labels)
        # A label beside another dot, or a line that passes over one, would seem to name it.
        others = [dot for dot in dots if math.dist(dot.centre, (point.x, point.y)) > 2]
        misleading = sum(_touch(way, dot) + _touch(beside, dot) for dot in others)
        misleading += sum(beside.share_of(other) > 0 for other in labels)  # two would read as one
        distance = way.right - way.left + abs(label.centre[1] - point.y)
        return 10_000 * covered + 400 * crossed + 100 * misleading + distance

    for point in points:
        point.label = min(_places(point), key=partial(cost, point))
        labels.append(point.label)
        leaders.append(_way(point, point.label))


def _places(point: Point) -> Iterator[Box]:
    width = min(len(point.title) * _LETTER_WIDTH, SIZE[0] / 3)  # so that there is always a place
    for gap, rise in product((10, -6, 30, 55), range(-8 * 17, 9 * 17, 17)):
        top = point.y + rise - _LINE_HEIGHT / 2
        for left in (point.x + gap, point.x - gap - width):
            if FRAME.left <= left <= SIZE[0] - width and 0 <= top <= FRAME.bottom - _LINE_HEIGHT / 2:
                yield Box(left, top, left + width, top + _LINE_HEIGHT)


def _way(point: Point, label: Box) -> Box:
    """The box around the line from a dot to its label."""
    x, y = _nearest(label, point.x, point.y)
    return Box(min(x, point.x), min(y, point.y), max(x, point.x), max(y, point.y))


def _nearest(box: Box, x: float, y: float) -> tuple[float, float]:
    return min(max(x, box.left), box.right), min(max(y, box.top), box.bottom)


def _touch(a: Box, b: Box) -> bool:
    return a.left <= b.right and b.left <= a.right and a.top <= b.bottom and b.top <= a.bottom
