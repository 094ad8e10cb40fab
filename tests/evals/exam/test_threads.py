"""The splits of follow-ups and two-page questions, and an evaluation of them."""

import re
from itertools import product

import pytest

from agent.settings import Settings
from agent.store import load_run
from evals.cases import read_cases
from evals.exam.threads import wordings, write_follow_ups, write_two_pages
from evals.runner import evaluate
from evals.teaching.wording import words
from tests.scripted import playing
from tools.page.content import Page


def bare(wording):
    return " ".join(re.findall(r"[a-z_]+", re.sub(r"\{\w+\}", "_", wording.lower())))


def test_no_wording_is_in_both_splits_or_in_a_lesson():
    tune, test = (
        {bare(form) for forms in wordings(split).values() for form in forms} for split in ("tune", "test")
    )
    taught = set()
    for form in (form for forms in words("threads").values() for form in forms if isinstance(form, str)):
        pieces = [piece.split("|") for piece in re.split(r"[<>]", form)]
        taught |= {bare("".join(chosen)) for chosen in product(*pieces)}
    assert (tune & test) | ((tune | test) & taught) == set()


@pytest.fixture
def blank_pages(monkeypatch):
    monkeypatch.setattr("agent.comparison.read_page", lambda image: Page())


def test_a_follow_up_is_scored_after_its_own_turns_and_each_is_asked_once(tmp_path, blank_pages):
    path, backend = write_follow_ups(tmp_path, "tune", 2), playing("Action: finish[7]")
    second, third = read_cases(path).cases
    assert third.before == [*second.before, second.question]
    options = {"get_backend": lambda: backend, "settings": Settings(offline=True)}
    assert evaluate(path, tmp_path / "out", paradigms=["direct"], **options).questions == 2
    assert len(backend.requests) == 3
    evaluate(path, tmp_path / "out", paradigms=["act"], **options)
    run = load_run(tmp_path / "out/runs" / f"{third.id}.json")
    assert [set(turn.traces) for turn in (*run.earlier, run)] == [{"direct", "act"}] * 3


def test_a_two_page_case_is_put_with_both_its_pages(tmp_path, blank_pages):
    path, backend = write_two_pages(tmp_path, "tune", 1), playing("")
    options = {"get_backend": lambda: backend, "settings": Settings(offline=True), "paradigms": ["direct"]}
    assert not evaluate(path, tmp_path / "out", **options).problems
    assert len(backend.requests[0].messages[0].images) == 2
