"""Paper observation charts whose signs are plotted against a scale, or written inside NEWS2's bands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import NamedTuple

from PIL import Image

from synth.paper import TYPEFACES, Paper, font


@dataclass
class Entry:
    text: str  # empty for a gap
    values: tuple[float, ...] = ()  # two for a pressure


class Row(NamedTuple):
    sign: str
    label: str
    unit: str
    entries: list[Entry]  # one for each time


class Scale(NamedTuple):
    labels: tuple[str, ...]
    unit: str
    low: float
    high: float
    steps: tuple[float, ...]  # between numbered gridlines
    bands: str  # NEWS2's rows from the top, each with its points


SCALES = {
    "temp": Scale(
        ("Temperature", "Temp"),
        "°C",
        35,
        41,
        (1, 1, 0.5),
        "≥39.1:2 38.1-39.0:1 37.1-38.0:0 36.1-37.0:0 35.1-36.0:1 ≤35.0:3",
    ),
    "bp": Scale(
        ("Blood pressure", "BP"),
        "mmHg",
        40,
        200,
        (20, 20, 10),
        "≥220:3 181-219:0 161-180:0 141-160:0 121-140:0 111-120:0 "
        "101-110:1 91-100:2 81-90:3 71-80:3 61-70:3 ≤60:3",
    ),
    "hr": Scale(
        ("Pulse", "Heart rate", "HR"),
        "bpm",
        40,
        160,
        (20, 10),
        "≥131:3 111-130:2 101-110:1 91-100:1 81-90:0 71-80:0 61-70:0 51-60:0 41-50:1 ≤40:3",
    ),
    "rr": Scale(
        ("Respirations", "Resp rate"),
        "/min",
        5,
        35,
        (5,),
        "≥25:3 21-24:2 18-20:0 15-17:0 12-14:0 9-11:1 ≤8:3",
    ),
    "spo2": Scale(("SpO2", "Sats"), "%", 84, 100, (2, 4), "≥96:0 94-95:1 92-93:2 ≤91:3"),
}
_TINTS = ("white", "#fff3b0", "#fbc99a", "#f3a08f")


class PlottedChart:
    """One page. `rows` holds what it records, and `steps` the distance between each sign's gridlines."""

    def __init__(self, rng: Random) -> None:
        self.rng, self.size = rng, rng.randint(15, 22)
        self.typeface = rng.choice([name for name in TYPEFACES if name != "built-in"])
        count, hours, start = rng.randint(5, 12), rng.choice((1, 2)), rng.choice((0, 6, 8, 20))
        self.times = [f"{(start + hours * index) % 24:02}:00" for index in range(count)]
        self.pitch, self.left = self.size * rng.uniform(3.7, 5), self.size * 15.0
        self.right, self.y = self.left + count * self.pitch, self.size * 4.0
        self.xs = [self.left + (index + 0.5) * self.pitch for index in range(count)]
        self.rule = rng.choice(("#222", "#777", "#aaa", "#d99", "#9bc"))
        self.ink = rng.choice(("#111", "#1d3a9c", "#1d3a9c", "#c22"))
        self.title_place = rng.choice(("left", "left", "above", "turned"))
        self.is_tinted, self.is_joined = rng.random() < 0.5, rng.random() < 0.6
        self.mark, self.arrows = rng.choice(("dot", "dot", "cross", "ring")), rng.choice((1, -1))
        self.minor_lines, self.on_lines = rng.choice((1, 1, 2, 5)), rng.random() < 0.3
        self.paper = Paper(self.right + 2 * self.size, 4000, rng.choice(("white", "#fdfcf7")))
        self.rows: list[Row] = []
        self.steps: dict[str, float] = {}
        self._write(self.size, self.size * 2, "Observation chart", "lm", "bold")

    @property
    def image(self) -> Image.Image:
        return self.paper.image.crop((0, 0, self.paper.image.width, round(self.y + 2 * self.size)))

    def header(self) -> None:
        for x, text in ((2 * self.size, "Time"), *zip(self.xs, self.times, strict=True)):
            self._write(x, self.y + self.size, text, "mm", "bold")
        self.y += 2 * self.size

    def invented(self, sign: str) -> Row:
        """A wandering row, with now and then a gap."""
        rng, scale = self.rng, SCALES[sign]
        low, high = (115, 175) if sign == "bp" else (scale.low, scale.high)
        level, entries = rng.uniform(0.25, 0.75), []
        for _ in self.times:
            level = min(0.92, max(0.08, level + rng.gauss(0, 0.13)))
            text = f"{low + level * (high - low):.{int(sign == 'temp')}f}"
            entry = Entry(text, (float(text),))
            if sign == "bp":
                lower = rng.randint(48, 68)
                entry = Entry(f"{entry.text}/{lower}", (*entry.values, lower))
            entries.append(entry if rng.random() > 0.06 else Entry(""))
        return Row(sign, rng.choice(scale.labels), scale.unit, entries)

    def panel(self, *rows: Row) -> None:
        """Several rows share the first one's scale."""
        scale = SCALES[rows[0].sign]
        step = self.rng.choice(scale.steps)
        count = round((scale.high - scale.low) / step)
        pitch = self.size * self.rng.uniform(1.4, 2.8 if count < 9 else 1.7)
        top = self.y + self.size * (2.6 if self.title_place == "above" else 0.9)
        bottom = top + count * pitch
        self._title(rows, top, bottom)
        for line in range(count + 1):
            y = top + line * pitch
            if self.is_tinted and line < count:
                tint = _TINTS[max(0, 3 - min(line, count - 1 - line) - (count < 8))]
                self.paper.draw.rectangle((self.left, y, self.right, y + pitch), fill=tint)
            self._write(self.left - 0.4 * self.size, y, f"{scale.high - line * step:g}", "rm")
            for minor in range(1, self.minor_lines * (line < count)):
                between = y + minor * pitch / self.minor_lines
                self.paper.draw.line((self.left, between, self.right, between), "#ccc")
        self._grid([top + line * pitch for line in range(count + 1)], self.on_lines)
        for row in rows:
            self.steps[row.sign] = step
            self._plot(row, lambda value: top + (scale.high - value) / step * pitch)
        self.y = bottom + 0.9 * self.size

    def bands(self, row: Row, dotted: bool = False) -> None:
        """Each value is written in the band that holds it, or only marked there."""
        bands = [band.split(":") for band in SCALES[row.sign].bands.split()]
        pitch, top = 1.6 * self.size, self.y + self.size * (2 if self.title_place == "above" else 0.4)
        self._title([row], top, top + len(bands) * pitch)
        self.y, dash = top + len(bands) * pitch, self.rng.choice("-–")
        for line, (name, points) in enumerate(bands):
            y = top + line * pitch
            self.paper.draw.rectangle((self.left, y, self.right, y + pitch), fill=_TINTS[int(points)])
            self._write(self.left - 0.4 * self.size, y + pitch / 2, name.replace("-", dash), "rm")
        self._grid([top + line * pitch for line in range(len(bands) + 1)], False)
        floors = [0 if name[0] == "≤" else float(name.lstrip("≥").split("-")[0]) for name, _ in bands]
        for x, entry in zip(self.xs, row.entries, strict=True):
            lines = [sum(value < floor for floor in floors) for value in entry.values]
            ys = [top + (line + 0.5) * pitch for line in lines]
            for y, text in zip(ys, entry.text.split("/"), strict=False):
                self._mark(x, y) if dotted else self._fill_in(x, y, text)
            if ys and dotted:
                entry.text = bands[lines[0]][0]
        self.rows.append(row)

    def written(self, row: Row) -> None:
        self._write(self.size, self.y + self.size, f"{row.label} {row.unit}", "lm", "bold")
        self._grid([self.y, self.y + 2 * self.size], False)
        for x, entry in zip(self.xs, row.entries, strict=True):
            self._fill_in(x, self.y + self.size, entry.text)
        self.rows.append(row)
        self.y += 2 * self.size

    def _title(self, rows: Sequence[Row], top: float, bottom: float) -> None:
        name = " and ".join(row.label for row in rows)
        whole, face = f"{name} ({rows[0].unit})" if len(rows) == 1 else name, font(self.typeface, self.size)
        if self.title_place == "above":
            self._write(self.size, self.y + 1.1 * self.size, whole, "lm", "bold")
        elif self.title_place == "turned" and face.getlength(whole) < bottom - top:
            strip = Paper(bottom - top, 1.6 * self.size)
            strip.write((bottom - top) / 2, 0.8 * self.size, whole, face, anchor="mm")
            self.paper.image.paste(strip.image.rotate(90, expand=True), (6 * self.size, round(top)))
        else:
            words = [*name.split(), rows[0].unit]
            for line, word in enumerate(words):
                y = (top + bottom) / 2 + (line - len(words) / 2) * 1.3 * self.size
                self._write(self.size, y, word, "lm", "bold")

    def _grid(self, ys: list[float], through_marks: bool) -> None:
        between = [(a + b) / 2 for a, b in pairwise(self.xs)]
        self.paper.rule((self.left, *(self.xs if through_marks else between), self.right), ys, self.rule)

    def _plot(self, row: Row, y_of: Callable[[float], float]) -> None:
        points = []
        for x, entry in zip(self.xs, row.entries, strict=True):
            x, ys = x + self.rng.gauss(0, 0.05 * self.size), [y_of(value) for value in entry.values]
            if len(ys) == 2:
                self._arrows(x, *ys)
            elif ys:
                points.append((x, ys[0]))
                self._mark(x, ys[0])
        if self.is_joined and len(points) > 1:
            self.paper.draw.line(points, self.ink, self.rng.randint(1, 2))
        self.rows.append(row)

    def _mark(self, x: float, y: float) -> None:
        size = self.size * self.rng.uniform(0.22, 0.3)
        if self.mark == "cross":
            for way in (size, -size):
                self.paper.draw.line((x - size, y - way, x + size, y + way), self.ink, 2)
        else:
            self.paper.draw.circle((x, y), size, self.ink if self.mark == "dot" else None, self.ink, 2)

    def _arrows(self, x: float, upper: float, lower: float) -> None:
        wide = 0.35 * self.size
        for y, back in ((upper, self.arrows * 1.3 * wide), (lower, -self.arrows * 1.3 * wide)):
            self.paper.draw.line((x - wide, y + back, x, y, x + wide, y + back), self.ink, 2)
        for y in range(round(upper), round(lower) - 4, 9) if self.is_joined else ():
            self.paper.draw.line((x, y, x, y + 4), self.ink)

    def _fill_in(self, x: float, y: float, text: str) -> None:
        self._write(x, y, text, "mm", "italic", self.ink)

    def _write(
        self, x: float, y: float, text: str, anchor: str, style: str = "regular", ink: str = "#111"
    ) -> None:
        self.paper.write(x, y, text, font(self.typeface, self.size, style), ink, anchor)


KINDS = ("points", "pressures", "shared scale", "numbers in bands", "marks in bands")


def draw_plotted(kind: str, rng: Random) -> PlottedChart:
    chart = PlottedChart(rng)
    at_foot = "bands" not in kind and rng.random() < 0.25
    if not at_foot:
        chart.header()
    signs = rng.sample(("temp", "hr", "rr", "spo2"), 2)
    if kind == "shared scale":
        chart.panel(chart.invented("bp"), chart.invented("hr"))
    elif "bands" in kind:
        for sign in signs + ["bp"] * (kind == "numbers in bands" and rng.random() < 0.5):
            chart.bands(chart.invented(sign), dotted=kind == "marks in bands")
    else:
        for sign in (signs[0], "bp") if kind == "pressures" else signs:
            chart.panel(chart.invented(sign))
    if at_foot:
        chart.header()
    if kind == "shared scale":
        chart.written(chart.invented("spo2"))
    return chart
