"""Runs another checkout's benchmark, and only its own comparisons. `baseline.py` starts it."""

import json
import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace


def main() -> None:
    order = json.loads(sys.argv[1])
    sys.path.insert(0, order["folder"])
    runner, settings = import_module("evals.bench.runner"), import_module("agent.settings")
    for slow_part in ("_time_guided", "_replay_in_transformers", "_replay_in_mlx"):  # whichever it has
        setattr(runner, slow_part, lambda *_: None)
    rounds = [SimpleNamespace(image=Path(image), questions=tuple(asked)) for image, asked in order["sheets"]]
    print(runner.run_bench(settings.Settings(model=order["model"]), questions=rounds).model_dump_json())


if __name__ == "__main__":
    main()
