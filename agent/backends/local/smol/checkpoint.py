"""A checkpoint's weights, read one at a time, with the adapter added."""

from pathlib import Path

import ml_dtypes  # noqa: F401  # teaches numpy bfloat16
import numpy as np
from safetensors import safe_open

from agent.backends.adapter import Adapter
from agent.backends.download import read_config, read_headers


class Checkpoint:
    def __init__(self, folder: Path, adapter: Adapter | None = None) -> None:
        self.config, self._adapter = read_config(folder), adapter
        headers = read_headers(folder)
        self._files = {name: file for name, (file, _) in headers.items()}
        self.shapes = {name: shape for name, (_, shape) in headers.items()}
        if adapter:
            adapter.check_fit(self.shapes)

    def stored(self, name: str) -> np.ndarray:
        """The file is opened anew each time: while it is mapped, all that was read counts as our memory."""
        if name not in self._files:
            raise ValueError(f"its weights lack {name}")
        with safe_open(self._files[name], "numpy") as weights:
            return weights.get_tensor(name)

    def __getitem__(self, name: str) -> np.ndarray:
        weight = self.stored(name).astype(np.float32)
        if self._adapter and name in self._adapter.factors:
            weight += self._adapter.change_to(name)
        return weight

    def joined(self, *names: str) -> np.ndarray:
        return np.concatenate([self[name] for name in names])

    def layers(self, stack: str) -> list[str]:
        count = len(
            {name.removeprefix(stack).split(".")[1] for name in self.shapes if name.startswith(stack)}
        )
        return [f"{stack}.{index}" for index in range(count)]
