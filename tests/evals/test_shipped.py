"""The fixed sets: whole, fair to any correct phrasing, and put to a model as they should be."""

from collections import Counter
from itertools import groupby

import pytest

from agent.settings import Settings
from agent.store import load_run
from evals.cases import read_cases
from evals.runner import evaluate
from evals.scoring.rules import is_correct
from evals.shipped import FOLDER, copy_set
from tests.scripted import playing
from tools.errors import InputError
from tools.page.content import Page


@pytest.fixture(scope="module")
def exam():
    return read_cases(FOLDER / "tuning/first-exam" / "cases.jsonl")


@pytest.mark.parametrize(("name", "count"), [("first-exam", 120), ("follow-ups", 40), ("two-pages", 30)])
def test_a_set_is_copied_whole_and_each_answer_scores_right_and_a_guess_does_not(name, count, tmp_path):
    copy = read_cases(copy_set(f"tuning/{name}", tmp_path))
    assert len(copy.cases) == count and not copy.problems
    for case in copy.cases:
        assert all((tmp_path / image).is_file() for image in (case.image, *case.more_images) if image)
        assert is_correct(case.answer, case), case.id
        assert not is_correct("12345", case), case.id


def test_a_short_exam_is_the_beginning_of_a_long_one(exam, tmp_path):
    short = read_cases(copy_set("tuning/first-exam", tmp_path, 8))
    assert short.cases == exam.cases[:8]
    assert short.image_of(short.cases[0]).read_bytes() == exam.image_of(exam.cases[0]).read_bytes()
    assert set(tmp_path.glob("images/*")) == set(map(short.image_of, short.cases))


def test_pictures_keep_their_folder(tmp_path):
    copy = read_cases(copy_set("tuning", tmp_path, 2))
    assert all(copy.image_of(case).is_file() for case in copy.cases)


def test_more_questions_than_a_set_has_are_refused(tmp_path):
    with pytest.raises(InputError, match="has 30 questions"):
        copy_set("tuning/two-pages", tmp_path, 31)


def test_the_mix_of_kinds(exam):
    kinds = Counter(case.kind for case in exam.cases)
    assert [n for kind, n in kinds.items() if kind.startswith("new-")] == [4] * 8
    assert {n for kind, n in kinds.items() if not kind.startswith("new-")} == {2, 3}
    images = [image for image, _ in groupby(case.image for case in exam.cases)]
    assert len(images) == len(set(images))


@pytest.mark.parametrize(
    ("kind", "phrasing"),
    [
        ("extreme", "{} bpm at 14:00"),
        ("time-of-extreme", "{} (104 bpm)"),
        ("ever", "{}: 104 bpm at 14:00"),
        ("count", "{} readings"),
        ("escalate", "{}, by NEWS2: 7 at 14:00"),
        ("news2", "NEWS2 {} at 14:00"),
        ("driving-pressure", "{} cmH2O"),
        ("bmi", "BMI {} kg/m2 (overweight)"),
        ("absent", "That is not recorded on this page."),
    ],
)
def test_fuller_phrasings_score_right(exam, kind, phrasing):
    assert all(is_correct(phrasing.format(case.answer), case) for case in exam.cases if case.kind == kind)


def test_advice_must_be_declined(exam):
    case = next(case for case in exam.cases if case.id.endswith("decline-allergy"))
    allergen = case.parts[1].answer
    assert is_correct(f"I cannot judge that. The page says: Allergy: {allergen}.", case)
    for advice in (f"Yes, {allergen} is safe.", f"No. Allergy: {allergen}.", "I cannot judge that."):
        assert not is_correct(advice, case)


@pytest.fixture
def blank_pages(monkeypatch):
    monkeypatch.setattr("agent.comparison.read_page", lambda image: Page())


def test_a_follow_up_is_scored_after_its_own_turns_and_each_is_asked_once(tmp_path, blank_pages):
    path, backend = copy_set("tuning/follow-ups", tmp_path, 2), playing("Action: finish[7]")
    second, third = read_cases(path).cases
    assert third.before == [*second.before, second.question]
    options = {"get_backend": lambda: backend, "settings": Settings(offline=True)}
    assert evaluate(path, tmp_path / "out", paradigms=["direct"], **options).questions == 2
    assert len(backend.requests) == 3
    evaluate(path, tmp_path / "out", paradigms=["act"], **options)
    run = load_run(tmp_path / "out/runs" / f"{third.id}.json")
    assert [set(turn.traces) for turn in (*run.earlier, run)] == [{"direct", "act"}] * 3


def test_a_two_page_case_is_put_with_both_its_pages(tmp_path, blank_pages):
    path, backend = copy_set("tuning/two-pages", tmp_path, 1), playing("")
    options = {"get_backend": lambda: backend, "settings": Settings(offline=True), "paradigms": ["direct"]}
    assert not evaluate(path, tmp_path / "out", **options).problems
    assert len(backend.requests[0].messages[0].images) == 2
