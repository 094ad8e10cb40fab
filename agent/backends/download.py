"""Find a model's files on this machine, or fetch them from the Hugging Face Hub."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agent.backends.protocol import BackendError

# Only files at the top of a repository are fetched, so its onnx/ and other exports stay behind.
_NEEDED = (".json", ".jinja", ".txt", ".model", ".safetensors")


@dataclass(frozen=True)
class Progress:
    message: str
    done_bytes: int = 0
    total_bytes: int = 0  # 0 when nothing is being downloaded


def fetch(
    model: str,
    on_progress: Callable[[Progress], None] = lambda _: None,
    before_weights: Callable[[Path], object] = lambda _: None,
) -> Path:
    """The folder that holds the model. A complete copy on disk costs no network request.

    A download shows `before_weights` the folder once it has its config.json, so a refusal wastes little.
    """
    folder = Path(model).expanduser()
    if folder.is_dir():
        if not (folder / "config.json").is_file():
            raise BackendError(f"{model} is not a model folder: it has no config.json.")
        return folder
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        cached = try_to_load_from_cache(model, "config.json")
        if isinstance(cached, str) and _is_complete(Path(cached).parent):
            return Path(cached).parent
        return _download(model, on_progress, before_weights)
    except BackendError:
        raise
    except HFValidationError as error:
        raise BackendError(f"{model} is neither a folder nor a model id of the form owner/name.") from error
    except Exception as error:  # the hub's client raises its own, its HTTP library's and the system's
        raise BackendError(f"{model} could not be downloaded: {_reason(error)}.") from error


def read_config(folder: Path) -> dict[str, Any]:
    try:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise BackendError("The model's config.json cannot be read as JSON.") from error
    if not isinstance(config, dict):
        raise BackendError("The model's config.json is not a JSON object.")
    return config


def read_headers(folder: Path) -> dict[str, tuple[Path, tuple[int, ...]]]:
    """The file and the shape of each weight, without reading any."""
    from safetensors import safe_open

    headers = {}
    for file in folder.glob("*.safetensors"):
        with safe_open(file, "numpy") as weights:
            for name in list(weights.keys()):
                headers[name] = file, tuple(weights.get_slice(name).get_shape())
    return headers


def _is_complete(folder: Path) -> bool:
    sees = b"vision_config" in (folder / "config.json").read_bytes()
    if not any(folder.glob("tokenizer*")) or (sees and not any(folder.glob("*processor_config.json"))):
        return False
    shards = [path.stem for path in folder.glob("*-of-*.safetensors") if path.exists()]
    if shards:
        count = shards[0].rpartition("-of-")[2]
        return count.isdigit() and len(shards) >= int(count)
    return any(path.exists() for path in folder.glob("*.safetensors"))


def _download(
    model: str, on_progress: Callable[[Progress], None], before_weights: Callable[[Path], object]
) -> Path:
    from huggingface_hub import HfApi, RepoFile, constants, hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    on_progress(Progress(f"Looking up {model}"))
    hub = HfApi()
    hub.model_info(model, timeout=15)  # the listing has no timeout, so first see that the Hub answers
    files = [entry for entry in hub.list_repo_tree(model) if isinstance(entry, RepoFile)]
    sizes = {file.path: file.size for file in files if file.path.endswith(_NEEDED)}
    if "config.json" not in sizes or not any(name.endswith(".safetensors") for name in sizes):
        raise BackendError(f"{model} has no safetensors weights. Run a GGUF model through --backend server.")
    total, done = sum(sizes.values()), 0
    missing = sum(size for name, size in sizes.items() if not try_to_load_from_cache(model, name))
    _require_space(model, missing, Path(constants.HF_HUB_CACHE))
    message = f"Downloading {model} ({total / 1e9:.1f} GB)"

    class Bar(tqdm):
        """Reports the bytes of one file in place of drawing them."""

        def __init__(self, *_: Any, initial: int = 0, **__: Any) -> None:
            super().__init__(disable=True)
            self.received = initial

        def update(self, n: float | None = 1) -> None:
            self.received += int(n or 0)
            on_progress(Progress(message, min(total, done + self.received), total))

    # Weights come last, so that their presence shows a download to be complete.
    for name in sorted(sizes, key=lambda name: (name.endswith(".safetensors"), name)):
        on_progress(Progress(message, done, total))
        path = hf_hub_download(model, name, tqdm_class=Bar)
        done += sizes[name]
        if name == "config.json":
            before_weights(Path(path).parent)
    on_progress(Progress(message, total, total))
    return Path(path).parent


def _require_space(model: str, needed: int, cache: Path) -> None:
    free = shutil.disk_usage(next(path for path in (cache, *cache.parents) if path.exists())).free
    if needed > free:
        raise BackendError(f"{model} needs {needed / 1e9:.1f} GB of disk, and {free / 1e9:.1f} GB is free.")


def _reason(error: Exception) -> str:
    from huggingface_hub.errors import GatedRepoError, OfflineModeIsEnabled

    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, GatedRepoError):
        return "it is gated; accept its licence on the Hub and set HF_TOKEN"
    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set and there is no complete copy on this machine"
    if status in (401, 403, 404):
        return f"the Hub has no such model, or refuses it (HTTP {status})"
    if status:
        return f"the Hub answered HTTP {status}"
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return error.strerror.lower()
    return "the Hub cannot be reached"
