"""Answers what a browser asks for, short of running a comparison. Nothing that it sends is trusted."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from PIL.Image import Image
from pydantic import BaseModel, ValidationError

from agent.case import Case, CasePage
from agent.faults import log_fault
from agent.run import Run
from agent.store import load_run, run_from
from agent.thread import MAX_QUESTION
from tools.errors import InputError
from tools.page.box import Box
from tools.page.upload import MAX_BYTES, open_picture
from tools.text import well_formed
from ui.classroom.file import is_lesson, lesson_from, read_lesson_or_run
from ui.render.export import export_html
from ui.render.handout import export_lesson
from ui.render.readings import LONGEST_CORRECTION
from ui.render.scene import render
from ui.samples import Sample, load_samples
from ui.server.service import Service
from ui.server.sharing import UPLOADS_OFF
from ui.web import changes, lessons
from ui.web.casework import Casework
from ui.web.view import view_of
from ui.web.visitor import Visitor
from ui.web.visitors import Visitors

SMALLEST_BOX = 0.004  # of a side; anything less was a click
WHILE_RUNNING = {"view", "stop", "correct", "focus", "arrive", "turn_page", "wikipedia"}
STARTING_AFRESH = {"arrive", "example", "open_image", "open_run", "open_lesson", "new_case"}
STARTING_AFRESH |= {"shipped", "present_shipped"}  # of the Lesson tab
PAGE_CHANGES = {"remove_image", "rotate", "mask", "mask_identifier", "mask_suggested", "mask_words"}
NOT_UNDERSTOOD = "The server did not understand that. Reload the page."
BUSY = "It is still answering. Press Stop, or let it finish, first."
EXPIRED = "Your work was deleted: the page was left idle, or Fourlens restarted. Open it again."
INTERRUPTED = "Leaving the page stopped the run. What had been written is kept."

Reply = dict[str, Any]


class Command(BaseModel):
    action: str
    token: str = ""
    picture: str = ""  # the ids of those that the browser has
    text: str = ""
    question: str = ""  # that a pasted answer is to
    number: int = 0
    box: Box | None = None
    page: int = 0  # the one that it is about, if not the open one
    fork: int = 0
    entry: int = 0  # of the lesson
    turn: int = 0  # of that entry


class Desk:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.samples = load_samples()
        self.visitors = Visitors(service.sharing.keep_minutes * 60)
        self.max_bytes = min(MAX_BYTES, service.sharing.max_upload_mb * 2**20)

    def answer(
        self, fields: object, file: bytes = b"", do: Callable[[Visitor, Command], Reply | None] | None = None
    ) -> Reply:
        """Do what is asked, or refuse and change nothing. Either way the reply holds the present view."""
        try:
            command = Command.model_validate(fields)
        except ValidationError:
            return {"refusal": NOT_UNDERSTOOD}
        if command.action in ("draft", "awake"):
            self._note(command)
            return {}
        visitor = self.visitors.get(command.token)
        try:
            if visitor.token != command.token and command.action not in STARTING_AFRESH:
                raise InputError(EXPIRED)
            if command.action == "read":
                visitor.read()
                reply = None
            else:
                with visitor.lock:
                    reply = do(visitor, command) if do else self._do(visitor, command, file)
                    visitor.question = (reply or {}).get("question", visitor.question)
        except InputError as refusal:
            reply = {"refusal": str(refusal), "busy": str(refusal) == BUSY}
            reply["choose_pages"] = isinstance(refusal, changes.TooManyPages)
        except Exception as fault:
            log_fault("answering the page", fault)
            reply = {"refusal": f"Fourlens could not do that ({type(fault).__name__}). Please try again."}
        return {**(reply or {}), "view": view_of(visitor, command.picture, self.service)}

    def _note(self, command: Command) -> None:
        """Typing keeps a tab's work. So does its being open, while it presents or has an unsaved lesson."""
        if not (visitor := self.visitors.known(command.token)):
            return
        if command.action == "draft":
            visitor.question = well_formed(command.text[:MAX_QUESTION])
        if command.action == "draft" or command.number or visitor.has_unsaved_lesson:
            self.visitors.get(command.token)

    def model_status(self) -> Reply:
        status = self.service.status()
        parts = {name: render(name, status=status) for name in ("model", "status")}
        parts["privacy"] = render("privacy", statement=self.service.privacy_statement())
        return {"loading": status.state == "loading", "parts": parts}

    def _do(self, visitor: Visitor, command: Command, file: bytes) -> Reply | None:
        if visitor.cancel and command.action not in WHILE_RUNNING:
            raise InputError(BUSY)
        if command.page:
            visitor.page_number = visitor.work.page(command.page).number
        match command.action:
            case "view":
                pass
            case "arrive" if visitor.token == command.token:
                return _resume(visitor)
            case "arrive":
                first = next((sample for sample in self.samples if sample.recorded), None)
                reply = _show_sample(visitor, first, with_answers=False) if first else {}
                visitor.history.done.clear()  # they have done nothing yet
                return reply | ({"notice": EXPIRED} if command.token else {})
            case "example":
                return _show_sample(visitor, self._sample(command.text))
            case "open_image" | "add_pages":
                return self._open_pages(visitor, command, file)
            case "turn_page":
                visitor.page_number = visitor.work.page(command.number).number
            case "open_run" | "open_lesson":
                return self._open_saved(visitor, file, into_lesson=command.action == "open_lesson")
            case "new_case":
                visitor.take_up("the new case", Casework())
                return {"question": ""}
            case "bring_back":
                changes.bring_back(visitor, command.number)
                return {"question": "", "page": visitor.page_number}
            case "undo" | "redo":
                return {"notice": visitor.travel(back=command.action == "undo"), "page": visitor.page_number}
            case "show":
                visitor.show(command.number, command.fork)
            case "take_back":
                return {"question": changes.take_back(visitor)}
            case "paste":
                changes.paste(visitor, command.question, command.text, self.service.settings.aliases)
                return {"question": ""}
            case "discard_branch":
                changes.discard_branch(visitor)
            case action if action in PAGE_CHANGES:
                return _change_page(visitor, command)
            case "focus":
                region = command.box and _drawn(command.box)
                visitor.change("the region", visitor.work.asking_about(visitor.page_number, region))
            case "correct":
                changes.correct(visitor, command.number, _correction(command.text))
            case "wikipedia":
                visitor.searches = bool(command.number)
                visitor.searchable |= {page.sheet for page in visitor.work.case.pages if visitor.searches}
            case "stop":
                visitor.stopped = command.text
                if visitor.cancel:
                    visitor.cancel.set()
            case "save" | "export":
                return {"file": _download(visitor, as_html=command.action == "export")}
            case _:
                raise InputError(NOT_UNDERSTOOD)
        return None

    def _sample(self, name: str) -> Sample:
        for sample in self.samples:
            if sample.id == name:
                return sample
        raise InputError("There is no such example.")

    def _open_pages(self, visitor: Visitor, command: Command, file: bytes) -> Reply:
        """A file starts a new case, or joins this one. The text says which of its pages."""
        work, is_added = visitor.work, command.action == "add_pages"
        if not is_added:  # a case whose last page was removed still knows what was masked on it
            work = replace(work, run=None) if work.case.hidden and not work.case.pages else Casework()
        with self._on_disk(file) as path:
            case = visitor.concealed(changes.with_file(work.case, path, command.text or "all"))
        if is_added:
            visitor.change("adding the pages", replace(work.with_case(case), sample=None))
        else:
            visitor.take_up("the upload", replace(work, case=case))
        visitor.page_number = case.pages[len(work.case.pages)].number
        if len(case.pages) == 1 and not case.hidden:
            self.service.prepare(case.pages[0].original)
        is_stale = not is_added and any(sample.question == visitor.question for sample in self.samples)
        return {"page": visitor.page_number} | ({"question": ""} if is_stale else {})

    def _open_saved(self, visitor: Visitor, file: bytes, into_lesson: bool) -> Reply:
        """A lesson takes the place of the one that is there. A run is shown, or joins that."""
        with self._on_disk(file) as path:
            data = read_lesson_or_run(path)
        if not (into_lesson or is_lesson(data)):
            return show_saved(visitor, run_from(data), "Saved run")
        lesson = lesson_from(data).held_to(visitor.work.case)
        export_lesson(lesson)  # one that cannot be shown must not displace the one that is
        if is_lesson(data):
            return {"notice": lessons.open_lesson(visitor, lesson), "lesson": True}
        return {"notice": lessons.add(visitor, lesson.entries[0], self.max_bytes), "lesson": True}

    @contextmanager
    def _on_disk(self, file: bytes) -> Iterator[Path]:
        """Every upload passes through here, and is on disk only while it is opened, in the private folder."""
        if self.service.sharing.examples_only:
            raise InputError(UPLOADS_OFF)
        if len(file) > self.max_bytes:
            raise InputError(f"The file is too large; the limit is {self.max_bytes >> 20} MB.")
        with tempfile.TemporaryDirectory(dir=os.environ.get("GRADIO_TEMP_DIR") or None) as folder:
            path = Path(folder, "upload")
            path.write_bytes(file)
            yield path


@lru_cache(maxsize=16)
def sample_image(path: Path) -> Image:
    """Shared among visitors; nothing draws on an image in place."""
    return open_picture(path)


def show_saved(visitor: Visitor, run: Run, origin: str) -> Reply:
    work = Casework.of(run, origin)
    export_html(run)  # a run that cannot be shown must not displace the one that is
    visitor.take_up("opening the run", work)
    return {"question": "", "page": visitor.page_number}


def _resume(visitor: Visitor) -> Reply:
    """After Reload or Back. A run's stream went with the old page."""
    if visitor.cancel:
        visitor.cancel.set()
    notice = INTERRUPTED if visitor.cancel else ""
    return {"question": visitor.question, "page": visitor.page_number, "notice": notice}


def _show_sample(visitor: Visitor, sample: Sample, with_answers: bool = True) -> Reply:
    image = sample_image(sample.image) if sample.image else None
    work = Casework(Case().adding([image] if image else []))
    if sample.recorded:
        run = load_run(sample.recorded)
        work = Casework.of(run, "Recorded run", Case((CasePage.of(run, image),)) if image else None)
    work = replace(work, sample=sample.id, run=work.run if with_answers else None)
    visitor.take_up("opening the example", work)
    return {"question": "" if work.run else sample.question}


def _change_page(visitor: Visitor, command: Command) -> Reply:
    """If that ends the thread, its first question is ready to be asked again."""
    turns = visitor.work.turns
    match command.action:
        case "remove_image":
            notice = changes.remove_page(visitor)
        case "rotate":
            notice = changes.rotate(visitor)
        case "mask":
            notice = changes.mask(
                visitor, {visitor.work.page(visitor.page_number).number: [_drawn(command.box)]}
            )
        case "mask_words":
            notice = changes.mask(visitor, {}, _correction(command.text))
        case _:
            notice = changes.mask(visitor, changes.suggested_places(visitor, command.box))
    question = visitor.question or (turns[0].question if turns and not visitor.work.run else "")
    question = visitor.work.case.hidden.taken_from(question)
    return {"notice": notice} | ({"question": question} if question != visitor.question else {})


def _drawn(box: Box | None) -> Box:
    if box is None or not all(0 <= edge <= 1 for edge in box):
        raise InputError("That box is not on the image.")
    if min(box.right - box.left, box.bottom - box.top) < SMALLEST_BOX:
        raise InputError("That box is too small. Press, drag across the region, then let go.")
    return box


def _correction(text: str) -> str:
    text = " ".join(text.split())
    if len(text) > LONGEST_CORRECTION:
        raise InputError(f"A value can have {LONGEST_CORRECTION} characters at most.")
    return text


def _download(visitor: Visitor, as_html: bool) -> dict[str, str]:
    """The text goes straight to the browser, so no copy is left on the server."""
    run = visitor.run_to_keep
    if run is None:
        raise InputError("There is no run to keep yet. Ask a question first.")
    if as_html:
        return {"name": "fourlens-run.html", "type": "text/html", "text": export_html(run)}
    return {"name": "fourlens-run.json", "type": "application/json", "text": run.model_dump_json()}
