"""The command that says what works on this machine."""

from typing import TYPE_CHECKING

import typer

from agent.settings import Settings
from ui.cli.model import loaded
from ui.cli.options import AsJson, takes_settings
from ui.cli.terminal import progress_bar, say

if TYPE_CHECKING:
    from ui.doctor import Attempt, Checkup


@takes_settings
def doctor(settings: Settings, as_json: AsJson = False) -> None:
    """Name this machine's model, backend and protocol, and try them on ten known questions."""
    from ui.doctor import examine

    with progress_bar("Questions") as on_progress:
        report = examine(settings, loaded, on_progress)
    if as_json:
        print(report.model_dump_json(indent=1))
    else:
        say("\n".join([*_facts(report), *_table(report), "", *_verdict(report)]))
    if not report.ok:
        raise typer.Exit(1)


def _facts(report: "Checkup") -> list[str]:
    facts = {
        "Machine": report.machine,
        "Versions": ", ".join(f"{name} {number}" for name, number in report.versions.items()),
        "Model": f"{report.model}, loaded in {report.load_seconds} s" if report.model else "did not load",
        "Backend": report.backend and f"{report.backend}, on {report.runs_on}",
        "Protocol": report.protocol,
        "Adapter": report.adapter,
        "Note": report.notice,
    }
    return [f"{name:10}{fact}" for name, fact in facts.items() if fact]


def _table(report: "Checkup") -> list[str]:
    from agent.paradigms import FOUR, PARADIGMS

    if not report.questions:
        return []
    rows = [["", *(PARADIGMS[name].title for name in FOUR)]]
    rows += [[check.tests, *(_shown(check.results.get(name)) for name in FOUR)] for check in report.questions]
    tries = [[check.results[name] for check in report.questions if name in check.results] for name in FOUR]
    rows.append(["right", *(f"{sum(bool(one.correct) for one in own)} of {len(rows) - 1}" for own in tries)])
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    return ["", *("".join(map(str.ljust, row, widths)).rstrip() for row in rows)]


def _shown(attempt: "Attempt | None") -> str:
    if attempt is None or attempt.correct is None:
        return "failed"
    wrong = "wrong" if attempt.outcome == "answered" else attempt.outcome.replace("_", " ")
    return f"{'right' if attempt.correct else wrong}, {attempt.seconds:.0f} s"


def _verdict(report: "Checkup") -> list[str]:
    lines = [f"Fault: {fault}" for fault in report.faults] or ["Everything ran."]
    results = [attempt for check in report.questions for attempt in check.results.values()]
    if sum(attempt.outcome == "format_error" for attempt in results) > 1:
        lines.append("The model's steps were often unreadable. Try another --protocol, or a larger --model.")
    if any(attempt.thought_unasked for attempt in results):
        lines.append("The model thinks even when asked not to, so the four columns are no fair comparison.")
    return [*lines, "The questions are about synthetic sheets. This report holds no patient data."]
