"""An evaluation's folder. It holds the runs of one model with one set of settings, and refuses others."""

import hashlib
import threading
from pathlib import Path

from pydantic import BaseModel, ValidationError

from agent.backends.protocol import ModelInfo
from agent.run import Run
from agent.settings import Settings
from agent.store import check_writable, load_run, save_run, write_atomically
from evals.cases import EvalCase
from tools.errors import InputError
from tools.library.opening import open_library
from tools.toolbox import own_tools

_SHAPE_ANSWERS = ("protocol", "server_grammar", "boxes", "offline", "max_steps")
_IF_GIVEN = ("text_only", "wikipedia", "aliases", "measures")  # older folders do not name these


class OtherCase(InputError):
    """A saved run has this case's id, but another question or picture."""


class Setup(BaseModel):
    model: str = ""
    backend: str = ""
    adapter: str = ""
    asked_for: str | None = None  # the model as it was named, which may be an alias or a folder
    settings: dict[str, str | int | bool | None] = {}
    pictures: dict[str, str] = {}  # a digest for each case id


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.Lock()
        self._setup_file = path / "setup.json"
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file. Name a folder for the results.")
        try:
            self.setup = Setup.model_validate_json(self._setup_file.read_bytes())
        except FileNotFoundError:
            self.setup = Setup()
        except (OSError, ValidationError) as error:
            raise InputError(f"{self._setup_file} is damaged or unreadable. Use another folder.") from error

    def check_settings(self, settings: Settings, blank_crops: bool) -> None:
        """What can be refused before a model is loaded."""
        wanted = {name: getattr(settings, name) for name in _SHAPE_ANSWERS} | {"blank_crops": blank_crops}
        wanted |= {name: getattr(settings, name) or None for name in _IF_GIVEN}
        wanted["tools"] = ", ".join(tool.name for tool in own_tools(settings.tools)) or None
        wanted["library"] = library.name if (library := open_library(settings.library)) else None
        if self.setup.model:
            for name, value in wanted.items():
                self._require(name, self.setup.settings.get(name), value)
            if settings.model not in (None, self.setup.asked_for):
                self._require("model", self.setup.model, settings.model)
            if settings.backend != "auto":
                self._require("backend", self.setup.backend, settings.backend)
        else:
            self.setup.settings, self.setup.asked_for = wanted, settings.model
        self._write_setup()

    def check_cases(self, cases: list[EvalCase]) -> None:
        """A report on other cases would replace the one that is there. A few may have been dropped."""
        saved = {path.stem for path in (self.path / "runs").glob("*.json")}
        others = sorted(saved - {case.id for case in cases})
        if 2 * len(others) > len(saved):
            names = ", ".join(others[:3]) + ", …" * (len(others) > 3)
            raise InputError(f"{self.path} holds the runs of other cases ({names}). Use another folder.")

    def check_writable(self) -> None:
        """Now, and not after the model's work."""
        for folder in (self.path, self.path / "runs"):
            check_writable(folder, folder=True)
        for name in ("summary.json", "report.html"):
            check_writable(self.path / name)

    def claim(self, info: ModelInfo) -> None:
        if self.setup.model:
            self._require("model", self.setup.model, info.model)
            self._require("backend", self.setup.backend, info.backend)
            self._require("adapter", self.setup.adapter or "none", info.adapter or "none")
        self.setup.model, self.setup.backend, self.setup.adapter = info.model, info.backend, info.adapter
        self._write_setup()

    def run_file(self, case: EvalCase) -> Path:
        return self.path / "runs" / f"{case.id}.json"

    def load(self, case: EvalCase, images: list[Path]) -> Run | None:
        """The saved run of this case, if there is one. It must be of the same question and picture."""
        if not self.run_file(case).exists():
            return None
        remedy = f"Delete runs/{case.id}.json, or use another folder."
        try:
            run = load_run(self.run_file(case))
        except InputError as error:
            raise InputError(f"{error} {remedy}") from error
        then, now = self.setup.pictures.get(case.id), _digest(images, case)
        asked = [turn.question for turn in (*run.earlier, run)]
        if asked != [question.strip() for question in (*case.before, case.question)] or (
            None not in (then, now) and then != now
        ):
            raise OtherCase(f"The saved run is of another question or picture. {remedy}")
        if self.setup.model not in ("", run.model):
            raise InputError(f"The saved run is of another model, {run.model}. {remedy}")
        return run

    def save(self, run: Run, case: EvalCase, images: list[Path]) -> None:
        save_run(run, self.run_file(case))
        digest = _digest(images, case)
        with self._lock:
            if digest is not None and self.setup.pictures.get(case.id) != digest:
                self.setup.pictures[case.id] = digest
                self._write_setup()

    def _write_setup(self) -> None:
        write_atomically(self._setup_file, self.setup.model_dump_json(indent=1))

    def _require(self, name: str, saved: object, wanted: object) -> None:
        if saved != wanted:
            raise InputError(
                f"{self.path} holds runs made with {name} = {saved}, not {wanted}. Use another folder."
            )


def _digest(images: list[Path], case: EvalCase) -> str | None:
    """None if a file is gone: a saved run holds its picture, so it can still be rescored."""
    try:
        digests = [hashlib.sha256(image.read_bytes()).hexdigest()[:16] for image in images]
    except (OSError, ValueError):
        return None
    page, pages = f" page {case.page}" * (case.page > 1), f" pages {case.pages}" * bool(case.pages)
    return " ".join(digest + page for digest in digests) + pages
