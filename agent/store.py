"""Save a run as one JSON file, and open one that may come from anywhere."""

import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from pydantic import BaseModel, ValidationError

from agent.case import MOST_PAGES, check_pixel_count
from agent.run import FORMAT, Evidence, Flag, Quote, Run, RunPage, Step, Trace
from agent.thread import MAX_QUESTION, MOST_BRANCHES, MOST_TURNS
from tools.errors import InputError
from tools.page.box import Box
from tools.page.pixels import from_data_url, pixels_in
from tools.page.upload import open_file

_WEB_LINK = re.compile(r"https?://[^\s\x00-\x1f]+", re.IGNORECASE)


def save_run(run: Run, path: str | Path) -> None:
    write_atomically(path, run.model_dump_json())


def write_atomically(path: str | Path, text: str) -> None:
    """The file holds either its old content or all of the new, whatever happens meanwhile."""
    path = Path(path)
    partial = path.parent / f".{uuid.uuid4().hex}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("x", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def check_writable(path: Path, *, folder: bool = False) -> None:
    """Find out now, and not after minutes of the model's work, that the result has nowhere to go."""
    try:
        if path.exists() and path.is_dir() != folder:
            raise InputError(f"{path} is a {'file, not a folder' if folder else 'folder, not a file'}.")
        start = path if folder else path.parent
        nearest = next(place for place in (start, *start.absolute().parents) if place.exists())
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def load_run(path: str | Path) -> Run:
    return run_from(read_json(path))


def run_from(data: dict[str, object]) -> Run:
    """Format 2 only adds to format 1, so both are read alike."""
    version = data.get("format")
    if type(version) is int and version > FORMAT:
        raise InputError(
            f"This run was saved by a newer Fourlens (format {version}; this one reads up to {FORMAT}). "
            "Update Fourlens to open it."
        )
    if type(version) is not int or version < 1 or "traces" not in data:
        raise InputError("The file is not a saved Fourlens run.")
    try:
        run = Run.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise _damaged(f"{'.'.join(map(str, first['loc']))[:80]}: {first['msg'].lower()}") from error
    _check(run)
    return run


def read_json(path: str | Path) -> dict[str, object]:
    with open_file(path) as file:
        return parse_json(file.read())


def parse_json(content: bytes) -> dict[str, object]:
    content = content.removeprefix(b"\xef\xbb\xbf").strip()
    if not content.startswith(b"{"):
        raise InputError("The file is not a saved Fourlens run.")
    try:
        data = json.loads(content, object_hook=_without_nulls)
        json.dumps(data, ensure_ascii=False).encode()  # half a surrogate pair could never be shown or saved
    except (ValueError, RecursionError) as error:
        raise _damaged("it is not complete, valid JSON") from error
    return data


def _without_nulls(fields: dict[str, object]) -> dict[str, object]:
    """A null field counts as a missing one, and takes its default."""
    return {name: value for name, value in fields.items() if value is not None}


def _damaged(cause: str) -> InputError:
    return InputError(f"The saved run is damaged ({cause}).")


def _check(run: Run) -> None:
    """Whatever shows a run relies on these, so that it need not doubt its input."""
    _check_limits(run)
    if run.more_pages and not all(page.image for page in [run, *run.more_pages]):
        raise _damaged("one of its pages has no image")
    numbers = [page.page_number for page in (*run.pages, *run.added_since) if page.image]
    if run.added_since and len(set(numbers)) < len(run.pages) + len(run.added_since):
        raise _damaged("a page that was added has no image, or no number of its own")
    for part in _parts(run):
        if isinstance(part, RunPage):
            _check_picture(part)
        if isinstance(part, int | float) and not abs(part) < 1e308:
            raise _damaged("it holds a number that is not finite")
        if isinstance(part, Box) and not all(-1 <= edge <= 2 for edge in part):
            raise _damaged("a box is not on the picture")
    for turn in (*run.earlier, run):
        if turn is not run and turn.earlier or any(one.earlier or one.branches for one in turn.branches):
            raise _damaged("a turn or a branch holds a thread of its own")
        for one in (turn, *turn.branches):
            _check_turn(one, [page.page_number for page in run.pages])


def _check_limits(run: Run) -> None:
    """A file may hold no more than could have been made here."""
    turns = [*run.earlier, run]
    longest = max(len(one.question) for turn in turns for one in (turn, *turn.branches))
    for count, most, what in (
        (1 + len(run.more_pages) + len(run.added_since), MOST_PAGES, "pages"),
        (len(turns), MOST_TURNS, "questions"),
        (max(len(turn.branches) for turn in turns), MOST_BRANCHES, "branches of one question"),
        (longest, MAX_QUESTION, "characters in a question"),
    ):
        if count > most:
            raise _damaged(f"it has more than {most:,} {what}")
    pixels = 0
    for part in _parts(run):
        with suppress(InputError):  # _check_picture names that fault
            pixels += pixels_in(part.image) if isinstance(part, RunPage) and part.image else 0
    check_pixel_count(pixels)


def _check_picture(page: RunPage) -> None:
    if page.image is not None:
        try:
            size = from_data_url(page.image).size
        except InputError as error:
            raise _damaged("its image is not a readable, embedded PNG, JPEG or WebP") from error
        page.image_size = page.image_size or size
    if page.image_size is not None and not all(0 < side < 2**31 for side in page.image_size):
        raise _damaged("its image size is impossible")


def _check_turn(turn: Run, case_numbers: list[int]) -> None:
    numbers = [page.page_number for page in turn.pages]
    if len(set(numbers)) < len(numbers) or not set(numbers) <= set(case_numbers):
        raise _damaged("its pages' numbers do not agree")
    for part in _parts(turn.traces):
        if isinstance(part, Trace):
            _check_trace(part)
        if not isinstance(part, Step | Evidence) or not part.pages:
            continue
        if len(part.pages) != len(part.regions) or not set(part.pages) <= set(numbers):
            raise _damaged("a box is on a page that is not there")


def _check_trace(trace: Trace) -> None:
    if any(step.link and not _WEB_LINK.fullmatch(step.link) for step in trace.steps):
        raise _damaged("a link is not an http or https address")
    for part in _parts([trace.evidence, trace.flags]):
        step = part.step if isinstance(part, Evidence | Flag | Quote) else None
        if step is not None and not 0 <= step < len(trace.steps):
            raise _damaged("it refers to a step that is not there")
    for evidence in trace.evidence:
        if evidence.span and not 0 <= evidence.span[0] <= evidence.span[1] <= len(trace.answer or ""):
            raise _damaged("a number's place lies outside its answer")


def _parts(value: object) -> Iterator[object]:
    """The value and everything inside it."""
    yield value
    if isinstance(value, BaseModel):
        value = vars(value)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _parts(item)
