"""`fourlens tool`"""

import json
import sys
from contextlib import ExitStack, redirect_stdout
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated

import typer
from PIL.Image import Image

from agent.backends.protocol import BackendError
from agent.case import Case, CasePage
from agent.lane import look_at
from agent.protocols import choose_protocol
from agent.settings import Settings
from tools.clinical.measures import read_measures
from tools.errors import InputError
from tools.library.opening import library_or_damaged
from tools.page.content import Page
from tools.page.lookup.aliases import aliased, load_aliases
from tools.page.read import read_page
from tools.page.together import continued, together
from tools.routing import reaching_every_page
from tools.text import well_formed
from tools.tool import Context, NumberedPage, Result, Tool, ToolError
from tools.toolbox import NAMES, READ_ARTICLES, explain_fault, get_tool, own_tools
from ui.cli import options
from ui.cli.files import case_from
from ui.cli.options import AsJson, ImageFiles, PageChoice, PageNumber
from ui.cli.terminal import complain, describe_regions, loaded, say


@options.takes_settings
def tool(
    settings: Settings,
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(NAMES)}, or one from --tools.")],
    argument: Annotated[str, typer.Argument(help="What a model would write between the brackets.")] = "",
    image: ImageFiles = None,
    page: PageNumber = 1,
    question: Annotated[str, typer.Option(help="What the model has in mind if it looks at a crop.")] = "",
    as_json: AsJson = False,
    pages: PageChoice = None,
) -> None:
    """Run one tool as a paradigm would. The model loads only if the tool has to look."""
    name = name.strip().lower()
    own = {tool.name: _guarded(tool, Path(settings.tools or "")) for tool in own_tools(settings.tools)}
    if name not in (*NAMES, *own):
        raise InputError(f"There is no tool {name!r}. Choose from {', '.join([*NAMES, *own])}.")
    chosen = own.get(name) or get_tool(name)
    case = case_from(image, page, pages)
    result = _use(chosen, well_formed(argument), case, well_formed(question), settings)
    if as_json:
        fields = {"ok": result.ok, "text": result.text, "value": result.value, "regions": result.regions}
        on_pages = {"pages": result.pages} if case.pages[1:] else {}
        print(json.dumps(fields | {"doubt": result.doubt} | on_pages))
    elif result.ok:
        say(result.text)
        if result.regions:
            say(describe_regions(result.regions, result.pages), "dim")
    else:
        complain(result.text)
    if not result.ok:
        raise typer.Exit(1)


def _guarded(tool: Tool, file: Path) -> Tool:
    """This is where a tool of one's own is tried out, so a fault says what and where."""

    def run(argument: str, context: Context) -> Result:
        try:
            with redirect_stdout(sys.stderr):
                result = tool.run(argument, context)
        except (ToolError, BackendError):
            raise
        except Exception as fault:
            raise ToolError(f"{tool.name} failed: {explain_fault(fault, file.expanduser())}") from fault
        if not isinstance(result, Result):
            raise ToolError(f"{tool.name} must return a tools.tool.Result, not a {type(result).__name__}.")
        return result

    return replace(tool, run=run)


def _use(chosen: Tool, argument: str, case: Case, question: str, settings: Settings) -> Result:
    library = library_or_damaged(settings.library)
    if chosen.needs == "network" and settings.offline and not (library and chosen.name in READ_ARTICLES):
        return Result(f"{chosen.name} is not available with --offline.", ok=False)
    with ExitStack() as stack:
        backend = cache(lambda: stack.enter_context(loaded(settings)))

        def look(crop: Image, prompt: str) -> str:
            return look_at(backend(), crop, prompt, choose_protocol(backend().info, settings))

        @cache
        def read(one: CasePage) -> Page:
            return aliased(read_page(one.original).numbered(one.number), load_aliases(settings.aliases))

        context = Context(
            measures=read_measures(settings.measures),
            question=question,
            image=case.pages[0].original if case.pages else None,
            read_page=lambda: read(case.pages[0]) if case.pages else Page(),
            look=look,
            box_convention=settings.boxes or "auto",
            wiki_url=settings.wiki_url,
            library=library,
        )
        if len(case.pages) < 2:
            return chosen(argument, context)
        texts: dict[int, Page] = {}
        for one in case.pages:
            texts[one.number] = continued(read(one), texts.get(one.number - 1))
        whole = together(texts)
        sheets = tuple(NumberedPage(one.number, one.original, texts[one.number]) for one in case.pages)
        return reaching_every_page(chosen)(argument, replace(context, read_page=lambda: whole, sheets=sheets))
