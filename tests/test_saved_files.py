"""Files that earlier releases saved open whole. Those releases wrote the fixtures: never write them again."""

import json

import pytest

from agent.store import load_run
from tests import ROOT
from ui.classroom.file import lesson_from, lesson_json, read_lesson_or_run
from ui.render.export import export_html
from ui.render.handout import export_lesson

FIXTURES = ROOT / "tests" / "fixtures"


def as_saved(now, saved):
    """`now`, without the fields that have been added since."""
    if isinstance(saved, dict):
        return {key: as_saved(now[key], value) for key, value in saved.items()}
    return [as_saved(*pair) for pair in zip(now, saved, strict=True)] if isinstance(saved, list) else now


@pytest.mark.parametrize("version", [1, 2])
def test_a_run_keeps_every_field_and_is_drawn(version):
    path = FIXTURES / f"format-{version}.json"
    run, saved = load_run(path), json.loads(path.read_bytes())
    assert run.format == version and as_saved(run.model_dump(mode="json"), saved) == saved
    page = export_html(run)
    assert "The harness chose from a menu" in page  # both are of guided steps, which are gone


def test_a_lesson_keeps_every_field_and_is_drawn():
    path = FIXTURES / "lesson-1.json"
    lesson, saved = lesson_from(read_lesson_or_run(path)), json.loads(path.read_bytes())
    assert as_saved(json.loads(lesson_json(lesson)), saved) == saved
    page = export_lesson(lesson)
    assert all(text in page for text in ("It rose.", "And at 14:00?", "HR at 12:00 = 19 bpm"))
