"""`ask --answer`, and `export` and `site` of several runs or a lesson."""

from pathlib import Path

import pytest

from agent.store import load_run, save_run
from tests.lesson_support import lesson
from ui.classroom.file import lesson_json


@pytest.fixture
def saved(fourlens):
    Path("lesson.json").write_text(lesson_json(lesson()), encoding="utf-8")
    for name, entry in zip(("thread.json", "one.json"), lesson().entries, strict=True):
        save_run(entry.run, name)


def written(name="out.html"):
    return Path(name).read_text(encoding="utf-8")


def test_a_right_answer_marks_the_run_and_never_reaches_the_model(fourlens):
    _, out, _ = fourlens("ask", "What is 6 times 7?", "--answer", "42 quinces", "--out", "run.json")
    assert out.count("✓ right") == 4 and "Right answer: 42 quinces" in out
    assert [trace.correct for trace in load_run("run.json").traces.values()] == [True] * 4
    assert fourlens("ask", "What is 6 times 7?", "--answer", "41")[1].count("✗ wrong") == 4
    assert not any(
        "quinces" in message.text for sent in fourlens.backend.requests for message in sent.messages
    )


def test_several_runs_and_lessons_become_one_deck_in_the_order_given(fourlens, saved):
    assert fourlens("export", "one.json", "thread.json", "out.html", "--title", "Monday")[0] == 0
    assert "Monday" in written() and written().index("the weight?") < written().index("at 06:00?")
    assert fourlens("export", "lesson.json", "wrong-observation", "out.html")[0] == 0
    assert "<title>A round" in written() and "Question 4 of 4: what if" in written()
    fourlens("export", "one.json", "out.html")
    assert "Print handout" not in written()


def test_a_site_holds_ones_own_runs_and_lessons_and_none_that_were_left_out_since(fourlens, saved):
    Path("one.json").rename("okafor.json")
    assert fourlens("site", "site", "okafor.json", "lesson.json", "thread.json")[0] == 0
    pages = {"index.html", "results.html", "run-1.html", "lesson-2.html", "run-3.html"}
    assert {path.name for path in Path("site").glob("*.html")} == pages
    assert all(f'href="{page}"' in written("site/index.html") for page in pages)
    assert "the weight?" in written("site/run-1.html") and "<title>A round" in written("site/lesson-2.html")
    assert "okafor" not in written("site/index.html")
    Path("site/run-mine.html").touch()
    fourlens("site", "site", "thread.json")
    kept = {"index.html", "results.html", "run-1.html", "run-mine.html"}
    assert {path.name for path in Path("site").glob("*.html")} == kept
    assert "Lessons:" not in written("site/index.html")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["export", "one.json", "thread.json"], "would overwrite thread.json"),
        (["export", "one.json", "gone.json", "out.html"], "gone.json does not exist"),
        (["export", *["lesson.json"] * 21, "out.html"], "40 runs at most"),
        (["site", "out.html", "one.json", "gone.json"], "gone.json does not exist"),
        (["site", "thread.json", "site"], "is a file, not a folder"),
        (["ask", "Why?", "--answer", " ; "], "--answer is empty"),
        (["ask", "Why?", "--answer", "a" * 301], "the limit is 300"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(fourlens, saved, arguments, cause):
    status, _, errors = fourlens(*arguments)
    assert status == 2 and cause in errors and not fourlens.loads
    assert not Path("out.html").exists() and load_run("thread.json").earlier
