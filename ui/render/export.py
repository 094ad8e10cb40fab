"""One HTML file that holds a whole case, and needs no network and no model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from markupsafe import Markup

from agent.run import Run
from agent.thread import turns_of, with_origin
from ui.render.deck import deck_of_run, needs_deck
from ui.render.scene import TURN_PARTS, Scene, render, render_parts


def export_html(run: Run, *, origin: str = "", links: Sequence[tuple[str, str]] = ()) -> str:
    """`links` are (address, name) for a site's header."""
    run = with_origin(run, origin) if origin else run
    parts = render_parts(Scene.of(run))
    deck = deck_of_run(run) if needs_deck(run) else None
    views = list(_views(run)) if deck else []
    details = {"question": run.question, "parts": parts, "views": views, "deck": deck, "links": links}
    return str(render("export", live=False, **details))


def _views(run: Run) -> Iterator[tuple[int, int, dict[str, Markup]]]:
    """Each turn, and each of its what-ifs, on all of the case's pages."""
    pages = Scene.of(run).pages
    for at, turn in enumerate(turns_of(run)):
        regions = {page.page_number: page.focus for page in turn.pages}
        shown = [replace(page, focus=regions.get(page.number)) for page in pages]
        for fork in range(len(turn.branches) + 1):
            yield at, fork, render_parts(Scene(turn, shown, fork=fork), TURN_PARTS)
