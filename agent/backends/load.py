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

from agent.backends.adapter import TAUGHT_MODEL, Adapter, check_match, named_adapter, shipped_adapter
from agent.backends.defaults import GET_TORCH, Machine, default_models, on_zero_gpu, this_machine
from agent.backends.download import Progress, fetch, read_config
from agent.backends.protocol import TEXT_ONLY, Backend, BackendError, Message, Request, Usage
from agent.settings import Settings

Report = Callable[[Progress], None]
_ENGINES = {"mlx": "mlx_engine", "onnx": "smol.engine", "transformers": "torch_engine"}


def load_backend(settings: Settings, on_progress: Report | None = None) -> Backend:
    """Raises BackendError. A default may give way to the next one; a named model never does."""
    report, adapter = on_progress or (lambda _: None), named_adapter(settings)
    backend: Backend
    if settings.on_a_server:
        from agent.backends.server.backend import ServerBackend

        report(Progress("Connecting to the model server"))
        backend = ServerBackend(settings.base_url or "", settings.model, settings.server_grammar)
    elif settings.model or adapter or settings.protocol == "taught":
        backend = _open(settings.model or TAUGHT_MODEL, this_machine(), settings, report, adapter)
    else:
        backend = _first_that_works(this_machine(), settings, report)
    if settings.text_only or not backend.info.sees_images:
        backend.info = replace(backend.info, sees_images=False)
        _note(backend, TEXT_ONLY)
    return backend


def _first_that_works(machine: Machine, settings: Settings, report: Report) -> Backend:
    *larger, last_resort = default_models(machine, settings.backend)
    failures: list[str] = []
    for model in (*larger, last_resort):
        # If MLX itself is what fails, the last resort must not depend on it.
        machine = machine if model in larger else replace(machine, mlx=False)
        try:
            backend = _open(model, machine, settings, report)
            # The check only chooses between models, so the last one is spared it. ZeroGPU has no GPU yet.
            if model in larger and not on_zero_gpu():
                report(Progress(f"Checking {model}"))
                _check(backend, on_a_gpu=backend.info.backend == "mlx" or bool(machine.gpu_memory))
            break
        except BackendError as error:
            failures.append(str(error))
        gc.collect()  # the failed model's memory, before the next one asks for it
    else:
        raise BackendError(" ".join(dict.fromkeys(failures)))
    if failures:
        _note(backend, *failures, f"Using {model} instead.")
    if settings.backend == "auto" and not machine.torch and (on_zero_gpu() or shutil.which("nvidia-smi")):
        remedy = "Uncomment the lines at the end of requirements.txt." if on_zero_gpu() else GET_TORCH
        _note(backend, "The GPU is unused without the torch extra.", remedy)
    return backend


def _note(backend: Backend, *sentences: str) -> None:
    backend.info = replace(backend.info, notice=" ".join([backend.info.notice, *sentences]).strip())


def _open(
    model: str, machine: Machine, settings: Settings, report: Report, named: Adapter | None = None
) -> Backend:
    def choose(folder: Path) -> tuple[str, Adapter | None]:
        """A download tries this before the weights, so that a refusal or a broken library wastes little."""
        config = read_config(folder)
        if adapter := named or shipped_adapter(settings, model, config):
            check_match(adapter, model, folder)
        library = _library_for(model, config, machine, settings.backend, adapted=adapter is not None)
        _engine_in(library, model)
        return library, adapter

    folder = fetch(model, report, before_weights=choose)
    library, adapter = choose(folder)
    report(Progress(f"Loading {model}"))
    return _start(library, model, machine, folder, adapter)


def _library_for(model: str, config: dict[str, Any], machine: Machine, asked: str, *, adapted: bool) -> str:
    sees, smolvlm = "vision_config" in config, config.get("model_type") == "idefics3"
    if not sees and "ForCausalLM" not in str(config.get("architectures")):
        raise BackendError(f"{model} is not a vision-language model, nor a text model that can chat.")
    if asked == "mlx" and not sees:
        raise BackendError(f"{model} takes text only. Use --backend transformers, or a server.")
    if asked == "onnx" and not smolvlm:
        raise BackendError(f"The onnx backend runs SmolVLM alone, not {model}. Leave out --backend.")
    if asked == "mlx" or (asked == "auto" and machine.mlx and sees and not adapted):
        return "mlx"
    if asked == "onnx" or (asked == "auto" and smolvlm and not machine.gpu_memory):
        return "onnx"
    if not machine.torch:
        needs = model if asked == "auto" else "--backend transformers"
        raise BackendError(f"{needs} needs the torch extra. {GET_TORCH}")
    return "transformers"


def _engine_in(library: str, model: str) -> ModuleType:
    try:
        return importlib.import_module(f"agent.backends.local.{_ENGINES[library]}")
    except Exception as error:
        raise BackendError(f"{model} cannot start on the {library} backend: {_cause(error)}.") from error


def _start(library: str, model: str, machine: Machine, folder: Path, adapter: Adapter | None) -> Backend:
    from agent.backends.local.backend import LocalBackend

    def load() -> Any:
        engines = _engine_in(library, model)
        if library == "mlx":
            return engines.MlxEngine(str(folder), model)
        if library == "onnx":
            return engines.SmolEngine(str(folder), model, adapter)
        return engines.TorchEngine(str(folder), "cuda" if machine.gpu_memory else "cpu", model, adapter)

    try:
        backend = LocalBackend(load)
    except BackendError:
        raise
    except Exception as error:  # a checkpoint can be wrong in any way; no question is involved yet
        raise BackendError(f"{model} could not be loaded: {_cause(error)}.") from error
    if adapter:
        backend.info = replace(backend.info, adapter=adapter.name, taught_tools=adapter.tools)
    return backend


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
