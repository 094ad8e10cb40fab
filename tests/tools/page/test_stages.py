"""A new kind of reading plugs in as one function, and a cell says where it is from and why it is in doubt."""

import re

import numpy as np
import pytest
from PIL import Image

from tests import ROOT
from tools.page.box import Box
from tools.page.content import Cell, Page
from tools.page.lookup.find import LOOKUPS, look_up
from tools.page.ocr.tokens import Rect, Token
from tools.page.read import STAGES, read_page
from tools.page.stages import Recognised

BLANK = Image.new("RGB", (1000, 500), "white")
BOX = Box(0.1, 0.1, 0.2, 0.2)


def recognising(*lines):
    tokens = [
        Token(word, Rect(50 + 110 * place, 50 + 90 * row, 150 + 110 * place, 80 + 90 * row))
        for row, line in enumerate(lines)
        for place, word in enumerate(line.split())
    ]
    return STAGES._replace(recognise=lambda image: Recognised(tokens, np.diag([1 / 1000, 1 / 500, 1]), 0))


def test_another_recogniser_feeds_the_usual_structurers():
    [cell] = read_page(BLANK, recognising("Weight: 92 kg")).cells
    assert (cell.label, cell.text, cell.unit, cell.doubt, cell.page) == ("Weight", "92", "kg", None, 1)


def test_the_manuals_structurer_adds_its_cells_to_the_usual_ones():
    manual = (ROOT / "docs/reader.md").read_text(encoding="utf-8")
    recipe = {}
    exec(re.search(r"```python\n(.*?def tally.*?)```", manual, re.DOTALL)[1], recipe)
    stages = recipe["WITH_TALLIES"]._replace(recognise=recognising("Stools |||", "Weight: 92 kg").recognise)
    stools, weight = read_page(BLANK, stages).cells
    assert (stools.label, stools.text, stools.doubt) == ("Stools", "3", "It was counted from a tally.")
    assert (weight.text, weight.doubt) == ("92", None)


def test_another_lookup_is_asked_when_the_usual_ones_find_nothing():
    page = Page(cells=[Cell(label="Weight", text="92", box=BOX), Cell(label="Zq7", text="4", box=BOX)])
    lookups = (LOOKUPS[0], lambda page, name: page.row("Zq7"))
    assert [look_up(page, name, lookups)[0].text for name in ("weight", "our own code")] == ["92", "4"]


@pytest.mark.parametrize("legible", [True, False])
def test_an_older_runs_yes_or_no_becomes_a_doubt(legible):
    made = Cell(label="HR", text="", box=BOX, legible=legible)
    assert (made.legible, made.doubt is None, made.model_dump()["legible"]) == (legible,) * 3


def test_the_reason_and_the_page_survive_saving():
    page = Page(cells=[Cell(label="HR", text="", box=BOX, doubt="It is smudged.")]).numbered(3)
    [cell] = Page.model_validate_json(page.model_dump_json()).cells
    assert (cell.page, cell.doubt, cell.legible) == (3, "It is smudged.", False)
