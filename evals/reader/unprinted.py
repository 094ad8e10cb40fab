"""Scores `crop` on handwriting and screens."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

from evals.reader.cropping import crop_on, needs_a_model
from synth.blots import blotted
from synth.filled import Drawn, hand_chart, hand_form
from synth.meters import meter
from synth.monitors import monitor
from synth.pen import Glyphs, mnist_digits, typeface_digits
from tools.page.content import Cell
from tools.page.lookup.telling import UNREAD
from tools.tool import Result

KINDS: dict[str, Callable[[Random, str, Glyphs | None], Drawn]] = {
    "chart": hand_chart,
    "form": hand_form,
    "monitor": lambda rng, split, digits: monitor(rng, split),
    "meter": meter,
    "blotted": lambda rng, split, digits: blotted(hand_chart(rng, split, digits), rng),
}
VERDICTS = ("right", "right but doubted", "doubted", "not found", "wrong")


def drawn(kind: str, split: str, number: int, digits: Glyphs | None = None, seed: int = 0) -> Drawn:
    """Every second page is a photo."""
    rng = Random(f"{kind}-{split}-{number}" + (f"-{seed}" if seed else ""))
    page = KINDS[kind](rng, split, digits)
    return page.photographed(rng) if number % 2 else page


def tried(page: Drawn) -> list[tuple[Cell, Result]]:
    """What crop gives for each true cell, with no model."""
    crop = crop_on(page.image)
    return [(cell, crop(cell.name)) for cell in page.cells]


def verdict(true: Cell, result: Result) -> str:
    """A right value needs its box too. To call a written value "not recorded" is wrong."""
    cell = result.cells[0] if len(result.cells) == 1 else None
    is_doubted = bool(result.doubt) or result.ambiguous
    if not true.text:
        return "right" if UNREAD in result.text else "doubted" if is_doubted else "wrong"
    if cell and cell.text == true.text and cell.box.holds(true.box):
        return "right but doubted" if is_doubted else "right"
    if is_doubted:
        return "doubted"
    return "not found" if needs_a_model(result) else "wrong"


def score(
    kinds: list[str], split: str, seed: int, pages: int, mnist: Path | None, fonts: list[Path], misses: bool
) -> None:
    sources: list[Glyphs | None] = [typeface_digits(path) for path in fonts]
    sources = sources or [mnist_digits(mnist, split) if mnist else None]
    for kind in kinds:
        counts: Counter[str] = Counter()
        for number in range(pages):
            digits = sources[number // 2 % len(sources)]
            for true, result in tried(drawn(kind, split, number, digits, seed)):
                counts[outcome := verdict(true, result)] += 1
                if misses and outcome != "right":
                    print(f"  {kind} {number}, {outcome}: {true.name} is {true.text}. {result.text[:90]}")
        print(f"{kind}, {counts.total()} values:", ", ".join(f"{counts[name]} {name}" for name in VERDICTS))
