"""What `native` steps look like through the models' own chat templates."""

import json
import re
from dataclasses import replace
from importlib.resources import files
from types import SimpleNamespace

import pytest
from PIL import Image

from agent import compare
from agent.backends.families import family_of
from agent.backends.layout import in_words
from agent.backends.local.chat import Chat
from agent.backends.server.wire import to_wire
from agent.case import CasePage
from agent.events import collect
from agent.parser import parse_step
from agent.settings import Settings
from tests import tiny_models
from tests.scripted import playing
from tools.page.box import Box
from tools.page.content import Cell, Page

GEMMA4 = ["gemma4", *(f"gemma4_v{revision}" for revision in range(2, 11))]
NAMES = [*GEMMA4, "qwen3_5_think", "qwen3_5_nothink", "qwen3_8", "qwen3_vl", "qwen2_5_vl", "gemma3"]
IMAGE = r"<\|image\|>|<\|image_pad\|>|<start_of_image>"
CUE = r"(model\n|assistant\n|<think>\n|thought\n|<tool_response\|>(<\|image\|>)?)\Z"
THOUGHTS = "First the pulse.", "Then a sum.", "Now the weight."


@pytest.fixture(scope="module")
def tokenizer():
    return tiny_models._tokenizer("<turn|>", bos_token="<bos>")


@pytest.fixture(scope="module")
def requests():
    """ReAct's requests: after a crop, after a sum, after a second crop, and for its best answer."""
    actions = "crop[HR]", "calc[76 + 1]", "crop[Weight]"
    steps = [
        f"Thought: {thought}\nAction: {action}" for thought, action in zip(THOUGHTS, actions, strict=True)
    ]
    cells = [Cell(label=label, text="76", box=Box(0.1, 0.1, 0.3, 0.3)) for label in ("HR", "Weight")]
    page = CasePage(Image.new("RGB", (96, 96), "white"), reading=Page(cells=cells))
    found = []
    for most in (4, 3):
        backend = playing(*steps, "Action: finish[77]")
        settings = Settings(protocol="native", offline=True, max_steps=most)
        collect(compare("Pulse?", page, backend=backend, settings=settings, paradigms=["react"]))
        found += backend.requests[-1 if found else 1 :]
    assert [sum(len(message.images) for message in request.messages) for request in found] == [2, 2, 3, 3]
    return found


def chat_of(tokenizer, template, name):
    processor = SimpleNamespace(tokenizer=tokenizer, chat_template=template, image_processor=None)
    return Chat(processor, family_of(name))


def assert_whole(prompt, request):
    assert len(re.findall(IMAGE, prompt)) == sum(len(message.images) for message in request.messages)
    assert all(prompt.count(message.text) == 1 for message in request.messages[1:] if message.role != "tool")
    assert "shock_index" in prompt and "HR = 76" in prompt


@pytest.mark.parametrize("name", NAMES)
def test_a_local_model_keeps_every_thought_crop_and_function(tokenizer, requests, name):
    chat = chat_of(tokenizer, tiny_models.real_template(name), name)
    for request in requests:
        prompt = chat.render(replace(request, thinking=True))
        assert_whole(prompt, request)
        assert re.search(CUE, prompt)
        assert name not in GEMMA4 or prompt.count("<|turn>") == prompt.count("<turn|>") + 1


@pytest.mark.parametrize(("name", "opening"), [("gemma4_v10", "thought\n"), ("qwen3_5_think", "<think>\n")])
def test_thoughts_stay_in_the_reasoning_channel_across_crops(tokenizer, requests, name, opening):
    prompt = chat_of(tokenizer, tiny_models.real_template(name), name).render(requests[2])
    assert all(opening + thought in prompt for thought in THOUGHTS)


def as_a_server_renders(tokenizer, template, request, name):
    turns = to_wire(request.messages, family_of(name))
    for turn in turns:
        for call in turn.get("tool_calls", ()):
            call["function"]["arguments"] = json.loads(call["function"]["arguments"])
        if isinstance(turn["content"], list):
            turn["content"] = [{"type": "image"} if "image_url" in part else part for part in turn["content"]]
    options = {"tools": list(request.tools) or None, "add_generation_prompt": True, "tokenize": False}
    return tokenizer.apply_chat_template(turns, chat_template=template, **options)


@pytest.mark.parametrize("name", ["gemma4_v10", "qwen3_5_think", "qwen3_8", "qwen3_vl", "gemma3"])
def test_a_served_model_keeps_them_too(tokenizer, requests, name):
    for request in requests:
        sent = in_words(request) if name == "gemma3" else request
        assert_whole(as_a_server_renders(tokenizer, tiny_models.real_template(name), sent, name), request)


def test_our_smollm2_template_adds_functions_and_changes_nothing_else(tokenizer, requests):
    ours = files("agent.backends").joinpath("templates/smollm2.jinja").read_text(encoding="utf-8")
    theirs, request = tiny_models.real_template("smollm2"), requests[1].without_images()
    assert "shock_index" not in as_a_server_renders(tokenizer, theirs, request, "smollm2")
    prompt = as_a_server_renders(tokenizer, ours, request, "smollm2")
    assert_whole(prompt, request)
    step = parse_step(prompt.split("<|im_start|>assistant\n")[2], ["calc"])
    assert (step.thought, step.tool, step.argument) == ("Then a sum.", "calc", "76 + 1")
    plain = [as_a_server_renders(tokenizer, one, in_words(request), "smollm2") for one in (ours, theirs)]
    assert plain[0] == plain[1]
