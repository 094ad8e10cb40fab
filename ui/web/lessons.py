"""What a visitor does to the runs of their lesson. Each returns what to tell them."""

from tools.errors import InputError
from ui.classroom.file import lesson_json
from ui.classroom.lesson import Entry, Lesson
from ui.web.visitor import Visitor


def open_lesson(visitor: Visitor, lesson: Lesson) -> str:
    displaced = visitor.has_unsaved_lesson
    visitor.change("opening the lesson" if lesson.entries else "the new lesson", lesson=lesson)
    visitor.note_saving()
    return "The lesson that was here is not saved. Undo brings it back." if displaced else ""


def add(visitor: Visitor, entry: Entry, max_bytes: int) -> str:
    entries = visitor.lesson.entries
    if entries and entries[-1].run == entry.run:
        return f"That is run {len(entries)} of the lesson already."
    _take_in(visitor, "adding the run", visitor.lesson.spliced(len(entries), len(entries), entry), max_bytes)
    return (
        f"Added to the lesson as run {len(entries) + 1}. Give it a title and the right answer under Lesson."
    )


def replace_run(visitor: Visitor, at: int, entry: Entry, max_bytes: int) -> str:
    lost = len(visitor.lesson.entry(at).overruled) - len(entry.overruled)
    _take_in(visitor, "replacing the run", visitor.lesson.spliced(at, at + 1, entry), max_bytes)
    marks = " Your marks on answers that have changed were dropped." if lost else ""
    return f"Run {at + 1} is now the one on the main page. Check its right answer.{marks}"


def _take_in(visitor: Visitor, name: str, lesson: Lesson, max_bytes: int) -> None:
    """A change that brings a run must leave a lesson that can be opened again."""
    if len(lesson_json(lesson).encode()) > max_bytes:
        raise InputError(f"With that run the lesson would pass {max_bytes >> 20} MB. Split it in two.")
    visitor.change(name, lesson=lesson)
