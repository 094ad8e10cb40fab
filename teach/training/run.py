"""Train on a file of drills for a given time, resuming where it stopped.

The rate is steady until the last fifth of the time, and then cools to zero. The cool-down is a branch, kept
in a folder of its own, so that a longer plan can go on from the last steady checkpoint.
"""

import ctypes
import hashlib
import os
import platform
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any

import torch
from transformers import Idefics3ForConditionalGeneration, Idefics3Processor
from transformers.utils import logging

from agent.backends.adapter import CONFIG
from agent.backends.defaults import this_machine
from teach.drills import read_drills
from teach.training.folder import read_checkpoint, write_adapter, write_checkpoint
from teach.training.fused import compile_all
from teach.training.kernels import fastest_dtype
from teach.training.plan import Plan
from teach.training.reader import Reader
from teach.training.record import Teaching
from teach.training.student import Student
from teach.training.trainer import Trainer
from tools.errors import InputError

COOLED = "cooled"  # the folder of the cool-down, inside the plan's
_WARM_UP, _LONGEST_WARM_UP = 20, 0.1  # in steps; and of the time, for a short run on a slow machine
_STEADY = 0.8  # of the time
_SAVE_EVERY, _TICK = 90, 0.5  # seconds
_WORTH_COMPILING = 2  # minutes


def train(plan: Plan, report: Callable[[Teaching], None]) -> Teaching:
    """The adapter in `plan.out` is usable from the first save on.

    SIGINT and SIGTERM save a checkpoint, and then raise KeyboardInterrupt.
    """
    state = _resumed(plan)
    trainer = _trainer(plan, _record(plan, state))
    if state:
        trainer.restore(state)
    report(trainer.record)
    run = Run(plan, trainer, state.get("cooling_from"))
    if not run.is_over:
        trainer.rehearse()
        if plan.minutes >= _WORTH_COMPILING:
            compile_all(trainer.rehearse)
        run.go(report)
    elif run.cooling_from is not None:
        run.save()
    return trainer.record


class Run:
    def __init__(self, plan: Plan, trainer: Trainer, cooling_from: float | None) -> None:
        self.plan, self.trainer, self.record = plan, trainer, trainer.record
        self.cooling_from, self.end = cooling_from, plan.minutes * 60
        self._stop = threading.Event()

    @property
    def is_over(self) -> bool:
        return self.record.seconds >= self.end

    def rate(self) -> float:
        seconds = self.record.seconds
        warmth = min(max((self.record.steps + 1) / _WARM_UP, seconds / self.end / _LONGEST_WARM_UP), 1)
        left = 1.0 if self.cooling_from is None else (self.end - seconds) / (self.end - self.cooling_from)
        return self.plan.rate * warmth * max(left, 0.0)

    def go(self, report: Callable[[Teaching], None]) -> None:
        cores = this_machine().cores
        with _caught("SIGINT", "SIGTERM") as stops, ThreadPoolExecutor(cores) as pool:
            workers = [pool.submit(self._work) for _ in range(cores)]
            try:
                saved = self.record.seconds
                for _ in self._ticks():
                    if wait(workers, _TICK, FIRST_EXCEPTION).done or stops or self.is_over:
                        break
                    self._cool_when_due()
                    if self.record.seconds - saved > _SAVE_EVERY:
                        self.save()
                        saved = self.record.seconds
                    report(self.record)
            finally:
                self._stop.set()
            if not stops:  # whoever sent a signal may not wait for the drills in hand
                wait(workers)
            self.save()
        for worker in workers:
            worker.result()
        if stops:
            raise KeyboardInterrupt

    def save(self) -> None:
        """The checkpoint goes first: everything else can be written again from it."""
        is_steady = self.cooling_from is None
        folder = self.plan.out if is_steady else self.plan.out / COOLED
        with self.trainer.lock:
            record = self.record.model_copy(deep=True)
            place = {"record": record.model_dump(), "cooling_from": self.cooling_from, "end": self.end}
            write_checkpoint(folder, self.trainer.state() | place)
            weights = (self.trainer.average if is_steady else self.trainer.weights).clone()
        write_adapter(folder, self.trainer.student.named(weights), record)
        if self.is_over and not is_steady:
            write_adapter(self.plan.out, self.trainer.student.named(weights), record)

    def _work(self) -> None:
        while not self._stop.is_set():
            self.trainer.learn_next(self.rate)

    def _cool_when_due(self) -> None:
        if self.plan.cool and self.cooling_from is None and self.record.seconds >= _STEADY * self.end:
            self.save()
            self.cooling_from = self.record.seconds

    def _ticks(self) -> Iterator[None]:
        """Adds the time between one tick and the next to the record, unless the process was paused in it."""
        with _caught("SIGCONT") as pauses:
            while True:
                wall, processor = time.monotonic(), time.process_time()
                yield
                passed = time.monotonic() - wall
                self.record.seconds += 0 if pauses else passed
                self.record.processor_seconds += time.process_time() - processor
                pauses.clear()


@contextmanager
def _caught(*names: str) -> Iterator[list[int]]:
    """A list of those signals as they arrive. Only the main thread can have them."""
    arrived: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in names if is_main and hasattr(signal, name)]
    before = {number: signal.signal(number, lambda caught, _: arrived.append(caught)) for number in numbers}
    try:
        yield arrived
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _resumed(plan: Plan) -> dict[str, Any]:
    """The cool-down, if it was begun for this very plan, or else the steady state."""
    cooled, steady = read_checkpoint(plan.out / COOLED), read_checkpoint(plan.out)
    if not steady and (plan.out / CONFIG).exists() or steady and "average" not in steady:
        raise InputError(
            f"{plan.out} holds an adapter with no checkpoint to resume from. Name another --out."
        )
    is_latest = cooled and steady and cooled["cooling_from"] == steady["record"]["seconds"]
    return cooled if is_latest and plan.cool and cooled["end"] == plan.minutes * 60 else steady


def _record(plan: Plan, state: dict[str, Any]) -> Teaching:
    start = plan.start.name if plan.start else ""
    tools = sorted({*(tool.name for tool in plan.tools), *(plan.start.tools if plan.start else ())})
    wanted = Teaching(model=plan.model, seed=plan.seed, start=start, tools=tools)
    record = Teaching.model_validate(state["record"]) if state else wanted
    for name in ("model", "seed", "start", "tools"):
        if (begun := getattr(record, name)) != getattr(wanted, name):
            raise InputError(f"{plan.out} was begun with another {name} ({begun!r}). Name another --out.")
    return record


def _trainer(plan: Plan, record: Teaching) -> Trainer:
    if not (drills := [*read_drills(plan.drills)]):
        raise InputError(f"{plan.drills} holds no drills.")
    if (digest := hashlib.sha256(plan.drills.read_bytes()).hexdigest()[:12]) != record.drills_digest:
        record.drills_digest, record.drills_taken = digest, 0
    try:
        (features := plan.out / "features").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{plan.out} cannot be written: {error.strerror}.") from error
    _tune_runtime()
    logging.disable_progress_bar()
    torch.manual_seed(plan.seed + record.steps)
    model: Any = Idefics3ForConditionalGeneration.from_pretrained(plan.folder, dtype=fastest_dtype())
    reader = Reader(Idefics3Processor.from_pretrained(plan.folder), model, plan.drills.parent, features)
    return Trainer(Student(model), reader, drills, record, plan.start.tensors if plan.start else None)


def _tune_runtime() -> None:
    """One thread to each pass is faster than all threads on one, and bears a busy machine better."""
    torch.set_num_threads(1)
    # Drills come in many lengths, and each shape's kernel is worth keeping.
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "16384")
    if platform.libc_ver()[0] == "glibc":  # it would hand large tensors back, and pay for their pages again
        # The thresholds of trimming and of mapping; and one arena, as a thread's own is always trimmed.
        for option, value in ((-1, 2**31 - 1), (-3, 2**30), (-8, 1)):
            ctypes.CDLL("libc.so.6").mallopt(option, value)
