"""The files that a command is given. It writes over one only if no work is lost by that."""

from pathlib import Path

from agent.case import Case
from agent.run import Run
from agent.store import check_writable, load_run
from tools.errors import InputError
from tools.page.upload import count_pages
from ui.cli.terminal import complain


def case_from(files: list[Path] | None, page: int, pages: str | None, after: Run | None = None) -> Case:
    """The pages of the run that it follows, if any, and then those of the files."""
    images = files or []
    if pages is not None and page != 1:
        raise InputError("Give --page or --pages, not both.")
    if not images and (page != 1 or pages is not None):
        raise InputError(f"{'--page' if pages is None else '--pages'} needs --image.")
    case = (Case.of(after) if after else Case()).opening(images, str(page) if pages is None else pages)
    for image in images if pages is None and page == 1 else ():
        if (count := count_pages(image)) > 1:
            complain(f"Only page 1 of the {count} in {image.name} is used. For the rest, add --pages all.")
    return case


def check_run_file(out: Path | None, source: Path | None, turns: int) -> None:
    """The new run has that many turns, and holds all of `source` if it is saved there."""
    if not out or not _holds_something(out) or is_same_file(out, source):
        return
    try:
        old = load_run(out)
    except InputError:
        raise _refusal(out, "is not a saved run") from None
    if len(old.earlier) >= turns or any(turn.branches for turn in (*old.earlier, old)):
        raise _refusal(out, "holds questions or what-ifs that the new run would not")


def check_html_file(out: Path) -> None:
    if _holds_something(out) and out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"That would overwrite {out}. End the command with the HTML file to write.")


def is_same_file(out: Path | None, source: Path | None) -> bool:
    return bool(out and source and out.exists() and out.samefile(source))


def _holds_something(out: Path) -> bool:
    check_writable(out)
    return out.is_file() and out.stat().st_size > 0


def _refusal(out: Path, why: str) -> InputError:
    return InputError(f"That would overwrite {out}, which {why}. Choose another name, or delete it first.")
