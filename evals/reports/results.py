"""The measured results that ship with Fourlens, for the page's Results tab and for the docs."""

import re
from pathlib import Path

from pydantic import BaseModel, ValidationError

from agent.store import write_atomically
from evals.reports.report import render, table_markdown
from evals.reports.summary import Summary
from tools.errors import InputError

FOLDER = Path(__file__).parent / "published"
NAME = re.compile(r"\w[\w-]*")  # of a result; it becomes a file name


class Published(BaseModel):
    title: str
    note: str
    place: int = 0  # lower comes first
    summary: Summary


def publish(
    summary_dir: Path | str, name: str, title: str, note: str = "", *, place: int = 0, folder: Path = FOLDER
) -> Path:
    """Copy an evaluation's figures, without its questions, answers or pictures."""
    source = Path(summary_dir) / "summary.json"
    try:
        summary = Summary.model_validate_json(source.read_bytes())
    except (OSError, ValidationError) as error:
        raise InputError(f"{source} is missing, or is not an evaluation's summary.") from error
    summary.cases, summary.problems = [], []
    if Path(summary.model).is_absolute():
        summary.model = Path(summary.model).name
    path = _file(name, folder)
    published = Published(title=title, note=note, place=place, summary=summary)
    write_atomically(path, published.model_dump_json(indent=1) + "\n")
    return path


def results_html(folder: Path = FOLDER) -> str:
    """Every published result under the advice, as a fragment whose styles touch nothing outside it."""
    published = sorted(map(_load, sorted(folder.glob("*.json"))), key=lambda result: result.place)
    advice = folder / "advice.txt"
    text = advice.read_text(encoding="utf-8") if advice.exists() else ""
    # Paragraphs are set apart by a blank line, and a line that starts with "- " is an item of a list.
    blocks = [
        re.split(r"^- ", block, flags=re.MULTILINE) for block in re.split(r"\n\s*\n", text.strip()) if block
    ]
    return render("results.html", published=published, advice=blocks)


def results_markdown(name: str, folder: Path = FOLDER) -> str:
    return table_markdown(_load(_file(name, folder)).summary)


def _file(name: str, folder: Path) -> Path:
    if not NAME.fullmatch(name):
        raise InputError(f'"{name}" cannot name a result. Use letters, digits, "-" and "_".')
    return folder / f"{name}.json"


def _load(path: Path) -> Published:
    try:
        return Published.model_validate_json(path.read_bytes())
    except (OSError, ValidationError) as error:
        raise InputError(f'The result "{path.stem}" is not published, or its file is damaged.') from error
