"""Order in time, repeated times, marks beside values, and oxygen as wards chart it."""

import pytest
from PIL import Image

from sample_images import FOLDER
from teach.pages.typed import typed
from tools.page.layout.headings import direction
from tools.page.read import read_page
from tools.page.upload import open_picture
from tools.tool import Context
from tools.toolbox import get_tool

PAPER = Image.new("RGB", (400, 400), "white")


def call(tool, argument, text):
    return get_tool(tool)(argument, Context(image=PAPER, read_page=lambda: typed(text)))


@pytest.mark.parametrize(
    ("times", "dates", "way"),
    [
        ("15:00,12:00,09:00", "", -1),
        ("06:00,02:00,22:00", "", -1),
        ("22:00,02:00,06:00", "", 1),
        ("12:00,08:00", "", -1),
        ("20:00,09:00", "", 1),
        ("08:00,20:00,08:00", "", 1),
        ("08:00,07:00,06:00", "1 May,2 May,3 May", 1),
        ("08:00,20:00,08:00", "15 May,14 May,14 May", -1),
        ("30 Dec,31 Dec,1 Jan", "", 1),
        ("02/03/2026,01/03/2026,28/02/2026", "", -1),
        ("03/02/2026,03/01/2026,02/28/2026", "", -1),
        ("2025-11-04,2026-01-03,2026-02-01", "", 1),
        ("Day 3,Day 2,Day 1", "", -1),
        ("Sun,Mon", "", 1),
    ],
)
def test_which_end_is_the_newest(times, dates, way):
    names = times.split(",")
    assert direction(names, dates.split(",") if dates else [""] * len(names)) == way


@pytest.mark.parametrize(
    "page",
    [
        "Time    15:00    12:00    09:00\nHR      132      108      88\nRR      26       22       18",
        "Time      HR      RR\n15:00     132     26\n12:00     108     22\n09:00     88      18",
        "Date and time         HR      RR\n03-Mar-2026,15:00     132     26\n"
        "03-Mar-2026, 12:00    108     22\n03-Mar-2026, 09:00    88      18",
    ],
)
def test_newest_first_reads_as_oldest_first_does(page):
    assert call("crop", "HR at last", page).value == 132
    assert call("crop", "HR at 12:00", page).value == 108
    assert "trend rising" in call("row", "HR", page).text
    assert call("news2", "last", page).value == 6


TWO_DAYS = """
Date    14 May    14 May    15 May    15 May
Time    06:00     09:00     06:00     09:00
HR      69        98        105       136
RR      19        15        24        26
"""


def test_a_time_on_two_days_lists_both():
    both = call("crop", "HR at 09:00", TWO_DAYS)
    assert both.text == "Several cells fit: HR at 14 May 09:00 = 98; HR at 15 May 09:00 = 136"
    assert (both.value, both.doubt) == (None, "Several cells fit the request.")
    assert "14 May 09:00, 15 May 09:00" in call("news2", "09:00", TWO_DAYS).text
    one = call("crop", "HR at 15 May 09:00", TWO_DAYS)
    assert (one.value, one.doubt) == (136, None)


@pytest.mark.parametrize(("asked", "value"), [("09:00", None), ("09:00 day 1", 98), ("09:00 (day 2)", 136)])
def test_without_dates_the_days_are_counted(asked, value):
    assert call("crop", f"HR at {asked}", TWO_DAYS.split("\n", 2)[2]).value == value


def test_statistics_take_in_signs_and_arrows_and_name_what_they_skip():
    page = """
    Time       06:00    09:00    12:00    15:00
    Balance    +250     -120     +90      -340
    SpO2       97       91↓      off      96
    """
    assert "lowest -340 at 15:00, highest 250 at 06:00" in call("row", "Balance", page).text
    saturation = call("row", "SpO2", page).text
    assert "lowest 91↓ at 09:00" in saturation
    assert "Not read as a number: 12:00." in saturation


@pytest.mark.parametrize(("label", "asked"), [("Kalium", "potassium"), ("Hämoglobin", "Hb"), ("Sodio", "Na")])
def test_lab_names_in_other_languages(label, asked):
    assert call("crop", asked, f"Harnstoff: 7,1\n{label}: 5,3").value == 5.3


def chart(label, first, second):
    rows = [("Time", "06:00", "09:00"), ("RR", "22", "22"), ("SpO2", "95", "95"), (label, first, second)]
    return "\n".join("{:18}{:10}{}".format(*row) for row in rows)


@pytest.mark.parametrize("code", ["N", "N2", "SM", "V28", "V60", "RM", "TM", "CP", "H28", "NIV", "OTH", "2L"])
def test_every_device_scores_two(code):
    page = chart("Oxygen", "A", code)
    assert [call("news2", time, page).value for time in ("06:00", "09:00")] == [3, 5]


@pytest.mark.parametrize(
    ("label", "other", "score"), [("Oxygen", "Y", 3), ("O2 device", "N", 5), ("Air or oxygen", "N", 5)]
)
def test_n_is_read_from_its_row(label, other, score):
    assert call("news2", "09:00", chart(label, other, "N")).value == score


def test_n_with_nothing_to_tell_by_is_asked_about():
    assert "nasal cannula, or no?" in call("news2", "09:00", chart("Oxygen", "N", "N")).text
    refusal = call("news2", "rr=22, spo2=95, oxygen=N", "")
    assert not refusal.ok
    assert "nasal cannula" in refusal.text


@pytest.mark.parametrize(("air", "oxygen"), [("21", "28"), ("0.21", "0.35")])
def test_fio2_stands_in_for_oxygen(air, oxygen):
    assert [call("news2", time, chart("FiO2", air, oxygen)).value for time in ("06:00", "09:00")] == [3, 5]


def test_the_flowsheets_fio2_counts():
    image = open_picture(FOLDER / "flowsheet.png")
    context = Context(image=image, read_page=lambda: read_page(image))
    assert [get_tool("news2")(time, context).value for time in ("16:00", "17:00", "18:00")] == [7, 8, 7]


def test_codes_in_the_row_outweigh_a_question_mark_in_its_label():
    assert call("news2", "09:00", chart("Air or O2?", "A", "N")).value == 5


@pytest.mark.parametrize("rate", ["28 H", "28 (H)", "▲ 28", "28↑", "7 L"])
def test_a_flagged_value_is_scored_and_counted(rate):
    page = f"Time     06:00     09:00\nRR       16        {rate}\nSpO2     97        97"
    assert call("news2", "09:00", page).value == 3
    assert "Not read" not in call("row", "RR", page).text


@pytest.mark.parametrize("printed", ["{}/05/2026", "05/{}/26", "2026-05-{}", "{}.05.2026", "{}-May"])
@pytest.mark.parametrize("asked", ["15 May", "May 15th", "15/5", "2026-05-15"])
def test_a_day_is_found_however_either_side_spells_it(printed, asked):
    dates = "".join(f"{printed.format(day):14}" for day in (14, 15))
    page = (
        f"Date    {dates}\nTime    09:00         09:00\nHR      98            136\nRR      15            26"
    )
    assert call("crop", f"HR at {asked} 09:00", page).value == 136


def test_dates_under_the_times_set_their_order():
    page = "Time    06:00    06:00    06:00\nDate    14/05    13/05    12/05\nHR      64       81       103"
    assert call("crop", "HR at last", page).value == 64
    assert call("crop", "HR at 13 May", page).value == 81


def test_a_lab_table_beside_a_chart_is_its_own():
    page = """
    Time    08:00    12:00        Test      Result    Unit
    HR      64       81           Sodium    133       mmol/L
    RR      14       19           Urea      9.1       mmol/L
    """
    assert [call("crop", asked, page).value for asked in ("HR at 12:00", "Urea")] == [81, 9.1]


def test_half_a_pressure_among_whole_ones_is_in_doubt():
    page = "Time    06:00     09:00     12:00\nBP      131/77    70        118/64"
    assert call("crop", "BP at 09:00", page).doubt == "It is only part of a pressure."


@pytest.mark.parametrize("written", ["37.937.3", "37.9-37.3"])
def test_two_temperatures_run_together_are_in_doubt(written):
    page = f"Time    06:00     09:00        12:00\nTemp    36.8      {written}    37.0"
    assert call("crop", "Temp at 09:00", page).doubt == "Two values stand in its place."
