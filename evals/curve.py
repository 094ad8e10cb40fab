"""Plots a learning curve: `python -m evals.curve OUT.png QUESTIONS=DIR ...`

Each folder holds what `eval` saved for one adapter, which had been taught that many questions.
"""

import sys
from pathlib import Path

from evals.reports.summary import Summary

Curves = dict[str, dict[int, float]]  # each paradigm's percentage right, by the questions taught


def curves(summaries: dict[int, Summary]) -> Curves:
    found: Curves = {}
    for taught, summary in sorted(summaries.items()):
        for figures in summary.paradigms.values():
            if figures.accuracy:
                found.setdefault(figures.title, {})[taught] = 100 * figures.accuracy.value
    return found


def plot(found: Curves, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for (title, points), marker in zip(found.items(), "s^Do" * len(found), strict=False):
        axes.plot([*points], [*points.values()], marker=marker, label=title)
    axes.set(xlabel="Questions taught, in all paradigms", ylabel="Right (%)", ylim=(0, 100))
    axes.grid(alpha=0.3)
    axes.legend(ncols=4, loc="upper left", frameon=False)
    figure.savefig(path, dpi=110)


def main(out: str, *stages: str) -> None:
    folders = dict(stage.split("=", 1) for stage in stages)
    saved = {int(taught): (Path(folder) / "summary.json").read_bytes() for taught, folder in folders.items()}
    plot(curves({taught: Summary.model_validate_json(text) for taught, text in saved.items()}), Path(out))


if __name__ == "__main__":
    main(*sys.argv[1:])
