"""A static site: an index, a page for each run and lesson, and the measured results."""

import re
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from agent.run import Run
from agent.store import load_run, write_atomically
from evals.reports.results import results_html
from ui.classroom.lesson import Lesson
from ui.classroom.shipped import SHIPPED, shipped_lesson
from ui.render.export import export_html
from ui.render.handout import export_lesson
from ui.render.pages import thumbnail
from ui.render.scene import render
from ui.samples import load_samples

LINKS = (("index.html", "All runs"), ("results.html", "Results"))
THUMBNAIL = (560, 560)
SPACE_README = "---\ntitle: Fourlens\nsdk: static\n---\n\nRecorded Fourlens runs. Open index.html.\n"


def write_site(directory: Path, own: Sequence[Run | Lesson] = ()) -> None:
    """Of one's own runs and lessons, or else of those that ship."""
    pages, entries, lessons = {}, [], {}
    # One's own are numbered, since a file's name may be a patient's.
    shown = [(str(n), f"Case {n}", one) for n, one in enumerate(own, 1)] or _shipped()
    for name, title, one in shown:
        if isinstance(one, Lesson):
            address = f"lesson-{name}.html"
            pages[address], lessons[address] = export_lesson(one, LINKS), one
        else:
            address = f"run-{name}.html"
            pages[address] = export_html(one, origin="Recorded run", links=LINKS)
            small = one.image and thumbnail(one.image, THUMBNAIL)
            entries.append({"address": address, "title": title, "run": one, "thumbnail": small})
    pages["index.html"] = render("site_index", entries=entries, lessons=lessons, links=LINKS)
    pages["results.html"] = render("site_results", results=Markup(results_html()), links=LINKS)
    if not (directory / "README.md").exists():  # a static Space needs one; never replace a person's own
        pages["README.md"] = SPACE_README
    for address in _listed(directory / "index.html") - pages.keys():  # or it would still be handed out
        (directory / address).unlink(missing_ok=True)
    for address, text in pages.items():
        write_atomically(directory / address, text)


def _shipped() -> list[tuple[str, str, Run | Lesson]]:
    runs = [(one.id, one.title, load_run(one.recorded)) for one in load_samples() if one.recorded]
    return [*runs, *((name, "", shipped_lesson(name)) for name in SHIPPED)]


def _listed(index: Path) -> set[str]:
    """The pages of the site that was last written there."""
    html = index.read_text(encoding="utf-8", errors="replace") if index.is_file() else ""
    is_ours = "Fourlens" in html
    return set(re.findall(r'href="((?:run|lesson)-[\w-]+\.html)"', html)) if is_ours else set()
