"""Turns a Run into HTML: for the live page, a reopened run, the export and the static site.

Every template is autoescaped, so text from a person, an image or a model stays text.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from agent.questions.no_image import ADD_AN_IMAGE
from agent.run import Run
from agent.thread import branches_of
from tools.page.content import MASKED, Page
from tools.page.together import TWO_PATIENTS
from ui.classroom import score, what_if
from ui.render import words
from ui.render.close_up import deciding_boxes, with_headings
from ui.render.columns import columns_of, consensus, pair_of
from ui.render.pages import ShownPage
from ui.render.readings import LONGEST_CORRECTION, readings_of

FOLDER = Path(__file__).parent
STYLES = (
    "base.css",
    "answers.css",
    "stage.css",
    "traces.css",
    "close_up.css",
    "readings.css",
    "case.css",
    "layout.css",
    "presenter.css",
    "deck.css",
    "handout.css",
    "print.css",
)
VIEWER_SCRIPTS = ("viewer.js", "zoom.js", "pages.js", "turns.js", "highlight.js", "deck.js", "presenter.js")
TURN_PARTS = ("heading", "forks", "answers", "stage", "chains", "traces")
RUN_PARTS = ("thread", *TURN_PARTS)
ALL_PARTS = ("picture", *RUN_PARTS, "readings")


@dataclass(frozen=True)
class Scene:
    """One turn, and what is shown around it. Before any question, the run has no traces."""

    run: Run
    pages: Sequence[ShownPage]
    editable: bool = False
    fork: int = 0  # the branch, from 1, to show beside the trace that it came from; 0 shows the turn itself
    later: Sequence[Run] = ()  # the turns that followed
    only_reading: int | None = None  # the one page whose reading is wanted

    @classmethod
    def of(cls, run: Run) -> "Scene":
        pages = [ShownPage.of(page) for page in (run, *run.more_pages, *run.added_since)]
        return cls(run, [one for one in pages if one.size] or pages)


def render_parts(scene: Scene, names: Iterable[str] = ALL_PARTS) -> dict[str, Markup]:
    """The named regions of viewer.html. Only "picture" holds the images themselves."""
    run, names = scene.run, tuple(names)
    columns = pair_of(run, branches_of(run)[scene.fork - 1]) if scene.fork else columns_of(run)
    read = [one for one in scene.pages if "readings" in names and scene.only_reading in (None, one.number)]
    context = vars(scene) | {
        "pages": {one.number: one for one in scene.pages if one.size},
        "turns": [*run.earlier, run, *scene.later],
        "columns": columns,
        "forks": [columns_of(branch)[0] for branch in run.branches],
        "finished": all(column.trace.outcome for column in columns),
        "longest_prompt": max([1, *(call.prompt_tokens for column in columns for call in column.calls)]),
        "panels": [(one, readings_of(one.page), _corrected_since(one, run)) for one in read if one.page],
        "notice": run.notice.removeprefix(ADD_AN_IMAGE).strip(),
    }
    return {name: render(name, **context) for name in names}


def _corrected_since(shown: ShownPage, run: Run) -> bool:
    used = next((one.page for one in (run, *run.more_pages) if one.page_number == shown.number), None)
    return bool(shown.page and used and _typed(shown.page) != _typed(used))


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
    environment.filters.update(words.FILTERS, columns=columns_of, consensus=consensus, alike=what_if.alike)
    environment.filters.update(tallies=score.tallies, contrasts=score.contrasts, verdict=score.verdict)
    environment.filters.update(with_headings=with_headings, deciding_boxes=deciding_boxes)
    environment.globals.update(
        words.PHRASES,
        LONGEST_CORRECTION=LONGEST_CORRECTION,
        MASKED=MASKED,
        TWO_PATIENTS=TWO_PATIENTS,
        styles=lambda: static(*STYLES),
        viewer_script=lambda: static(*VIEWER_SCRIPTS),
    )
    return environment
