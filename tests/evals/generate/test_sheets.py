import json
from collections import Counter

import pytest
from PIL import Image

from evals.cases import read_cases
from evals.generate.questions import KINDS, load_wordings
from evals.generate.sheets import write_cases
from evals.scoring.rules import is_correct
from tools.errors import InputError
from tools.page.box import Box


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    return read_cases(write_cases(tmp_path_factory.mktemp("sheets"), "tune", 32))


def needed_cells(generated, case):
    truth = generated.path.parent / "truth" / f"{generated.image_of(case).stem}.json"
    by_box = {Box(*cell["box"]): cell for cell in json.loads(truth.read_text())["cells"]}
    return [by_box[box] for box in case.boxes]


def test_kinds_are_balanced(generated):
    counts = Counter(case.kind for case in generated.cases)
    assert generated.problems == [] and counts.total() == 32
    assert set(counts) == set(KINDS) and set(counts.values()) == {3, 4}


def test_a_seed_gives_the_same_cases_and_another_seed_or_split_does_not(generated, tmp_path):
    def first(split, seed):
        return read_cases(write_cases(tmp_path, split, 2, seed)).cases

    assert first("tune", 0) == generated.cases[:2]
    assert len({first(*choice)[0].boxes[0] for choice in (("tune", 0), ("tune", 1), ("test", 0))}) == 3


def test_the_splits_share_no_wording():
    def templates(split):
        wordings = load_wordings(split)
        groups = [*wordings["questions"].values(), *wordings["phrases"].values()]
        return {text for group in [*groups, wordings["join_2"], wordings["join_3"]] for text in group}

    assert len(templates("tune") & templates("test")) == 0


def test_answers_follow_from_the_cells_they_point_at(generated):
    for case in generated.cases:
        cells = needed_cells(generated, case)
        values = [value for cell in cells for value in cell["values"]]
        firsts = [cell["values"][0] for cell in cells if cell["values"]]
        match case.kind:
            case "read":
                worked_out = "/".join(f"{value:g}" for value in values)
            case "change":
                worked_out = f"{firsts[1] - firsts[0]:.1f}"
            case "map":
                worked_out = f"{values[1] + (values[0] - values[1]) / 3:.0f}"
            case "bmi":
                kilograms = values[1] / (2.20462 if cells[1]["unit"] == "lb" else 1)
                worked_out = f"{kilograms / values[0] ** 2 * 10_000:.2f}"
            case "trend":
                worked_out = ["stable", "rising", "falling"][
                    (firsts[-1] > firsts[0]) - (firsts[-1] < firsts[0])
                ]
            case "extreme":
                lowest = "lowest" in case.question or "minimum" in case.question
                worked_out = str(min(firsts) if lowest else max(firsts))
            case "convert":
                factor, offset = {
                    "°C": (9 / 5, 32),
                    "°F": (5 / 9, -17.78),
                    "kg": (2.2046, 0),
                    "lb": (0.4536, 0),
                }[cells[0]["unit"]]
                worked_out = f"{values[0] * factor + offset:.1f}"
            case "missing":
                worked_out = str(values) if values else "It is blank."
            case _:
                worked_out = case.answer
        assert is_correct(worked_out, case), case.id


def test_boxes_hold_ink(generated):
    for case in (case for case in generated.cases if case.kind in ("read", "bmi", "map")):
        with Image.open(generated.image_of(case)) as picture:
            for box in case.boxes:
                darkest, lightest = picture.crop(box.pixels(picture.size)).convert("L").getextrema()
                assert lightest - darkest > 40, case.id


@pytest.mark.parametrize(("split", "questions"), [("train", 3), ("tune", 0)])
def test_impossible_requests_are_refused(tmp_path, split, questions):
    with pytest.raises(InputError):
        write_cases(tmp_path, split, questions)
