"""What the benchmark measured."""

from statistics import fmean
from typing import Any

from pydantic import BaseModel, SerializerFunctionWrapHandler, model_serializer

from evals.bench.timing import Timing

_KINDS = {"first": "New page", "follow_up": "Follow-up", "pages": "Many pages"}
_TITLES = {
    "ours": "Fourlens",
    "baseline": "The baseline",
    "peer": "The peer server",
    "plain": "Plain generate",
    "floor": "The floor",
}
_FIGURES = {
    "react_seconds": "until ReAct's answer",
    "first_token_seconds": "until the first token",
    "prompt_tokens": "prompt tokens",
    "output_tokens": "tokens written",
}


class BenchReport(BaseModel):
    model: str
    backend: str
    machine: str
    timings: dict[str, list[Timing]] = {}  # by whose they are: ours, baseline, peer, plain or floor
    notes: list[str] = []

    def mean(self, whose: str, kind: str, figure: str = "seconds") -> float | None:
        """`figure` is a field of Timing, or a part of its breakdown."""
        alike = [vars(one) | one.breakdown for one in self.timings.get(whose, ()) if one.kind == kind]
        values = [one[figure] for one in alike if one.get(figure) is not None]
        return fmean(values) if values else None

    def ratios(self, over: str, under: str, figure: str = "seconds") -> dict[str, float | None]:
        means = {kind: (self.mean(over, kind, figure), self.mean(under, kind, figure)) for kind in _KINDS}
        return {kind: top / bottom if top and bottom else None for kind, (top, bottom) in means.items()}

    def peak_gb(self, whose: str) -> float:
        return max((one.peak_gb or 0 for one in self.timings.get(whose, ())), default=0)

    @model_serializer(mode="wrap")
    def _with_ratios(self, fields: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return fields(self) | {
            "speedup_first": self.ratios("plain", "ours")["first"],
            "speedup_follow_up": self.ratios("plain", "ours")["follow_up"],
            "speedup_over_peer": self.ratios("peer", "ours"),
            "share_of_baseline": self.ratios("ours", "baseline"),
            "react_share_of_baseline": self.ratios("ours", "baseline", "react_seconds"),
            "times_the_floor": self.ratios("ours", "floor"),
            "peak_memory_gb": self.peak_gb("ours"),
        }

    def to_text(self) -> str:
        kinds = [kind for kind in _KINDS if self.mean("ours", kind)]
        lines = [f"{self.model}, {self.backend}, on {self.machine}", ""]
        lines.append(f"{'Mean of a comparison, in seconds':<36}" + "".join(f"{_KINDS[k]:>12}" for k in kinds))

        def row(label: str, values: list[float | None]) -> None:
            digits = 0 if "tokens" in label else 2
            cells = ("-" if value is None else f"{value:,.{digits}f}" for value in values)
            if any(value is not None for value in values):
                lines.append(f"{label:<36}" + "".join(f"{cell:>12}" for cell in cells))

        for whose, title in _TITLES.items():
            row(title, [self.mean(whose, kind) for kind in kinds])
            parts = {
                part: part.replace("_", " ") for one in self.timings.get(whose, ()) for part in one.breakdown
            }
            for figure, label in (parts | _FIGURES).items():
                row(f"  {label}", [self.mean(whose, kind, figure) for kind in kinds])
            for figure, label in {"seconds": "in all", "react_seconds": "for ReAct"}.items():
                shares = self.ratios("ours", whose, figure) if whose != "ours" else {}
                row(f"  our time over its, {label}", [shares.get(kind) for kind in kinds])
        peaks = [
            f"{title} {self.peak_gb(whose):.2f} GB" for whose, title in _TITLES.items() if self.peak_gb(whose)
        ]
        return "\n".join([*lines, "", f"Peak memory: {'; '.join(peaks)}.", *self.notes])
