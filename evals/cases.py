"""Case files: questions, each with its answer and where on the picture it stands."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, get_origin

from pydantic import AfterValidator, BaseModel, Field, ValidationError, field_validator, model_validator

from evals.case_records import Record, field_name, records_in
from evals.scoring.amounts import amount_of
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
    margin: float = Field(default=0.0, ge=0, allow_inf_nan=False)  # in the answer's own unit
    also: list[str] = []  # other right ways to put a text answer
    working: list[float] = []  # numbers that an answer may quote on its way, such as height and weight
    magnitude: bool = False  # a change: its size is enough, but a stated direction must be right

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        fields = {field_name(name): value for name, value in fields.items()}
        fields = {name: value.strip() if isinstance(value, str) else value for name, value in fields.items()}
        fields = {name: value for name, value in fields.items() if value not in (None, "")}
        for name in ("id", "answer", "pages"):
            if isinstance(fields.get(name), bool):
                fields[name] = "yes" if fields[name] else "no"
            elif isinstance(fields.get(name), int | float):
                fields[name] = str(fields[name])
        guess = "number" if amount_of(str(fields.get("answer", ""))) else "text"
        fields["match"] = str(fields.get("match", guess)).lower()
        return fields

    @field_validator("tolerance", mode="before")
    @classmethod
    def _as_typed(cls, value: Any) -> Any:
        if isinstance(value, str) and (found := readings(value.removesuffix("%"))):
            return found[0] / 100 if value.endswith("%") else found[0]
        return value

    @field_validator("margin", mode="before")
    @classmethod
    def _as_an_amount(cls, value: Any) -> Any:
        found = isinstance(value, str) and "%" not in value and amount_of(value.lstrip("±+/- "))
        return found.readings[0] if found else value

    @model_validator(mode="after")
    def _is_a_number(self) -> "Expected":
        if self.match == "number" and not amount_of(self.answer):
            raise ValueError(f'match is "number", but the answer "{self.answer[:40]}" is not one')
        return self


class EvalCase(Expected):
    id: str
    question: str
    image: str | None = None  # relative to the case file
    page: int = Field(default=1, ge=1)  # of a PDF or a TIFF
    more_images: list[str] = []  # further files of the same case
    pages: str = ""  # several of each file, such as "1-3" or "all"
    before: list[str] = []  # questions that are put first, and not scored: this one follows on from them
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

    @model_validator(mode="after")
    def _has_that_page(self) -> "EvalCase":
        if self.page > 1 and not self.image:
            raise ValueError(f"page {self.page} of what? It has no image")
        if (self.more_images or self.pages) and not self.image:
            raise ValueError("more_images and pages need an image")
        if self.pages and self.page > 1:
            raise ValueError("give page or pages, not both")
        return self

    def as_line(self) -> str:
        fields = self.model_dump(mode="json", exclude_defaults=True)
        first = {name: fields[name] for name in ("id", "kind", "image", "question") if name in fields}
        return json.dumps(first | fields | {"tolerance": self.tolerance}, ensure_ascii=False) + "\n"


@dataclass
class CaseFile:
    path: Path
    cases: list[EvalCase] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # one for each line that was skipped
    ignored: set[str] = field(default_factory=set)  # the names of fields that mean nothing here

    def image_of(self, case: EvalCase) -> Path | None:
        return next(iter(self.images_of(case)), None)

    def images_of(self, case: EvalCase) -> list[Path]:
        return [
            self.path.parent / name.replace("\\", "/") for name in (case.image, *case.more_images) if name
        ]


def save_cases(cases: Iterable[EvalCase], directory: Path) -> Path:
    path = directory / "cases.jsonl"
    path.write_text("".join(case.as_line() for case in cases), encoding="utf-8")
    return path


def read_cases(path: Path | str) -> CaseFile:
    """Every usable case. A bad line is skipped and named; a file with no usable line is an InputError."""
    found = CaseFile(Path(path))
    first: dict[str, str] = {}
    for number, record in enumerate(records_in(found.path), start=1):
        try:
            case = _parse(record, f"case-{number}", found.ignored)
            # Ids that differ only in capitals would share a file on macOS and Windows.
            if (earlier := first.setdefault(case.id.casefold(), record.place)) != record.place:
                raise ValueError(f'the id "{case.id}" is already used on {earlier}')
        except ValueError as problem:
            found.problems.append(f"{record.place}: {problem}")
        else:
            found.cases.append(case)
    if not found.cases:
        why = found.problems[0] if found.problems else "it is empty"
        raise InputError(f"{found.path.name} has no usable case ({why}).")
    return found


def _parse(record: Record, own_id: str, ignored: set[str]) -> EvalCase:
    if record.fault or not isinstance(record.fields, dict):
        raise ValueError(record.fault or "not a JSON object")
    fields = _from_cells(record) if record.separator else record.fields
    try:
        json.dumps(fields, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        raise ValueError("an escape such as \\ud800 is only half of a character") from error
    fields = _checked(fields, EvalCase, ignored)
    for part in fields["parts"] if isinstance(fields.get("parts"), list) else ():
        _checked(part if isinstance(part, dict) else {}, Expected, ignored)
    try:
        return EvalCase.model_validate({"id": own_id} | fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(step) for step in first["loc"])
        message = first["msg"].removeprefix("Value error, ").replace("Field required", "it is missing")
        raise ValueError(f"{place}: {message}" if place else message) from error


def _checked(written: dict[str, Any], model: type[Expected], ignored: set[str]) -> dict[str, Any]:
    """The filled fields. Refuses what would be read, but not as it was meant."""
    fields = {field_name(name): value for name, value in written.items() if value not in (None, "")}
    unused = [name for name in model.model_fields if name not in fields]
    for name in fields.keys() - model.model_fields:
        if meant := get_close_matches(name, unused, n=1, cutoff=0.75):
            raise ValueError(f'there is no field "{name[:40]}". Is it "{meant[0]}"?')
        ignored.add(name[:40])
    tolerance = str(fields.get("tolerance", "")).strip()
    if (amount := amount_of(tolerance.lstrip("±+/- "))) and amount.unit != "%":
        size = amount.readings[0]
        if size >= 1 or amount.unit or tolerance.startswith(("±", "+/-")):
            remedy = f'Write "{size:g}%", or give "margin": {size:g} for that much either way'
            raise ValueError(f"tolerance is a share of the answer, so {size:g} is {size:.0%}. {remedy}")
    return fields


def _from_cells(record: Record) -> dict[str, Any]:
    """A cell holds a list as JSON, or with bars between its items. A box may have commas or spaces."""
    fields: dict[str, Any] = {name: text.strip() for name, text in record.fields.items() if text.strip()}
    for name, text in fields.items():
        is_list = name in EvalCase.model_fields and get_origin(EvalCase.model_fields[name].annotation) is list
        if text.startswith("[") and (is_list or name == "box"):
            try:
                fields[name] = json.loads(text)
            except (ValueError, RecursionError) as error:
                raise ValueError(f"{name}: it starts as a JSON list, but is not one") from error
        elif is_list or name == "box":
            fields[name] = re.split(r"\s*\|\s*" if is_list else r"[\s,|]+", text)
    amount = amount_of(fields.get("answer", "")) if record.separator == ";" else None
    if amount and len(amount.readings) > 1:  # semicolons go with decimal commas
        one, other = amount.readings[:2]
        raise ValueError(
            f'the answer "{fields["answer"][:40]}" may be {one:g} or {other:g}. Write one of those'
        )
    return fields
