"""SmolVLM in onnxruntime against transformers' own, on a tiny random model."""

import subprocess
import sys
import threading
from concurrent.futures import wait
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
import transformers as hf
from PIL import Image

from agent.backends.local.smol.backend import SmolBackend
from agent.backends.local.smol.draft import draft
from agent.backends.local.smol.model import SmolModel
from agent.backends.local.smol.onnx.runtime import OnnxRuntime
from agent.backends.local.smol.processor import Processor
from agent.backends.local.smol.reply import Reply
from agent.backends.protocol import Message, Request
from tests import ROOT, tiny_models

TOKENS = [(7 * n) % 190 for n in range(90)]
PAGE = "Rows: ab ac ad ae af ag ah ai aj ak al am an\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tiny_models.build("idefics3", tmp_path_factory.mktemp("model"))
    model = hf.AutoModelForImageTextToText.from_pretrained(folder).requires_grad_(False)
    for weight in model.parameters():
        if weight.ndim == 1:  # norms and biases start as ones and zeros, which would hide a wrong folding
            weight += 0.2 * torch.randn_like(weight)
    changed = tmp_path_factory.mktemp("changed")
    model.save_pretrained(changed)
    hf.Idefics3Processor.from_pretrained(folder).save_pretrained(changed)
    return changed


@pytest.fixture(scope="module")
def model(folder):
    return hf.AutoModelForImageTextToText.from_pretrained(folder).eval().requires_grad_(False)


@pytest.fixture(scope="module")
def runtime(folder):
    return OnnxRuntime(folder, None)


def feed(runtime, cache, tokens):
    return runtime.read([cache], [runtime.embed(tokens)])[0]


def error(got, wanted):
    return np.linalg.norm(got - wanted.numpy()) / wanted.norm().item()


@pytest.mark.parametrize(("exact", "most"), [("1", 1e-4), ("0", 0.08)])
def test_it_computes_what_transformers_does(folder, model, monkeypatch, exact, most):
    monkeypatch.setenv("FOURLENS_EXACT", exact)
    runtime, tile = OnnxRuntime(folder, None), torch.randn(3, 128, 128)
    seen = model.model.connector(model.model.vision_model(pixel_values=tile[None]).last_hidden_state)[0]
    assert error(runtime.see(tile.numpy()), seen) < most
    logits = model(torch.tensor([TOKENS])).logits[0, -1]
    assert error(feed(runtime, runtime.empty_cache(), TOKENS), logits) < most


def test_reading_in_pieces_is_reading_at_once(runtime):
    cache = runtime.empty_cache()
    for piece in np.split(np.array(TOKENS * 7), [80, 84, 85, 620]):  # the cache must grow on the way
        logits = feed(runtime, cache, piece.tolist())
    np.testing.assert_allclose(logits, feed(runtime, runtime.empty_cache(), TOKENS * 7), atol=0.15)


def test_no_column_alters_another_even_with_more_columns_than_seats(runtime):
    caches = [runtime.empty_cache() for _ in range(6)]
    for number, cache in enumerate(caches):
        feed(runtime, cache, TOKENS[number * 9 :])
    inputs = [TOKENS[: 1 + 3 * number] for number in range(6)]
    alone = [feed(runtime, cache.copy(), tokens) for cache, tokens in zip(caches, inputs, strict=True)]
    np.testing.assert_allclose(runtime.read(caches, list(map(runtime.embed, inputs))), alone, atol=0.02)


@pytest.mark.parametrize("seed", range(6))
def test_an_image_of_any_shape_is_tiled_as_transformers_does(folder, seed):
    random = Random(seed)
    size = random.choice([1, 90, 513, 1024]), random.randint(1, 1024)
    image = Image.merge("RGB", [Image.linear_gradient("L").rotate(turn) for turn in (0, 90, 45)]).resize(size)
    wanted = hf.Idefics3Processor.from_pretrained(folder)(
        text="<image>", images=[image], size={"longest_edge": 1024}, add_special_tokens=False
    )
    tokens, tiles = Processor(folder).tiles(image)
    assert tokens == list(wanted["input_ids"][0])
    np.testing.assert_allclose(tiles, np.asarray(wanted["pixel_values"][0]), atol=0.03)


@pytest.fixture
def engine(folder, monkeypatch):
    """It counts the tokens that it reads, and each takes a second."""
    engine = SmolModel(str(folder))
    engine.tokens_read, read = 0, engine.runtime.read

    def counted(caches, inputs, *wanted):
        engine.tokens_read += sum(map(len, inputs))
        return read(caches, inputs, *wanted)

    engine.runtime.read = counted
    monkeypatch.setattr("agent.backends.local.smol.model.time.perf_counter", lambda: engine.tokens_read)
    return engine


def reply_to(engine, text, lane):
    return Reply(Request((Message("user", text),), 6, lane=lane), threading.Event(), engine.tokenizer)


def finish(engine, reply, sequence):
    while not reply.done:
        engine.step({reply: sequence})
    engine.keep(reply, sequence)
    return reply.tokens


def test_a_column_borrows_the_start_of_anothers_prompt(engine):
    act, react = reply_to(engine, PAGE + "Act", "act"), reply_to(engine, PAGE + "React", "react")
    first = engine.start(act)
    second = engine.start(react)
    assert engine.tokens_read < 1.5 * len(first.keys)
    assert act.meter.seconds + react.meter.seconds == engine.tokens_read

    together = finish(engine, act, first), finish(engine, react, second)
    for text, tokens in zip(("Act", "React"), together, strict=True):
        engine.forget()
        alone = reply_to(engine, PAGE + text, "alone")
        assert finish(engine, alone, engine.start(alone)) == tokens


def test_a_second_question_borrows_from_the_first(engine):
    first, second = reply_to(engine, PAGE + "ab?", "one"), reply_to(engine, PAGE + "ub?", "two")
    finish(engine, first, engine.start(first))
    before = engine.tokens_read
    assert len(engine.start(second).keys) > 2 * (engine.tokens_read - before)


def test_a_draft_goes_on_from_the_longest_match_and_never_into_an_image():
    assert draft([1, 2, 3, 4, "image", 9, 2, 5, 1, 2]) == [3, 4]
    assert draft([1, 2, 3]) == []


@pytest.mark.parametrize("temperature", [0, 1])
@pytest.mark.parametrize("grammar", [None, r"[a-f]{2,3} and [a-z ]{20}\."])
def test_guessing_saves_passes_and_changes_no_token(folder, monkeypatch, grammar, temperature):
    monkeypatch.setenv("FOURLENS_EXACT", "1")
    engine = SmolModel(str(folder))
    request = Request((Message("user", PAGE),), 24, grammar=grammar, temperature=temperature)

    def written(guess):
        reply, passes = Reply(request, threading.Event(), engine.tokenizer), 0
        monkeypatch.setattr("agent.backends.local.smol.model.draft", lambda _: guess(len(reply.tokens)))
        sequence = engine.start(reply)
        while not reply.done:
            engine.step({reply: sequence})
            passes += 1
        return reply, passes

    plain, passes = written(lambda at: [])
    guessed, fewer = written(lambda at: [*plain.tokens[at : at + 1 + at % 3], 40, 41])
    assert (guessed.tokens, guessed.cut_off) == (plain.tokens, plain.cut_off) and fewer < passes
    assert guessed.log_probability == pytest.approx(plain.log_probability, abs=1e-3)


def test_an_acting_column_does_not_wait_for_the_image_of_another(folder):
    backend, order, jobs = SmolBackend(str(folder), "tiny"), [], []
    see = backend._model.runtime.see

    def ask(lane, *images):
        request = Request((Message("user", PAGE, images),), 5, lane=lane)
        jobs.append(backend._submit(request, lambda text: None, threading.Event()))
        jobs[-1].add_done_callback(lambda _: order.append(lane))

    def seen(tile):
        order.append("tile")
        if len(order) == 1:
            ask("react")
        return see(tile)

    backend._model.runtime.see = seen
    ask("direct", Image.new("RGB", (600, 300), "red"))
    wait(jobs[:1])
    backend.close()
    assert order[:3] == ["tile", "react", "tile"] and order[-1] == "direct"
    assert jobs[0].result().image_seconds > 0


def test_stop_ends_an_encoding_and_a_prepared_image_is_not_encoded_again(folder):
    backend, stop, tiles = SmolBackend(str(folder), "tiny"), threading.Event(), []
    see, image = backend._model.runtime.see, Image.new("RGB", (600, 300), "red")
    backend._model.runtime.see = lambda tile: (tiles.append(tile), stop.set(), see(tile))[-1]
    request = Request((Message("user", PAGE, (image,)),), 3, lane="direct")
    [stopped] = backend.generate(request, stop)
    assert (stopped.output_tokens, len(tiles)) == (0, 1)
    backend.prepare(image)
    *_, usage = backend.generate(request, threading.Event())
    backend.close()
    assert usage.output_tokens == 3 and len(tiles) == 1 + len(backend._model.processor.tiles(image)[1])


def test_the_page_and_the_model_work_without_torch(folder: Path):
    program = f"""
import sys, threading
sys.modules.update(dict.fromkeys(["torch", "torchvision", "transformers", "accelerate", "matplotlib"]))
import ui.cli.commands, ui.server.serve
from agent.backends.load import load_backend
from agent.backends.protocol import Message, Request
from agent.settings import Settings
backend = load_backend(Settings(model={str(folder)!r}))
*_, usage = backend.generate(Request((Message("user", "ab"),), 3), threading.Event())
print(backend.info.backend, usage.output_tokens)
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "onnx 3\n", done.stderr
