"""The Lesson tab's server side: undo, limits, masks and other visitors."""

import time
from types import SimpleNamespace

import pytest

from agent.settings import Settings
from tests.lesson_support import lesson, thread
from tests.page_support import sheet_reader
from ui.classroom.file import lesson_json
from ui.server.service import Service
from ui.server.sharing import Sharing
from ui.web import visitors
from ui.web.desk import Desk
from ui.web.lesson_desk import LessonDesk


class Tab:
    def __init__(self, desk):
        self.desk, self.lessons = desk, LessonDesk(desk)
        self.token = desk.answer({"action": "arrive"})["view"]["token"]

    def page(self, action, file=b"", **fields):
        return self.desk.answer({"action": action, "token": self.token, **fields}, file)

    def __call__(self, action, **fields):
        return self.lessons.answer({"action": action, "token": self.token, **fields})

    @property
    def lesson(self):
        return self.desk.visitors.get(self.token).lesson


@pytest.fixture
def tab():
    tab = Tab(Desk(Service(Settings(offline=True), Sharing(), lambda *_: sheet_reader())))
    tab.page("example", text="icu-bmi")
    assert tab.page("open_lesson", lesson_json(lesson()).encode())["lesson"]
    return tab


def test_undo_brings_back_a_removed_run_and_a_displaced_lesson(tab):
    for text in ("I", "It fe", "It fell."):
        tab("notes", entry=0, text=text)
    assert "Undo brings it back" in tab("shipped", text="wrong-observation")["notice"]
    tab("remove", entry=0)
    tab("undo"), tab("undo")
    assert tab.lesson.entries[0].notes == "It fell."
    assert "Not saved" not in tab("undo")["panel"] and tab.lesson == lesson()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"action": "up", "entry": 0}, "no longer in the lesson"),
        ({"action": "remove", "entry": -1}, "no longer in the lesson"),
        ({"action": "answer", "turn": 2, "text": "1"}, "no longer in the lesson"),
        ({"action": "overrule", "text": "vote"}, "no mark to change"),
        ({"action": "notes", "text": "n" * 20_001}, "20,000 characters at most"),
        ({"action": "shipped", "text": "../cases"}, "There is no lesson"),
        ({"action": "add"}, "the lesson would pass"),
    ],
)
def test_a_refusal_changes_nothing(tab, fields, cause):
    tab.desk.max_bytes = 50_000
    assert cause in tab(**fields)["refusal"] and tab.lesson == lesson()


def test_a_lesson_is_one_visitors_own(tab):
    assert Tab(tab.desk).lesson.entries == ()
    assert "deleted" in tab.lessons.answer({"action": "save", "token": "another"})["refusal"]


def test_a_ready_made_lesson_presents_without_displacing_ones_own(tab):
    assert "tool is wrong?" in "".join(tab("present_shipped", text="wrong-observation")["deck"]["markup"])
    assert tab.lesson == lesson()


def test_a_run_goes_back_to_the_page_whole(tab):
    assert tab("show", entry=0)["view"]["deck"]
    assert len(tab("present_run")["deck"]["scenes"]) == 3
    tab("replace", entry=1)
    copy, original = (entry.run.model_dump(exclude={"sheet"}) for entry in tab.lesson.entries[::-1])
    assert copy == original


def test_long_notes_are_kept(tab):
    tab("notes", text="word " * 1000)
    assert len(tab.lesson.entries[0].notes) > 4000


def test_replace_keeps_the_right_answers_and_the_marks_on_answers_that_stay(tab):
    for paradigm in ("direct", "cot"):
        tab("overrule", turn=1, text=paradigm)
    run = thread()
    run.expected, run.traces["cot"].answer = None, "109"
    tab.page("open_run", run.model_dump_json().encode())
    assert "were dropped" in tab("replace")["notice"]
    entry = tab.lesson.entries[0]
    assert (entry.overruled, entry.run.expected, entry.notes) == (((1, "direct"),), "109", "It rose.")


def test_the_same_run_is_not_added_twice_running(tab):
    tab("add")
    assert "already" in tab("add")["notice"] and len(tab.lesson.entries) == 3


@pytest.mark.parametrize("between", ["view", "rotate"])
def test_a_lesson_that_shows_what_was_masked_stays_on_the_page_until_the_teacher_chooses(tab, between):
    tab("add")
    tab.page("open_lesson", tab("save")["file"]["text"].encode())
    tab.page(between)
    assert "held back" in tab.page("mask", box=[0.1, 0.1, 0.4, 0.3])["notice"]
    tab.page("new_case")
    for action in ("save", "export", "print", "present", "show"):
        assert "Run 3 shows something" in tab(action, entry=2)["refusal"]
    tab("keep", entry=2)
    assert tab("save")["file"]
    for _ in range(3):
        tab("undo")
    assert "masked since" not in tab("view")["panel"]


@pytest.mark.parametrize("unsaved", [True, False])
def test_an_open_tab_is_kept_past_the_idle_time_only_for_an_unsaved_lesson(tab, monkeypatch, unsaved):
    if unsaved:
        tab("title", text="Monday")
    now = time.monotonic()
    for minutes in (20, 40):
        monkeypatch.setattr(visitors, "time", SimpleNamespace(monotonic=lambda m=minutes: now + 60 * m))
        tab.page("awake")
        Tab(tab.desk)  # whose coming clears out the idle
    assert ("file" in tab("save")) is unsaved
