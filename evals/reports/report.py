"""A summary as HTML or Markdown. The report, the page's Results tab and the docs share one table."""

from collections import Counter
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from evals.reports.plot import lay_out
from evals.reports.summary import Figures, Summary
from evals.scoring.intervals import Estimate, Share


class Shown(NamedTuple):
    """A figure, and the smaller print that qualifies it."""

    figure: str = "–"
    aside: str = ""


def _percent(share: Share | None) -> Shown:
    return Shown(f"{share.value:.0%}", f"{share.count} of {share.of}") if share else Shown()


def _right(figures: Figures) -> Shown:
    shown = _percent(figures.accuracy)
    is_partial = figures.accuracy and figures.not_judged
    return shown._replace(aside=f"{shown.aside} judged; {figures.not_judged} not") if is_partial else shown


def _interval(figures: Figures) -> Shown:
    right = figures.accuracy
    return Shown(f"{right.low * 100:.0f}–{right.high:.0%}") if right else Shown()


def _score(score: Estimate | None) -> Shown:
    return (
        Shown(f"{score.value * 100:.1f}", f"{score.low * 100:.0f} to {score.high * 100:.0f}")
        if score
        else Shown()
    )


def _difference(gain: Estimate | None) -> Shown:
    if not gain:
        return Shown()
    value, low, high = (
        f"{round(end * 100):+}".replace("-", "−") for end in (gain.value, gain.low, gain.high)
    )
    return Shown(value, f"{low} to {high}")


def _tokens(figures: Figures) -> Shown:
    if figures.accuracy is None:
        return Shown()
    return Shown(f"{figures.output_tokens:,.0f}", f"{figures.prompt_tokens:,.0f} read")


def _seconds(figures: Figures) -> Shown:
    if figures.accuracy is None:
        return Shown()
    calls = f"{figures.model_calls:.1f}".removesuffix(".0")
    return Shown(f"{figures.seconds:.1f}", f"{calls} call{'s' * (calls != '1')}")


def _coverage(figures: Figures) -> Shown:
    covered, area = figures.box_coverage, figures.mean_box_area
    return Shown(f"{covered.value:.0%}", f"mean area {area:.1%}" if area else "") if covered else Shown()


COLUMNS: dict[str, Callable[[Figures], Shown]] = {
    "Right": _right,
    "95% interval": _interval,
    "Points over Direct": lambda figures: _difference(figures.difference_from_direct),
    "Seconds": _seconds,
    "Tokens written": _tokens,
    "Boxes on the cells": _coverage,
    "Wrong, flagged": lambda figures: _percent(figures.wrong_flagged),
    "Right, but flagged": lambda figures: _percent(figures.right_flagged),
}
# The ReAct paper's measures, for questions that are answered in a few words.
SPAN_COLUMNS: dict[str, Callable[[Figures], Shown]] = {
    "Exact match": lambda figures: _score(figures.exact_match),
    "Exact match over Direct": lambda figures: _difference(figures.exact_over_direct),
    "F1": lambda figures: _score(figures.f1),
}


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("evals.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    environment.globals.update(columns=COLUMNS, span_columns=SPAN_COLUMNS, lay_out=lay_out, kinds=_kinds)
    return environment.get_template(template).render(values)


def report_html(summary: Summary, title: str, exported: Collection[str] = ()) -> str:
    """`exported` names the cases that have a page of their own beside the run."""
    return render("report.html", summary=summary, title=title, exported=exported)


def table_markdown(summary: Summary) -> str:
    table = _markdown(summary, COLUMNS) + (
        f"\n{_markdown(summary, SPAN_COLUMNS)}" if summary.has_spans else ""
    )
    stopped = [f"{f.title} {f.not_judged}" for f in summary.paradigms.values() if f.not_judged]
    return table + (
        f"\nNot judged, because the harness stopped them: {'; '.join(stopped)}.\n" if stopped else ""
    )


def _markdown(summary: Summary, columns: dict[str, Callable[[Figures], Shown]]) -> str:
    rows = [["Paradigm", *columns], ["---", *["---:"] * len(columns)]]
    for figures in summary.paradigms.values():
        cells = [show(figures) for show in columns.values()]
        rows.append([figures.title, *(f"{c.figure} ({c.aside})" if c.aside else c.figure for c in cells)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def why_unfinished(summary: Summary) -> str:
    """The commonest causes, and how to go on. Empty if every trace was judged."""
    if not summary.unfinished:
        return ""
    causes: Counter[str] = Counter()
    for case in summary.unfinished:
        causes.update({r.detail or "It was stopped." for r in case.results.values() if r.correct is None})
    names = ",".join(name for name, figures in summary.paradigms.items() if figures.not_judged)
    lines = [
        f"{len(summary.unfinished)} of {summary.questions} cases were not finished: the figures are partial.",
        *(f"In {count} of them: {cause}" for cause, count in causes.most_common(3)),
        f"Put that right and run the same command again. It asks only what is missing, of {names}.",
    ]
    return "\n".join(lines)


def _kinds(summary: Summary) -> list[str]:
    return list(dict.fromkeys(kind for figures in summary.paradigms.values() for kind in figures.by_kind))
