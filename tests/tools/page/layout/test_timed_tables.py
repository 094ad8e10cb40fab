"""Flowsheets, observation charts and fluid charts, as different hospitals lay them out."""

import re

import pytest
from PIL import Image

from teach.pages.typed import typed
from tools.page.box import Box
from tools.page.layout.assemble import lay_out
from tools.page.layout.values import label_of
from tools.page.ocr.tokens import LINE, Rect, Rules, Token
from tools.page.stages import Unread
from tools.tool import Context
from tools.toolbox import get_tool

PAPER = Image.new("RGB", (400, 400), "white")


def call(action, page):
    tool, argument = action[:-1].split("[", 1)
    return get_tool(tool)(argument, Context(image=PAPER, read_page=lambda: page))


def ruled(text):
    """A typed page on which each | is a piece of an upright rule."""
    tokens, upright = [], []
    for number, line in enumerate(text.splitlines()):
        for word in re.finditer(r"\||[^\s|]+", line):
            rect = Rect(word.start() * 13, number * 40, word.end() * 13, number * 40 + LINE)
            if word[0] != "|":
                tokens.append(Token(word[0], rect))
            elif above := [r for r in upright if r.left == rect.left and r.bottom == rect.top - 10]:
                upright[upright.index(above[0])] = above[0]._replace(bottom=rect.bottom)
            else:
                upright.append(rect)
    source = Unread([], rules=Rules(upright))
    return lay_out(tokens, lambda rect: Box(*(edge / 4000 for edge in rect)), source=source)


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
SPANS = """
Hour          Oral (cc)     Urine (cc)
0700-0800     100           40
0800-0900     50            60
0900-1000     20            80
8 hr total    170           180
"""
GASES = """
Date      Time      pH            Lactate
                                  mmol/L
Normal              7.35-7.45     <2.0
11/05     06:00     7.21          4.0
12/05     06:30     7.30          2.0
13/05     07:00     7.38          1.0
"""
GROUPS = """
          Hour                     07     08     09     10
GCS       Eyes                     4      4      3      3
          Total                    15     15     13     12
Drugs     Fentanyl (mL/h)          4      4      3      2
          Propofol (mL/h)          9      8      7      6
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
NUMBERED = """
No.    Time     HR     RR
1      06:00    80     12
2      07:00    84     14
3      08:00    88     16
"""
MEALS = """
Blood glucose chart (mmol/L)

Date       Before breakfast     Before lunch     Bedtime
3 Oct      6.1                  9.4              11.0
4 Oct      5.8                  12.2             10.1
5 Oct      7.0                  8.3              9.9
"""


@pytest.mark.parametrize(
    ("page", "action", "value"),
    [
        (FLOWSHEET, "calc[min(MAP)]", 58),
        (FLOWSHEET, "calc[max(systolic)]", 104),
        (FLOWSHEET, "crop[HR at last]", 124),
        (FLOWSHEET, "crop[respiratory rate at 10:00]", 22),
        (FLOWSHEET, "crop[PEEP at last]", 6),
        (FLOWSHEET, "calc[propofol at 11:00 to mg/kg/h]", 1.75),
        (FLOWSHEET, "calc[sum(fluid out)]", 130),
        (FLOWSHEET, "calc[sum(Robinson)]", 30),
        (SPANS, "crop[urine at 08:00]", 60),
        (SPANS, "calc[sum(urine from 07:00 to 09:00)]", 100),
        (SPANS, "calc[sum(fluid balance)]", -10),
        (GASES, "crop[pH on 12/05]", 7.3),
        (GASES, "calc[upper limit of pH]", 7.45),
        (GASES, "calc[count(lactate in the last 30 hours)]", 2),
        (GROUPS, "calc[min(GCS)]", 12),
        (GROUPS, "crop[propofol at 09:00]", 7),
        (TWO_TABLES, "calc[sum(fluid balance)]", -70),
        (MEALS, "crop[glucose before lunch on 4 Oct]", 12.2),
        (DIAL, "crop[HR at 13:00]", 88),
        (NUMBERED, "crop[HR at 07:00]", 84),
    ],
)
def test_a_chart_is_read_as_it_is_meant(page, action, value):
    result = call(action, typed(page))
    assert (result.value, result.doubt) == (pytest.approx(value), None), result.text


def test_ruled_boxes_say_which_headings_go_together():
    page = ruled("""
|         |              INTAKE              |      OUTPUT       |
| Time    | Oral    |      Intravenous       | Urine   | NG      |
|         | (ml)    | Fluid    | Amount (ml) | (ml)    | (ml)    |
| 08:00   | 100     | NS       | 200         | 150     | 20      |
| 10:00   | 50      | RL       | 200         | 100     | 30      |
""")
    assert call("calc[sum(IV)]", page).value == 400
    assert call("calc[sum(fluid balance)]", page).value == 250


def test_a_box_of_details_above_a_table_holds_no_titles():
    page = ruled("""
| Mary Jones        | Linnet ward       | Pneumonia         |
  Time    | 02:00     06:00   | 10:00     14:00   | 18:00
  HR      | 74        81      | 88        103     | 120
  RR      | 16        18      | 19        22      | 26
""")
    assert [cell.text for cell in page.row("HR")] == ["74", "81", "88", "103", "120"]
