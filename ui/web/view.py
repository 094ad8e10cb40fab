"""What one visitor's browser is sent."""

from dataclasses import replace
from typing import Any

from agent.run import Run
from agent.suggestions import places_of, suggestions_in
from ui.render.deck import needs_deck
from ui.render.pages import ShownPage
from ui.render.scene import RUN_PARTS, Scene, render, render_parts
from ui.web.visitor import Visitor


def view_of(visitor: Visitor, picture_id: str, uploads: bool) -> dict[str, Any]:
    """The whole page, less the images that the browser has already: `picture_id` lists those."""
    with visitor.lock:
        scene, work, held = _scene(visitor), visitor.work, picture_id.split()
        parts = render_parts(scene, [*RUN_PARTS, "readings"])
        suggestions = suggestions_in(work.case)
        parts["image_tools"] = render(
            "image_tools", visitor=visitor, suggestions=suggestions, uploads=uploads
        )
        parts["set_aside"] = render("set_aside", works=visitor.set_aside)
        pictures = [
            (picture.id, None if picture.id in held else render("picture", pages={page.number: page}))
            for picture, page in zip(visitor.pictures.values(), scene.pages, strict=False)
        ]
        visitor.version += 1
        return {
            "token": visitor.token,
            "version": visitor.version,
            "picture": visitor.picture_id,
            "pictures": pictures,
            "page": visitor.page_number,
            "sample": visitor.sample,
            "deck": visitor.run is not None and needs_deck(visitor.run),
            "recorded": work.run.question if work.run and len(work.turns) <= work.brought else "",
            "unread": bool(visitor.unread),
            "running": visitor.cancel is not None,
            "finished": visitor.run is not None and visitor.cancel is None,
            "parts": parts,
        }


def run_parts(visitor: Visitor) -> dict[str, str]:
    """The regions that change while a run streams."""
    with visitor.lock:
        return {name: str(html) for name, html in render_parts(_scene(visitor), RUN_PARTS).items()}


def _scene(visitor: Visitor) -> Scene:
    work = visitor.work
    suggested = places_of(suggestions_in(work.case))
    pages = [
        ShownPage(visitor.pictures[one.number].url, one.size, one.page, one.focus, number=one.number)
        for one in work.case.pages
    ]
    return Scene.on(
        [replace(page, suggested=suggested.get(page.number, ())) for page in pages],
        visitor.shown_turn or Run(question="", model=""),
        origin=visitor.origin,
        editable=True,
        fork=visitor.fork,
        later=work.turns[visitor.turn + 1 :],
        only_reading=visitor.page_number,
    )
