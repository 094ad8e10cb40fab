"""The tools on offer. Each lives in `tools/<name>.py` as `TOOL`, and is imported on first use."""

from importlib import import_module

from tools.tool import Tool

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


def get_tool(name: str) -> Tool:
    if name not in NAMES:
        raise KeyError(name)
    return import_module(f"tools.{name}").TOOL


def toolbox(*, image: bool, network: bool) -> dict[str, Tool]:
    available = {None: True, "image": image, "network": network}
    return {tool.name: tool for tool in map(get_tool, NAMES) if available[tool.needs]}
