"""Scores the check of pasted answers: `python -m evals.pasted FILE.jsonl...`

Each line holds a question, a right paragraph, and the same paragraph with one error planted.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

from agent.case import Case
from agent.pasted import check
from agent.run import PASTED


class Pair(NamedTuple):
    id: str
    error: str  # the kind that was planted
    false_alarms: list[str]  # the flags of the right paragraph
    marks: list[str]  # those that only the wrong one has


def score(path: Path) -> list[Pair]:
    pairs = []
    for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        pages = Case().opening([path.parent / case["image"]])
        runs = (check(case["question"], case[side], pages) for side in ("right", "wrong"))
        right, wrong = ([flag.message for flag in run.traces[PASTED].flags] for run in runs)
        pairs.append(Pair(case["id"], case["error"], right, [flag for flag in wrong if flag not in right]))
    return pairs


def report(name: str, pairs: list[Pair]) -> str:
    marked, alarms = sum(bool(pair.marks) for pair in pairs), sum(bool(pair.false_alarms) for pair in pairs)
    lines = [f"{name}: {marked} of {len(pairs)} errors marked; {alarms} of {len(pairs)} right ones in doubt"]
    lines += [f"  {pair.id}: missed ({pair.error})" for pair in pairs if not pair.marks]
    lines += [f"  {pair.id}: false alarm: {pair.false_alarms[0]}" for pair in pairs if pair.false_alarms]
    return "\n".join(lines)


if __name__ == "__main__":
    for file in [*map(Path, sys.argv[1:])] or sorted((Path(__file__).parent / "sets/pasted").glob("*.jsonl")):
        print(report(file.stem, score(file)))
