"""No command writes over work."""

from pathlib import Path

import pytest
from PIL import Image

from agent.store import load_run, save_run
from agent.thread import turns_of
from tests.lesson_support import lesson, thread
from ui.classroom.file import lesson_json

EDIT = ("--paradigm", "react", "--step", 1, "--observation", "= 9")


def test_a_branch_saved_over_its_thread_joins_it(fourlens):
    fourlens("ask", "One?", "--out", "c.json")
    for question in ("Two?", "Three?"):
        fourlens("ask", question, "--after", "c.json", "--out", "c.json")
    assert fourlens("branch", "c.json", "--turn", 2, *EDIT, "--out", "./c.json")[0] == 0
    kept = [(len(turn.traces), len(turn.branches)) for turn in turns_of(load_run("c.json"))]
    assert kept == [(4, 0), (4, 1), (4, 0)]


@pytest.mark.parametrize(
    "command",
    [
        ("ask", "Why?", "--out", "lesson.json"),
        ("ask", "Why?", "--out", "thread.json"),
        ("ask", "Why?", "--out", "sheet.png"),
        ("branch", "thread.json", *EDIT, "--out", "lesson.json"),
        ("export", "thread.json", "sheet.png"),
        ("export", "thread.json", "lesson.json"),
    ],
)
def test_other_work_is_not_overwritten(fourlens, command):
    Path("lesson.json").write_text(lesson_json(lesson()), encoding="utf-8")
    save_run(thread(), "thread.json")
    Image.new("RGB", (9, 9)).save("sheet.png")
    before = Path(command[-1]).read_bytes()
    status, _, errors = fourlens(*command)
    assert (status, fourlens.loads) == (2, []) and "would overwrite" in errors
    assert Path(command[-1]).read_bytes() == before


def test_a_command_can_be_repeated(fourlens):
    commands = [
        ("ask", "One?", "--out", "1.json"),
        ("ask", "Two?", "--after", "1.json", "--out", "2.json"),
        ("export", "2.json", "2.html"),
    ]
    assert [fourlens(*command)[0] for command in commands * 2] == [0] * 6


def test_a_damaged_library_fails_only_a_search(fourlens):
    Path("cut.jsonl").write_text('{"title": "A", "te')
    status, out, errors = fourlens("ask", "6 times 7?", "--library", "cut.jsonl")
    assert status == 0 and "42" in out and "not whole JSON" in errors
    status, _, errors = fourlens("tool", "search", "A", "--library", "cut.jsonl")
    assert status == 1 and "library is damaged" in errors
    assert fourlens("ask", "6 times 7?", "--library", "nowhere")[0] == 2
