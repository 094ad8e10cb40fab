"""A LoRA adapter in peft's format: reading it, and merging it into a model's weights."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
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
    tensors: dict[str, Any]  # under peft's keys, as stored
    name: str  # with a short hash, and no path: a saved run holds it
    tools: tuple[str, ...] = ()  # those in its lessons

    @property
    def base(self) -> str:
        return str(self.config.get("base_model_name_or_path") or "")

    @property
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

    def merge_into(self, model: Any) -> None:
        """Add it to the weights, so that it costs nothing while answering."""
        weights = dict(model.named_parameters())
        self.check_fit({name: tuple(weight.shape) for name, weight in weights.items()})
        rank = self.config["r"]
        scale = self.config["lora_alpha"] / (math.sqrt(rank) if self.config.get("use_rslora") else rank)
        for name, (a, b) in self.factors.items():
            weight = weights[name].data
            weight.copy_(weight.float() + (scale * b.float() @ a.float()).to(weight.device))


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
    from safetensors.torch import load

    try:
        tensors = load(content)
    except Exception as error:  # the library raises its own, and torch's
        raise ValueError(f"{WEIGHTS} is damaged or cut short") from error
    if not tensors:
        raise ValueError(f"{WEIGHTS} is empty")
    for key, tensor in tensors.items():
        is_a = key.endswith("A.weight")
        partner = key[: -len("A.weight")] + ("B.weight" if is_a else "A.weight")
        if not _KEY.fullmatch(key) or partner not in tensors:
            raise ValueError(f"{key[:120]} is not one of a pair of LoRA weights")
        if tensor.dim() != 2 or tensor.shape[0 if is_a else 1] != rank:
            raise ValueError(f"the shape of {key[:120]} does not match the rank, {rank}")
        if not tensor.float().isfinite().all():
            raise ValueError(f"{WEIGHTS} is damaged: it holds numbers that are not finite")
    return tensors
