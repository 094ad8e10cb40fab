"""The line about the patient, laboratory reports, drug charts and forms in their variety."""

import pytest

from teach.pages.typed import typed
from tests.tools.page.test_ward_pages import call


def fields(text):
    return {cell.label: cell.text for cell in typed(text).cells}


@pytest.mark.parametrize(
    ("line", "age", "sex"),
    [
        ("Female, 78 years", "78", "Female"),
        ("Peter HALL, 71 y, male", "71", "male"),
        ("NGUYEN, Thanh    M/63", "63", "M"),
        ("Mrs Naidoo (F, 47)", "47", "F"),
        ("Kiran Nair    M24y", "24", "M"),
        ("66 Y F", "66", "F"),
        ("Jane Doe    34F", "34", "F"),
        ("Age 78   Sex F", "78", "F"),
        ("A 72-year-old man was admitted with chest pain.", "72", "man"),
    ],
)
def test_age_and_sex_need_no_label(line, age, sex):
    assert fields(line) == {"Age": age, "Sex": sex}


@pytest.mark.parametrize(
    "line", ["Temp    98 F", "Catheter: Foley, 16F", "Bed 12, male bay", "Room 12/F", "Male, 40-60"]
)
def test_other_numbers_are_no_age(line):
    assert not {"Age", "Sex"} & set(fields(line))


@pytest.mark.parametrize("line", ["Mary Jones, 81 y, 55 kg, 160 cm", "Weight / Height: 55 kg / 160 cm"])
def test_weight_and_height_together(line):
    assert fields(line).items() >= {"Weight": "55", "Height": "160"}.items()


def test_results_headed_by_their_date():
    page = """
Test          09/10/2026    Units     Range        Previous 28/09/2026
Urea          21.6          mmol/L    2.5 - 7.8    8.4
Creatinine    230           umol/L    45 - 84      92"""
    assert call("crop", "Urea", page).value == 21.6
    assert call("crop", "Urea on 28/09", page).value == 8.4
    assert call("calc", "Creatinine / previous Creatinine", page).value == 2.5


def test_an_earlier_result_with_its_date():
    page = """
Test          Result    Previous Result and Date    Units    Range
Glucose       212       148 11/12/2025              mg/dL    70-99
Creatinine    1.62      1.10 11/12/2025             mg/dL    0.57-1.00"""
    assert call("crop", "Creatinine on 11/12/2025", page).value == 1.1


def test_a_cumulative_report_is_by_day_and_its_l_is_no_litre():
    page = """
Date         02/06/26    03/06/26    04/06/26
Time         06:10       05:55       06:20       Units     Range
Sodium       138         134 L       131 L       mmol/L    (135-145)
Potassium    4.2         4.9         5.6 H       mmol/L    (3.5-5.2)"""
    assert call("calc", "Sodium on 04/06 - Sodium on 02/06", page).value == -7


def test_a_range_goes_on_downwards():
    page = """
Test           Result    Unit     Range
Cholesterol    228       mg/dL    Desirable: < 200
                                  Borderline: 200 - 239
                                  High: > 240
LDL            96        mg/dL    < 100"""
    assert "240" not in call("crop", "LDL range", page).text


@pytest.mark.parametrize(
    ("line", "said"),
    [("Allergies - none known", "none known"), ("NKDA", "NKDA"), ("Allergies Checked By", None)],
)
def test_allergies_need_no_colon(line, said):
    assert fields(line).get("Allergies") == said


CHART = """
Medicine       Dose      Route    Frequency    Time     15/02       16/02
Metformin      850 mg    PO       BD           08:00    Given       Given
                                               18:00    Given       Refused
Bisoprolol     2.5 mg    PO       OD           08:00    Withheld    Given

Medicine               Dose    Route    Limits                        Given on 16/02 at
Oxycodone 5 mg/5 mL    5 mg    PO       4-hourly, max 30 mg/24 h      03:10, 09:45
Ondansetron 2 mg/mL    4 mg    IV       8-hourly, max 12 mg/24 h      10:15"""


@pytest.mark.parametrize(
    ("tool", "argument", "said"),
    [
        ("crop", "metformin time", "08:00, 18:00"),
        ("crop", "metformin on the 16th", "08:00 Given, 18:00 Refused"),
        ("crop", "refused", "Metformin"),
        ("crop", "stopped drugs", "none"),
        ("crop", "oxycodone maximum dose", "30 mg/24 h"),
        ("crop", "oxycodone interval", "4-hourly"),
        ("crop", "oxycodone last given", "09:45"),
        ("crop", "oxycodone at 16/02", "03:10, 09:45"),
        ("calc", "ondansetron dose to mL", "= 2 mL"),
    ],
)
def test_a_chart_of_doses_given(tool, argument, said):
    assert said in call(tool, argument, CHART).text


def test_the_dose_as_ordered_is_in_doubt_for_a_day():
    assert "ordered" in call("calc", "oxycodone dose at 16/02 to mg", CHART).doubt
    assert call("calc", "oxycodone dose to mg", CHART).doubt is None


def test_two_questions_on_a_line():
    assert fields("Diabetes:  ☑ Yes  ☐ No      Asthma:  ☐ Yes  ☑ No") == {"Diabetes": "Yes", "Asthma": "No"}


def test_boxes_under_headings():
    page = "Have you had     Yes    No\nA blood clot      ☑     ☐\nSleep apnoea      ☐     ☑"
    assert fields(page) == {"A blood clot": "Yes", "Sleep apnoea": "No"}
