"""The exam's one table, from the published results: `python -m evals.exam.table`."""

from evals.reports.results import load_published
from evals.reports.summary import Figures
from evals.scoring.intervals import Share

RESULTS = {"exam": "taught", "exam-free": "untaught, `free`"}
_HEADINGS = ["Paradigm", "Model", "Right", "95% interval", "Taught kinds", "New kinds"]
_HEADINGS += ["Wrong, flagged", "Right, but flagged", "Tokens written"]


def exam_table() -> str:
    rows = [_HEADINGS, ["---"] * 2 + ["---:"] * (len(_HEADINGS) - 2)]
    for result, model in RESULTS.items():
        for figures in load_published(result).summary.paradigms.values():
            rows.append([figures.title, model, *_cells(figures)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _cells(figures: Figures) -> list[str]:
    right = figures.accuracy
    new = [share for kind, share in figures.by_kind.items() if kind.startswith("new-")]
    taught = [share for kind, share in figures.by_kind.items() if not kind.startswith("new-")]
    return [
        _counted(right),
        f"{right.low * 100:.0f}–{right.high:.0%}" if right else "–",
        _counted(*taught),
        _counted(*new),
        _counted(figures.wrong_flagged),
        _counted(figures.right_flagged),
        f"{figures.output_tokens or 0:,.0f}",
    ]


def _counted(*shares: Share | None) -> str:
    count, of = sum(share.count for share in shares if share), sum(share.of for share in shares if share)
    return f"{count / of:.0%} ({count} of {of})" if of else "–"


if __name__ == "__main__":
    print(exam_table())
