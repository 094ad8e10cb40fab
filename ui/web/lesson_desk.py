"""Answers what the Lesson tab asks for. Nothing that the browser sends is trusted."""

import re

from agent.run import Run
from agent.thread import with_origin
from tools.errors import InputError
from tools.page.lookup.mentions import HiddenWords
from ui.classroom.file import lesson_json
from ui.classroom.lesson import Entry, Lesson, checked_text
from ui.classroom.shipped import SHIPPED, recipe, shipped_lesson
from ui.render.deck import deck_of_lesson, deck_of_run
from ui.render.handout import export_lesson
from ui.render.pages import thumbnail
from ui.render.scene import render
from ui.web import lessons
from ui.web.desk import BUSY, NOT_UNDERSTOOD, Command, Desk, Reply, show_saved
from ui.web.visitor import Visitor

NOT_WHILE_RUNNING = {"add", "replace", "show", "present", "present_run", "present_shipped", "undo", "redo"}
HELD = "Run {} shows something that you have masked since. First replace it, remove it, or choose to keep it."
TYPED = {
    "title": "the title",
    "introduction": "the introduction",
    "entry_title": "the run’s title",
    "notes": "the notes",
}
EDITS = TYPED | {  # each with what Undo calls it
    "remove": "removing the run",
    "up": "moving the run",
    "down": "moving the run",
    "keep": "keeping the run",
    "answer": "the right answer",
    "overrule": "the mark",
}
THUMBNAIL = (300, 300)


class LessonDesk:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.shipped = {name: recipe(name)["title"] for name in SHIPPED}

    def answer(self, fields: object) -> Reply:
        """As the desk does, but the reply also holds the tab as it stands."""
        reply = self.desk.answer(fields, do=self._do)
        if "view" in reply:
            reply["panel"] = self._panel(self.desk.visitors.get(reply["view"]["token"]))
        return reply

    def _do(self, visitor: Visitor, command: Command) -> Reply | None:
        if visitor.cancel and command.action in NOT_WHILE_RUNNING:
            raise InputError(BUSY)
        lesson, at, text = visitor.lesson, command.entry, command.text
        match command.action:
            case "view":
                pass
            case "add":
                titles = (sample.title for sample in self.desk.samples if sample.id == visitor.work.sample)
                run = _shown_run(visitor)
                entry = Entry(title=next(titles, "") if run.origin else "", run=with_origin(run, ""))
                return {"notice": lessons.add(visitor, entry, self.desk.max_bytes)}
            case "replace":
                entry = lesson.entry(at).with_run(with_origin(_shown_run(visitor), ""))
                return {"notice": lessons.replace_run(visitor, at, entry, self.desk.max_bytes)}
            case action if action in EDITS:
                typing = (action, at) if action in TYPED else None
                if (edited := _edited(lesson, command, visitor.work.case.hidden)) != lesson:
                    visitor.change(EDITS[action], lesson=edited, typing=typing)
            case "undo" | "redo":
                return {"notice": visitor.travel(back=command.action == "undo")}
            case "new":
                return {"notice": lessons.open_lesson(visitor, Lesson())}
            case "shipped":
                return {
                    "notice": lessons.open_lesson(visitor, shipped_lesson(text).held_to(visitor.work.case))
                }
            case "show":
                if lesson.entry(at).is_held:
                    raise InputError(HELD.format(at + 1))
                return show_saved(visitor, lesson.entry(at).run.model_copy(deep=True), "From the lesson")
            case "present_run":
                return {"deck": deck_of_run(_shown_run(visitor))}
            case "present":
                return {"deck": deck_of_lesson(_free_to_go(lesson))}
            case "present_shipped":
                return {"deck": deck_of_lesson(shipped_lesson(text))}
            case "save":
                saved = _file(lesson, "json", "application/json", lesson_json(_free_to_go(lesson)))
                visitor.note_saving()
                return saved
            case "export" | "print":
                handout = _file(lesson, "html", "text/html", export_lesson(_free_to_go(lesson)))
                return handout | {"print": command.action == "print"}
            case _:
                raise InputError(NOT_UNDERSTOOD)
        return None

    def _panel(self, visitor: Visitor) -> str:
        pictures = {entry.run.image for entry in visitor.lesson.entries if not entry.is_held}
        visitor.thumbnails = {
            picture: visitor.thumbnails.get(picture) or thumbnail(picture, THUMBNAIL)
            for picture in filter(None, pictures)
        }
        panel = render(
            "lesson_panel",
            lesson=visitor.lesson,
            history=visitor.history,
            thumbnails=visitor.thumbnails,
            unsaved=visitor.has_unsaved_lesson,
            shipped=self.shipped,
            uploads=not self.desk.service.sharing.examples_only,
            keep_minutes=f"{self.desk.service.sharing.keep_minutes:g}",
        )
        return str(panel)


def _edited(lesson: Lesson, command: Command, hidden: HiddenWords) -> Lesson:
    action, at, text = command.action, command.entry, command.text
    if action in ("title", "introduction"):
        return lesson.worded(action, hidden.taken_from(checked_text(action, text)))
    entry = lesson.entry(at)
    match action:
        case "remove":
            return lesson.spliced(at, at + 1)
        case "up" | "down":
            first = at - (action == "up")
            return lesson.spliced(first, first + 2, lesson.entry(first + 1), lesson.entry(first))
        case "keep":
            entry = entry.model_copy(update={"is_held": False})
        case "overrule":
            entry = entry.overruling(command.turn, text)
        case "answer":
            entry = entry.answered(command.turn, hidden.taken_from(text))
        case _:
            field = action.removeprefix("entry_")
            entry = entry.worded(field, hidden.taken_from(checked_text(field, text)))
    return lesson.spliced(at, at + 1, entry)


def _shown_run(visitor: Visitor) -> Run:
    run = visitor.run_to_keep
    if run is None:
        raise InputError("There is no run yet. Ask a question first.")
    return run.model_copy(deep=True)


def _free_to_go(lesson: Lesson) -> Lesson:
    """Whatever leaves the tab comes through here."""
    if not lesson.entries:
        raise InputError("The lesson has no runs yet. Ask a question, and add it.")
    if lesson.held:
        raise InputError(HELD.format(lesson.held[0]))
    return lesson


def _file(lesson: Lesson, suffix: str, kind: str, text: str) -> Reply:
    stem = "-".join(re.findall(r"\w+", lesson.title.lower()))[:60] or "fourlens"
    return {"file": {"name": f"{stem}-lesson.{suffix}", "type": kind, "text": text}}
