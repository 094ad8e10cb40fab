"""The same comparisons in another checkout of Fourlens, in a process of their own."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from agent.backends.protocol import BackendError
from evals.bench.report import Baseline
from tools.errors import InputError

_PROBE = Path(__file__).with_name("probe.py")


def check_checkout(folder: Path) -> None:
    if not (folder / "evals/bench/runner.py").is_file():
        raise InputError(f"{folder} is not a checkout of Fourlens. Make one: git worktree add FOLDER COMMIT")


def time_baseline(folder: Path, model: str | None, sheets: Sequence[tuple[Path, Sequence[str]]]) -> Baseline:
    """It is told only the model, since it may know none of our other settings' values."""
    folder = folder.resolve()
    order = {
        "folder": str(folder),
        "model": model,
        "sheets": [(str(image.resolve()), questions) for image, questions in sheets],
    }
    own = folder / ".venv/bin/python"
    python = own if own.exists() else sys.executable
    done = subprocess.run([python, "-P", _PROBE, json.dumps(order)], capture_output=True, text=True)
    if done.returncode:
        cause = (done.stderr.strip().splitlines() or [f"It ended with status {done.returncode}."])[-1]
        raise BackendError(f"The benchmark failed in {folder}. {cause}")
    return Baseline.model_validate_json(done.stdout.splitlines()[-1])
