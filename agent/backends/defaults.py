"""Which model a machine gets when none is named."""

import importlib.util
import os
import platform
import shutil
from dataclasses import dataclass
from pathlib import Path

from tools.machine import usable_cores, usable_memory

LAST_RESORT = "HuggingFaceTB/SmolVLM-500M-Instruct"
GIB = 2**30
GET_TORCH = "In the Fourlens folder, run: pip install '.[torch]'"

WORK_BYTES = 2 * GIB  # kept free on a Mac's GPU, for the state in use and one pass's own tensors

# (least memory in GiB, model), best first. A machine reports a little less than its nominal size.
# For a Mac it is the GPU's working set, which must hold the weights, the work, and a saved state.
_MAC = (
    (20.5, "mlx-community/gemma-4-31b-it-4bit"),
    (9, "mlx-community/Qwen3.5-9B-4bit"),
    (6, "mlx-community/Qwen3.5-4B-4bit"),
    (0, "mlx-community/Qwen3.5-2B-4bit"),
)
_CUDA = ((22, "Qwen/Qwen3.5-9B"), (11, "Qwen/Qwen3.5-4B"), (7, "Qwen/Qwen3.5-2B"))
_LARGE_CPU = ((15, "Qwen/Qwen3.5-2B"),)


@dataclass(frozen=True)
class Machine:
    cores: int
    memory: float  # GiB
    mlx: bool = False  # Apple silicon, with mlx-vlm installed
    gpu_memory: float = 0.0  # GiB on the first CUDA device
    working_set: float = 0.0  # GiB that a Mac's GPU may use, as MLX reports it
    torch: bool = True  # the extra is installed


def on_zero_gpu() -> bool:
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")


def has_torch() -> bool:
    return all(map(importlib.util.find_spec, ("torch", "torchvision", "transformers", "accelerate")))


def has_gpu_driver() -> bool:
    """Known without torch, whose import alone takes seconds and half a gigabyte."""
    devices = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA's, AMD's, and WSL's
    return bool(shutil.which("nvidia-smi")) or any(Path(device).exists() for device in devices)


def this_machine() -> Machine:
    apple = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    memory = usable_memory() / GIB
    mlx = apple and importlib.util.find_spec("mlx_vlm") is not None
    gpu_memory = 0.0 if apple else _gpu_memory()
    return Machine(usable_cores(), memory, mlx, gpu_memory, _working_set() if mlx else 0.0, has_torch())


def _working_set() -> float:
    try:
        import mlx.core as mx

        return int(mx.device_info()["max_recommended_working_set_size"]) / GIB
    except (ImportError, KeyError, RuntimeError):  # loading a model will name the fault
        return 0.0


def room_for_states(memory: int, working_set: int, weights: int) -> int:
    """Bytes for saved states in MLX. Past its working set, a Mac's GPU pages and slows to a crawl."""
    return max(0, min(memory // 10, working_set - weights - WORK_BYTES))


def _gpu_memory() -> float:
    if on_zero_gpu():
        return 48.0 * has_torch()  # the device is attached only inside a call, so it cannot be asked
    if not (has_gpu_driver() and has_torch()):
        return 0.0
    import torch

    return torch.cuda.get_device_properties(0).total_memory / GIB if torch.cuda.is_available() else 0.0


def default_models(machine: Machine, asked: str = "auto") -> list[str]:
    """Those to try, best first. The last is always SmolVLM."""
    table: tuple[tuple[float, str], ...] = ()
    memory = machine.memory
    if machine.mlx and asked in ("auto", "mlx"):
        table, memory = _MAC, machine.working_set or machine.memory * 2 / 3
    elif machine.torch and asked in ("auto", "transformers"):
        table = _CUDA if machine.gpu_memory else _LARGE_CPU if machine.cores > 4 else ()
        memory = machine.gpu_memory or memory
    return [*(model for least, model in table if memory >= least), LAST_RESORT]
