"""From settings to a running backend."""

import gc
import importlib
import math
import shutil
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from PIL import Image

from agent.backends import adapter_choice as adapters
from agent.backends.adapter import Adapter
from agent.backends.defaults import (
    GET_TORCH,
    Choice,
    Machine,
    default_choices,
    local_backend,
    on_zero_gpu,
    this_machine,
)
from agent.backends.download import Progress, fetch, read_config
from agent.backends.protocol import TEXT_ONLY, Backend, BackendError, Message, Request, Usage
from agent.settings import Settings

_ENGINES = {"mlx": "mlx_engine", "onnx": "smol.backend", "transformers": "torch_engine"}


def load_backend(settings: Settings, on_progress: Callable[[Progress], None] | None = None) -> Backend:
    """Raises BackendError. A default may give way to the next one; a named model never does."""
    backend = _load(settings, on_progress or (lambda _: None))
    if settings.text_only or not backend.info.sees_images:
        notice = f"{backend.info.notice} {TEXT_ONLY}".strip()
        backend.info = replace(backend.info, sees_images=False, notice=notice)
    return backend


def _load(settings: Settings, report: Callable[[Progress], None]) -> Backend:
    adapter = adapters.named_adapter(settings)
    if settings.on_a_server:
        from agent.backends.server.backend import ServerBackend

        report(Progress("Connecting to the model server"))
        return ServerBackend(settings.base_url or "", settings.model, settings.server_grammar)
    machine = this_machine()
    if settings.backend == "transformers" and not machine.torch:
        raise BackendError(f"--backend transformers needs the torch extra. {GET_TORCH}")
    model = settings.model or (adapters.TAUGHT_MODEL if adapter or settings.protocol == "taught" else None)
    if model:
        return _open(
            Choice(local_backend(machine, settings.backend), model), machine, report, settings, adapter
        )
    backend = _first_that_works(default_choices(machine, settings.backend), machine, report, settings)
    if settings.backend == "auto" and not machine.torch and (on_zero_gpu() or shutil.which("nvidia-smi")):
        remedy = "Uncomment the lines at the end of requirements.txt." if on_zero_gpu() else GET_TORCH
        notice = f"{backend.info.notice} The GPU is unused without the torch extra. {remedy}".strip()
        backend.info = replace(backend.info, notice=notice)
    return backend


def _first_that_works(
    choices: list[Choice], machine: Machine, report: Callable[[Progress], None], settings: Settings
) -> Backend:
    failures: list[str] = []
    for choice in choices:
        try:
            backend = _open(choice, machine, report, settings)
            # The check only chooses between models, so the last one is spared it. ZeroGPU has no GPU yet.
            if choice != choices[-1] and not on_zero_gpu():
                report(Progress(f"Checking {choice.model}"))
                _check(backend, on_a_gpu=choice.backend == "mlx" or bool(machine.gpu_memory))
        except BackendError as error:
            failures.append(str(error))
        else:
            if failures:
                notice = " ".join([*failures, f"Using {choice.model} instead.", backend.info.notice]).strip()
                backend.info = replace(backend.info, notice=notice)
            return backend
        gc.collect()  # the failed model's memory, before the next one asks for it
    raise BackendError(" ".join(failures))


def _open(
    choice: Choice,
    machine: Machine,
    report: Callable[[Progress], None],
    settings: Settings,
    adapter: Adapter | None = None,
) -> Backend:
    def in_its_library(folder: Path) -> Choice:
        return _in_its_library(choice, machine, read_config(folder), settings, adapted=adapter is not None)

    folder = fetch(choice.model, report, before_weights=lambda folder: _engine_of(in_its_library(folder)))
    config = read_config(folder)
    shipped = adapters.wants_shipped(settings) and adapters.is_taught_model(choice.model, config)
    if shipped and settings.backend != "mlx":
        adapter = adapters.shipped_adapter(settings)
    elif shipped and settings.protocol == "taught":
        raise BackendError("Taught steps need the adapter, which MLX cannot use. Use --backend onnx.")
    if adapter:
        adapters.check_base(adapter, choice.model, config)
        adapters.check_shapes(adapter, folder)
    choice = in_its_library(folder)
    report(Progress(f"Loading {choice.model}"))
    backend = _start(choice, machine, folder, adapter)
    if shipped and settings.backend != "mlx" and not adapter:
        backend.info = replace(backend.info, notice=f"{adapters.NOT_SHIPPED} Using the untaught model.")
    return backend


def _in_its_library(
    choice: Choice, machine: Machine, config: dict[str, Any], settings: Settings, *, adapted: bool
) -> Choice:
    if "vision_config" not in config:
        choice = _for_text_only(choice, config, settings)
    if choice.backend == "mlx" and not adapted:
        return choice
    smolvlm = config.get("model_type") == "idefics3"
    if settings.backend == "onnx" and not smolvlm:
        raise BackendError(f"The onnx backend runs SmolVLM alone, not {choice.model}. Leave out --backend.")
    if settings.backend == "onnx" or (settings.backend == "auto" and smolvlm and not machine.gpu_memory):
        return replace(choice, backend="onnx")
    if not machine.torch:
        raise BackendError(f"{choice.model} needs the torch extra. {GET_TORCH}")
    return replace(choice, backend="transformers")


def _for_text_only(choice: Choice, config: dict[str, Any], settings: Settings) -> Choice:
    if "ForCausalLM" not in str(config.get("architectures")):
        raise BackendError(f"{choice.model} is not a vision-language model, nor a text model that can chat.")
    if settings.backend == "mlx":
        raise BackendError(f"{choice.model} takes text only. Use --backend transformers, or a server.")
    return replace(choice, backend="transformers")


def _engine_of(choice: Choice) -> ModuleType:
    """Tried before the weights are fetched too, so that a broken library costs no download."""
    try:
        return importlib.import_module(f"agent.backends.local.{_ENGINES[choice.backend]}")
    except ModuleNotFoundError as error:
        raise BackendError(
            f"{choice.model} needs the Python module {error.name} on the {choice.backend} backend, "
            "and it is not installed."
        ) from error
    except Exception as error:
        raise BackendError(f"The {choice.backend} backend does not start here: {_cause(error)}.") from error


def _start(choice: Choice, machine: Machine, folder: Path, adapter: Adapter | None) -> Backend:
    engine = _engine_of(choice)
    try:
        if choice.backend == "mlx":
            return engine.open_mlx(str(folder), choice.model)
        if choice.backend == "onnx":
            return engine.SmolBackend(str(folder), choice.model, adapter)
        device = "cuda" if machine.gpu_memory else "cpu"
        return engine.open_transformers(str(folder), choice.model, device, adapter=adapter)
    except BackendError:
        raise
    except Exception as error:  # a checkpoint can be wrong in any way; no question is involved yet
        raise BackendError(f"{choice.model} could not be loaded: {_cause(error)}.") from error


def _cause(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:300].rstrip(".")


def _check(backend: Backend, *, on_a_gpu: bool) -> None:
    """A few tokens about a picture, to meet a broken kernel. On a GPU it is as large as a page may be,
    since that is what a lack of memory shows on."""
    side = backend.info.family.longest_side if on_a_gpu else 64
    question = Message("user", "What colour is this?", (Image.new("RGB", (side, side), "red"),))
    try:
        *pieces, usage = backend.generate(Request((question,), max_tokens=4), threading.Event())
        if not "".join(map(str, pieces)).strip():
            raise BackendError("It wrote nothing.")
        if isinstance(usage, Usage) and not math.isfinite(usage.log_probability or 0.0):
            raise BackendError("Its arithmetic overflows on this machine.")
    except BackendError as error:
        backend.close()
        raise BackendError(f"{backend.info.model} failed its start-up check. {error}") from error
