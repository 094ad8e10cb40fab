"""Save a run as one JSON file, and open one that may come from anywhere."""

import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from agent.run import FORMAT, Evidence, Flag, Run, Trace
from tools.errors import InputError
from tools.page.box import Box
from tools.page.pixels import from_data_url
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


def load_run(path: str | Path) -> Run:
    data = _read_json(Path(path))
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


def _read_json(path: Path) -> dict[str, object]:
    with open_file(path) as file:
        content = file.read().removeprefix(b"\xef\xbb\xbf").strip()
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
    if run.image is not None:
        try:
            size = from_data_url(run.image).size
        except InputError as error:
            raise _damaged("its image is not a readable, embedded PNG, JPEG or WebP") from error
        run.image_size = run.image_size or size
    if run.image_size is not None and not all(0 < side < 2**31 for side in run.image_size):
        raise _damaged("its image size is impossible")
    for part in _parts(run):
        if isinstance(part, int | float) and not abs(part) < 1e308:
            raise _damaged("it holds a number that is not finite")
        if isinstance(part, Box) and not all(-1 <= edge <= 2 for edge in part):
            raise _damaged("a box is not on the picture")
    for trace in run.traces.values():
        _check_trace(trace)


def _check_trace(trace: Trace) -> None:
    if any(step.link and not _WEB_LINK.fullmatch(step.link) for step in trace.steps):
        raise _damaged("a link is not an http or https address")
    for part in _parts([trace.evidence, trace.flags]):
        step = part.step if isinstance(part, Evidence | Flag) else None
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
