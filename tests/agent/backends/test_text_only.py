"""A model that takes no images, on a loopback stand-in for llama.cpp."""

import json
import threading
from contextlib import closing

import pytest
from PIL import Image

from agent import compare
from agent.backends.load import load_backend
from agent.backends.protocol import TEXT_ONLY, Message, Request
from agent.case import CasePage
from agent.events import collect
from agent.prompts.free import EXAMPLE_OVER, UNSEEN
from agent.settings import Settings
from evals.runner import evaluate
from tests.fake_server import PROMPT_TOKENS, FakeServer, text_of
from tools.errors import InputError
from tools.page.box import Box
from tools.page.content import Cell, Page
from ui.render.export import export_html

WEIGHT = Cell(label="Weight", text="92", unit="kg", box=Box(0.1, 0.1, 0.3, 0.3))
PAGE = CasePage(Image.new("RGB", (96, 96), "white"), reading=Page(cells=[WEIGHT]))


def reply(body):
    text = text_of(body)
    if EXAMPLE_OVER not in text:
        return "Answer: I cannot see it"
    if "92 kg" in text:
        return "Action: finish[92 kg]"
    return "Action: crop[Weight]" if "Labels: Weight" in text else "Action: describe[]"


@pytest.fixture
def server():
    with FakeServer(reply) as server:
        server.props = {"modalities": {"vision": False}, "chat_template_caps": {"supports_tools": True}}
        yield server


def run_on(server, **options):
    settings = Settings(base_url=server.url, offline=True, **options)
    with closing(load_backend(settings)) as backend:
        assert backend.info.notice == TEXT_ONLY
        return collect(compare("What is the weight?", PAGE, backend=backend, settings=settings))


@pytest.mark.parametrize("protocol", ["free", "native"])
@pytest.mark.parametrize("by_flag", [False, True])
def test_it_reads_the_page_through_the_tools_and_is_sent_no_image(server, protocol, by_flag):
    server.props = None if by_flag else server.props
    run = run_on(server, protocol=protocol, text_only=by_flag)
    answers = [trace.answer for trace in run.traces.values()]
    assert answers == ["I cannot see it", "I cannot see it", "92 kg", "92 kg"]
    assert run.traces["react"].evidence[0].regions and TEXT_ONLY in export_html(run)
    assert all(UNSEEN in text_of(body) and "image_url" not in json.dumps(body) for body in server.requests)


@pytest.mark.parametrize("lacking", ["supports_tools", "supports_tool_calls"])
def test_functions_go_in_words_where_the_servers_template_would_drop_them(server, lacking):
    server.props["chat_template_caps"][lacking] = False
    assert run_on(server, protocol="native").traces["act"].answer == "92 kg"
    last = max(server.requests, key=lambda body: len(body["messages"]))
    roles = [message["role"] for message in last["messages"]]
    assert "tools" not in last and "shock_index" in text_of(last)
    assert roles == ["user", "assistant"] * (len(roles) // 2) + ["user"]
    for body in (body for body in server.requests if body["messages"][1:]):
        thinks, call = body["chat_template_kwargs"]["enable_thinking"], body["messages"][1]["content"]
        assert "<tool_call>" in call and call.startswith("<think>") == thinks


def test_a_reply_that_we_stop_has_the_servers_own_count(server):
    with closing(load_backend(Settings(base_url=server.url))) as backend:
        request = Request((Message("user", "Hello"),), 50, stop_when=lambda text: "Answer:" in text)
        *_, usage = backend.generate(request, threading.Event())
    assert usage.prompt_tokens == PROMPT_TOKENS


def test_a_report_says_so_and_keeps_seeing_runs_apart(server, tmp_path, monkeypatch):
    monkeypatch.setattr("agent.comparison.read_page", lambda image: PAGE.reading)
    PAGE.original.save(tmp_path / "page.png")
    case = {"id": "weight", "image": "page.png", "question": "What is the weight?", "answer": 92}
    (tmp_path / "cases.jsonl").write_text(json.dumps(case))
    files, settings = (
        (tmp_path / "cases.jsonl", tmp_path / "out"),
        Settings(base_url=server.url, text_only=True),
    )
    with closing(load_backend(settings)) as backend:
        summary = evaluate(*files, get_backend=lambda: backend, settings=settings)
        with pytest.raises(InputError, match="text_only"):
            evaluate(*files, get_backend=lambda: backend, settings=Settings(base_url=server.url))
    assert [figures.accuracy.count for figures in summary.paradigms.values()] == [0, 0, 1, 1]
    assert "cannot see the image" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
