"""The endpoints offered to programs: /compare, /check, and /ask and /branch for a whole case."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.utils import get_upload_folder

from agent import pasted
from agent.case import Case
from agent.events import fold
from agent.run import Run
from agent.store import parse_json, run_from
from agent.thread import turns_before_next
from tools.errors import InputError
from tools.page.upload import open_picture
from ui.server.performing import Edit
from ui.server.service import Busy, Job, Service, Waiting

API_NAME = "compare"
PROGRESS_EVERY = 0.5  # seconds; Gradio only notices that a caller has gone between two outputs


def add_api(service: Service) -> None:
    """Call this inside a `gr.Blocks` context."""

    def compare(image: gr.FileData | None, question: str) -> Iterator[dict]:
        """Answer a question four ways. Reports progress, then ends with the Run as JSON."""
        with _plain_refusals():
            picture = None if image is None else open_picture(_upload(image))
            yield from _outputs(service, Job(_text(question, "question"), picture))

    def ask(
        question: str, files: list[gr.FileData] | None = None, pages: str = "all", after: dict | None = None
    ) -> Iterator[dict]:
        """As /compare, about those pages of several files, or following on from an earlier Run."""
        with _plain_refusals():
            before = None if after is None else _run(after, service)
            case = _with_files(Case.of(before) if before else Case(), files, pages)
            if before:
                turns_before_next(before)  # refuse before it waits for the model
            yield from _outputs(service, Job(_text(question, "question"), case, after=before))

    def branch(
        run: dict, paradigm: str, step: int, thought: str | None = None, observation: str | None = None
    ) -> Iterator[dict]:
        """Edit one step of a Run's latest turn, and run on. Ends with a Run that holds the new trace."""
        with _plain_refusals():
            if type(step) is not int:
                raise InputError("The step must be a whole number.")
            if (thought is None) == (observation is None):
                raise InputError("Give either a thought or an observation, and leave the other null.")
            _text(observation if thought is None else thought, "thought or observation")
            edit = Edit(_run(run, service), _text(paradigm, "paradigm"), step, thought, observation)
            yield from _outputs(service, Job(edit.run.question, Case.of(edit.run), [paradigm], edit=edit))

    def check(question: str, answer: str, files: list[gr.FileData] | None = None, pages: str = "all") -> dict:
        """Check an answer from elsewhere, with no model. Returns a Run whose one trace is "pasted"."""
        with _plain_refusals():
            case = _with_files(Case(), files, pages)
            texts = _text(question, "question"), _text(answer, "answer")
            return pasted.check(*texts, case, aliases=service.settings.aliases).model_dump(mode="json")

    gr.api(compare, api_name=API_NAME, concurrency_limit=None)
    gr.api(ask, api_name="ask", concurrency_limit=None)
    gr.api(branch, api_name="branch", concurrency_limit=None)
    gr.api(check, api_name="check")


@contextmanager
def _plain_refusals() -> Iterator[None]:
    try:
        yield
    except (InputError, Busy) as refusal:
        raise gr.Error(str(refusal), print_exception=False) from None


def _text(given: object, name: str) -> str:
    if not isinstance(given, str):
        raise InputError(f"The {name} must be text.")
    return given


def _with_files(case: Case, files: object, pages: object) -> Case:
    if not isinstance(files, list | None):
        raise InputError("The files must be a list of uploads, or null.")
    return case.opening([_upload(file) for file in files or ()], _text(pages, "choice of pages"))


def _run(given: object, service: Service) -> Run:
    """It is trusted no more than a file would be."""
    if not isinstance(given, dict):
        raise InputError("The run must be the JSON object that an earlier call ended with.")
    content = json.dumps(given, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
    if len(content) > (most := service.sharing.max_upload_mb) * 2**20:
        raise InputError(f"The run is too large ({len(content) / 2**20:.1f} MB); the limit is {most} MB.")
    return run_from(parse_json(content))


def _outputs(service: Service, job: Job) -> Iterator[dict[str, Any]]:
    run: Run | None = None
    reported = 0.0
    with closing(service.run(job, threading.Event())) as events:
        for event in events:
            if not isinstance(event, Waiting):
                run = fold(run, event)
            if time.monotonic() - reported >= PROGRESS_EVERY:
                reported = time.monotonic()
                if isinstance(event, Waiting):
                    yield {"status": "waiting", "place": event.place}
                else:
                    yield {"status": "running", "place": 0}
    if run is not None:
        yield run.model_dump(mode="json")


def _upload(file: object) -> Path:
    path = file.get("path") if isinstance(file, dict) else None
    if not isinstance(path, str) or not _is_upload(path):
        raise InputError(
            "The image must be null or a file that you uploaded, not a server path or a URL. "
            "With gradio_client, pass handle_file('chart.png')."
        )
    if not Path(path).is_file():
        raise InputError("That upload has been deleted. Please send the file again.")
    return Path(path)


def _is_upload(path: str) -> bool:
    try:
        return Path(path).resolve().is_relative_to(Path(get_upload_folder()).resolve())
    except (OSError, ValueError):
        return False
