"""The `rules` challenger: the guided planner with no model."""

import pytest
from PIL import Image

from agent import collect, compare, comparison
from agent.settings import Settings
from tests.agent.evidence.test_evidence import CHANGE, PAGE
from tests.scripted import ScriptedBackend

HR = "What was the heart rate at 12:00?"


@pytest.fixture(autouse=True)
def known_page(monkeypatch):
    monkeypatch.setattr(comparison, "read_page", lambda image: PAGE)


def rules(question, protocol="auto", image=True):
    backend = ScriptedBackend(lambda request: "")
    picture = Image.new("RGB", (60, 60), "white") if image else None
    settings = Settings(offline=True, protocol=protocol)
    run = collect(compare(question, picture, backend=backend, paradigms=["rules"], settings=settings))
    assert not backend.requests
    return run.traces["rules"]


@pytest.mark.parametrize("protocol", ["taught", "free", "native"])
def test_it_takes_the_first_entry_of_each_menu_under_any_protocol(protocol):
    trace = rules(CHANGE, protocol)
    assert [f"{step.tool}[{step.argument}]" for step in trace.steps] == [s.offered[0] for s in trace.steps]
    assert (trace.outcome, trace.steps[-2].tool, trace.cost.model_calls) == ("answered", "calc", 0)


def test_it_splits_a_many_part_question():
    answer = rules(f"{HR} What is the weight?").answer
    assert [line.rpartition("→ ")[2] for line in answer.splitlines()] == ["91 bpm", "92 kg"]


def test_it_gives_no_answer_where_only_a_model_could_write_one():
    trace = rules("What is 17 times 23?", image=False)
    assert (trace.answer, trace.outcome) == (None, "step_limit") and "no model" in trace.detail


def test_describe_does_not_look():
    assert not any(step.seen_by_model for step in rules("What colour is the cat?").steps)
