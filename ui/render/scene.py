"""Turns a Run into HTML: for the live page, a reopened run, the export and the static site.

Every template is autoescaped, so text from a person, an image or a model stays text.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from agent.questions.no_image import ADD_AN_IMAGE
from agent.run import Run
from evals.classroom import score, what_if
from tools.page.box import Box
from tools.page.content import Page
from tools.page.ocr.tokens import MASKED
from ui.render import words
from ui.render.columns import columns_of, consensus
from ui.render.headings import with_headings
from ui.render.readings import LONGEST_CORRECTION, readings_of
from ui.render.searching import search_note

FOLDER = Path(__file__).parent
STYLES = (
    "base.css",
    "answers.css",
    "stage.css",
    "traces.css",
    "readings.css",
    "presenter.css",
    "deck.css",
    "handout.css",
    "print.css",
)
VIEWER_SCRIPTS = ("viewer.js", "zoom.js", "highlight.js", "deck.js", "presenter.js")
RUN_PARTS = ("heading", "answers", "stage", "chains", "traces")
ALL_PARTS = ("picture", *RUN_PARTS, "readings")

_EMBEDDED_PICTURE = re.compile(r"data:image/(png|jpeg|webp);base64,[A-Za-z0-9+/=]+")


@dataclass(frozen=True)
class Scene:
    """A run, and what is shown around it. Before any question, the run has no traces."""

    run: Run
    picture: str | None  # a data URL
    size: tuple[int, int] | None
    page: Page | None  # may hold corrections made since the run
    focus: Box | None = None
    suggested: Sequence[Box] = ()  # masks on offer
    origin: str = ""  # such as "Recorded run"
    editable: bool = False

    @classmethod
    def of(cls, run: Run, page: Page | None = None, origin: str = "") -> "Scene":
        size = run.image_size if run.image else None
        return cls(run, run.image, size, page or run.page_now, run.focus, origin=origin)


def render_parts(scene: Scene, names: Iterable[str] = ALL_PARTS) -> dict[str, Markup]:
    """The named regions of viewer.html. Only "picture" holds the image itself."""
    run, names = scene.run, tuple(names)
    columns = columns_of(run)
    embedded = "picture" in names and scene.size and _EMBEDDED_PICTURE.fullmatch(scene.picture or "")
    context = vars(scene) | {
        "picture": scene.picture if embedded else None,
        "columns": columns,
        "consensus": consensus(run),
        "search_note": search_note(run),
        "finished": all(trace.outcome for trace in run.traces.values()),
        "longest_prompt": max([1, *(call.prompt_tokens for column in columns for call in column.calls)]),
        "readings": readings_of(scene.page) if scene.page and "readings" in names else None,
        "corrected_since": bool(scene.page and run.page and _typed(scene.page) != _typed(run.page)),
        "image_wanted": words.image_wanted(run),
        "notice": run.notice.removeprefix(ADD_AN_IMAGE).strip(),
    }
    return {name: render(name, **context) for name in names}


def _typed(page: Page) -> list[tuple[str, str]]:
    return [(cell.name, cell.written) for cell in page.cells if cell.corrected_from is not None]


def render(template: str, **context: object) -> Markup:
    return Markup(_environment().get_template(f"{template}.html").render(context).strip())


def static(*names: str) -> Markup:
    """Those style sheets or scripts, joined."""
    paths = (FOLDER / "static" / name.rpartition(".")[2] / name for name in names)
    return Markup("\n".join(path.read_text(encoding="utf-8") for path in paths))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,  # but no trim_blocks: it joins the words of a line that ends in a tag to the next
    )
    environment.filters.update(words.FILTERS, with_headings=with_headings, search_note=search_note)
    environment.filters.update(tallies=score.tallies, contrasts=score.contrasts, verdict=score.verdict)
    environment.filters.update(alike=what_if.alike)
    environment.globals.update(
        words.PHRASES,
        LONGEST_CORRECTION=LONGEST_CORRECTION,
        MASKED=MASKED,
        styles=lambda: static(*STYLES),
        viewer_script=lambda: static(*VIEWER_SCRIPTS),
    )
    return environment
