"""Reading drawn pages, and the crop, row and describe tools."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image, ImageDraw, ImageFont

from tools.page.box import Box
from tools.page.content import Correction, Page
from tools.page.read import read_page
from tools.tool import Context
from tools.toolbox import get_tool

TABLE = [
    ["Time", "08:00", "10:00", "12:00", "14:00"],
    ["HR (bpm)", "76", "82", "91", "104"],
    ["BP (mmHg)", "128/82", "134/85", "142/88", "156/95"],
    ["Pain", "1", "", "-", "7"],
]
SIZE = (640, 330)


@pytest.fixture(scope="module")
def sheet():
    image = Image.new("RGB", SIZE, "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(19)
    draw.text((30, 30), "Height: 178 cm      Weight: 92 kg", "black", font)
    for row, texts in enumerate(TABLE):
        for column, text in enumerate(texts):
            x, y = 30 + 116 * column, 80 + 40 * row
            draw.rectangle((x, y, x + 116, y + 40), "white" if row else "navy", "grey")
            draw.text((x + 58, y + 20), text, "black" if row else "white", font, "mm")
    draw.text((30, 270), "Escalate to the doctor if the next reading is worse.", "black", font)
    return image


def never(image, prompt):
    raise AssertionError("printed text needs no model")


def call(image, tool, argument, page=None, **context):
    page = page or read_page(image)
    return get_tool(tool)(
        argument, Context(image=image, read_page=lambda: page, **{"look": never, **context})
    )


def test_every_cell_is_read(sheet):
    page = read_page(sheet)
    assert page.labels == ["Height", "Weight", "HR", "BP", "Pain"]
    assert [cell.text for cell in page.row("BP")] == TABLE[2][1:]
    assert [cell.text for cell in page.row("Pain")] == ["1", "", "", "7"]


@pytest.mark.parametrize("degrees", [7, 90, 184])
def test_a_turned_page_reads_the_same_with_boxes_on_the_picture_shown(sheet, degrees):
    spot = Image.new("L", SIZE)
    ImageDraw.Draw(spot).rectangle((432, 136, 440, 144), 255)  # the middle of "91"
    turned = sheet.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    left, top, right, bottom = spot.rotate(degrees, expand=True).getbbox()
    cells = read_page(turned).row("HR")
    assert [cell.text for cell in cells] == TABLE[1][1:]
    assert cells[2].box.holds(
        Box(left / turned.width, top / turned.height, right / turned.width, bottom / turned.height)
    )
    assert cells[2].box.area < 0.02


def test_threads_share_one_reading():
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(read_page, [Image.new("RGB", (90, 70), "teal") for _ in range(2)])
    assert first is second


@pytest.mark.parametrize("size", [(1, 1), (3000, 2)])
def test_an_odd_shape_has_no_text(size):
    assert read_page(Image.new("RGB", size, "white")).lines == []


@pytest.mark.parametrize(
    ("argument", "text", "answers"),
    [
        ("Weight", "Weight = 92 kg", ["92 kg"]),
        ("how tall", "Height = 178 cm", ["178 cm"]),
        ("HR at 12:00", "HR at 12:00 = 91 bpm", ["91 bpm"]),
        ("pulse at 2 pm", "HR at 14:00 = 104 bpm", ["104 bpm"]),
        ("heart rate, 0800", "HR at 08:00 = 76 bpm", ["76 bpm"]),
        ("HR at last", "HR at 14:00 = 104 bpm", ["104 bpm"]),
        ("BP at noon", "BP at 12:00 = 142/88 mmHg", ["142/88 mmHg", "142", "88"]),
        ("systolic at 12:00", "Systolic BP at 12:00 = 142 mmHg", ["142 mmHg"]),
        ("Pain at 10:00", "Pain at 10:00 is not recorded.", ["not recorded"]),
    ],
)
def test_crop_by_label(sheet, argument, text, answers):
    result = call(sheet, "crop", argument)
    assert (result.ok, result.text, result.answers) == (True, text, answers)
    left, _, right, _ = result.regions[0].pixels(SIZE)
    assert result.image.width > right - left


def test_crop_of_a_column_a_note_and_a_region(sheet):
    assert [cell.text for cell in call(sheet, "crop", "14:00").cells] == ["104", "156/95", "7"]
    assert "if the next reading is worse" in call(sheet, "crop", "escalate").text
    assert "Height = 178 cm" in call(sheet, "crop", "top left").text
    assert call(sheet, "crop", "0.6, 0.37, 0.76, 0.48").value == 91


@pytest.mark.parametrize(
    ("argument", "hint"), [("Glucose", "Labels: Height"), ("HR at 09:00", "Times: 08:00")]
)
def test_what_is_missing_is_said_to_be(sheet, argument, hint):
    result = call(sheet, "crop", argument)
    assert (result.ok, result.answers, result.regions) == (False, ["not recorded"], [])
    assert hint in result.text
    assert call(sheet, "crop", argument, terse=True).text == f"{argument} is not recorded on this page."


def test_a_correction_is_named(sheet):
    page = read_page(sheet)
    page = page.corrected([Correction(box=page.row("Weight")[0].box, text="82")])
    assert call(sheet, "crop", "Weight", page).text == "Weight = 82 kg (corrected by the presenter)"


def test_row(sheet):
    summary = "HR: first 76, last 104, lowest 76 at 08:00, highest 104 at 14:00, trend rising."
    readings = "Readings: 08:00 76, 10:00 82, 12:00 91, 14:00 104."
    assert call(sheet, "row", "pulse").text == f"{summary} {readings} In calc, x = these readings."
    assert all(answer in summary for answer in call(sheet, "row", "pulse").answers)
    assert call(sheet, "row", "pulse", terse=True).text == "x = HR: first 76, last 104 bpm, trend rising."
    assert "highest 156/95" in call(sheet, "row", "blood pressure").answers


def test_the_model_looks_where_there_is_no_text():
    picture, prompts = Image.new("RGB", (80, 60), "red"), []

    def look(image, prompt):
        prompts.append(prompt)
        return "Red."

    result = call(picture, "crop", "bottom right", Page(), look=look, question="Which colour?")
    assert (result.seen_by_model, result.answers, result.regions) == (True, ["Red"], [Box(0.5, 0.5, 1, 1)])
    assert "Which colour?" in prompts[0]
    assert "no model" in call(picture, "crop", "centre", Page(), look=None).text


def test_an_illegible_row_is_looked_at_and_never_called_blank(sheet):
    cells = [
        cell.model_copy(update={"text": "", "doubt": "It is smudged."}) for cell in read_page(sheet).row("HR")
    ]
    for tool, argument in (("row", "HR"), ("crop", "HR at 10:00")):
        result = call(sheet, tool, argument, Page(cells=cells), look=lambda image, prompt: "80")
        assert (result.seen_by_model, result.answers) == (True, ["80"])


def test_describe_lists_what_can_be_cropped(sheet):
    result = call(sheet, "describe", "", look=lambda image, prompt: "A chart.")
    assert result.text == "A chart. Labels: Height, Weight, HR, BP, Pain. Times: 08:00, 10:00, 12:00, 14:00."
