import json
import shutil
from functools import partial
from pathlib import Path

import pytest
from PIL import Image

from agent import compare
from agent.backends.protocol import BackendError, Message, Request, Usage
from agent.settings import Settings
from evals.bench import runner
from evals.bench.floor import Floor, product
from evals.bench.report import BenchReport
from evals.bench.timing import Exchange, Timing, Trial, timed
from tests import ROOT, tiny_models
from tests.fake_server import FakeServer
from tests.scripted import ScriptedBackend, playing
from tools.errors import InputError
from tools.page.content import Page

SCRIPTED_LOADER = """
from tests.scripted import playing
def load_backend(settings):
    assert settings.model == "ours"
    return playing("Action: finish[1]", answer="Answer: " + "many words " * 50)
"""


@pytest.fixture
def trials(tmp_path, monkeypatch):
    monkeypatch.setattr("agent.comparison.read_page", lambda image: Page(seconds=0.001))
    Image.new("RGB", (96, 64), "red").save(sheet := tmp_path / "sheet.png")
    return [Trial("first", "HR?", [str(sheet)]), Trial("follow_up", "BP?", [str(sheet)])]


def report_of(**timings):
    return BenchReport(model="m", backend="b", machine="c", timings=timings)


def test_a_speedup_is_a_ratio_of_total_times_without_the_warm_up():
    def timings(*seconds):
        return [
            Timing(kind=kind, seconds=s)
            for kind, s in zip(("warm_up", "first", "first"), seconds, strict=True)
        ]

    report = report_of(ours=timings(9, 1, 3), plain=timings(9, 10, 14))
    saved = json.loads(report.model_dump_json())
    assert (saved["speedup_first"], saved["speedup_follow_up"]) == (6.0, None)
    assert "0.17" in report.to_text() and "floor" not in report.to_text()


def test_a_share_of_the_baseline_sets_like_beside_like():
    def timings(first, react, follow_up):
        return [
            Timing(kind="first", seconds=first, react_seconds=react),
            Timing(kind="follow_up", seconds=follow_up, peak_gb=first),
        ]

    report = report_of(ours=timings(2, 1, 1), baseline=timings(4, 4, 5))
    assert report.model_dump()["share_of_baseline"] == {"first": 0.5, "follow_up": 0.2, "pages": None}
    assert report.model_dump()["react_share_of_baseline"]["first"] == 0.25
    assert "Fourlens 2.00 GB; The baseline 4.00 GB" in report.to_text()


def test_the_int8_rate_is_that_of_a_whole_product():
    [result] = product(64)()
    assert result.shape == (64, 64) and (result == 64 * (1 - 128)).all()


def test_the_floor_counts_each_tile_and_each_new_token_once(monkeypatch):
    class Letters:
        def __init__(self, folder):
            self.tokens, self.tiles = list, lambda image: (["tile"] * 3, [image] * 2)

    shapes = {
        "model.vision_model.embeddings.position_embedding.weight": (10, 7),
        "model.vision_model.encoder.weight": (20, 5),
        "model.text_model.layers.weight": (1, 1),
        "model.text_model.layers.bias": (99,),
    }
    monkeypatch.setattr("evals.bench.floor.read_headers", lambda _: {k: (None, v) for k, v in shapes.items()})
    monkeypatch.setattr("evals.bench.floor.Processor", Letters)

    def asked(prompt, reply, colour="red"):
        request = Request((Message("user", "", (Image.new("RGB", (8, 8), colour),)),), 9)
        return Exchange(request, reply, Usage(prompt, 0, 0, 0))

    floor = Floor(Path(), operations_a_second=2)
    assert floor("first", [asked("a<image>b", "c"), asked("a<image>b", "d")]).seconds == 2000 + 7
    assert floor("follow_up", [asked("a<image>bce", "f")]).seconds == 2
    assert floor("first", [asked("a<image>b", "c", "blue")]).seconds == 2000 + 5


def test_a_peer_gets_our_requests_and_many_pages_are_all_new(trials, monkeypatch):
    backend = playing("Action: finish[1]")
    monkeypatch.setattr(runner, "load_backend", lambda settings: backend)
    with FakeServer(lambda body: "word " * 999) as server:
        settings = Settings(base_url=server.url)
        report = runner.run_bench(settings, trials=trials, pages=2, memory_runs=1, replay=False)
    first, follow_up, pages, _ = report.timings["ours"]
    assert [one.output_tokens for one in report.timings["peer"]] == [
        first.output_tokens,
        follow_up.output_tokens,
    ]
    assert len(server.requests) == 8 and all(body["ignore_eos"] for body in server.requests)
    assert [one.breakdown["text_recognition"] for one in (first, follow_up, pages)] == [0.001, 0, 0.002]
    assert 0 < first.react_seconds <= first.seconds and report.peak_gb("ours") > 0
    shown = {image.tobytes() for sent in backend.requests for image in sent.messages[0].images}
    assert len(shown) == 1 + 2 + 1
    assert all(words in report.to_text() for words in ("The peer server", "Many pages", "each of 1 more"))


def test_a_comparison_that_breaks_off_is_not_timed(trials):
    with pytest.raises(BackendError, match="did not finish"):
        timed(trials[0], ScriptedBackend(lambda request: 1 / 0), Settings(offline=True))


def test_a_baseline_runs_its_own_code_on_our_model_and_questions(tmp_path):
    shutil.copytree(ROOT / "agent", tmp_path / "agent", ignore=shutil.ignore_patterns("*.safetensors"))
    for package in ("tools", "tests", "sample_images"):
        (tmp_path / package).symlink_to(ROOT / package)
    (tmp_path / "agent/backends/load.py").write_text(SCRIPTED_LOADER)
    [timing] = runner.time_baseline(tmp_path, "ours", [Trial("first", "Why?", [])])
    assert timing.kind == "first" and timing.output_tokens > 100


def test_a_baseline_that_fails_or_is_none_is_named(tmp_path):
    with pytest.raises(InputError, match="not a checkout"):
        runner.run_bench(Settings(), baseline=tmp_path)
    (tmp_path / "agent").mkdir()
    for name in ("__init__", "settings"):
        (tmp_path / f"agent/{name}.py").write_text("import absent")
    with pytest.raises(BackendError, match="No module named 'absent'"):
        runner.time_baseline(tmp_path, None, [])


@pytest.mark.slow
@pytest.mark.model  # a tiny one, but loaded twice
def test_the_plain_calls_repeat_our_very_requests(trials, tmp_path, monkeypatch):
    monkeypatch.setattr("evals.bench.timing.compare", partial(compare, paradigms=["direct", "cot"]))
    settings = Settings("transformers", tiny_models.build("qwen3.5", tmp_path), protocol="taught")
    report = runner.run_bench(settings, trials=trials)
    for ours, plain in zip(report.timings["ours"], report.timings["plain"], strict=True):
        assert (plain.prompt_tokens, plain.output_tokens) == (ours.prompt_tokens, ours.output_tokens)
    assert report.timings["ours"][0].breakdown["image"] > 0 and report.model_dump()["speedup_first"] > 0
