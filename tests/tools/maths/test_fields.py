"""Sums on fields that are times or dates, on columns, on ranges and on amounts with words."""

import pytest

from teach.pages.typed import typed
from tests.tools.pages import FLOWSHEET, REPORT, page_of, use

NOTE = page_of(
    """
    Test | 3 Aug 2026 | 10 Aug 2026 | 17 Aug 2026
    ALT (U/L) | 612 | 388 | 120
    Bilirubin (µmol/L) | 60 | 95 | 40
    """,
    Arrival_time="23:42",
    Triage_time="00:12",
    Call_time="2300",
    Roomed="3 PM",
    Date="03/04/2026",
    DOB="23/08/2021",
    Cover_end="31/08/2026",
    Admitted="01/04/2026 20:00",
    Discharged="03/04/2026 08:30",
    Fluid_limit="2500 mL /24 h, all routes",
)
BILL = typed("""\
Description         Qty     Unit price    Amount
Interior paint      3       $32.50        $97.50
Cordless drill      1       $89.00        $89.00
Wood screws         5       $2.40         $12.00

Total: $198.50""")
BARS = page_of(
    """
    Product | 2005 | 2006 | Leeds
    Laptops | 340 | 275 | 7
    Phones | 520 | 480 | 9
    Total | 860 | 755 | 16
    """
)
DAYS = page_of("Day | Monday | Tuesday | Friday\nNo-shows | 24 | 9 | 15")
DRUGS = page_of(
    """
    Medicine | Dose | Route | Frequency
    Alendronate | 70 mg | PO | Once a week
    Codeine | 30 mg | PO | 4-6 hourly PRN
    Amlodipine | 5 mg | PO | 1-0-1
    Colchicine | 500 mcg | PO | TDS
    Senna | 15 mg | PO | ask
    """
)
WARD = page_of(
    """
    Time | 08:00 | 10:00 | 12:00
    HR | 58 | 120 | 70
    SpO2 (%) | 90 | 95 | 96
    BP | 120/80 | 90/60 | 110/70
    Wind (km/h) | 18 | 36 | 20
    Heparin 25000 units/250 mL (mL/h) | 14 | 14 | 18
    Oral (mL) | 100 | 200 | 100
    Drain (mL) | 50 | 20 | 10
    Drain colour | bloody | pink | pink
    Vomit | no | large | no
    """,
    MAP_aim="65-80 mmHg",
    HR_target="60-110",
    Heparin_bolus="6500 units",
)
POSTURES = page_of("", Lying_BP="120/78", Standing_BP="98/62", Lying_pulse="84", Standing_pulse="112")
GAS = page_of("", Sodium="129 mmol/L", Glucose="612 mg/dL", BUN="28 mg/dL")


@pytest.mark.parametrize(
    ("page", "expression", "ending"),
    [
        (NOTE, "triage time - arrival time", "0.5 hours"),
        (NOTE, "triage time - arrival time > 15 min", "Yes: 30 min is above 15 min"),
        (NOTE, "arrival time - call time to min", "42 min"),
        (NOTE, "11:55 - 1045 to min", "70 min"),
        (NOTE, "roomed + 6 h", "21:00"),
        (NOTE, "date + 2 weeks", "2026-04-17 (Friday)"),
        (NOTE, "cover end + 6 months", "2027-02-28 (Sunday)"),
        (NOTE, "cover end + 1 year", "2027-08-31 (Tuesday)"),
        (NOTE, "cover end - date", "150 days"),
        (NOTE, "discharged - admitted", "36.5 hours"),
        (NOTE, "admitted + 6 h", "2026-04-02 (Thursday) 02:00"),
        (NOTE, "date < cover end", "Yes: 03/04/2026 is before 31/08/2026"),
        (NOTE, "date + 30 days > 1 May 2026", "Yes: 2026-05-03 (Sunday) is after 1 May 2026"),
        (NOTE, "when(max(bilirubin)) - when(max(ALT))", "7 days"),
        (NOTE, "when(last(ALT)) - when(first(ALT))", "14 days"),
        (NOTE, "age", "4 years"),
        (NOTE, "fluid limit - 1 L", "1500 mL (charted as 2500 mL /24 h, all routes)"),
        (NOTE, "20/4/10", "0.5"),
        (FLOWSHEET, "when(max(HR)) > when(first(HR))", "Yes: 02:00 is after 22:00"),
        (BILL, "sum(items)", "$198.50"),
        (BILL, "max(items)", "$97.50 at Interior paint"),
        (BILL, "sum(quantity)", "9"),
        (BILL, "min(unit price)", "$2.40 at Wood screws"),
        (BILL, "sum(Qty * unit price)", "$198.50"),
        (BILL, "2 * paint unit price", "$65.00"),
        (BILL, "total * 0.8 £/$", "£158.80"),
        (BARS, "sum(2005)", "860"),
        (BARS, "max(Leeds)", "9 at Phones"),
        (DAYS, "sorted(no-shows)", "9 at Tuesday, 15 at Friday, 24 at Monday"),
        (DRUGS, "alendronate frequency * 12 weeks", "12"),
        (DRUGS, "alendronate dose to mg/week", "70 mg/week (frequency 1 /week)"),
        (DRUGS, "codeine dose to mg/day", "180 mg/day (charted as 4-6 hourly PRN; frequency 6 /day)"),
        (DRUGS, "amlodipine dose to mg/day", "10 mg/day (frequency 2 /day)"),
        (DRUGS, "colchicine dose * 12 > 6 mg", "No: 6 mg is not above 6 mg"),
        (WARD, "max(HR) - target", "10 at 10:00"),
        (WARD, "HR target - min(HR)", "2 at 08:00"),
        (WARD, "HR at last - target", "10 at 12:00 (70 at 12:00 is within 60-110)"),
        (WARD, "max(wind km/h) to m/s", "10 m/s at 10:00"),
        (WARD, "heparin bolus / 2", "3250 units"),
        (
            WARD,
            "sum(fluid balance)",
            "412 mL (in: Heparin 25000 units/250 mL, Oral; not counted: Vomit; out: Drain)",
        ),
        (BARS, "laptops at 2005 / 860 > 30%", "Yes: 0.395 at 2005 is above 30%"),
        (BILL, "1 - wood screws / total > 90%", "Yes: 0.94 is above 90%"),
        (BILL, "100 * wood screws / total > 7%", "No: 6.05 is not above 7%"),
        (BILL, "wood screws / total * 100 > 7%", "No: 6.05 is not above 7%"),
        (GAS, "2.4 * 54 kg * 4.2 g/dL + 500", "1044.32 kg·g/dL"),
        (FLOWSHEET, "900 mg - (norad to mg)", "889.44 mg (strength 0.08 mg/mL)"),
        (FLOWSHEET, "hours((urine to mL/kg/h) < 0.5)", "6 hours (weight 80 kg)"),
        (FLOWSHEET, "5 mL * count(HR > 125) + 1 mL", "6 mL"),
        (FLOWSHEET, "count(HR > 125) + count(HR > 115)", "3 readings"),
        (REPORT, "corrected calcium to mg/dL", "9.22 mg/dL"),
        (WARD, "2 * SpO2 at first", "180% at 08:00"),
        (WARD, "SpO2 at first * 2500", "2250 at 08:00"),
        (WARD, "SpO2 at first / HR at 10:00", "0.75%"),
        (WARD, "MAP at 10:00", "70.0 mmHg at 10:00"),
        (GAS, "corrected sodium", "137.2 mmol/L"),
        (GAS, "calculated osmolality", "302 mOsm/kg"),
    ],
)
def test_a_sum(page, expression, ending):
    assert use(page, f"calc[{expression}]").text.rpartition("= ")[2] == ending


@pytest.mark.parametrize(
    ("page", "expression", "reason"),
    [
        (NOTE, "triage time + arrival time", "Take a time from a time"),
        (NOTE, "date - arrival time", "Take a time from a time"),
        (NOTE, "arrival time * 2", "Take a time from a time"),
        (NOTE, "date + 3", "Take a time from a time"),
        (NOTE, "date + 3 kg", "cannot be added"),
        (NOTE, "triage time > arrival time", "Midnight may lie between"),
        (NOTE, "05/06/2026 + 1 day", "ambiguous"),
        (DAYS, "when(max(no-shows)) - when(min(no-shows))", "Take a time from a time"),
        (DRUGS, "15 / senna frequency", "not one number"),
    ],
)
def test_a_sum_with_no_one_meaning_is_refused(page, expression, reason):
    result = use(page, f"calc[{expression}]")
    assert not result.ok and reason in result.text


@pytest.mark.parametrize(
    ("page", "call", "same"),
    [
        (FLOWSHEET, "map[at first]", "map[22:00]"),
        (FLOWSHEET, "shock_index[HR at last, BP at last]", "shock_index[06:00]"),
        (POSTURES, "map[standing BP]", "map[98/62]"),
        (POSTURES, "shock_index[standing pulse, standing BP]", "shock_index[112, 98/62]"),
    ],
)
def test_a_measure_heeds_every_word(page, call, same):
    result = use(page, call)
    assert result.ok and result.cells and result.text == use(page, same).text


def test_date_diff_takes_the_field_with_a_date_and_the_order_of_the_page():
    page = page_of(
        "", Time_of_admission="10:25", Date_of_admission="03/04/2026", Review="05/04/2026", DOB="23/08/1961"
    )
    assert use(page, "date_diff[admission, review]").answers == ["2 days"]


CHILD = page_of(
    """
    Time | 08:00 | 10:00 | 12:00 | 14:00
    Oral (mL) | 100 | 50 | 25 | 100
    NG Dioralyte (mL) | 40 | 40 | 40 | 60
    NG fluids (mL) | 10 | 10 | 10 | 10
    Temp | 37.0 | 37.2 | 38.0 | 37.1
    Propofol (mL/h) | 10 | 5 | off | off
    """
)


@pytest.mark.parametrize(
    ("action", "said"),
    [
        ("calc[sum(oral)]", "= 275 mL"),
        ("calc[sum(fluid in last 4 h)]", "= 245 mL"),
        ("calc[temp at first to F]", "= 98.6 °F at 08:00 (taking Temp to be in °C)"),
        ("crop[propofol at last]", "= off\n"),
    ],
)
def test_a_name_or_a_unit_is_not_taken_for_its_like(action, said):
    assert said in f"{use(CHILD, action).text}\n"


def test_the_amount_for_several_is_not_given_as_the_price_of_one():
    bill = typed(
        "Description   Qty    Amount\nPaint         3      97.50\nDrill         1      89.00\n\nTotal: 186.50"
    )
    assert use(bill, "calc[4 * paint unit price]").text.endswith("use calc[Paint / 3].")
    assert use(bill, "calc[Paint / 3]").value == 32.5
    assert use(bill, "calc[4 * drill unit price]").value == 356


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("highest oral - lowest oral", "= 75 mL"),
        ("total oral to L", "= 0.275 L"),
        ("max(temp), min(oral)", "max(temp) = 38.0 at 12:00; min(oral) = 25 mL at 12:00"),
    ],
)
def test_a_summary_may_be_in_words_and_several_may_be_listed(formula, said):
    assert use(CHILD, f"calc[{formula}]").text == said


def test_a_pump_with_no_unit_runs_in_ml_an_hour():
    page = page_of("Time | 12:00 | 13:00 | 14:00\nNoradrenaline 4 mg in 50 mL saline | 9 | 10.5 | 8")
    result = use(page, "calc[noradrenaline at 13:00 to mg/h]")
    assert result.value == pytest.approx(0.84) and "to be in mL/h" in result.text


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("50 mL / noradrenaline at 14:00 to h", 6.25),
        ("30 min * noradrenaline at last to mL", 4),
        ("0.3 mcg/kg/min of noradrenaline to mL/h", 18),
        ("sum(noradrenaline) to mg", 2.2),
    ],
)
def test_a_pump_is_a_rate_in_any_sum(formula, value):
    page = page_of(
        "Time | 12:00 | 13:00 | 14:00\nNoradrenaline 4 mg in 50 mL saline | 9 | 10.5 | 8", Weight="80 kg"
    )
    assert use(page, f"calc[{formula}]").value == pytest.approx(value)


def test_readings_that_are_added_twice_raise_a_doubt():
    page = page_of("Time | 12:00 | 13:00 | 14:00\nUrine (mL) | 40 | 50 | 30\nDrain (mL) | 10 | 20 | 5")
    assert "twice" in use(page, "calc[sum(fluid out) + sum(drain)]").doubt
    assert use(page, "calc[sum(urine) + sum(drain)]").doubt is None
