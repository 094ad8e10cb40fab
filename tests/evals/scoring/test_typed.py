import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evals.scoring.rules import is_correct
from evals.scoring.typed import mark_typed, typed_case
from tests.lesson_support import run_of
from tools.errors import InputError

QUESTION = "What is the BMI or pulse at 14:00?"


@pytest.mark.parametrize(
    ("typed", "right", "wrong"),
    [
        ("29", "29.04 (overweight)", "29.6"),
        ("29.0", "BMI 29", "29.1"),
        ("29,0", "29.0", "290"),
        ("BMI 29.0 (overweight)", "29.0", "overweight, 28.0"),
        (" 104 BPM ", "104 bpm at 14:00", "114 bpm"),
        ("93%", "93 % at 18:00", "94 %"),
        ("₹89,180", "89180.38 INR", "89181 INR"),
        ("0", "0 (low risk)", "1 (low risk)"),
        ("0.4 mcg/kg/min", "0.42", "0.5"),
        ("Rose by 28 bpm", "28", "Fell by 28 bpm"),
        ("fell by 5", "-5", "rose by 5"),
        ("128/82 mmHg", "BP 128 over 82", "128/84"),
        ("at 6 pm", "18:00", "06:00"),
        ("02/09/1954", "2 September 1954", "9 February 1954"),
        ("Yes, escalate", "Yes: it is above 100", "No"),
        ("It goes up, from 76 to 104", "Rising", "Stable"),
        ("Not charted", "Temp at 16:00 is not recorded.", "36.9 °C"),
        ("K 5.8", "5.8 mmol/L", "4.8 mmol/L"),
        ("K+ 6", "Potassium is 6 mmol/L", "5"),
        ("Osmolar gap 12.5", "12.5", "14"),
        ("NEWS 9", "9 (high risk)", "7 (high risk)"),
        ("High risk (9)", "9 (high risk)", "7 (high risk)"),
        ("109 - 81 = 28", "Rose by 28 bpm", "109"),
        ("Stage 3", "AKI stage 3", "3 mmol/L"),
        ("Type 2 diabetes", "type 2 diabetes mellitus", "2 mmol/L"),
        ("Finland; Helsinki", "Finland, and its capital is Helsinki", "Helsinki; Helsinki"),
        ("29.0; overweight;", "29.0; overweight", "30.5; overweight"),
    ],
)
def test_an_answer_as_people_type_it(typed, right, wrong):
    case = typed_case(QUESTION, typed)
    assert case.answer == typed.strip()
    assert (is_correct(right, case), is_correct(wrong, case)) == (True, False)


@pytest.mark.parametrize(("typed", "cause"), [("9" * 301, "301 characters"), ("a;" * 13, "13 parts")])
def test_an_answer_past_a_limit_is_refused(typed, cause):
    with pytest.raises(InputError, match=cause):
        typed_case(QUESTION, typed)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from([*"0159.,;:/-+ %*`²٣", "e", "no", "up", "pm", "\ud800"]), max_size=12).map(
        "".join
    )
)
def test_whatever_is_typed_marks_or_is_empty(typed):
    case = typed_case(QUESTION, typed)
    assert case is None or is_correct("purple", case) is False


def test_words_with_their_number_in_brackets_accept_either_but_no_other_number():
    run = run_of("What is the NEWS2?", "", "High risk", "9", "7, high risk", "Low risk")
    mark_typed(run, "High risk (9)")
    assert [trace.correct for trace in run.traces.values()] == [True, True, False, False]
