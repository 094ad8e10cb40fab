"""Measures as data: what each is called, and its formula over a page's labels."""

import tomllib
from collections.abc import Iterable
from decimal import Decimal
from functools import cache
from itertools import count
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from tools.errors import InputError
from tools.maths.numbers import rounded, written
from tools.page.text.signs import key_of


class Measure(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str
    names: list[str] = []
    formula: list[str] = Field(min_length=1)  # the first whose inputs are on the page
    inputs: dict[str, str] = {}  # labels that the formula takes as bare numbers, in these units
    unit: str = ""
    unit_of: str = ""  # the result is then put in the unit that this input is printed in
    places: int | None = Field(default=None, ge=0, le=9)
    classes: dict[Decimal, str] = {}  # by the lowest value of each
    from_age: int = 0
    remark: str = ""
    source: str = ""

    @field_validator("formula", mode="before")
    @classmethod
    def _listed(cls, formula: object) -> object:
        return [formula] if isinstance(formula, str) else formula

    def class_of(self, number: Decimal) -> str:
        return self.classes.get(max((low for low in self.classes if low <= number), default=number), "")

    def class_at(self, number: Decimal, age: Decimal | None) -> str:
        is_too_young = age is not None and age < self.from_age
        return f"adult classes do not apply under {self.from_age}" if is_too_young else self.class_of(number)

    def shown(self, number: Decimal) -> str:
        """With more decimals near the edge of a class: 29.98 must not show as "30.0 (overweight)"."""
        if self.places is None:
            return written(number, digits=3)
        figures = (rounded(number, places) for places in count(self.places))
        return str(next(figure for figure in figures if self.class_of(figure) == self.class_of(number)))


def read_measures(path: str | Path | None) -> tuple[Measure, ...]:
    if not path:
        return ()
    try:
        tables = tomllib.loads(Path(path).expanduser().read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a TOML file of measures: {error}") from error
    measures = []
    for title, table in tables.items():
        try:
            measures.append(
                Measure.model_validate({"title": title} | table if isinstance(table, dict) else table)
            )
        except ValidationError as error:
            fault = error.errors()[0]
            field = ".".join(map(str, fault["loc"])) or "it"
            raise InputError(f"In {path}, the measure {title}: {field}: {fault['msg']}.") from error
    return tuple(measures)


@cache
def built_in() -> tuple[Measure, ...]:
    return read_measures(Path(__file__).with_suffix(".toml"))


def measure_named(name: str, own: Iterable[Measure] = ()) -> Measure | None:
    key = key_of(name.removeprefix("the "))
    return next((m for m in (*own, *built_in()) if key in map(_key, (m.title, *m.names))), None)


_key = cache(key_of)
