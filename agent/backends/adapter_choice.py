"""Which adapter a model gets, and whether the two belong together. All before the weights are loaded."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agent.backends import adapter as adapters
from agent.backends.adapter import Adapter, read_adapter
from agent.backends.defaults import LAST_RESORT
from agent.backends.download import read_headers
from agent.backends.protocol import BackendError
from agent.settings import Settings

TAUGHT_MODEL = LAST_RESORT
NOT_SHIPPED = "The adapter that ships with Fourlens is missing. Reinstall, or name one with --adapter DIR."


def named_adapter(settings: Settings) -> Adapter | None:
    if settings.adapter is None or settings.adapter.lower() == "none":
        return None
    if settings.on_a_server or settings.backend == "mlx":
        where = "on a model server" if settings.on_a_server else "in MLX"
        raise BackendError(
            f"An adapter cannot be used {where}. Use --backend onnx or transformers, or leave out --adapter."
        )
    adapter = read_adapter(settings.adapter)
    model = settings.model or TAUGHT_MODEL
    if not _is_folder(model):  # a folder is known only once its config is read
        check_base(adapter, model, {})
    return adapter


def wants_shipped(settings: Settings) -> bool:
    """Whether SmolVLM-500M would get the shipped adapter. The other protocols show the untaught model."""
    return settings.adapter is None and settings.protocol in ("auto", "taught")


def shipped_adapter(settings: Settings) -> Adapter | None:
    """None if it is not installed, and `auto` can do without."""
    if adapters.SHIPPED.is_dir():
        return read_adapter(adapters.SHIPPED)
    if settings.protocol == "taught":
        raise BackendError(NOT_SHIPPED)
    return None


def is_taught_model(model: str, config: Mapping[str, Any]) -> bool:
    """A folder can have any name, so its architecture decides. SmolVLM2's model_type differs."""
    if not _is_folder(model):
        return model.lower() == TAUGHT_MODEL.lower()
    text = config.get("text_config") or {}
    build = config.get("model_type"), text.get("hidden_size"), text.get("num_hidden_layers")
    return build == ("idefics3", 960, 32) and "500m-base" not in model.lower()


def check_base(adapter: Adapter, model: str, config: Mapping[str, Any]) -> None:
    """By name, where both have one. Of a base that was a folder, only the shapes can tell."""
    base = adapter.base
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", base) or _is_folder(base):
        return
    if _is_folder(model):
        fits = is_taught_model(model, config) == is_taught_model(base, {})
    else:
        fits = base.lower() == model.lower()
    if not fits:
        raise BackendError(
            f"The adapter {adapter.name} was made for {base}, not for {model}. "
            f"Use --model {base}, or --adapter none."
        )


def check_shapes(adapter: Adapter, folder: Path) -> None:
    """From the checkpoint's headers. What they cannot settle is left to the merge."""
    from safetensors import SafetensorError

    try:
        shapes = {name: shape for name, (_, shape) in read_headers(folder).items()}
    except (SafetensorError, OSError):
        return
    if shapes.keys() & adapter.factors.keys():  # some checkpoints' weights are renamed as they load
        adapter.check_fit(shapes)


def _is_folder(model: str) -> bool:
    return Path(model).expanduser().is_dir()
