"""What one visitor's browser is sent."""

from typing import Any

from agent.run import Run
from ui.render.deck import needs_deck
from ui.render.scene import RUN_PARTS, Scene, render, render_parts
from ui.web.visitor import Visitor


def view_of(visitor: Visitor, picture_id: str, uploads: bool) -> dict[str, Any]:
    """The whole page, less the image if the browser has it already."""
    with visitor.lock:
        names = [*RUN_PARTS, "readings", *(["picture"] if picture_id != visitor.picture_id else [])]
        parts = render_parts(_scene(visitor), names)
        parts["image_tools"] = render(
            "image_tools", visitor=visitor, identifiers=visitor.identifiers, uploads=uploads
        )
        parts["set_aside"] = render("set_aside", works=visitor.set_aside)
        visitor.version += 1
        return {
            "token": visitor.token,
            "version": visitor.version,
            "picture": visitor.picture_id,
            "sample": visitor.sample,
            "deck": visitor.run is not None and needs_deck(visitor.run),
            "recorded": bool(visitor.origin),
            "unread": visitor.image is not None and visitor.page is None,
            "running": visitor.cancel is not None,
            "finished": visitor.run is not None and visitor.cancel is None,
            "parts": parts,
        }


def run_parts(visitor: Visitor) -> dict[str, str]:
    """The regions that change while a run streams."""
    with visitor.lock:
        return {name: str(html) for name, html in render_parts(_scene(visitor), RUN_PARTS).items()}


def _scene(visitor: Visitor) -> Scene:
    return Scene(
        run=visitor.run or Run(question="", model=""),
        picture=visitor.picture,
        size=visitor.case.size if visitor.case else None,
        page=visitor.page,
        focus=visitor.focus,
        suggested=[] if visitor.run else [box for one in visitor.identifiers for box in one.boxes],
        origin=visitor.origin,
        editable=True,
    )
