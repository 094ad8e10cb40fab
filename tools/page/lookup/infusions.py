"""An infusion's rate, its dose and its syringe's strength, which all stand under one drug's name."""

import re

from tools.page.box import Box
from tools.page.content import Cell, Page
from tools.page.lookup.labels import aliased_in
from tools.page.lookup.lines import joined, whole_rows
from tools.page.text.drugs import DOSE_UNIT, RATE_UNIT, STRENGTH, drug_in, drugs_in
from tools.page.text.signs import sign_of, terms_of
from tools.page.text.times import is_timed
from tools.page.text.units import split_value

# What says so in a request or a heading, and the shape of the amount.
_ASPECTS = {
    "strength": (r"\b(?:strength|conc(?:entration|n)?|syringe|dilution|mix)\b", STRENGTH.pattern),
    "dose": (rf"\bdos(?:e|age|ing)\b|{DOSE_UNIT}", rf"\d[\d.]* ?{DOSE_UNIT}"),
    "rate": (rf"\b(?:rate|speed|running|fast)\b|{RATE_UNIT}", rf"\d[\d.]* ?{RATE_UNIT}"),
}
_STAND_INS = {"rate": ("rate", "", "dose"), "dose": ("dose", "", "rate"), "strength": ("strength",)}
_FILLER = {"the", "of", "in", "infusion", "drip", "pump", "iv"}


def infusion_named(page: Page, name: str) -> list[Cell] | None:
    """The cells of every row that fits. None if the name is not about an infusion."""
    aspect, labels = _aspect_of(name), _labels_of(page, name)
    if not labels and not drug_in(name):
        return None
    cells = [cell for cell in page.cells if cell.label in labels]
    if not aspect:
        return [cell for cell in cells if is_timed(cell.column)] or cells
    for kind in _STAND_INS[aspect]:
        if found := [cell for cell in cells if _kind_of(cell) == kind]:
            return [cell for cell in found if is_timed(cell.column)] or found
        if kind and (found := _written(page, name, labels, kind)):
            return found
    labelled = {cell.label: cell for cell in reversed(cells) if aspect == "strength"}
    return [
        Cell(label=f"{label.split()[0]} strength", text=strength[0], box=cell.box)
        for label, cell in labelled.items()
        if (strength := STRENGTH.search(label))
    ]


def _aspect_of(text: str) -> str:
    """A unit says more than a word: a "rate" in mcg/kg/min is a dose."""
    text = re.sub(rf"(?i)\bdose (?=.*{RATE_UNIT})", "", STRENGTH.sub("", text))
    return next((aspect for aspect, (said, _) in _ASPECTS.items() if re.search(said, text, re.I)), "")


def _labels_of(page: Page, name: str) -> list[str]:
    own = [mention.label for mention in aliased_in(page, name)]
    if drugs := {drug_in(text) for text in (name, *own)} - {None}:
        names = {label: [label, *page.aliases.get(label, ())] for label in page.labels}
        return [label for label in names if label in own or drugs & set(map(drug_in, names[label]))]
    if not _aspect_of(name) or sign_of(name):
        return []
    # A drug that is not listed is known by its units, and its name may be cut short.
    bare = re.sub("(?i)" + "|".join(said for said, _ in _ASPECTS.values()), " ", name)
    words = [term.text for term in terms_of(bare) if term.text not in _FILLER]
    labels = own or [label for label in page.labels if words and _starts_alike(words[0], label)]
    amounts = [f"{cell.label} {cell.text} {cell.unit}" for cell in page.cells if cell.label in labels]
    shapes = f"(?i){RATE_UNIT}|{DOSE_UNIT}|{STRENGTH.pattern}"
    return labels if own or any(re.search(shapes, text) for text in amounts) else []


def _starts_alike(word: str, label: str) -> bool:
    return any(len(term.text) > 3 and word.startswith(term.text) for term in terms_of(label))


def _kind_of(cell: Cell) -> str | None:
    """Empty for a row of bare numbers. None for anything else, such as a route or a whole prescription."""
    amount = f"{cell.text} {cell.unit}".strip()
    if STRENGTH.fullmatch(amount) and not is_timed(cell.column):
        return "strength"
    if not is_timed(cell.column) and not re.fullmatch(r"[\d.]*|off", cell.text, re.IGNORECASE):
        return None
    kind = _aspect_of(cell.unit) or _aspect_of(cell.column) or _aspect_of(cell.label)
    return kind or ("" if is_timed(cell.column) else None)


def _written(page: Page, name: str, labels: list[str], kind: str) -> list[Cell]:
    """An amount inside a label or a line that starts with the drug: "Norad 4mg/50ml at 8 ml/h"."""
    drugs, cells = {drug_in(text) for text in (name, *labels)} - {None}, []
    for row in whole_rows(page):
        for start, first in enumerate(row):
            lead = first.text.split()[0].strip(":")
            if drug_in(lead) not in drugs and not any(label.split()[0] == lead for label in labels):
                continue
            line = joined(row[start:])
            others = [m.start for m in drugs_in(line.text) if m.drug != drug_in(lead)]
            found = re.search(_ASPECTS[kind][1], line.text[: min(others, default=None)], re.IGNORECASE)
            if not found:
                continue
            words = line.words[
                line.text[: found.start()].count(" ") : line.text[: found.end()].count(" ") + 1
            ]
            box = Box.around(word.box for word in words) if words else line.box
            holder = next((cell for cell in page.cells if cell.box.holds(box)), None)
            text, unit = split_value(found[0])
            doubt = holder.doubt if holder else None
            own = Cell(label=f"{lead} {kind}", text=text, unit=unit, box=box, doubt=doubt)
            cells.append(holder if holder and holder.corrected_from is not None else own)
    return cells
