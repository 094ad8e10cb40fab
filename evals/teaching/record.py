"""The folder that teaching fills: the adapter, its lessons, its losses, and a checkpoint to resume from."""

import json
import pickle
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from pydantic import BaseModel
from safetensors.torch import save

from agent.store import write_atomically
from evals.teaching.lessons import Lesson
from evals.teaching.linear import RANK
from evals.teaching.trainer import PARADIGMS, Trainer
from tools.errors import InputError

_SMOOTHED_OVER = 20  # steps


class Teaching(BaseModel):
    """teaching.json"""

    model: str
    seed: int
    start: str = ""  # the adapter that it went on from
    tools: list[str] = []  # of one's own
    pages: int = 0
    questions: int = 0  # each taught in all four paradigms
    seconds: float = 0.0
    losses: list[dict[str, float]] = []  # for each step, by paradigm


class Notebook:
    def __init__(self, folder: Path, wanted: Teaching) -> None:
        self.folder, self.pages, self.record = folder, folder / "pages", wanted
        self._checkpoint, self._lessons = folder / "checkpoint.pt", folder / "lessons.jsonl"
        self._state = self._read_checkpoint()
        if self._state:
            self.record = Teaching.model_validate(self._state["record"])
        elif (folder / "adapter_config.json").exists():
            raise InputError(
                f"{folder} holds an adapter with no checkpoint to resume from. Name another --out."
            )
        for name in ("model", "seed", "start", "tools"):
            if (begun := getattr(self.record, name)) != getattr(wanted, name):
                raise InputError(f"{folder} was begun with another {name} ({begun!r}). Name another --out.")
        try:
            self.pages.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder} cannot be written: {error.strerror}.") from error
        written = self._lessons.read_text(encoding="utf-8").split("\n") if self._state else []
        self._lines = written[: self.record.questions]

    def restore(self, trainer: Trainer) -> None:
        if self._state:
            trainer.student.load_state_dict(self._state["weights"])
            trainer.optimiser.load_state_dict(self._state["optimiser"])
            trainer.recent = self._state["recent"]

    def note(self, lessons: Sequence[Lesson], losses: dict[str, float], seconds: float) -> None:
        self.record.losses.append({name: round(loss, 2) for name, loss in losses.items()})
        self.record.questions += len(lessons)
        self.record.seconds += seconds
        for lesson in lessons:
            turns = {
                name: [message.text for message in messages] for name, messages, _ in lesson.conversations()
            }
            self._lines.append(json.dumps({"kind": lesson.kind, **turns}, ensure_ascii=False))

    def save(self, trainer: Trainer) -> None:
        """The checkpoint goes first: everything else can be written again from it."""
        write_atomically(self._lessons, "\n".join(self._lines) + "\n")
        state = {"weights": trainer.student.state_dict(), "optimiser": trainer.optimiser.state_dict()}
        partial = self._checkpoint.with_suffix(".partial")
        torch.save(state | {"recent": trainer.recent, "record": self.record.model_dump()}, partial)
        partial.replace(self._checkpoint)

        weights = {name: weight.detach().bfloat16() for name, weight in trainer.student.adapter()}
        partial.write_bytes(save(weights, {"format": "pt"}))
        partial.replace(self.folder / "adapter_model.safetensors")
        write_atomically(
            self.folder / "adapter_config.json", json.dumps(self._config(list(weights)), indent=1)
        )
        write_atomically(self.folder / "teaching.json", self.record.model_dump_json())
        self._plot()

    def _read_checkpoint(self) -> dict[str, Any]:
        try:
            return torch.load(self._checkpoint) if self._checkpoint.exists() else {}
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
            raise InputError(f"{self._checkpoint} is damaged. Name another --out to start again.") from error

    def _config(self, names: list[str]) -> dict[str, object]:
        """The pattern keeps peft away from the image encoder, whose layers have the same names."""
        layers = "|".join(dict.fromkeys(name.split(".")[5] for name in names))
        return {
            "peft_type": "LORA",
            "base_model_name_or_path": self.record.model,
            "r": RANK,
            "lora_alpha": RANK,
            "target_modules": rf"model\.text_model\.layers\.({layers})\.(self_attn|mlp)\.\w+_proj",
        }

    def _plot(self) -> None:
        from matplotlib.figure import Figure

        figure, losses = Figure(figsize=(7, 4), layout="constrained"), self.record.losses
        axes = figure.subplots()
        for name in PARADIGMS:
            windows = (losses[max(0, end - _SMOOTHED_OVER) : end] for end in range(1, len(losses) + 1))
            axes.plot([fmean(step[name] for step in window) for window in windows], label=name)
        axes.set(
            xlabel="step", ylabel=f"loss of one lesson, mean of {_SMOOTHED_OVER} steps (nats)", yscale="log"
        )
        axes.legend()
        figure.savefig(self.folder / "loss.png", dpi=110)
