"""Running totals, ventilator rates, and the short labels of dialysis, cardiac and labour charts."""

import pytest
from PIL import Image

from teach.pages.typed import typed
from tools.page.ocr.marks import _POWER_OF_TEN
from tools.tool import Context
from tools.toolbox import get_tool

PAPER = Image.new("RGB", (400, 400), "white")
VITALS = ["HR|92|90|96|99", "BP|128/70|122/68|104/56|118/66"]
FLOWS = ["Oral (mL)|150|300|100|200", "Urine (mL)|240|50|300|100"]


def ask(request, *rows, note=""):
    lines = [row.split("|") for row in ("Time|08:00|09:00|10:00|11:00", *rows)]
    text = "\n".join(f"{label:30}" + "".join(f"{cell:14}" for cell in cells) for label, *cells in lines)
    tool, _, argument = request[:-1].partition("[")
    return get_tool(tool)(argument, Context(image=PAPER, read_page=lambda: typed(f"{text}\n\n\n{note}")))


@pytest.mark.parametrize(
    ("row", "asked", "total"),
    [
        ("Balance|-90|+160|-40|+60", "balance", 60),
        ("Balance|-90|+250|-200|+100", "balance", 60),
        ("Balance|-90|+160|-40|+60", "balance after 09:00", -100),
        ("Balance|+410|+660|+460|+560", "balance after 08:00", 150),
        ("Cumulative net (mL)|-90|+160|-40|+60", "cumulative net", 60),
        ("Running total in|150|450|550|750", "running total in", 750),
        ("UF removed (mL)|0|325|975|1625", "UF removed", 1625),
        ("UF removed (mL)|100|100|150|100", "UF removed", 450),
        ("CRRT net UF (mL)|10|10|20|10", "fluid balance", 10),
        ("Hourly intake|150|300|100|200", "intake", 750),
        ("Hourly output|30|20|25|30", "output", 795),
        ("Cum. urine|240|290|590|690", "output", 690),
        ("Total dose (mg)|0|8|12|14", "total dose", 14),
        ("ICD (mL)|20|30|15|10", "chest drain", 75),
        ("Feeds (mL)|8|NPO|NPO|5", "feeds", 13),
    ],
)
def test_what_flowed_is_counted_once(row, asked, total):
    result = ask(f"calc[sum({asked})]", *FLOWS, row)
    assert (result.value, result.doubt) == (total, None)


@pytest.mark.parametrize(
    ("row", "asked", "value"),
    [
        ("VP (mmHg)|110|150|155|140", "venous pressure", 155),
        ("AP (mmHg)|-120|-170|-180|-160", "arterial pressure", -180),
        ("TMP|60|75|80|85", "transmembrane pressure", 80),
        ("UF rate (mL/h)|650|650|300|500", "ultrafiltration rate", 300),
        ("Abd. girth (cm)|24|24|25|26", "abdominal girth", 25),
        ("FHR|142|138|146|158", "fetal heart rate", 146),
        ("PAP S/D|44/22|46/24|52/28|50/26", "PA diastolic", 28),
        ("CO / Cl|4.4/2.1|4.2/2.0|3.4/1.6|3.8/1.8", "cardiac index", 1.6),
        ("Rate set / total|16/18|16/20|20/22|-/21", "set rate", 20),
        ("Rate (set/total)|16/18|16/20|20/22|18/21", "total rate", 22),
        ("ICP / CPP|12/60|15/52|22/35|18/52", "cerebral perfusion pressure", 35),
        ("Apex beat|84 reg|92 reg|118 irreg|110 irreg", "apex beat", 118),
        ("Void (mL)|250|100|300|200", "urine output", 300),
        ("Temp (°F)|98.9 (O)|99.4 (O)|101.8 (Ax)|99.2 (O)", "temperature", 101.8),
        ("SpO2 / O2|96% RA|94% RA|90% 2L NC|94% 2L NC", "saturation", 90),
    ],
)
def test_a_row_is_found_by_its_full_name(row, asked, value):
    result = ask(f"calc[{asked} at 10:00]", *VITALS, row)
    assert (result.value, result.doubt) == (value, None)


@pytest.mark.parametrize("asked", ["wedge pressure", "fetal heart rate", "PA systolic", "arterial pH"])
def test_a_like_name_is_not_given_another_row(asked):
    assert not ask(f"calc[{asked} at 10:00]", *VITALS, "AP (mmHg)|-120|-170|-180|-160").ok


@pytest.mark.parametrize("asked", ["set rate", "ventilator rate", "respiratory rate"])
def test_a_ventilators_only_rate_has_all_its_names(asked):
    assert ask(f"crop[{asked} at 10:00]", "Rate|20|20|22|24", "PEEP|8|8|10|10").value == 22


def test_a_limit_in_an_instruction_is_no_reading():
    note = "Call MD for: Temp > 101.5, HR > 120, SBP < 90, SpO2 < 92%"
    assert ask("calc[MAP at 10:00]", *VITALS, note=note).value == 72


def test_a_chart_goes_on_under_a_title_with_a_colon():
    rows = *VITALS, "Drips: dose (rate)", "Levo mcg/min (mL/h)|4 (7.5)|8 (15)|12 (22.5)|8 (15)"
    assert [ask(f"crop[Levo ({unit}) at 10:00]", *rows).value for unit in ("mcg/min", "mL/h")] == [12, 22.5]


def test_a_word_that_two_rows_share_names_neither():
    rows = "Total demands|4|11|17|20", "Good demands|3|8|12|14"
    assert "Several rows fit" in ask("calc[max(demands)]", *rows).text
    assert ask("calc[max(good demands)]", *rows).value == 14


def test_a_pressure_holds_no_power_of_ten():
    assert not _POWER_OF_TEN.fullmatch("104/56")
    assert all(map(_POWER_OF_TEN.fullmatch, ["x109/L", "109/1", "106/uL"]))
