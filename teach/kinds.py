"""Kinds of question, as data: how people word each, and the calls that answer it."""

import tomllib
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict, field_validator

FOLDER = Path(__file__).with_name("questions")


class Kind(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    topic: str  # its file's name, or "typed"
    on: list[str] = []  # kinds of page, or "none"
    after: list[str] = []  # for a follow-up: the kinds that it may follow, whose slots it shares
    weight: float = 1
    do: list[str]  # for each part of the answer: "what is needed = tool[argument]"
    ask: list[str] = []  # whole questions
    noun: list[str] = []  # noun phrases, which can be framed and joined
    slots: dict[str, str] = {}  # its own: a range of numbers, or a choice of words
    say: list[tuple[str, str]] = []  # the answer's form, by the first pattern that the observations match
    sees: str = ""  # what a look at the picture finds

    @field_validator("on", "after", mode="before")
    @classmethod
    def _words(cls, names: object) -> object:
        return names.split() if isinstance(names, str) else names

    @field_validator("say", mode="before")
    @classmethod
    def _always(cls, say: object) -> object:
        return [("", say)] if isinstance(say, str) else say

    @property
    def parts(self) -> list[tuple[str, str, str]]:
        """Each one's need, tool and argument."""
        lines = (line.partition(" = ") for line in self.do)
        return [(need, call.partition("[")[0], call.partition("[")[2][:-1]) for need, _, call in lines]


def read_kinds(path: Path) -> list[Kind]:
    tables = tomllib.loads(path.read_text(encoding="utf-8"))
    tables = {name: tables.get(table.pop("like", ""), {}) | table for name, table in tables.items()}
    return [Kind(name=name, topic=path.stem, **table) for name, table in tables.items()]


def read_typed(path: Path) -> tuple[str, list[Kind]]:
    """A page of its own, and the questions that were written for it alone."""
    tables, page = tomllib.loads(path.read_text(encoding="utf-8")), path.stem
    text = tables.pop("page")
    for table in tables.values():
        table["after"] = [f"{page}/{name}" for name in table.get("after", "").split()]
    return text, [Kind(name=f"{page}/{name}", topic="typed", on=[page], **t) for name, t in tables.items()]


@cache
def typed_pages() -> dict[str, tuple[str, list[Kind]]]:
    return {path.stem: read_typed(path) for path in sorted(FOLDER.glob("typed/*.toml"))}


@cache
def every_kind() -> dict[str, Kind]:
    files = [*map(read_kinds, sorted(FOLDER.glob("*.toml"))), *(kinds for _, kinds in typed_pages().values())]
    return {kind.name: kind for kinds in files for kind in kinds}
