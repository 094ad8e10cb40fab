"""Scores `crop` on awkward layouts and on laboratory reports."""

import re
from collections import Counter

from evals.reader.cropping import crop_on, needs_a_model
from synth.awkward import KINDS, REPORTS, drawn
from synth.reports import Call
from tools.tool import Result


def all_tried(kind: str, seed: str, *, photo: bool = False) -> list[tuple[Call, Result]]:
    """Each call, and what crop gives for it with no model."""
    image, calls = drawn(kind, seed, photo=photo)
    crop = crop_on(image)
    return [(call, crop(call[0])) for call in calls]


def tried(kind: str, seed: str) -> tuple[str, Result]:
    """The right value of a page's first call, and what crop gives."""
    (_, value), result = all_tried(kind, seed)[0]
    return value, result


def verdict(value: str, result: Result) -> str:
    given = [cell.text for cell in result.cells if cell.text] or result.answers[:1]
    with_units = [f"{cell.text}{cell.unit}" for cell in result.cells]
    if _plain(value.split("; ")) in (_plain(given), _plain(with_units)) and not result.ambiguous:
        return "right"
    return "doubted" if result.doubt or needs_a_model(result) else "wrong"


def _plain(values: list[str]) -> list[str]:
    """Spacing, case, arrows and the way that a range is joined do not matter."""
    return sorted(re.sub(r"[–−]|(?<=\d)to", "-", re.sub("[ ↑↓]", "", value.lower())) for value in values)


def score(seed: str, pages: int) -> None:
    for title, kinds in (("layouts", KINDS), ("reports", REPORTS), ("photographed", REPORTS)):
        total: Counter[str] = Counter()
        for kind in kinds:
            counts: Counter[str] = Counter()
            for page in range(pages):
                for (_, value), result in all_tried(kind, f"{seed}-{page}", photo=title == "photographed"):
                    counts[said := verdict(value, result)] += 1
                    counts["right, with a doubt"] += said == "right" and bool(result.doubt)
            total += counts
            print(kind, dict(+counts), flush=True)
        print("all", title, dict(total))
