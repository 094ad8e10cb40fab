"""What one visitor's browser is sent."""

from typing import Any

from agent.run import Run
from ui.render.deck import needs_deck
from ui.render.pages import ShownPage
from ui.render.scene import RUN_PARTS, Scene, render, render_parts
from ui.server.service import Service
from ui.web.changes import places_of
from ui.web.suggestions import suggested_questions
from ui.web.visitor import Visitor


def view_of(visitor: Visitor, picture_id: str, service: Service) -> dict[str, Any]:
    """The whole page, less the images that the browser has already: `picture_id` lists those."""
    with visitor.lock:
        scene, work, held = _scene(visitor), visitor.shown, picture_id.split()
        parts = render_parts(scene, [*RUN_PARTS, "readings"])
        uploads, settings = not service.sharing.examples_only, service.settings
        is_ready = work.case.pages and not (work.run or work.sample)
        questions = suggested_questions(work.page(visitor.page_number)) if is_ready else []
        for name in ("welcome", "starters", "image_tools", "history"):
            parts[name] = render(name, visitor=visitor, case=work.case, uploads=uploads, questions=questions)
        wikipedia = False if settings.offline or settings.library else visitor.wikipedia
        pictures = [
            (picture.id, None if picture.id in held else render("picture", pages={page.number: page}))
            for picture, page in zip(visitor.pictures.values(), scene.pages, strict=False)
        ]
        visitor.version += 1
        return {
            "token": visitor.token,
            "version": visitor.version,
            "picture": " ".join(picture.id for picture in visitor.pictures.values()),
            "pictures": pictures,
            "page": visitor.page_number,
            "deck": work.run is not None and needs_deck(work.run),
            "unread": bool(visitor.unread),
            "running": visitor.cancel is not None,
            "finished": work.run is not None and visitor.cancel is None,
            "wikipedia": settings.wikipedia if wikipedia is None else wikipedia,
            "parts": parts,
        }


def run_parts(visitor: Visitor) -> dict[str, str]:
    """The regions that change while a run streams."""
    with visitor.lock:
        return {name: str(html) for name, html in render_parts(_scene(visitor), RUN_PARTS).items()}


def _scene(visitor: Visitor) -> Scene:
    work = visitor.shown
    offered = {} if work.sample else places_of(work.case.suggestions)  # a sample names nobody real
    pages = [
        ShownPage(picture.url, one.size, one.page, one.focus, offered.get(one.number, ()), one.number)
        for one, picture in zip(work.case.pages, visitor.pictures.values(), strict=True)
    ]
    run, later = visitor.shown_turn or Run(question="", model=""), work.turns[visitor.turn + 1 :]
    return Scene(run, pages, editable=True, fork=visitor.fork, later=later, only_reading=visitor.page_number)
