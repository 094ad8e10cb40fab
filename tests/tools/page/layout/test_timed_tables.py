"""Flowsheets, observation charts and fluid charts, as different hospitals lay them out."""

import pytest
from PIL import Image

from teach.pages.typed import typed
from tools.page.layout.values import label_of
from tools.tool import Context
from tools.toolbox import get_tool

PAPER = Image.new("RGB", (400, 400), "white")


def call(action, page):
    tool, argument = action[:-1].split("[", 1)
    return get_tool(tool)(argument, Context(image=PAPER, read_page=lambda: page))


@pytest.mark.parametrize(
    ("heading", "label", "unit"),
    [
        ("Urine (mL in the hour)", "Urine", "mL"),
        ("Urine (catheter, mls)", "Urine (catheter)", "mL"),
        ("PUMPS (rates in mL/h)", "PUMPS", "mL/h"),
        ("Infusions - ml per hour", "Infusions", "ml/hour"),
        ("Propofol 1% (10 mg/mL)", "Propofol 1% (10 mg/mL)", ""),
        ("Actrapid 1 unit/mL", "Actrapid 1 unit/mL", ""),
        ("Norad (ml/hr) 4mg/50ml", "Norad 4mg/50ml", "ml/hr"),
        ("SpO2 % (scale 1)", "SpO2 (scale 1)", "%"),
        ("BP mm of Hg", "BP", "mmHg"),
        ("Heart rate (beats 1 min)", "Heart rate", "beats/min"),
        ("Paracetamol 500 mg (oral)", "Paracetamol 500 mg (oral)", ""),
        ("Lispro (units)", "Lispro", "units"),
        ("WBC (10^9/L)", "WBC", "10^9/L"),
    ],
)
def test_a_label_gives_up_its_unit_and_keeps_its_strength(heading, label, unit):
    assert label_of(heading) == (label, unit)


FLOWSHEET = """
Weight 80 kg      Day 4      27 Jan 2026
Time                       0800           0900           1000           1100           24 h
Art BP (MAP)               92/50 (61)     86/47 (58)     98/53 (69)     104/56 (70)
HR / Rhythm                112 ST         108 ST         131 AF         124 AF
VENTILATOR
Rate                       20             20             22             24
PS / PEEP                  12/8           12/8           10/5           10/6
PUMPS (rates in mL/h)
Propofol 1% (10 mg/mL)     18             18             16             14             66
OUTPUT (mL)
Robinson                   Nil            Nil            Nil            30             30
Urine                      10             20             30             40             100
"""
TWO_TABLES = """
Vitals                            0600     0800     1000     1200
HR                                88       90       92       94
RR                                18       19       20       21
Intake / Output (mL)              0600     0800     1000     1200
IVPB                              50       0        100      0
Urine                             40       50       60       70
"""
DIAL = """
Time     11     12     1      2
HR       80     84     88     92
RR       12     14     16     18
"""


@pytest.mark.parametrize(
    ("page", "action", "value"),
    [
        (FLOWSHEET, "crop[respiratory rate at 10:00]", 22),
        (FLOWSHEET, "calc[propofol at 11:00 to mg/kg/h]", 1.75),
        (FLOWSHEET, "calc[sum(Robinson)]", 30),
        (TWO_TABLES, "calc[sum(fluid balance)]", -70),
        (DIAL, "crop[HR at 13:00]", 88),
    ],
)
def test_a_chart_is_read_as_it_is_meant(page, action, value):
    result = call(action, typed(page))
    assert (result.value, result.doubt) == (pytest.approx(value), None), result.text
