"""The loop and `compare`, on a scripted model."""

import sys
import threading
from dataclasses import replace

import pytest
from PIL import Image

from agent import collect, compare
from agent.backends.protocol import BackendError
from agent.case import CasePage
from agent.events import Wrote
from agent.run import PageCost
from agent.settings import Settings
from tests.scripted import ScriptedBackend, playing, uses_tools
from tools import calc
from tools.errors import InputError
from tools.page.box import Box
from tools.page.content import Cell, Correction, Page

OFFLINE = Settings(offline=True, max_steps=5)
WEIGHT, HEIGHT = Box(0.1, 0.1, 0.3, 0.2), Box(0.6, 0.1, 0.8, 0.2)
PAGE = Page(
    cells=[
        Cell(label="Weight", text="70", unit="kg", box=WEIGHT),
        Cell(label="Height", text="175", unit="cm", box=HEIGHT),
    ],
    seconds=2.0,
)


@pytest.fixture
def sheet(monkeypatch):
    monkeypatch.setattr("agent.comparison.read_page", lambda image: PAGE)
    return Image.new("RGB", (400, 300), "white")


def run(backend, image=None, question="What is it?", settings=OFFLINE, **options):
    return collect(compare(question, image, backend=backend, settings=settings, **options))


def react(backend, image=None, **options):
    return run(backend, image, paradigms=["react"], **options).traces["react"]


def test_observations_come_only_from_tools():
    invented = "Thought: Multiply.\nAction: calc[73 * 18]\nObservation: 1300\nAction: finish[1300]"
    trace = react(playing(invented, "Action: finish[1314]"))
    assert [(step.tool, step.value) for step in trace.steps] == [("calc", 1314), ("finish", None)]
    assert "1300" not in trace.steps[0].calls[0].reply + trace.steps[1].calls[0].prompt
    assert (trace.answer, trace.outcome) == ("1314", "answered")


def test_a_malformed_step_is_shown_counted_and_retried():
    trace = react(playing("Hmm.", "Action: finish[4]"))
    assert (trace.steps[0].tool, trace.steps[0].error) == (None, True)
    assert (trace.answer, trace.cost.model_calls) == ("4", 2)


def test_a_model_that_never_acts_ends_in_a_format_error():
    trace = react(playing("Hmm."))
    assert (trace.answer, trace.outcome, len(trace.steps)) == (None, "format_error", 4)


@pytest.mark.parametrize(
    ("sums", "outcome"),
    [
        (["1+1", "1+1"], "repeated"),
        (["1+1", "2+2"] * 2, "repeated"),
        ([f"{n}+1" for n in range(5)], "step_limit"),
    ],
)
def test_a_stuck_model_is_asked_for_its_best_answer(sums, outcome):
    backend = playing(*(f"Action: calc[{text}]" for text in sums), "Action: finish[2]")
    trace = react(backend)
    assert (trace.answer, trace.outcome, len(trace.steps)) == ("2", outcome, len(sums) + 1)
    assert "best answer" in trace.steps[-1].note
    assert "best answer" in backend.requests[-1].messages[-1].text


def test_one_column_failing_leaves_the_others():
    def reply(request):
        if uses_tools(request):
            raise BackendError("The server went away.")
        return "Answer: 7"

    traces = run(ScriptedBackend(reply)).traces
    assert [trace.outcome for trace in traces.values()] == ["answered", "answered", "error", "error"]
    assert traces["react"].detail == "The server went away."


def test_a_tool_that_throws_is_our_fault_not_a_wrong_answer(monkeypatch):
    monkeypatch.setattr(calc, "TOOL", replace(calc.TOOL, run=lambda argument, context: 1 / 0))
    trace = react(playing("Action: calc[1+1]"))
    assert (trace.answer, trace.outcome) == (None, "error")
    assert "calc" in trace.detail


def test_a_tool_that_exits_ends_only_its_column(monkeypatch):
    monkeypatch.setattr(calc, "TOOL", replace(calc.TOOL, run=lambda argument, context: sys.exit()))
    assert react(playing("Action: calc[1+1]")).outcome == "error"


def test_act_and_react_differ_only_in_the_thought(sheet):
    backend = playing("Action: finish[1]")
    run(backend, sheet, paradigms=["act"])
    run(backend, sheet, paradigms=["react"])
    act, reacts = backend.requests

    def without_thoughts(request):
        return [
            line
            for line in request.messages[0].text.splitlines()
            if "Thought:" not in line and "Each turn" not in line
        ]

    assert without_thoughts(act) == without_thoughts(reacts)
    assert act.max_tokens == reacts.max_tokens


def test_every_paradigm_sees_the_image_and_reading_it_is_recorded_apart_and_once(sheet):
    backend = playing("Action: crop[Weight]", "Action: crop[Height]", "Action: finish[70 kg]")
    first = run(backend, sheet)
    assert len({id(request.messages[0].images[0]) for request in backend.requests}) == 1
    assert first.page_cost == PageCost(text_seconds=PAGE.seconds, image_seconds=1.0, image_tokens=1)
    trace = first.traces["react"]
    calls = [call for step in trace.steps for call in step.calls]
    assert trace.cost.prompt_tokens == sum(call.prompt_tokens - 1 for call in calls)
    assert sum(call.seconds for call in calls) == pytest.approx(0.01 * trace.cost.output_tokens)
    assert run(backend, after=first).page_cost.text_seconds == 0


def test_columns_that_work_at_the_same_time_share_the_clock():
    done = run(ScriptedBackend(lambda request: "Answer: " + "long " * 500), paradigms=["direct", "cot"])
    direct, cot = (trace.cost.seconds for trace in done.traces.values())
    assert direct == pytest.approx(cot) and 0 < direct + cot <= done.seconds + 1e-9


@pytest.mark.parametrize("sees_crops", [True, False])
def test_the_crop_reaches_a_model_that_can_use_it(sheet, sees_crops):
    backend = playing("Action: crop[Weight]", "Action: finish[70 kg]", sees_crops=sees_crops)
    assert react(backend, sheet).steps[0].regions[0].holds(WEIGHT)
    assert len(backend.requests[-1].messages[-1].images) == sees_crops


def test_the_control_withholds_what_a_crop_returns(sheet):
    backend = playing("Action: crop[Weight]", "Action: finish[?]")
    step = react(backend, sheet, blank_crops=True).steps[0]
    assert step.regions and not step.cells
    assert "70" not in backend.requests[-1].messages[-1].text
    assert not backend.requests[-1].messages[-1].images


def test_a_correction_is_used_and_marked(sheet):
    backend = playing("Action: crop[Weight]", "Action: finish[76 kg]")
    step = react(backend, CasePage(sheet, corrections=(Correction(box=WEIGHT, text="76,0 kg"),))).steps[0]
    assert (step.value, step.cells[0].corrected_from) == (76, "70")


def test_masked_pixels_never_reach_the_model(sheet):
    backend = playing("Action: finish[1]")
    run(backend, CasePage(sheet, masks=(Box(0, 0, 0.5, 1),)))
    assert all(
        request.messages[0].images[0].getpixel((50, 50)) != (255, 255, 255) for request in backend.requests
    )


def test_a_focus_is_all_that_model_and_tools_see(sheet):
    backend = playing("Action: crop[Height]", "Action: crop[0, 0, 0.5, 0.5]", "Action: finish[1]")
    trace = react(backend, CasePage(sheet, focus=Box(0, 0, 0.5, 0.5)))
    assert backend.requests[0].messages[0].images[0].size == (200, 150)
    assert trace.steps[0].error
    assert trace.steps[1].regions == [pytest.approx((0, 0, 0.25, 0.25))]


def test_a_reply_cut_at_the_token_limit_is_marked():
    trace = run(ScriptedBackend(lambda request: "Answer: " + "long " * 1000), paradigms=["direct"]).traces[
        "direct"
    ]
    assert trace.answer.endswith("[cut off at the token limit]")


def test_a_thought_cut_at_the_token_limit_is_asked_for_its_best_answer():
    replies = iter(["Thought: " + "97, " * 5000, "Answer: 97"])
    backend = ScriptedBackend(lambda request: next(replies))
    trace = run(backend, paradigms=["cot"]).traces["cot"]
    assert (trace.answer, trace.cost.model_calls) == ("97", 2) and "best answer" in trace.steps[1].note
    assert "97, 97" in backend.requests[1].messages[-1].text and trace.flags


def test_stop_ends_every_trace_and_keeps_what_was_written():
    cancel, events = threading.Event(), []
    backend = ScriptedBackend(lambda request: "word " * 800, delay=0.01)
    for event in compare("Why?", backend=backend, settings=OFFLINE, cancel=cancel):
        events.append(event)
        if isinstance(event, Wrote) and event.paradigm == "cot":
            cancel.set()
    traces = collect(events).traces
    assert {trace.outcome for trace in traces.values()} == {"cancelled"}
    assert traces["cot"].steps[0].thought.startswith("word")


def test_the_time_limit_is_named():
    trace = react(
        ScriptedBackend(lambda request: "word " * 800, delay=0.01), settings=replace(OFFLINE, time_limit=0.05)
    )
    assert trace.outcome == "cancelled"
    assert "time limit" in trace.detail


def test_native_calls_give_the_same_trace_as_free_text():
    call = '<tool_call>{"name": "%s", "arguments": {"%s": "%s"}}</tool_call>'
    backend = playing(
        "<think>Add.</think>" + call % ("calc", "expr", "2 + 3"), call % ("finish", "answer", "5")
    )
    native = react(backend, settings=replace(OFFLINE, protocol="native"))
    free = react(playing("Thought: Add.\nAction: calc[2 + 3]", "Action: finish[5]"))

    def story(trace):
        return [(step.thought, step.tool, step.argument, step.observation) for step in trace.steps]

    assert story(native) == story(free)
    assert [message.role for message in backend.requests[-1].messages] == ["user", "assistant", "tool"]


def test_a_native_reply_without_a_call_is_asked_for_a_call():
    step = react(playing("I need the sum."), settings=replace(OFFLINE, protocol="native")).steps[0]
    assert "Call one function" in step.observation and "tool[argument]" not in step.observation


def test_offline_removes_the_wikipedia_tools():
    step = react(playing("Action: search[Finland]", "Action: finish[?]")).steps[0]
    assert (step.tool, step.error) == (None, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"question": "  "}, "empty"), ({"question": "x" * 4001}, "4,000"), ({"paradigms": ["magic"]}, "magic")],
)
def test_bad_requests_name_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        run(playing("Hmm."), **options)
