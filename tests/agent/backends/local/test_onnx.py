"""SmolVLM in onnxruntime against transformers' own, on a tiny random model."""

import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers as hf
from PIL import Image

from agent import collect, compare
from agent.backends.local.backend import LocalBackend
from agent.backends.local.reuse import draft
from agent.backends.local.smol.engine import SmolEngine
from agent.backends.local.smol.processor import Processor
from agent.backends.protocol import Message, Request
from agent.case import CasePage
from agent.settings import Settings
from tests import ROOT, tiny_models
from tests.waiting import wait_until
from tools.page.content import Page
from tools.tool import Result, Tool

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
def engine(folder):
    return SmolEngine(folder)


def feed(engine, cache, tokens):
    return engine.predict([cache], [tokens], [1])[0][0]


def error(got, wanted):
    return np.linalg.norm(got - wanted.numpy()) / wanted.norm().item()


@pytest.mark.parametrize(("exact", "most"), [("1", 1e-4), ("0", 0.08)])
def test_it_computes_what_transformers_does(folder, model, monkeypatch, exact, most):
    monkeypatch.setenv("FOURLENS_EXACT", exact)
    engine, tile = SmolEngine(folder), torch.randn(3, 128, 128)
    seen = model.model.connector(model.model.vision_model(pixel_values=tile[None]).last_hidden_state)[0]
    assert error(engine.see(tile.numpy()), seen) < most
    logits = model(torch.tensor([TOKENS])).logits[0, -1]
    assert error(feed(engine, engine.new_state(), TOKENS), logits) < most


def test_reading_in_pieces_is_reading_at_once(engine):
    cache = engine.new_state()
    for piece in np.split(np.array(TOKENS * 7), [80, 84, 85, 620]):  # the cache must grow on the way
        logits = feed(engine, cache, piece.tolist())
    np.testing.assert_allclose(logits, feed(engine, engine.new_state(), TOKENS * 7), atol=0.15)


def test_no_column_alters_another_even_with_more_columns_than_seats(engine):
    caches = [engine.new_state() for _ in range(6)]
    for number, cache in enumerate(caches):
        feed(engine, cache, TOKENS[number * 9 :])
    inputs = [TOKENS[: 1 + 3 * number] for number in range(6)]
    alone = [feed(engine, engine.copy(cache), tokens) for cache, tokens in zip(caches, inputs, strict=True)]
    np.testing.assert_allclose(np.concatenate(engine.predict(caches, inputs, [1] * 6)), alone, atol=0.02)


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
def backend(folder, monkeypatch):
    """It notes its work in `log`, and each token that it reads takes a second."""
    with closing(LocalBackend(lambda: SmolEngine(folder))) as backend:
        engine, backend.log, backend.tokens_read = backend._engine, [], 0
        decode, see = engine.decoder._pass, engine.see

        def counted(states, inputs, wanted):
            backend.tokens_read += sum(map(len, inputs))
            return decode(states, inputs, wanted)

        engine.decoder._pass = counted
        engine.see = lambda tile: backend.log.append("tile") or see(tile)
        clock = SimpleNamespace(perf_counter=lambda: backend.tokens_read, monotonic=time.monotonic)
        for module in ("backend", "writer"):
            monkeypatch.setattr(f"agent.backends.local.{module}.time", clock)
        yield backend


def ask(backend, text, lane, *images, cancel=None, **options):
    request = Request((Message("user", text, images),), **{"max_tokens": 6, "lane": lane, **options})
    *pieces, usage = backend.generate(request, cancel or threading.Event())
    return "".join(pieces), usage


def test_two_columns_read_the_start_of_their_prompts_once_and_split_its_cost(backend):
    arrived, admit = threading.Semaphore(0), backend._thread.submit
    admit(lambda: [arrived.acquire() for _ in range(2)])  # the model is busy until both have asked
    backend._thread.submit = lambda work: (admit(work), arrived.release())[0]
    with ThreadPoolExecutor(2) as pool:
        both = list(pool.map(lambda name: ask(backend, 9 * PAGE + name, name), ["ab", "ub"]))
    (_, act), (_, react) = both
    assert act.seconds + react.seconds == pytest.approx(backend.tokens_read)
    assert backend.tokens_read < 1.5 * act.prompt_tokens
    assert act.seconds == pytest.approx(react.seconds, rel=0.2)
    assert act.spared_tokens == pytest.approx(react.spared_tokens, abs=2)
    for name, (text, _) in zip(["ab", "ub"], both, strict=True):
        admit(backend._forget).result()
        assert ask(backend, 9 * PAGE + name, "alone")[0] == text


def test_a_second_question_borrows_from_the_first(backend):
    ask(backend, PAGE + "ab?", "one")
    before = backend.tokens_read
    _, usage = ask(backend, PAGE + "ub?", "two", max_tokens=1)
    assert usage.prompt_tokens > 2 * (usage.prompt_tokens - usage.spared_tokens)
    assert usage.seconds == backend.tokens_read - before < usage.prompt_tokens / 2


def test_a_draft_goes_on_from_the_longest_match_and_never_into_an_image():
    assert draft([1, 2, 3, 4, "image", 9, 2, 5, 1, 2]) == [3, 4]
    assert draft([1, 2, 3]) == []


@pytest.mark.parametrize("temperature", [0, 1])
@pytest.mark.parametrize("grammar", [None, r"[a-f]{2,3} and [a-z ]{20}\."])
def test_guessing_saves_passes_and_changes_no_token(folder, monkeypatch, grammar, temperature):
    monkeypatch.setenv("FOURLENS_EXACT", "1")

    def written(guess):
        writers = []  # one for each pass

        def guessed(_, job):
            writers.append(job.writer)
            return job.writer.possible(guess(len(job.writer.tokens)))

        monkeypatch.setattr(LocalBackend, "_guess", guessed)
        with closing(LocalBackend(lambda: SmolEngine(folder))) as backend:
            ask(backend, PAGE, "", max_tokens=24, grammar=grammar, temperature=temperature)
        return writers[0], len(writers)

    plain, passes = written(lambda at: [])
    guessed, fewer = written(lambda at: [*plain.tokens[at : at + 1 + at % 3], 40, 41])
    assert (guessed.tokens, guessed.cut_off) == (plain.tokens, plain.cut_off) and fewer < passes
    assert guessed.log_probability == pytest.approx(plain.log_probability, abs=1e-3)


def test_no_image_is_encoded_until_the_acting_columns_have_answered(backend):
    """However long their tools take."""

    def slow(argument, context):
        time.sleep(0.3)
        return Result("done")

    def shown(request, cancel):
        """Random weights follow any grammar, so this one makes them call the tool."""
        acts = not request.messages[0].images
        reply = "Action: finish[1]" if len(request.messages) > 1 else "Action: slow[1]"
        yield from generate(replace(request, grammar=re.escape(reply if acts else "Answer: 1")), cancel)
        backend.log.append("step" if acts else "answer")

    generate, backend.generate = backend.generate, shown
    pages = [CasePage(Image.new("RGB", (64, 8), (shade, 0, 0)), reading=Page()) for shade in range(3)]
    tool = Tool(name="slow", parameters=("x",), doc="Waits.", run=slow, source="calculated")
    settings = Settings(protocol="taught", offline=True)
    run = collect(compare("Why?", pages, backend=backend, settings=settings, tools=[tool]))
    assert [trace.answer for trace in run.traces.values()] == ["1"] * 4
    assert backend.log[:5] == ["step"] * 4 + ["tile"]
    tiles = [backend._engine.processor.tiles(page.original) for page in pages]
    assert backend.log.count("tile") == sum(len(pixels) for _, pixels in tiles)
    assert run.page_cost.image_tokens == run.page_cost.image_seconds == sum(len(ids) for ids, _ in tiles)


def test_stop_ends_an_encoding_and_no_tile_is_encoded_twice(backend):
    image, stop = Image.new("RGB", (600, 100), "red"), SimpleNamespace(is_set=lambda: bool(backend.log))
    assert (ask(backend, PAGE, "direct", image, cancel=stop)[1].output_tokens, backend.log) == (0, ["tile"])
    backend.prepare(image)
    wait_until(lambda: backend._reader._saved)
    first, second = (ask(backend, PAGE, lane, image)[1] for lane in ("direct", "cot"))
    tokens, tiles = backend._engine.processor.tiles(image)
    assert len(backend.log) == len(tiles) and first.output_tokens == 6
    assert (first.image_tokens, second.image_tokens) == (len(tokens), 0) and first.seconds < len(tokens)


def test_a_reply_that_fails_leaves_the_others_of_its_batch(backend):
    with ThreadPoolExecutor(2) as pool:
        good = pool.submit(ask, backend, PAGE, "good", max_tokens=40)
        bad = pool.submit(ask, backend, PAGE, "bad", stop_when=lambda text: 1 / 0)
    assert good.result()[1].output_tokens == 40 and "ZeroDivisionError" in str(bad.exception())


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
