"""A value goes out with no doubt only if it is of the right kind, alone, and from a page read in full."""

from functools import partial
from pathlib import Path

import pytest
from PIL import Image

from tests.tools.page.layout.test_page_layout import typed, values
from tools.page.box import WHOLE_PICTURE
from tools.page.content import Cell
from tools.page.doubts import ANOTHER_KIND, settled
from tools.page.lookup.telling import POORLY_READ
from tools.page.read import read_page
from tools.page.together import continued, together
from tools.page.upload import open_picture
from tools.routing import reaching_every_page
from tools.tool import Context, NumberedPage
from tools.toolbox import get_tool

PAPER = Image.new("RGB", (2000, 2000), "white")
FIRST = "Time     HR     BP\n06:00    91     147/61\n09:00    94     159/79"
OVERLEAF = "12:00    102    146/69\n15:00    131    160/81"


def crop(text, request, **options):
    return get_tool("crop")(request, Context(image=PAPER, read_page=lambda: typed(text), **options))


def across(pages, tool, request):
    sheets = tuple(NumberedPage(number, PAPER, page.numbered(number)) for number, page in enumerate(pages, 1))
    whole = together({sheet.number: sheet.page for sheet in sheets})
    context = Context(image=PAPER, read_page=lambda: whole, sheets=sheets)
    return reaching_every_page(get_tool(tool))(request, context)


@pytest.mark.parametrize(
    ("label", "text", "doubt"),
    [
        ("Heart Rate", "Edit", ANOTHER_KIND),
        ("Insulin glargine", "22:00", ANOTHER_KIND),
        ("Weight", "18 Aug 2026", ANOTHER_KIND),
        ("pH", "[7.35", ANOTHER_KIND),
        ("Last name", "1/6/58", ANOTHER_KIND),
        ("Due date", "Charges", ANOTHER_KIND),
        ("Weight", "Refused", None),
        ("Glucose", "Negative", None),
        ("Collected", "22:00", None),
    ],
)
def test_a_value_is_of_its_labels_kind(label, text, doubt):
    assert settled(Cell(label=label, text=text, box=WHOLE_PICTURE), []).doubt == doubt


@pytest.mark.parametrize(
    ("page", "request_"),
    [
        ("Smoker:    Yes    No", "Smoker"),
        ("Smoker: Yes / No", "Smoker"),
        ("Pulse    88    92    97", "Pulse"),
        ("Sodium: 138", "Sodium at Ward"),
        ("BP: 120/80", "standing BP"),
        ("Weight: 70 kg\nAge: 60\nSex: F\nMember number", "member number"),
    ],
)
def test_what_is_left_over_is_a_doubt(page, request_):
    assert crop(page, request_).doubt


def test_absence_needs_every_number_to_have_a_label():
    assert crop(FIRST, "Temp").answers == ["not recorded"]
    page = f"{FIRST}\n\n\n\n\n\n38.4"
    result = crop(page, "Temp")
    assert result.doubt == POORLY_READ and result.text.endswith("Not read: 38.4")
    assert crop(page, "Temp", look=lambda *_: "38.4").seen_by_model


def test_headings_are_carried_overleaf():
    pages = [typed(FIRST), continued(typed(OVERLEAF), typed(FIRST))]
    last = across(pages, "crop", "HR at last")
    assert (last.value, last.doubt) == (131, None)
    assert "highest 131" in across(pages, "row", "HR").text


def test_rows_overleaf_that_do_not_fit_leave_the_last_value_in_doubt():
    pages = [typed(FIRST), continued(typed("12:00    102    18    37.1"), typed(FIRST))]
    assert across(pages, "crop", "HR at last").doubt and across(pages, "row", "HR").doubt
    assert across(pages, "crop", "HR at 06:00").doubt is None


@pytest.mark.parametrize(
    "page",
    [
        "Time     Oral    Urine\n08:00    200     220\n10:00    150     120\nTotal    350     340",
        "Time     08:00   10:00   Total\nOral     200     150     350\nUrine    220     120     340",
    ],
)
def test_a_total_is_accounted_for_and_is_no_reading(page):
    last = crop(page, "Urine at last")
    assert (last.value, last.doubt, crop(page, "Urine at Total").value) == (120, None, 340)


def test_headings_over_one_row_are_fields():
    page = "Invoice number     Due date     Charges\n\n34278587           6/24/2017     $56.49"
    assert values(page) == {"Invoice number": "34278587", "Due date": "6/24/2017", "Charges": "56.49 $"}


def test_numbered_beds_are_no_hours():
    assert crop("Bed    HR     BP\n3      88     120/80\n4      112    90/50", "Bed 4 at HR").value == 112


def test_a_sections_unit_applies_below_it():
    found = values("""
    Time                    22:00    23:00
    HR                      88       92
    INFUSIONS (mL/h)
    Adrenaline 5 mg/50 mL   2        3
    Output (mL)
    Drain                   25       off
    """)
    assert (found["Adrenaline 5 mg/50 mL at 23:00"], found["Drain at 22:00"]) == ("3 mL/h", "25 mL")
    assert found["HR at 22:00"] == "88"


def test_a_note_stays_whole_and_gives_what_no_table_does():
    found = values(f"""{FIRST}

Targets: MAP ≥ 65 mmHg    SpO2 92-96%
Syringes: Noradrenaline 8 mg in 50 mL
Note: Seen by Dr Rao, pulse 128, lactate 4.2 mmol/L. Call if
temp 39 or more.""")
    assert found["Note"] == "Seen by Dr Rao, pulse 128, lactate 4.2 mmol/L. Call if temp 39 or more."
    assert (found["MAP target"], found["SpO2 target"]) == ("≥65 mmHg", "92-96 %")
    assert (found["Noradrenaline"], found["lactate"]) == ("8 mg in 50 mL", "4.2 mmol/L")
    assert not {"pulse", "temp", "MAP", "SpO2"} & set(found)


def test_medicines_in_a_list_and_goods_on_a_bill():
    assert values("1. Metformin 500 mg PO twice daily") == {
        "Metformin at Dose": "500 mg",
        "Metformin at Route": "PO",
        "Metformin at Frequency": "twice daily",
    }
    assert values("Paracetamol 500mg     2     4.80\n1 Cappuccino          $2.20") == {
        "Paracetamol 500mg": "4.80",
        "Cappuccino": "2.20 $",
    }


def test_an_analysers_names_are_known():
    slip = "FO2(I)   45.0 %\ncK+      3.1   mmol/L   [3.5 - 5.0]\ncNa+     143   mmol/L   [135 - 145]"
    assert [crop(slip, name).value for name in ("FiO2", "potassium", "sodium")] == [45, 3.1, 143]


@pytest.mark.parametrize(
    ("picture", "request_", "text"),
    [
        ("circled", "Diabetic", "Diabetic = No"),
        ("circled", "Pain score", "Pain score = 3"),
        ("circled", "Falls risk", "Falls risk = High"),
        ("exponents", "Colony count", "Colony count = 10^5 CFU/mL"),
        ("exponents", "WBC", "WBC = 11.3 x10^9/L"),
        ("mirrored", "HR at 09:00", "HR at 09:00 = 111"),
        ("drug-chart", "Dalteparin at Route", "Dalteparin at Route = SC"),
        ("row-span", "Insulin aspart at 18:00", "Insulin aspart at 18:00 = 20 units"),
    ],
)
def test_what_only_the_pixels_show(picture, request_, text):
    image = open_picture(Path(__file__).with_name("pages") / f"{picture}.png")
    result = get_tool("crop")(request_, Context(image=image, read_page=partial(read_page, image)))
    assert (result.text, result.doubt) == (text, None)


FORM = """
Equipment     [x] Concentrator    [ ] Liquid oxygen
Smoker        [ ] Yes             [x] No
Diabetic      [x] Yes             [ ] No
Room air SpO2: 87%
"""


@pytest.mark.parametrize(
    ("request_", "text"),
    [
        ("liquid oxygen", "Liquid oxygen (Equipment) = not ticked"),
        ("Equipment at concentrator", "Concentrator (Equipment) = ticked"),
        ("smoker yes", "Yes (Smoker) = not ticked"),
        ("Yes", "Several cells fit: Yes (Smoker) = not ticked; Yes (Diabetic) = ticked"),
        ("Equipment", "Equipment = Concentrator"),
        ("sats", "Room air SpO2 = 87%"),
    ],
)
def test_an_option_gives_the_state_of_its_box(request_, text):
    assert crop(FORM, request_).text == text


NOTE = """Note: Furosemide 40 mg IV given at 20:15. Started on 500 mg of clarithromycin.
Note: Paracetamol stopped, amoxicillin increased to 1 g. Give morphine 5 mg if in pain.
Note: Magnesium 20 mmol given. Gentamicin 320 mg at 08:00 and gentamicin 240 mg at 20:00."""


@pytest.mark.parametrize(
    ("request_", "text"),
    [
        ("frusemide dose", "Furosemide dose = 40 mg"),
        ("dose of clarithromycin", "clarithromycin dose = 500 mg"),
        ("Amoxicillin dose", "amoxicillin dose = 1 g (in doubt: the note says 'stopped')"),
        ("magnesium dose", "Magnesium dose = 20 mmol"),
        ("morphine dose", "morphine dose = 5 mg (in doubt: the note says 'if')"),
        ("gentamicin dose", "Several cells fit: Gentamicin dose = 320 mg; gentamicin dose = 240 mg"),
    ],
)
def test_a_dose_is_found_in_a_note(request_, text):
    assert crop(NOTE, request_).text == text


def test_a_drug_does_not_take_the_dose_of_the_next():
    assert crop(NOTE, "paracetamol dose").value is None


def test_a_struck_out_drug_is_stopped_though_no_word_says_so():
    image = open_picture(Path(__file__).with_name("pages") / "drug-chart.png")
    note = next(cell for cell in read_page(image).row("Bisoprolol") if cell.column == "Notes")
    image = image.copy()
    image.paste("white", note.box.pixels(image.size))
    stopped = [(cell.label, cell.text) for cell in read_page(image).cells if cell.column == "Status"]
    assert stopped == [("Bisoprolol", "stopped (struck out)")]
