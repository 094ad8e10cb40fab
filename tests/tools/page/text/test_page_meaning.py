"""Times, signs, units and labels, as people write and say them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.page.content import Cell, Page
from tools.page.lookup.labels import named_in, rank_labels
from tools.page.lookup.trend import trend_of
from tools.page.text import meaning
from tools.page.text.signs import inputs_of, sign_of
from tools.page.text.times import column_at, time_of, times_in
from tools.page.text.units import split_label, split_value


def page_of(*labels):
    return Page(cells=[Cell(label=label, text="1", box=(0, 0, 1, 1)) for label in labels])


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("the pulse at 2 pm", ["14:00"]),
        ("from noon to midnight", ["12:00", "00:00"]),
        ("12 am or 12:30 p.m.", ["00:00", "12:30"]),
        ("1400 hours and 14h00", ["14:00", "14:00"]),
        ("eight in the morning, ten at night", ["08:00", "22:00"]),
        ("6 o'clock", ["06:00"]),
        ("half past two in the afternoon", ["14:30"]),
        ("between 0800 and 1200?", ["08:00", "12:00"]),
        ("at 8.00 and 14.00", ["08:00", "14:00"]),
        ("between 2 and 4 pm", ["14:00", "16:00"]),
        ("47,500 INR at 7.25% for 9 years", []),
        ("from 1200 mL to 1500 mL over the last 24h", []),
    ],
)
def test_times_in_free_text(text, times):
    assert [mention.time for mention in times_in(text)] == times


@pytest.mark.parametrize("heading", ["08:00", "0800", "8am", "8 AM", "08h", "08h00", "8.00", "8:00 a.m."])
def test_a_heading_in_any_spelling(heading):
    assert time_of(heading) == "08:00"
    assert column_at(["06:00", heading], "08:00") == heading


def test_columns_by_date_and_by_half_day():
    assert column_at(["02 Mar", "03 Mar"], "3rd March") == "03 Mar"
    assert column_at(["02/03 08:00", "03/03 08:00"], "03/03 08:00") == "03/03 08:00"
    assert column_at(["12:00", "14:00"], "2 o'clock") == "14:00"
    assert column_at(["12:00", "14:00"], "02:00") is None


@pytest.mark.parametrize(
    ("label", "value", "sign"),
    [
        ("P", "", "hr"),
        ("B/P", "", "bp"),
        ("BP sys", "", "sbp"),
        ("RR", "18", "rr"),
        ("RR", "120/80", "bp"),
        ("Sp02", "", "spo2"),
        ("SpO₂", "", "spo2"),
        ("02 sat", "", "spo2"),
        ("Temperatue", "", "temp"),
        ("Admission weight", "", "weight"),
        ("Pulse pressure", "", "pulse_pressure"),
        ("Target SpO2", "", None),
        ("Cashier", "", None),
    ],
)
def test_sign_of(label, value, sign):
    assert sign_of(label, value) == sign


def test_inputs_of_derived_measures():
    assert inputs_of("What is the body mass index?") == ["weight", "height"]
    assert inputs_of("shock index and MAP") == ["hr", "bp"]
    assert inputs_of("the pulse") == []


@pytest.mark.parametrize(
    ("labels", "question", "named"),
    [
        (["P", "Resps"], "Respiratory rate, then heart rate?", ["Resps", "P"]),
        (["NIBP", "CBG"], "What was the blood pressure?", ["NIBP"]),
        (["NIBP"], "the top number of the blood pressure", ["NIBP"]),
        (["Sys", "Dia"], "systolic blood pressure", ["Sys"]),
        (["Sys", "Dia"], "blood pressure", ["Sys", "Dia"]),
        (["Ht", "Wt", "Patient"], "How heavy and how tall is the patient?", ["Wt", "Ht"]),
        (["Adm. wt", "Current wt"], "What does she weigh?", ["Current wt"]),
        (["Adm. wt", "Current wt"], "weight on admission and weight now", ["Adm. wt", "Current wt"]),
        (["HR", "BP"], "What is the pulse pressure, and the BMI?", []),
        (["Drain", "T"], "Why didn't the drain empty?", ["Drain"]),
    ],
)
def test_named_in(labels, question, named):
    assert [mention.label for mention in named_in(page_of(*labels), question)] == named


def test_a_sign_that_the_page_lacks_keeps_the_questions_words():
    (mention,) = named_in(page_of("BP"), "What was the blood sugar?")
    assert (mention.label, mention.on_page) == ("blood sugar", False)


def test_ranking_works_without_the_embedding_model(monkeypatch):
    monkeypatch.setattr(meaning, "_model", lambda: None)
    page = page_of("Bed", "Sats")
    assert meaning.similarities("heart rate", ["Rate, heart"]) == [1]
    assert rank_labels(page, "oxygen saturation")[0][0] == "Sats"


@pytest.mark.model
def test_ranking_by_meaning():
    assert rank_labels(page_of("Bed", "Occupation", "Phone"), "What job does he do?")[0][0] == "Occupation"


def test_units_are_parted_from_labels_and_values():
    assert split_label("Temp (°C):") == ("Temp", "°C")
    assert split_label("Resp rate /min") == ("Resp rate", "/min")
    assert split_label("Sp02 %") == ("SpO2", "%")
    assert split_label("Pain (0-10)") == ("Pain", "")
    assert split_value("37,5 C") == ("37.5", "°C")
    assert split_value("198 Ib") == ("198", "lb")
    assert split_value("RM 1,048.00") == ("1,048.00", "RM")
    assert split_value("5 ft 10 in") == ("5 ft 10 in", "")


@pytest.mark.parametrize(
    ("values", "sign", "trend"),
    [
        ([76, 82, 91, 104], "hr", "rising"),
        ([76, 78, 75, 77], "hr", "stable"),
        ([70, 120, 118, 72], "hr", "fluctuating"),
        ([98, 97, 95, 94], "spo2", "falling"),
        ([36.7, 37.1, 37.6], "temp", "rising"),
        ([98.2, 98.6, 98.8], "temp", "stable"),
        ([5, 5], None, "stable"),
    ],
)
def test_trend(values, sign, trend):
    assert trend_of(values, sign) == trend


PIECES = [
    "at ",
    "12",
    "08",
    ":",
    "00",
    "h",
    " pm",
    "noon",
    ".",
    " ",
    "bp",
    "weight",
    "(",
    "²",
    "٣",
    "İ",
    "ſ",
    "ix",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.one_of(st.text(max_size=30), st.lists(st.sampled_from(PIECES), max_size=10).map("".join)))
def test_mentions_lie_within_any_text_and_times_are_real(text):
    for start, end, time in times_in(text):
        assert 0 <= start < end <= len(text)
        assert int(time[:2]) < 24 and int(time[3:]) < 60
    assert all(0 <= m.start < m.end <= len(text) for m in named_in(page_of("BP", "Wt"), text))
    assert column_at(["08:00"], text) in ("08:00", None)
