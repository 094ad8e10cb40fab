from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tool_cases import QUICK, call, cases, jumbles
from tools.tool import Context

FRIDAY = Context(today=date(2026, 3, 6))


@pytest.mark.parametrize("case", cases("dates"))
def test_recorded_kinds(case):
    result = call("date_diff", case["arg"])
    assert result.value == (None if isinstance(case["expect"], dict) else case["expect"])
    assert case.get("mention", "") in result.text


@pytest.mark.parametrize(
    ("argument", "days"),
    [
        ("from '2024/02/28' until '2024.03.01'", 2),
        ("[2026-01-01] - [2026-02-01]", 31),
        ("2026-01-01 2026-01-03", 2),
        ("d2=2026-01-09, d1=2026-01-01", 8),
        ("end=2026-01-09, start=2026-01-01", 8),
        ("20260101, 20260105", 4),
        ("2026-06-01T23:30:00Z, 2026-06-02T00:30:00Z", 1),
        ("Monday, 2nd of March 2026 and Sept. 1st, 2026", 183),
        ("4 Mar 2026, today", 2),
        ("03/25/2026, 04/14/2026", 20),
        ("28.02.2026, 05.03.2026", 5),
        ("05/05/2026, 2026-05-06", 1),
    ],
)
def test_further_samples(argument, days):
    assert call("date_diff", argument, FRIDAY).value == days


@pytest.mark.parametrize(
    ("argument", "why"),
    [
        ("05/06/2026, 07/08/2026", "ambiguous"),
        ("25/03/2026, 04/14/2026", "ambiguous"),
        ("31/04/2026, 2026-05-01", "not a date"),
        ("2026-13-01, 2026-05-01", "not a date"),
        ("2026-01-01 25:00, 2026-05-01 10:00", "not a time"),
        ("25/03/26, 14/04/26", "full year"),
        ("March 4, April 3", "full year"),
        ("March 2026, April 2026", "a day"),
        ("2026-01-01", "two dates"),
    ],
)
def test_nothing_is_guessed(argument, why):
    result = call("date_diff", argument)
    assert not result.ok
    assert why in result.text


def test_times_add_the_hours():
    result = call("date_diff", "2026-06-01 11:30 pm, 2026-06-02 01:00")
    assert result.text == "2026-06-01 to 2026-06-02 = 1 day (1.5 hours)"


def test_today_is_the_day_of_the_run():
    assert call("today", "", FRIDAY).text == "Today = 2026-03-06 (Friday)"


@QUICK
@given(*[st.dates(date(1000, 1, 1))] * 2, st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y"]))
def test_agrees_with_the_calendar(start, end, form):
    assert call("date_diff", f"{start:{form}}, {end:{form}}").value == (end - start).days


@QUICK
@given(jumbles("2026", "0000", "13", "02", "2026-01-31", "3/4/2026", "may", "today", ", ", "99:99", *"-/. T"))
def test_any_text_is_days_or_a_refusal(argument):
    result = call("date_diff", argument)
    assert result.ok == isinstance(result.value, int)
