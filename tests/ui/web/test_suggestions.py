"""The questions that are offered for a page."""

from PIL import Image

from agent.case import CasePage
from tools.page.box import Box
from tools.page.content import Cell, Page
from ui.web.suggestions import suggested_questions


def suggested(*cells, masks=()):
    placed = [
        Cell(label=label, column=column, text=text, unit=unit, box=Box(0, at / 20, 0.1, (at + 0.5) / 20))
        for at, (label, column, text, unit) in enumerate(cells)
    ]
    return suggested_questions(CasePage(Image.new("RGB", (9, 9)), masks=masks, reading=Page(cells=placed)))


def test_a_chart_is_asked_about_its_rows_and_the_measures_that_it_has_the_inputs_for():
    times = ("06:00", "07:00", "08:00")
    pulse = [("Pulse", time, text, "bpm") for time, text in zip(times, ("80", "95", "88"), strict=True)]
    pressure = [("BP", time, "120/80", "mmHg") for time in times]
    breathing = [("Resps", time, "18", "/min") for time in times]
    assert suggested(*pulse, *pressure, *breathing) == [
        "What was the highest pulse?",
        "What was the resps at 07:00?",
        "What is the MAP at 08:00?",
    ]


def test_neither_a_record_number_nor_a_masked_value_is_offered():
    cells = ("MRN", "", "4820571", ""), ("Total", "", "12.50", "")
    assert suggested(*cells) == ["What is the total?"]
    assert suggested(*cells, masks=(Box(0, 0.04, 1, 1),)) == []
