"""Writing to a terminal, where text from a model or a page must stay text."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache
from itertools import zip_longest
from typing import IO

from rich.console import Console
from rich.text import Text

from agent.backends.download import Progress
from agent.backends.protocol import Backend
from agent.comparison import tools_notice
from agent.settings import Settings
from tools.page.box import Box

INTERRUPTED = 130  # the exit status after Ctrl-C
# C0 and C1 controls but newline and tab, the marks that reorder a line, and lone surrogates.
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str, style: str = "") -> Text:
    """Text that Rich reads no markup in, with each control character spelled out."""
    return Text(CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text), style)


@lru_cache(maxsize=4)  # a spinner and a progress bar only share the screen if they share a console
def console(file: IO[str], quiet: bool = False) -> Console:
    if hasattr(file, "reconfigure"):
        file.reconfigure(errors="backslashreplace")  # such as "→" on a terminal without UTF-8
    return Console(file=file, markup=False, emoji=False, highlight=False, soft_wrap=True, quiet=quiet)


def say(text: str, style: str = "") -> None:
    console(sys.stdout).print(plain(text, style))


def note(message: str, style: str = "") -> None:
    console(sys.stderr).print(plain(message, style))


def complain(message: str) -> None:
    note(message, "red")


def describe_regions(regions: Iterable[Box], pages: Iterable[int] = ()) -> str:
    boxes = [f"[{', '.join(f'{edge:.3f}' for edge in box)}]" for box in regions]
    return "at " + " and ".join(
        f"{box} on page {page}" if page else box for box, page in zip_longest(boxes, pages)
    )


@contextmanager
def progress_bar(what: str) -> Iterator[Callable[[int, int], None]]:
    """On standard error: a bar on a terminal, a line for each change in a log."""
    from rich import progress

    errors = console(sys.stderr)
    if not errors.is_terminal:
        yield lambda done, total: errors.print(f"{what}: {done} of {total}")
        return
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(
        what, *columns, console=errors, speed_estimate_period=3600, redirect_stdout=False
    ) as bar:
        task = bar.add_task(what, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def loaded(settings: Settings) -> Iterator[Backend]:
    """The model, with its download shown on standard error. What libraries print goes there too."""
    from agent.backends import load

    errors, said = console(sys.stderr), set[str]()

    def show(progress: Progress) -> None:
        done, total = (progress.done_bytes or 0) / 1e9, (progress.total_bytes or 0) / 1e9
        text = progress.message + (f" ({done:.2f} of {total:.2f} GB)" if total else "")
        if errors.is_terminal:
            spinner.update(plain(text))
        elif progress.message not in said:
            said.add(progress.message)
            note(text)

    with redirect_stdout(sys.stderr):
        with errors.status("Loading the model") as spinner:
            backend = load.load_backend(settings, show)
        try:
            unusable = settings.tools and tools_notice(backend.info, settings, settings.tools)
            for notice in filter(None, (backend.info.notice, unusable)):
                note(notice, "yellow")
            yield backend
        finally:
            if not isinstance(sys.exception(), KeyboardInterrupt):  # closing waits for the current pass
                backend.close()
