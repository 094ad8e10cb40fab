"""Handwriting, screens and blots: the right value, or a stated doubt."""

from random import Random

import numpy as np
import pytest
from PIL import Image

from evals.reader.unprinted import drawn, tried, verdict
from sample_images import FOLDER
from synth.blots import KINDS, cover
from synth.filled import hand_form
from synth.meters import Meter
from synth.paper import Paper, font
from synth.samples.pictures import icu_sheet
from synth.segments import Segments
from tools.page.box import WHOLE_PICTURE
from tools.page.content import BLOTTED, IMPOSSIBLE, Cell
from tools.page.doubts import NO_NUMBER, ONLY_A_UNIT, UNUSUAL, settled
from tools.page.ocr import digits
from tools.page.ocr.tokens import Rect, Token
from tools.page.read import read_page
from tools.tool import Context
from tools.toolbox import get_tool


def call(tool, argument, image, **options):
    return get_tool(tool)(argument, Context(image=image, read_page=lambda: read_page(image), **options))


def never_look(*_):
    raise AssertionError("The model was asked to read a blot.")


@pytest.mark.parametrize(
    ("label", "seen", "rival", "text", "doubt"),
    [
        ("HR", "91", "", "91", None),
        ("HR", "91", "97", "91", "Another reader sees 97."),
        ("HR", "91", "911", "91", None),
        ("HR", "19", "110", "110", "Another reader sees 19."),
        ("HR", "/31", "", "131", None),
        ("HR", "11", "", "11", UNUSUAL),
        ("HR", "refused", "", "refused", None),
        ("SpO2", "197", "97", "97", "Another reader sees 197."),
        ("SpO2", "197", "", "197", IMPOSSIBLE),
        ("BP", "117181", "", "117/81", None),
        ("BP", "11/1", "", "11/1", IMPOSSIBLE),
        ("BP", "9V61", "", "9V61", NO_NUMBER),
        ("Temp", "374", "", "37.4", None),
        ("Temp", "101.3", "", "101.3", None),
        ("Temp", "90.0", "", "90.0", UNUSUAL),
        ("Height", "19", "", "19", UNUSUAL),
        ("Height", "1.91", "", "1.91", None),
        ("Urine", "350", "850", "350", "Another reader sees 850."),
        ("Pulse", "/min", "", "", ONLY_A_UNIT),
        ("RR", "MWM", "", "", BLOTTED),
    ],
)
def test_a_label_settles_what_the_readers_saw(label, seen, rival, text, doubt):
    word = Token(seen, Rect(0, 0, 1, 1), medium="hand", rival=rival)
    cell = settled(Cell(label=label, text=seen, box=WHOLE_PICTURE), [(word, WHOLE_PICTURE)])
    assert (cell.text, cell.doubt) == (text, doubt)


@pytest.mark.parametrize(
    ("text", "doubt"), [("97", None), ("197", IMPOSSIBLE), ("96.5", None), ("S", NO_NUMBER)]
)
def test_a_lone_printed_reading_is_checked_too(text, doubt):
    assert settled(Cell(label="SpO2", text=text, unit="%", box=WHOLE_PICTURE), []).doubt == doubt


def test_the_chances_of_all_texts_add_up_to_one():
    chances = np.zeros((2, len(digits.ALPHABET)))
    chances[:, :3] = np.random.default_rng(0).dirichlet((1, 1, 1), 2)
    texts = ("", "0", "1", "01", "10")
    assert sum(digits.chance_of(text, chances) for text in texts) == pytest.approx(1)


@pytest.mark.parametrize(("kind", "number"), [("chart", 1), ("form", 0), ("monitor", 1), ("meter", 2)])
def test_nothing_is_plainly_wrong(kind, number):
    verdicts = [verdict(*pair) for pair in tried(drawn(kind, "tune", number))]
    assert "wrong" not in verdicts
    assert sum(found.startswith("right") for found in verdicts) >= 0.8 * len(verdicts)


def test_a_photo_of_a_cuff():
    meter = Meter(Random(1), "tune", None)
    meter.values |= {"bp": "117/81", "hr": "71"}
    photo = meter.cuff().photographed(Random(1)).image
    assert call("crop", "BP", photo).text == "BP = 117/81 mmHg"
    assert call("crop", "pulse", photo).value == 71


def test_a_pressure_on_one_line_of_segments():
    paper, segments = Paper(760, 300, "#b8c4a8"), Segments(0.5, 0.12, 0.02, 0.18, 0, 0, "")
    paper.write(40, 50, "BP mmHg", font("sans", 30))
    for x, text in ((40, "117"), (470, "81")):
        paper.image.paste("#222", (x, 110), segments.ink_of(text, Random(0)).resize((120 * len(text), 130)))
    paper.draw.line((415, 240, 460, 110), "#222", 14)
    assert call("crop", "BP", paper.image).cells[0].text == "117/81"


def test_a_monitor_gives_its_readings_and_never_an_alarm_limit():
    cells = read_page(Image.open(FOLDER / "monitor.png").convert("RGB")).cells
    readings = {cell.label: cell.text for cell in cells if cell.label not in ("Bed", "Time")}
    assert readings == {"HR": "112", "SpO2": "93", "RESP": "24", "NIBP": "98/56", "MAP": "70", "Temp": "38.4"}
    assert all(cell.legible for cell in cells)


def test_a_blot_or_a_scribble_is_never_a_value():
    sheet, rng = icu_sheet(), Random(0)
    hidden = [("08:00", "HR"), ("12:00", "HR"), ("10:00", "BP"), ("14:00", "BP"), ("08:00", "Temp")]
    headings = {"HR": "HR (bpm)", "BP": "BP (mmHg)", "Temp": "Temp (°C)"}
    for (time, label), kind in zip([*hidden, ("12:00", "Temp")], KINDS, strict=True):
        cover(sheet.image, sheet.boxes[time, headings[label]], kind, rng)
    for time, label in [*hidden, ("12:00", "Temp")]:
        result = call("crop", f"{label} at {time}", sheet.image, look=never_look)
        assert (result.text, result.value) == (f"{label} at {time} could not be read.", None)
        assert result.doubt == BLOTTED
    assert call("crop", "HR at 10:00", sheet.image).text == "HR at 10:00 = 82 bpm"
    assert "Not read as a number: 08:00, 12:00." in call("row", "HR", sheet.image).text


def test_a_blot_on_a_form_is_not_left_to_the_model():
    image, cells = hand_form(Random(2))
    cover(image, cells[0].box, "blot", Random(0))
    assert call("crop", cells[0].label, image, look=never_look).text == f"{cells[0].label} could not be read."
