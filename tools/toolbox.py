"""The tools on offer. Each lives in `tools/<name>.py` as `TOOL`, and is imported on first use."""

import os
import re
import sys
import traceback
from collections.abc import Iterable
from contextlib import redirect_stdout
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from tools.errors import InputError
from tools.tool import Context, Result, Tool, ToolError

_FIRST = ("crop", "row", "calc", "search")  # in a prompt, ahead of those that build on them
# Found by reading, not importing, so that the command line starts quickly.
_FOUND = [file.stem for file in Path(__file__).parent.glob("*.py") if b"\nTOOL = " in file.read_bytes()]
NAMES = tuple(dict.fromkeys([*_FIRST, *sorted(_FOUND)]))
READ_ARTICLES = ("search", "lookup")
OFFLINE = "Search is unavailable offline."
_RESERVED = ("finish", "answer", "finalanswer", "tool", "action", "thought", "observation")

OwnTools = str | os.PathLike[str] | Tool | Iterable[Tool] | None


def get_tool(name: str) -> Tool:
    if name not in NAMES:
        raise KeyError(name)
    return import_module(f"tools.{name}").TOOL


def toolbox(
    *, image: bool, network: bool, extra: Iterable[Tool] = (), refusing: bool = False, library: bool = False
) -> dict[str, Tool]:
    """The built-in tools, then `extra`. One that cannot work is left out, or with `refusing` says why."""
    tools = [*map(get_tool, NAMES), *extra]
    if library:  # search and lookup then need no network, but a tool of one's own still does
        tools = [_for_a_library(tool) if tool.name in READ_ARTICLES else tool for tool in tools]
    if not refusing:
        available = {None: True, "image": image, "network": network}
        return {tool.name: tool for tool in tools if available[tool.needs]}
    # A tool that needs an image refuses by itself when there is none.
    return {
        tool.name: replace(tool, run=_offline) if tool.needs == "network" and not network else tool
        for tool in tools
    }


def own_tools(*given: OwnTools) -> list[Tool]:
    """Tools of one's own, from objects and from files. Raises InputError if one could not work."""
    tools: list[Tool] = []
    for source in filter(None, given):
        if isinstance(source, str | os.PathLike):
            tools += load_tools(source)
        else:
            tools += [source] if isinstance(source, Tool) else source
    # The parser takes date_diff and datediff for one name.
    taken = {name.replace("_", ""): name for name in (*NAMES, *_RESERVED)}
    tools = [tool for at, tool in enumerate(tools) if not any(tool is other for other in tools[:at])]
    for tool in tools:
        _check(tool)
        if other := taken.get(key := tool.name.replace("_", "")):
            raise InputError(
                f"The tool {tool.name} clashes with {other}, which exists. Give it another name."
            )
        taken[key] = tool.name
    return tools


def load_tools(path: str | os.PathLike[str]) -> list[Tool]:
    """Run a Python file, and give its `TOOL` or its `TOOLS`. Raises InputError."""
    file = Path(path).expanduser()
    try:
        return own_tools(_defined_in(file, file.read_bytes()))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


@lru_cache(maxsize=8)  # a file runs once, and again only if it changes
def _defined_in(file: Path, code: bytes) -> tuple[Tool, ...]:
    module = ModuleType(f"fourlens_tools_{abs(hash((file, code)))}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    try:
        with redirect_stdout(sys.stderr):  # standard output may be JSON
            exec(compile(code, file, "exec"), vars(module))
    except (Exception, SystemExit) as fault:
        raise InputError(f"{file} cannot be loaded: {explain_fault(fault, file)}") from fault
    listed = getattr(module, "TOOLS", [module.TOOL] if hasattr(module, "TOOL") else [])
    if not listed or not isinstance(listed, list | tuple) or not all(isinstance(t, Tool) for t in listed):
        raise InputError(f"{file} must define TOOL, a tools.tool.Tool, or TOOLS, a list of them.")
    return tuple(listed)


def explain_fault(fault: BaseException, file: Path) -> str:
    """One line about a fault in a file of tools, for the person who wrote it."""
    lines = [
        frame.lineno for frame in traceback.extract_tb(fault.__traceback__) if frame.filename == str(file)
    ]
    place = f" in line {lines[-1]}" if lines else ""
    return f"{type(fault).__name__}{place}: {' '.join(str(fault).split())[:300]}".rstrip(".: ") + "."


def _check(tool: Tool) -> None:
    if not isinstance(tool, Tool):
        raise InputError(f"A tool must be a tools.tool.Tool, and one is a {type(tool).__name__}.")
    names = isinstance(tool.parameters, list | tuple) and all(isinstance(p, str) for p in tool.parameters)
    well_named = re.fullmatch(r"[a-z]([a-z0-9_]{0,28}[a-z0-9])?", str(tool.name))
    rules = {
        "its name must be up to 30 lower-case letters, digits and _, such as anion_gap": well_named,
        'its parameters must be a tuple of names, such as ("sodium",)': names,
        "its run must be a function of (argument, context)": callable(tool.run),
        "its source must be crop, calculated or search": tool.source in ("crop", "calculated", "search"),
        "its needs must be image, network or None": tool.needs in ("image", "network", None),
    }
    if broken := next((rule for rule, holds in rules.items() if not holds), None):
        raise InputError(f"The tool {tool.name!r} cannot be used: {broken}.")


def _for_a_library(tool: Tool) -> Tool:
    return replace(tool, needs=None, doc=tool.doc.replace("Wikipedia", "library"))


def _offline(argument: str, context: Context) -> Result:
    raise ToolError(OFFLINE)
