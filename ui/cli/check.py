"""`fourlens check`"""

import sys
from typing import Annotated

import typer

from ui.cli import options
from ui.cli.options import AsJson, PageNumber, RunFile
from ui.cli.pages import ImageFiles, PageChoice, case_from
from ui.cli.terminal import console


def check(
    question: Annotated[str, typer.Argument(help="In quotes.")],
    answer: Annotated[str, typer.Option(metavar="TEXT", help="The answer to check, a paragraph if need be.")],
    image: ImageFiles = None,
    page: PageNumber = 1,
    pages: PageChoice = None,
    as_json: AsJson = False,
    out: RunFile = None,
    aliases: Annotated[
        str | None, options.option("aliases", options.SETTINGS_HELP["aliases"], metavar="FILE.csv")
    ] = None,
) -> None:
    """Check an answer from elsewhere against the page. No model is loaded."""
    from agent import pasted
    from agent.run import PASTED
    from agent.store import save_run
    from ui.cli.output import check_run_file
    from ui.cli.transcript import Transcript

    if out:
        check_run_file(out, None, 1)
    run = pasted.check(question, answer, case_from(image, page, pages), aliases=aliases)
    if as_json:
        print(run.traces[PASTED].model_dump_json())
    else:
        Transcript(console(sys.stdout)).show(run)
    if out:
        save_run(run, out)
