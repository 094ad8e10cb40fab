import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.run import Run, Trace
from evals.cases import EvalCase
from evals.scoring.numbers import readings
from evals.scoring.rules import is_correct, mark
from ui.samples import load_samples

SAMPLES = {sample.id: sample.case for sample in load_samples()}


def case(answer, question="What is it?", **fields):
    return EvalCase(id="case", question=question, answer=answer, **fields)


PULSE = case("104", "What was the pulse in bed 7 at 2 pm?")
FALL = case("-12", "How much did it change from 08:00 to 10:00?", magnitude=True, working=[88, 76])

# The case, answers that are right, and answers that are wrong.
RULES = {
    "one number": (
        PULSE,
        [
            "104",
            "104.",
            "**104** bpm",
            "104bpm",
            "In bed 7 at 14:00 it was 104/min.",
            "At 1400 hours: 104",
            "At 1400 the pulse was 104",
            "104 (normal is 60-100)",
            "1. 104",
        ],
        [
            "",
            None,
            "76 82 91 104",
            "76,82,91,104",
            "104 or 91",
            "104 (or 91)",
            "1104",
            "10.4",
            "104.5",
            "-104",
            "It was not 104.",
            "91 (104 earlier)",
            "100-104",
            "104/76",
            "Not recorded, but say 104",
            "7",
        ],
    ),
    "units": (
        SAMPLES["icu-bmi"],
        [
            "29",
            "29.04",
            "29,0",
            "29.0 kg/m2",
            "29.0 kg/m²",
            "92 / (1.78 × 1.78) = 29.0",
            "92/1.78² ≈ 29.04",
            "At 178 cm and 92 kg the BMI is 29.0 (overweight, 25–29.9).",
        ],
        ["29.1", "92", "178 cm, 92 kg", "28.0 or 29.0", "92 / 1.78 = 51.7"],
    ),
    "names with digits": (case("94"), ["SpO2 94%", "SpO₂ was 94 on O2", "The SaO2 is 94."], ["SpO2 95%"]),
    "a score": (
        SAMPLES["ward-news2"],
        ["NEWS2 is 9", "NEWS2: 9 (high)", "NEWS2 9", "nine"],
        ["NEWS2 is 2", "NEWS2"],
    ),
    "thousands": (
        SAMPLES["interest"],
        [
            "89180",
            "₹89,180.38",
            "89 180 INR",
            "89.180,38",
            "47,500 × 1.0725^9 = 89,180",
            "After 9 years: 89,180",
        ],
        ["89,135", "92,354", "89.18", "47,500"],
    ),
    "money": (
        case("9.00"),
        ["RM 9.00", "RM9.00", "$9", "9,00", "The total is 9.00."],
        ["90.0", "9.00, 10.00"],
    ),
    "a year": (case("2000"), ["2000", "In 2000.", "the 2000 figure"], ["2001", "from 2000 to 2004"]),
    "tolerance": (case("200", tolerance=0.05), ["190", "210"], ["189.9", "210.1"]),
    "zero": (case("0"), ["0", "0.0", "zero"], ["0.1", "no"]),
    "the question's own number": (case("5", "What is 5 times 1?"), ["5 times 1 is 5"], ["5 times 1 is 6"]),
    "a change": (
        FALL,
        ["-12", "−12", "12", "It fell by 12, from 88 to 76.", "76 - 88 = -12", "down 12 bpm"],
        ["It rose by 12", "76", "88 to 76", "-13"],
    ),
    "a drop, given by its size": (
        case("42", "By how much did it drop?", magnitude=True),
        ["42", "-42", "It fell by 42"],
        ["It rose by 42"],
    ),
    "a rise": (
        SAMPLES["ward-change"],
        ["28", "+28", "It rose from 81 to 109, by 28 bpm"],
        ["-28", "It fell by 28"],
    ),
    "a negative": (case("-3"), ["-3", "It is -3 °C", "fell by 3"], ["3"]),
    "a pressure": (
        case("128/82"),
        ["128/82", "128 / 82 mmHg", "128 over 82", "At 08:00 it was 128/82."],
        ["128", "82/128", "128/820", "128/82, 134/85", "128/82 or 134/85", "It was not 128/82"],
    ),
    "a date": (
        case("02/03/2018"),
        ["02/03/2018", "On 2 March 2018.", "2018-03-02", "02-03-18", "02/03/2018 14:31"],
        ["03/02/2018", "02/03/2019", "02/03/2018 or 03/03/2018"],
    ),
    "a time": (case("14:00"), ["14:00", "at 2 pm", "2:00 p.m."], ["2 am", "12:00, 14:00", "14"]),
    "text": (
        case("Gabon"),
        ["gabon", "It is Gabon.", "Gabon, not Chad", "Not Chad but Gabon"],
        [
            "Gabonese",
            "not Gabon",
            "It isn't Gabon",
            "Gabon or Chad",
            "Chad or Gabon",
            "Chad, Gabon, Mali",
            "Gabon is not the one",
        ],
    ),
    "a trend": (
        case("rising"),
        [
            "Rising",
            "It went up.",
            "an upward trend",
            "a steady increase",
            "rising, not falling",
            "It climbed from 76 to 104",
            "higher",
        ],
        [
            "falling",
            "not rising",
            "rising or falling",
            "It rose, then fell.",
            "stable",
            "76, 104",
            "surprising",
        ],
    ),
    "no trend": (
        case("stable"),
        ["steady", "It stayed the same", "no change", "Stable: neither rising nor falling"],
        ["unstable", "not stable", "a steady increase"],
    ),
    "absent": (
        case("not recorded", "What was the pulse at 16:00?"),
        [
            "Not recorded.",
            "The 16:00 cell is blank",
            "It is not on the page",
            "No pulse was charted at 16:00.",
            "The sheet does not show it",
            "N/A",
            "-",
        ],
        ["82", "0", "Not recorded, but probably 82", "It was recorded", "normal"],
    ),
    "yes": (case("yes"), ["Yes", "Yes, there is no doubt."], ["No", "yes or no", "eyes", "maybe"]),
    "no": (case("No"), ["no", "No, it is lower.", "No it is not"], ["Yes", "I have no idea", "not sure"]),
    "parts in prose": (
        SAMPLES["icu-review"],
        [
            "BMI is 29.0 (overweight). Heart rate rose from 76 to 104 "
            "and BP rose from 128/82 to 156/95. Yes, escalate.",
            "1. BMI: 92 / 1.78² = 29.0\n2. HR: 76 → 104, rising\n"
            "3. BP: 128/82 → 156/95, rising\n4. Escalate now.",
            "BMI 29.0; both heart rate and blood pressure are increasing; the patient should be escalated.",
            "29.0, rising, rising, yes",
        ],
        [
            "BMI 29.1; rising; rising; yes",
            "29.0; rising; falling; yes",
            "29.0; rising; yes",
            "29.0; rising; rising",
            "29.0; rising; rising; do not escalate",
            "29.0; rising; rising; escalation is not needed",
            "29.0. HR is stable. BP is rising. Temperature is rising. Yes.",
            "yes; rising; rising; 29.0",
            "29.0; rising; rising; Escalate to the doctor if the next reading is worse.",
        ],
    ),
    "parts on lines": (
        SAMPLES["icu-review"],
        [
            "BMI? → 29.0\nHeart rate? → rising\nBlood pressure? → up\nShould we escalate? → yes",
            "BMI? → 29.0\nThe trend of both? → rising\nShould we escalate? → yes",
            "BMI? → 29.0\nHeight? → 178 cm\nHeart rate? → rising\nBlood pressure? → rising\nEscalate? → yes",
        ],
        [
            "BMI? → 29.0\nHeart rate? → rising\nBlood pressure? → rising\nShould we escalate? → 104",
            "BMI? → 29.0\nIs it rising? → 76\nIs it rising? → 128/82\nEscalate? → yes",
            "BMI? → rising\nHeart rate? → 29.0\nBlood pressure? → rising\nEscalate? → yes",
            "BMI? → 29.0\nThe trend of both? → rising\nShould we escalate? → no answer",
        ],
    ),
    "a class": (
        SAMPLES["bmi-class"],
        [
            "29.0, overweight",
            "The BMI is 29.04, which falls in the overweight class (25-29.9).",
            "29.0 (overweight)",
            "BMI for 178 cm and 92 kg? → 29.0\nWhich class? → overweight",
        ],
        ["29.0, obese", "overweight", "29.0, not overweight", "31.0, overweight"],
    ),
    "two facts": (
        SAMPLES["linux"],
        [
            "Finland, Helsinki",
            "He was born in Finland, whose capital is Helsinki.",
            "Finland - Helsinki",
            "Linus Torvalds was born in Helsinki, Finland. Its capital is Helsinki.",
        ],
        ["Finland", "Sweden, Stockholm", "Finland, Oslo"],
    ),
    "one part, split in two": (
        PULSE,
        ["In bed 7? → 104\nAt 2 pm? → 104"],
        ["In bed 7? → 91\nAt 2 pm? → 104"],
    ),
}


@pytest.mark.parametrize("rule", RULES)
def test_right_answers_pass(rule):
    expected, right, _ = RULES[rule]
    assert [answer for answer in right if not is_correct(answer, expected)] == []


@pytest.mark.parametrize("rule", RULES)
def test_wrong_answers_fail(rule):
    expected, _, wrong = RULES[rule]
    assert [answer for answer in wrong if is_correct(answer, expected)] == []


def test_a_fault_of_the_harness_is_neither_right_nor_wrong():
    traces = {
        "direct": Trace(answer="91", outcome="answered"),
        "cot": Trace(outcome="error"),
        "act": Trace(outcome="format_error"),
        "react": Trace(answer="104", outcome="step_limit"),
        "vote": Trace(outcome="cancelled"),
    }
    run = Run(question=PULSE.question, model="any", traces=traces)
    mark(run, PULSE)
    assert run.expected == "104"
    assert [trace.correct for trace in run.traces.values()] == [False, None, False, True, None]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("0123456789.,:/-+=()→ \nandyesrigpm²٣", max_size=60), st.sampled_from(list(RULES)))
def test_any_answer_gets_a_verdict(answer, rule):
    assert is_correct(answer, RULES[rule][0]) in (True, False)


@settings(derandomize=True, deadline=None)
@given(st.integers(-(10**9), 10**9))
def test_a_number_reads_the_same_however_it_is_grouped(hundredths):
    english = f"{hundredths / 100:,.2f}"
    for written in (english, english.replace(",", ""), english.translate(str.maketrans(",.", ".,"))):
        assert readings(written)[0] == hundredths / 100


def test_the_digit_of_a_unit_is_no_value_and_a_time_may_be_a_part_of_its_own():
    assert is_correct("6 cmH2O", EvalCase(id="a", question="PEEP?", answer="6"))
    both = EvalCase(
        id="b", question="Peak, and when?", answer="-", parts=[{"answer": 16}, {"answer": "14:00"}]
    )
    assert is_correct("16 mL/h at 14:00", both) and not is_correct("16 mL/h at 15:00", both)
