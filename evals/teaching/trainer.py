"""One step of training: six questions, each in all four paradigms."""

import ctypes
import os
import platform
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

from evals.teaching.lessons import Lesson
from evals.teaching.packing import Tree, learn, size_of
from evals.teaching.reader import Reader
from evals.teaching.student import Student

PARADIGMS = ("direct", "cot", "act", "react")
PEAK_RATE = 1.5e-3
_WARM_UP, _LONGEST_WARM_UP = 12, 0.1  # in steps; and of the time, for a short run on a slow machine
_STEADY = 0.45  # of the time; from there the rate falls to zero


class Trainer:
    def __init__(self, student: Student, reader: Reader, cores: int) -> None:
        self.student, self.reader, self.cores = student, reader, cores
        self._workers = ThreadPoolExecutor(cores)
        self.optimiser = torch.optim.AdamW(
            student.parameters(), betas=(0.9, 0.98), weight_decay=0.01, fused=True
        )
        self.recent = dict.fromkeys(PARADIGMS, 30.0)  # each paradigm's running loss for one lesson

    def warm_up(self, lessons: Sequence[Lesson]) -> None:
        """The int8 products take their measure from the first pass, so that one must run alone."""
        scripts = [script for share in self._shares(lessons) for tree in share for script in tree.scripts]
        self._learn([Tree([[script for script in scripts if script.paradigm == "react"]])])
        self.optimiser.zero_grad()

    def step(
        self, lessons: Sequence[Lesson], number: int, done: float, peak: float = PEAK_RATE
    ) -> dict[str, float]:
        """`done` is the share of the time that is spent. Returns each paradigm's loss for one lesson."""
        total = sum(self._workers.map(self._learn, self._shares(lessons)), Counter[str]())
        warmth = min(max((number + 1) / _WARM_UP, done / _LONGEST_WARM_UP), 1)
        rate = peak * warmth * min((1 - done) / (1 - _STEADY), 1)
        self.optimiser.param_groups[0]["lr"] = max(rate, 0.0)
        torch.nn.utils.clip_grad_norm_(self.student.parameters(), 1.0, error_if_nonfinite=True)
        self.optimiser.step()
        self.optimiser.zero_grad()
        mean = {name: total[name] / len(lessons) for name in PARADIGMS}
        self.recent = {name: 0.9 * self.recent[name] + 0.1 * mean[name] for name in PARADIGMS}
        return mean

    def _weights(self) -> dict[str, float]:
        """A gradient grows about as the root of its loss. Divided by that, all four pull alike."""
        return {name: max(loss, 0.1) ** -0.5 for name, loss in self.recent.items()}

    def _shares(self, lessons: Sequence[Lesson]) -> list[list[Tree]]:
        """Equal work for each core. The conversations that see the image stay together, to share it."""
        document = next((lesson.document for lesson in lessons if lesson.document), None)
        picture = self.reader.pictures(document.images) if document else None
        seeing, acting, whole = Tree([], picture), [], []
        for lesson in lessons:
            scripts = [self.reader.script(*conversation, picture) for conversation in lesson.conversations()]
            if lesson.document:
                seeing.groups.append(scripts[:2])
                acting.append(scripts[2:])
            else:
                whole.append(Tree([scripts]))
        seeing.groups = [sum(seeing.groups[at : at + 2], []) for at in range(0, len(seeing.groups), 2)]
        shares = [[Tree([])] for _ in range(self.cores)]  # each one's first tree gathers acting lessons

        def idlest() -> list[Tree]:
            return min(shares, key=lambda share: sum(tree.size for tree in share))

        for tree in (seeing, *whole):
            idlest().append(tree)
        for group in sorted(acting, key=size_of, reverse=True):
            idlest()[0].groups.append(group)
        return [[tree for tree in share if tree.groups] for share in shares]

    def _learn(self, share: list[Tree]) -> Counter[str]:
        return sum((learn(self.student, tree, self._weights()) for tree in share), Counter())


def tune_runtime() -> None:
    """One thread to each pass is faster than all threads on one, and bears a busy machine better."""
    torch.set_num_threads(1)
    # Lessons come in many lengths, and each shape's kernel is worth keeping.
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "16384")
    if platform.libc_ver()[0] == "glibc":  # it would hand large tensors back, and pay for their pages again
        for threshold in (-1, -3):  # of trimming and of mapping
            ctypes.CDLL("libc.so.6").mallopt(threshold, 2**30)
