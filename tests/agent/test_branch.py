"""Editing one step of a saved run."""

import json
from dataclasses import replace

import pytest
from PIL import Image

from agent import branch, collect, compare, comparison
from agent.case import CasePage
from agent.run import Run
from agent.settings import Settings
from agent.store import load_run, save_run
from tests import ROOT
from tests.agent.evidence.test_evidence import PAGE
from tests.agent.protocols.test_taught_protocol import HR, ask, in_terminal, known_page, taught  # noqa: F401 (a fixture)
from tests.scripted import ScriptedBackend, playing
from tests.ui.cli.conftest import fourlens  # noqa: F401 (a fixture)
from tools.errors import InputError
from tools.page.box import Box
from tools.page.content import Correction
from ui.render.export import export_html

OFFLINE = Settings(offline=True)
THOUGHT = "I need the temperature (at 12:00)."


def branched(run, name, step, backend, **edit):
    return collect(branch(run, name, step, backend=backend, settings=OFFLINE, **edit))


def saying(*replies, **options):
    remaining = iter(replies)
    return ScriptedBackend(lambda request: next(remaining), **options)


@pytest.fixture
def run():
    return ask(taught("crop[Weight]", "crop[HR at 12:00]", "finish[91 bpm]"))


@pytest.mark.parametrize("protocol", ["taught", "free", "native"])
@pytest.mark.parametrize("grammars", [True, False])
def test_the_model_acts_on_a_given_thought(run, protocol, grammars):
    run.protocol, run.adapter = protocol, ""
    backend = saying("Action: crop[Temp at 12:00]", "Action: finish[37.6]", small=grammars)
    new = branched(run, "react", 2, backend, thought=THOUGHT)
    kept, edited, last = new.traces["react"].steps
    assert list(new.traces) == ["react"] and kept == run.traces["react"].steps[0]
    assert (edited.thought, edited.edited, last.edited) == (THOUGHT, "thought", None)
    assert "37.6" in edited.observation and new.traces["react"].cost.model_calls == 3
    first, second = backend.requests
    if grammars and protocol != "native":
        assert r"I need the temperature \(at 12:00\)\.\nAction" in first.grammar
    else:
        assert THOUGHT in first.messages[-2].text
    assert any(THOUGHT in message.text for message in second.messages)
    assert "temperature" not in (second.grammar or "").partition("(")[0]
    assert all("A person wrote this thought" in view for view in (export_html(new), in_terminal(new)))


def test_a_chain_of_thought_can_be_replaced(run):
    trace = branched(run, "cot", 1, taught(), thought="It was 91.").traces["cot"]
    assert (trace.steps[0].thought, trace.answer) == ("It was 91.", "91 bpm")


def test_a_planted_observation_is_a_persons_and_not_the_pages(run):
    backend = taught("", "", "finish[104 bpm]")
    new = branched(run, "act", 2, backend, observation="HR at 12:00 = 104 bpm")
    trace = new.traces["act"]
    planted, [evidence] = trace.steps[1], trace.evidence
    assert (planted.edited, planted.cells, planted.regions) == ("observation", [], [])
    assert (evidence.source, evidence.step, evidence.regions) == ("question", 1, [])
    assert [request.messages[-1].text for request in backend.requests] == ["HR at 12:00 = 104 bpm"]
    assert "Written by a person" in export_html(new) and "No tool returned it" in in_terminal(new)


def test_named_rows_are_rebuilt():
    run = ask(taught("row[HR]", "finish[?]"))
    new = branched(run, "react", 2, taught("", "calc[max(x)]", "finish[104]"), thought="Its peak.")
    assert new.traces["react"].steps[1].value == 104


def test_corrections_focus_and_date_hold(monkeypatch):
    corrections = [Correction(box=PAGE.cells[2].box, text="19")]
    picture, backend = Image.new("RGB", (60, 60)), taught("finish[?]")
    page = CasePage(picture, corrections=tuple(corrections), focus=Box(0, 0, 1, 0.5))
    events = compare(HR, page, backend=backend)
    run = collect(events).model_copy(update={"today": "2020-02-03"})
    monkeypatch.setattr(comparison, "read_page", None)
    backend = taught("crop[HR at 12:00]", "crop[Weight]", "today[]", "finish[19]")
    seen = [
        step.observation for step in branched(run, "react", 1, backend, thought="Go.").traces["react"].steps
    ]
    assert "19" in seen[0] and "92" not in seen[1] and "2020" in seen[2]


def test_a_run_that_was_put_in_parts_is_refused(run):
    run.traces["act"].steps[0].heading = "Part 1 of 2: Why?"
    with pytest.raises(InputError, match="Ask its question again"):
        branched(run, "act", 1, taught(), observation="1")


def test_a_later_sample_of_a_vote():
    votes = ask(taught(), paradigms=["vote"])
    backend = taught()
    assert branched(votes, "vote", 4, backend, thought="Hm.").traces["vote"].tally == {"91": 5}
    assert [request.seed for request in backend.requests] == [4, 5]


@pytest.mark.parametrize(
    ("name", "step", "edit", "words"),
    [
        ("react", 0, {"thought": "x"}, "count from 1 to 3"),
        ("react", 4, {"thought": "x"}, "no step 4"),
        ("react", 3, {"observation": "x"}, "Steps that do: 1, 2"),
        ("cot", 1, {"observation": "x"}, "calls no tool"),
        ("act", 1, {"thought": "x"}, "writes no thought"),
        ("vote", 1, {"thought": "x"}, "It has: direct, cot"),
        ("react", 1, {}, "either"),
        ("react", 1, {"thought": "x", "observation": "y"}, "not both"),
        ("react", 1, {"thought": " "}, "1 to 1,000"),
    ],
)
def test_an_impossible_edit_is_explained(run, name, step, edit, words):
    with pytest.raises(InputError, match=words):
        branched(run, name, step, taught(), **edit)


def test_the_command_branches_a_format_1_run(fourlens):  # noqa: F811
    old = ROOT / "tests" / "fixtures" / "format-1.json"
    fourlens.backend = playing("Action: finish[36]")
    edit = ("--paradigm", "plan", "--observation", "HR at 14:00 = 112 bpm")
    status, _, err = fourlens("branch", old, *edit, "--step", 9)
    assert (status, fourlens.loads) == (2, []) and "no step 9" in err
    status, out, _ = fourlens("branch", old, *edit, "--step", 3, "--json", "--out", "new.json")
    new = Run.model_validate(json.loads(out))
    assert status == 0 and new == load_run("new.json") and fourlens.loads[0].adapter == "none"
    assert new.traces["plan"].steps[3].value == 36 and new.today == "2026-12-25"


def test_a_branch_can_be_branched(run, tmp_path):
    backend = taught("", "", "finish[5]")
    save_run(branched(run, "react", 1, backend, observation="Weight = 5 kg"), tmp_path / "run.json")
    backend.info = replace(backend.info, adapter="other@11111111")
    again = branched(load_run(tmp_path / "run.json"), "react", 2, backend, thought="Enough.")
    assert [step.edited for step in again.traces["react"].steps[:2]] == ["observation", "thought"]
    assert again.adapter == "other@11111111"
