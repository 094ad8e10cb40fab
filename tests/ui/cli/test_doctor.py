import json
from pathlib import Path

import pytest
from PIL import Image

from agent.backends.protocol import BackendError
from tests.scripted import ScriptedBackend, playing
from tools.page.content import Page
from ui.cli.commands import run


@pytest.fixture
def doctor(monkeypatch, capsys):
    def doctor(load, *options):
        monkeypatch.setattr("agent.comparison.read_page", lambda image: Page())
        monkeypatch.setattr("ui.doctor.open_picture", lambda path: Image.new("RGB", (64, 64)))
        monkeypatch.setattr("agent.backends.defaults._gpu_memory", lambda: 0.0)
        monkeypatch.setattr("agent.backends.load.load_backend", lambda *_: load())
        return run(["doctor", *options]), capsys.readouterr().out

    return doctor


def test_it_names_the_set_up_and_marks_ten_questions(doctor):
    status, out = doctor(lambda: playing("Action: finish[89,180]", answer="Answer: 102"), "--json")
    report = json.loads(out)
    assert (status, report["ok"]) == (0, True)
    assert [report[name] for name in ("model", "backend", "protocol")] == ["scripted", "transformers", "free"]
    assert len(report["questions"]) == 10
    right = {(q["id"], name) for q in report["questions"] for name, r in q["results"].items() if r["correct"]}
    assert right == {
        ("interest", "act"),
        ("interest", "react"),
        ("flowsheet-cell", "direct"),
        ("flowsheet-cell", "cot"),
    }
    assert "89,180" not in out


def test_a_fault_with_images_is_named_and_the_rest_is_still_marked(doctor):
    def reply(request):
        if request.messages[0].images:
            raise BackendError("The image did not fit.")
        return "Final answer: 89180"

    status, out = doctor(lambda: ScriptedBackend(reply))
    assert (status, out.count("failed"), out.count("1 of 10"), out.count("did not fit")) == (1, 32, 4, 1)


def test_a_model_that_cannot_stop_thinking_is_named(doctor):
    status, out = doctor(lambda: ScriptedBackend(lambda request: "<think>Hmm.</think>Final answer: 1"))
    assert status == 0 and "thinks even when asked not to" in out


def test_a_model_that_does_not_load_still_gets_a_report_with_no_home_folder(doctor):
    def load():
        raise BackendError(f"{Path.home()}/weights is damaged.")

    status, out = doctor(load)
    assert status == 1
    assert all(
        words in out for words in (" core", "python 3.", "did not load", "Fault: ~/weights is damaged.")
    )
