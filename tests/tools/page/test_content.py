"""Corrections, turns and regions of a page that has been read."""

import pytest
from PIL import Image

from tools.page.box import Box
from tools.page.content import Cell, Correction, Line, Page, Word
from tools.tool import Context
from tools.toolbox import get_tool

TIMES = ("08:00", "10:00", "12:00")
ROWS = {("HR", "bpm"): ("76", "82", "91"), ("Temp", "°C"): ("36.7", "37.1", "38.6")}
WORDS = [Word(text="Weight:", box=Box(0, 0, 0.3, 0.1)), Word(text="92kg", box=Box(0.3, 0, 0.4, 0.1))]
PAGE = Page(
    lines=[Line(text="Weight: 92kg", box=Box(0, 0, 0.4, 0.1), words=WORDS)],
    cells=[
        Cell(label="Weight", text="92", unit="kg", box=Box(0, 0, 0.4, 0.1)),
        *(
            Cell(
                label=label,
                column=time,
                text=text,
                unit=unit,
                box=Box(x / 4, y / 4, x / 4 + 0.2, y / 4 + 0.2),
            )
            for y, ((label, unit), texts) in enumerate(ROWS.items(), 1)
            for x, (time, text) in enumerate(zip(TIMES, texts, strict=True))
        ),
    ],
)
FIRST_TWO_HR = Box(0, 0.25, 0.48, 0.48)


def typed(index, *texts):
    return PAGE.corrected([Correction(box=PAGE.cells[index].box, text=text) for text in texts])


@pytest.mark.parametrize(("index", "texts"), [(6, ("103 F", "38.6")), (0, ("200 lb", "92")), (0, ("92 KG",))])
def test_typing_the_printed_value_again_brings_back_its_unit(index, texts):
    assert typed(index, *texts) == PAGE


def test_a_correction_of_the_unit_alone_is_a_correction():
    page = typed(0, "92 lb")
    assert (page.cells[0].unit, page.cells[0].was) == ("lb", "92 kg")
    assert PAGE.corrected(page.corrections) == page
    assert page.as_read() == PAGE


def test_a_turn_moves_boxes_as_it_moves_pixels():
    picture = Image.new("L", (100, 50))
    picture.paste(255, PAGE.cells[0].box.pixels(picture.size))
    for degrees in (90, 180, 270):
        turned, page = picture.rotate(degrees, expand=True), PAGE.turned(degrees)
        assert page.cells[0].box.pixels(turned.size) == turned.getbbox()
        assert page.turned(page.turn) == PAGE


@pytest.mark.parametrize(
    ("tool", "argument", "said"),
    [
        ("crop", "HR at 10:00", "HR at 10:00 = 82 bpm"),
        ("crop", "HR at 12:00", "HR at 12:00 is outside the drawn region."),
        ("crop", "12:00", "12:00 is outside the drawn region."),
        ("crop", "Weight", "Weight is outside the drawn region."),
        ("row", "Temp", "Temp is outside the drawn region."),
        ("news2", "12:00", "NEWS2 at 12:00 is outside the drawn region."),
        ("crop", "HR at 16:00", "HR at 16:00 is not recorded on this page."),
        ("crop", "Glucose", "Glucose is not recorded on this page."),
    ],
)
def test_a_value_beyond_a_region_is_not_called_unrecorded(tool, argument, said):
    page = PAGE.within(FIRST_TWO_HR)
    context = Context(image=Image.new("RGB", (80, 60)), read_page=lambda: page, terse=True)
    assert get_tool(tool)(argument, context).text == said


def test_a_region_around_a_value_alone_holds_its_cell_and_no_other_words():
    page = PAGE.inside(Box(0.28, 0, 0.42, 0.1))
    assert (page.labels, [line.text for line in page.lines]) == (["Weight"], ["92kg"])
