"""`fourlens teach` and `fourlens drills`"""

from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from agent.backends.defaults import has_torch
from agent.settings import Settings
from agent.store import check_writable
from tools.errors import InputError
from tools.toolbox import own_tools
from ui.cli.options import option
from ui.cli.terminal import complain, note, progress_bar, say

_FULL_COURSE, _OWN_TOOLS, _LONGEST = 90, 8, 7 * 24 * 60  # minutes
_QUESTIONS_A_MINUTE = 130  # about what two cores get through; faster machines go round again


def teach(
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the adapter, its drills and a loss plot.")],
    minutes: Annotated[
        float | None,
        typer.Option(metavar="N", help=f"In all. Left out: {_FULL_COURSE}, or {_OWN_TOOLS} with --tools."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, metavar="N", help="Decides every drill.")] = 0,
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
    drills: Annotated[
        Path | None, typer.Option(metavar="FILE", help="From `fourlens drills`. Left out: written into DIR.")
    ] = None,
    steady: Annotated[bool, typer.Option("--steady", help="Do not cool down over the last fifth.")] = False,
    offline: Annotated[bool, option("offline", "Changes nothing: drills search a local library.")] = False,
) -> None:
    """Write drills, and train an adapter on them. Run it again to go on where it stopped."""
    minutes = (_OWN_TOOLS if tools else _FULL_COURSE) if minutes is None else minutes
    if not 0 < minutes <= _LONGEST:
        raise InputError(f"--minutes must be above 0, and at most {_LONGEST:,}.")
    if find_spec("matplotlib") is None or not has_torch():
        raise InputError("Teaching needs its extra. In the Fourlens folder, run: pip install '.[teach]'")
    check_writable(out, folder=True)
    own = own_tools(tools)

    from teach.course import Course
    from teach.drills import write_drills
    from teach.training.plan import plan_for
    from teach.training.run import train

    plan = plan_for(out, minutes, seed, Settings(model=model, adapter=adapter), own, drills, cool=not steady)
    total = round(minutes * 60)
    if drills is None and not plan.drills.exists():
        note(f"Writing {plan.drills}")
        write_drills(plan.drills, Course(seed, out, own).drills(round(minutes * _QUESTIONS_A_MINUTE) + 1))
    note(f"Loading {plan.model}")
    try:
        with progress_bar("Seconds of teaching") as on_progress:
            record = train(plan, lambda now: on_progress(min(round(now.seconds), total), total))
    except KeyboardInterrupt:
        complain("Stopped. The same command goes on from the last checkpoint.")
        raise
    taught = f"Taught {record.questions:,} questions in {record.steps:,} steps."
    say(f"{taught}\nUse it with --adapter {out}. The losses are in loss.png.")


def drills(
    questions: Annotated[int, typer.Option(min=1, max=10**6, metavar="N", help="How many to draw.")] = 300,
    seed: Annotated[int, typer.Option(min=0, max=2**32, metavar="N", help="Decides every drill.")] = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write them, for `teach --drills`.")
    ] = None,
    show: Annotated[int, typer.Option(min=0, metavar="N", help="How many to print.")] = 5,
) -> None:
    """Draw the small model's training questions, and print samples and the mix that was drawn."""
    from teach.course import Course, topic_of
    from teach.drills import write_drills

    if out:
        check_writable(out.parent, folder=True)
    drawn = list(Course(seed, out.parent if out else None).drills(questions))
    if out:
        write_drills(out, drawn)
    for drill in drawn[:show]:
        say("\n".join(["", *drill.conversations[0].turns]))
    asked = [conversation for drill in drawn for conversation in drill.conversations]
    for counts in (Counter(topic_of(one.kind) for one in asked), Counter(one.paradigm for one in asked)):
        say("\n" + ", ".join(f"{name} {count / len(asked):.1%}" for name, count in counts.most_common()))
    wordings = {one.turns[0].rpartition("Question: ")[2].partition("\n")[0] for one in asked}
    kinds = {kind for one in asked for kind in one.kind.split("+")}
    say(f"\n{len(asked):,} questions of {len(kinds):,} kinds, of which {len(wordings):,} differ.")
