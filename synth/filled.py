"""Printed charts and forms that are filled in by hand, with the true value and box of each cell."""

from random import Random
from typing import NamedTuple

from PIL import Image

from synth.paper import Paper, font
from synth.pen import Glyphs, Writer
from synth.photo import photograph
from tools.page.content import Cell

SPLIT_TYPEFACES = {"tune": ("sans", "wide", "slab"), "test": ("narrow", "serif", "mono", "built-in")}
_INKS = ((25, 45, 150), (20, 20, 30), (30, 70, 190), (60, 60, 70))
_LABELS = {
    "hr": ("Pulse", "HR", "Heart rate"),
    "bp": ("BP", "Blood pressure"),
    "rr": ("RR", "Resp rate"),
    "spo2": ("SpO2", "Sats"),
    "temp": ("Temp", "Temperature"),
    "weight": ("Weight",),
    "height": ("Height",),
}
_UNITS = {"hr": "bpm", "bp": "mmHg", "rr": "/min", "spo2": "%", "temp": "°C", "weight": "kg", "height": "cm"}


class Drawn(NamedTuple):
    image: Image.Image
    cells: list[Cell]

    def photographed(self, rng: Random) -> "Drawn":
        photo, move = photograph(self.image, rng, rng.uniform(-6, 6))
        return Drawn(photo, [cell.model_copy(update={"box": move(cell.box)}) for cell in self.cells])


def readings(rng: Random) -> dict[str, str]:
    systolic = rng.randint(85, 189)
    return {
        "hr": str(rng.randint(42, 149)),
        "bp": f"{systolic}/{rng.randint(42, min(112, systolic - 25))}",
        "rr": str(rng.randint(8, 34)),
        "spo2": str(rng.randint(84, 100)),
        "temp": f"{rng.uniform(35, 40.4):.1f}",
        "weight": f"{rng.uniform(42, 130):.{rng.randint(0, 1)}f}",
        "height": str(rng.randint(148, 199)),
    }


def hand_chart(rng: Random, split: str = "tune", digits: Glyphs | None = None) -> Drawn:
    """Five signs at four to six times, by two writers. Some values touch the rules."""
    size, across = rng.randint(18, 24), rng.random() < 0.65
    face, start, step = font(rng.choice(SPLIT_TYPEFACES[split]), size), rng.randint(0, 8), rng.randint(1, 3)
    times = [f"{start + step * place:02}:00" for place in range(rng.randint(4, 6))]
    labels = {sign: rng.choice(_LABELS[sign]) for sign in rng.sample(list(_LABELS)[:5], 5)}
    heads, sides = (times, list(labels.values()))[:: 1 if across else -1]
    first, pitch = size * (10 if across else 5), size * rng.uniform(1.9, 2.7)
    width = size * (rng.uniform(6.4, 7.5) if across else 9.5)
    paper = Paper(first + width * len(heads) + 4 * size, pitch * (len(sides) + 1) + 7 * size)
    paper.write(2 * size, 2.5 * size, "Observation chart", face)
    xs = [2 * size, *(2 * size + first + width * place for place in range(len(heads) + 1))]
    ys = [5 * size + pitch * line for line in range(len(sides) + 2)]
    paper.rule(xs, ys, rng.choice(("#333", "#777", "#8ab")))
    for x, head in zip(xs[1:], heads, strict=False):
        paper.write(x + width / 2, ys[0] + pitch / 2, head, face, anchor="mm")
    for y, side in zip(ys, ["Time", *sides], strict=False):
        paper.write(xs[0] + size / 2, y + pitch / 2, side, face)

    shifts = [(Writer.at_random(rng, digits), rng.choice(_INKS), rng.uniform(0.85, 1.25)) for _ in range(2)]
    cells = []
    for column, time in enumerate(times):
        (writer, ink, scale), values = shifts[2 * column // len(times)], readings(rng)
        for row, (sign, label) in enumerate(labels.items()):
            place, line = (column, row) if across else (row, column)
            x = xs[place + 1] + width / 2 + rng.gauss(0, 0.2 * size)
            y = ys[line + 1] + pitch / 2 + rng.gauss(0, 0.15 * size)
            height = min(size * scale, 1.05 * width / len(values[sign]))
            box = paper.box(*writer.write(paper.image, values[sign], (x, y), height, rng, ink))
            cells.append(Cell(label=label, column=time, text=values[sign], box=box))
    return Drawn(paper.image, cells)


def hand_form(rng: Random, split: str = "tune", digits: Glyphs | None = None) -> Drawn:
    """Labels with a line, dots or a box to write on, in one column or two."""
    size, columns, blank = rng.randint(18, 26), rng.randint(1, 2), rng.choice(("line", "dots", "box"))
    face, pitch = font(rng.choice(SPLIT_TYPEFACES[split]), size), size * rng.uniform(2.6, 3.4)
    paper = Paper(size * (26 * columns + 3), pitch * (8 // columns) + 6 * size)
    paper.write(2 * size, 2.5 * size, "Admission assessment", face)
    writer, ink, height = Writer.at_random(rng, digits), rng.choice(_INKS), size * rng.uniform(0.9, 1.35)
    cells = []
    for index, (sign, text) in enumerate(rng.sample(list(readings(rng).items()), 7)):
        label, (line, place) = rng.choice(_LABELS[sign]), divmod(index, columns)
        x, y = size * (2 + 26 * place), 6 * size + pitch * line
        paper.write(x, y, label + ":", face)
        left = x + size + (9 * size if blank == "box" else face.getlength(label))
        right, base = left + size * (10 if sign == "bp" else 6.5), y + 0.6 * size
        paper.write(right + size / 2, y, _UNITS[sign], face)
        if blank == "box":
            paper.draw.rectangle((left, y - size, right, y + size), outline="#555")
        for dot in range(round(left), round(right), size // 4) if blank == "dots" else ():
            paper.draw.rectangle((dot, base, dot + 1, base + 1), fill="#555")
        if blank == "line":
            paper.draw.line((left, base, right, base), fill="#555")
        level = y if blank == "box" else base - 0.62 * height
        centre = ((left + right) / 2 + rng.gauss(0, 0.3 * size), level + rng.gauss(0, 0.1 * size))
        box = paper.box(*writer.write(paper.image, text, centre, height, rng, ink))
        cells.append(Cell(label=label, text=text, unit=_UNITS[sign], box=box))
    return Drawn(paper.image, cells)
