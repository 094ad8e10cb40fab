"""Fluid charts, glucose diaries and flowsheets in their commonest layouts."""

import pytest

from tests.tools.page.test_ward_pages import call

FLUIDS = """
Weight: 50 kg        Fluid restriction: 1500 mL/day

Time     Oral (mL)    IV drugs (mL)    Urine (mL)    Running balance (mL)
08:00    200          50               150           100
10:00    150          100              450           -100
12:00    250          50               350           -150

Furosemide 40 mg IV given at 08:30.
"""
BAGS = """
Time                    06:00    10:00    14:00
INTAKE (mL)
{:<24}400      500      300
PRBC                    0        280      0
Tube feed               50       50       100
Total intake            450      830      400
OUTPUT (mL)
Urine                   120      90       160
NG aspirate             150      100      50
"""
DIARY = """
Blood Glucose Chart

Target range: 6-10 mmol/L

Date          Before breakfast    Before lunch    Bedtime
03/08/2026    11.2                14.6            13.5
04/08/2026    9.8                 17.9            8.4
05/08/2026    3.6                 8.1             7.9
"""
FLOWSHEET = """
Targets: UO > 30 mL/h

Parameter        Target      20:00          22:00          00:00
BP (MAP)         MAP > 70    124/68 (87)    96/52 (67)     100/54 (69)
HR               60-100      88             92             105
Urine (mL/h)                 70             25             35

MgSO4 2 g was given for the ectopics. Started on ceftriaxone today.
"""
DAYS = """
Date        14/05    14/05    15/05    15/05
Time        10:00    22:00    02:00    10:00
Temp        37.1     38.9     38.2     36.9
Air / 02    Air      2L       4L       Air
SpO2        96       91       94       97
"""
RECOVERY = """
Time     Temp    Pulse    BP        RR    02 (L/min)    PCA total (mg)
13:00    36.2    78       134/82    14    4             0
14:00    36.6    116      122/76    16    2             9
15:00    36.9    104      108/66    18    2             14

PCA: morphine 1 mg/mL, bolus 1 mg, lockout 5 min.
"""


@pytest.mark.parametrize(
    ("page", "asked", "value"),
    [
        (FLUIDS, "sum(fluid in)", 800),
        (FLUIDS, "sum(running balance / weight)", -3),
        (FLUIDS, "sum(running balance) / weight", -3),
        (FLUIDS.replace("balance (mL)", "balance"), "sum(running balance) to L", -0.15),
        (FLUIDS, "balance at 10:00", -100),
        (FLUIDS, "fluid restriction - sum(fluid in)", 700),
        (BAGS.format("DNS"), "sum(blood)", 280),
        (BAGS.format("DNS"), "sum(NG feed)", 200),
        (BAGS.format("DNS"), "sum(nasogastric output)", 300),
        (BAGS.format("Ringer lactate"), "sum(RL)", 1200),
        (DIARY, "max(BG)", 17.9),
        (DIARY, "last(glucose)", 7.9),
        (DIARY, "min(glucose on 4 August)", 8.4),
        (DIARY, "max(fasting glucose)", 11.2),
        (DIARY, "count(glucose > target)", 4),
        (FLOWSHEET, "count(MAP < target)", 2),
        (FLOWSHEET, "count(urine < target)", 1),
        (FLOWSHEET, "magnesium dose", 2),
        (DAYS, "max(temperature on 15 May)", 38.2),
        (RECOVERY, "max(pulse)", 116),
        (RECOVERY, "sum(PCA)", 14),
    ],
)
def test_a_sum_is_right(page, asked, value):
    result = call("calc", asked, page)
    assert (result.value, result.doubt) == (pytest.approx(value), None), result.text


@pytest.mark.parametrize("bag", ["Ringer lactate", "Sodium chloride 0.9%", "5% glucose", "Albumin 4.5%"])
def test_a_bag_named_like_a_test_is_intake(bag):
    result = call("calc", "sum(intake)", BAGS.format(bag))
    assert (result.value, result.doubt) == (1680, None)


def test_a_written_total_shows_that_a_row_is_missed():
    assert "a row may be missed" in call("calc", "sum(intake)", BAGS.format("Phosphate")).doubt


def test_meals_are_not_pooled_for_a_kind_that_the_diary_lacks():
    assert not call("calc", "mean(post-meal glucose)", DIARY).ok


@pytest.mark.parametrize(("asked", "said"), [("magnesium", "MgSO4"), ("antibiotic", "ceftriaxone")])
def test_a_note_may_name_a_drug_otherwise(asked, said):
    assert said in call("crop", asked, FLOWSHEET).text


def test_oxygen_read_with_a_zero_is_no_saturation():
    assert "4" in call("crop", "oxygen at 02:00", DAYS).text.replace("94", "")
