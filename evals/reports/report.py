"""A summary as HTML or Markdown. The report, the page's Results tab and the docs share its tables."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from agent.paradigms import FOUR, PARADIGMS
from evals.reports.plot import lay_out
from evals.reports.summary import Figures, Summary
from evals.scoring.intervals import Estimate, Share

# The groups of the shipped sets, in plain words. A kind may add a detail, as in "dose-daily".
GROUPS = {
    "read": "One value",
    "series": "A row: highest, mean, trend",
    "dose": "Doses",
    "infusion": "Infusions",
    "balance": "Fluid balance",
    "measure": "Scores and formulas",
    "parts": "Several things at once",
    "follow": "Follow-ups",
    "paper": "Receipts, forms, bar charts",
    "new": "Unusual questions",
}


class Shown(NamedTuple):
    """A figure, and the smaller print that qualifies it."""

    figure: str = "–"
    aside: str = ""


Table = dict[str, dict[str, Shown]]  # by row, and then by column


def _percent(count: int, of: int) -> Shown:
    return Shown(f"{count / of:.0%}", f"{count} of {of}") if of else Shown()


def _share(share: Share | None) -> Shown:
    return _percent(share.count, share.of) if share else Shown()


def _points(score: Estimate | None, sign: str = "", decimals: int = 1) -> Shown:
    if not score:
        return Shown()
    low, high = (f"{end * 100:{sign}z.0f}" for end in (score.low, score.high))
    figure = f"{score.value * 100:{sign}z.{decimals}f}"
    return Shown(figure.replace("-", "−"), f"{low} to {high}".replace("-", "−"))


def _cells(figures: Figures) -> dict[str, Shown]:
    if not (right := figures.accuracy):
        return {"Right": Shown(aside=f"{figures.not_judged} not judged")}
    partly = f" judged; {figures.not_judged} not" if figures.not_judged else ""
    calls, area = f"{figures.model_calls:.1f}".removesuffix(".0"), figures.mean_box_area
    return {
        "Right": Shown(f"{right.value:.0%}", f"{right.count} of {right.of}{partly}"),
        "95% interval": Shown(f"{right.low * 100:.0f}–{right.high:.0%}"),
        "Points over Direct": _points(figures.difference_from_direct, "+", 0),
        "Seconds": Shown(f"{figures.seconds:.1f}", f"{calls} call{'s' * (calls != '1')}"),
        "Tokens written": Shown(f"{figures.output_tokens:,.0f}", f"{figures.prompt_tokens:,.0f} read"),
        "Looked at the right cells": _share(figures.box_coverage)._replace(
            aside=f"mean area {area:.1%}" if area and figures.box_coverage else ""
        ),
        "Right, of those checked": _share(figures.checked_right),
        "In doubt, of the wrong": _share(figures.wrong_flagged),
        "In doubt, of the right": _share(figures.right_flagged),
        # The ReAct paper's measures, for questions that are answered in a few words.
        "Exact match": _points(figures.exact_match),
        "Exact match over Direct": _points(figures.exact_over_direct, "+", 0),
        "F1": _points(figures.f1),
    }


def by_paradigm(summary: Summary) -> Table:
    return _filled({figures.title: _cells(figures) for figures in summary.paradigms.values()})


def by_kind(summary: Summary, fewest: int = 1) -> Table:
    """The kinds with fewer questions than that share one row."""
    counts: dict[str, dict[str, list[Share]]] = defaultdict(lambda: defaultdict(list))
    for figures in summary.paradigms.values():
        for kind, share in figures.by_kind.items():
            counts[GROUPS.get(kind.partition("-")[0], kind)][figures.title].append(share)
    for kind, row in list(counts.items()):
        if max(sum(share.of for share in shares) for shares in row.values()) < fewest:
            for title, shares in counts.pop(kind).items():
                counts["Other kinds"][title] += shares
    order = [kind for kind in dict.fromkeys([*GROUPS.values(), *counts]) if kind in counts]
    return _filled(
        {kind: {title: _together(shares) for title, shares in counts[kind].items()} for kind in order}
    )


def headline(summary: Summary) -> dict[str, Shown]:
    """Each of the four's right answers: by exact match, where the set has that measure."""
    found = {PARADIGMS[name].title: summary.paradigms.get(name) for name in FOUR}
    return {
        title: _share(one.exact_match or one.accuracy) if one else Shown() for title, one in found.items()
    }


def _together(shares: list[Share]) -> Shown:
    return _percent(sum(share.count for share in shares), sum(share.of for share in shares))


def _filled(table: Table) -> Table:
    """Every row with the same columns, and no column that is empty."""
    headings = dict.fromkeys(heading for row in table.values() for heading in row)
    used = [h for h in headings if any(row.get(h, Shown()) != Shown() for row in table.values())]
    return {name: {heading: row.get(heading, Shown()) for heading in used} for name, row in table.items()}


def render(template: str, **values: Any) -> str:
    loader = PackageLoader("evals.reports")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, lstrip_blocks=True)
    environment.globals.update(by_paradigm=by_paradigm, by_kind=by_kind, headline=headline, lay_out=lay_out)
    return environment.get_template(template).render(values)


def report_html(summary: Summary, title: str, exported: Collection[str] = ()) -> str:
    """`exported` names the cases that have a page of their own beside the run."""
    return render("report.html", summary=summary, title=title, exported=exported)


def table_markdown(summary: Summary) -> str:
    table = by_paradigm(summary)
    headings = next(iter(table.values()), {})
    rows = [["Paradigm", *headings], ["---", *["---:"] * len(headings)]]
    for title, cells in table.items():
        rows.append([title, *(f"{c.figure} ({c.aside})" if c.aside else c.figure for c in cells.values())])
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
