"""One HTML file that holds a whole run, and needs no network and no model."""

from collections.abc import Sequence

from agent.run import Run
from tools.page.content import Page
from ui.render.deck import deck_of_run, needs_deck
from ui.render.scene import Scene, render, render_parts


def export_html(
    run: Run, *, page: Page | None = None, origin: str = "", links: Sequence[tuple[str, str]] = ()
) -> str:
    """`page` may hold corrections made since the run; `links` are (address, name) for a site's header."""
    parts = render_parts(Scene.of(run, page, origin))
    deck = deck_of_run(run, origin).as_json(pictures=False) if needs_deck(run) else None
    return str(render("export", deck=deck, question=run.question, parts=parts, links=links, live=False))
