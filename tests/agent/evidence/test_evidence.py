import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from agent.evidence import label
from agent.run import Call, Step, Trace
from agent.task import Scope, observe
from tools.page.box import Box
from tools.page.content import Cell, Correction, Line, Page
from tools.tool import Context
from tools.toolbox import get_tool

TIMES = ["08:00", "10:00", "12:00", "14:00"]
ROWS = {
    ("HR", "bpm"): ["76", "82", "91", "104"],
    ("BP", "mmHg"): ["128/82", "134/85", "142/88", "156/95"],
    ("Temp", "°C"): ["36.7", "", "37.6", "38.1"],
    ("SpO2", "%"): ["98", "97", "97", "94"],
}
PAGE = Page(
    cells=[
        Cell(
            label=name,
            unit=unit,
            column=TIMES[x],
            text=text,
            box=Box(x / 5, y / 10, x / 5 + 0.1, y / 10 + 0.05),
        )
        for y, ((name, unit), texts) in enumerate(ROWS.items())
        for x, text in enumerate(texts)
    ]
    + [
        Cell(label="Height", text="178", unit="cm", box=Box(0, 0.6, 0.1, 0.65)),
        Cell(label="Weight", text="92", unit="kg", box=Box(0.5, 0.6, 0.6, 0.65)),
    ],
    lines=[Line(text="Call the registrar on bleep 4471 if worried", box=Box(0, 0.9, 0.9, 0.95))],
)
BOX = {cell.name: cell.box for cell in PAGE.cells}
CHANGE = "By how much did the heart rate rise between 08:00 and 14:00?"
INTEREST = "What does 47,500 INR grow to in 9 years at 7.25% a year?"


def act(action, thought=""):
    """A step whose observation comes from the real tool."""
    tool, _, argument = action[:-1].partition("[")
    result = get_tool(tool)(argument, Context(image=Image.new("RGB", (50, 50)), read_page=lambda: PAGE))
    observe(step := Step(thought=thought, tool=tool, argument=argument), get_tool(tool), result, Scope())
    return step


def labelled(question, answer, *steps, thought="", page=PAGE):
    steps = [act(step) if isinstance(step, str) else step for step in steps]
    trace = Trace(answer=answer, steps=[*steps, Step(thought=thought, tool="finish", argument=answer)])
    label(trace, question, page)
    return trace


def sources(trace):
    return [evidence.source for evidence in trace.evidence]


def kinds(trace):
    return sorted({flag.kind for flag in trace.flags})


def test_a_calculation_leads_back_to_the_pixels():
    trace = labelled(CHANGE, "It rose by 28 bpm", "crop[HR at 08:00]", "crop[HR at 14:00]", "calc[104 - 76]")
    [evidence] = trace.evidence
    assert (evidence.source, evidence.step, evidence.span, evidence.detail) == (
        "calculated",
        2,
        (11, 13),
        "104 - 76",
    )
    assert [(o.value, o.source, o.detail, o.step) for o in evidence.operands] == [
        (104, "crop", "HR at 14:00", 1),
        (76, "crop", "HR at 08:00", 0),
    ]
    assert evidence.regions == [BOX["HR at 14:00"], BOX["HR at 08:00"]]
    assert not trace.flags


def test_a_chain_survives_rescaling_constants_and_rounding():
    trace = labelled(
        "BMI?", "29.0 kg/m2", "crop[Weight]", "crop[Height]", "calc[1.78^2]", "calc[92 / 3.1684]"
    )
    assert sources(trace) == ["calculated"] and not trace.flags
    assert set(trace.evidence[0].regions) == {BOX["Weight"], BOX["Height"]}


def test_a_value_printed_twice_is_placed_in_the_cell_that_the_question_names():
    for steps in ([], ["row[SpO2]"]):
        [evidence] = labelled("What were the sats at noon?", "97%", *steps).evidence
        assert (evidence.detail, evidence.regions) == ("SpO2 at 12:00", [BOX["SpO2 at 12:00"]])


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("BP at 08:00?", "128/82 mmHg at 08:00", ["page", "page"]),
        ("Temperature at 14:00?", "38,1 °C", ["page"]),
        ("Temperature at 14:00?", "about 38 °C", ["page"]),
        ("Temperature at 14:00?", "100.6 °F", ["calculated"]),
        ("Weight in pounds?", "202.8", ["calculated"]),
        ("How tall is the patient?", "1.78 m", ["calculated"]),
        ("What is the bleep?", "4471", ["page"]),
        ("Is the pulse at 14:00 over 120?", "No, 104 is under 120", ["page", "question"]),
        ("BMI?", "29.0 (overweight, 25-29.9)", ["calculated", "unsupported", "unsupported"]),
        ("MAP at 08:00?", "97 mmHg", ["calculated"]),
        (CHANGE, "28", ["calculated"]),
        ("Pulse pressure at 14:00?", "61", ["calculated"]),
        ("BMI?", "92 / 1.78² = 29.0", ["page", "calculated", "calculated"]),
        ("Describe the sheet.", "Pulse went from 76 to 104, up 28", ["page", "page", "calculated"]),
        ("Highest pulse?", "104 at 14:00", ["page"]),
        ("When was the pulse highest?", "At 2 pm", []),
        ("Trend of the blood pressure?", "Rising", []),
        ("Temperature at 10:00?", "Not recorded", []),
        ("Average pulse?", "(76 + 82 + 91 + 104) / 4 = 88.25", None),
    ],
)
def test_right_answers_are_traced_and_not_flagged(question, answer, expected):
    trace = labelled(question, answer)
    assert not trace.flags
    assert sources(trace) == expected or (expected is None and sources(trace)[-1] == "calculated")
    assert all(answer[slice(*evidence.span)] == evidence.text for evidence in trace.evidence)


@pytest.mark.parametrize(
    ("question", "answer", "kind"),
    [
        ("HR at 12:00?", "73 bpm", "unsupported"),
        ("BMI?", "29.1", "unsupported"),
        ("HR at 12:00?", "The heart rate.", "contradiction"),
        ("HR at 12:00?", "104 bpm", "other_cell"),
        ("HR at 12:00?", "97", "other_cell"),
        ("BP at 12:00?", "142/85", "other_cell"),
        ("Systolic pressure at 12:00?", "88", "contradiction"),
        ("Temperature at 10:00?", "36.7", "other_cell"),
        ("HR at 16:00?", "104", "other_cell"),
        ("Lactate at 12:00?", "91", "other_cell"),
        ("BMI?", "92", "other_cell"),
        ("MAP at 08:00?", "128/82", "other_cell"),
        ("Weight in pounds?", "92", "misfit"),
        (CHANGE, "104", "contradiction"),
        ("Change in pulse from 08:00 to 14:00?", "-28", "contradiction"),
        (CHANGE, "It fell by 28", "contradiction"),
        ("Highest pulse?", "91", "contradiction"),
        ("Highest pulse?", "14:00", "contradiction"),
        ("When was the pulse lowest?", "At 12:00", "contradiction"),
        ("Trend of the heart rate?", "It is falling", "contradiction"),
        ("HR at 12:00?", "Not recorded", "not_found"),
    ],
)
def test_wrong_answers_are_flagged(question, answer, kind):
    assert kind in kinds(labelled(question, answer))


def test_the_wrong_cell_is_named_beside_the_right_one():
    trace = labelled("HR at 12:00?", "104", "crop[HR at 14:00]")
    assert (trace.flags[0].message, trace.worked_out) == ("By the page, HR at 12:00: 91 bpm.", "HR at 14:00")


@pytest.mark.parametrize(
    ("thought", "answer", "source"),
    [
        ("47,500 × 1.0725^9 ≈ 89,180", "89,180 INR", "calculated"),
        ("1.0725^9 = 1.87748. Then 47500 * 1.87748 = 89180.3", "₹89,180", "calculated"),
        (r"$47{,}500 \times (1 + 0.0725)^{9} \approx 89,180$", "about 89,200", "calculated"),
        ("47,500 × 1.0725^9 ≈ 89,135", "89,135", "unsupported"),
        ("1.0725^9 = 1.9. Then 47500 * 1.95 = 92625", "92,625", "unsupported"),
        ("The result is 89,180", "89,180", "unsupported"),
    ],
)
def test_a_written_sum_counts_only_if_it_is_right_and_its_operands_are_known(thought, answer, source):
    assert sources(labelled(INTEREST, answer, thought=thought, page=None)) == [source]


def test_a_written_sum_may_carry_units():
    trace = labelled("Work it out.", "29.04", thought="BMI = 92 kg / (1.78 m)² = 29.04 kg/m²")
    assert set(trace.evidence[0].regions) == {BOX["Weight"], BOX["Height"]}


def test_a_misquoted_observation_is_shown_beside_what_the_tool_said():
    flags = labelled("17 times 24?", "428", "calc[17 * 24]", page=None).flags
    assert flags[0].message == "428 is unsupported: the tool said 408. Read it or work it out."
    assert labelled("Tell me more.", "It is falling.", "row[HR]").verdict == "in_doubt"


def test_a_tool_gives_no_source_to_an_invented_number():
    trace = labelled("Pulse change?", "31", "crop[HR at 14:00]", "calc[104 - 73]")
    assert "unseen_operand" in kinds(trace)
    assert [operand.source for operand in trace.evidence[0].operands] == ["crop", "unsupported"]
    for action in ("calc[73]", "calc[73 + 1]", "crop[HR 73]", "convert[73 kg to lb]"):
        assert sources(labelled("Well?", "73", action)) == ["unsupported"]


def test_formula_constants_need_no_source():
    trace = labelled("MAP at 08:00?", "97.3", "crop[BP at 08:00]", "calc[(128 + 2 * 82) / 3]")
    assert [operand.value for operand in trace.evidence[0].operands] == [128, 82] and not trace.flags


def test_an_answer_after_an_error_must_own_up_or_rest_on_something_else():
    assert "unsupported" in kinds(labelled("Lactate?", "2.6", "crop[Lactate]"))
    assert not labelled("Lactate?", "It is not recorded.", "crop[Lactate]").flags
    assert not labelled("HR at 12:00?", "91", "crop[Lactate]", "crop[HR at 12:00]").flags


def test_a_search_and_the_models_own_reading_say_what_they_are():
    search = Step(tool="search", argument="Helsinki", observation="Helsinki has 690,000 people.")
    look = Step(
        tool="crop", observation="It sees: 41", answers=["41"], seen_by_model=True, regions=[BOX["Weight"]]
    )
    found, seen = labelled("How many?", "690,000 and 41", search, look, page=Page()).evidence
    assert (found.source, found.step, seen.source, seen.regions) == ("search", 0, "crop", [BOX["Weight"]])
    assert "model's own reading" in seen.detail


def test_news2_leads_to_the_cells_it_scored():
    [evidence] = labelled("NEWS2 at 14:00?", "at least 3", "news2[14:00]").evidence
    assert evidence.source == "calculated" and BOX["Temp at 14:00"] in evidence.regions


def test_a_correction_replaces_the_value_and_is_marked():
    page = PAGE.corrected([Correction(box=BOX["HR at 12:00"], text="61")])
    assert "corrected" in labelled("HR at 12:00?", "61", page=page).evidence[0].detail
    assert sources(labelled("HR at 12:00?", "91", page=page)) == ["unsupported"]


def test_one_answer_to_many_parts_is_not_flagged_for_covering_them_all():
    question = "What is the BMI, what is the trend of the heart rate, and what is the lowest SpO2?"
    assert not labelled(question, "BMI 29.0. HR is rising, 76 → 104. SpO2 fell to 94%.").flags
    assert "contradiction" in kinds(labelled(question, "BMI 29.0. HR is rising. The lowest SpO2 is 97%."))


def test_each_trend_of_a_many_part_answer_is_checked():
    question = "What is the trend of the heart rate, and what is the trend of the blood pressure?"
    assert kinds(labelled(question, "Heart rate is falling; BP is rising")) == ["contradiction"]
    assert not labelled(question, "Both are rising").flags


def test_half_of_a_pressure_stays_with_its_pressure():
    trace = labelled("Well?", "128/82", "crop[HR at 10:00]")
    assert [evidence.detail for evidence in trace.evidence] == ["BP at 08:00"] * 2


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("What is the date?", "4 March 2019", []),
        ("What is the date?", "2019-03-04", []),
        ("What is the date?", "04/03/16", ["unsupported"]),
        ("What is the date?", "21.20", ["unsupported"]),
        ("What is the total?", "RM 21.20", []),
        ("What is the total?", "1.20", ["other_cell"]),
    ],
)
def test_a_receipts_date_and_total_are_checked(question, answer, expected):
    pairs = {"Date": "04/03/2019", "Total": "21.20", "Tax total": "1.20"}
    cells = [
        Cell(label=name, text=text, box=Box(0, y / 10, 1, y / 10 + 0.05))
        for y, (name, text) in enumerate(pairs.items())
    ]
    assert bool(labelled(question, answer, page=Page(cells=cells)).flags) == bool(expected)


def test_a_year_comes_from_its_date():
    search = Step(tool="search", observation="He was born on 28 December 1969.")
    assert sources(labelled("In which year?", "1969", search, page=None)) == ["search"]


def test_only_the_attempt_that_gave_the_answer_counts():
    lost = [act("calc[73 * 11]"), Step(tool="finish", argument="803")]
    trace = labelled("HR at 12:00?", "91", *lost, "crop[HR at 12:00]")
    assert not trace.flags and trace.evidence[0].step == 2


WORDS = (
    "HR|BP|BMI|MAP|NEWS2|highest|trend|change|at|12:00|7|1500|104|128/82|9,5|=|-|/|(|)|^|0|kg|°F|→|\n|?|1e999"
)
TEXT = st.lists(st.sampled_from(WORDS.split("|")) | st.text(max_size=3), max_size=10).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXT, TEXT, TEXT)
def test_any_text_can_be_labelled(question, thought, answer):
    trace = labelled(question, answer, "crop[HR at 12:00]", thought=thought)
    for evidence in trace.evidence:
        assert answer[slice(*evidence.span)] == evidence.text
        assert bool(evidence.regions) or evidence.source not in ("crop", "page")


@pytest.mark.parametrize(
    ("fields", "flagged"), [({}, True), ({"offered": ["a", "b"]}, False), ({"edited": "thought"}, False)]
)
def test_the_step_that_the_model_was_least_sure_of_is_flagged(fields, flagged):
    steps = [act("crop[HR at 12:00]").model_copy(update=fields) for _ in range(3)]
    for step, probability in zip(steps, (0.3, 0.2, 0.99), strict=True):
        step.calls = [Call(prompt="", reply="", least_probability=probability, wavered="“HR” or “RR”")]
    flags = labelled("How was she at 12:00?", "91 bpm", *steps).flags
    doubt = ("unsure", 1, "The model wavered: “HR” or “RR”. It gave its choice 20%.")
    assert [(f.kind, f.step, f.message) for f in flags if f.kind == "unsure"] == [doubt] * flagged
    assert not labelled("HR at 12:00?", "91 bpm", *steps).flags  # the question alone leads to the same


@pytest.mark.parametrize(
    ("question", "answer", "action"),
    [
        ("What was the 2nd highest heart rate?", "91 bpm", "calc[highest(HR, 2)]"),
        ("What was the lowest of the last two heart rates?", "91 bpm", "calc[min(last(HR, 2))]"),
        ("What was the heart rate two hours later than 10:00?", "91 bpm", "crop[HR at 10:00 + 2 h]"),
        ("How far apart are the highest and lowest pulse?", "28 bpm", "calc[spread(HR)]"),
        ("What is the BMI for 111 kg at 149 cm?", "50.0", "bmi[111 kg, 149 cm]"),
        ("Eight tablets a day for eleven days: how many?", "88", "calc[8 * 11]"),
    ],
)
def test_a_right_answer_is_not_held_against_a_simpler_question(question, answer, action):
    assert labelled(question, answer, action).flags == []


def test_a_dose_by_weight_must_rest_on_the_pages_weight():
    question = "What is the dose at 15 mg/kg?"
    [flag] = labelled(question, "15000 mg", "calc[15 * 1000]").flags
    assert flag.message == "The question goes by weight, but the answer does not rest on that. Bring that in."
    assert not labelled(question, "1380 mg", "crop[Weight]", "calc[15 * 92]").flags
    assert not labelled("What is 15 mg per kg for 60 kg?", "900 mg", "calc[15 * 60]").flags
