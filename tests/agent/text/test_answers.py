import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.run import Run, Trace
from agent.text.answers import agreement, normalise, parts_of, yes_or_no
from agent.text.numbers import numbers_in


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("128/82 mmHg", [128, 82]),
        ("47,500 and 1,23,456.50 and 1.234,5 and 12\u202f000", [47500, 123456.5, 1234.5, 12000]),
        ("38,1 °C; 76, 82,91,95", [38.1, 76, 82, 91, 95]),
        ("-1.2, then 104-76, then 12-20 and .5", [-1.2, 104, 76, 12, 20, 0.5]),
        ("SpO2 94%, NEWS2 3, HbA1c 48, 29 kg/m2 or kg/m^2, vitamin B12", [94, 3, 48, 29]),
        ("at 14:00, 2 pm, 0800, 06h30, at 1400 and 1400 mL", [1400]),
        ("2025-03-04, 04/03/25, 4 March 2025, March 4 and 91 may be high", [91]),
        ("1. Pulse 91\n2. Total RM12.30", [91, 12.3]),
    ],
)
def test_numbers_are_read_as_people_write_them(text, values):
    assert [number.value for number in numbers_in(text)] == values


@settings(derandomize=True, deadline=None)
@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from(["{:.2f}", "{:,.2f}"]))
def test_a_written_number_reads_back(value, form):
    [number] = numbers_in(f"It is {form.format(value)} in all.")
    assert number.value == float(value) and number.text == form.format(value)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("0123456789.,:/- am→\n") | st.text())
def test_every_span_points_at_its_text(text):
    assert all(text[slice(*number.span)] == number.text for number in numbers_in(text))
    assert all(text.startswith(part.answer, part.start) for part in parts_of(text, ""))
    assert normalise(text) == normalise(text + " ") or "→" in text or "\n" in text


@pytest.mark.parametrize(
    "same",
    [
        ("91", "91 bpm", "The HR at 12:00 was **91.0**.", "It rose to 91"),
        ("89,180 INR", "₹89180"),
        ("-5", "It fell by 5 bpm"),
        ("rising", "It is going up.", "Increasing"),
        ("not recorded", "It isn't recorded.", "There is no reading at 10:00"),
        ("Helsinki", "The answer is helsinki."),
        ("Yes.", "yes, escalate"),
    ],
)
def test_phrasing_does_not_matter(same):
    assert len(set(map(normalise, same))) == 1


def test_different_claims_stay_apart():
    claims = ["29.0", "29.1", "128/82", "82/128", "yes", "no", "rising", "not rising", "at 08:00", "at 10:00"]
    assert len(set(map(normalise, claims))) == len(claims)


def test_only_a_line_for_each_part_makes_parts():
    assert [part.answer for part in parts_of("BMI? → 29\nPulse? → 76 → 104", "")] == ["29", "76 → 104"]
    assert len(parts_of("Pulse 76 → 104\nBP 128/82 → 156/95", "How are they?")) == 1


def test_agreement_groups_those_that_answered_and_sets_the_questions_words_aside():
    answers = {"direct": "29.1", "cot": "For 178 cm and 92 kg it is 29.0", "act": None, "react": "29"}
    traces = {name: Trace(answer=answer) for name, answer in answers.items()}
    assert agreement(Run(question="BMI of 178 cm, 92 kg?", model="m", traces=traces)) == [
        ["cot", "react"],
        ["direct"],
    ]


def test_a_name_that_starts_with_no_is_no_verdict():
    assert yes_or_no("No-shows: 12") == [] and yes_or_no("No - it fell") == ["no"]
