"""The one endpoint offered to programs: /compare."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.utils import get_upload_folder
from PIL.Image import Image

from agent.events import fold
from agent.run import Run
from tools.errors import InputError
from tools.page.upload import open_picture
from ui.server.service import Busy, Job, Service, Waiting

API_NAME = "compare"
PROGRESS_EVERY = 0.5  # seconds; Gradio only notices that a caller has gone between two outputs


def add_api(service: Service) -> None:
    """Call this inside a `gr.Blocks` context."""

    def compare(image: gr.FileData | None, question: str) -> Iterator[dict]:
        """Answer a question four ways. Reports progress, then ends with the Run as JSON."""
        try:
            if not isinstance(question, str):
                raise InputError("The question must be text.")
            yield from _outputs(service, Job(question, _uploaded_picture(image)))
        except (InputError, Busy) as refusal:
            raise gr.Error(str(refusal), print_exception=False) from None

    gr.api(compare, api_name=API_NAME, concurrency_limit=None)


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


def _uploaded_picture(file: object) -> Image | None:
    if file is None:
        return None
    path = file.get("path") if isinstance(file, dict) else None
    if not isinstance(path, str) or not _is_upload(path):
        raise InputError(
            "The image must be null or a file that you uploaded, not a server path or a URL. "
            "With gradio_client, pass handle_file('chart.png')."
        )
    if not Path(path).is_file():
        raise InputError("That upload has been deleted. Please send the file again.")
    return open_picture(Path(path))


def _is_upload(path: str) -> bool:
    try:
        return Path(path).resolve().is_relative_to(Path(get_upload_folder()).resolve())
    except (OSError, ValueError):
        return False
