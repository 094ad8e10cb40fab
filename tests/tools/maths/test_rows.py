"""Named rows in calc, windows of time, and sums on clocks."""

import statistics

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from agent.evidence import label
from agent.run import Step, Trace
from tests.agent.evidence.test_evidence import BOX, PAGE
from tools.page.box import Box
from tools.page.content import Cell, Page
from tools.tool import Context
from tools.toolbox import get_tool

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def work(*actions, page=PAGE):
    context = Context(image=Image.new("RGB", (50, 50)), read_page=lambda: page, terse=True)
    steps = []
    for action in actions:
        tool, _, argument = action[:-1].partition("[")
        result = get_tool(tool)(argument, context)
        kept = {name: getattr(result, name) for name in ("value", "regions", "cells", "answers")}
        steps.append(Step(tool=tool, argument=argument, observation=result.text, error=not result.ok, **kept))
    return steps


def pulses(values, start=20, gap=2):
    times = [f"{(start + gap * at) % 24:02}:00" for at in range(len(values))]
    boxes = [Box(at / 13, 0.1, (at + 1) / 13, 0.2) for at in range(len(values))]
    cells = zip(times, values, boxes, strict=True)
    return Page(cells=[Cell(label="HR", column=time, text=str(v), box=box) for time, v, box in cells])


@pytest.mark.parametrize(
    ("expression", "finding"),
    [
        ("mean(x)", "88.25 bpm"),
        ("median(x)", "86.5 bpm"),
        ("max(x) - min(x)", "28 bpm"),
        ("count(x > 80)", "3 readings"),
        ("last(x)", "104 bpm at 14:00"),
        ("nth(x, 2)", "82 bpm at 10:00"),
        ("nth(sorted(x), -2)", "91 bpm at 12:00"),
        ("mean(x[-2:])", "97.5 bpm"),
        ("mean(last(x, 2))", "97.5 bpm"),
        ("when(max(x))", "14:00 (104 bpm)"),
        ("when(first(x > 90))", "12:00 (91 bpm)"),
        ("max(diff(x))", "13 bpm at 14:00"),
        ("max(x) > 100", "Yes: 104 bpm at 14:00 is above 100"),
        ("min(x[y > 37])", "91 bpm at 12:00"),  # the temperature has a gap, so positions would mislead
        ("104 > 110", "No: 104 is not above 110"),
        ("14:00 - 08:00", "6 hours"),
        ("2 am - 10 pm", "4 hours"),
        ("23:00 + 90 min", "00:30"),
        ("2026-02-27 + 2 days", "2026-03-01 (Sunday)"),
    ],
)
def test_sums(expression, finding):
    assert work("row[HR]", "row[Temp]", f"calc[{expression}]")[-1].answers == [finding]


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("nth(x, 9)", "only 4 readings"),
        ("mean(x[x > 200])", "No reading"),
        ("when(mean(x))", "no time"),
        ("y + 2 kg", "units differ"),
        ("03/04/2026 + 1 day", "ambiguous"),
    ],
)
def test_refusals(expression, advice):
    step = work("row[HR]", "row[Temp]", f"calc[{expression}]")[-1]
    assert step.error and advice in step.observation


@pytest.mark.parametrize(
    ("window", "values"),
    [
        ("after 22:00", "3 4 5"),
        ("from 10 pm", "2 3 4 5"),
        ("before midnight", "1 2"),
        ("until 01:00", "1 2 3"),
        ("from 22:00 to 2 am", "2 3 4"),
        ("last 4 h", "4 5"),
    ],
)
def test_windows_run_over_midnight(window, values):
    [step] = work(f"row[HR {window}]", page=pulses([1, 2, 3, 4, 5]))
    assert [cell.text for cell in step.cells] == values.split()


@pytest.mark.parametrize(
    ("expression", "answer", "cells"),
    [
        ("mean(x)", "88.25 bpm", ["HR at 08:00", "HR at 10:00", "HR at 12:00", "HR at 14:00"]),
        ("mean(last(x, 2))", "97.5 bpm", ["HR at 12:00", "HR at 14:00"]),
        ("max(x[y > 38])", "104 bpm", ["HR at 14:00", "Temp at 14:00"]),
    ],
)
def test_evidence_follows_a_sum_back_to_every_cell(expression, answer, cells):
    trace = Trace(answer=answer, steps=work("row[HR]", "row[Temp]", f"calc[{expression}]"))
    label(trace, "Work it out for when the temperature was over 38.", PAGE)
    assert trace.evidence[0].source == "calculated"
    assert set(trace.evidence[0].regions) == {BOX[name] for name in cells}


def test_a_row_asked_for_at_one_time_gives_that_cell():
    assert work("row[HR at 10 am]")[0].observation == "HR at 10:00 = 82 bpm"


def test_an_invented_number_in_a_sum_on_rows_is_flagged():
    trace = Trace(answer="3 readings", steps=work("row[HR]", "calc[count(x > 79)]"))
    label(trace, "How many heart rates were above 89?", PAGE)
    assert "unseen_operand" in [flag.kind for flag in trace.flags]


@seeded
@given(st.lists(st.integers(30, 200), min_size=2, max_size=12), st.integers(30, 200))
def test_sums_agree_with_python(values, limit):
    sums = {"mean(x)": statistics.mean(values), "median(x)": statistics.median(values), "sum(x)": sum(values)}
    sums |= {f"count(x > {limit})": sum(v > limit for v in values), "nth(sorted(x), 2)": sorted(values)[1]}
    _, *steps = work("row[HR]", *(f"calc[{text}]" for text in sums), page=pulses(values))
    assert [step.value for step in steps] == pytest.approx(list(sums.values()))


_SUM_WORDS = (
    "x y mean when first nth sorted diff any hours stdev ( ( ) ) [ ] : , > == - / ^ and 0 2 1e30 14:00"
)
_WINDOW_WORDS = "after before from to until between and last h 10:00 25:99 noon 2 pm 0 999 , on"


@seeded
@given(*(st.lists(st.sampled_from(words.split()), max_size=9) for words in (_SUM_WORDS, _WINDOW_WORDS)))
def test_any_sum_or_window_gets_a_result_or_a_refusal(sum_words, window_words):
    actions = f"row[HR {' '.join(window_words)}]", "row[Temp]", f"calc[{' '.join(sum_words)}]"
    assert all(step.observation for step in work(*actions))
