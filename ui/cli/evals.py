"""The commands that measure and record."""

import sys
from contextlib import ExitStack, redirect_stdout
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

import typer

from agent.case import MOST_PAGES
from agent.settings import Settings
from agent.store import check_writable
from tools.errors import InputError
from ui.cli.options import THE_FOUR, AsJson, ParadigmNames, paradigm_names, takes_settings
from ui.cli.terminal import complain, loaded, note, progress_bar, say

_FIXED_SETS = {"test": "exam", "exam": "tuning/first-exam"}
_FIXED_SETS |= {"follow-ups": "tuning/follow-ups", "pages": "tuning/two-pages"}


@takes_settings
def evaluate(
    settings: Settings,
    cases: Annotated[Path, typer.Argument(metavar="CASES.jsonl", help="JSON lines, a JSON array or CSV.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For runs/, summary.json and report.html.")],
    paradigms: ParadigmNames = THE_FOUR,
    concurrency: Annotated[int, typer.Option(min=1, max=256, help="Cases at once, for a server.")] = 1,
    blank_crops: Annotated[
        bool, typer.Option("--blank-crops", help="A control: withhold what the crops show.")
    ] = False,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the first N cases.")] = None,
    rescore: Annotated[bool, typer.Option("--rescore", help="Score the saved runs again; no model.")] = False,
    publish: Annotated[
        str | None, typer.Option(metavar="NAME", help="Also show the figures on the page's Results tab.")
    ] = None,
    title: Annotated[str | None, typer.Option(help="The published result's title.")] = None,
    remark: Annotated[str, typer.Option("--note", help="A line under that title.")] = "",
    place: Annotated[int, typer.Option(help="Its place on the tab; lower comes first.")] = 0,
) -> None:
    """Score the paradigms on a file of cases. Run it again to go on where it stopped."""
    from evals import runner
    from evals.cases import read_cases
    from evals.reports import results
    from evals.reports.report import table_markdown, why_unfinished
    from ui.render.export import export_html

    names = paradigm_names(paradigms)
    if publish is not None and not results.NAME.fullmatch(publish):
        raise InputError('--publish takes a name of letters, digits, "-" and "_".')
    file = read_cases(cases)  # its faults are told now, while there is time to mend them
    for problem in file.problems:
        complain(f"Skipped {problem}")
    if file.ignored:
        complain(f"These fields mean nothing to eval, and are ignored: {', '.join(sorted(file.ignored))}.")
    try:
        with ExitStack() as stack, progress_bar("Cases") as on_progress:
            summary = runner.evaluate(
                cases,
                out,
                get_backend=lambda: stack.enter_context(loaded(settings)),
                settings=settings,
                paradigms=names,
                concurrency=concurrency,
                blank_crops=blank_crops,
                limit=limit,
                rescore=rescore,
                on_progress=on_progress,
                export=export_html,
            )
    except KeyboardInterrupt:
        complain("Stopped. Finished runs are saved, and the same command goes on from there.")
        raise
    for problem in summary.problems[len(file.problems) :]:
        complain(f"Skipped {problem}")
    if summary.cases:
        say(f"{table_markdown(summary)}\nWrote {out / 'report.html'}")
    if summary.unfinished:
        complain(why_unfinished(summary))
    if not any(figures.accuracy for figures in summary.paradigms.values()):
        complain("No case could be judged.")
        raise typer.Exit(1)
    if publish:
        say(f"Wrote {results.publish(out, publish, title or publish, remark, place=place)}")
    if summary.unfinished or summary.failed:
        raise typer.Exit(1)


def generate(
    directory: Annotated[Path, typer.Argument(metavar="DIR")],
    split: Annotated[
        Literal["tune", "test", "exam"], typer.Option(help="tune is drawn afresh; the others are fixed.")
    ] = "tune",
    questions: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Left out: 100, or all of a fixed set.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Varies the sheets of tune.")] = 0,
    of: Annotated[
        Literal["sheets", "follow-ups", "pages"],
        typer.Option(help="Single questions; or a fixed set of threads, or of two pages."),
    ] = "sheets",
) -> None:
    """Write synthetic sheets, with questions and answers, for eval."""
    from evals.cases import save_cases
    from evals.shipped import copy_set
    from teach.cases import invented_cases

    check_writable(directory, folder=True)
    if fixed := _FIXED_SETS.get(split if of == "sheets" else of):
        say(f"Wrote {copy_set(fixed, directory, questions)}")
    else:
        say(f"Wrote {save_cases(islice(invented_cases(directory, seed), questions or 100), directory)}")


@takes_settings
def record(
    settings: Settings,
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Left out: every sample.")
    ] = None,
) -> None:
    """Record real runs of the samples and lessons, which the page and the site show without a model."""
    from ui.record import record_samples, recordings_named
    from ui.samples import RUNS

    samples = recordings_named(ids)
    check_writable(RUNS, folder=True)
    with loaded(settings) as backend, progress_bar("Samples") as on_progress:
        on_progress(0, len(samples))
        written = record_samples(backend, settings, ids, directory=RUNS, on_progress=on_progress)
    for path in written:
        say(f"Wrote {path}")


@takes_settings
def doctor(settings: Settings, as_json: AsJson = False) -> None:
    """Name this machine's model, backend and protocol, and try them on ten known questions."""
    from ui.doctor import examine, in_words

    with progress_bar("Questions") as on_progress:
        report = examine(settings, loaded, on_progress)
    if as_json:
        print(report.model_dump_json(indent=1))
    else:
        say(in_words(report))
    if not report.ok:
        raise typer.Exit(1)


@takes_settings
def bench(
    settings: Settings,
    as_json: AsJson = False,
    pages: Annotated[
        int, typer.Option(min=0, max=MOST_PAGES, metavar="N", help="Also time one question on N pages.")
    ] = 0,
    memory_runs: Annotated[
        int, typer.Option(min=0, metavar="N", help="Also watch memory over N comparisons on new images.")
    ] = 0,
    no_replay: Annotated[bool, typer.Option("--no-replay", help="Leave out the slow plain calls.")] = False,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Also time another checkout of Fourlens.")
    ] = None,
    slots: Annotated[
        int, typer.Option(min=1, max=8, metavar="N", help="Columns that the peer server gets at a time.")
    ] = 1,
) -> None:
    """Time comparisons against plain calls of the same model. --base-url names a server as the peer."""
    from evals.bench.runner import run_bench

    with redirect_stdout(sys.stderr):
        report = run_bench(
            settings,
            pages=pages,
            memory_runs=memory_runs,
            replay=not no_replay,
            baseline=baseline,
            slots=slots,
            on_progress=note,
        )
    if as_json:
        print(report.model_dump_json(indent=1))
    else:
        say(report.to_text())
