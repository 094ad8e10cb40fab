"""A folder that teaching fills: an adapter, its record, and a checkpoint to resume from."""

import json
import pickle
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save
from torch import Tensor

from agent.backends.adapter import CONFIG, TEACHING, WEIGHTS
from agent.store import write_atomically
from teach.training.linear import RANK
from teach.training.record import Teaching, plot_losses
from tools.errors import InputError

CHECKPOINT = "checkpoint.pt"


def read_checkpoint(folder: Path) -> dict[str, Any]:
    """Empty if there is none."""
    path = folder / CHECKPOINT
    try:
        return torch.load(path) if path.exists() else {}
    except (OSError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
        raise InputError(f"{path} is damaged. Name another --out to start again.") from error


def write_checkpoint(folder: Path, state: dict[str, Any]) -> None:
    folder.mkdir(exist_ok=True)
    partial = folder / "checkpoint.partial"
    torch.save(state, partial)
    partial.replace(folder / CHECKPOINT)


def write_adapter(folder: Path, weights: dict[str, Tensor], record: Teaching) -> None:
    partial = folder / "adapter.partial"
    partial.write_bytes(save({name: weight.bfloat16() for name, weight in weights.items()}, {"format": "pt"}))
    partial.replace(folder / WEIGHTS)
    layers = "|".join(dict.fromkeys(name.split(".")[5] for name in weights))
    config = {
        "peft_type": "LORA",
        "base_model_name_or_path": record.model,
        "r": RANK,
        "lora_alpha": RANK,
        # The pattern keeps peft away from the image encoder, whose layers have the same names.
        "target_modules": rf"model\.text_model\.layers\.({layers})\.(self_attn|mlp)\.\w+_proj",
    }
    write_atomically(folder / CONFIG, json.dumps(config, indent=1))
    write_atomically(folder / TEACHING, record.model_dump_json())
    plot_losses(record, folder / "loss.png")
