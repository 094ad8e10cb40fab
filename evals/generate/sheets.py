"""Writes a folder of generated sheets with their case file."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from itertools import count, cycle, islice
from pathlib import Path
from random import Random
from typing import Any

from PIL import Image

from evals.cases import EvalCase, save_cases
from evals.generate.questions import KINDS, Asker, Question, Unsuitable, load_wordings
from synth.draw import draw_sheet
from synth.photo import photograph
from synth.sheet import Sheet, invent_sheet
from tools.errors import InputError

SPLITS = ("tune", "test")
_QUESTIONS_A_SHEET = 3


def write_cases(directory: Path | str, split: str, questions: int, seed: int = 0) -> Path:
    """Write cases.jsonl, images/ and truth/. A shorter set is the beginning of a longer one."""
    if split not in SPLITS:
        raise InputError(f'There is no split "{split}". Choose {" or ".join(SPLITS)}.')
    return save_cases(_cases(Path(directory), split, seed), Path(directory), questions)


def _cases(directory: Path, split: str, seed: int) -> Iterator[EvalCase]:
    wordings, in_turn = load_wordings(split), cycle(KINDS)
    for folder in ("images", "truth"):
        (directory / folder).mkdir(parents=True, exist_ok=True)
    for place in count():
        name = f"{split}-{seed}-{place:03}"
        rng = Random(name)  # the split is part of the seed, so the two never share a sheet
        kinds = list(islice(in_turn, _QUESTIONS_A_SHEET))
        sheet, asked = _sheet_for(kinds, wordings, rng)
        picture = _picture(sheet, rng)
        image = f"images/{name}.{'jpg' if sheet.look['photo'] else 'png'}"
        picture.save(directory / image, quality=82)
        (directory / "truth" / f"{name}.json").write_text(json.dumps(_truth(sheet, image)), encoding="utf-8")
        for kind, question in zip(kinds, asked, strict=True):
            yield question.as_case(f"{name}-{kind}", kind, image)


def _sheet_for(kinds: list[str], wordings: dict[str, Any], rng: Random) -> tuple[Sheet, list[Question]]:
    while True:
        sheet = invent_sheet(rng)
        with suppress(Unsuitable):
            return sheet, [Asker(sheet, wordings, rng).ask(kind) for kind in kinds]


def _picture(sheet: Sheet, rng: Random) -> Image.Image:
    page = draw_sheet(sheet, rng)
    sheet.look["photo"] = rng.random() < 0.35
    if not sheet.look["photo"]:
        return page
    tilt, quarter_turns = round(rng.uniform(-7, 7), 1), rng.choice((0, 0, 0, 0, 0, 0, 1, 3))
    sheet.look |= {"tilt": tilt, "quarter_turns": quarter_turns}
    photo, move = photograph(page, rng, tilt, quarter_turns)
    for row in sheet.rows + sheet.facts:
        for entry in row.entries:
            entry.box = move(entry.box)
    return photo


def _truth(sheet: Sheet, image: str) -> dict[str, Any]:
    placed = [(row, sheet.times) for row in sheet.rows] + [(fact, [""]) for fact in sheet.facts]
    cells = [
        {"sign": row.sign, "label": row.label, "unit": row.unit, "column": column, "plotted": row.plotted}
        | asdict(entry)
        for row, columns in placed
        for column, entry in zip(columns, row.entries, strict=True)
    ]
    return {"image": image, "across": sheet.across, "look": sheet.look, "times": sheet.times, "cells": cells}
