"""`fourlens ask`, `branch` and `check`"""

import json
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from agent import branching, pasted
from agent.comparison import check_request, compare
from agent.events import Event, fold
from agent.run import PASTED, Run
from agent.settings import Settings
from agent.store import load_run, save_run
from agent.thread import check_room_for_branch, turns_before_next, turns_of, with_branch
from evals.scoring.typed import mark_typed, typed_case
from tools.errors import InputError
from ui.cli import options
from ui.cli.files import case_from, check_run_file, is_same_file
from ui.cli.options import AsJson, ImageFiles, PageChoice, PageNumber, ParadigmNames, RunFile
from ui.cli.terminal import INTERRUPTED, complain, console, loaded
from ui.cli.transcript import Transcript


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
    names = options.paradigm_names(paradigms)
    question, before = check_request(question, names), load_run(after) if after else None
    earlier = turns_before_next(before) if before else []  # refuses before the model loads
    check_run_file(out, after, len(earlier) + 1)
    case = case_from(image, page, pages, before)
    _show_run(partial(compare, question, case, paradigms=names, after=before), settings, as_json, out, answer)


@options.takes_settings
def branch(
    settings: Settings,
    saved: Annotated[Path, typer.Argument(metavar="RUN.json")],
    paradigm: Annotated[str, typer.Option(metavar="NAME", help="Whose trace to edit, such as react.")],
    step: Annotated[int, typer.Option(metavar="N", help="Counted from 1.")],
    thought: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The step's new thought; the model writes its action.")
    ] = None,
    observation: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Stands in for what the step's tool returned.")
    ] = None,
    as_json: AsJson = False,
    out: RunFile = None,
    turn: Annotated[
        int | None, typer.Option(metavar="N", help="The question of a thread, from 1. Left out: the last.")
    ] = None,
) -> None:
    """Edit one step of a saved run, keep the steps before it, and let the model go on."""
    turns, name = turns_of(load_run(saved)), paradigm.strip().lower()
    if turn is not None and not 1 <= turn <= len(turns):
        raise InputError(f"The run has no turn {turn}. Its turns count from 1 to {len(turns)}.")
    run = turns[-1 if turn is None else turn - 1]
    branching.replay_of(run, name, step, thought, observation)  # refuse before the model loads
    within = turns[-1] if is_same_file(out, saved) else None
    if within:
        check_room_for_branch(run)
    check_run_file(out, saved, len(run.earlier) + 1)
    if run.protocol and not run.adapter and settings.protocol == "auto" and settings.adapter is None:
        settings = replace(settings, adapter="none")  # the model that began the trace was untaught
    events = partial(branching.branch, run, name, step, thought=thought, observation=observation)
    _show_run(events, settings, as_json, out, within=within)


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
    check_run_file(out, None, 1)
    run = pasted.check(question, answer, case_from(image, page, pages), aliases=aliases)
    if as_json:
        print(run.traces[PASTED].model_dump_json())
    else:
        Transcript(console(sys.stdout)).show(run)
    if out:
        save_run(run, out)


def _show_run(
    start: Callable[..., Iterator[Event]],
    settings: Settings,
    as_json: bool,
    out: Path | None,
    answer: str | None = None,
    within: Run | None = None,
) -> None:
    """Load the model, stream the run that `start` makes with it, and save that, or add it to `within`."""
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
