"""Layouts that trip page readers, and ordinary pages that must not be taken for them."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from evals.reader.cropping import crop_on
from evals.reader.layouts import all_tried, tried, verdict
from sample_images import FOLDER
from synth.awkward import KINDS, REPORTS, drawn
from teach.pages.typed import typed
from tools.page.box import Box
from tools.page.content import IMPOSSIBLE
from tools.page.lookup.telling import is_empty
from tools.page.ocr.ink import without_flat_watermark
from tools.page.ocr.recognise import recognise
from tools.page.ocr.tokens import TICKED, UNTICKED, Rect, Token, unmerged
from tools.page.upload import open_picture
from tools.tool import Context
from tools.toolbox import get_tool


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_read_right(kind):
    value, result = tried(kind, "0-0")
    assert verdict(value, result) == "right", f"{result.text}, not {value}"


def test_slanted_times_head_their_columns():
    image, face = Image.new("RGB", (760, 360), "white"), ImageFont.load_default(24)
    rows = {
        "HR": (76, 82, 91, 104),
        "RR": (14, 16, 18, 22),
        "SpO2": (98, 97, 95, 93),
        "MAP": (81, 77, 70, 64),
    }
    for y, (label, values) in zip(range(150, 350, 50), rows.items(), strict=True):
        for x, text in zip(range(40, 700, 140), (label, *values), strict=True):
            ImageDraw.Draw(image).text((x, y), str(text), "black", face)
        ImageDraw.Draw(image).line((20, y + 38, 740, y + 38), "black", 2)
    for x, time in zip(range(160, 700, 140), ("08:00", "10:00", "12:00", "14:00"), strict=True):
        heading = Image.new("L", (90, 90))
        ImageDraw.Draw(heading).text((45, 45), time, 255, face, "mm")
        image.paste("black", (x, 40), heading.rotate(45, Image.Resampling.BICUBIC))
    assert crop_on(image)("HR at 12:00").text == "HR at 12:00 = 91"


def test_a_slanting_stroke_strikes_a_value_out():
    image, face = Image.new("RGB", (520, 200), "white"), ImageFont.load_default(28)
    draw = ImageDraw.Draw(image)
    for y, texts in ((30, ("Time", "08:00", "10:00")), (85, ("HR", "128", "96")), (140, ("RR", "24", "18"))):
        for x, text in zip((30, 190, 360), texts, strict=True):
            draw.text((x, y), text, "black", face)
    draw.line((180, 112, 248, 92), "black", 2)
    assert [token.text.strip("-") for token in recognise(image).tokens if token.crossed_out] == ["128"]


def test_letters_are_no_tick_boxes_and_a_four_is_not_struck_out():
    tokens = recognise(open_picture(FOLDER / "flowsheet.png")).tokens
    assert [token.text for token in tokens if token.crossed_out or token.text in (TICKED, UNTICKED)] == []


def test_a_value_that_no_patient_can_have_is_doubted():
    page = typed("Time     08:00   10:00   12:00\nSpO2     97      197     95")
    context = Context(image=Image.new("RGB", (400, 400), "white"), read_page=lambda: page)
    assert get_tool("crop")("SpO2 at 10:00", context).doubt == IMPOSSIBLE
    assert get_tool("crop")("SpO2 at 12:00", context).doubt is None
    assert "In doubt: 10:00." in get_tool("row")("SpO2", context).text


def test_a_ruled_plot_is_empty_until_it_has_a_dot():
    image = Image.new("RGB", (400, 400), "white")
    draw = ImageDraw.Draw(image)
    for y in range(20, 400, 40):
        draw.line((0, y, 400, y), fill="grey")
    context, middle = (
        Context(image=image, read_page=lambda: typed("")),
        Box(left=0.3, top=0.1, right=0.7, bottom=0.9),
    )
    assert is_empty(context, middle)
    draw.ellipse((195, 195, 205, 205), fill="black")
    assert not is_empty(context, middle)


@pytest.mark.parametrize("kind", REPORTS)
def test_each_kind_of_report_is_read_right(kind):
    assert [(call, r.text) for call, r in all_tried(kind, "0-0") if verdict(call[1], r) != "right"] == []


def test_a_thin_five_is_no_footnote():
    assert {verdict(call[1], result) for call, result in all_tried("gases", "dev2-3")} == {"right"}


@pytest.mark.parametrize("joined", ["2026-06-1402:00", "14/06/2602:00", "14/06/202602:00", "14June02:00"])
def test_a_date_is_parted_from_its_time(joined):
    assert [part.text for part in unmerged(Token(joined, Rect(0, 0, 200, 30)))] == [joined[:-5], "02:00"]


@pytest.mark.parametrize("seed", ["0-1", "0-2"])
def test_a_flat_watermark_is_taken_out_by_its_tone(seed):
    grey = np.asarray(drawn("watermark", seed)[0].convert("L"))
    plain = without_flat_watermark(grey)
    assert (plain < 240).sum() < 0.7 * (grey < 240).sum()
    assert (plain < 110).sum() > 0.8 * (grey < 60).sum()


def test_shading_and_pale_type_are_no_watermark():
    image = Image.new("L", (900, 300), "white")
    draw = ImageDraw.Draw(image)
    draw.text((20, 20), "Ward 7 chart", 170, font_size=90)
    for left in (20, 320, 620):
        draw.rectangle((left, 180, left + 250, 240), 170)
        draw.text((left + 20, 190), "128/82", 0, font_size=30)
    assert without_flat_watermark(grey := np.asarray(image)) is grey
