"""A user's own names for things, from a CSV file in which each row lists names that mean the same."""

import csv
import os
import re
from collections.abc import Sequence
from pathlib import Path

from tools.errors import InputError
from tools.page.content import Page
from tools.page.text.drugs import drug_in, without_strength
from tools.page.text.signs import key_of, sign_of
from tools.text import Rows, read_table, read_text

Aliases = Sequence[Sequence[str]]

MAX_BYTES = 200_000
_REMARKS = {"note", "comment", "remark", "description", "unit", "id"}
_HEADING = re.compile(  # as key_of spells it, which takes "alias" for a plural
    r".*(?:name|alias?e?|label|term|word)|mean(?:ing)?|synonym|abbr\w*|acronym|short(?:hand)?|printed"
    r"|canonical|from|to|stands?for|expansion|definition|(?:full|long|short)form"
)
_EXAMPLE = "Each row needs two or more names that mean the same, such as: Norad,noradrenaline"


def load_aliases(path: str | os.PathLike[str] | None) -> Aliases:
    """The file's rows of names. Raises InputError."""
    if not path:
        return []
    text = read_text(Path(path).expanduser(), os.fspath(path), MAX_BYTES)
    try:
        return aliases_in(text)
    except (csv.Error, InputError) as error:
        raise InputError(f"{path} cannot be used for aliases: {error}") from error


def aliases_in(text: str) -> Aliases:
    """A title, a row of headings, a column headed Notes, empty cells and # comments are passed over."""
    _, table = read_table(text, lambda rows: sum(map(_is_full, _tidied(rows))))
    rows = _tidied(table)
    full = [index for index, (_, cells) in enumerate(rows) if _is_full(rows[index])]
    remarks: set[int] = set()
    for index in full[:3]:  # a title may fill two cells
        keys = [key_of(cell).rstrip("0123456789") for cell in rows[index][1]]
        known = [key in _REMARKS or bool(_HEADING.fullmatch(key)) for key in keys if key]
        if all(known) or sum(known) > 1:
            remarks = {place for place, key in enumerate(keys) if key in _REMARKS}
            full = [later for later in full if later > index]
            break
    if not full:
        raise InputError(f"it has no aliases. {_EXAMPLE}")
    aliases = []
    for line, cells in rows[full[0] : full[-1] + 1]:
        names = [cell for place, cell in enumerate(cells) if key_of(cell) and place not in remarks]
        if len(names) < 2:
            raise InputError(f"line {line} has only {''.join(names or cells)[:40]!r}. {_EXAMPLE}")
        aliases.append(names)
    return aliases


def _tidied(rows: Rows) -> Rows:
    rows = [(line, [" ".join(cell.split()) for cell in cells]) for line, cells in rows]
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("#")]


def _is_full(row: tuple[int, list[str]]) -> bool:
    return sum(map(bool, row[1])) > 1


def aliased(page: Page, aliases: Aliases) -> Page:
    """The page, with the other names of its own labels. Lookups, NEWS2 and the flags all go by them."""
    if not aliases:
        return page
    by_name: dict[str, list[str]] = {}
    by_meaning: dict[str | None, list[str]] = {}
    for names in aliases:
        for name in names:
            by_name.setdefault(key_of(name), []).extend(other for other in names if other != name)
            by_meaning.setdefault(_meaning(name), []).extend(other for other in names if not _meaning(other))
    by_meaning.pop(None, None)
    found = {}
    for label in page.labels:
        bare = without_strength(label.partition(" (")[0])
        printed = by_name.get(key_of(label)) or by_name.get(key_of(bare))
        if others := printed or by_meaning.get(_meaning(label)):
            found[label] = list(dict.fromkeys(others))
    return page.model_copy(update={"aliases": found})


def _meaning(name: str) -> str | None:
    return drug_in(name) or sign_of(name)
