"""Scores `crop` on plots and charts."""

import re
from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from PIL.Image import Image

from evals.reader.cropping import crop_on, needs_a_model
from synth import charts, plotted
from synth.photo import photograph
from tools.page.lookup.telling import NOT_RECORDED
from tools.tool import Result

KINDS = (*plotted.KINDS, *charts.KINDS)
_PHOTOS = 0.4  # of the paper charts


class Asked(NamedTuple):
    argument: str
    value: str  # empty for a gap
    within: float  # a quarter of a gridline, or 0 where the value is written


def page_of(kind: str, seed: str) -> tuple[Image, list[Asked]]:
    rng = Random(f"{kind}-{seed}")
    if kind in charts.KINDS:
        chart = charts.draw_chart(kind, rng)
        return chart.image, [
            Asked(f"{name} at {category}" if name else category, f"{value:g}", chart.step / 4)
            for name, values in chart.series.items()
            for category, value in zip(chart.categories, values, strict=True)
        ]
    paper = plotted.draw_plotted(kind, rng)
    image = photograph(paper.image, rng, rng.uniform(-6, 6))[0] if rng.random() < _PHOTOS else paper.image
    return image, [
        Asked(f"{row.label} at {time}", entry.text, paper.steps.get(row.sign, 0) / 4)
        for row in paper.rows
        for time, entry in zip(paper.times, row.entries, strict=True)
    ]


def results(kind: str, seed: str) -> Iterator[tuple[Asked, Result]]:
    image, questions = page_of(kind, seed)
    crop = crop_on(image)
    return ((asked, crop(asked.argument)) for asked in questions)


def verdict(asked: Asked, result: Result) -> str:
    answer = result.answers[0] if result.answers else ""
    read, true = (_numbers(text) for text in (result.cells[0].text if result.cells else "", asked.value))
    if result.doubt and _numbers(result.doubt) == true and "band" in result.doubt:
        return "right"  # a mark in a band tells no more than that
    is_near = len(read) == len(true) and all(
        abs(a - b) <= asked.within for a, b in zip(read, true, strict=True)
    )
    if is_near and len(result.cells) <= 1 and (asked.value or answer == NOT_RECORDED):
        return "right, doubted" if result.doubt else "right"
    return "doubted" if result.doubt or needs_a_model(result) else "wrong"


def _numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text.replace(",", ""))]


def score(seed: str, pages: int, kinds: list[str]) -> None:
    for kind in kinds or KINDS:
        tried = (pair for page in range(pages) for pair in results(kind, f"{seed}-{page}"))
        print(kind, dict(Counter(verdict(*pair) for pair in tried)), flush=True)
