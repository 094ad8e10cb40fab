"""`fourlens branch`"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from agent.settings import Settings
from tools.errors import InputError
from ui.cli.ask import show_run
from ui.cli.options import AsJson, RunFile, takes_settings


@takes_settings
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
    from agent import branching
    from agent.store import load_run
    from agent.thread import check_room_for_branch, turns_of
    from ui.cli.output import check_run_file, is_same_file

    turns, name = turns_of(load_run(saved)), paradigm.strip().lower()
    if turn is not None and not 1 <= turn <= len(turns):
        raise InputError(f"The run has no turn {turn}. Its turns count from 1 to {len(turns)}.")
    run = turns[-1 if turn is None else turn - 1]
    branching.replay_of(run, name, step, thought, observation)  # refuse before the model loads
    within = turns[-1] if is_same_file(out, saved) else None
    if within:
        check_room_for_branch(run)
    if out:
        check_run_file(out, saved, len(run.earlier) + 1)
    if run.protocol and not run.adapter and settings.protocol == "auto" and settings.adapter is None:
        settings = replace(settings, adapter="none")  # the model that began the trace was untaught
    events = partial(branching.branch, run, name, step, thought=thought, observation=observation)
    show_run(events, settings, as_json, out, within=within)
