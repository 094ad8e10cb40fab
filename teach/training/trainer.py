"""Workers take drills in turn, and whichever brings in the last gradient of a batch takes the step.

None waits for another. A gradient may so be one step old, which is little beside Adam's own momentum.
"""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import torch

from teach.drills import Drill
from teach.training.packing import Pack
from teach.training.reader import Reader
from teach.training.record import Teaching
from teach.training.student import Student

_BATCH = 8  # conversations, at least
_AVERAGED_OVER = 100  # steps; a tenth of them all, until there are so many
_RECENT = 100  # conversations of a paradigm, for its running loss


class Trainer:
    def __init__(
        self, student: Student, reader: Reader, drills: Sequence[Drill], record: Teaching, start: Any = None
    ) -> None:
        """`start` holds the tensors of an adapter to go on from."""
        self.student, self.reader, self.drills, self.record = student, reader, drills, record
        self.weights = student.first_weights(start)
        self.weights.grad, self.average = torch.zeros_like(self.weights), self.weights.clone()
        self.optimiser = torch.optim.AdamW([self.weights], betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        self.recent: dict[str, float] = {}  # each paradigm's running loss for one conversation
        self.lock = threading.RLock()  # over all of the above
        self._factors, self._gathered = student.factors(self.weights), 0

    def rehearse(self) -> None:
        """A pass that teaches nothing. The int8 products take their measure from it, so it runs alone."""
        drill = max(self.drills[:20], key=lambda one: (not one.pictures, len(one.conversations)))
        scripts, features = self.reader.read(drill)
        self.student.learn(Pack(scripts), features, self._factors, [1.0] * len(scripts), thorough=True)

    def learn_next(self, rate: Callable[[], float]) -> None:
        with self.lock:
            drill = self.drills[self.record.drills_taken % len(self.drills)]
            self.record.drills_taken += 1
        scripts, features = self.reader.read(drill)
        pack, paradigms = Pack(scripts), [script.paradigm for script in scripts]
        # A gradient grows about as the root of its loss. Divided by that, all paradigms pull alike.
        pulls = [max(self.recent.get(name, 10.0), 0.1) ** -0.5 for name in paradigms]
        losses, gradient = self.student.learn(pack, features, self._factors, pulls)
        with self.lock:
            self.weights.grad += gradient
            self.record.tokens += len(pack.tokens)
            for name, loss in zip(paradigms, losses, strict=True):
                self.record.note(name, loss)
                before, count = self.recent.get(name, 0.0), min(self.record.paradigms[name], _RECENT)
                self.recent[name] = before + (loss - before) / count
            self._gathered += len(scripts)
            if self._gathered >= _BATCH:
                self._step(rate())

    def _step(self, rate: float) -> None:
        self.optimiser.param_groups[0]["lr"] = rate
        torch.nn.utils.clip_grad_norm_(self.weights, 1.0, error_if_nonfinite=True)
        self.optimiser.step()
        self.optimiser.zero_grad(set_to_none=False)
        self.record.steps += 1
        self.average.lerp_(self.weights, 1 / min(1 + self.record.steps / 10, _AVERAGED_OVER))
        self._factors, self._gathered = self.student.factors(self.weights), 0

    def state(self) -> dict[str, Any]:
        """Hold the lock for as long as this is in use."""
        tensors = {"weights": self.weights, "average": self.average, "optimiser": self.optimiser.state_dict()}
        return tensors | {"recent": self.recent}

    def restore(self, state: dict[str, Any]) -> None:
        self.weights.copy_(state["weights"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.average, self.recent = state["average"], state["recent"]
        self._factors = self.student.factors(self.weights)
