"""Answers what the Lesson tab asks for. Nothing that the browser sends is trusted."""

import re
from dataclasses import replace

from pydantic import BaseModel, ValidationError

from agent.faults import log_fault
from agent.run import Run
from evals.classroom.file import lesson_json
from evals.classroom.lesson import Entry, Lesson, checked_text
from evals.classroom.shipped import SHIPPED, recipe, shipped_lesson
from tools.errors import InputError
from ui.render.deck import deck_of_lesson, deck_of_run
from ui.render.handout import export_lesson
from ui.render.scene import render
from ui.web.binder import Binder
from ui.web.desk import BUSY, NOT_UNDERSTOOD, Desk, Reply, show_saved
from ui.web.view import view_of
from ui.web.visitor import Visitor

EXPIRED = (
    "Your work was deleted: the page was left idle, or Fourlens restarted. Open your saved lesson again."
)
STARTING_AFRESH = {"view", "shipped", "present_shipped"}
NEEDS_THE_PAGE = {
    "add",
    "replace",
    "show",
    "present",
    "present_run",
    "present_shipped",
}  # as a comparison does


class LessonCommand(BaseModel):
    action: str
    token: str = ""
    picture: str = ""  # the id of the one that the browser has
    entry: int = 0
    turn: int = 0
    text: str = ""


class LessonDesk:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.shipped = {name: recipe(name)["title"] for name in SHIPPED}

    def answer(self, fields: object) -> Reply:
        """Do what is asked, or refuse and change nothing. Either way the reply holds the tab as it stands."""
        try:
            command = LessonCommand.model_validate(fields)
        except ValidationError:
            return {"refusal": NOT_UNDERSTOOD}
        visitor = self.desk.visitors.get(command.token)
        is_new = visitor.token != command.token
        with visitor.lock:
            try:
                if is_new and command.action not in STARTING_AFRESH:
                    raise InputError(EXPIRED)
                if visitor.cancel and command.action in NEEDS_THE_PAGE:
                    raise InputError(BUSY)
                reply = self._do(visitor, command) or ({"notice": EXPIRED} if is_new else {})
            except InputError as refusal:
                reply = {"refusal": str(refusal), "busy": str(refusal) == BUSY}
            except Exception as fault:
                log_fault("changing a lesson", fault)
                reply = {"refusal": f"Fourlens could not do that ({type(fault).__name__}). Please try again."}
            uploads = not self.desk.service.sharing.examples_only
            if is_new or command.action == "show":
                reply["view"] = view_of(visitor, command.picture, uploads)
            return reply | {"panel": self._panel(visitor.binder, uploads)}

    def _do(self, visitor: Visitor, command: LessonCommand) -> Reply | None:
        binder, at, text = visitor.binder, command.entry, command.text
        match command.action:
            case "view":
                pass
            case "add":
                titles = (sample.title for sample in self.desk.samples if sample.id == visitor.sample)
                entry = Entry(title=next(titles, "") if visitor.origin else "", run=_shown_run(visitor))
                return {"notice": binder.add(entry, self.desk.max_bytes)}
            case "replace":
                entry = binder.entry(at).model_copy(update={"run": _shown_run(visitor), "overruled": ()})
                binder.take_in(binder.splice(at, at + 1, entry), self.desk.max_bytes)
                return {"notice": f"Run {at + 1} is now the one under Compare. Check its right answer."}
            case "remove":
                binder.entry(at)
                binder.change(binder.splice(at, at + 1))
            case "up" | "down":
                first = at - (command.action == "up")
                binder.change(binder.splice(first, first + 2, binder.entry(first + 1), binder.entry(first)))
            case "title" | "introduction":
                words: dict = {command.action: checked_text(command.action, text)}
                binder.change(replace(binder.lesson, **words), typing=command.action)
            case "entry_title" | "notes":
                entry = binder.entry(at).worded(command.action.removeprefix("entry_"), text)
                binder.change(binder.splice(at, at + 1, entry), typing=(command.action, at))
            case "answer":
                binder.change(binder.splice(at, at + 1, binder.entry(at).answered(command.turn, text)))
            case "overrule":
                binder.change(binder.splice(at, at + 1, binder.entry(at).overruling(command.turn, text)))
            case "undo":
                binder.undo()
            case "new" | "shipped":
                return {
                    "notice": binder.open(shipped_lesson(text) if command.action == "shipped" else Lesson())
                }
            case "show":
                return show_saved(visitor, binder.entry(at).run.model_copy(deep=True), "From the lesson")
            case "present_run":
                return {"deck": deck_of_run(_shown_run(visitor), visitor.origin).as_json()}
            case "present":
                return {"deck": deck_of_lesson(_filled(binder)).as_json()}
            case "present_shipped":
                return {"deck": deck_of_lesson(shipped_lesson(text)).as_json()}
            case "save":
                saved = _file(binder.lesson, "json", "application/json", lesson_json(_filled(binder)))
                binder.note_saving()
                return saved
            case "export" | "print":
                return _file(binder.lesson, "html", "text/html", export_lesson(_filled(binder)))
            case _:
                raise InputError(NOT_UNDERSTOOD)
        return None

    def _panel(self, binder: Binder, uploads: bool) -> str:
        entries = binder.lesson.entries
        panel = render(
            "lesson_panel",
            lesson=binder.lesson,
            thumbnails=[binder.thumbnail(entry) for entry in entries],
            unmasked=[binder.is_unmasked(entry) for entry in entries],
            unsaved=binder.is_unsaved,
            can_undo=bool(binder.history),
            shipped=self.shipped,
            uploads=uploads,
            keep_minutes=f"{self.desk.service.sharing.keep_minutes:g}",
        )
        return str(panel)


def _shown_run(visitor: Visitor) -> Run:
    run = visitor.run_to_keep
    if run is None:
        raise InputError("There is no run under Compare yet. Ask a question first.")
    return run.model_copy(deep=True)


def _filled(binder: Binder) -> Lesson:
    if not binder.lesson.entries:
        raise InputError("The lesson has no runs yet. Add one under Compare.")
    return binder.lesson


def _file(lesson: Lesson, suffix: str, kind: str, text: str) -> Reply:
    stem = "-".join(re.findall(r"\w+", lesson.title.lower()))[:60] or "fourlens"
    return {"file": {"name": f"{stem}-lesson.{suffix}", "type": kind, "text": text}}
