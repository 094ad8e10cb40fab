"""The same comparisons in a process of their own: in another checkout, or limited to AVX2."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from agent.backends.protocol import BackendError
from agent.settings import Settings
from evals.bench.report import Apart
from tools.errors import InputError

THIS_CHECKOUT = Path(__file__).parents[2]
_PROBE = Path(__file__).with_name("probe.py")
_AVX2 = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}


def check_checkout(folder: Path) -> None:
    if not (folder / "evals/bench/runner.py").is_file():
        raise InputError(f"{folder} is not a checkout of Fourlens. Make one: git worktree add FOLDER COMMIT")


def time_apart(
    folder: Path, *, settings: Settings, sheets: Sequence[tuple[Path, Sequence[str]]], avx2: bool = False
) -> Apart:
    """Another checkout is told only the model, since it may know none of our other settings' values."""
    folder = folder.resolve()
    names = ["model", "backend", "protocol", "adapter"] if folder == THIS_CHECKOUT else ["model"]
    order = {
        "folder": str(folder),
        "settings": {name: getattr(settings, name) for name in names},
        "sheets": [(str(image.resolve()), questions) for image, questions in sheets],
    }
    own = folder / ".venv/bin/python"
    python = own if folder != THIS_CHECKOUT and own.exists() else sys.executable
    done = subprocess.run(
        [python, "-P", _PROBE, json.dumps(order)],
        env=os.environ | (_AVX2 if avx2 else {}),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        cause = (done.stderr.strip().splitlines() or [f"It ended with status {done.returncode}."])[-1]
        raise BackendError(f"The benchmark failed in {folder}. {cause}")
    return Apart.model_validate_json(done.stdout.splitlines()[-1])
