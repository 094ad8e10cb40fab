"""Layouts that trip page readers, drawn with fresh values and type: `python -m evals.sheets.awkward SEED`."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from random import Random

from PIL import Image, ImageDraw, ImageOps

from evals.sheets.paper import Paper, font
from evals.sheets.reports import Call, Report
from tools.page.read import read_page
from tools.tool import Context, Result
from tools.toolbox import get_tool


class Awkward:
    """One page. Each public method draws a kind of layout on it, and returns a call about it."""

    def __init__(self, seed: str) -> None:
        self.rng = rng = Random(seed)
        self.size = rng.randint(18, 26)
        self.typeface = rng.choice(("sans", "wide", "serif", "slab", "mono"))
        self.paper = Paper(self.size * 56, self.size * 24)
        start, step = rng.randint(0, 9), rng.randint(1, 4)
        self.times = [f"{start + step * place:02}:00" for place in range(4)]
        self.pulses = [str(pulse) for pulse in rng.sample(range(52, 140), 4)]
        self.pressures = [f"{rng.randint(100, 175)}/{rng.randint(50, 89)}" for _ in range(4)]
        self.at, self.across, self.ruled = rng.randrange(4), rng.random() < 0.6, rng.random() < 0.75
        self._write(2, 1.5, "Ward record", "lm")

    def newest_first(self) -> Call:
        self._table([[row[0], *row[:0:-1]] for row in self._vitals()])
        return "HR at last", self.pulses[-1]

    def two_days(self) -> Call:
        dates = ["Date", *["3 June"] * 2, *["4 June"] * 2]
        self._table([dates, ["Time", *self.times[:2] * 2], *self._vitals()[1:]], width=6)
        return f"HR at 4 June {self.times[1]}", self.pulses[3]

    def two_levels(self) -> Call:
        rows = [[time, self.pressures[i], self.pulses[i]] for i, time in enumerate(self.times[:2] * 2)]
        self._grid([["Time", "BP", "HR", "BP", "HR"], rows[0] + rows[2][1:], rows[1] + rows[3][1:]])
        self._write(14, 5, "Sitting")
        self._write(26, 5, "Standing")
        return f"Standing BP at {self.times[1]}", self.pressures[3]

    def side_by_side(self) -> Call:
        for left, first, title in ((2, 0, "Bed 11"), (26, 2, "Bed 12")):
            rows = [[row[0], *row[first + 1 : first + 3]] for row in self._vitals()[1:]]
            self._table([["Time", *self.times[:2]], *rows], left=left)
            self._write(left, 5, title, "lm")
        return f"Bed 12 HR at {self.times[0]}", self.pulses[2]

    def rotated_headings(self) -> Call:
        self._grid([["Time", "", "", "", ""], *self._vitals()[1:]], pitch=4)
        angle = self.rng.choice((90, 90, 270))
        for place, time in enumerate(self.times):
            self._stamp(11 + 6 * place, 8, time, self.size, angle, 255)
        return self._a_pulse()

    def two_line_pressure(self) -> Call:
        self._table(
            [*self._vitals()[:-1], ["BP", *(text.replace("/", "\n") for text in self.pressures)]], pitch=3
        )
        return f"BP at {self.times[self.at]}", self.pressures[self.at]

    def tick_boxes(self) -> Call:
        options, draw, size = ["Normal", "Soft", "Fluids only", "Nil by mouth"], self.paper.draw, self.size
        self._write(2, 6, "Diet:", "lm")
        for place, option in enumerate(options):
            x, y = (8 + 11 * place, 6) if self.across else (3, 8 + 2 * place)
            self._write(x + 1.6, y, option, "lm")
            left, top = x * size, (y - 0.5) * size
            draw.rectangle((left, top, left + size, top + size), outline="black", width=2)
            strokes = self.rng.choice(([(0.2, 0.5), (0.45, 0.85), (1.1, -0.1)], [(0.15, 0.15), (0.85, 0.85)]))
            if place == self.at:
                draw.line([(left + a * size, top + b * size) for a, b in strokes], fill="#1a2a8a", width=3)
        return "Diet", options[self.at]

    def plus_and_minus(self) -> Call:
        tests, results = (
            ["Protein", "Ketones", "Nitrites", "Blood"],
            self.rng.sample(["+", "++", "+++", "−"], 4),
        )
        self._grid([["Test", "Result"], *zip(tests, results, strict=True)], width=8)
        return tests[self.at], results[self.at]

    def struck_out(self) -> Call:
        self._grid(self._vitals())
        x, y = (11 + 6 * self.at) * self.size, 9.3 * self.size
        reach = font(self.typeface, self.size).getlength(self.pulses[self.at]) / 2 + 0.4 * self.size
        self.paper.draw.line((x - reach, y, x + reach, y), fill="black", width=self.rng.randint(1, 2))
        return self._a_pulse()[0], "not recorded"

    def watermark(self) -> Call:
        self._table(self._vitals())
        self._stamp(
            17, 10, self.rng.choice(("DRAFT COPY", "DO NOT FILE")), 4 * self.size, self.rng.randint(8, 25), 80
        )
        return self._a_pulse()

    def result_cards(self) -> Call:
        for left, name, result in ((2, "Sodium", self.pulses[0]), (26, "Creatinine", self.pulses[1])):
            self._write(left, 5, name, "lm", 1.3)
            self._write(left, 7, "Reference range: 70 - 120 mmol/L", "lm", 0.9)
            self._write(left + self.rng.randint(2, 15), 9.5, result, scale=1.4)
            self.paper.draw.rectangle(
                [edge * self.size for edge in (left, 10.8, left + 18, 11.3)], fill="#4a9"
            )
            self._write(left + 4, 12.3, "70", scale=0.8)
            self._write(left + 14, 12.3, "120", scale=0.8)
        return ("Sodium", "Creatinine")[self.at % 2], self.pulses[self.at % 2]

    def _vitals(self) -> list[list[str]]:
        breaths = [str(self.rng.randint(12, 28)) for _ in self.times]
        return [["Time", *self.times], ["HR", *self.pulses], ["RR", *breaths], ["BP", *self.pressures]]

    def _a_pulse(self) -> Call:
        return f"HR at {self.times[self.at]}", self.pulses[self.at]

    def _table(self, rows: list[list[str]], **sizes: float) -> None:
        self._grid(rows if self.across else list(zip(*rows, strict=True)), **sizes)

    def _grid(
        self, rows: Sequence[Sequence[str]], left: float = 2, width: float = 6, pitch: float = 2.2
    ) -> None:
        """All places are in units of the type's size."""
        for line, row in enumerate(rows):
            for place, text in enumerate(row):
                x, y = left + place * width, 6 + line * pitch
                self._write(x + width / 2, y + pitch / 2, text)
                if self.ruled:
                    edges = [edge * self.size for edge in (x, y, x + width, y + pitch)]
                    self.paper.draw.rectangle(edges, outline="#999")

    def _write(self, x: float, y: float, text: str, anchor: str = "mm", scale: float = 1) -> None:
        self.paper.write(
            x * self.size, y * self.size, text, font(self.typeface, round(scale * self.size)), anchor=anchor
        )

    def _stamp(self, x: float, y: float, text: str, size: int, angle: int, strength: int) -> None:
        mask, centre = Image.new("L", self.paper.image.size), (x * self.size, y * self.size)
        ImageDraw.Draw(mask).text(centre, text, strength, font(self.typeface, size), "mm")
        self.paper.image.paste("black", mask=mask.rotate(angle, Image.Resampling.BICUBIC, center=centre))


KINDS: dict[str, Callable[[Awkward], Call]] = {
    name: draw for name, draw in vars(Awkward).items() if not name.startswith("_")
}
REPORTS: dict[str, Callable[[Report], list[Call]]] = {
    name: draw for name, draw in vars(Report).items() if not name.startswith("_")
}


def drawn(kind: str, seed: str) -> tuple[Image.Image, list[Call]]:
    """A page of any kind, and the calls about it."""
    if kind in KINDS:
        page = Awkward(f"{kind}-{seed}")
        return page.paper.image, [KINDS[kind](page)]
    report = Report(f"{kind}-{seed}")
    calls, image = REPORTS[kind](report), report.paper.image
    _, _, right, bottom = ImageOps.invert(image).getbbox() or (0, 0, *image.size)
    return image.crop((0, 0, min(right + 30, image.width), bottom + 30)), calls


def all_tried(kind: str, seed: str) -> list[tuple[Call, Result]]:
    """Each call, and what crop gives for it with no model."""
    image, calls = drawn(kind, seed)
    context = Context(image=image, read_page=partial(read_page, image))
    return [(call, get_tool("crop")(call[0], context)) for call in calls]


def tried(kind: str, seed: str) -> tuple[str, Result]:
    """The right value of a page's first call, and what crop gives."""
    (_, value), result = all_tried(kind, seed)[0]
    return value, result


def verdict(value: str, result: Result) -> str:
    given = [cell.text for cell in result.cells if cell.text] or result.answers[:1]
    with_units = [f"{cell.text}{cell.unit}" for cell in result.cells]
    if _plain(value.split("; ")) in (_plain(given), _plain(with_units)) and not result.ambiguous:
        return "right"
    return "doubted" if result.doubt or "no model is loaded" in result.text else "wrong"


def _plain(values: list[str]) -> list[str]:
    """Spacing, case and the way that a range is joined do not matter."""
    return sorted(re.sub(r"–|(?<=\d)to", "-", value.lower().replace(" ", "")) for value in values)


def main(seed: str = "0", pages: str = "4") -> None:
    for kinds in (KINDS, REPORTS):
        total: Counter[str] = Counter()
        for kind in kinds:
            counts: Counter[str] = Counter()
            for page in range(int(pages)):
                for (_, value), result in all_tried(kind, f"{seed}-{page}"):
                    counts[said := verdict(value, result)] += 1
                    counts["right, with a doubt"] += said == "right" and bool(result.doubt)
            total += counts
            print(kind, dict(+counts), flush=True)
        print("all", dict(total))


if __name__ == "__main__":
    main(*sys.argv[1:])
