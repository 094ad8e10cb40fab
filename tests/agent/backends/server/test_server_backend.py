import base64
import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from PIL import Image

from agent import compare
from agent.backends.load import load_backend
from agent.backends.protocol import BackendError, Message, Request, ToolCall
from agent.backends.server.backend import ServerBackend
from agent.events import collect
from agent.settings import Settings
from tests.fake_server import PROMPT_TOKENS, FakeServer, Fault, Reply, text_of

HELLO = (Message("user", "Hello, Mrs Private"),)
SOON = {"retry-after-ms": "5"}


@pytest.fixture
def server():
    with FakeServer(lambda body: "one two three four") as server:
        yield server


@pytest.fixture
def backend(server):
    with closing(ServerBackend(server.url)) as backend:
        yield backend


def ask(backend, messages=HELLO, cancel=None, **options):
    request = Request(messages, **{"max_tokens": 50, **options})
    *pieces, usage = backend.generate(request, cancel or threading.Event())
    return "".join(pieces), usage


def test_a_base_url_alone_selects_the_server_and_its_one_model(server):
    with closing(load_backend(Settings(base_url=server.url.removesuffix("/v1")))) as backend:
        text, usage = ask(backend)
    assert (backend.info.model, backend.info.takes_grammar) == ("fake-model", False)
    assert (text, usage.prompt_tokens, usage.output_tokens) == ("one two three four", PROMPT_TOKENS, 4)
    assert usage.log_probability == -1.0
    assert server.requests[0]["temperature"] == 0


def test_several_models_are_listed_and_none_is_guessed():
    with (
        FakeServer(models=("a", "b", "nomic-embed")) as server,
        pytest.raises(BackendError, match="a, b\\.$"),
    ):
        ServerBackend(server.url)


@pytest.mark.parametrize("url", ["", "127.0.0.1:8000", "ftp://127.0.0.1", "http://", "http://127.0.0.1:x"])
def test_a_bad_address_shows_the_right_form(url):
    with pytest.raises(BackendError, match="--base-url such as"):
        ServerBackend(url)


@pytest.mark.parametrize("whole", [False, True])
def test_stops_are_enforced_here(server, backend, whole):
    server.reply = lambda body: Reply("calc[1+1]\nObservation: 3", whole=whole)
    text, usage = ask(backend, stop_when=lambda text: "]" in text)
    assert (text, usage.cut_off) == ("calc[1+1]", False)
    assert usage.prompt_tokens > 0 and usage.output_tokens == 1


def test_a_reply_that_ends_at_its_stop_keeps_the_servers_counts(backend):
    assert ask(backend, stop_when=lambda text: "four" in text)[1].prompt_tokens == PROMPT_TOKENS


def test_missing_usage_is_estimated(server, backend):
    server.reply = lambda body: Reply("one two", usage=False)
    assert ask(backend)[1].output_tokens == 2


@pytest.mark.parametrize("after", [None, 2])
def test_cancel_ends_a_stalled_request_and_hangs_up(server, backend, after):
    server.faults.append(Fault(after=after, then="stall"))
    _, usage = ask(backend, cancel=server.stalling)
    assert not usage.cut_off
    assert server.hung_up.wait(10)
    assert ask(backend)[0] == "one two three four"


def test_busy_and_failing_servers_are_retried(server, backend):
    server.faults += [Fault(429, headers=SOON), Fault(503, "<html>", SOON)]
    assert ask(backend)[0] == "one two three four"
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("faults", "words"),
    [
        ([Fault(429, headers=SOON)] * 4, "too busy"),
        ([Fault(500, "Mrs Private", SOON)] * 4, "HTTP 500"),
        ([Fault(400, {"error": {"message": "request exceeds the available context size"}})], "context"),
        ([Fault(400, {"message": "This model's maximum context length is 4096"})], "context"),
        ([Fault(400, {"error": "image input is not supported"})], "does not take images"),
        ([Fault(422, {"detail": [{"input": "Hello, Mrs Private"}]})], "HTTP 422"),
        ([Fault(404, {"error": "no such model"})], "--model"),
        ([Fault(after=2, then="error", body="Mrs Private")], "middle of a reply"),
        ([Fault(after=2, then="error", body="CUDA out of memory")], "out of memory"),
        ([Fault(after=2, then="drop")], "broke off"),
        ([Fault(after=2, then="garbage")], "OpenAI chat format"),
    ],
)
def test_a_fault_is_named_without_quoting_the_question(server, backend, faults, words):
    server.faults += faults
    with pytest.raises(BackendError, match=words) as caught:
        ask(backend)
    assert "Private" not in str(caught.value)
    assert ask(backend)[0] == "one two three four"


def test_a_server_that_dies_is_named_without_its_password():
    with FakeServer() as server:
        backend = ServerBackend(server.url.replace("//", "//ann:hunter2@"), retries=0)
    with closing(backend), pytest.raises(BackendError, match="cannot be reached") as caught:
        ask(backend)
    assert backend.info.place == f"the server at 127.0.0.1:{server.server_port}"
    assert "hunter2" not in str(caught.value)


def test_the_key_comes_from_the_environment_and_is_never_shown(monkeypatch):
    with FakeServer(key="right-key") as server:
        monkeypatch.setenv("OPENAI_API_KEY", "wrong-key")
        monkeypatch.delenv("FOURLENS_API_KEY", raising=False)
        with pytest.raises(BackendError, match="FOURLENS_API_KEY") as caught:
            ServerBackend(server.url)
        assert "wrong-key" not in str(caught.value)
        monkeypatch.setenv("FOURLENS_API_KEY", "right-key")
        with closing(ServerBackend(server.url)) as backend:
            assert "right-key" not in repr((ask(backend), backend.info))


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_reasoning_and_calls_become_text(server, backend, field):
    server.reply = lambda body: Reply("", "Add them.", field, ("calc", '{"expression": "1 + 1"}'))
    tools = ({"type": "function", "function": {"name": "calc"}},)
    text, _ = ask(backend, tools=tools)
    call = json.dumps({"name": "calc", "arguments": {"expression": "1 + 1"}})
    assert text == f"<think>Add them.</think><tool_call>{call}</tool_call>"
    assert server.requests[0]["tools"] == list(tools)


def test_a_call_that_is_cut_off_stays_open(server, backend):
    server.reply = lambda body: Reply(call=("calc", '{"expression": "1 + 1"}'))
    text, usage = ask(backend, max_tokens=3)
    assert usage.cut_off and text.endswith('"1')


def test_native_history_and_images_are_in_the_portable_form(server, backend):
    page = Image.new("RGB", (3072, 1024))
    call = Message("assistant", "", call=ToolCall("crop", {"region": "HR"}))
    _, usage = ask(backend, (Message("user", "HR?", (page,)), call, Message("tool", "76", (page,))))
    user, assistant, tool, crop = server.requests[0]["messages"]
    url = user["content"][0]["image_url"]["url"]
    assert Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).size == (1536, 512)
    assert tool == {"role": "tool", "tool_call_id": assistant["tool_calls"][0]["id"], "content": "76"}
    assert crop["role"] == "user" and "user: <image>HR?" in usage.prompt


@pytest.mark.parametrize(
    ("kind", "sent"),
    [
        ("regex", {"structured_outputs": {"regex": "ab"}}),
        ("gbnf", {"grammar": 'root ::= "ab"\n'}),
        ("none", {}),
    ],
)
def test_the_grammar_goes_in_the_servers_own_field(server, kind, sent):
    with closing(ServerBackend(server.url, grammar=kind)) as backend:
        ask(backend, grammar="ab")
    assert {
        key: value for key, value in server.requests[0].items() if "gram" in key or "struc" in key
    } == sent


def test_thinking_is_switched_and_a_refused_switch_is_dropped(server):
    server.faults.append(Fault(400, {"error": "reasoning_effort must be low, medium or high"}))
    with closing(ServerBackend(server.url, "qwen3.5:9b")) as backend:
        ask(backend), ask(backend)
    assert ["reasoning_effort" in body for body in server.requests] == [True, False, False]
    assert server.requests[-1]["chat_template_kwargs"] == {"enable_thinking": False}


def test_requests_run_at_once_and_do_not_mix(server, backend):
    together = threading.Barrier(8, timeout=20)
    server.reply = lambda body: (together.wait(), text_of(body))[1]
    questions = [f"question number {number}" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda text: ask(backend, (Message("user", text),))[0], questions)) == questions


def test_a_thinking_model_gets_its_thought_back_as_reasoning(server):
    call = Message("assistant", "Add them.", call=ToolCall("calc", {"expression": "1+1"}))
    with closing(ServerBackend(server.url, "gemma4:31b")) as backend:
        ask(backend, (*HELLO, call, Message("tool", "2")))
    sent = server.requests[0]["messages"][1]
    assert (sent["content"], sent["reasoning"], sent["reasoning_content"]) == ("", "Add them.", "Add them.")


def test_native_calls_give_the_same_trace_as_free_text(server, backend):
    def reply(body):
        calculated = len(body["messages"]) > 1
        if "tools" not in body:
            return (
                "Thought: Done.\nAction: finish[180]"
                if calculated
                else "Thought: Add.\nAction: calc[76 + 104]"
            )
        name, value = ("finish", "180") if calculated else ("calc", "76 + 104")
        (schema,) = (tool["function"] for tool in body["tools"] if tool["function"]["name"] == name)
        arguments = json.dumps(dict.fromkeys(schema["parameters"]["properties"], value))
        return Reply(reasoning="Done." if calculated else "Add.", call=(name, arguments))

    server.reply = reply
    for protocol in ("free", "native"):
        settings = Settings(protocol=protocol, offline=True)
        run = collect(compare("What is 76 + 104?", backend=backend, settings=settings, paradigms=["react"]))
        steps = [(step.thought, step.tool, step.argument) for step in run.traces["react"].steps]
        assert steps == [("Add.", "calc", "76 + 104"), ("Done.", "finish", "180")]


def test_a_reasoning_model_is_sent_the_fields_that_it_takes(server, backend):
    refusals = (
        "Unsupported parameter: 'max_tokens' is not supported with this model. "
        "Use 'max_completion_tokens' instead.",
        "Unsupported value: 'temperature' does not support 0 with this model.",
    )
    server.faults += [Fault(400, {"error": {"message": message}}) for message in refusals]
    assert [ask(backend)[0] for _ in range(2)] == ["one two three four"] * 2
    assert len(server.requests) == 4
    assert not {"max_tokens", "temperature"} & server.requests[-1].keys()
    assert server.requests[-1]["max_completion_tokens"] > 50


@pytest.mark.parametrize(
    ("model", "opening"),
    [("fake-model", "Okay, let me see."), ("Qwen3-VL-8B-Thinking", "Thought: First try.")],
)
def test_a_draft_before_a_lone_closing_mark_never_runs(model, opening):
    reply = (
        f"{opening}\nAction: calc[1+1]\nNo, that is wrong.\n</think>\nAction: Calculate[2+2]\nObservation: 5"
    )
    with FakeServer(lambda body: reply) as server, closing(ServerBackend(server.url, model)) as backend:
        settings = Settings(offline=True, protocol="free", max_steps=1)
        run = collect(compare("Two and two?", None, backend=backend, settings=settings, paradigms=["react"]))
    step = run.traces["react"].steps[0]
    assert (step.tool, step.argument, step.observation[-3:]) == ("calc", "2+2", "= 4")
