"""Where each module of a released Fourlens lives now. Its old path still imports, as the very same module."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

# The start of the old path, the start of the new, and the endings. An ending that changed is written old:new.
_MOVES = (
    ("agent.", "agent.protocols.", "free"),
    ("agent.", "agent.text.", "answers numbers plain_text"),
    ("agent.backends.", "agent.backends.local.", "smol"),
    ("agent.backends.", "agent.backends.server.", "gbnf server_errors:errors"),
    ("agent.backends.smol.", "agent.backends.local.smol.", "backend decoder engine kernels reply vision"),
    ("agent.guided.", "agent.protocols.", "grammar"),
    ("agent.guided.", "agent.protocols.guided.", "examples formulas menu reads turns"),
    ("agent.guided.", "agent.questions.", "parts"),
    ("evals.", "evals.reports.", "plot report results summary"),
    ("evals.", "evals.scoring.", "coverage intervals numbers wording"),
    ("tools.page.", "tools.page.layout.", "across down graphs grid headings pairs"),
    ("tools.page.", "tools.page.lookup.", "coordinates cutting find identifiers labels telling trend"),
    ("tools.page.", "tools.page.ocr.", "engine ink marks recognise straighten strips tokens"),
    ("tools.page.", "tools.page.text.", "meaning signs times totals units vocabulary"),
    ("ui.", "ui.cli.", "terminal transcript"),
    ("ui.", "ui.render.", "export site"),
    ("ui.", "ui.server.", "api guard serve service sharing uploads waiting_line zerogpu"),
    ("ui.", "ui.web.", "page"),
    ("ui.cli_", "ui.cli.", "ask evals model options serve"),
    ("ui.page_", "ui.web.", "desk stream view visitor visitors"),
    ("ui.render_", "ui.render.", "columns readings words"),
)
MOVED = {
    old + ending.split(":")[0]: new + ending.split(":")[-1]
    for old, new, endings in _MOVES
    for ending in endings.split()
}


def names_in(home: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module that became a folder: what it held is now in `home`, inside it."""
    package = home.rpartition(".")[0]

    def lookup(name: str) -> Any:
        if name.startswith("__") or getattr(find_spec(f"{package}.{name}"), "origin", None):
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(home), name)

    return lookup


class OldPaths:
    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's own empty module will do, until `exec_module` replaces it."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


sys.meta_path.insert(0, OldPaths())
