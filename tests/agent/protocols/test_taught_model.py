"""Fixed questions on the real model and the shipped adapter. Each was right when it was shipped."""

from contextlib import closing

import pytest

from agent import collect, compare
from agent.backends.defaults import LAST_RESORT
from agent.backends.load import load_backend
from agent.settings import Settings
from evals.cases import EvalCase, read_cases
from evals.scoring.rules import mark
from evals.steering import trials
from sample_images import FOLDER
from tools.page.upload import open_picture

pytestmark = pytest.mark.model

SETTINGS = Settings(backend="onnx", model=LAST_RESORT, offline=True)
QUESTIONS = [
    ("icu_sheet.png", "What is the patient's BMI?", "29.0"),
    ("icu_sheet.png", "What was the heart rate at 12:00?", "91"),
    ("icu_sheet.png", "What was the average heart rate?", "88.25"),
    ("icu_sheet.png", "How many heart rate readings were above 80?", "3"),
    ("icu_sheet.png", "When was the temperature highest?", "14:00"),
    ("icu_sheet.png", "What is 37 times 43?", "1591"),
    ("icu_sheet.png", "What was the lactate at 10:00?", "not recorded"),
    ("icu_sheet.png", "What is the dose at 15 mg/kg?", "1380"),
    ("ward_chart.png", "By how much did the heart rate rise between 06:00 and 18:00?", "28"),
    ("ward_chart.png", "What is the NEWS2 score at 22:00?", "9"),
    ("ward_chart.png", "What is the trend of the pulse?", "rising"),
    ("lab_report.png", "What is the potassium result?", "5.8"),
]


@pytest.fixture(scope="module")
def backend():
    with closing(load_backend(SETTINGS)) as backend:
        yield backend


@pytest.fixture(scope="module")
def runs(backend):
    runs = []
    for image, question, answer in QUESTIONS:
        picture = open_picture(FOLDER / image)
        runs.append(
            collect(compare(question, picture, backend=backend, settings=SETTINGS, paradigms=["react"]))
        )
        mark(runs[-1], EvalCase(id="fixed", question=question, answer=answer))
    return runs


def test_react_still_gets_them_right(runs):
    assert {run.question: run.traces["react"].answer for run in runs if not run.traces["react"].correct} == {}


def test_the_icu_review_is_right_in_all_four_parts(backend):
    [review] = [case for case in read_cases(FOLDER / "cases.jsonl").cases if case.id == "icu-review"]
    sheet = open_picture(FOLDER / review.image)
    run = collect(compare(review.question, sheet, backend=backend, settings=SETTINGS, paradigms=["react"]))
    mark(run, review)
    assert run.traces["react"].correct, run.traces["react"].answer


def test_the_model_chose_with_no_menu(runs):
    assert {run.protocol for run in runs} == {"taught"}
    assert not any(step.offered for run in runs for step in run.traces["react"].steps)


def test_another_thought_leads_to_another_action(runs, backend):
    assert sum(trial.followed for trial in trials(runs, backend, SETTINGS, count=4)) >= 3
