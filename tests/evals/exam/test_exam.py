"""The exam: seeded, rightly answered, and fair to any correct phrasing."""

from collections import Counter
from itertools import groupby
from random import Random

import pytest

from evals.cases import read_cases
from evals.exam import write_exam
from evals.exam.asker import Asker
from evals.exam.asking import wordings
from evals.exam.chart import invent_chart
from evals.exam.kinds import CHART_KINDS
from evals.exam.plan import deal
from evals.exam.write import compose
from evals.scoring.rules import is_correct
from evals.sheets.questions import Unsuitable
from evals.sheets.sheet import Entry


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    return read_cases(write_exam(tmp_path_factory.mktemp("exam")))


def asked(key, extras=()):
    rng = Random(key)
    while True:
        sheet = invent_chart(rng, extras)
        try:
            return sheet, CHART_KINDS[key.partition("/")[0]][0](Asker(key, 0, rng, sheet))
        except Unsuitable:
            continue


def test_a_short_exam_is_the_beginning_of_a_long_one(exam, tmp_path):
    short = read_cases(write_exam(tmp_path / "same", 8))
    assert short.cases == exam.cases[:8]
    assert short.image_of(short.cases[0]).read_bytes() == exam.image_of(exam.cases[0]).read_bytes()
    assert read_cases(write_exam(tmp_path / "other", 1, seed=1)).cases[0].question != exam.cases[0].question


def test_the_mix_of_kinds(exam):
    kinds = Counter(case.kind for case in exam.cases)
    assert len(exam.cases) == 120 and not exam.problems
    assert [n for kind, n in kinds.items() if kind.startswith("new-")] == [4] * 8
    assert {n for kind, n in kinds.items() if not kind.startswith("new-")} == {2, 3}
    for kind in kinds:
        assert sum(len(forms) for key, forms in wordings().items() if key.partition("/")[0] == kind) >= 3
    images = [image for image, _ in groupby(case.image for case in exam.cases)]
    assert len(images) == len(set(images))


@pytest.mark.parametrize("seed", range(1, 4))
def test_other_seeds_can_be_composed(seed):
    rng = Random(seed)
    assert sum(len(compose(sitting, rng)[1]) for sitting in deal(rng)) == 120


def test_each_answer_scores_right_and_a_guess_does_not(exam):
    for case in exam.cases:
        assert is_correct(case.answer, case), case.id
        assert not is_correct("12345", case), case.id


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


def test_answers_follow_from_what_is_printed():
    sheet, question = asked("sum", {"urine"})
    assert int(question.parts[0].answer) == sum(int(entry.text) for entry in sheet.find("urine").entries)

    _, question = asked("infusion", {"infusion"})
    rate, strength, weight = (entry.text.split() for entry in question.needs)
    an_hour = int(rate[0]) / int(strength[3]) * int(strength[0]) * 1000
    assert float(question.parts[0].answer) == pytest.approx(an_hour / 60 / int(weight[0]), abs=1e-4)

    _, question = asked("new-median-of-last")
    values = sorted(float(entry.text.split("/")[0]) for entry in question.needs)
    assert float(question.parts[0].answer) == values[len(values) // 2]


def test_news2_at_the_edges_of_its_bands():
    sheet, _ = asked("news2")
    edges = {"rr": 21, "spo2": 95, "oxygen": 2, "bp": 100, "sbp": 100, "hr": 91, "temp": 38.0}
    for row in (row for row in sheet.rows if row.sign in edges):
        row.entries = [Entry("", (edges[row.sign], 60)) for _ in sheet.times]
    assert CHART_KINDS["news2"][0](Asker("news2", 0, Random(0), sheet)).parts[0].answer == "8"
