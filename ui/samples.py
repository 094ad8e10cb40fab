"""The examples that ship with Fourlens."""

from dataclasses import dataclass
from pathlib import Path

from evals.cases import EvalCase, read_cases
from sample_images import FOLDER

RUNS = FOLDER / "runs"


@dataclass(frozen=True)
class Sample:
    id: str
    title: str
    question: str
    image: Path | None
    case: EvalCase
    recorded: Path | None  # a real run, if one has been recorded


def load_samples() -> list[Sample]:
    found = read_cases(FOLDER / "cases.jsonl")
    samples = []
    for case in found.cases:
        run = RUNS / f"{case.id}.json"
        recorded = run if run.is_file() else None
        samples.append(Sample(case.id, case.title, case.question, found.image_of(case), case, recorded))
    return samples
