"""Draws a sheet in a look chosen by chance, and notes where each cell landed."""

import math
from dataclasses import dataclass
from itertools import accumulate
from random import Random

from PIL import Image

from synth.paper import TYPEFACES, Font, Paper, font
from synth.sheet import Entry, Row, Sheet

_MARGIN = 50
_INK, _RULE = "#1b1f24", "#70777f"


@dataclass(frozen=True)
class Look:
    typeface: str
    size: int
    ruling: str  # grid, lines, stripes or none
    unit_form: str  # how a label carries its unit
    pen: bool  # the values are slanted, blue and uneven
    tint: str
    padding: float  # between columns, in ems
    colon: bool  # after a label in the heading

    def face(self, style: str = "regular") -> Font:
        return font(self.typeface, self.size, style)

    @property
    def value_face(self) -> Font:
        return self.face("italic" if self.pen else "regular")

    def label(self, row: Row) -> str:
        # A temperature always shows its unit, or a question about converting it would be unfair.
        form = "{} ({})" if row.sign == "temp" and self.unit_form == "{}" else self.unit_form
        return form.format(row.label, row.unit) if row.unit else row.label


def draw_sheet(sheet: Sheet, rng: Random) -> Image.Image:
    look = Look(
        typeface=rng.choice(list(TYPEFACES)),
        size=rng.randint(17, 20) if len(sheet.times) > 12 else rng.randint(19, 26),
        ruling=rng.choice(("grid", "grid", "lines", "stripes", "none")),
        unit_form=rng.choice(("{} ({})", "{} ({})", "{} {}", "{} [{}]", "{}")),
        pen=rng.random() < 0.25,
        tint=rng.choice(("#dde8f5", "#e4efe0", "#ececec", "#f6ebd5")),
        padding=rng.uniform(0.9, 1.4) if len(sheet.times) > 10 and sheet.across else rng.uniform(1.2, 3),
        colon=rng.random() < 0.8,
    )
    sheet.look |= vars(look)
    grid = _grid(sheet, look, rng.choice(("Time", "Time", "")))
    widths = [
        max(_width(cell, look) for cell in column) + look.size * look.padding
        for column in zip(*grid, strict=True)
    ]
    pitch = look.size * rng.uniform(1.7, 2.3)
    plotted = next((row for row in sheet.rows if row.plotted), None)
    per_line = rng.choice((2, 3, 4) if sum(widths) > look.size * 60 else (2, 3))
    fact_width = look.size * 18
    table_top = _MARGIN + look.size * (3.2 + 1.8 * math.ceil(len(sheet.facts) / per_line))
    table_bottom = table_top + pitch * len(grid)
    bottom = table_bottom + (pitch * 7 if plotted else 0)
    width = max(sum(widths), fact_width * per_line) + 2 * _MARGIN
    paper = Paper(width, max(bottom + look.size * 3 + _MARGIN, width * 0.3), rng.choice(("white", "#fdfcf7")))

    paper.write(
        _MARGIN, _MARGIN + look.size / 2, sheet.title, font(look.typeface, look.size * 3 // 2, "bold"), _INK
    )
    for index, fact in enumerate(sheet.facts):
        line, place = divmod(index, per_line)
        _fact(paper, fact, _MARGIN + place * fact_width, _MARGIN + look.size * (3 + 1.8 * line), look)
    edges = list(accumulate(widths, initial=float(_MARGIN)))
    _rule(paper, edges, [table_top + pitch * line for line in range(len(grid) + 1)], look)
    for line, cells in enumerate(grid):
        y = table_top + pitch * (line + 0.5)
        for place, cell in enumerate(cells):
            x = (edges[place] + edges[place + 1]) / 2
            if isinstance(cell, Entry):
                _value(paper, cell, x, y, look, rng)
            elif place == 0:
                paper.write(edges[0] + look.size * 0.4, y, cell, look.face("bold"), _INK)
            else:
                paper.write(x, y, cell, look.face("bold"), _INK, "mm")
    if plotted:
        _plot(paper, plotted, edges, table_bottom, pitch, look)
    if sheet.note:
        paper.write(_MARGIN, bottom + look.size * 2, f"Notes: {sheet.note}", look.face(), _INK)
    return paper.image


def _grid(sheet: Sheet, look: Look, corner: str) -> list[list[str | Entry]]:
    grid: list[list[str | Entry]] = [[corner, *sheet.times]]
    grid += [[look.label(row), *row.entries] for row in sheet.rows if not row.plotted]
    return grid if sheet.across else [list(line) for line in zip(*grid, strict=True)]


def _width(cell: str | Entry, look: Look) -> float:
    if isinstance(cell, str):
        return look.face("bold").getlength(cell)
    return look.value_face.getlength(f"{cell.struck}  {cell.text}".strip())


def _fact(paper: Paper, fact: Row, x: float, y: float, look: Look) -> None:
    label, entry = fact.label + ":" * look.colon, fact.entries[0]
    paper.write(x, y, label, look.face("bold"), _INK)
    x += look.face("bold").getlength(label) + look.size * 0.5
    entry.box = paper.write(x, y, f"{entry.text} {fact.unit}".strip(), look.value_face, _ink(look))


def _ink(look: Look) -> str:
    return "#1d3a9c" if look.pen else _INK


def _rule(paper: Paper, xs: list[float], ys: list[float], look: Look) -> None:
    if look.ruling == "none":
        return
    for line in range(0, len(ys) - 1, 2) if look.ruling == "stripes" else (0,):
        paper.draw.rectangle((xs[0], ys[line], xs[-1], ys[line + 1]), fill=look.tint)
    if look.ruling == "grid":
        paper.rule(xs, ys, _RULE)
    for y in ys if look.ruling == "lines" else ():
        paper.draw.line((xs[0], y, xs[-1], y), _RULE)


def _value(paper: Paper, entry: Entry, x: float, y: float, look: Look, rng: Random) -> None:
    face = look.value_face
    if look.pen:
        x, y = x + rng.uniform(-0.2, 0.2) * look.size, y + rng.uniform(-0.15, 0.15) * look.size
    if entry.struck:
        left, length = x - _width(entry, look) / 2, face.getlength(entry.struck)
        paper.write(left, y, entry.struck, face, _ink(look))
        paper.draw.line((left - 2, y + 1, left + length + 2, y - 1), fill=_ink(look), width=2)
        x += face.getlength(entry.struck + "  ") / 2
    entry.box = paper.write(x, y, entry.text, face, _ink(look), "mm")


def _plot(paper: Paper, row: Row, xs: list[float], top: float, pitch: float, look: Look) -> None:
    """Dots on five bands, under the table and sharing its times."""
    values = [entry.values[0] for entry in row.entries]
    step = max({"hr": 10, "rr": 2, "temp": 1}[row.sign], math.ceil((max(values) - min(values) + 1) / 4))
    highest = step * math.floor(min(values) / step) + 5 * step
    paper.write(xs[0], top + pitch * 0.8, look.label(row), look.face("bold"), _INK)
    top += pitch * 1.6
    for band in range(6):
        y = top + band * pitch
        if band in (0, 2, 4):
            paper.draw.rectangle((xs[1], y, xs[-1], y + pitch), fill=look.tint)
        paper.write(xs[1] - 8, y, str(highest - band * step), look.face(), _INK, "rm")
    points = [
        ((xs[i + 1] + xs[i + 2]) / 2, top + (highest - value) / step * pitch)
        for i, value in enumerate(values)
    ]
    paper.draw.line(points, fill=_ink(look), width=2)
    for entry, (x, y) in zip(row.entries, points, strict=True):
        paper.draw.circle((x, y), 5, fill=_ink(look))
        entry.box = paper.box(x - 5, y - 5, x + 5, y + 5)
