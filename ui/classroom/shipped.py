"""The lessons that ship. Each names recorded runs, so its answers and its score are always theirs."""

import tomllib
from pathlib import Path
from typing import Any

from agent.store import load_run
from sample_images import FOLDER
from tools.errors import InputError
from ui.classroom.lesson import Entry, Lesson
from ui.samples import RUNS

LESSONS = FOLDER / "lessons"
SHIPPED = ("deteriorating-patient", "what-thinking-buys", "wrong-observation")


def recipe(name: str) -> dict[str, Any]:
    return tomllib.loads((LESSONS / f"{name}.toml").read_text(encoding="utf-8"))


def shipped_lesson(name: str, runs: Path = RUNS) -> Lesson:
    if name not in SHIPPED:
        raise InputError(f"There is no lesson {name!r}. Choose from {', '.join(SHIPPED)}.")
    written = recipe(name)
    entries = (
        Entry(title=entry["title"], notes=entry["notes"], run=load_run(runs / f"{entry['run']}.json"))
        for entry in written["entries"]
    )
    return Lesson(written["title"], written["introduction"], tuple(entries))
