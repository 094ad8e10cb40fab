import pytest
from hypothesis import given

from agent.parser import action_is_complete, parse_answer, parse_step
from tests.tool_cases import QUICK, cases, jumbles
from tools.page.lookup.coordinates import parse_box
from tools.tool import ToolError
from tools.toolbox import NAMES

CONVENTIONS = {"qwen3": "xy1000", "gemma": "yx1000", None: "auto"}
Q = '<|"|>'
ACTIONS = [
    ("ACTION 3: CALC[2+2]", "calc", "2+2"),
    ("Action 1: Date-Diff[2026-01-01, 2026-01-09]", "date_diff", "2026-01-01, 2026-01-09"),
    ("Action: date\\_diff[today, 2026-01-09]", "date_diff", "today, 2026-01-09"),
    ("Action: search ['anion gap']", "search", "anion gap"),
    ("Action: search[“anion gap”]", "search", "anion gap"),
    ("Action: search[Crohn's disease]", "search", "Crohn's disease"),
    ('Action: search["a] b"]', "search", "a] b"),
    ('Action: search(query="Mercury (planet)")', "search", "Mercury (planet)"),
    ('Action: date_diff(d2="2026-02-01", d1="2026-01-01")', "date_diff", "2026-01-01, 2026-02-01"),
    ('Action: date_diff("2026-01-01", "2026-02-01")', "date_diff", "2026-01-01, 2026-02-01"),
    ("Action: bmi[5'10\", 180 lb]", "bmi", "5'10\", 180 lb"),
    ("Action: calc (2 + 3) * 4", "calc", "(2 + 3) * 4"),
    ("Action: calc[expr=2 + 3]", "calc", "2 + 3"),
    ("Action: tool[search[sepsis]]", "search", "sepsis"),
    ("动作 Action 2： search【休克】", "search", "休克"),
    ("Thought: subtract. Action: calc[9 - 4]", "calc", "9 - 4"),
    (" calc[9 - 4]\nObservation: 6", "calc", "9 - 4"),
    ("**Action**: `calc[9 - 4]`", "calc", "9 - 4"),
    ("__Action 1:__ **calc**[9 - 4]", "calc", "9 - 4"),
    ("Action: __calc[9 - 4]__", "calc", "9 - 4"),
    ("### Action 1\ncalc[9 - 4]", "calc", "9 - 4"),
    ("> 1. Thought: hm\n> 2. Action: lookup[dose]", "lookup", "dose"),
    ("Action:\n```python\ncalc(9 - 4)\n```", "calc", "9 - 4"),
    ("Action: calc[sum([1, 2, [3]]) / 3] [see above]", "calc", "sum([1, 2, [3]]) / 3"),
    ("Action: Finish[The range [18.5, 25) is normal]", "finish", "The range [18.5, 25) is normal"),
    ("Action: Finish[The range (0, 5] is low]", "finish", "The range (0, 5] is low"),
    ("Action: Finish[Use calc[2+2] for it]", "finish", "Use calc[2+2] for it"),
    ("Action: Finish[Seen.\nAction: escalate]", "finish", "Seen.\nAction: escalate"),
    ('Action: Finish["Stable" means "no change"]', "finish", '"Stable" means "no change"'),
    ("Done. Finish[Two notes.\nObservation: unsigned]", "finish", "Two notes.\nObservation: unsigned"),
    ("So it is five. Finish[5]", "finish", "5"),
    ("I could use calc[1+1] or Finish[2].\nAction 1: search[two]", "search", "two"),
    ("Plan:\n- crop[Weight]\n- crop[Height]\nAction 1: crop[Height]", "crop", "Height"),
    ("MAP (mmHg)\nBMI [kg/m2]\nAction: calc[1+1]", "calc", "1+1"),
    ("The note says\nAction: escalate to the registrar\nAction 1: crop[Note]", "crop", "Note"),
    ("The note says\nAction: escalate (if worse)\nAction 1: crop[Note]", "crop", "Note"),
    ("Thought: I know the final answer: five.\nAction: Finish[5]", "finish", "5"),
    ("**Final Answer:** **19 days**", "finish", "19 days"),
    ("**Final Answer: 19 days**", "finish", "19 days"),
    ("final answer:\n19 days\nThought 3: more", "finish", "19 days"),
    ("Final Answer: Rising.\nAction: escalate now", "finish", "Rising.\nAction: escalate now"),
    ("Action: None\nFinal Answer: 19", "finish", "19"),
    ("Action: Finish\nFinal Answer: 19", "finish", "19"),
    ("Action: Final Answer\nAction Input: one\ntwo", "finish", "one\ntwo"),
    ("Final Answer: Finish[19]", "finish", "19"),
    ("Thought: done\nAnswer: 19", "finish", "19"),
    ('Action 1: calc\nAction 1 Input: "2 * 3"\nObservation: 7\nFinal Answer: 7', "calc", "2 * 3"),
    ("**Action:** search\n\n**Action Input:** oliguria", "search", "oliguria"),
    ('Action: calc\nAction Input: {\n  "expr": "2 * 3"\n}', "calc", "2 * 3"),
    ('Action: calc\nAction Input:\n```json\n{"expression": "2 * 3"}\n```', "calc", "2 * 3"),
    ("Action: today\nAction Input: None", "today", ""),
    ("Action: today\nAction Input:\nObservation: 2020-01-01", "today", ""),
    ("Action: today", "today", ""),
    ('{"action": "Final Answer", "action_input": "19"}', "finish", "19"),
    ('{"thought": "add", "action": "calc[1 + 2]"}', "calc", "1 + 2"),
    (f'<|tool_call>call:finish{{answer:{Q}a, {{b}} "c"{Q}}}<tool_call|>', "finish", 'a, {b} "c"'),
    (f"<|tool_call>call:bmi{{height:{Q}178 cm{Q},weight:{Q}92 kg{Q}}}<tool_call|>", "bmi", "92 kg, 178 cm"),
    ("<|tool_call>call:bmi{height_cm:178,weight_kg:92}<tool_call|>", "bmi", "height_cm=178, weight_kg=92"),
    ("call:news2{hr:80,oxygen:false}", "news2", "hr=80, oxygen=false"),
    ('{"name": "date_diff", "arguments": {"end_date": "b", "start_date": "a"}}', "date_diff", "a, b"),
    ('{"name": "convert", "arguments": {"to": "F", "from": "C", "value": 38}}', "convert", "38, C, F"),
    ('{"arguments": {"query": "caf\\u00e9", "limit": 3}, "name": "search"}', "search", "café"),
    (
        '{"type": "function", "function": {"name": "calc", "arguments": "{\\"expr\\": \\"1+1\\"}"}}',
        "calc",
        "1+1",
    ),
    ('[TOOL_CALLS][{"name": "today", "arguments": {}}]', "today", ""),
    ('[TOOL_CALLS]calc[ARGS]{"expr": "1+1"}', "calc", "1+1"),
    ('The row is {"name": "Pulse", "value": 71}\nAction: calc[71 * 2]', "calc", "71 * 2"),
    (
        "<function=map><parameter=diastolic>80</parameter><parameter=systolic>120</parameter>",
        "map",
        "120, 80",
    ),
    ("<tool_call>\n<function=today>\n</function>\n</tool_call>", "today", ""),
    ("<function=finish><parameter=answer>SpO2 <92%\nnow</parameter></function>", "finish", "SpO2 <92%\nnow"),
    ('<function=calc>{"expr": "1+1"}</function>', "calc", "1+1"),
    ("<tool_call>calc\n<arg_key>expr</arg_key>\n<arg_value>1+1</arg_value></tool_call>", "calc", "1+1"),
    ("<think>Action: Finish[1]</think><think>Action: Finish[2]</think>Action: today[]", "today", ""),
    ("<|channel>thought\n<channel|>Final Answer: 4<turn|>\n<|turn>user", "finish", "4"),
    ("Final Answer: 4<|im_end|>", "finish", "4"),
    ("Action: search\nAction Input: sodium<end_of_utterance>", "search", "sodium"),
]
REFUSED = [
    ("The pulse is about 90.", "No action"),
    ("<think>\nAction 1: Finish[90]\n", "cut off"),
    ("<|channel>thought\nAction 1: calc[1+1]", "cut off"),
    ("<think>Action 1: calc[1+1]</think>", "No action"),
    ("Action: Finish[The readings were [71, 84]", "cut off"),
    ("Action: calc[1 + \nObservation: 2\nAction: Finish[2]]", "cut off"),
    ('<tool_call>{"name": "search", "arguments": {"query": "Cush', "cut off"),
    (f"<|tool_call>call:calc{{expr:{Q}81 / (1.8", "cut off"),
    ("<tool_call><function=calc><parameter=expr>\n(101.3 - 3", "cut off"),
    ("Action: Finish[]", "empty"),
    ("Action: weather[Oslo]\nObservation: 3 °C\nAction: Finish[3 °C]", "no tool named weather"),
    ("Action: weather\nAction Input: Oslo", "no tool named weather"),
    ("Action: ask the nurse\nObservation: 104\nFinal Answer: 104", "No action"),
    ('{"name": "weather", "arguments": {}}', "no tool named weather"),
]


@pytest.mark.parametrize("case", cases("actions"))
def test_recorded_kinds(case):
    step, expected = parse_step(case["text"], NAMES), case["expect"]
    if "image" not in case:
        assert step.tool == expected.get("tool")
        assert step.problem if step.tool is None else step.argument == expected["arg"]
        return
    assert step.tool == "crop"
    box = (step.argument, tuple(case["image"]), CONVENTIONS[case.get("family")])
    if "error" in expected:
        with pytest.raises(ToolError, match=r"crop\["):
            parse_box(*box)
    else:
        assert parse_box(*box) == pytest.approx(expected["box"], abs=0.005)


@pytest.mark.parametrize(("text", "tool", "argument"), ACTIONS)
def test_further_samples(text, tool, argument):
    step = parse_step(text, NAMES)
    assert (step.tool, step.argument, step.problem) == (tool, argument, "")


@pytest.mark.parametrize(("text", "why"), REFUSED)
def test_the_model_is_told_why(text, why):
    step = parse_step(text, NAMES)
    assert step.tool is None
    assert why in step.problem


def test_a_tool_that_is_not_on_offer_lists_those_that_are():
    assert (
        parse_step("search[Oslo]", ["calc"]).problem == "There is no tool named search. Tools: calc, finish."
    )


@pytest.mark.parametrize(
    ("text", "thought"),
    [
        ("**Thought 1:** Subtract.\n**Action 1:** calc[3 - 1]", "Subtract."),
        ("```text\nThought: Subtract.\nAction: calc[3 - 1]\n```", "Subtract."),
        ("<think>\nFinish[1]? No.\n</think>\nThought: Add.\nAction: calc[1+1]", "Finish[1]? No.\nAdd."),
        ('Add.\n<tool_call>\n{"name": "calc", "arguments": {"expr": "1+1"}}', "Add."),
        ('Add.\nAction:\n```json\n{"action": "calc", "action_input": "1+1"}\n```', "Add."),
        ('{"thought": "Add.", "action": "calc", "action_input": "1+1"}', "Add."),
        ("Action: calc[1+1]\nObservation: 3\nThought: invented", ""),
    ],
)
def test_thought(text, thought):
    assert parse_step(text, NAMES).thought == thought


def test_stopping_never_changes_the_action():
    recorded = [case.values[0]["text"] for case in cases("actions")]
    for text in [*recorded, *(sample[0] for sample in ACTIONS + REFUSED)]:
        stop = next((end for end in range(len(text)) if action_is_complete(text[:end])), len(text))
        stopped, whole = parse_step(text[:stop], NAMES), parse_step(text, NAMES)
        assert (stopped.tool, stopped.argument) == (whole.tool, whole.argument), text[:stop]


@pytest.mark.parametrize(
    "text",
    [
        "Thought: add.\nAction 1: calc[sum([1, 2])]",
        "calc[1+1]",
        "Thought: add.\ncalc[1+1]\n",
        "Action: Finish[19]\n",
        "Action: search\nAction Input: oliguria\n",
        "Action: weather[Oslo]",
        "Action: calc[1 +\nObservation 1:",
        "Action: ask the nurse\nObservation:",
        "Final Answer: 19\nObservation:",
        "<|tool_call>call:today{}",
        '<tool_call>{"name": "today", "arguments": {}}',
        "<function=calc><parameter=expr>1</parameter></function>",
    ],
)
def test_generation_stops_at_the_action(text):
    assert action_is_complete(text)


LONG = "The chart has four readings, taken two hours apart, and each is higher than the one before. " * 3


@pytest.mark.parametrize(
    ("text", "reasoning", "answer"),
    [
        ("104 bpm.", "", "104 bpm."),
        ("It rose. Escalate.", "", "It rose. Escalate."),
        ("3 + 4 = 7\nAnswer: 7", "3 + 4 = 7", "7"),
        ("Reasoning: add them. Answer: 7<|im_end|>", "add them.", "7"),
        ("Add.\n\n**Final Answer:**\n- HR 104\n- BP 156/95", "Add.", "- HR 104\n- BP 156/95"),
        ("Add.\n### Answer\n**29.0**", "Add.", "29.0"),
        ("Answer: 6? No.\nFinal answer: 7", "Answer: 6? No.", "7"),
        ("Answer: 7\nExplanation: 3 + 4", "Explanation: 3 + 4", "7"),
        ("Answer: 7\nQuestion: And 1 + 1?\nAnswer: 2", "Question: And 1 + 1?\nAnswer: 2", "7"),
        ("Add. <answer>7</answer>", "Add.", "7"),
        ("Add.\nFinish[7]", "Add.", "7"),
        ("Add.\n#### 7", "Add.", "7"),
        ('{"reasoning": "Add.", "answer": 7}', "Add.", "7"),
        ("So the answer is **29.0**.", "So the answer is **29.0**.", "29.0"),
        (r"So $\boxed{89{,}180 \text{ INR}}$.", r"So $\boxed{89{,}180 \text{ INR}}$.", "89,180 INR"),
        (r"Final Answer: $\boxed{\frac{1}{2}}$", "", "1/2"),
        ("Answer: $5 and $6", "", "$5 and $6"),
        ("<think>Answer: 6</think>\n7", "Answer: 6", "7"),
        ("<|channel>thought\nAnswer: 6", "Answer: 6", ""),
        (f"{LONG}So the pulse rose by 28.5 bpm.", LONG.strip(), "So the pulse rose by 28.5 bpm."),
        (f"{LONG}\n\nIt rose. Escalate.", LONG.strip(), "It rose. Escalate."),
        (f"Answer: {LONG * 9}", "", (LONG * 9).strip()),
        ("", "", ""),
    ],
)
def test_answers(text, reasoning, answer):
    assert parse_answer(text) == (reasoning, answer)


PIECES = (
    *(
        "Action: ",
        "Action Input:",
        "Final Answer:",
        "Answer:",
        "Observation:",
        "Thought:",
        "\n",
        " ",
        "**",
        "```",
    ),
    *(
        "calc",
        "finish",
        "crop",
        "bmi",
        "tool",
        "<think>",
        "</think>",
        "<tool_call>",
        "call:",
        "<function=calc>",
    ),
    *("<parameter=a>", '"name"', '"action"', '"arguments"', "\\boxed{", "\\ud800", Q, *"[](){}\"':,=1\\"),
)


@QUICK
@given(jumbles(*PIECES))
def test_any_reply_is_an_action_or_a_problem(text):
    step = parse_step(text, NAMES)
    assert (step.tool in (*NAMES, "finish")) != bool(step.problem)
    assert action_is_complete(text) in (True, False)
    assert all(isinstance(part, str) for part in parse_answer(text))


@QUICK
@given(jumbles(*(piece for piece in PIECES if piece != "</think>")))
def test_nothing_runs_from_inside_a_thinking_channel(text):
    assert parse_step(f"<think>{text}", NAMES).tool is None
    assert not action_is_complete(f"<think>{text}")


@pytest.mark.parametrize(
    "piece", ["[", '{"a":', '{"name":[', "Action: ", "calc[", " ", "*", "\\boxed{", "tool["]
)
def test_a_runaway_reply_is_no_action(piece):
    assert parse_step(piece * 5000, NAMES).tool is None
    assert len(parse_answer(piece * 5000)) == 2


@pytest.mark.parametrize(
    "reply", ["Action: Calculate[2+2]", "calculator[2+2]", 'Action: calculate(expr="2+2")']
)
def test_calc_is_known_by_its_usual_other_names(reply):
    parsed = parse_step(reply, ["calc"])
    assert (parsed.tool, parsed.argument) == ("calc", "2+2")


def test_a_tool_of_ones_own_keeps_such_a_name():
    assert parse_step("Action: Calculate[2+2]", ["calc", "calculate"]).tool == "calculate"
