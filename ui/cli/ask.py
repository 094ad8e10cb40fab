"""`fourlens ask` and `fourlens tool`"""

import json
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from PIL.Image import Image

from agent.backends.protocol import BackendError
from agent.events import Event, fold
from agent.run import Run
from agent.settings import Settings
from tools.clinical.measures import read_measures
from tools.errors import InputError
from tools.library.opening import library_or_damaged
from tools.page.content import Page
from tools.page.lookup.aliases import aliased, load_aliases
from tools.text import well_formed
from tools.tool import Context, NumberedPage, Result, Tool, ToolError
from tools.toolbox import NAMES, READ_ARTICLES, explain_fault, get_tool, own_tools
from ui.cli import options
from ui.cli.model import loaded
from ui.cli.options import AsJson, PageNumber, ParadigmNames, RunFile
from ui.cli.pages import ImageFiles, PageChoice, case_from
from ui.cli.terminal import INTERRUPTED, complain, console, describe_regions, say

if TYPE_CHECKING:
    from agent.case import Case, CasePage


@options.takes_settings
def ask(
    settings: Settings,
    question: Annotated[str, typer.Argument(help="In quotes.")],
    image: ImageFiles = None,
    page: PageNumber = 1,
    paradigms: ParadigmNames = options.THE_FOUR,
    as_json: AsJson = False,
    out: RunFile = None,
    answer: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="The right answer, to mark by. The model never sees it."),
    ] = None,
    pages: PageChoice = None,
    after: Annotated[
        Path | None,
        typer.Option(metavar="RUN.json", help="Follow on from this run. --image adds to its pages."),
    ] = None,
) -> None:
    """Answer one question in each way, streaming. Ctrl-C stops it and keeps what there is."""
    from agent.comparison import check_request, compare
    from agent.store import load_run
    from agent.thread import turns_before_next
    from ui.cli.output import check_run_file

    names = options.paradigm_names(paradigms)
    question, before = check_request(question, names), load_run(after) if after else None
    earlier = turns_before_next(before) if before else []  # refuses before the model loads
    if out:
        check_run_file(out, after, len(earlier) + 1)
    case = case_from(image, page, pages, before)
    show_run(partial(compare, question, case, paradigms=names, after=before), settings, as_json, out, answer)


def show_run(
    start: Callable[..., Iterator[Event]],
    settings: Settings,
    as_json: bool,
    out: Path | None,
    answer: str | None = None,
    within: Run | None = None,
) -> None:
    """Load the model, stream the run that `start` makes with it, and save that, or add it to `within`."""
    from agent.store import save_run
    from agent.thread import with_branch
    from evals.scoring.typed import mark_typed, typed_case
    from ui.cli.transcript import Transcript

    if answer is not None and typed_case("", answer) is None:
        raise InputError("--answer is empty.")
    stdout = sys.stdout
    transcript = Transcript(console(stdout, quiet=as_json))
    run: Run | None = None
    with loaded(settings) as backend, _cancelled_by_ctrl_c() as cancel:
        with transcript:
            for event in start(backend=backend, settings=settings, cancel=cancel):
                run = fold(run, event)
                transcript.show(run)
        assert run is not None
        if answer:
            mark_typed(run, run.hidden.taken_from(answer))
        transcript.summarise(run)
        if as_json:
            print(json.dumps(run.model_dump(mode="json")), file=stdout, flush=True)
        if out:
            save_run(with_branch(within, run) if within else run, out)
    if cancel.is_set():
        raise typer.Exit(INTERRUPTED)
    if all(trace.outcome == "error" for trace in run.traces.values()):
        complain(next(iter(run.traces.values())).detail)
        raise typer.Exit(1)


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
        print(
            json.dumps(fields | {"doubt": result.doubt} | ({"pages": result.pages} if case.pages[1:] else {}))
        )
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


def _use(chosen: Tool, argument: str, case: "Case", question: str, settings: Settings) -> Result:
    library = library_or_damaged(settings.library)
    if chosen.needs == "network" and settings.offline and not (library and chosen.name in READ_ARTICLES):
        return Result(f"{chosen.name} is not available with --offline.", ok=False)
    with ExitStack() as stack:
        backend = cache(lambda: stack.enter_context(loaded(settings)))

        def look(crop: Image, prompt: str) -> str:
            from agent.lane.look import look_at
            from agent.protocols import choose_protocol

            return look_at(backend(), crop, prompt, choose_protocol(backend().info, settings))

        @cache
        def read(one: "CasePage") -> Page:
            from tools.page.read import read_page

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
        from tools.page.together import continued, together
        from tools.routing import reaching_every_page

        texts: dict[int, Page] = {}
        for one in case.pages:
            texts[one.number] = continued(read(one), texts.get(one.number - 1))
        whole = together(texts)
        sheets = tuple(NumberedPage(one.number, one.original, texts[one.number]) for one in case.pages)
        return reaching_every_page(chosen)(argument, replace(context, read_page=lambda: whole, sheets=sheets))


@contextmanager
def _cancelled_by_ctrl_c() -> Iterator[threading.Event]:
    """The first Ctrl-C sets the flag; a second one interrupts as usual."""
    cancel = threading.Event()

    def stop(*_: object) -> None:
        cancel.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    before = signal.signal(signal.SIGINT, stop)
    try:
        yield cancel
    finally:
        signal.signal(signal.SIGINT, before)
