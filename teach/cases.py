"""The drills' pages and questions, drawn afresh as a case file for `fourlens eval`."""

import re
from collections.abc import Iterator
from itertools import count, cycle
from pathlib import Path
from random import Random

from evals.cases import EvalCase
from evals.scoring.amounts import amount_of
from evals.scoring.numbers import numbers_in
from evals.scoring.rules import is_correct
from synth.photo import photograph
from teach.course import Course, Setting
from teach.pages import KINDS, Specimen, invent
from teach.work import Work
from tools.page.box import Box

# Each kind of case, after its file of questions. They take turns, so any beginning of a set is balanced.
TOPICS = {"read": "readings", "series": "series", "dose": "doses", "infusion": "infusions"}
TOPICS |= {"balance": "fluids", "measure": "measures", "follow": "follow_ups", "paper": "papers"}
_QUESTIONS_A_SHELF, _PHOTOS = 24, 0.33
_YES_OR_NO = re.compile(r"(?i)(?:is|are|was|does|did|has)\b")
_IN_ONE_WORD = re.compile(r"(?i)yes|no|rising|falling|stable|not recorded|\d\d:\d\d|\d+/\d+ mmHg")

Boxes = dict[Box, Box]  # from where a cell was laid out, to where it is in the picture


def invented_cases(directory: Path, seed: int) -> Iterator[EvalCase]:
    """Without end. Each page that is asked about is written to images/, and its cells to truth/."""
    course, drawn = Course(seed), dict[Setting, tuple[str, Boxes]]()
    rng = course.rng
    for number, (kind, topic) in zip(count(), cycle(TOPICS.items())):
        choices, expected = [one for one in course.kinds.values() if one.topic == topic], None
        if number % _QUESTIONS_A_SHELF == 0:
            shelf = [Setting(invent(page, rng)) for page in KINDS]
        while not expected:
            if done := course.attempt(rng.choices(choices, [one.weight for one in choices]), shelf):
                setting, work = done
                expected = _as_a_case(work)
            else:
                shelf = [*shelf, Setting(invent(rng.choice(KINDS), rng))]  # until a page suits the topic
        assert setting.specimen
        if setting not in drawn:
            drawn[setting] = _save(setting.specimen, directory, f"{seed}-{len(drawn):03}", rng)
        image, moved = drawn[setting]
        boxes = [moved[box] for box in dict.fromkeys(expected.boxes) if box in moved]
        yield expected.model_copy(
            update={"id": f"{seed}-{number:03}-{kind}", "kind": kind, "image": image, "boxes": boxes}
        )


def _as_a_case(work: Work) -> EvalCase | None:
    """None unless the answer is one value or word, which the rules can mark however it is phrased."""
    *steps, finish = work.steps
    answer = re.split(r"[:,] | at | \(", finish.argument)[0]
    is_a_number = bool(amount_of(answer)) and not _YES_OR_NO.match(work.question)
    if re.search("; | and ", finish.argument) or not (is_a_number or _IN_ONE_WORD.fullmatch(answer)):
        return None
    steps = [step for place, step in enumerate(steps) if place not in work.astray and not step.error]
    reads = [work.tools[step.tool](step.argument, work.context) for step in steps if step.tool == "crop"]
    is_printed = any(numbers_in(cell.text) == numbers_in(answer) for cell in work.context.read_page().cells)
    case = EvalCase.model_validate(
        {
            "id": "case",
            "question": work.question,
            "before": [turn.question for turn in work.before],
            "answer": answer,
            "tolerance": 0.005 if is_a_number and not is_printed else 0,
            "working": [n[0] for read in reads for cell in read.cells for n in numbers_in(cell.text)],
            "boxes": [cell.box for read in reads for cell in read.cells],
        }
    )
    return case if is_correct(finish.argument, case) else None


def _save(specimen: Specimen, directory: Path, name: str, rng: Random) -> tuple[str, Boxes]:
    picture, image = specimen.draw(), f"images/{name}.png"
    boxes = {cell.box: cell.box for cell in specimen.page.cells}
    if rng.random() < _PHOTOS:
        picture, move = photograph(picture, rng, rng.uniform(-7, 7), rng.choice((0, 0, 0, 0, 0, 0, 1, 3)))
        image, boxes = f"images/{name}.jpg", {box: move(box) for box in boxes}
    for folder in ("images", "truth"):
        (directory / folder).mkdir(parents=True, exist_ok=True)
    picture.save(directory / image, quality=82)
    cells = (cell.model_copy(update={"box": boxes[cell.box]}) for cell in specimen.page.cells)
    lines = "".join(cell.model_dump_json(exclude_defaults=True) + "\n" for cell in cells)
    (directory / "truth" / f"{name}.jsonl").write_text(lines, encoding="utf-8")
    return image, boxes
