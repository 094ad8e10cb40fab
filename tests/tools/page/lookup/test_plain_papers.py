"""The commonest layouts of a cumulative report, a drug chart, a form and a receipt, in the asker's words."""

import numpy as np
import pytest
from PIL import Image

from teach.pages.typed import typed
from tests.tools.pages import page_of, use
from tools.page.ocr.tokens import Rect, Token
from tools.page.plots.signs import banded_signs
from tools.page.stages import Unread

RESULTS = """
Test                 Range        Units      03/14/25 05:10     03/15/25 06:05
Sodium               136-145      mmol/L     138                141
Urea                 2.5-7.8      mmol/L     12H                9H
Glucose              4.0-7.8      mmol/L     6                  5
Lactate              0.5-2.0      mmol/L     4.8C               1.4
Alk. Phosphatase     30-110       U/L        104                98
"""
DRUGS = """
Drug                             Dose       Route    Frequency    Times           Prescriber
Metoprolol Hold if HR < 55       25 mg      PO       BD           08:00, 20:00    Dr Rao
Acetaminophen Max 3 g/day        650 mg     PO       QDS          06, 12, 18      Dr Rao
Ramipril (WITHHELD)              5 mg       PO       OD           08:00           Dr Lin
Atorvastatin                     40 mg      PO       Nocte        22:00           Dr Lin

Fluid                   Volume      Additive        Rate         Duration
Sodium chloride 0.9%    1000 mL     KCl 20 mmol     125 mL/h     8 hours

Notes: Metoprolol review is due on the ward round.
"""
FORM = """
Surname: Donnelly        First name: Claire
Last ate: 21:30          Next of kin: Mark Donnelly
ASA grade:   ☐    ☑ Ⅱ    ☐ Ⅲ    ☐ IV
"""
RECEIPT = """
GREENFIELD MARKET

Cashier:    Dana      Trans    #48213
WHOLE MILK    1 GAL            4.29
SOURDOUGH     BREAD            5.49
EGGS LARGE    12CT             3.99
TOTAL                          13.77
VISA ****4417                  13.77
"""
WEEK = page_of("Day | Mon | Tue | Wed\nAdults | 264 | 221 | 208\nChildren | 72 | 61 | 58")


@pytest.mark.parametrize(
    ("page", "call", "said"),
    [
        (RESULTS, "crop[lactate at first]", "4.8 mmol/L"),
        (RESULTS, "crop[ALP]", "at 03/15/25 06:05 = 98"),
        (RESULTS, "crop[osmolality at first]", "294 mOsm/kg (calculated"),
        (DRUGS, "crop[Tylenol max]", "Acetaminophen at Max = 3 g/day"),
        (DRUGS, "crop[metoprolol hold parameter]", "= Hold if HR < 55"),
        (DRUGS, "crop[metoprolol review]", "on the ward round"),
        (DRUGS, "crop[withheld drugs]", ": Ramipril"),
        (DRUGS, "crop[drugs due at 8 am]", ": Metoprolol. Stopped: Ramipril"),
        (DRUGS, "crop[drugs at noon]", ": Acetaminophen"),
        (DRUGS, "crop[who prescribed the statin]", "Dr Lin"),
        (DRUGS, "crop[saline rate]", "125 mL/h"),
        (FORM, "crop[patient name]", "Claire Donnelly"),
        (FORM, "calc[last ate + 6 h]", "03:30"),
        (FORM, "crop[ASA]", "= II"),
        (RECEIPT, "crop[store]", "GREENFIELD MARKET"),
        (RECEIPT, "crop[cashier]", "= Dana"),
        (RECEIPT, "crop[eggs]", "= 3.99"),
        (RECEIPT, "crop[card number]", "4417"),
        (WEEK, "crop[Tuesday]", "Children at Tue = 61"),
        (WEEK, "crop[adults on Wednesday]", "= 208"),
    ],
)
def test_the_page_answers(page, call, said):
    result = use(typed(page) if isinstance(page, str) else page, call)
    assert result.ok
    assert said in result.text
    assert not result.doubt


def test_a_sample_minutes_from_the_hour_is_given_in_doubt():
    result = use(typed(RESULTS), "crop[sodium at 6 am]")
    assert "141" in result.text
    assert result.doubt


def test_abnormal_results_are_left_to_review():
    assert "review[limits]" in use(typed(RESULTS), "crop[abnormal results]").text


def test_the_last_meal_is_not_the_time_of_the_page():
    assert "Time" not in typed(FORM).labels


def test_a_numeral_with_a_stroke_read_twice_is_not_the_next_grade():
    assert "III" not in use(typed(FORM.replace("Ⅱ", "ⅡI")), "crop[ASA]").text


def test_descending_reference_ranges_are_no_bands():
    lines = ["Test Range 06:00 12:00 18:00", "", "Hgb 13.5-17.5 11.2 9.8 8.9", "WBC 4.5-13.0 18.4 15.1 10.6"]
    rows = [
        [Token(text, Rect(150 * x, 40 * y, 150 * x + 80, 40 * y + 24)) for x, text in enumerate(line.split())]
        for y, line in enumerate(lines, 1)
    ]
    image, to_picture = Image.new("RGB", (800, 250), "white"), np.diag([1 / 800, 1 / 250, 1])
    assert banded_signs(Unread(list(filter(None, rows)), image, to_picture)) is None
