"""`fourlens teach`: write lessons and train on them for a given time, resuming where it stopped."""

import time
from collections.abc import Callable
from typing import Any

import torch
from transformers import Idefics3ForConditionalGeneration, Idefics3Processor
from transformers.utils import logging

from agent.backends.defaults import this_machine
from agent.backends.local.smol.kernels import fastest_dtype
from evals.local_wiki import LocalWiki
from evals.teaching.course import Course
from evals.teaching.kinds.knowledge import articles
from evals.teaching.pages.shelf import FEWEST_PAGES
from evals.teaching.plan import Plan
from evals.teaching.reader import Reader
from evals.teaching.record import Notebook, Teaching
from evals.teaching.student import Student
from evals.teaching.trainer import PEAK_RATE, Trainer, tune_runtime

_PAGES_A_MINUTE, _MOST_PAGES = 1.5, 96
_SAVE_EVERY = 90  # seconds


def teach(plan: Plan, report: Callable[[Teaching], None]) -> Teaching:
    """The adapter in `plan.out` is usable from the first save on."""
    pages = min(max(round(plan.minutes * _PAGES_A_MINUTE), FEWEST_PAGES), _MOST_PAGES)
    start = plan.start.name if plan.start else ""
    tools = sorted({*(tool.name for tool in plan.tools), *(plan.start.tools if plan.start else ())})
    notebook = Notebook(
        plan.out, Teaching(model=plan.model, seed=plan.seed, start=start, tools=tools, pages=pages)
    )
    record = notebook.record

    tune_runtime()
    logging.disable_progress_bar()
    torch.manual_seed(plan.seed)
    model: Any = Idefics3ForConditionalGeneration.from_pretrained(plan.folder, dtype=fastest_dtype())
    cores = this_machine().cores
    reader = Reader(Idefics3Processor.from_pretrained(plan.folder), model, notebook.pages, cores)
    student = Student(model)
    if plan.start:
        student.take(plan.start.tensors)
    peak = PEAK_RATE * (1 if not plan.start else 1 / 3 if plan.tools else 2 / 3)

    with LocalWiki(articles()) as wiki:
        course = Course(plan.seed, record.pages, notebook.pages, wiki.url, plan.tools)
        trainer = Trainer(student, reader, cores)
        notebook.restore(trainer)
        report(record)
        trainer.warm_up(course.lessons(0))
        saved = time.monotonic()
        while record.seconds < plan.minutes * 60:
            began, number = time.monotonic(), len(record.losses)
            lessons = course.lessons(number)
            losses = trainer.step(lessons, number, record.seconds / (plan.minutes * 60), peak)
            notebook.note(lessons, losses, time.monotonic() - began)
            if time.monotonic() - saved > _SAVE_EVERY:
                notebook.save(trainer)
                saved = time.monotonic()
            report(record)
        notebook.save(trainer)
    return record
