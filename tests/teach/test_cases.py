import json
from collections import Counter
from itertools import islice

import pytest
from PIL import Image

from evals.cases import read_cases, save_cases
from evals.scoring.rules import is_correct
from teach.cases import TOPICS, invented_cases
from tools.page.box import Box


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheets")
    return read_cases(save_cases(islice(invented_cases(folder, 0), len(TOPICS)), folder))


def test_kinds_are_balanced_and_a_guess_is_wrong(generated):
    assert generated.problems == []
    assert Counter(case.kind for case in generated.cases) == dict.fromkeys(TOPICS, 1)
    assert all(is_correct(case.answer, case) and not is_correct("123456", case) for case in generated.cases)
    assert all(case.before for case in generated.cases if case.kind == "follow")


def test_a_seed_gives_the_same_cases_and_another_does_not(generated, tmp_path):
    assert next(invented_cases(tmp_path, 0)) == generated.cases[0]
    assert next(invented_cases(tmp_path, 1)).question != generated.cases[0].question


@pytest.mark.parametrize(("photos", "suffix"), [(0, ".png"), (1, ".jpg")])
def test_boxes_lie_on_the_true_cells_and_hold_ink(tmp_path, monkeypatch, photos, suffix):
    monkeypatch.setattr("teach.cases._PHOTOS", photos)
    generated = read_cases(save_cases(islice(invented_cases(tmp_path, 0), 4), tmp_path))
    boxed = [case for case in generated.cases if case.boxes]
    assert {generated.image_of(case).suffix for case in boxed} == {suffix}
    for case in boxed:
        truth = generated.path.parent / "truth" / f"{generated.image_of(case).stem}.jsonl"
        texts = {
            Box(*cell["box"]): cell.get("text") for cell in map(json.loads, truth.read_text().splitlines())
        }
        with Image.open(generated.image_of(case)) as picture:
            for box in filter(texts.__getitem__, case.boxes):
                darkest, lightest = picture.crop(box.pixels(picture.size)).convert("L").getextrema()
                assert lightest - darkest > 40, case.id
