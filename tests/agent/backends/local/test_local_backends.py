"""Gemma 4, Qwen3.5 and Idefics3 through transformers and MLX, as tiny models with random weights."""

import multiprocessing
import queue
import random
import re
import threading
from contextlib import closing
from functools import cache

import pytest
import torch
from PIL import Image

from agent.backends.load import load_backend
from agent.backends.local import reuse
from agent.backends.local.backend import Job, LocalBackend
from agent.backends.local.engine import VERIFIED
from agent.backends.local.thread import ModelThread
from agent.backends.local.torch_engine import TorchEngine
from agent.backends.local.writer import Writer
from agent.backends.protocol import TEXT_ONLY, BackendError, Message, Request, ToolCall
from agent.settings import Settings
from tests import tiny_models

LONG = "Heart rate 76, 82, 91 and 104; pressure 128/82 rising to 156/95. " * 3  # wraps Gemma's window
CALC = {"type": "function", "function": {"name": "calc", "description": "Sums.", "parameters": {}}}


def noise(seed, size=(192, 128)):
    return Image.frombytes("RGB", (6, 4), random.Random(seed).randbytes(72)).resize(size)


def ask(backend, *messages, **options):
    *pieces, usage = backend.generate(Request(messages, **{"max_tokens": 8, **options}), threading.Event())
    return "".join(pieces), usage


def open_backend(library, folder, reuse=True):
    if library == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    if library == "mlx":
        pytest.importorskip("mlx_vlm")
        from agent.backends.local.mlx_engine import MlxEngine

    backend = LocalBackend(lambda: MlxEngine(folder) if library == "mlx" else TorchEngine(folder, library))
    backend._reader = backend._reader if reuse else None
    return backend


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    return cache(lambda name: tiny_models.build(name, tmp_path_factory.mktemp("tiny")))


@pytest.fixture(scope="module", params=tiny_models.BUILDERS)
def folder(request, folder_of):
    return folder_of(request.param)


@pytest.fixture(scope="module", params=["cpu", "mlx", "cuda"])
def pair(request, folder):
    """The same model twice: with reuse, and through the library's own generation loop."""
    with (
        closing(open_backend(request.param, folder)) as cached,
        closing(open_backend(request.param, folder, reuse=False)) as plain,
    ):
        yield cached, plain


@pytest.fixture
def qwen(folder_of):
    with closing(open_backend("cpu", folder_of("qwen3.5"))) as backend:
        yield backend


def assert_agree(pair, *messages, **options):
    (text, usage), (plain_text, plain_usage) = (ask(backend, *messages, **options) for backend in pair)
    assert (usage.prompt_tokens, usage.prompt) == (plain_usage.prompt_tokens, plain_usage.prompt)
    assert text == plain_text and usage.output_tokens > 0
    rounding = 0.3 if "GPU" in pair[0].info.place else 2e-3
    assert usage.log_probability == pytest.approx(plain_usage.log_probability, abs=rounding)
    return usage


def test_cached_and_plain_generation_agree_as_two_lanes_grow(pair):
    act, react = [Message("user", LONG, (noise(1),))], [Message("user", "Think. " + LONG, (noise(1),))]
    assert assert_agree(pair, *act, lane="act").phases["image"] > 0
    assert "image" not in assert_agree(pair, *react, lane="react").phases
    act += [Message("assistant", "crop[HR]"), Message("user", "It reads 76. " * 5, (noise(2, (192, 96)),))]
    assert_agree(pair, *act, lane="act")
    assert_agree(pair, Message("user", "No picture here."))
    react += [Message("assistant", "calc[1+1]"), Message("user", "2")]
    assert_agree(pair, *react, lane="react", grammar=r"Action: (crop|calc)\[[0-9]{2}\]", max_tokens=30)
    assert_agree(pair, *act, Message("assistant", "calc[2]"), Message("user", "2"), lane="act", temperature=1)


def test_a_second_image_of_the_same_size_never_gets_the_first_ones_answer(pair):
    first, second = (assert_agree(pair, Message("user", LONG, (noise(seed),)), lane="a") for seed in (3, 4))
    assert first.prompt_tokens == second.prompt_tokens
    assert abs(first.log_probability - second.log_probability) > 0.01


def test_native_calls_go_through_the_template(pair):
    call = Message("assistant", "Add one.", call=ToolCall("calc", {"expression": "76+1"}))
    history = Message("user", "Sum?", (noise(1),)), call, Message("tool", "77", (noise(5),))
    prompt = assert_agree(pair, *history, tools=(CALC,)).prompt
    assert re.search(r'calc.*Sum\?.*Add one.*tool_call>.*"expression": "76\+1".*77', prompt, re.S)
    assert prompt.count("<|turn>") in (0, prompt.count("<turn|>") + 1)  # only Gemma's last turn is open


def test_a_control_token_in_the_question_stays_text(pair):
    prompt = assert_agree(
        pair, Message("user", " ".join(VERIFIED.values()).replace("\0", ""), (noise(1),))
    ).prompt
    assert prompt.count(VERIFIED[pair[0]._engine.model_type]) == 1


@pytest.mark.parametrize("name", ["gemma4-large", "gemma4-unified"])
def test_the_two_libraries_let_an_images_tokens_see_the_same(folder_of, name):
    question = Message("user", "Hello", (noise(1, (672, 240)),))  # a size that neither library scales
    with (
        closing(open_backend("cpu", folder_of(name))) as reference,
        closing(open_backend("mlx", folder_of(name))) as mlx,
    ):
        one, other = (ask(backend, question, max_tokens=3)[1].log_probability for backend in (mlx, reference))
    assert one == pytest.approx(other, abs=0.1)  # with the wrong layers looking ahead, they are about 1 apart


@pytest.mark.parametrize("library", ["cpu", "mlx"])
def test_gemma_4_gets_a_sheet_at_its_full_width_and_a_crop_cheaply(folder_of, library):
    with closing(open_backend(library, folder_of("gemma4-unified"))) as backend:
        sheet, crop = (
            ask(backend, Message("user", "?", (noise(1, size),)), max_tokens=1)[1].prompt_tokens
            for size in ((2200, 1060), (300, 100))
        )
    assert sheet - crop == (1632 // 48) * (768 // 48) - (672 // 48) * (192 // 48)


def test_a_text_only_model_loads_and_reuses_its_prompt(tmp_path):
    folder = tiny_models.build_text_only(tmp_path, tiny_models.real_template("smollm2"))
    with (
        closing(load_backend(Settings(model=folder))) as cached,
        closing(open_backend("cpu", folder, reuse=False)) as plain,
    ):
        assert cached._reader and not cached.info.sees_images and cached.info.notice == TEXT_ONLY
        cached.prepare(noise(1))
        history = [Message("user", LONG)]
        assert_agree((cached, plain), *history, lane="a")
        assert_agree((cached, plain), *history, Message("assistant", "76"), Message("user", "So?"), lane="a")


def test_every_verified_architecture_is_tested_here():
    assert {build()[0].model_type for build in tiny_models.BUILDERS.values()} == set(VERIFIED) - {"llama"}


def test_an_unverified_architecture_takes_the_plain_path(folder_of, monkeypatch):
    monkeypatch.delitem(VERIFIED, "qwen3_5")
    monkeypatch.setattr(TorchEngine, "read", None)
    with closing(open_backend("cpu", folder_of("qwen3.5"))) as backend:
        assert ask(backend, Message("user", "Hello", (noise(1),)))[1].output_tokens == 8


@pytest.mark.parametrize(("room", "wanted"), [(2**30, ["act", "react", "act"]), (1, ["act", "act", "react"])])
def test_columns_take_turns_only_if_their_states_fit_together(qwen, room, wanted):
    qwen._engine.spare_bytes, order = room, queue.SimpleQueue()
    ask(qwen, Message("user", LONG), lane="act", max_tokens=1)

    def job(lane):
        request = Request((Message("user", f"{LONG} {lane} {LONG}"),), 1, lane=lane)
        return Job(Writer(request, qwen._engine.vocabulary, len), bool, lambda usage: order.put(lane))

    qwen._thread.submit(lambda: [qwen._admit(job(lane)) for lane in ("act", "react", "act")])
    assert [order.get(timeout=60) for _ in wanted] == wanted


def test_the_columns_share_all_the_pages_of_a_case(qwen):
    pages = noise(1), noise(2)
    first, second = (ask(qwen, Message("user", f"{lane} {LONG}", pages), lane=lane)[1] for lane in "ab")
    assert second.image_tokens == 0 < first.image_tokens <= second.spared_tokens


def test_a_lane_reads_only_what_is_new(qwen):
    history = [Message("user", LONG * 3, (noise(1),))]
    _, first = ask(qwen, *history, lane="a")
    read, real = [], qwen._engine.read
    qwen._engine.read = lambda state, piece: (read.extend(piece), real(state, piece))
    _, second = ask(qwen, *history, Message("assistant", "calc[1]"), Message("user", "1"), lane="a")
    assert len(read) == second.prompt_tokens - first.prompt_tokens
    assert first.image_seconds > 0 == second.image_seconds and second.spared_tokens > first.spared_tokens


def test_the_caches_are_bounded(qwen):
    for seed in range(reuse.MOST_PICTURES + 2):
        ask(qwen, Message("user", "Hello", (noise(seed, (64, 64)),)), max_tokens=1, lane="a")
    assert (len(qwen._reader._encodings), len(qwen._reader._saved)) == (
        reuse.MOST_PICTURES,
        reuse.MOST_STATES,
    )
    qwen._engine.spare_bytes = int(2.5 * max(saved.size for saved in qwen._reader._saved.values()))
    ask(qwen, Message("user", "Hello", (noise(99, (64, 64)),)), max_tokens=1, lane="a")
    assert len(qwen._reader._saved) == 2


def test_a_thought_that_the_template_opens_is_opened_in_the_reply(qwen):
    assert ask(qwen, Message("user", "Hello"), thinking=True)[0].startswith("<think>\n")
    assert "<think>" not in ask(qwen, Message("user", "Hello"))[0]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (torch.OutOfMemoryError("CUDA out of memory."), "out of memory"),
        (ValueError("Mrs Private"), "ValueError"),
    ],
)
def test_after_a_failure_the_next_request_works(qwen, monkeypatch, caplog, fault, words):
    question = Message("user", LONG, (noise(1),))
    before = ask(qwen, question, lane="a")[0]

    def fail(*_):
        raise fault

    with monkeypatch.context() as patch, pytest.raises(BackendError, match=words) as caught:
        patch.setattr(TorchEngine, "predict", fail)
        ask(qwen, question, lane="a")
    assert "Private" not in str(caught.value) + caplog.text
    assert ask(qwen, question, lane="a")[0] == before


def test_a_full_context_is_named(qwen):
    with pytest.raises(BackendError, match="context is 4,096"):
        ask(qwen, Message("user", LONG * 40))


def test_a_waiting_request_can_be_cancelled_while_the_model_is_busy(qwen):
    release, cancel = threading.Event(), threading.Event()
    qwen._thread.submit(release.wait)
    cancel.set()
    (usage,) = qwen.generate(Request((Message("user", "Hello"),), 8), cancel)
    release.set()
    assert usage.output_tokens == 0


@pytest.mark.filterwarnings("ignore:.*fork")
def test_the_model_thread_starts_again_after_a_fork():
    thread, context = ModelThread(), multiprocessing.get_context("fork")
    assert thread.submit(lambda: threading.current_thread().daemon).result()
    answers = context.SimpleQueue()
    child = context.Process(target=lambda: answers.put(thread.submit(lambda: 42).result(10)))
    child.start()
    child.join()
    thread.stop(lambda: None)
    assert (child.exitcode, answers.get()) == (0, 42)
