"""Laboratory reports and ICU shorthand, typed out so that no recognition is needed."""

from random import Random

import pytest
from PIL import Image

from teach.pages.typed import typed
from tools.page.content import MASKED, UNSURE
from tools.page.lookup.telling import NO_CELL, POORLY_READ
from tools.page.ocr.tokens import BLOT, DASH
from tools.page.text.ranges import bounds_in
from tools.tool import Context
from tools.toolbox import get_tool

PICTURE = Image.new("RGB", (2000, 2000), "white")

SECTIONS = f"""
Name: Sam Placeholder       Collected: 06:40      Reported: 09:15
Investigation          Result        Unit       Biological Ref. Interval
HAEMATOLOGY
Haemoglobin            11.2 L        g/dL       M: 13.0-17.0
Method: Photometry                              F: 12.0-15.0
Platelet Count         2,45,000      /cumm      1,50,000 - 4,10,000
Mean Corpuscular       29.1          pg         27 {DASH} 32
Haemoglobin
Neutrophils            62            %          40 - 80
Neutrophils            4.1           x10^9/L    2.0 - 7.0
BIOCHEMISTRY
Sodium                 138           mmol/L     135 - 145
Potassium              5.8H          mmol/L     3.5 - 5.1
(ISE, indirect)
SGPT                   H 61          U/L        up to 40
CRP                    <5            mg/L       <10
Glucose                5.4           mmol/L     3.9 to 7.8
Magnesium                            mmol/L     0.7 - 1.0
Troponin I             12            ng/L
HBsAg                  Non reactive             Non reactive
URINE
Glucose                Negative                 Negative
Comment: Sample slightly haemolysed.
Authorised by: A Example
"""
TWO_RESULT_COLUMNS = """
Test Name         In Range     Out Of Range     Reference Range       Lab
GLUCOSE                        112 H            65-99 mg/dL           EN
CREATININE        0.91                          0.60-1.29 mg/dL       EN
eGFR              88                            > OR = 60 mL/min      EN
"""
WITH_EARLIER = """
Test         Current Result and Flag     Previous Result and Date    Units     Reference Interval
Glucose      104     High                96    01/02/2024            mg/dL     70-99
BUN          14                          17    01/02/2024            mg/dL     6-24
Chloride                                 99    01/02/2024            mmol/L    96-106
"""
NO_HEADINGS = """
Na  131  L  mmol/L  (133-146)        Hb  142  g/L  (130 - 170)
K  4.1  mmol/L  (3.5-5.3)            WCC  12.3*  x10^9/L  (4-11)
Urea: 6.0 mmol/L (Ref: 2.5-7.8)
Base excess  -3.1  mmol/L  (-2 to +2)
"""
INFUSIONS = """
Noradrenaline: 4 mg/50 ml
Time                      05:00    06:00    07:00
BP                        90/50    95/55    101/60
Norad (ml/h)              6        8        9
Propofol 1% (ml/h)        10       12       14
Adr 4mg/50ml (ml/h)       1        2        3
Dobut (mcg/kg/min)        2.5      5.0      7.5
Dobut (ml/h)              2        4        6
"""
UNDER_DRUGS = """
Time                      05:00    06:00    07:00
Norad 8mg/50ml
Rate (ml/h)               6        8        9
Dose (mcg/kg/min)         0.2      0.27     0.3
Adrenaline 4mg/50ml
Rate (ml/h)               1        2        3
Dose (mcg/kg/min)         0.02     0.03     0.05
"""
HANDOVER = """
Weight: 80 kg
Blood pressure: 112/60
Norad 4mg/50ml at 8 ml/h
Fentanyl: 50 mcg/ml, running at 2 ml/hr
Vasopressin: 20 units/50 ml
Vent: SIMV   FiO2 0.4   PEEP 8   Vt 450   PS 12

Blood gas 05:40
pH      7.31
pCO2    6.4 kPa
Blood gas 09:10
pH      7.36
pCO2    5.8 kPa
"""
BEDS = """
Bed 4                            Bed 12
Time   09:00   12:00             Time   09:00   12:00
HR     70      72                HR     110     112
RR     14      15                RR     22      24
"""
DAYS = """
Date    3 June   3 June   4 June   4 June
Time    09:00    12:00    09:00    12:00
HR      70       72       110      112
"""


def asker(text):
    page = typed(text) if isinstance(text, str) else text
    context = Context(image=PICTURE, read_page=lambda: page, terse=True)
    return lambda argument, tool="crop": get_tool(tool)(argument, context)


@pytest.mark.parametrize(
    ("page", "argument", "expected"),
    [
        (SECTIONS, "Hb", "Haemoglobin = 11.2 g/dL"),
        (
            SECTIONS,
            "normal range for Hb",
            "Haemoglobin at Biological Ref. Interval = M: 13.0-17.0 F: 12.0-15.0 g/dL",
        ),
        (SECTIONS, "platelets", "Platelet Count = 2,45,000 /cumm"),
        (SECTIONS, "platelet lower limit", "Platelet Count at lower limit = 1,50,000 /cumm"),
        (SECTIONS, "MCH range", "Mean Corpuscular Haemoglobin at Biological Ref. Interval = 27-32 pg"),
        (SECTIONS, "Sodium range", "Sodium at Biological Ref. Interval = 135-145 mmol/L"),
        (SECTIONS, "Sodium at last", "Sodium = 138 mmol/L"),
        (SECTIONS, "Sodium at 06:40", "Sodium = 138 mmol/L"),
        (SECTIONS, "K", "Potassium = 5.8 mmol/L"),
        (SECTIONS, "potassium flag", "Potassium at Flag = H"),
        (SECTIONS, "upper limit of potassium", "Potassium at upper limit = 5.1 mmol/L"),
        (SECTIONS, "potassium's lower limit of normal", "Potassium at lower limit = 3.5 mmol/L"),
        (SECTIONS, "ALT", "SGPT = 61 U/L"),
        (SECTIONS, "ALT ULN", "SGPT at upper limit = 40 U/L"),
        (SECTIONS, "lower limit of ALT", "SGPT at Biological Ref. Interval = up to 40 U/L"),
        (SECTIONS, "CRP", "CRP = <5 mg/L"),
        (SECTIONS, "urine glucose", "Glucose (URINE) = Negative"),
        (SECTIONS, "HBsAg", "HBsAg = Non reactive"),
        (SECTIONS, "Magnesium", "Magnesium is not recorded."),
        (SECTIONS, "troponin range", "Troponin I at range is not recorded on this page."),
        (SECTIONS, "direct bilirubin", "direct bilirubin is not recorded on this page."),
        (SECTIONS, "Comment", "Comment = Sample slightly haemolysed."),
        (SECTIONS, "Authorised by", "Authorised by = A Example"),
        (TWO_RESULT_COLUMNS, "glucose", "GLUCOSE = 112 mg/dL"),
        (TWO_RESULT_COLUMNS, "creatinine", "CREATININE = 0.91 mg/dL"),
        (TWO_RESULT_COLUMNS, "lower limit for eGFR", "eGFR at lower limit = 60 mL/min"),
        (WITH_EARLIER, "glucose", "Glucose = 104 mg/dL"),
        (WITH_EARLIER, "urea reference", "BUN at Reference Interval = 6-24 mg/dL"),
        (WITH_EARLIER, "chloride", "Chloride is not recorded."),
        (NO_HEADINGS, "sodium", "Na = 131 mmol/L"),
        (NO_HEADINGS, "white cells", "WCC = 12.3 x10^9/L"),
        (NO_HEADINGS, "haemoglobin range", "Hb at Range = 130-170 g/L"),
        (NO_HEADINGS, "urea upper limit", "Urea at upper limit = 7.8 mmol/L"),
        (NO_HEADINGS, "lower limit of BE", "Base excess at lower limit = -2 mmol/L"),
        (INFUSIONS, "noradrenaline rate", "Norad: 05:00 = 6 ml/h; 06:00 = 8 ml/h; 07:00 = 9 ml/h"),
        (INFUSIONS, "Noradrenaline at 06:00", "Norad at 06:00 = 8 ml/h"),
        (INFUSIONS, "the latest norepinephrine rate", "Norad at 07:00 = 9 ml/h"),
        (INFUSIONS, "noradrenaline concentration", "Noradrenaline = 4 mg/50 ml"),
        (INFUSIONS, "adrenaline rate at 06:00", "Adr 4mg/50ml at 06:00 = 2 ml/h"),
        (INFUSIONS, "adrenaline strength", "Adr strength = 4mg/50ml"),
        (INFUSIONS, "dobutamine rate at 07:00", "Dobut (ml/h) at 07:00 = 6 ml/h"),
        (INFUSIONS, "dobutamine dose at 07:00", "Dobut (mcg/kg/min) at 07:00 = 7.5 mcg/kg/min"),
        (INFUSIONS, "dopamine rate", "dopamine rate is not recorded on this page."),
        (INFUSIONS, "the 05:00 blood gas", "blood gas at 05:00 is not recorded on this page."),
        (INFUSIONS, "blood culture", "blood culture is not recorded on this page."),
        (INFUSIONS, "peak pressure at 05:00", "peak pressure at 05:00 is not recorded on this page."),
        (UNDER_DRUGS, "noradrenaline rate at 06:00", "Rate (Norad 8mg/50ml) at 06:00 = 8 ml/h"),
        (UNDER_DRUGS, "epinephrine dose at 07:00", "Dose (Adrenaline 4mg/50ml) at 07:00 = 0.05 mcg/kg/min"),
        (HANDOVER, "noradrenaline rate", "Norad rate = 8 ml/h"),
        (HANDOVER, "fentanyl rate", "Fentanyl rate = 2 ml/hr"),
        (HANDOVER, "tidal volume", "Vt = 450"),
        (HANDOVER, "ventilator settings", "Vent = SIMV; FiO2 = 0.4; PEEP = 8; Vt = 450; PS = 12"),
        (HANDOVER, "the 05:40 blood gas", "pH at 05:40 = 7.31; pCO2 at 05:40 = 6.4 kPa"),
        (HANDOVER, "latest ABG", "pH at 09:10 = 7.36; pCO2 at 09:10 = 5.8 kPa"),
        (HANDOVER, "pH on the 09:10 gas", "pH at 09:10 = 7.36"),
        (BEDS, "HR at 09:00 in bed 12", "HR (Bed 12) at 09:00 = 110"),
        (BEDS, "bed 4 pulse at 12:00", "HR (Bed 4) at 12:00 = 72"),
        (BEDS, "HR at Bed 12", "HR (Bed 12): 09:00 = 110; 12:00 = 112"),
        (DAYS, "HR on 4 June at 09:00", "HR at 4 June 09:00 = 110"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_it_is_given_plainly(page, argument, expected):
    result = asker(page)(argument)
    assert (result.text, result.doubt) == (expected, None)


@pytest.mark.parametrize(
    ("page", "argument", "values"),
    [
        (BEDS, "HR at 12:00", ["72", "112"]),
        (BEDS, "HR", ["70", "72", "110", "112"]),
        (DAYS, "HR at 09:00", ["70", "110"]),
        (DAYS, "09:00", ["70", "110"]),
        (SECTIONS, "neutrophils", ["62", "4.1"]),
        (SECTIONS, "glucose", ["5.4", "Negative"]),
        (HANDOVER, "blood gas", ["7.31", "6.4", "7.36", "5.8"]),
        (INFUSIONS, "dobutamine at 06:00", ["5.0", "4"]),
        ("Bed 4\nWeight: 70 kg\nBed 5\nWeight: 91 kg", "Weight", ["70", "91"]),
        (
            "Time         08:00  10:00\nLying BP     130/80 128/78\nStanding BP  110/70 108/68",
            "BP at 08:00",
            ["130/80", "110/70"],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_an_ambiguous_request_lists_the_candidates(page, argument, values):
    result = asker(page)(argument)
    assert result.text.startswith("Several cells fit:") and result.doubt
    assert sorted(cell.text for cell in result.cells) == sorted(values)


def test_a_row_of_one_bed_names_the_other():
    result = asker(BEDS)("HR", "row")
    assert result.text.endswith("The page also has HR (Bed 12).") and result.doubt
    assert asker(BEDS)("bed 12 HR", "row").doubt is None


def test_a_row_of_rates_is_not_the_syringe():
    assert asker(INFUSIONS)("Noradrenaline", "row").text.startswith("x = Norad: first 6, last 9 ml/h")
    result = asker(HANDOVER)("vasopressin rate")
    assert result.doubt == NO_CELL and result.value is None


def test_one_end_of_two_ranges_is_in_doubt():
    assert "Several ranges" in asker(SECTIONS)("upper limit of Hb").doubt


def test_a_result_is_not_passed_off_as_another_times():
    assert asker(SECTIONS)("Sodium at 14:00").doubt == "The page does not say that Sodium is from 14:00."


def test_a_name_that_gave_no_cell_is_quoted_with_a_doubt():
    result = asker(INFUSIONS + "\n\n\n\n\nLactate rose to 4.2 overnight and was repeated")("lactate at 06:00")
    assert "4.2" in result.text and result.doubt == NO_CELL


def test_a_poorly_read_page_does_not_say_not_recorded():
    page = typed(DAYS + "RR      14       15       22       24")
    assert asker(page)("Temp").answers == ["not recorded"]
    page.cells[:3] = [cell.model_copy(update={"doubt": UNSURE}) for cell in page.cells[:3]]
    for tool in ("crop", "row"):
        result = asker(page)("Temp", tool)
        assert (result.text, result.doubt) == (
            "Temp was not found, but the page was poorly read.",
            POORLY_READ,
        )


@pytest.mark.parametrize("written", ["masked", BLOT, "refused", "<40"])
def test_no_statistic_skips_a_cell_in_silence(written):
    page = typed(f"Time   08:00   09:00     10:00   11:00\nHR     70      {written:10}80      {DASH}")
    if written == "masked":
        page.cells[1] = page.cells[1].model_copy(update={"text": "", "doubt": MASKED})
    ask = asker(page)
    summary, mean = ask("HR", "row"), ask("mean(x)", "calc")
    assert summary.text.endswith("Not read as a number: 09:00. Blank: 11:00.") and summary.doubt
    assert (mean.text, mean.answers) == ("= 75 (leaves out 09:00)", ["75"]) and mean.doubt
    assert ask("70 + 80", "calc").doubt is None
    assert "not recorded on" not in ask("HR from 09:00 to 09:00", "row").text


def test_a_footer_is_no_row():
    page = typed(
        "Time              13:00         14:00\nPulse             72            75\nFor use in teaching only."
    )
    assert page.labels == ["Pulse"]


def test_any_range_gives_its_ends():
    rng = Random(0)
    for _ in range(300):
        low, high = sorted(round(rng.uniform(-5, 500), rng.randrange(3)) for _ in range(2))
        between = rng.choice(("{}-{}", "{} - {}", "({} – {})", "{} to {} mmol/L"))
        assert bounds_in(between.format(low, high)) == [(str(low), str(high))]
        assert bounds_in(rng.choice(("<{}", "≤ {}", "Up to {}", "less than {}")).format(high)) == [
            ("", str(high))
        ]
        assert bounds_in(rng.choice((">{}", ">= {}", "above {}")).format(low)) == [(str(low), "")]


@pytest.mark.parametrize(
    "gases",
    [
        "Time    pH      pCO2    Lactate\n05:40   7.31    6.4     2.1\n09:10   7.36    5.8     1.4",
        "ABG 05:40 pH: 7.31, pCO2: 6.4, Lactate: 2.1\nABG 09:10 pH: 7.36, pCO2: 5.8, Lactate: 1.4",
    ],
    ids=["table", "lines"],
)
def test_gases_close_under_a_chart_are_their_own(gases):
    ask = asker(
        f"Time    06:00   08:00   10:00\nHR      88      92      97\nRR      18      20      22\n{gases}"
    )
    assert [ask(call).value for call in ("pH on the last gas", "lactate at 05:40", "HR at last")] == [
        7.36,
        2.1,
        97,
    ]
