"""The numbered pages of a course of lessons. Each is drawn from the seed, and read once."""

from pathlib import Path
from random import Random

from agent.store import write_atomically
from evals.teaching.pages.document import Document
from evals.teaching.pages.papers import draw_bar_chart, draw_form, draw_lab_report, draw_receipt
from evals.teaching.pages.wards import draw_ward_sheet
from tools.page.content import Page
from tools.page.read import read_page

_DRAW = {"sheet": draw_ward_sheet, "lab": draw_lab_report, "receipt": draw_receipt}
_DRAW |= {"form": draw_form, "picture": draw_bar_chart}
_ROUND = [kind for other in list(_DRAW)[1:] for kind in ("sheet", "sheet", other)]
FEWEST_PAGES = len(_ROUND)


def number_of(kind: str, pages: int, rng: Random) -> int:
    return rng.choice([number for number in range(pages) if _ROUND[number % len(_ROUND)] == kind])


def document(number: int, seed: int, folder: Path) -> Document:
    drawing = _DRAW[_ROUND[number % len(_ROUND)]](Random(f"teach-{seed}-{number}"))
    path = folder / f"{number}.json"
    if not path.exists():
        write_atomically(path, read_page(drawing.image).model_dump_json())
    return Document.of(drawing, Page.model_validate_json(path.read_bytes()))
