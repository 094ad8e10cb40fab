"""How guided steps narrow a small model's choices."""

import re
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from llguidance import LLMatcher
from PIL import Image

from agent import collect, compare
from agent.backends.protocol import BackendError
from agent.protocols.grammar import literal, prose
from agent.protocols.guided.examples import _bank, nearest
from agent.protocols.guided.formulas import formulas
from agent.protocols.guided.menu import Situation, answers, menu
from agent.protocols.guided.reads import reads_for
from agent.questions.parts import split_question
from agent.run import Step
from agent.settings import Settings
from tests.scripted import ScriptedBackend
from tools.page.box import Box
from tools.page.content import Cell, Page
from tools.tool import Context
from tools.toolbox import NAMES, get_tool

TIMES = ["22:00", "02:00", "06:00"]
ROWS = {"Pulse": ["70", "84", "97"], "NIBP": ["120/80", "112/70", "101/62"], "Temp": ["37.0", "", "38.2"]}
PAGE = Page(
    cells=[
        Cell(label="Wt", text="80", unit="kg", box=Box(0, 0, 0.2, 0.1)),
        Cell(label="Ht", text="180", unit="cm", box=Box(0.5, 0, 0.7, 0.1)),
        *(
            Cell(label=label, column=time, text=text, box=Box(x / 4, y / 5, (x + 1) / 4, (y + 1) / 5))
            for y, (label, texts) in enumerate(ROWS.items(), 1)
            for x, (time, text) in enumerate(zip(TIMES, texts, strict=True), 1)
        ),
    ]
)
IMAGE = Image.new("RGB", (400, 300), "white")
QUICK = settings(max_examples=150, deadline=None, derandomize=True, database=None)
PIECES = "what is the pulse BMI and , ; ? . weight at 02:00 between highest lowest its it (a) 2) pressure \n"
WORDS = st.sampled_from(PIECES.split(" "))
QUESTIONS = st.lists(WORDS | st.text(max_size=4), min_size=1, max_size=25).map(" ".join)


def options_after(question, *actions, page=PAGE):
    context = Context(question, image=IMAGE, read_page=lambda: page, brief=True)
    steps = []
    for action in actions:
        tool, argument = action[:-1].split("[")
        result = get_tool(tool)(argument, context)
        steps.append(
            Step(
                tool=tool,
                argument=argument,
                observation=result.text,
                error=not result.ok,
                cells=result.cells,
                answers=result.answers,
            )
        )
    examples = nearest(question, page, image=True, tools=set(NAMES))
    return menu(Situation(question, "", reads_for(question, page), examples, steps), set(NAMES))


def offered(question, *actions):
    return [option.shown for option in options_after(question, *actions)]


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        (
            "What is the BMI? Which way is the pulse going?",
            ["What is the BMI?", "Which way is the pulse going?"],
        ),
        (
            "Give the pulse and temperature at 02:00.",
            ["Give the pulse at 02:00.", "Give the temperature at 02:00."],
        ),
        (
            "Is the pulse rising, and what was its peak?",
            ["Is the pulse rising", "What was the pulse's peak?"],
        ),
        ("Give the highest and lowest pulse.", ["Give the highest pulse.", "Give the lowest pulse."]),
        ("What is (a) the pulse and (b) the BMI?", ["What is the pulse", "What is the BMI?"]),
        (
            "What is 2+2? A bag holds 840 mL. What is half?",
            ["What is 2+2?", "A bag holds 840 mL. What is half?"],
        ),
        ("(a) pulse at 02:00 (b) the BMI", ["Pulse at 02:00", "The BMI"]),
    ],
)
def test_a_many_part_question_is_split(question, parts):
    assert split_question(question) == parts


@pytest.mark.parametrize(
    "question",
    [
        "How did the pulse change between 22:00 and 06:00?",
        "Work out the BMI from the height and weight.",
        "What is the BMI? Use the height and the weight.",
        "Is the pulse rising, falling or stable?",
        "What is the difference between the highest and lowest pulse?",
        "What is the date? Give it as printed, without the time.",
        "What is (3 + 4) * (5 - 2)?",
        "What was the temperature (see note 2) at 02:00?",
        "A patient weighs 92 kg and is 178 cm tall. What is the BMI?",
        "Weight 92 kg, height 178 cm. What is the BMI?",
        "His heart rate is 110. His systolic pressure is 100. What is the shock index?",
        "When the night staff came at 22:00, what was the pulse?",
        "Taking the systolic and diastolic at 02:00, work out the MAP.",
        "Work out the MAP at 02:00 from the systolic and the diastolic.",
        "At 2 a.m., what was the pulse?",
        "Give the MAP (a third systolic, two thirds diastolic).",
    ],
)
def test_one_question_stays_whole(question):
    assert split_question(question) == [question]


def test_no_answer_is_offered_until_the_named_values_are_read_and_the_sum_is_done():
    question = "What is the body mass index?"
    assert offered(question) == ["crop[Wt]", "crop[Ht]"]
    assert offered(question, "crop[Wt]") == ["crop[Ht]"]
    assert offered(question, "crop[Wt]", "crop[Ht]") == ["bmi[80 kg, 180 cm]"]
    assert "finish[24.7]" in offered(question, "crop[Wt]", "crop[Ht]", "bmi[80 kg, 180 cm]")


def test_times_are_read_in_the_order_of_the_page_even_over_midnight():
    assert offered("By how much did the heart rate change between 6 am and 10 pm?") == [
        "crop[Pulse at 22:00]"
    ]


def test_a_sum_takes_only_numbers_that_were_read():
    question = "By how much did the heart rate change between 22:00 and 06:00?"
    sums = offered(question, "crop[Pulse at 22:00]", "crop[Pulse at 06:00]")
    assert sums == ["calc[70 - 97]", "calc[97 - 70]"]


@pytest.mark.parametrize(
    "question", ["What was the lactate at 02:00?", "What was the pulse at 13:00?", "Temperature at 2 am?"]
)
def test_what_is_missing_can_be_looked_for_and_called_missing(question):
    (look,) = offered(question)
    assert offered(question, look) == ["finish[not recorded]"]


def test_a_sum_with_a_missing_input_is_not_answered_with_the_other():
    question = "By how much did the temperature change between 02:00 and 06:00?"
    assert offered(question, "crop[Temp at 02:00]", "crop[Temp at 06:00]") == ["finish[not recorded]"]


def test_what_is_only_told_is_not_looked_up():
    assert offered("This is a blood pressure chart. What was the pulse at 02:00?") == ["crop[Pulse at 02:00]"]


def test_operands_keep_their_sign_and_take_no_digit_from_a_unit():
    readings = zip(TIMES, ["-4", "2.5"], strict=False)
    page = Page(
        cells=[Cell(label="WBC", column=t, text=v, unit="x10^9/L", box=Box(0, 0, 1, 1)) for t, v in readings]
    )
    question = "What is the change in WBC from 22:00 to 02:00?"
    options = options_after(question, "crop[WBC at 22:00]", "crop[WBC at 02:00]", page=page)
    assert [option.shown for option in options] == ["calc[(-4) - 2.5]", "calc[2.5 - (-4)]"]


def test_a_number_in_the_question_can_be_an_operand():
    assert "calc[80 * 7.5]" in offered("What dose is 7.5 mg/kg for this weight?", "crop[Wt]")


def test_feet_and_inches_are_one_height():
    question = "What is the BMI for 5 ft 10 in and 200 lb?"
    assert formulas(question, question, []) == ["bmi[200 lb, 5 ft 10 in]"]


def test_with_nothing_observed_any_answer_is_allowed_as_for_direct():
    (option,) = answers(
        Situation("What is the pulse?", "", None, [], [Step(tool="crop", observation="Blank.")])
    )
    assert re.fullmatch(option.pattern, "finish[91 ударов]")


def test_a_quoted_threshold_keeps_its_sign():
    assert re.fullmatch(prose(["Call if SpO2 <92%."], 5, any_words=False), "SpO2 <92%")


def test_a_fault_in_a_later_part_keeps_the_earlier_answers():
    def reply(request):
        if "second" in request.messages[0].text:
            raise BackendError("The model ran out of memory.")
        return "Answer: 1"

    backend = ScriptedBackend(reply, guided=True)
    events = compare(
        "What is first? What is second?",
        backend=backend,
        paradigms=["direct"],
        settings=Settings(offline=True),
    )
    trace = collect(events).traces["direct"]
    assert (trace.answer, trace.outcome) == ("What is first? → 1", "error")


def test_prose_holds_no_number_that_was_not_seen():
    pattern = prose(["BP at 02:00 = 112/70"], 10)
    assert re.fullmatch(pattern, "The systolic at 02:00 is 112")
    assert not re.fullmatch(pattern, "The systolic is 113")


def test_the_examples_show_what_the_tools_really_say():
    examples = {example.steps for image in (True, False) for _, example in _bank(image)}
    sums = [(action[:-1].split("["), said) for steps in examples for _, action, said in steps]
    sums = [
        (call, said)
        for call, said in sums
        if call[0] in ("calc", "bmi", "map", "convert", "date_diff", "today")
    ]
    assert len(sums) > 10
    for (tool, argument), said in sums:
        assert get_tool(tool)(argument, Context(today=date(2021, 9, 18))).text == said


def test_every_paradigm_gets_the_same_parts_and_the_trace_shows_each_menu(monkeypatch):
    monkeypatch.setattr("agent.comparison.read_page", lambda image: PAGE)

    def reply(request):
        action = re.search(r"Action (\d): \(([^|]*?\])", request.grammar)
        return f"Action {action[1]}: {action[2]}".replace("\\", "") if action else "Answer: 1"

    question = "What is the pulse at 02:00? What is the weight?"
    run = collect(
        compare(question, IMAGE, backend=ScriptedBackend(reply, guided=True), settings=Settings(offline=True))
    )
    assert run.protocol == "guided"
    assert run.traces["direct"].answer == "What is the pulse at 02:00? → 1\nWhat is the weight? → 1"
    assert run.traces["act"].answer == "What is the pulse at 02:00? → 84\nWhat is the weight? → 80 kg"
    prompt = (
        run.traces["act"].steps[1].calls[0].prompt
    )  # examples and history show the form that is asked for
    assert "Action 1: crop[Pulse at 02:00]" in prompt and prompt.count("Action 2: finish[") > 0
    assert all(f"{step.tool}[{step.argument}]" in step.offered for step in run.traces["react"].steps)


@QUICK
@given(QUESTIONS)
def test_any_question_splits_into_parts_with_a_menu_that_compiles(question):
    for part in split_question(question):
        options = options_after(part)
        assert options
        grammar = LLMatcher.grammar_from_regex("|".join(option.pattern for option in options))
        assert LLMatcher.validate_grammar(grammar) == ""


@QUICK
@given(st.text(max_size=30))
def test_page_text_is_a_literal_in_the_grammar(text):
    assert re.fullmatch(literal(text), text)
    assert LLMatcher.validate_grammar(LLMatcher.grammar_from_regex(literal(text) + "x")) == ""
