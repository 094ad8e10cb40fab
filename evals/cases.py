"""Case files: one question a line, as JSON, with its answer and where on the picture it stands."""

import codecs
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError, field_validator, model_validator

from evals.scoring.numbers import readings
from tools.errors import InputError
from tools.page.box import Box

# An id becomes a file name and a link.
_SAFE_ID = re.compile(r"\w[\w.\- ]{0,99}")


def _on_the_picture(box: Box) -> Box:
    if not (0 <= box.left < box.right <= 1 and 0 <= box.top < box.bottom <= 1):
        raise ValueError("a box is [left, top, right, bottom], as fractions from 0 to 1")
    return box


PictureBox = Annotated[Box, AfterValidator(_on_the_picture)]


class Expected(BaseModel):
    """The right answer to a question, or to one part of it."""

    answer: str = Field(min_length=1)
    match: Literal["number", "text"]  # left out: "number" if the answer is one
    tolerance: float = Field(default=0.0, ge=0, allow_inf_nan=False)  # relative
    also: list[str] = []  # other right ways to put a text answer
    working: list[float] = []  # numbers that an answer may quote on its way, such as height and weight
    magnitude: bool = False  # a change: its size is enough, but a stated direction must be right

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        fields = {str(name).strip().lower(): value for name, value in fields.items()}
        fields = {name: value.strip() if isinstance(value, str) else value for name, value in fields.items()}
        fields = {name: value for name, value in fields.items() if value not in (None, "")}
        for name in ("id", "answer"):
            if isinstance(fields.get(name), bool):
                fields[name] = "yes" if fields[name] else "no"
            elif isinstance(fields.get(name), int | float):
                fields[name] = str(fields[name])
        guess = "number" if readings(str(fields.get("answer", ""))) else "text"
        fields["match"] = str(fields.get("match", guess)).lower()
        return fields

    @field_validator("tolerance", mode="before")
    @classmethod
    def _as_typed(cls, value: Any) -> Any:
        if isinstance(value, str) and (found := readings(value.removesuffix("%"))):
            return found[0] / 100 if value.endswith("%") else found[0]
        return value

    @model_validator(mode="after")
    def _is_a_number(self) -> "Expected":
        if self.match == "number" and not readings(self.answer):
            raise ValueError(f'match is "number", but the answer "{self.answer[:40]}" is not one')
        return self


class Case(Expected):
    id: str
    question: str
    image: str | None = None  # relative to the case file
    title: str = ""
    kind: str = ""
    box: PictureBox | None = None
    boxes: list[PictureBox] = []  # all of these are needed
    candidate_boxes: list[PictureBox] = []  # any one of these will do
    parts: list[Expected] = []  # of a many-part question, in the order asked

    @field_validator("id")
    @classmethod
    def _names_a_file(cls, id: str) -> str:
        if not _SAFE_ID.fullmatch(id) or len(id.encode()) > 200:
            raise ValueError(
                "use up to 100 letters, digits, spaces, '.', '-' or '_', a letter or digit first"
            )
        return id

    def as_line(self) -> str:
        fields = self.model_dump(mode="json", exclude_defaults=True)
        first = {
            name: fields[name] for name in ("id", "title", "kind", "image", "question") if name in fields
        }
        return json.dumps(first | fields | {"tolerance": self.tolerance}, ensure_ascii=False) + "\n"


@dataclass
class CaseFile:
    path: Path
    cases: list[Case] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # one for each line that was skipped

    def image_of(self, case: Case) -> Path | None:
        return self.path.parent / case.image.replace("\\", "/") if case.image else None


def save_cases(cases: Iterable[Case], directory: Path, count: int) -> Path:
    """The first `count` of them, as cases.jsonl."""
    if count < 1:
        raise InputError("Ask for at least one question.")
    path = directory / "cases.jsonl"
    path.write_text("".join(case.as_line() for case in islice(cases, count)), encoding="utf-8")
    return path


def read_cases(path: Path | str) -> CaseFile:
    """Every usable case. A bad line is skipped and named; a file with no usable line is an InputError."""
    found = CaseFile(Path(path))
    first_line: dict[str, int] = {}
    for number, line in enumerate(_lines(found.path), start=1):
        if not line.strip():
            continue
        try:
            case = _parse(line)
            # Ids that differ only in capitals would share a file on macOS and Windows.
            if (earlier := first_line.setdefault(case.id.casefold(), number)) != number:
                raise ValueError(f'the id "{case.id}" is already used on line {earlier}')
        except ValueError as problem:
            found.problems.append(f"line {number}: {problem}")
        else:
            found.cases.append(case)
    if not found.cases:
        why = found.problems[0] if found.problems else "it is empty"
        raise InputError(f"{found.path.name} has no usable case ({why}). Write one JSON object a line.")
    return found


def _lines(path: Path) -> list[str]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise InputError(f"{path.name} is not UTF-8 text (line {line}). Save it as UTF-8.") from error
    return re.split(r"\r\n|\r|\n", text)  # splitlines() would also cut at U+2028, which JSON allows in text


def _parse(line: str) -> Case:
    try:
        fields = json.loads(line.strip().lstrip("\ufeff"))
        json.dumps(fields, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        raise ValueError("an escape such as \\ud800 is only half of a character") from error
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON: {error.msg}, column {error.colno}") from error
    except RecursionError as error:
        raise ValueError("not a case: nested too deeply") from error
    if not isinstance(fields, dict):
        raise ValueError("not a JSON object")
    try:
        return Case.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(step) for step in first["loc"])
        message = first["msg"].removeprefix("Value error, ")
        raise ValueError(f"{place}: {message}" if place else message) from error
