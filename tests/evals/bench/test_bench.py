import json
from functools import partial

import pytest
from PIL import Image

from agent import compare
from agent.backends.protocol import BackendError
from agent.settings import Settings
from evals.bench import runner
from evals.bench.baseline import time_baseline
from evals.bench.report import Baseline, BenchReport, Replay, Timing
from tests import tiny_models
from tests.fake_server import FakeServer
from tools.errors import InputError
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


def test_a_share_of_the_baseline_sets_like_beside_like():
    def apart(first, follow_up):
        timings = [timing(first, 0, False), timing(follow_up, 0, True)]
        return Baseline(backend="b", timings=timings, peak_memory_gb=4)

    report = BenchReport(
        model="m", backend="b", machine="c", timings=apart(2, 1).timings, baseline=apart(4, 5)
    )
    assert report.share_of_baseline == {"first": 0.5, "follow_up": 0.2}
    assert "baseline's 4.00 GB" in report.to_text()


def test_the_int8_rate_is_that_of_a_whole_product():
    from evals.bench.plain import _product

    [product] = _product(64, "cpu", "int8")()
    assert product.shape == (64, 64) and (product == 64 * (1 - 128)).all()


def checkout(folder, body):
    """Just enough of another Fourlens to be timed."""
    files = {
        "agent/settings.py": "Settings = dict",
        "evals/bench/runner.py": f"def run_bench(settings, questions):\n {body}",
    }
    for name, text in (files | dict.fromkeys(["agent/__init__.py", "evals/__init__.py"], "")).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_a_baseline_runs_its_own_code_on_our_model_and_questions(tmp_path):
    body = (
        'import json, types; told = f"{settings} {questions[0].questions}"; '
        "report = json.dumps({'backend': told, 'timings': [], 'peak_memory_gb': 1}); "
        "return types.SimpleNamespace(model_dump_json=lambda: report)"
    )
    ran = time_baseline(checkout(tmp_path, body), "m", [(tmp_path, ["HR?"])])
    assert ran.backend == "{'model': 'm'} ('HR?',)"


def test_a_baseline_that_fails_or_is_none_is_named(tmp_path):
    with pytest.raises(InputError, match="not a checkout"):
        runner.run_bench(Settings(), baseline=tmp_path)
    with pytest.raises(BackendError, match="No module named 'absent'"):
        time_baseline(checkout(tmp_path, "import absent"), None, [])


@pytest.mark.slow
@pytest.mark.model  # a tiny one, but loaded three times
def test_the_replays_repeat_our_very_requests(tmp_path, monkeypatch):
    Image.new("RGB", (96, 64), "red").save(tmp_path / "sheet.png")
    sheet = runner.Round(tmp_path / "sheet.png", ("HR?", "BP?"))
    monkeypatch.setattr(runner, "WARM_UP", runner.Round(sheet.image, ("RR?",)))
    monkeypatch.setattr("tools.page.read._read", lambda *_: Page(seconds=0.001))
    monkeypatch.setattr("evals.bench.record.compare", partial(compare, paradigms=["direct", "cot"]))
    settings = Settings("transformers", tiny_models.build("qwen3.5", tmp_path), protocol="taught")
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
