"""What the commands that use a model share: loading it, and keeping standard output clean meanwhile."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from agent.backends.download import Progress
from agent.backends.protocol import Backend
from agent.settings import Settings
from ui.cli.terminal import console, plain


@contextmanager
def loaded(settings: Settings) -> Iterator[Backend]:
    """The model, with its download shown on standard error. What libraries print goes there too."""
    from agent.backends import load

    errors = console(sys.stderr)
    said: set[str] = set()

    def show(progress: Progress) -> None:
        if errors.is_terminal:
            spinner.update(plain(progress.message + _amount(progress)))
        elif progress.message not in said:
            said.add(progress.message)
            errors.print(plain(progress.message + _amount(progress)))

    with redirect_stdout(sys.stderr):
        with errors.status("Loading the model") as spinner:
            backend = load.load_backend(settings, show)
        if backend.info.notice:
            errors.print(plain(backend.info.notice, "yellow"))
        try:
            if settings.tools:
                from agent.comparison import tools_notice

                if notice := tools_notice(backend.info, settings, settings.tools):
                    errors.print(plain(notice, "yellow"))
            yield backend
        finally:
            if not isinstance(sys.exception(), KeyboardInterrupt):  # closing waits for the current pass
                backend.close()


def _amount(progress: Progress) -> str:
    if not progress.total_bytes:
        return ""
    return f" ({(progress.done_bytes or 0) / 1e9:.2f} of {progress.total_bytes / 1e9:.2f} GB)"
