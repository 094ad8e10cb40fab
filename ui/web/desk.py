"""Answers what a browser asks for, short of running a comparison. Nothing that it sends is trusted."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from PIL.Image import Image
from pydantic import BaseModel, ValidationError

from agent.case import CasePage
from agent.comparison import MAX_QUESTION
from agent.faults import log_fault
from agent.run import Run
from agent.store import load_run, read_json, run_from
from evals.classroom.file import is_lesson, lesson_from, read_lesson_or_run
from evals.samples import Sample, load_samples
from tools.errors import InputError
from tools.page.box import Box
from tools.page.pixels import from_data_url
from tools.page.upload import MAX_BYTES, count_pages, open_picture
from ui.render.export import export_html
from ui.render.handout import export_lesson
from ui.render.readings import LONGEST_CORRECTION
from ui.render.scene import render
from ui.server.service import Service
from ui.server.sharing import UPLOADS_OFF
from ui.web.view import view_of
from ui.web.visitor import Visitor
from ui.web.visitors import Visitors

SMALLEST_BOX = 0.004  # of a side; anything less was a click
WHILE_RUNNING = {"view", "stop", "correct", "focus", "arrive"}
STARTING_AFRESH = {"arrive", "example", "open_image", "open_run", "open_lesson"}
NOT_UNDERSTOOD = "The server did not understand that. Reload the page."
BUSY = "A comparison is running. Stop it, or let it finish, first."
EXPIRED = "Your image and run were deleted: the page was left idle, or Fourlens restarted. Add them again."
INTERRUPTED = "Leaving the page stopped the run. What had been written is kept."
RUN_SET_ASIDE = "The earlier run saw the image another way up, so it was set aside. Run the question again."
RUN_CLEARED = "The earlier run was cleared, because it was made with other masks. Run the question again."
STILL_IN_LESSON = "Your lesson still shows this image without that mask: see the ⚑ under Lesson."

Reply = dict[str, Any]


class Command(BaseModel):
    action: str
    token: str = ""
    picture: str = ""  # the id of the one that the browser has
    text: str = ""
    number: int = 0
    box: Box | None = None


class Desk:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.samples = load_samples()
        self.visitors = Visitors(service.sharing.keep_minutes * 60)
        self.max_bytes = min(MAX_BYTES, service.sharing.max_upload_mb * 2**20)

    def answer(self, fields: object, file: bytes = b"") -> Reply:
        """Do what is asked, or refuse and change nothing. Either way the reply holds the present view."""
        try:
            command = Command.model_validate(fields)
        except ValidationError:
            return {"refusal": NOT_UNDERSTOOD}
        if command.action == "draft":
            if known := self.visitors.known(command.token):
                known.question = command.text[:MAX_QUESTION].encode(errors="replace").decode()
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
                    reply = self._do(visitor, command, file)
                    visitor.question = (reply or {}).get("question", visitor.question)
        except InputError as refusal:
            reply = {"refusal": str(refusal), "busy": str(refusal) == BUSY}
        except Exception as fault:
            log_fault("answering the page", fault)
            reply = {"refusal": f"Fourlens could not do that ({type(fault).__name__}). Please try again."}
        uploads = not self.service.sharing.examples_only
        return {**(reply or {}), "view": view_of(visitor, command.picture, uploads)}

    def model_status(self) -> Reply:
        status = self.service.status()
        parts = {name: render(name, status=status) for name in ("model", "status")}
        parts["privacy"] = render("privacy", statement=self.service.privacy_statement())
        return {"loading": status.state == "loading", "parts": parts}

    def _do(self, visitor: Visitor, command: Command, file: bytes) -> Reply | None:
        if visitor.cancel and command.action not in WHILE_RUNNING:
            raise InputError(BUSY)
        match command.action:
            case "view":
                pass
            case "arrive" if visitor.token == command.token:
                return _resume(visitor)
            case "arrive":
                first = next((sample for sample in self.samples if sample.recorded), None)
                return (_show_sample(visitor, first) if first else {}) | (
                    {"notice": EXPIRED} if command.token else {}
                )
            case "example":
                return _show_sample(visitor, self._sample(command.text))
            case "open_image":
                self._open_image(visitor, file)
            case "turn_page":
                self._turn_page(visitor, command.number)
            case "open_run":
                return self._open_run(visitor, file)
            case "open_lesson":
                with self._on_disk(file) as path:
                    return self._open_lesson(visitor, read_lesson_or_run(path))
            case "remove_image":
                visitor.show_image(None)
            case "bring_back":
                visitor.bring_back(command.number)
                return {"question": visitor.run.question} if visitor.run else None
            case "rotate":
                had_run = visitor.run is not None
                visitor.rotate(-90)
                return {"notice": RUN_SET_ASIDE} if had_run else None
            case "mask" | "mask_identifier" | "mask_suggested" | "mask_words":
                case = visitor.open_case()
                return _remask(visitor, case.masking(_to_mask(case, command)))
            case "unmask":
                return _remask(visitor, visitor.open_case().unmasking())
            case "focus":
                visitor.ask_about(command.box and _drawn(command.box))
            case "correct":
                visitor.correct(command.number, _correction(command.text))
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

    def _open_image(self, visitor: Visitor, file: bytes) -> None:
        with self._on_disk(file) as path:
            pages = count_pages(path)
            image = open_picture(path)
        visitor.show_image(image)
        if pages > 1:
            visitor.document, visitor.page_count = file, pages
        self.service.prepare(image)

    def _turn_page(self, visitor: Visitor, number: int) -> None:
        if not visitor.document:
            raise InputError("This image has no other pages.")
        with self._on_disk(visitor.document) as path:
            visitor.turn_to(number, open_picture(path, number))

    def _open_run(self, visitor: Visitor, file: bytes) -> Reply:
        with self._on_disk(file) as path:
            data = read_json(path)
        if is_lesson(data):
            return self._open_lesson(visitor, data)
        return show_saved(visitor, run_from(data), "Saved run")

    def _open_lesson(self, visitor: Visitor, data: dict[str, object]) -> Reply:
        """A saved run joins the lesson that is there."""
        lesson, binder = lesson_from(data), visitor.binder
        export_lesson(lesson)  # one that cannot be shown must not displace the one that is
        notice = binder.open(lesson) if is_lesson(data) else binder.add(lesson.entries[0], self.max_bytes)
        return {"notice": notice, "lesson": True}

    @contextmanager
    def _on_disk(self, file: bytes) -> Iterator[Path]:
        """Every upload passes through here, and is on disk only while it is opened."""
        if self.service.sharing.examples_only:
            raise InputError(UPLOADS_OFF)
        if len(file) > self.max_bytes:
            raise InputError(f"The file is too large; the limit is {self.max_bytes >> 20} MB.")
        with tempfile.TemporaryDirectory(prefix="fourlens-") as folder:
            path = Path(folder, "upload")
            path.write_bytes(file)
            yield path


@lru_cache(maxsize=16)
def sample_image(path: Path) -> Image:
    """Shared among visitors; nothing draws on an image in place."""
    return open_picture(path)


def show_saved(visitor: Visitor, run: Run, origin: str) -> Reply:
    image = from_data_url(run.image) if run.image else None
    run.image_size = image.size if image else None
    export_html(run)  # a run that cannot be shown must not displace the one that is
    visitor.show_run(run, image, origin)
    visitor.question = run.question
    return {"question": run.question}


def _resume(visitor: Visitor) -> Reply:
    """After Reload or Back. A run's stream went with the old page."""
    if visitor.cancel:
        visitor.cancel.set()
    return {"question": visitor.question} | ({"notice": INTERRUPTED} if visitor.cancel else {})


def _show_sample(visitor: Visitor, sample: Sample) -> Reply:
    image = sample_image(sample.image) if sample.image else None
    if sample.recorded:
        visitor.show_run(load_run(sample.recorded), image, "Recorded run")
    elif image:
        visitor.show_image(image)
    else:
        visitor.start_afresh()
    visitor.sample = sample.id
    return {"question": sample.question}


def _to_mask(case: CasePage, command: Command) -> list[Box]:
    if command.action == "mask":
        return [_drawn(command.box)]
    if command.action == "mask_words":
        if not (places := case.places_of(_correction(command.text))):
            raise InputError(
                "Those words were not read on this page, or are masked already. Draw a box instead."
            )
        return places
    chosen = [one for one in case.suggestions if command.action == "mask_suggested" or one.box == command.box]
    return [box for one in chosen for box in one.boxes]


def _remask(visitor: Visitor, case: CasePage) -> Reply | None:
    had_run = visitor.run is not None
    hides_more = len(case.masks) > len(visitor.masks)
    in_lesson = hides_more and visitor.binder.note_masking([visitor.picture])
    visitor.remask(case)
    if not hides_more:
        visitor.binder.note_unmasking([visitor.picture])
    if in_lesson:
        return {"notice": f"{RUN_CLEARED if had_run else ''} {STILL_IN_LESSON}".strip()}
    return {"notice": RUN_CLEARED} if had_run else None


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
        return {
            "name": "fourlens-run.html",
            "type": "text/html",
            "text": export_html(run, origin=visitor.origin),
        }
    return {"name": "fourlens-run.json", "type": "application/json", "text": run.model_dump_json()}
