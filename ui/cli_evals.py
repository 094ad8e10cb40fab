"""The commands that measure, record and publish."""

from pathlib import Path
from typing import Annotated

import typer

from ui.cli_options import check_writable


def export(
    run: Annotated[Path, typer.Argument(metavar="RUN.json")],
    out: Annotated[Path, typer.Argument(metavar="OUT.html")],
) -> None:
    """Write a saved run as one HTML file that needs no server."""
    from agent.store import load_run, write_atomically
    from ui.export import export_html

    check_writable(out)
    write_atomically(out, export_html(load_run(run)))
    print(f"Wrote {out}")


def site(directory: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write the recorded runs as a static site."""
    from ui.site import write_site

    check_writable(directory, folder=True)
    write_site(directory)
    print(f"Wrote {directory / 'index.html'}")
