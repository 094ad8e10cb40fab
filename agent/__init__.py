"""The paradigms and the loop. Programs start from `compare`, and fold its events with `collect`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import tools  # noqa: F401 (turns onnxruntime's telemetry off before a backend imports it)

if TYPE_CHECKING:
    from agent.branching import branch
    from agent.comparison import compare
    from agent.events import collect
    from agent.pasted import check

__all__ = ["branch", "check", "collect", "compare"]
_HOMES = {
    "branch": "agent.branching",
    "compare": "agent.comparison",
    "collect": "agent.events",
    "check": "agent.pasted",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'agent' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
