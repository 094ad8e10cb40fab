"""A drawn page, what the reader made of it, and the topics on which the two agree."""

import re
from dataclasses import dataclass, field

from PIL.Image import Image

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


@dataclass
class Document:
    drawing: Drawing
    page: Page
    topics: dict[str, list[Cell]]  # the rows and fields that were read right, by sign

    @classmethod
    def of(cls, drawing: Drawing, page: Page) -> "Document":
        topics = {}
        for row in drawing.rows:
            cells = [cell for entry in row.entries if (cell := _read_right(entry, page))]
            is_whole = len(cells) == len(row.entries) and len({cell.label for cell in cells}) == 1
            if is_whole and not row.plotted:
                topics[row.sign] = cells
        return cls(drawing, page, topics)

    @property
    def fields(self) -> list[str]:
        return [sign for sign, cells in self.topics.items() if not cells[0].column and " " not in sign]

    def lacks(self, sign: str) -> bool:
        return all(row.sign != sign for row in self.drawing.rows)


def _read_right(entry: Entry, page: Page) -> Cell | None:
    """Direct and chain of thought learn the same answers, so a misread cell must teach nothing."""
    for cell in page.cells:
        if cell.legible and cell.box.holds(entry.box):
            written = "/".join(f"{value:g}" for value in entry.values) if entry.text == '"' else entry.text
            if _bare(written) in (_bare(cell.text), _bare(cell.text + cell.unit)):
                return cell
    return None


def _bare(text: str) -> str:
    return re.sub(r"[\W_]|[.,]0$", "", text).lower()
