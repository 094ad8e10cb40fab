"""Writes the exam's pages and its case file."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random

from evals.cases import EvalCase, save_cases
from evals.exam.asker import Asker
from evals.exam.asking import Voice
from evals.exam.chart import invent_chart
from evals.exam.documents import DOCUMENTS, Askable
from evals.exam.draw import Page, chart_page, draw_page
from evals.exam.everyday import EVERYDAY
from evals.exam.kinds import CHART_KINDS
from evals.exam.plan import Sitting, Slot, deal
from evals.sheets.photo import photograph
from evals.sheets.questions import Question, Unsuitable
from evals.sheets.sheet import Sheet

_PHOTO_EVERY = 5
_TRIES_A_CHART = 20


def write_exam(directory: Path | str, questions: int = 120, seed: int = 0) -> Path:
    """Write cases.jsonl and images/. A shorter exam is the beginning of a longer one."""
    return save_cases(_cases(Path(directory), seed), Path(directory), questions)


def _cases(directory: Path, seed: int) -> Iterator[EvalCase]:
    (directory / "images").mkdir(parents=True, exist_ok=True)
    sittings = (sitting for lap in count() for sitting in deal(Random(f"exam-{seed}-round-{lap}")))
    for place, sitting in enumerate(sittings):
        name = f"exam-{seed}-{place:03}"
        rng = Random(name)
        page, asked = compose(sitting, rng)
        image = _save(page, directory, name, rng, photo=place % _PHOTO_EVERY == 2) if page else None
        for slot, question in zip(sitting.slots, asked, strict=True):
            yield question.as_case(f"{name}-{slot.key.replace('/', '-')}", slot.kind, image)


def compose(sitting: Sitting, rng: Random) -> tuple[Page | None, list[Question]]:
    if sitting.page in ("icu", "ward"):
        extras = {slot.icu_rows for slot in sitting.slots} - {""}
        while True:
            sheet = invent_chart(rng, extras)
            with suppress(Unsuitable):
                return chart_page(sheet, rng), [_of_chart(slot, sheet, rng) for slot in sitting.slots]
    page, askable = DOCUMENTS[sitting.page](rng) if sitting.page in DOCUMENTS else (None, {})
    return page, [_of_document(slot, askable, rng) for slot in sitting.slots]


def _of_chart(slot: Slot, sheet: Sheet, rng: Random) -> Question:
    if slot.kind in EVERYDAY:
        return _of_document(slot, {}, rng)
    for _ in range(_TRIES_A_CHART):
        with suppress(Unsuitable):
            return CHART_KINDS[slot.kind][0](Asker(slot.key, slot.turn, rng, sheet))
    raise Unsuitable


def _of_document(slot: Slot, askable: dict[str, Askable], rng: Random) -> Question:
    voice = Voice(slot.key, slot.turn, rng)
    if slot.kind in EVERYDAY:
        return EVERYDAY[slot.kind](voice)
    expected, entry, name = askable[voice.variant]
    return voice.say(expected, [entry], name=name)


def _save(page: Page, directory: Path, name: str, rng: Random, photo: bool) -> str:
    picture, image = draw_page(page, rng), f"images/{name}.{'jpg' if photo else 'png'}"
    if photo:
        picture, move = photograph(picture, rng, rng.uniform(-4, 4))
        for entry in page.entries:
            entry.box = move(entry.box)
    picture.save(directory / image, quality=85)
    return image
