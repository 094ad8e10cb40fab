"""The numbered pages of a course of lessons. Each is drawn from the seed, and read once."""

from pathlib import Path
from random import Random

from agent.store import write_atomically
from evals.teaching.pages.charts import draw_bar_chart, draw_pie_chart
from evals.teaching.pages.document import Document, Drawing
from evals.teaching.pages.pairs import as_one, draw_continued_sheet, draw_sheet_and_report
from evals.teaching.pages.papers import draw_form, draw_lab_report, draw_receipt
from evals.teaching.pages.wards import draw_plotted_sheet, draw_ward_sheet
from tools.page.content import Page
from tools.page.read import read_page

_DRAW = {"sheet": draw_ward_sheet, "lab": draw_lab_report, "receipt": draw_receipt, "form": draw_form}
_DRAW |= {"picture": draw_pie_chart, "plot": draw_plotted_sheet, "chart": draw_bar_chart}
_ROUND = "sheet chart lab sheet chart receipt sheet chart form sheet plot picture".split()  # noqa: SIM905
FEWEST_PAGES = len(_ROUND)
_SHARES = {"sheet": 0.48, "chart": 0.32, "plot": 0.06, "lab": 0.05}  # of the lessons
_SHARES |= {"receipt": 0.03, "form": 0.03, "picture": 0.03}


def some_number(pages: int, rng: Random) -> int:
    [kind] = rng.choices(list(_SHARES), list(_SHARES.values()))
    return rng.choice([number for number in range(pages) if _ROUND[number % len(_ROUND)] == kind])


def document(number: int, seed: int, folder: Path) -> Document:
    drawing = _DRAW[_ROUND[number % len(_ROUND)]](Random(f"teach-{seed}-{number}"))
    return Document.of(drawing, _read(drawing, folder / f"{number}.json"))


def pair(number: int, seed: int, folder: Path) -> Document:
    draw = draw_sheet_and_report if number % 3 == 2 else draw_continued_sheet
    parts = [
        Document.of(drawing, _read(drawing, folder / f"pair-{number}-{place}.json").numbered(place))
        for place, drawing in enumerate(draw(Random(f"teach-{seed}-pair-{number}")), 1)
    ]
    return as_one(parts)


def _read(drawing: Drawing, path: Path) -> Page:
    if not path.exists():
        write_atomically(path, read_page(drawing.image).model_dump_json())
    return Page.model_validate_json(path.read_bytes())
