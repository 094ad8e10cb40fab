"""`fourlens export` and `fourlens site`"""

from pathlib import Path
from typing import Annotated

import typer

from agent.run import Run
from agent.store import check_writable, write_atomically
from tools.errors import InputError
from ui.classroom.file import is_lesson, lesson_from, read_lesson_or_run
from ui.classroom.lesson import Entry, Lesson, checked_text
from ui.classroom.shipped import SHIPPED, shipped_lesson
from ui.cli.files import check_html_file
from ui.cli.terminal import say

_SOURCES = "Saved runs or lessons, or a shipped lesson's name."


def export(
    sources: Annotated[list[Path], typer.Argument(metavar="RUN.json...", help=_SOURCES)],
    out: Annotated[Path, typer.Argument(metavar="OUT.html")],
    title: Annotated[str | None, typer.Option(help="The lesson's title. It makes one run a lesson.")] = None,
) -> None:
    """Write a saved run as one HTML file that needs no server; or several, or a lesson, as a deck."""
    from ui.render.export import export_html
    from ui.render.handout import export_lesson

    check_html_file(out)
    match _opened(sources):
        case [Run() as run] if title is None:
            write_atomically(out, export_html(run))
        case several:
            write_atomically(out, export_lesson(_joined(several, title)))
    say(f"Wrote {out}")


def site(
    directory: Annotated[Path, typer.Argument(metavar="DIR")],
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RUN.json]...", help=f"{_SOURCES} Left out: all shipped."),
    ] = None,
) -> None:
    """Write runs and lessons as a static site, to hand out as a link."""
    from ui.render.site import write_site

    check_writable(directory, folder=True)
    write_site(directory, _opened(sources or []))
    say(f"Wrote {directory / 'index.html'}")


def _opened(sources: list[Path]) -> list[Run | Lesson]:
    opened: list[Run | Lesson] = []
    for source in sources:
        try:
            if str(source) in SHIPPED and not source.is_file():
                opened.append(shipped_lesson(str(source)))
            elif (lesson := lesson_from(data := read_lesson_or_run(source))).entries:
                opened.append(lesson if is_lesson(data) else lesson.entries[0].run)
            else:
                raise InputError("The lesson has no runs.")
        except InputError as refusal:
            raise InputError(f"{source}: {refusal}") if len(sources) > 1 else refusal from None
    return opened


def _joined(parts: list[Run | Lesson], title: str | None) -> Lesson:
    """One lesson of them all, with the first title and introduction."""
    lessons = [Lesson(entries=(Entry(run=part),)) if isinstance(part, Run) else part for part in parts]
    title = title or next((lesson.title for lesson in lessons if lesson.title), "")
    introduction = next((lesson.introduction for lesson in lessons if lesson.introduction), "")
    entries = tuple(entry for lesson in lessons for entry in lesson.entries)
    return Lesson(checked_text("title", title), introduction, entries)
