"""Lays out the plot of accuracy against cost. The template only draws what is placed here."""

import math
from dataclasses import dataclass

from evals.reports.summary import Figures
from tools.page.box import Box

FRAME = Box(58, 20, 580, 320)  # the names stand to its right
LINE_HEIGHT = 18
_ROUND_NUMBERS = [digit * 10.0**power for power in range(-6, 8) for digit in (1, 2, 5)]


@dataclass
class Point:
    name: str
    title: str
    x: float
    y: float
    low: float
    high: float
    label_y: float = 0


@dataclass
class Plot:
    points: list[Point]
    seconds: list[tuple[float, str]]  # the ticks
    percents: list[tuple[float, str]]
    logarithmic: bool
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
    # Each name stands level with its dot, or as near as leaves a line for every other.
    free = FRAME.top
    for place, point in enumerate(sorted(points, key=lambda point: point.y), 1):
        point.label_y = max(free, min(point.y, FRAME.bottom - LINE_HEIGHT * (len(points) - place)))
        free = point.label_y + LINE_HEIGHT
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
