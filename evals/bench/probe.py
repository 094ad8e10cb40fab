"""Runs the benchmark of any checkout since 25c8113, and only its own comparisons. `apart.py` starts it."""

import json
import os
import sys
from importlib import import_module
from pathlib import Path


def main() -> None:
    order = json.loads(sys.argv[1])
    sys.path.insert(0, order["folder"])
    runner, settings = import_module("evals.bench.runner"), import_module("agent.settings")
    for slow_part in ("_time_guided", "_replay_in_transformers", "_replay_in_mlx"):
        setattr(runner, slow_part, lambda *_: None)
    if os.environ.get("ONEDNN_MAX_CPU_ISA") == "AVX2":
        _hide_bfloat16()
    sheets = [runner.Sheet(Path(image), tuple(questions)) for image, questions in order["sheets"]]
    print(runner.run_bench(settings.Settings(**order["settings"]), questions=sheets).model_dump_json())


def _hide_bfloat16() -> None:
    """The engine asks the CPU itself, and would choose kernels that the limit forbids."""
    try:
        import torch
    except ModuleNotFoundError:
        return
    torch.cpu._is_avx512_bf16_supported = torch.cpu._is_amx_tile_supported = lambda: False


if __name__ == "__main__":
    main()
