"""A lesson as one JSON file, which holds its runs whole and may come from anywhere."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from agent.store import read_json, run_from
from tools.errors import InputError
from ui.classroom.lesson import MOST_ENTRIES, Entry, Lesson, checked_text

FORMAT = 1  # the file's `lesson` field


class _SavedEntry(BaseModel):
    title: str = ""
    notes: str = ""
    overruled: tuple[tuple[int, str], ...] = ()
    run: dict[str, Any]


class _Saved(BaseModel):
    title: str = ""
    introduction: str = ""
    entries: list[_SavedEntry]


def lesson_json(lesson: Lesson) -> str:
    entries = [entry.model_dump(mode="json") for entry in lesson.entries]
    fields = {
        "lesson": FORMAT,
        "title": lesson.title,
        "introduction": lesson.introduction,
        "entries": entries,
    }
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def is_lesson(data: dict[str, object]) -> bool:
    return "lesson" in data and "traces" not in data


def read_lesson_or_run(path: str | Path) -> dict[str, object]:
    try:
        return read_json(path)
    except InputError as refusal:  # its words are for a run, and which this is cannot yet be told
        message = str(refusal).replace("saved Fourlens run", "saved Fourlens run or lesson")
        raise InputError(message.replace("The saved run is", "The file is")) from refusal


def lesson_from(data: dict[str, object]) -> Lesson:
    """A saved run opens as a lesson of that one run."""
    if not is_lesson(data):
        if "traces" not in data and "format" not in data:
            raise InputError("The file is not a saved Fourlens run or lesson.")
        return Lesson(entries=(Entry(run=run_from(data)),))
    version = data["lesson"]
    if type(version) is not int or version < 1:
        raise InputError("The lesson is damaged (its format is not a number from 1).")
    if version > FORMAT:
        raise InputError(
            f"This lesson was saved by a newer Fourlens (format {version}; this one reads up to {FORMAT}). "
            "Update Fourlens to open it."
        )
    if isinstance(entries := data.get("entries"), list) and len(entries) > MOST_ENTRIES:
        raise InputError(f"The lesson has {len(entries):,} runs; the limit is {MOST_ENTRIES}.")
    try:
        saved = _Saved.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:80]
        raise InputError(f"The lesson is damaged ({place}: {first['msg'].lower()}).") from error
    return Lesson(
        checked_text("title", saved.title),
        checked_text("introduction", saved.introduction),
        tuple(_entry(number, entry) for number, entry in enumerate(saved.entries, 1)),
    )


def _entry(number: int, saved: _SavedEntry) -> Entry:
    try:
        title, notes = checked_text("title", saved.title), checked_text("notes", saved.notes)
        return Entry(title=title, notes=notes, overruled=saved.overruled, run=run_from(saved.run))
    except InputError as refusal:
        raise InputError(f"Run {number} of the lesson cannot be opened. {refusal}") from refusal
