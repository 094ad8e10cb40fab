"""Lays fields, a table and notes out from the top down, and gives the cells that a reader would find."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from random import Random
from typing import NamedTuple

from PIL.Image import Image

from synth.paper import Paper, font
from teach.pages.words import FIELDS, made_up, some_day, spell
from tools.page.box import Box
from tools.page.content import Cell, Line, Page, Word
from tools.page.text.units import split_value

_LETTER, _LINE, _MARGIN = 10, 32, 30  # pixels; a letter of any of the typefaces fits


@dataclass(frozen=True)
class Topic:
    """Something on a page that a question can be about."""

    role: str  # row, words, infusion, test, drug, field, amount, item or series
    label: str
    names: tuple[str, ...]  # what people call it, the label first


@dataclass
class Specimen:
    kind: str
    page: Page
    topics: list[Topic]
    draw: Callable[[], Image]


class Row(NamedTuple):
    role: str
    label: str
    names: str  # parted by |
    unit: str
    texts: list[str]


class _Print(NamedTuple):
    x: int
    y: int
    text: str
    is_line: bool = False
    cell: tuple[str, str, str, str] | None = None  # label, column, text, unit


class Mockup:
    def __init__(self, title: str, rng: Random) -> None:
        self.rng = rng
        self.is_american = rng.random() < 0.3  # decides the units
        self.day, self.date_format = some_day(rng), rng.choice(FIELDS["date_formats"])
        self._typeface = rng.choice(("sans", "serif", "narrow", "mono"))
        self._prints = [_Print(_MARGIN, _LINE, spell(title, rng), is_line=True)]
        self._rules: list[int] = []
        self._bars: list[tuple[int, int, int, str]] = []
        self._topics: dict[str, Topic] = {}
        self._y = 2 * _LINE + 10

    def date(self, days_later: int = 0) -> str:
        return (self.day + timedelta(days_later)).strftime(self.date_format)

    def fields(self, keys: list[str]) -> None:
        """Fields of fields.toml; one in ten has another beside it, with a made-up label."""
        rng = self.rng
        for key in dict.fromkeys(keys):
            labels, names, *values = FIELDS["fields"][key]
            text = spell(values[-1 if self.is_american and rng.random() < 0.6 else 0], rng)
            days = {"day": 0, "earlier": -rng.randint(1, 20), "later": rng.randint(1, 40)}
            days["born"] = -rng.randint(19 * 365, 90 * 365)
            text = self.date(days[text[1:]]) if text.startswith("@") else text
            self.field(spell(labels, rng), text, names, "amount" if key in FIELDS["amounts"] else "field")
        if rng.random() < len(keys) / 15:
            text = spell(FIELDS["made_up"]["value"], rng)
            self.field(made_up(rng), text, role="amount" if text[0].isdigit() else "field")

    def field(self, label: str, value: str, names: str = "", role: str = "field") -> None:
        """Without a role it is no topic: an infusion's strength, a target."""
        if not role or self._add_topic(role, label, names):
            cell = (label, "", *split_value(value))
            self._prints.append(_Print(_MARGIN, self._y, f"{label}: {value}", True, cell))
            self._y += _LINE

    def table(self, corner: str, headings: list[str], rows: list[Row], unnamed: str = "") -> None:
        """The cells under the heading `unnamed` have no column, as a lab's results have none."""
        rows = [row for row in rows if self._add_topic(row.role, row.label, row.names)]
        grid = [[corner, *headings]]
        grid += [[f"{row.label} ({row.unit})" if row.unit else row.label, *row.texts] for row in rows]
        lefts = [_MARGIN]
        for column in zip(*grid, strict=True):
            lefts.append(lefts[-1] + _LETTER * (max(map(len, column)) + 2))
        for row, printed in zip([None, *rows], grid, strict=True):
            self._y += _LINE
            self._rules.append(self._y + _LINE // 2)
            self._prints.append(_Print(_MARGIN, self._y, printed[0]))
            for x, heading, text in zip(lefts[1:], headings, printed[1:], strict=False):
                cell = None
                if row:
                    value, unit = split_value(text) if row.role == "drug" else (text, row.unit)
                    cell = (row.label, "" if heading == unnamed else heading, value, unit)
                self._prints.append(_Print(x, self._y, text, cell=cell))
        self._y += 2 * _LINE

    def bars(self, categories: list[str], rows: list[Row]) -> None:
        longest = max(float(text) for row in rows for text in row.texts)
        left = _MARGIN + _LETTER * (max(map(len, categories)) + 1)
        top = self._y + _LINE * len(rows)
        for place, (row, colour) in enumerate(zip(rows, ("steelblue", "orange", "seagreen"), strict=False)):
            self._add_topic(row.role, row.label, row.names)
            self._bars.append((left, self._y + place * _LINE, 20, colour))
            self._prints.append(_Print(left + 30, self._y + place * _LINE, row.label))
            for step, (category, text) in enumerate(zip(categories, row.texts, strict=True)):
                y, length = top + step * (26 * len(rows) + 12) + place * 26, int(500 * float(text) / longest)
                self._bars.append((left, y, length, colour))
                cell = (row.label, category, text, row.unit)
                self._prints.append(_Print(left + length + 8, y, text + row.unit, cell=cell))
                self._prints += [_Print(_MARGIN, y, category)] * (place == 0)

    def finished(self, kind: str) -> Specimen:
        width = max(item.x + _LETTER * max(2, len(item.text)) for item in self._prints) + _MARGIN
        height = max(item.y for item in self._prints) + 2 * _LINE

        def box(x: int, y: int, text: str) -> Box:
            right = x + _LETTER * (len(text) or 2)
            return Box(x / width, (y - 11) / height, right / width, (y + 11) / height)

        lines, cells = [], []
        for x, y, printed, is_line, cell in self._prints:
            if cell:
                label, column, text, unit = cell
                cells.append(Cell(label=label, column=column, text=text, unit=unit, box=box(x, y, printed)))
            if is_line:
                words, left = [], x
                for word in printed.split():
                    words.append(Word(text=word, box=box(left, y, word)))
                    left += _LETTER * (len(word) + 1)
                lines.append(Line(text=printed, box=box(x, y, printed), words=words))
        return Specimen(
            kind, Page(lines=lines, cells=cells), self._told_apart(), lambda: self._draw(width, height)
        )

    def _add_topic(self, role: str, label: str, names: str) -> bool:
        """False if the page has that label already."""
        if label.lower() in self._topics:
            return False
        others = names.split("|") if names else []
        own = [] if role == "infusion" else [label, label.lower()]
        self._topics[label.lower()] = Topic(role, label, tuple(dict.fromkeys(own + others)))
        return True

    def _told_apart(self) -> list[Topic]:
        """The topics, without the further names that two of them answer to."""
        topics = self._topics.values()
        uses = Counter(name for topic in topics for name in {name.lower() for name in topic.names})
        return [
            Topic(t.role, t.label, (t.names[0], *(name for name in t.names[1:] if uses[name.lower()] == 1)))
            for t in topics
        ]

    def _draw(self, width: int, height: int) -> Image:
        paper = Paper(width, height)
        for y in self._rules:
            paper.draw.line((_MARGIN, y, width - _MARGIN, y), fill="silver")
        for x, y, length, colour in self._bars:
            paper.draw.rectangle((x, y - 11, x + length, y + 11), fill=colour)
        for place, item in enumerate(self._prints):
            paper.write(item.x, item.y, item.text, font(self._typeface, 16, "regular" if place else "bold"))
        return paper.image
