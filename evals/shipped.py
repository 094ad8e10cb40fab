"""Copies out a set of cases that ships as data."""

import shutil
from pathlib import Path

from evals.cases import read_cases, save_cases
from tools.errors import InputError

FOLDER = Path(__file__).with_name("sets")


def copy_set(name: str, directory: Path, questions: int | None = None) -> Path:
    """Write cases.jsonl and its pictures: the whole set, or its first questions."""
    source = FOLDER / name
    cases = read_cases(source / "cases.jsonl").cases
    if questions and questions > len(cases):
        raise InputError(f"This set has {len(cases)} questions. Ask for that many or fewer.")
    if directory.resolve() == source.resolve():
        raise InputError(f"{directory} is the set itself. Name another folder.")
    cases = cases[:questions]
    for image in {image for case in cases for image in (case.image, *case.more_images) if image}:
        (directory / image).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / image, directory / image)
    return save_cases(cases, directory)
