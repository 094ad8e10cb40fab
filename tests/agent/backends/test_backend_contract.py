"""What every backend promises, checked on each. The local ones run the real SmolVLM-256M."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest
from PIL import Image

from agent.backends.load import load_backend
from agent.backends.protocol import BackendError, Message, Request, Usage
from agent.settings import Settings
from tests.fake_server import FakeServer, text_of
from tools.page.pixels import from_data_url

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
STORY = Request((Message("user", "Write a long story about a nurse."),), max_tokens=5)
RED, BLUE = (Image.new("RGB", (256, 128), colour) for colour in ("red", "blue"))  # wide, for fewer tiles


def fake_reply(body):
    if "structured_outputs" in body:
        return "Pulse: 76"
    if "colour" in text_of(body):
        red, _, blue = from_data_url(body["messages"][0]["content"][0]["image_url"]["url"]).getpixel((0, 0))
        return "Red" if red > blue else "Blue"
    return f"Seed {body['seed']} " * (body["temperature"] > 0) + "Once upon a time " * 200


def open_backend(name, stack):
    if name == "server":
        server = stack.enter_context(FakeServer(fake_reply, delay=0.002))
        return load_backend(Settings(base_url=server.url, server_grammar="regex"))
    if name == "mlx":
        pytest.importorskip("mlx_vlm")
    return load_backend(Settings(backend=name, model=MODEL))


LOCAL = [pytest.param(name, marks=pytest.mark.model) for name in ("onnx", "transformers", "mlx")]


@pytest.fixture(scope="module", params=["server", *LOCAL])
def backend(request):
    with ExitStack() as stack:
        yield stack.enter_context(closing(open_backend(request.param, stack)))


def ask(backend, request):
    *pieces, usage = backend.generate(request, threading.Event())
    assert isinstance(usage, Usage) and all(isinstance(piece, str) for piece in pieces)
    return "".join(pieces), usage


def colour_of(image):
    question = "What colour is this image? Answer with one word."
    return Request((Message("user", question, (image,)),), max_tokens=4, lane="colour")


def test_a_reply_streams_and_ends_with_its_usage(backend):
    *pieces, usage = backend.generate(STORY, threading.Event())
    assert len(pieces) > 1 and "about a nurse" in usage.prompt
    assert (usage.output_tokens, usage.cut_off) == (5, True)
    assert usage.prompt_tokens > 8 and usage.seconds > 0 and usage.log_probability < 0


@pytest.mark.parametrize(
    "backend",
    ["server", *LOCAL[:2], pytest.param("mlx", marks=[pytest.mark.model, pytest.mark.slow])],
    indirect=True,
)
def test_it_sees_the_image(backend):
    backend.prepare(RED)
    text, usage = ask(backend, colour_of(RED.copy()))
    assert "red" in text.lower() and usage.prompt.count("<image>") == 1 and not usage.cut_off


def test_a_second_image_of_the_same_size_never_gets_the_first_ones_answer(backend):
    if backend.info.backend == "mlx" and "CPU" in backend.info.place:
        pytest.skip("a tile takes over a minute; test_local_backends.py checks this in MLX on tiny models")
    assert "red" in ask(backend, colour_of(RED))[0].lower()
    assert "blue" in ask(backend, colour_of(BLUE))[0].lower()


def test_it_stops_when_told(backend):
    text, usage = ask(backend, replace(STORY, max_tokens=50, stop_when=lambda text: len(text.split()) == 2))
    assert len(text.split()) == 2 and not usage.cut_off


def test_a_grammar_shapes_the_whole_reply(backend):
    text, usage = ask(backend, replace(STORY, max_tokens=20, grammar=r"Pulse: [0-9]{2}"))
    assert backend.info.takes_grammar and re.fullmatch(r"Pulse: [0-9]{2}", text) and not usage.cut_off


def test_greedy_replies_are_the_same_from_any_thread_at_once(backend):
    with ThreadPoolExecutor(3) as pool:
        assert len({text for text, _ in pool.map(ask, [backend] * 3, [STORY] * 3)}) == 1


def test_sampling_follows_its_seed(backend):
    first, again, other = (ask(backend, replace(STORY, temperature=1.5, seed=seed))[0] for seed in (1, 1, 2))
    assert first == again != other


def test_cancel_ends_it_early_with_a_usage(backend):
    cancel = threading.Event()
    reply = backend.generate(replace(STORY, max_tokens=500), cancel)
    next(reply)
    cancel.set()
    *_, usage = reply
    assert 0 < usage.output_tokens < 100 and not usage.cut_off


def test_an_abandoned_reply_does_not_hold_up_the_next(backend):
    reply = backend.generate(replace(STORY, max_tokens=2000), threading.Event())
    start = next(reply)
    reply.close()
    assert ask(backend, STORY)[0].startswith(start)


@pytest.mark.parametrize("name", ["server", LOCAL[1]])  # the local ones share this code
def test_a_closed_backend_says_so(name):
    with ExitStack() as stack:
        backend = open_backend(name, stack)
        backend.close()
        backend.close()
        with pytest.raises(BackendError, match="closed"):
            ask(backend, STORY)
