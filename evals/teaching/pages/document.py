"""A drawn page, what the reader made of it, and the topics on which the two agree."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from PIL.Image import Image

from evals.sheets.charts import Chart
from evals.sheets.sheet import Entry, Row
from tools.page.content import Cell, Page


@dataclass
class Drawing:
    kind: str
    image: Image
    rows: list[Row]
    minutes: list[int] = field(default_factory=list)
    note: str = ""  # the kind of note that it bears
    sights: list[tuple[list[str], str]] = field(default_factory=list)  # wordings, and what a look finds
    chart: Chart | None = None


@dataclass
class Document:
    drawing: Drawing
    page: Page
    topics: dict[str, list[Cell]]  # the rows and fields that were read right, by sign
    parts: Sequence["Document"] = ()  # its pages, if it has several

    @classmethod
    def of(cls, drawing: Drawing, page: Page) -> "Document":
        topics = {}
        for row in drawing.rows:
            cells = [cell for entry in row.entries if (cell := _read_right(entry, page))]
            is_whole = len(cells) == len(row.entries) and len({cell.label for cell in cells}) == 1
            if is_whole:
                topics[row.sign] = cells
        for name in drawing.chart.series if drawing.chart else ():
            if drawing.chart and (cells := _series_read_right(drawing.chart, name, page)):
                topics[name] = cells
        return cls(drawing, page, topics)

    @property
    def images(self) -> list[Image]:
        return [part.drawing.image for part in self.parts or [self]]

    @property
    def fields(self) -> list[str]:
        return [sign for sign, cells in self.topics.items() if not cells[0].column and " " not in sign]

    def lacks(self, sign: str) -> bool:
        return all(row.sign != sign for row in self.drawing.rows)


def _read_right(entry: Entry, page: Page) -> Cell | None:
    """Direct and chain of thought learn the same answers, so a misread cell must teach nothing."""
    for cell in page.cells:
        if cell.legible and cell.box.holds(entry.box):
            if cell.axis and _is_near(cell, entry.values, 0.02):
                return cell
            written = "/".join(f"{value:g}" for value in entry.values) if entry.text == '"' else entry.text
            if _bare(written) in (_bare(cell.text), _bare(cell.text + cell.unit)):
                return cell
    return None


def _series_read_right(chart: Chart, name: str, page: Page) -> list[Cell]:
    cells = page.row(name or next(iter(page.labels), ""))
    is_whole = [cell.column for cell in cells] == chart.categories
    pairs = zip(cells, chart.series[name], strict=False)
    return cells if is_whole and all(_is_near(cell, [value], 0.04) for cell, value in pairs) else []


def _is_near(cell: Cell, values: Sequence[float], share: float) -> bool:
    read = [float(number) for number in re.findall(r"[\d.]+", cell.text)]
    return len(read) == len(values) and all(
        abs(a - b) <= share * b for a, b in zip(read, values, strict=True)
    )


def _bare(text: str) -> str:
    return re.sub(r"[\W_]|[.,]0$", "", text).lower()
