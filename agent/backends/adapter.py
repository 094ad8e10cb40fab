"""A LoRA adapter in peft's format: reading it, and merging it into a model's weights."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from agent.backends.protocol import BackendError, ModelInfo

SHIPPED = Path(__file__).parent.parent / "adapter"
CONFIG, WEIGHTS, TEACHING = "adapter_config.json", "adapter_model.safetensors", "teaching.json"
_KEY = re.compile(r"base_model\.model\.(.+)\.lora_[AB]\.weight")
_NOT_PLAIN_LORA = ("use_dora", "alpha_pattern", "rank_pattern", "fan_in_fan_out", "modules_to_save")


@dataclass(frozen=True)
class Adapter:
    config: dict[str, Any]
    tensors: dict[str, Any]  # numpy's, in float32, under peft's keys
    name: str  # with a short hash, and no path: a saved run holds it
    tools: tuple[str, ...] = ()  # those in its lessons

    @property
    def base(self) -> str:
        return str(self.config.get("base_model_name_or_path") or "")

    @cached_property
    def factors(self) -> dict[str, tuple[Any, Any]]:
        """A and B, by the name of the weight that they change."""
        layers = dict.fromkeys(key.rpartition(".lora_")[0] for key in self.tensors)
        return {
            f"{layer.removeprefix('base_model.model.')}.weight": (
                self.tensors[f"{layer}.lora_A.weight"],
                self.tensors[f"{layer}.lora_B.weight"],
            )
            for layer in layers
        }

    def check_fit(self, shapes: Mapping[str, tuple[int, ...]]) -> None:
        for weight, (a, b) in self.factors.items():
            shape = len(b), a.shape[1]
            if shapes.get(weight) != shape:
                found = f"is {shapes[weight]}, not {shape}" if weight in shapes else "is not there"
                raise BackendError(
                    f"The adapter {self.name} does not fit this model: {weight} {found}. "
                    "Name its own model with --model, or use --adapter none."
                )

    def noted_in(self, info: ModelInfo) -> ModelInfo:
        return replace(info, adapter=self.name, taught_tools=self.tools)

    def change_to(self, weight: str) -> Any:
        (a, b), rank = self.factors[weight], self.config["r"]
        scale = self.config["lora_alpha"] / (math.sqrt(rank) if self.config.get("use_rslora") else rank)
        return scale * b @ a

    def merge_into(self, model: Any) -> None:
        """Add it to the weights, so that it costs nothing while answering."""
        weights = dict(model.named_parameters())
        self.check_fit({name: tuple(weight.shape) for name, weight in weights.items()})
        for name in self.factors:
            wide = weights[name].data.float()
            weights[name].data.copy_(wide + wide.new_tensor(self.change_to(name)))


def read_adapter(folder: str | Path) -> Adapter:
    """Raises BackendError if it is missing or damaged."""
    path = Path(folder).expanduser()
    if not path.is_dir():
        raise BackendError(f"There is no adapter folder {folder}. `fourlens teach --out DIR` writes one.")
    try:
        config, content = _read_json(path / CONFIG), _read(path / WEIGHTS)
        _check_config(config)
        tensors = _tensors(content, config["r"])
        tools = _read_json(path / TEACHING).get("tools", []) if (path / TEACHING).exists() else []
        if not isinstance(tools, list):
            raise ValueError(f'"tools" in {TEACHING} is not a list')
    except ValueError as fault:
        raise BackendError(
            f"The adapter in {folder} cannot be used: {fault}. Restore it, or use --adapter none."
        ) from fault
    name = "shipped" if is_shipped(path) else path.resolve().name
    digest = hashlib.sha256(content + f"{config['lora_alpha']:g}".encode()).hexdigest()[:8]
    return Adapter(config, tensors, f"{name}@{digest}", tuple(map(str, tools)))


def is_shipped(folder: Path) -> bool:
    return folder.resolve() == SHIPPED.resolve()


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise ValueError(f"{file.name} {'cannot be read' if file.exists() else 'is missing'}") from error


def _read_json(file: Path) -> dict[str, Any]:
    content = _read(file)
    try:
        data = json.loads(content)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise ValueError(f"{file.name} is damaged, and not a JSON object")
    return data


def _check_config(config: dict[str, Any]) -> None:
    for field in ("r", "lora_alpha"):
        if type(config.get(field)) not in (int, float) or not 0 < config[field] < 1e6:
            raise ValueError(f"{CONFIG} has no usable {field}")
    if config.get("peft_type", "LORA") != "LORA" or any(map(config.get, _NOT_PLAIN_LORA)):
        raise ValueError("it is not a plain LoRA")


def _tensors(content: bytes, rank: int) -> dict[str, Any]:
    import numpy as np
    from ml_dtypes import bfloat16
    from safetensors import SafetensorError, deserialize

    kinds = {"BF16": bfloat16, "F16": np.float16, "F32": np.float32, "F64": np.float64}
    try:
        tensors = {
            key: np.frombuffer(stored["data"], kinds[stored["dtype"]]).reshape(stored["shape"]).astype("f4")
            for key, stored in deserialize(content)
        }
    except (SafetensorError, KeyError) as error:
        raise ValueError(f"{WEIGHTS} is damaged or cut short") from error
    if not tensors:
        raise ValueError(f"{WEIGHTS} is empty")
    for key, tensor in tensors.items():
        is_a = key.endswith("A.weight")
        partner = key[: -len("A.weight")] + ("B.weight" if is_a else "A.weight")
        if not _KEY.fullmatch(key) or partner not in tensors:
            raise ValueError(f"{key[:120]} is not one of a pair of LoRA weights")
        if tensor.ndim != 2 or tensor.shape[0 if is_a else 1] != rank:
            raise ValueError(f"the shape of {key[:120]} does not match the rank, {rank}")
        if not np.isfinite(tensor).all():
            raise ValueError(f"{WEIGHTS} is damaged: it holds numbers that are not finite")
    return tensors
