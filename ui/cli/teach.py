"""`fourlens teach`"""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from agent.backends.defaults import has_torch
from agent.settings import Settings
from tools.errors import InputError
from tools.toolbox import own_tools
from ui.cli.options import check_writable, option
from ui.cli.terminal import complain, console, plain, progress_bar, say

_FULL_COURSE, _OWN_TOOLS, _LONGEST = 90, 8, 7 * 24 * 60  # minutes


def teach(
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the adapter, its lessons and a loss plot.")],
    minutes: Annotated[
        float | None,
        typer.Option(metavar="N", help=f"In all. Left out: {_FULL_COURSE}, or {_OWN_TOOLS} with --tools."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, metavar="N", help="Decides every lesson.")] = 0,
    tools: Annotated[
        str | None, option("tools", "Also teach this file's tools, from their examples.", metavar="FILE.py")
    ] = None,
    adapter: Annotated[
        str | None,
        option(
            "adapter", "Go on from it. Left out: none, or the shipped one with --tools.", metavar="DIR|none"
        ),
    ] = None,
    model: Annotated[
        str | None, option("model", "A SmolVLM. Left out: SmolVLM-500M.", metavar="ID_OR_FOLDER")
    ] = None,
    offline: Annotated[bool, option("offline", "Changes nothing: lessons search a local wiki.")] = False,
) -> None:
    """Write lessons, and train an adapter on them. Run it again to go on where it stopped."""
    minutes = (_OWN_TOOLS if tools else _FULL_COURSE) if minutes is None else minutes
    if not 0 < minutes <= _LONGEST:
        raise InputError(f"--minutes must be above 0, and at most {_LONGEST:,}.")
    if find_spec("matplotlib") is None or not has_torch():
        raise InputError("Teaching needs its extra. In the Fourlens folder, run: pip install '.[teach]'")
    check_writable(out, folder=True)
    own = own_tools(tools)

    from evals.teaching import teach as teaching
    from evals.teaching.plan import plan_for

    plan = plan_for(out, minutes, seed, Settings(model=model, adapter=adapter), own)
    errors, total = console(sys.stderr), round(minutes * 60)
    errors.print(plain(f"Loading {plan.model}"))
    try:
        with progress_bar("Seconds of teaching") as on_progress:
            record = teaching.teach(plan, lambda now: on_progress(min(round(now.seconds), total), total))
    except KeyboardInterrupt:
        complain("Stopped. The same command goes on from the last checkpoint.")
        raise
    taught = f"Taught {record.questions:,} questions, each in four ways, in {len(record.losses):,} steps."
    say(f"{taught}\nUse it with --adapter {out}. The losses are in loss.png.")
