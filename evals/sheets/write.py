"""Writes a folder of generated sheets with their case file."""

import json
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

from PIL import Image

from evals.cases import Case
from evals.sheets.draw import draw_sheet
from evals.sheets.photo import photograph
from evals.sheets.questions import KINDS, Asker, Question, Unsuitable, load_wordings
from evals.sheets.sheet import Sheet, invent_sheet
from tools.errors import InputError

SPLITS = ("tune", "test")
_QUESTIONS_A_SHEET = 3


def write_cases(directory: Path | str, split: str, questions: int, seed: int = 0) -> Path:
    """Write cases.jsonl, images/ and truth/. A shorter set is the beginning of a longer one."""
    if split not in SPLITS:
        raise InputError(f'There is no split "{split}". Choose {" or ".join(SPLITS)}.')
    if questions < 1:
        raise InputError("Ask for at least one question.")
    directory, wordings = Path(directory), load_wordings(split)
    for folder in ("images", "truth"):
        (directory / folder).mkdir(parents=True, exist_ok=True)
    cases: list[Case] = []
    while len(cases) < questions:
        name = f"{split}-{seed}-{len(cases) // _QUESTIONS_A_SHEET:03}"
        rng = Random(name)  # the split is part of the seed, so the two never share a sheet
        kinds = [KINDS[(len(cases) + place) % len(KINDS)] for place in range(_QUESTIONS_A_SHEET)]
        sheet, asked = _sheet_for(kinds, wordings, rng)
        picture = _picture(sheet, rng)
        image = f"images/{name}.{'jpg' if sheet.look['photo'] else 'png'}"
        picture.save(directory / image, quality=82)
        (directory / "truth" / f"{name}.json").write_text(json.dumps(_truth(sheet, image)), encoding="utf-8")
        cases += [
            _case(f"{name}-{kind}", kind, image, question)
            for kind, question in zip(kinds, asked, strict=True)
        ]
    path = directory / "cases.jsonl"
    path.write_text("".join(case.as_line() for case in cases[:questions]), encoding="utf-8")
    return path


def _sheet_for(kinds: list[str], wordings: dict[str, Any], rng: Random) -> tuple[Sheet, list[Question]]:
    while True:
        sheet = invent_sheet(rng)
        try:
            return sheet, [Asker(sheet, wordings, rng).ask(kind) for kind in kinds]
        except Unsuitable:
            continue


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


def _case(id: str, kind: str, image: str, question: Question) -> Case:
    boxes = list(dict.fromkeys(entry.box for entry in question.needs))
    expected = question.parts[0].model_dump()
    if len(question.parts) > 1:
        expected = {
            "answer": "; ".join(part.answer for part in question.parts),
            "match": "text",
            "parts": question.parts,
        }
    box = boxes[0] if len(boxes) == 1 else None
    return Case(id=id, kind=kind, image=image, question=question.text, box=box, boxes=boxes, **expected)


def _truth(sheet: Sheet, image: str) -> dict[str, Any]:
    placed = [(row, sheet.times) for row in sheet.rows] + [(fact, [""]) for fact in sheet.facts]
    cells = [
        {"sign": row.sign, "label": row.label, "unit": row.unit, "column": column, "plotted": row.plotted}
        | asdict(entry)
        for row, columns in placed
        for column, entry in zip(columns, row.entries, strict=True)
    ]
    return {"image": image, "across": sheet.across, "look": sheet.look, "times": sheet.times, "cells": cells}
