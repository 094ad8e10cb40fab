"""Sums on a page's labels, with units."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tool_cases import QUICK
from tests.tools.pages import DRUG_CHART, FLOWSHEET, REPORT, page_of, use
from tools.page.together import together


@pytest.mark.parametrize(
    ("expression", "finding"),
    [
        ("15 mg/kg * Weight", "1200 mg"),
        ("min(15 mg/kg * weight, 1 g)", "1000 mg"),
        ("round(5.5 mg/kg * weight, 25 mg)", "450 mg"),
        ("250 mg / 100 mg in 5 mL", "12.5 mL"),
        ("mean(pulse)", "109.2 bpm"),
        ("temp at 2am to F", "102.38 °F at 02:00"),
        ("Noradrenaline at 04:00 to mcg/kg/min", "0.4 mcg/kg/min at 04:00"),
        ("0.2 mcg/kg/min / norad strength to mL/h", "12 mL/h"),
        ("norad at 0.2 mcg/kg/min to mL/h", "12 mL/h"),
        ("last(HR before AF)", "110 bpm at 00:00"),
        ("propofol at last to mg/kg/h", "1 mg/kg/h at 06:00"),
        ("change(temp until 02:00) to F", "3.78 °F"),
        ("max(diff(temp)) to F", "2.16 °F at 00:00"),
        ("temp at first + 1.8 F", "38 °C at 22:00"),
        ("sum(urine) - urine at last", "290 mL"),
        ("norad at 02:00 + 2 h to mcg/kg/min", "0.4 mcg/kg/min at 04:00"),
        ("hours(AF)", "4 hours"),
        ("min(norad)", "0 mL/h at 22:00"),
        ("sum(propofol)", "120 mL"),
        ("propofol to mg", "1200 mg"),
        ("urine last 4 h to mL/kg/h", "0.625 mL/kg/h"),
        ("hours(urine < 0.5 mL/kg/h)", "6 hours"),
        ("BP when max(HR)", "84/48 mmHg at 02:00"),
        ("min(diastolic)", "48 mmHg at 02:00"),
        ("highest(HR, 2)", "120 bpm at 04:00"),
        ("last(HR before 03:15)", "130 bpm at 02:00"),
        ("HR at previous", "120 bpm at 04:00"),
        ("mean(HR in the last four hours)", "108 bpm"),
        ("mean(HR between 12 am and 4 am)", "120 bpm"),
        ("max(temp after max(HR))", "38.5 °C at 04:00"),
        ("mean(HR when rhythm is atrial fibrillation)", "125 bpm"),
        ("when(first(rhythm is AF))", "02:00 (AF)"),
        ("count(changes(rhythm))", "2 readings"),
        ("longest(HR > 100)", "6 hours"),
        ("when(max(HR)) - when(min(HR))", "4 hours"),
        ("when(max(HR)) + 90 min", "03:30"),
        ("count(pulse > systolic)", "3 readings"),
        ("norad volume / norad at last to h", "4.17 h at 06:00"),
        ("sum(urine up to and including 02:00)", "230 mL"),
        ("count(MAP < target)", "1 reading"),
        ("any(FiO2 > 45%)", "Yes: 0.5 at 02:00 is above 45%"),
    ],
)
def test_on_a_flowsheet(expression, finding):
    assert use(FLOWSHEET, f"calc[{expression}]").answers == [finding]


@pytest.mark.parametrize(
    ("page", "expression", "finding"),
    [
        (REPORT, "Haemoglobin to g/dL", "13.2 g/dL"),
        (REPORT, "creatinine to mg/dL", "2 mg/dL"),
        (REPORT, "K+ in range", "No: 5.8 mmol/L is above 3.5-5.0 mmol/L"),
        (REPORT, "sodium > range", "No: 138 mmol/L is not above 135-145 mmol/L"),
        (REPORT, "potassium - upper limit", "0.8 mmol/L"),
        (REPORT, "change(potassium)", "0.9 mmol/L"),
        (REPORT, "potassium at previous", "4.9 mmol/L"),
        (DRUG_CHART, "amikacin dose to mg/kg", "15 mg/kg"),
        (DRUG_CHART, "paracetamol dose * paracetamol frequency", "4 g/day"),
        (DRUG_CHART, "frusemide dose * frusemide frequency", "80 mg/day"),
        (DRUG_CHART, "paracetamol dose to mg/day", "4000 mg/day"),
        (DRUG_CHART, "amikacin dose to mg/kg/day", "15 mg/kg/day"),
        (page_of(GCS="E3 V3 M5"), "GCS < 9", "No: 11 is not below 9"),
        (DRUG_CHART, "amikacin to g", "1.11 g"),
        (DRUG_CHART, "count(drugs)", "3"),
    ],
)
def test_on_reports_and_drug_charts(page, expression, finding):
    assert use(page, f"calc[{expression}]").answers == [finding]


def test_a_volume_covers_the_blank_columns_before_it():
    page = page_of("Time|08:00|09:00|10:00|11:00\nUrine (mL)|50||100|50", Weight="50 kg")
    assert use(page, "calc[urine to mL/kg/h]").value == 1


def test_an_event_in_a_note_names_a_time_unless_it_happened_twice():
    table = "Time|08:00|09:00|10:00\nMAP|58|66|72"
    assert (
        use(page_of(table, Notes="08:40 fluid bolus. 09:30 seen."), "calc[first(MAP after the bolus)]").value
        == 66
    )
    assert not use(page_of(table, Notes="08:40 bolus. 09:30 bolus."), "calc[first(MAP after the bolus)]").ok


@pytest.mark.parametrize(
    ("route", "total"),
    [
        ("IV", 250),
        ("IV fluids", 200),
        ("oral", 80),
        ("drunk", 80),
        ("drain", 45),
        ("NG output", 7),
        ("vomit", 9),
    ],
)
def test_a_route_is_all_of_its_rows_and_no_other(route, total):
    rows = "Hartmann's|100|100,IV meds|50|,PO|30|50,NG water|20|20,"
    rows += "JP|10|10,Chest drain|20|5,NG loss|3|4,Emesis|4|5"
    page = page_of("Time|08:00|09:00\n" + "\n".join(row.replace("|", " (mL)|", 1) for row in rows.split(",")))
    assert use(page, f"calc[sum({route})]").value == total


def test_a_sum_on_a_stopped_drug_is_in_doubt():
    assert use(DRUG_CHART, "calc[bisoprolol dose to mg/day]").caveat == "Bisoprolol is stopped."


@pytest.mark.parametrize(
    ("action", "value"),
    [
        ("bmi[Weight, Height]", 24.69),
        ("map[02:00]", 60),
        ("shock_index[HR, BP at 00:00]", 1.1),
        ("map[90/60]", 70),
    ],
)
def test_a_measures_tool_takes_labels_and_a_time(action, value):
    assert use(FLOWSHEET, action).value == pytest.approx(value, abs=0.01)


def test_a_charted_word_stands_for_its_row():
    assert use(FLOWSHEET, "crop[AF at last]").text == "Rhythm at 06:00 = SR"
    page = page_of("Time|08:00|09:00\nDevice|Room air|Mask")
    assert use(page, "crop[Room  air at last]").text == "Device at 09:00 = Mask"
    assert use(page, "crop[Room\nair]").text == "Device: 08:00 = Room air; 09:00 = Mask"


def test_the_latest_result_is_not_the_last_column():
    page = page_of("Test|Result|Prev. 20-Jul|Prev. 18-Jul\nUrea|96|71|44")
    assert [use(page, f"crop[urea at {end}]").value for end in ("last", "previous", "first")] == [96, 71, 44]
    assert use(page, "row[urea]").answers == ["rising"]


def test_two_patients_are_not_averaged():
    pages = [
        page_of(f"Time|08:00|09:00\nHR|{pulse}|{pulse}", Name=name).numbered(number)
        for number, name, pulse in ((1, "Ann Lee", 60), (2, "Bob Roy", 120))
    ]
    both = together(dict(enumerate(pages, 1)))
    sheets = [SimpleNamespace(page=page) for page in pages]
    assert "different patients" in use(both, "calc[mean(HR)]", sheets=sheets).text
    assert use(both, "calc[mean(HR on page 2)]", sheets=sheets).value == 120


def test_a_ph_has_a_trend_of_its_own():
    assert "rising" in use(page_of("Time|08:00|09:00|10:00\npH|7.21|7.29|7.38"), "row[pH]").answers


def test_a_window_may_run_over_a_charts_names():
    assert use(page_of("Month|Jan|Feb|Mar\nSales|1|2|4"), "calc[sum(Sales from Feb to Mar)]").value == 6


def test_whatever_a_conversion_brings_in_is_named_and_boxed():
    result = use(FLOWSHEET, "calc[norad at 04:00 to mcg/kg/min]")
    assert result.text.endswith("(weight 80 kg; strength 0.08 mg/mL)")
    assert FLOWSHEET.row("Weight")[0].box in result.regions and result.value == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("page", "expression", "missing"),
    [
        (page_of("Time|08:00|09:00\nNorad (mL/h)|4|5", Weight="70 kg"), "norad at last to mg/h", "strength"),
        (page_of("Time|08:00|09:00\nUrine (mL)|40|50\nHR|70|71"), "urine to mL/kg/h", "weight"),
        (FLOWSHEET, "HR at last + weight", "units differ"),
        (FLOWSHEET, "HR at last in range", "not recorded"),
        (FLOWSHEET, "mean(norad after the bolus)", "'after the bolus' names no time"),
        (FLOWSHEET, "NEWS2 at first < 5", "cannot be told whether it is below 5"),
        (FLOWSHEET, "mean(rhythm)", "not one number"),
    ],
)
def test_a_refusal_says_what_is_missing(page, expression, missing):
    result = use(page, f"calc[{expression}]")
    assert not result.ok and missing in result.text


@pytest.mark.parametrize(
    ("action", "text"),
    [
        ("crop[urine between 01:00 and 04:00]", "Urine: 02:00 = 40 mL; 04:00 = 60 mL"),
        ("crop[HR at 00:00 and 04:00]", "HR at 00:00 = 110 bpm; HR at 04:00 = 120 bpm"),
        ("crop[HR and BP at 00:00]", "HR at 00:00 = 110 bpm; BP at 00:00 = 100/55 mmHg"),
        ("crop[HR at 22:00 + 4 h]", "HR at 02:00 = 130 bpm"),
        ("crop[highest pulse]", "= 130 bpm at 02:00"),
        ("crop[weight in lb]", "= 176.37 lb"),
        ("row[rhythm]", "x = Rhythm: SR from 22:00, AF from 02:00, SR from 06:00."),
        ("row[HR overnight]", "x = HR overnight (22:00 to 06:00): first 90, last 96 bpm, trend fluctuating."),
    ],
)
def test_no_part_of_a_request_is_passed_over(action, text):
    assert use(FLOWSHEET, action).text == text


@pytest.mark.parametrize(
    ("action", "text"),
    [
        ("crop[drugs]", "Drugs: Amikacin, Paracetamol, Furosemide. Stopped: Bisoprolol"),
        ("crop[paracetamol]", "Paracetamol: 1 g, PO, 6 hourly"),
        ("crop[furosemide route]", "Furosemide at Route = IV"),
        ("crop[bisoprolol dose]", "Bisoprolol at Dose = 2.5 mg (stopped: STOPPED 03/06)"),
    ],
)
def test_a_drug_chart_is_read_as_records(action, text):
    assert use(DRUG_CHART, action).text == text


_PIECES = (
    "HR BP rhythm MAP weight norad urine drugs range target is AF in to mL/kg/h mg F when after at last "
    "02:00 overnight max( sum( hours( change( share( longest( when( ( ) ) [ ] , > == + - * / ^ and 0 2 50%"
)


@QUICK
@given(
    st.sampled_from(["calc", "crop", "row", "review"]), st.lists(st.sampled_from(_PIECES.split()), max_size=8)
)
def test_any_request_gets_a_result_or_a_refusal(tool, pieces):
    assert use(FLOWSHEET, f"{tool}[{' '.join(pieces)}]").text
