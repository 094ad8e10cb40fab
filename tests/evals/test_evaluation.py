import json
from dataclasses import replace

import pytest
from PIL import Image

from agent.backends.protocol import BackendError
from agent.settings import Settings
from agent.store import load_run, save_run
from evals.reports.summary import Summary
from evals.runner import evaluate
from tests.scripted import ScriptedBackend, playing
from tools.errors import InputError
from tools.page.content import Page
from ui.cli import commands
from ui.record import record_samples

OFFLINE = Settings(offline=True)
CASES = [
    {"id": "a", "kind": "sum", "question": "What is 6 times 7?", "answer": 42},
    {"id": "b", "kind": "sum", "question": "What is 40 plus 2?", "answer": 42},
    {"id": "c", "kind": "other", "question": "How many is <b>a dozen</b>?", "answer": 12},
]


def model():
    """With tools it always reaches 42; without them it always says 12."""
    steps = ("Thought: Multiply.\nAction: calc[6*7]", "Thought: Done.\nAction: finish[42]")
    return playing(*steps, answer="Answer: 12")


def no_model():
    pytest.fail("The model was loaded.")


@pytest.fixture
def run(tmp_path):
    def run(get_backend=model, cases=CASES, settings=OFFLINE, paradigms=("direct", "react"), **options):
        path = tmp_path / "cases.jsonl"
        path.write_text("".join(json.dumps(case) + "\n" for case in cases))
        return evaluate(
            path, tmp_path / "out", get_backend=get_backend, settings=settings, paradigms=paradigms, **options
        )

    return run


@pytest.mark.parametrize("concurrency", [1, 3])
def test_an_evaluation_writes_runs_a_summary_and_a_report(run, tmp_path, concurrency):
    progress, out = [], tmp_path / "out"
    summary = run(
        concurrency=concurrency, on_progress=lambda *at: progress.append(at), export=lambda run: run.question
    )
    direct, react = summary.paradigms.values()
    assert (direct.accuracy.count, react.accuracy.count, react.accuracy.of) == (1, 2, 3)
    assert react.difference_from_direct.value == pytest.approx(1 / 3, abs=1e-3)
    assert (react.by_kind["sum"].value, react.by_kind["other"].value) == (1, 0)
    assert (react.model_calls, react.outcomes) == (2, {"answered": 3})
    assert progress == [(0, 3), (1, 3), (2, 3), (3, 3)]
    assert Summary.model_validate_json((out / "summary.json").read_text()) == summary
    assert load_run(out / "runs/a.json").traces["react"].correct is True
    assert (out / "runs/a.html").read_text() == CASES[0]["question"]
    report = (out / "report.html").read_text()
    assert 'href="runs/a.html"' in report and 'href="runs/a.json"' in report and "<svg" in report
    assert "&lt;b&gt;a dozen" in report and "<b>a dozen" not in report


def test_a_finished_evaluation_needs_no_model(run):
    assert run() == run(no_model)


def test_an_interrupted_evaluation_keeps_its_work_and_resumes(run, tmp_path):
    def interrupt(done, total):
        if done == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(on_progress=interrupt)
    assert (tmp_path / "out/report.html").exists()
    backend = model()
    assert run(lambda: backend).paradigms["react"].accuracy.of == 3
    assert not any(CASES[0]["question"] in str(request.messages) for request in backend.requests)


def test_only_missing_and_cancelled_traces_are_run(run, tmp_path):
    run(paradigms=["direct"])
    saved = load_run(tmp_path / "out/runs/b.json")
    saved.traces["direct"].outcome = "cancelled"
    save_run(saved, tmp_path / "out/runs/b.json")
    backend = model()
    summary = run(lambda: backend, paradigms=["direct", "cot"])
    assert len(backend.requests) == 1 + 3
    assert [figures.accuracy.of for figures in summary.paradigms.values()] == [3, 3]


def test_a_failing_model_is_not_counted_as_wrong_and_is_tried_again(run):
    def reply(request):
        if "dozen" in str(request.messages):
            raise BackendError("The server is down.")
        return "Answer: 42"

    direct = run(lambda: ScriptedBackend(reply), paradigms=["direct"]).paradigms["direct"]
    assert (direct.accuracy.count, direct.accuracy.of, direct.not_judged) == (2, 2, 1)
    assert run(paradigms=["direct"]).paradigms["direct"].accuracy.count == 3


def test_another_model_or_other_settings_are_refused(run):
    run(limit=1)
    other = model()
    other.info = replace(other.info, model="other")
    for cause, options in {
        "model = scripted, not other": {"get_backend": lambda: other},
        "model = scripted, not named": {"get_backend": no_model, "settings": replace(OFFLINE, model="named")},
        "max_steps": {"get_backend": no_model, "settings": replace(OFFLINE, max_steps=2)},
        "measures": {"get_backend": no_model, "settings": replace(OFFLINE, measures="mine.toml")},
        "blank_crops": {"get_backend": no_model, "blank_crops": True},
        "no paradigm": {"get_backend": no_model, "paradigms": ["guess"]},
        "at least 1": {"get_backend": no_model, "limit": 0},
    }.items():
        with pytest.raises(InputError, match=cause):
            run(**options)


def test_bad_cases_are_named_and_the_rest_run(run, tmp_path):
    (tmp_path / "damaged.png").write_bytes(b"not a picture")
    bad = [
        CASES[0] | {"id": "gone", "image": "gone.png"},
        CASES[0] | {"id": "damaged", "image": "damaged.png"},
        CASES[0] | {"id": "long", "question": "why " * 2000},
        {"id": "no-question"},
    ]
    summary = run(cases=bad + CASES)
    assert summary.questions == 3
    assert [problem.split(":")[0] for problem in summary.problems] == ["line 4", "gone", "damaged", "long"]


def test_a_saved_run_is_never_taken_for_another_question_or_picture(run, tmp_path, monkeypatch):
    monkeypatch.setattr("agent.comparison.read_page", lambda image: Page())
    Image.new("RGB", (64, 64), "white").save(tmp_path / "p.png")
    pictured = CASES[1] | {"image": "p.png"}
    assert run(cases=[CASES[0], pictured]).questions == 2
    Image.new("RGB", (64, 64), "black").save(tmp_path / "p.png")
    report = (tmp_path / "out/report.html").read_text()
    with pytest.raises(InputError, match="another question or picture.*runs/a.json, runs/b.json"):
        run(no_model, cases=[CASES[0] | {"question": "Another?"}, pictured])
    assert (tmp_path / "out/report.html").read_text() == report


def test_other_cases_never_replace_a_report_but_one_may_be_dropped(run, tmp_path):
    run()
    report = (tmp_path / "out/report.html").read_text()
    with pytest.raises(InputError, match=r"other cases \(a, b, c\)"):
        run(no_model, cases=[CASES[0] | {"id": "z"}])
    assert (tmp_path / "out/report.html").read_text() == report
    assert run(no_model, cases=CASES[:2]).questions == 2


def test_runs_that_cannot_be_written_are_found_before_the_model_loads(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/runs").touch()
    with pytest.raises(InputError, match="runs is a file"):
        run(no_model)


def test_a_case_is_asked_of_its_own_page(run, tmp_path, monkeypatch):
    monkeypatch.setattr("agent.comparison.read_page", lambda image: Page())
    first, second = Image.new("RGB", (64, 64)), Image.new("RGB", (96, 64))
    first.save(tmp_path / "two.tif", save_all=True, append_images=[second])
    cases = [case | {"image": "two.tif", "page": page} for case, page in zip(CASES, (2, 3), strict=False)]
    assert run(cases=cases).problems == ["b: two.tif has no page 3: its last is page 2."]
    assert load_run(tmp_path / "out/runs/a.json").image_size == (96, 64)
    with pytest.raises(InputError, match="another question or picture"):
        run(no_model, cases=[cases[0] | {"page": 1}])


def test_a_lost_server_is_named_and_the_command_fails_until_it_is_back(tmp_path, monkeypatch, capsys):
    def reply(request):
        if "6 times" not in str(request.messages):
            raise BackendError("The server is down.")
        return "Answer: 42"

    (tmp_path / "cases.json").write_text(json.dumps([case | {"author": "me"} for case in CASES]))
    line = ["eval", str(tmp_path / "cases.json"), "--out", str(tmp_path / "out"), "--paradigms", "direct"]
    monkeypatch.setattr("agent.backends.load.load_backend", lambda *_: ScriptedBackend(reply))
    assert commands.run([*line, "--offline"]) == 1
    out, said = (" ".join(text.split()) for text in capsys.readouterr())
    assert "100% (1 of 1 judged; 2 not)" in out
    for words in (
        "ignored: author",
        "2 of 3 cases were not finished",
        "server is down",
        "same command again",
    ):
        assert words in said
    monkeypatch.setattr("agent.backends.load.load_backend", lambda *_: model())
    assert commands.run([*line, "--offline"]) == 0


def test_rescoring_marks_and_labels_again_without_a_model(run, tmp_path):
    with pytest.raises(InputError, match="nothing to rescore"):
        run(no_model, rescore=True)
    run(limit=2)
    path = tmp_path / "out/runs/a.json"
    saved = load_run(path)
    saved.traces["react"].evidence = []
    save_run(saved, path)
    summary = run(no_model, cases=[case | {"answer": 12} for case in CASES], rescore=True)
    assert [figures.accuracy.count for figures in summary.paradigms.values()] == [2, 0]
    assert [evidence.value for evidence in load_run(path).traces["react"].evidence] == [42]


def test_recording_keeps_a_marked_run(tmp_path):
    [path] = record_samples(playing("Action: finish[89,180]"), OFFLINE, ["interest"], directory=tmp_path)
    traces = load_run(path).traces
    assert (path.name, traces["direct"].correct, traces["act"].correct) == ("interest.json", False, True)
    with pytest.raises(InputError, match="no sample"):
        record_samples(model(), OFFLINE, ["unknown"], directory=tmp_path)
