"""The recorded runs as a static site: an index, a page for each run, and the measured results."""

from pathlib import Path

from markupsafe import Markup

from agent.store import load_run, write_atomically
from evals.reports.results import results_html
from tools.errors import InputError
from ui.classroom.shipped import SHIPPED, shipped_lesson
from ui.render.columns import columns_of
from ui.render.export import export_html
from ui.render.handout import export_lesson
from ui.render.scene import render
from ui.render.thumbnails import thumbnail
from ui.samples import load_samples

LINKS = (("index.html", "All runs"), ("results.html", "Results"))
THUMBNAIL = (560, 560)
SPACE_README = "---\ntitle: Fourlens\nsdk: static\n---\n\nRecorded Fourlens runs. Open index.html.\n"


def write_site(directory: str | Path) -> None:
    directory = Path(directory)
    entries = []
    for sample in load_samples():
        if sample.recorded:
            run, address = load_run(sample.recorded), f"run-{sample.id}.html"
            write_atomically(directory / address, export_html(run, origin="Recorded run", links=LINKS))
            entry = {"address": address, "title": sample.title, "run": run, "columns": columns_of(run)}
            entries.append(entry | {"thumbnail": run.image and thumbnail(run.image, THUMBNAIL)})
    if not entries:
        raise InputError("There are no recorded runs to make a site from.")
    lessons = {f"lesson-{name}.html": shipped_lesson(name) for name in SHIPPED}
    for address, lesson in lessons.items():
        write_atomically(directory / address, export_lesson(lesson, LINKS))
    index = render("site_index", entries=entries, lessons=lessons, links=LINKS)
    write_atomically(directory / "index.html", index)
    results = Markup(results_html())
    write_atomically(directory / "results.html", render("site_results", results=results, links=LINKS))
    if not (directory / "README.md").exists():  # a static Space needs one; never replace a person's own
        write_atomically(directory / "README.md", SPACE_README)
