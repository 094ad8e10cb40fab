"""Cases of two pages: a sheet that goes on overleaf, or a sheet with a lab report."""

from copy import deepcopy
from dataclasses import replace
from random import Random

from evals.sheets.draw import draw_sheet
from evals.sheets.sheet import halves_of
from evals.teaching.pages.document import Document, Drawing
from evals.teaching.pages.papers import draw_lab_report
from evals.teaching.pages.wards import draw_ward_sheet, invent_ward_sheet
from tools.page.together import together, unstacked

_FEWEST_TIMES = 6


def draw_continued_sheet(rng: Random) -> list[Drawing]:
    sheet, _ = invent_ward_sheet(rng)
    while len(sheet.times) < _FEWEST_TIMES:
        sheet, _ = invent_ward_sheet(rng)
    look = deepcopy(rng)
    return [
        Drawing("sheet", draw_sheet(half, deepcopy(look)), half.rows + half.facts, half.minutes)
        for half in halves_of(sheet, rng)
    ]


def draw_sheet_and_report(rng: Random) -> list[Drawing]:
    return rng.sample([draw_ward_sheet(rng), draw_lab_report(rng)], 2)


def as_one(parts: list[Document]) -> Document:
    """Its topics are the sheets'. One that is misread on either page is left out."""
    sheets = [part for part in parts if part.drawing.kind == "sheet"]
    topics = {
        sign: [cell for sheet in sheets for cell in sheet.topics.get(sign, ())]
        for sign in dict.fromkeys(sign for sheet in sheets for sign in sheet.topics)
        if all(sign in sheet.topics or sheet.lacks(sign) for sheet in sheets)
    }
    rows = [row for part in parts for row in part.drawing.rows]
    minutes = [minute for sheet in sheets for minute in sheet.drawing.minutes]
    page = together(dict(enumerate((part.page for part in parts), 1))).moved(lambda box: unstacked(box)[1])
    return Document(replace(sheets[0].drawing, rows=rows, minutes=minutes), page, topics, parts)
