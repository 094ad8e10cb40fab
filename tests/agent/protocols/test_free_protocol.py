"""An untaught model: what it is told, and what happens if it thinks unasked or its server forgets."""

import json
import re
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

from agent import compare
from agent.backends.server.backend import ServerBackend
from agent.case import CasePage
from agent.events import Wrote, collect
from agent.parser import parse_step
from agent.prompts import free as prompts
from agent.protocols.thinking import THINKING_TOKENS, THOUGHT_UNASKED
from agent.settings import Settings
from teach.pages.typed import typed
from tests.fake_server import FakeServer, Reply, text_of
from tools.page.box import Box
from tools.page.content import Cell, Line, Page
from tools.tool import Context
from tools.toolbox import get_tool, toolbox

PICTURE = Image.new("RGB", (96, 96), "white")
ROWS = {("Wind", "km/h"): (23, 47, 31), ("River", "cm"): (210, 265, 240)}
LOG = Page(
    cells=[
        Cell(label=label, unit=unit, column=f"0{2 * x}:00", text=str(value), box=Box(x / 5, y / 5, 0.9, 0.9))
        for y, ((label, unit), values) in enumerate(ROWS.items())
        for x, value in enumerate(values, 1)
    ]
)
LONG_THOUGHT = "Let me see.\nAction: calc[1+1]\n" + "Hmm. " * 950


def asked(server, paradigm, model=None, **options):
    settings = Settings(offline=True, **options)
    with closing(ServerBackend(server.url, model)) as backend:
        page = CasePage(PICTURE, reading=LOG)
        events = list(compare("Two and two?", page, backend=backend, settings=settings, paradigms=[paradigm]))
    assert not any("think>" in event.text for event in events if isinstance(event, Wrote))
    return collect(iter(events)).traces[paradigm]


def two_steps(body):
    return "Action: finish[4]" if len(body["messages"]) > 1 else "Action: calc[2+2]"


def run_tool(action, page=LOG):
    tool, _, argument = action.removesuffix("]").partition("[")
    return get_tool(tool)(argument, Context(image=PICTURE, read_page=lambda: page))


def test_the_examples_show_what_the_tools_really_do():
    others = typed("""
    Weight: 510 kg      Farrier: Anvil Forge
    Zorvanol strength: 500 mg in 50 mL      Target: River 1-3 m
    Ordered: ☑ Trim    ☐ New shoes
    Time              02:00   04:00   06:00
    River (m)         1.8     3.4     2.1
    Sky               Clear   Hail    Hail
    Rain (mm)         0       10      2.7
    Humidity (%)      60      75      90
    Zorvanol (mL/h)   6       15.3    12
    Oral (mL)         4000    2500    3000
    Urine (mL)        3100    2200    1900
    Pulse             38      40      36
    Systolic          125     128     120

    Drug         Dose     Route   Frequency
    Tavimycin    6500 mg  PO      BD
    Quellatine   90 mg    PO      OD
    """)
    log = Page(lines=others.lines, cells=[*LOG.row("Wind"), *others.cells])
    for example in (*prompts.EXAMPLES, prompts.TEXT_EXAMPLE):
        for _, action, observation in example.steps[:-1]:
            assert run_tool(action, log).text == observation
    for call in re.findall(r"\w+\[.*?\]", " ".join(get_tool(name).doc for name in ("crop", "row", "calc"))):
        assert run_tool(call, log).ok, call


@pytest.mark.parametrize("protocol", ["free", "native"])
def test_the_prompt_has_the_pages_labels_but_not_its_values(protocol):
    with FakeServer(two_steps) as server:
        asked(server, "act", protocol=protocol)
    prompt = text_of(server.requests[0])
    assert "Rows: Wind, River\nTimes: 02:00 to 06:00" in prompt and "265" not in prompt


@pytest.mark.parametrize(
    ("protocol", "paradigm", "thinks"),
    [("free", "direct", False), ("free", "react", False), ("native", "act", False), ("native", "cot", True)],
)
def test_a_model_of_no_known_family_gets_the_thinking_switch(protocol, paradigm, thinks):
    with FakeServer(lambda body: "<think>\n\n</think>Final answer: 4") as server:
        assert not asked(server, paradigm, protocol=protocol).steps[0].note
    assert server.requests[0]["chat_template_kwargs"] == {"enable_thinking": thinks}


@pytest.mark.parametrize(
    "thinking",
    [
        lambda said: Reply(said, LONG_THOUGHT, "reasoning"),
        lambda said: f"<think>{LONG_THOUGHT}</think>{said}",
        lambda said: f"{LONG_THOUGHT}</think>{said}",
    ],
    ids=["in a field", "between marks", "opened by the template"],
)
def test_a_model_that_thinks_anyway_is_given_room_and_it_is_said(thinking):
    with FakeServer(lambda body: thinking(two_steps(body))) as server:
        trace = asked(server, "act", "qwen3-vl:8b")
    assert [(step.argument, step.note) for step in trace.steps] == [
        ("2+2", THOUGHT_UNASKED),
        ("4", THOUGHT_UNASKED),
    ]
    assert [body["max_tokens"] for body in server.requests] == [900, THINKING_TOKENS, THINKING_TOKENS]
    assert trace.cost.model_calls == 3 and "Hmm" not in text_of(server.requests[-1])


def test_a_plan_is_not_read_from_the_thinking():
    replies = iter(["<think>1. calc[1+1]</think>1. calc[2+2]\n2. finish", "Final answer: 4"])
    with FakeServer(lambda body: next(replies)) as server:
        trace = asked(server, "plan")
    assert [step.argument for step in trace.steps if step.tool == "calc"] == ["2+2"]


@pytest.mark.parametrize(("context", "outcome"), [(1024, "error"), (16384, "answered")])
def test_ollama_is_not_left_to_drop_the_start_of_a_prompt(context, outcome):
    with FakeServer(two_steps) as server:
        server.loaded = [{"name": "fake-model:latest", "context_length": context}]
        trace = asked(server, "act")
    assert trace.outcome == outcome and ("OLLAMA_CONTEXT_LENGTH" in trace.detail) == (outcome == "error")


def test_a_server_whose_count_of_a_growing_prompt_falls_gives_no_answer():
    with FakeServer(two_steps) as server:
        server.count = lambda body: 3900 if len(body["messages"]) == 1 else 300
        trace = asked(server, "act")
    assert (trace.outcome, trace.answer) == ("error", None) and "was dropped" in trace.detail


def test_with_no_model_that_sees_describe_gives_what_was_read():
    assert run_tool("describe[]").text.startswith("Labels: Wind, River.")
    sign = Page(lines=[Line(text="No entry", box=Box(0, 0, 1, 1))])
    assert run_tool("describe[]", sign).text == "The text on it: No entry"
    assert not run_tool("describe[]", Page()).ok


def test_a_real_models_replies_are_read():
    """SmolLM3-3B wrote these, on llama.cpp, for questions of the tuning set."""
    lines = (Path(__file__).parents[2] / "fixtures/smollm3_replies.jsonl").read_text("utf-8").splitlines()
    for case in map(json.loads, lines):
        step = parse_step(case["reply"], toolbox(image=True, network=False))
        assert (step.tool, step.argument) == (case["tool"], case["argument"]) and step.thought
