"""A LoRA adapter in peft's format: which one a model gets, reading it, and merging it into the weights."""

import hashlib
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from agent.backends.defaults import LAST_RESORT
from agent.backends.download import read_config, read_headers
from agent.backends.protocol import BackendError
from agent.settings import Settings

TAUGHT_MODEL = LAST_RESORT
SHIPPED = Path(__file__).parent.parent / "adapter"
CONFIG, WEIGHTS, TEACHING = "adapter_config.json", "adapter_model.safetensors", "teaching.json"
_KEY = re.compile(r"base_model\.model\.(.+)\.lora_[AB]\.weight")
_NOT_PLAIN_LORA = ("use_dora", "alpha_pattern", "rank_pattern", "fan_in_fan_out", "modules_to_save")

Read = TypeVar("Read", bound=BaseModel)


class Config(BaseModel, extra="allow"):
    r: int = Field(strict=True, gt=0, lt=10**6)
    lora_alpha: float = Field(strict=True, gt=0, lt=10**6)
    use_rslora: bool | None = False
    peft_type: str = "LORA"
    base_model_name_or_path: str | None = None


class Teaching(BaseModel):
    tools: tuple[str, ...] = ()


@dataclass(frozen=True)
class Adapter:
    config: Config
    tensors: dict[str, Any]  # numpy's, in float32, under peft's keys
    name: str  # with a short hash, and no path: a saved run holds it
    tools: tuple[str, ...] = ()  # those in its drills

    @cached_property
    def factors(self) -> dict[str, tuple[Any, Any]]:
        """A and B, by the name of the weight that they change."""
        return {
            _KEY.sub(r"\1.weight", key): (a, self.tensors[key.replace(".lora_A.", ".lora_B.")])
            for key, a in self.tensors.items()
            if key.endswith(".lora_A.weight")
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

    def change_to(self, weight: str) -> Any:
        (a, b), rank = self.factors[weight], self.config.r
        return self.config.lora_alpha / (math.sqrt(rank) if self.config.use_rslora else rank) * b @ a

    def merge_into(self, model: Any) -> None:
        """Add it to the weights, so that it costs nothing while answering."""
        weights = dict(model.named_parameters())
        self.check_fit({name: tuple(weight.shape) for name, weight in weights.items()})
        for name in self.factors:
            wide = weights[name].data.float()
            weights[name].data.copy_(wide + wide.new_tensor(self.change_to(name)))


def named_adapter(settings: Settings) -> Adapter | None:
    if settings.adapter is None or settings.adapter.lower() == "none":
        return None
    if settings.on_a_server or settings.backend == "mlx":
        where = "on a model server" if settings.on_a_server else "in MLX"
        raise BackendError(
            f"An adapter cannot be used {where}. Use --backend onnx or transformers, or leave out --adapter."
        )
    return read_adapter(settings.adapter)


def shipped_adapter(settings: Settings, model: str, config: Mapping[str, Any]) -> Adapter | None:
    """Only its own model gets it, and only for taught steps. The other protocols show the untaught model."""
    if settings.adapter or settings.protocol in ("free", "native") or not is_taught_model(model, config):
        return None
    if settings.backend != "mlx":
        return read_adapter(SHIPPED)
    if settings.protocol == "taught":
        raise BackendError("Taught steps need the adapter, which MLX cannot use. Use --backend onnx.")
    return None


def is_taught_model(model: str, config: Mapping[str, Any]) -> bool:
    """A folder can have any name, so its architecture decides. SmolVLM2's model_type differs."""
    if not _is_folder(model):
        return model.lower() == TAUGHT_MODEL.lower()
    text = config.get("text_config") or {}
    build = config.get("model_type"), text.get("hidden_size"), text.get("num_hidden_layers")
    return build == ("idefics3", 960, 32) and "500m-base" not in model.lower()


def check_match(adapter: Adapter, model: str, folder: Path) -> None:
    """Before the weights load: by name where both have one, and by the shapes in the checkpoint's headers."""
    from safetensors import SafetensorError

    base = adapter.config.base_model_name_or_path or ""
    if _is_folder(model):
        fits = is_taught_model(model, read_config(folder)) == is_taught_model(base, {})
    else:
        fits = base.lower() == model.lower()
    if not fits and re.fullmatch(r"\w[\w.-]*/[\w.-]+", base) and not _is_folder(base):
        raise BackendError(
            f"The adapter {adapter.name} was made for {base}, not for {model}. "
            f"Use --model {base}, or --adapter none."
        )
    with suppress(SafetensorError, OSError):  # loading the model will name that fault
        shapes = {name: shape for name, (_, shape) in read_headers(folder).items()}
        if shapes.keys() & adapter.factors.keys():  # some checkpoints' weights are renamed as they load
            adapter.check_fit(shapes)


def read_adapter(folder: str | Path) -> Adapter:
    """Raises BackendError if it is missing or damaged."""
    path = Path(folder).expanduser()
    if not path.is_dir():
        raise BackendError(f"There is no adapter folder {folder}. `fourlens teach --out DIR` writes one.")
    try:
        config, content = _read_as(Config, path / CONFIG), _read(path / WEIGHTS)
        if config.peft_type != "LORA" or any(getattr(config, field, None) for field in _NOT_PLAIN_LORA):
            raise ValueError("it is not a plain LoRA")
        tensors = _tensors(content, config.r)
        tools = _read_as(Teaching, path / TEACHING).tools if (path / TEACHING).exists() else ()
    except ValueError as fault:
        raise BackendError(
            f"The adapter in {folder} cannot be used: {fault}. Restore it, or use --adapter none."
        ) from fault
    name = "shipped" if path.resolve() == SHIPPED.resolve() else path.resolve().name
    digest = hashlib.sha256(content + f"{config.lora_alpha:g}".encode()).hexdigest()[:8]
    return Adapter(config, tensors, f"{name}@{digest}", tools)


def _is_folder(model: str) -> bool:
    return Path(model).expanduser().is_dir()


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise ValueError(f"{file.name} {'cannot be read' if file.exists() else 'is missing'}") from error


def _read_as(kind: type[Read], file: Path) -> Read:
    try:
        return kind.model_validate_json(_read(file))
    except ValidationError as error:
        place = error.errors()[0]["loc"]
        fault = f"has no usable {place[0]}" if place else "is damaged, and not a JSON object"
        raise ValueError(f"{file.name} {fault}") from error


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
