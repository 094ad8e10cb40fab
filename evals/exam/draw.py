"""Draws an exam page: a banner, boxed fields, a table and a note. Each entry learns where it landed."""

from dataclasses import dataclass, field
from itertools import accumulate
from random import Random

from PIL import Image

from evals.sheets.paper import Paper, font
from evals.sheets.sheet import Entry, Row, Sheet

_MARGIN, _INK, _RULE = 44, "#14161a", "#8a8f98"


@dataclass
class Page:
    title: str
    facts: list[Row]
    grid: list[list[str | Entry]] = field(default_factory=list)  # the first line is its heading
    note: str = ""
    fields_a_line: int = 0  # 0: as many as fit over the table
    till_roll: bool = False  # no colour or ruling, and amounts set to the right

    @property
    def entries(self) -> list[Entry]:
        cells = [cell for line in self.grid for cell in line if isinstance(cell, Entry)]
        return cells + [fact.entries[0] for fact in self.facts]


def chart_page(sheet: Sheet, rng: Random) -> Page:
    form = rng.choice(("{} ({})", "{} ({})", "{}, {}"))
    grid: list[list[str | Entry]] = [["Time", *sheet.times]]
    grid += [
        [form.format(row.label, row.unit) if row.unit else row.label, *row.entries] for row in sheet.rows
    ]
    if not sheet.across:
        grid = [list(line) for line in zip(*grid, strict=True)]
    return Page(sheet.title, sheet.facts, grid, f"Comments: {sheet.note}")


def draw_page(page: Page, rng: Random) -> Image.Image:
    typeface = "mono" if page.till_roll else rng.choice(("sans", "sans", "wide", "serif", "slab"))
    size = rng.randint(20, 24)
    plain, bold, large = font(typeface, size), font(typeface, size, "bold"), font(typeface, size + 8, "bold")
    colour = "white" if page.till_roll else rng.choice(("#cfe3e0", "#e3d9ee", "#f3dcd3", "#d9dde3"))
    columns = zip(*page.grid, strict=True)
    widths = [max(bold.getlength(_text(cell)) for cell in column) + size * 1.5 for column in columns]
    field_width = max(bold.getlength(f"{fact.label}: {_value(fact)}") for fact in page.facts) + size * 2
    a_line = page.fields_a_line or max(2, min(4, int(sum(widths) // field_width)))
    inner = max(sum(widths), field_width * a_line, large.getlength(page.title) + size)
    pitch, fields_top = size * 2.0, _MARGIN + size * 3.2
    fields_bottom = fields_top + pitch * -(-len(page.facts) // a_line)
    ys = [fields_bottom + size + pitch * line for line in range(len(page.grid) + 1)]
    xs = list(accumulate((width * inner / sum(widths) for width in widths), initial=float(_MARGIN)))
    paper, left = Paper(inner + 2 * _MARGIN, ys[-1] + pitch + _MARGIN), _MARGIN + size * 0.5

    paper.draw.rectangle((_MARGIN, _MARGIN, _MARGIN + inner, _MARGIN + size * 2.5), fill=colour)
    paper.write(_MARGIN + inner / 2, _MARGIN + size * 1.25, page.title, large, _INK, "mm")
    if not page.till_roll:
        paper.draw.rounded_rectangle((_MARGIN, fields_top, _MARGIN + inner, fields_bottom), 8, outline=_RULE)
        _rule(paper, xs, ys, colour, upright=rng.random() < 0.6)
    for index, fact in enumerate(page.facts):
        line, place = divmod(index, a_line)
        x, y = left + place * inner / a_line, fields_top + pitch * (line + 0.5)
        paper.write(x, y, f"{fact.label}:", plain, _INK)
        fact.entries[0].box = paper.write(x + plain.getlength(f"{fact.label}: "), y, _value(fact), bold, _INK)
    for line, cells in enumerate(page.grid):
        y = ys[line] + pitch / 2
        for place, cell in enumerate(cells):
            x, anchor = ((xs[place] + xs[place + 1]) / 2, "mm") if place else (left, "lm")
            if place and page.till_roll:
                x, anchor = xs[place + 1] - size * 0.5, "rm"
            box = paper.write(x, y, _text(cell), plain if line else bold, _INK, anchor)
            if isinstance(cell, Entry):
                cell.box = box
    paper.write(left, ys[-1] + pitch * 0.7, page.note, plain, _INK)
    return paper.image


def _text(cell: str | Entry) -> str:
    return cell if isinstance(cell, str) else cell.text


def _value(fact: Row) -> str:
    return f"{fact.entries[0].text} {fact.unit}".strip()


def _rule(paper: Paper, xs: list[float], ys: list[float], colour: str, upright: bool) -> None:
    if len(ys) < 2:
        return
    paper.draw.rectangle((xs[0], ys[0], xs[-1], ys[1]), fill=colour)
    for y in ys:
        paper.draw.line((xs[0], y, xs[-1], y), fill=_RULE)
    for x in xs if upright else (xs[0], xs[1], xs[-1]):
        paper.draw.line((x, ys[0], x, ys[-1]), fill=_RULE)
