"""teaching.json and loss.png: what was taught, for how long, and how the losses fell."""

from pathlib import Path

from pydantic import BaseModel, field_serializer

_MOST_STRETCHES = 100


class Stretch(BaseModel):
    """A run of questions, with each paradigm's count and summed loss."""

    counts: dict[str, int] = {}
    sums: dict[str, float] = {}

    def add(self, paradigm: str, count: int, loss: float) -> None:
        self.counts[paradigm] = self.counts.get(paradigm, 0) + count
        self.sums[paradigm] = self.sums.get(paradigm, 0.0) + loss

    @field_serializer("sums")
    def _rounded(self, sums: dict[str, float]) -> dict[str, float]:
        return {paradigm: round(loss, 2) for paradigm, loss in sums.items()}


class Teaching(BaseModel):
    """teaching.json"""

    model: str
    seed: int
    start: str = ""  # the adapter that it went on from
    tools: list[str] = []  # of one's own
    seconds: float = 0.0
    processor_seconds: float = 0.0
    steps: int = 0
    tokens: int = 0  # as computed: what conversations share counts once
    questions: int = 0  # each in one paradigm
    paradigms: dict[str, int] = {}  # the questions of each
    drills_digest: str = ""
    drills_taken: int = 0  # from the file with that digest
    stretch: int = 32  # questions; it doubles as teaching goes on, so that the file stays small
    losses: list[Stretch] = []

    def note(self, paradigm: str, loss: float) -> None:
        if self.questions == _MOST_STRETCHES * self.stretch:
            for first, second in zip(self.losses[::2], self.losses[1::2], strict=True):
                for name, count in second.counts.items():
                    first.add(name, count, second.sums[name])
            self.losses, self.stretch = self.losses[::2], 2 * self.stretch
        if self.questions % self.stretch == 0:
            self.losses.append(Stretch())
        self.losses[-1].add(paradigm, 1, loss)
        self.questions += 1
        self.paradigms[paradigm] = self.paradigms.get(paradigm, 0) + 1


def plot_losses(record: Teaching, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name in sorted(record.paradigms):
        means = {
            min(number * record.stretch, record.questions): stretch.sums[name] / stretch.counts[name]
            for number, stretch in enumerate(record.losses, 1)
            if name in stretch.counts
        }
        axes.plot([*means], [*means.values()], marker=".", label=name)
        axes.legend()
    axes.set(xlabel="questions taught", ylabel="mean loss of one question (nats)", yscale="log")
    figure.savefig(path, dpi=110)
