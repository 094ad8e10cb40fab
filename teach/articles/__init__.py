"""Questions that are answered by search and lookup, and the articles that they search."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def words(path: str) -> Any:
    """A whole file, such as "knowledge", or a part of one: "knowledge.ask.maker"."""
    table, _, name = path.rpartition(".")
    if table:
        return words(table)[name]
    return tomllib.loads((files(__name__) / f"{name}.toml").read_text(encoding="utf-8"))
