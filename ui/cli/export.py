"""`fourlens export`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tools.errors import InputError
from ui.cli.terminal import say

if TYPE_CHECKING:
    from ui.classroom.lesson import Lesson


def export(
    run: Annotated[
        list[Path],
        typer.Argument(metavar="RUN.json...", help="Saved runs or lessons, or a shipped lesson's name."),
    ],
    out: Annotated[Path, typer.Argument(metavar="OUT.html")],
    title: Annotated[str | None, typer.Option(help="The lesson's title. It makes one run a lesson.")] = None,
) -> None:
    """Write a saved run as one HTML file that needs no server; or several, or a lesson, as a deck."""
    from agent.store import write_atomically
    from ui.classroom.lesson import checked_text
    from ui.cli.output import check_html_file
    from ui.render.export import export_html
    from ui.render.handout import export_lesson

    sources = run if isinstance(run, list) else [Path(run)]  # a program may pass the one path
    check_html_file(out)
    lesson, is_one_run = _gathered(sources)
    if is_one_run and title is None:
        html = export_html(lesson.entries[0].run)
    else:
        html = export_lesson(replace(lesson, title=checked_text("title", title or lesson.title)))
    write_atomically(out, html)
    say(f"Wrote {out}")


def _gathered(sources: list[Path]) -> tuple["Lesson", bool]:
    """One lesson of them all, with the first title and introduction; and whether it was a single run."""
    from ui.classroom.file import is_lesson, lesson_from, read_lesson_or_run
    from ui.classroom.lesson import Lesson
    from ui.classroom.shipped import SHIPPED, shipped_lesson

    whole, is_one_run = Lesson(), False
    for source in sources:
        try:
            if str(source) in SHIPPED and not source.is_file():
                part = shipped_lesson(str(source))
            else:
                data = read_lesson_or_run(source)
                part, is_one_run = lesson_from(data), len(sources) == 1 and not is_lesson(data)
        except InputError as refusal:
            raise InputError(f"{source}: {refusal}") if len(sources) > 1 else refusal from None
        whole = Lesson(
            whole.title or part.title, whole.introduction or part.introduction, whole.entries + part.entries
        )
    if not whole.entries:
        raise InputError("The lesson has no runs.")
    return whole, is_one_run
