import json
from functools import partial

import pytest
from PIL import Image

from agent import compare
from agent.settings import Settings
from evals.bench import runner
from evals.bench.report import BenchReport, Replay, Timing
from tests import tiny_models
from tests.fake_server import FakeServer
from tools.page.content import Page


def timing(seconds, plain, follow_up):
    counts = {"model_calls": 1, "prompt_tokens": 1, "output_tokens": 1, "first_token_seconds": None}
    replay = Replay(seconds=plain)
    return Timing(question="?", follow_up=follow_up, seconds=seconds, breakdown={}, plain=replay, **counts)


def test_a_speedup_is_a_ratio_of_total_times():
    report = BenchReport(
        model="m", backend="b", machine="c", timings=[timing(1, 10, False), timing(3, 14, False)]
    )
    saved = json.loads(report.model_dump_json())
    assert (saved["speedup_first"], saved["speedup_follow_up"], saved["other_speedups"]) == (6.0, None, {})
    assert "6.0 x" in report.to_text() and "Floor" not in report.to_text()


@pytest.mark.slow
@pytest.mark.model  # a tiny one, but loaded three times
def test_the_replays_repeat_our_very_requests(tmp_path, monkeypatch):
    Image.new("RGB", (96, 64), "red").save(tmp_path / "sheet.png")
    sheet = runner.Sheet(tmp_path / "sheet.png", ("HR?", "BP?"))
    monkeypatch.setattr(runner, "WARM_UP", runner.Sheet(sheet.image, ("RR?",)))
    monkeypatch.setattr("tools.page.read._read", lambda *_: Page(seconds=0.001))
    monkeypatch.setattr("evals.bench.record.compare", partial(compare, paradigms=["direct", "cot"]))
    settings = Settings("transformers", tiny_models.build("qwen3.5", tmp_path), protocol="guided")
    with FakeServer(lambda body: "word " * 999) as server:
        report = runner.run_bench(settings, base_url=server.url, questions=[sheet])
    first, follow_up = report.timings
    for ours in report.timings:
        assert (ours.plain.prompt_tokens, ours.plain.output_tokens) == (
            ours.prompt_tokens,
            ours.output_tokens,
        )
        assert ours.peer.output_tokens == ours.output_tokens and ours.floor_seconds > 0
    assert first.breakdown["image"] > 0 and first.breakdown["text_recognition"] > 0
    assert follow_up.breakdown["text_recognition"] == 0
    assert len(server.requests) == 1 + first.model_calls + follow_up.model_calls
    assert all(body["ignore_eos"] for body in server.requests)
    assert report.speedup_first == first.plain.seconds / first.seconds
    assert report.peak_memory_gb > 0 and "The peer server" in report.to_text()
