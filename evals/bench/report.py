"""What the benchmark measured."""

from statistics import fmean

from pydantic import BaseModel, computed_field


class Replay(BaseModel):
    """A comparison's model requests, made again in another way. It has no text recognition and no tools."""

    seconds: float = 0.0
    first_token_seconds: float | None = None
    prompt_tokens: int = 0
    output_tokens: int = 0


class Timing(BaseModel):
    question: str
    follow_up: bool
    seconds: float  # the whole comparison, on the clock
    first_token_seconds: float | None
    breakdown: dict[str, float]
    model_calls: int
    prompt_tokens: int
    output_tokens: int
    plain: Replay | None = None
    peer: Replay | None = None
    floor_seconds: float | None = None


class Rates(BaseModel):
    precision: str
    gigaflops: float
    gigabytes_per_second: float


class Baseline(BaseModel):
    """The same comparisons, timed in another checkout of Fourlens."""

    backend: str
    timings: list[Timing]
    peak_memory_gb: float


class BenchReport(BaseModel):
    model: str
    backend: str
    machine: str
    protocol: str = ""
    plain_precision: str = ""
    peer: str | None = None
    timings: list[Timing] = []
    peak_memory_gb: float = 0.0  # resident, before the plain model was loaded
    memory_gb: list[float] = []  # resident, after each of a series of different sheets
    rates: Rates | None = None
    baseline: Baseline | None = None

    def ratio(self, replay: str, follow_up: bool) -> float | None:
        """The replay's total time over ours."""
        timings = [t for t in self.timings if t.follow_up == follow_up and getattr(t, replay)]
        if not timings:
            return None
        return sum(getattr(t, replay).seconds for t in timings) / sum(t.seconds for t in timings)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def speedup_first(self) -> float | None:
        return self.ratio("plain", follow_up=False)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def speedup_follow_up(self) -> float | None:
        return self.ratio("plain", follow_up=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def other_speedups(self) -> dict[str, dict[str, float | None]]:
        speedups = {"first": self.ratio("peer", False), "follow_up": self.ratio("peer", True)}
        return {"peer": speedups} if any(timing.peer for timing in self.timings) else {}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def share_of_baseline(self) -> dict[str, float | None]:
        """Our total time over the baseline's."""
        if not self.baseline:
            return {}
        ours, theirs = self.timings, self.baseline.timings
        return {"first": _share(ours, theirs, False), "follow_up": _share(ours, theirs, True)}

    def to_text(self) -> str:
        groups = _first_and_follow_up(self.timings)

        def row(label: str, path: str, unit: str = " s", digits: int = 2) -> str:
            return _row(label, [_mean(group, path) for group in groups], unit, digits)

        lines = [f"{self.model}, {self.backend}, on {self.machine}", ""]
        lines += [f"{'Mean of a comparison':<34}{'New image':>12}{'Follow-up':>12}"]
        lines += [row("Fourlens", "seconds"), row("  time to first token", "first_token_seconds")]
        for part in self.timings[0].breakdown if self.timings else ():
            lines.append(row(f"  {part.replace('_', ' ')}", f"breakdown.{part}"))
        for count in ("model_calls", "prompt_tokens", "output_tokens"):
            lines.append(row(f"  {count.replace('_', ' ')}", count, "  ", 0))
        if self.baseline:
            theirs = _first_and_follow_up(self.baseline.timings)
            lines.append(_row("The baseline", [_mean(group, "seconds") for group in theirs], " s", 2))
            lines.append(_row("  our share of its time", list(self.share_of_baseline.values()), "  ", 2))
        replays = {
            "plain": f"Plain generate, {self.plain_precision}",
            "peer": "The peer server",
        }
        for name, title in replays.items():
            if any(getattr(timing, name) for timing in self.timings):
                lines += [row(title, f"{name}.seconds")]
                lines += [row("  time to first token", f"{name}.first_token_seconds")]
                lines += [row("  prompt tokens", f"{name}.prompt_tokens", "  ", 0)]
                lines += [row("  output tokens", f"{name}.output_tokens", "  ", 0)]
                lines += [_row("  speed-up", [self.ratio(name, False), self.ratio(name, True)], " x", 1)]
        if self.rates:
            lines.append(row("Floor for the model's work", "floor_seconds"))
        return "\n".join([*lines, "", *self._notes()])

    def _notes(self) -> list[str]:
        notes = ["Our times include text recognition and tools; the replays are the model's requests alone."]
        if self.peer:
            notes.append(f"The peer: {self.peer}.")
        if rates := self.rates:
            speeds = (
                f"{rates.gigaflops:.0f} GOP/s in {rates.precision}, {rates.gigabytes_per_second:.0f} GB/s"
            )
            notes.append(f"Measured rates: {speeds}.")
        theirs = f", and the baseline's {self.baseline.peak_memory_gb:.2f} GB" if self.baseline else ""
        notes.append(f"Peak memory: {self.peak_memory_gb:.2f} GB{theirs}.")
        if series := self.memory_gb:
            notes.append(
                f"Over {len(series)} different sheets: {series[0]:.2f} GB after the first, "
                f"{series[len(series) // 2]:.2f} GB halfway, {series[-1]:.2f} GB after the last."
            )
        return notes


def _first_and_follow_up(timings: list[Timing]) -> list[list[Timing]]:
    return [[t for t in timings if t.follow_up == kind] for kind in (False, True)]


def _share(ours: list[Timing], theirs: list[Timing], follow_up: bool) -> float | None:
    part, whole = (sum(t.seconds for t in timings if t.follow_up == follow_up) for timings in (ours, theirs))
    return part / whole if whole else None


def _mean(timings: list[Timing], path: str) -> float | None:
    values = [timing.model_dump() for timing in timings]
    for key in path.split("."):
        values = [value[key] for value in values if value[key] is not None]
    return fmean(values) if values else None  # type: ignore[arg-type]


def _row(label: str, values: list[float | None], unit: str, digits: int) -> str:
    cells = ["-  " if value is None else f"{value:,.{digits}f}{unit}" for value in values]
    return (f"{label:<34}" + "".join(f"{cell:>12}" for cell in cells)).rstrip()
