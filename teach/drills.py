"""Drills, the training data: conversations to learn, kept as a JSONL file with one drill a line."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from tools.errors import InputError


class Conversation(BaseModel):
    """One question in one paradigm."""

    paradigm: str  # direct, cot, act, react, plan, reflect or retry
    kind: str
    turns: list[str]  # user, assistant, user, ... ending on an assistant turn
    learnt: list[str]  # for each assistant turn, the end of it that is learnt; "" for none

    @model_validator(mode="after")
    def _is_learnable(self) -> Self:
        if len(self.turns) != 2 * len(self.learnt):
            raise ValueError("turns must end on the assistant's, and learnt needs one text for each of those")
        if not all(map(str.endswith, self.turns[1::2], self.learnt)):
            raise ValueError("what is learnt must be the end of its turn")
        if not any(self.learnt):
            raise ValueError("nothing in it is learnt")
        return self


class Drill(BaseModel):
    """Conversations that are learnt together. Whatever they begin with alike is computed once."""

    pictures: list[str] = []  # relative to the drills file; they open the first turn of every conversation
    conversations: list[Conversation] = Field(min_length=1)


def write_drills(path: Path, drills: Iterable[Drill]) -> None:
    """The file appears whole or not at all."""
    partial = path.with_suffix(".partial")
    with partial.open("w", encoding="utf-8") as file:
        file.writelines(drill.model_dump_json(exclude_defaults=True) + "\n" for drill in drills)
    partial.replace(path)


def read_drills(path: Path) -> Iterator[Drill]:
    try:
        lines = path.read_bytes().splitlines()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield Drill.model_validate_json(line)
        except ValidationError as error:
            fault = error.errors()[0]
            where = "".join(f"{part}: " for part in fault["loc"][-1:])
            raise InputError(f"Line {number} of {path} is not a drill: {where}{fault['msg']}.") from error
