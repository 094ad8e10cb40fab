import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from agent import compare, comparison
from agent.events import collect
from agent.paradigms import FOUR, PARADIGMS
from agent.paradigms.plan import read_plan
from agent.settings import Settings
from tests.agent.evidence.test_evidence import CHANGE, PAGE
from tests.scripted import ScriptedBackend, playing, steps_taken, uses_tools

CHALLENGERS = [name for name in PARADIGMS if name not in FOUR]
HR = "What was the heart rate at 12:00?"
READ_HR = ("Thought: Read it.\nAction: crop[HR at 12:00]", "Thought: Done.\nAction: finish[91]")


@pytest.fixture(autouse=True)
def known_page(monkeypatch):
    monkeypatch.setattr(comparison, "read_page", lambda image: PAGE)


def run(name, backend, question=HR, **options):
    image = Image.new("RGB", (60, 60), "white")
    events = compare(
        question, image, backend=backend, paradigms=[name], settings=Settings(offline=True, **options)
    )
    return collect(events).traces[name]


def in_turn(*replies, **options):
    remaining = iter(replies)
    return ScriptedBackend(lambda request: next(remaining), **options)


def voting(answers, *steps):
    def reply(request):
        if uses_tools(request):
            return steps[min(steps_taken(request), len(steps) - 1)]
        return answers[request.seed - 1]

    return ScriptedBackend(reply)


def headings(trace):
    return [step.heading for step in trace.steps if step.heading]


def actions(trace):
    return [f"{step.tool}[{step.argument}]" for step in trace.steps if step.tool]


@pytest.mark.parametrize("protocol", ["free", "native"])
@pytest.mark.parametrize("name", CHALLENGERS)
def test_every_challenger_answers_and_accounts_for_every_call(name, protocol):
    def reply(request):
        if "Write the plan" in request.messages[0].text:
            return "1. crop[HR at 12:00]\n2. finish"
        return READ_HR[min(steps_taken(request), 1)] if uses_tools(request) else "Answer: 91"

    backend = ScriptedBackend(reply)
    trace = run(name, backend, protocol=protocol)
    assert (trace.answer, trace.outcome, trace.flags) == ("91", "answered", [])
    assert trace.evidence[0].detail == "HR at 12:00"
    assert trace.cost.model_calls == len(backend.requests) == sum(len(step.calls) for step in trace.steps)


def test_page_text_gets_every_value_with_its_label_and_answers_once():
    backend = in_turn("Answer: 91")
    run("page_text", backend)
    [message] = backend.requests[0].messages
    assert all(text in message.text for text in ("at 12:00 = 91 bpm", "Weight: 92 kg", "bleep 4471"))
    assert "at 10:00 = not recorded" in message.text and message.images


def test_a_vote_counts_what_is_claimed_and_not_how_it_is_phrased():
    backend = voting(["Answer: 104", "Answer: 91 bpm", "", "Answer: It was 91.0 at 12:00.", "Answer: 82"])
    trace = run("vote", backend)
    assert (trace.answer, list(trace.tally.items())) == ("91 bpm", [("91", 2), ("104", 1), ("82", 1)])
    assert headings(trace) == [*(f"Sample {n} of 5" for n in range(1, 6)), "Vote"]
    assert [(request.seed, request.temperature) for request in backend.requests] == [
        (n, 0.7) for n in range(1, 6)
    ]


def test_a_tie_goes_to_the_earliest_and_no_ballot_is_no_answer():
    assert run("vote", voting([f"Answer: {n}" for n in (7, 8, 8, 7, 9)])).answer == "7"
    empty = run("vote", voting([""] * 5))
    assert (empty.answer, empty.outcome) == (None, "format_error")


def test_each_react_sample_starts_afresh():
    trace = run("vote_react", playing(*READ_HR))
    assert actions(trace) == ["crop[HR at 12:00]", "finish[91]"] * 5 and trace.tally == {"91": 5}


def test_backoff_votes_only_if_react_does_not_finish():
    assert run("backoff", voting(["Answer: 82"] * 5, *READ_HR)).tally == {}
    stuck = run("backoff", voting(["Answer: 82"] * 5, READ_HR[0]))
    assert (stuck.answer, stuck.outcome, stuck.tally) == ("82", "answered", {"82": 5})


@pytest.mark.parametrize(("votes", "answer"), [((82, 82, 82, 76, 104), "82"), ((82, 82, 76, 76, 104), "91")])
def test_backoff_vote_acts_only_without_a_majority(votes, answer):
    trace = run("backoff_vote", voting([f"Answer: {vote}" for vote in votes], *READ_HR))
    assert trace.answer == answer and sum(trace.tally.values()) == 5


PLAN = "1. crop[HR at 08:00]\n2. crop[HR at 14:00]\n3. calc[#2 - #1]\n4. finish"


@pytest.mark.parametrize("small", [False, True])
def test_a_plan_runs_without_the_model_and_passes_results_on(small):
    backend = in_turn(PLAN, "Action: finish[28]", small=small)
    trace = run("plan", backend, CHANGE)
    assert actions(trace) == ["crop[HR at 08:00]", "crop[HR at 14:00]", "calc[104 - 76]", "finish[28]"]
    assert trace.cost.model_calls == 2 and len(trace.evidence[0].regions) == 2
    assert "#2 - #1" in backend.requests[0].messages[0].text
    assert bool(backend.requests[0].grammar) == small


@pytest.mark.parametrize("bad", ["crop[Lactate]", "calc[#7 + 1]", "ponder the chart"])
def test_a_failed_step_earns_one_new_plan_and_no_more(bad):
    failing = f"1. {bad}\n2. crop[Weight]"
    backend = in_turn(failing, failing, "Action: finish[not recorded]")
    trace = run("plan", backend)
    assert headings(trace) == ["Plan", "New plan"] and trace.answer == "not recorded"
    assert "crop[Weight]" not in actions(trace)
    assert trace.steps[1].observation in backend.requests[1].messages[0].text.replace(" (", "[").replace(
        ")", "]"
    )


def test_a_plan_keeps_to_the_step_budget():
    trace = run("plan", in_turn(PLAN, "Action: finish[28]"), CHANGE, max_steps=2)
    assert trace.outcome == "step_limit" and len(actions(trace)) == 3


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["1. ", "calc[", "]", "\n", "#1", "finish", "**"]) | st.text(max_size=3)).map(
        "".join
    )
)
def test_any_text_reads_as_a_plan_of_known_tools_or_errors(text):
    assert all(step.tool == "calc" or step.error for _, step in read_plan(text, ["calc"]))


@pytest.mark.parametrize("small", [False, True])
def test_reflect_asks_for_the_state_against_the_goal(small):
    backend = in_turn(*READ_HR, small=small)
    assert run("reflect", backend).answer == "91"
    assert "restate the goal" in backend.requests[0].messages[0].text


def test_retry_stops_at_a_supported_answer():
    assert headings(run("retry", playing(*READ_HR))) == ["Attempt 1"]


@pytest.mark.parametrize("small", [False, True])
def test_retry_reflects_once_and_is_never_told_the_answer(small):
    backend = in_turn("Action: finish[73]", "Next time I will read the cell.", *READ_HR, small=small)
    trace = run("retry", backend)
    assert headings(trace) == ["Attempt 1", "Reflection", "Attempt 2"]
    assert (trace.answer, trace.flags) == ("91", [])
    reflecting, retrying = (backend.requests[index].messages[-1].text for index in (1, 2))
    assert "73 is unsupported" in reflecting and "I will read the cell" in retrying
    assert "91" not in reflecting + retrying


def test_retry_gives_up_after_the_second_attempt():
    trace = run("retry", playing("Action: finish[73]"))
    assert (trace.answer, trace.cost.model_calls, trace.flags[0].kind) == ("73", 3, "contradiction")


@pytest.mark.parametrize(
    ("choice", "kept", "note"), [("Step 2.", "B", "chose it"), ("Hm.", "A", "not be read")]
)
def test_a_tree_goes_on_from_the_step_that_the_model_chose(choice, kept, note):
    first_level = [f"Thought: Try plan {name}! Then more.\nAnswer: 1" for name in "ABA"]
    backend = in_turn(*first_level, choice, *["Answer: 1"] * 3, "Thought: Done.\nAnswer: 91")
    trace = run("tree", backend)
    assert (trace.answer, trace.cost.model_calls) == ("91", 8)
    assert trace.steps[3].thought == f"Try plan {kept}!" and note in trace.steps[3].note
    assert "1. Try plan A!\n2. Try plan B!\nWhich" in backend.requests[3].messages[0].text
    assert f"so far: Try plan {kept}!\n" in backend.requests[-1].messages[0].text
