"""A command writes over a file only if no work is lost by that."""

from pathlib import Path

from agent.store import load_run
from tools.errors import InputError
from ui.cli.options import check_writable


def check_run_file(out: Path, source: Path | None, turns: int) -> None:
    """The new run has that many turns, and holds all of `source` if it is saved there."""
    if not _holds_something(out) or is_same_file(out, source):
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
