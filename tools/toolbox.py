"""The tools on offer. Each lives in `tools/<name>.py` as `TOOL`, and is imported on first use."""

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module

from tools.tool import Context, Result, Tool, ToolError

NAMES = (
    "crop",
    "row",
    "describe",
    "calc",
    "bmi",
    "map",
    "shock_index",
    "news2",
    "convert",
    "today",
    "date_diff",
    "search",
    "lookup",
)
OFFLINE = "Search is unavailable offline."


def get_tool(name: str) -> Tool:
    if name not in NAMES:
        raise KeyError(name)
    return import_module(f"tools.{name}").TOOL


def toolbox(
    *, image: bool, network: bool, extra: Iterable[Tool] = (), refusing: bool = False
) -> dict[str, Tool]:
    """The built-in tools, then `extra`. One that cannot work is left out, or with `refusing` says why."""
    tools = [*map(get_tool, NAMES), *extra]
    if not refusing:
        available = {None: True, "image": image, "network": network}
        return {tool.name: tool for tool in tools if available[tool.needs]}
    # A tool that needs an image refuses by itself when there is none.
    return {
        tool.name: replace(tool, run=_offline) if tool.needs == "network" and not network else tool
        for tool in tools
    }


def _offline(argument: str, context: Context) -> Result:
    raise ToolError(OFFLINE)
