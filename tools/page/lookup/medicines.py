"""Drugs: a chart's records, an infusion's rate, dose and strength, and a dose that only a note gives."""

import re
from collections.abc import Iterator
from decimal import Decimal

from rapidfuzz.distance import OSA

from tools.page.content import Cell, Line, Page
from tools.page.lookup.labels import aliased_in, joined, part_of, sentences_on, stems_in, whole_rows
from tools.page.text.drugs import DOSE_UNIT, KINDS, RATE_UNIT, STRENGTH, drug_in, drugs_in, generics_in
from tools.page.text.signs import Term, key_of, keys_in, runs_in, sign_of, terms_of
from tools.page.text.times import columns_at, is_timed, time_of
from tools.page.text.units import amount_of

_DRUGS = re.compile(
    r"(?i)(?:(?:the|all|current|regular|list of) )*(?P<kind>.+? )??"
    r"(?:drug|med|medicine|medication|prescription)s?(?: list)?"
)
_ROUTES = (r"oral(?:ly)?|p\.?o|by mouth", r"i\.?v|intravenous", r"s[./]?c|sq|sub[cq]\w*", r"i\.?m", r"neb\w*")
_MASS = r"\d[\d.,]* ?(?:m?c?g|micrograms?|units)\b"
# A prescription's parts: what a request or a heading calls each, and its shape among other words.
_PARTS = {
    "Max": (r"max|limit", rf"\bmax\w*\W+({_MASS}(?: ?(?:/|in|per) ?(?:24 ?h\w*|day))?)"),
    "Strength": (r"strength|conc", rf"({STRENGTH.pattern}|{_MASS}(?= (?:tab|cap|vial|amp)))"),
    "Dose": (r"dos(?:e|age)", ""),
    "Given": (r"given|administered", ""),
    "Route": (r"route|via", ""),
    "Frequency": (
        r"freq|how often|schedule|timing|interval|times (?:a|per) day",
        r"\b((?:\d+-)?\d+[- ]?hourly|q\d+(?:-\d+)? ?h\b|every \d+ hours)",
    ),
    "Duration": (r"duration|course|how long", r"\b(?:for|x) ?(\d+ (?:day|week)s?)"),
    "Notes": (r"note|status|comment|remark|stop|end|hold|instruction", ""),
    "Prescriber": (r"prescriber|(?:who|by) (?:prescribed|ordered)|(?:prescribed|ordered) by|doctor", ""),
    "Start": (r"start|commenced|from|date|since", ""),
    "Time": (r"time|due|when", ""),
}
_AS_ORDERED = "It is one dose as it was ordered, and not what was given then."
_STOPPED = re.compile(
    r"(?i)\b(?:stop(?:ped)?\b(?! (?:if|when|after|on))|ceased|discontinued|d/c"
    r"|(?:with)?held|on hold|suspended|cancell?ed)"
)
_AS_REQUIRED = re.compile(r"\b(?:prn|sos|(?:as|when)[ -](?:required|needed))\b", re.IGNORECASE)
_TIMES_A_DAY = {
    r"qds|qid|(?:4|four) ?(?:x|times)": 4,
    r"tds|tid|(?:3|three) ?(?:x|times)|thrice": 3,
    r"bd|bid|twice|(?:2|two) ?(?:x|times)": 2,
    r"od|qd|om|on|qhs|hs|qam|qpm|mane|nocte|nightly|daily|once|at night|at bedtime"
    r"|(?:every|each|in the) (?:morning|evening|night|day)(?! and)": 1,
}
# What says so in a request or a heading, and the shape of the amount.
_ASPECTS = {
    "strength": (r"\b(?:strength|conc(?:entration|n)?|syringe|dilution|mix)\b", STRENGTH.pattern),
    "dose": (rf"\bdos(?:e|age|ing)\b|{DOSE_UNIT}", rf"\d[\d.]* ?{DOSE_UNIT}"),
    "rate": (rf"\b(?:rate|speed|running|fast)\b|{RATE_UNIT}", rf"\d[\d.]* ?{RATE_UNIT}"),
}
_STAND_INS = {"rate": ("rate", "", "dose"), "dose": ("dose", "", "rate"), "strength": ("strength",)}
_DOSE = (
    r"(?<![\w./-])(\d[\d.,]* ?(?:m?c?g|[µμ]g|(?:micro|milli)?grams?|units?|iu|mmol|meq|ml))\b(?! ?/| in \d)"
)
_BETWEEN = r"(?:[ :,]+(?:dose|of|at|to|was|given|started|increased|reduced|bolus|iv|po|im|sc|oral))*[ :]+"
_DOSE_AFTER, _DOSE_BEFORE = re.compile(f"(?i){_BETWEEN}{_DOSE}"), re.compile(f"(?i){_DOSE}(?: of| iv| po)+ $")
_NOT_GIVEN = re.compile(
    r"(?i)\b(?:if|unless|consider|not|no|refused|declined|allerg\w+|plan|hold|due|max\w*)\b"
)
_FLUIDS = {"saline", "hartmann", "ringer", "plasmalyte", "dextrose"}
_FILLER = {"the", "of", "in", "infusion", "drip", "pump", "iv"}


def medicines_on(page: Page) -> list[str]:
    doses = (c for c in page.cells if c.column.lower() in ("dose", "dosage"))
    return list(dict.fromkeys(cell.label for cell in doses))


def drugs_listed(page: Page, request: str) -> tuple[list[str], list[str]] | None:
    """For "drugs", "oral drugs" or "stopped drugs": those asked for, and those left out as stopped."""
    due = re.fullmatch(r"(?i)(.+?) (?:due )?at (.+)", request)
    if due and (time := time_of(due[2])) and (listed := drugs_listed(page, due[1])):
        running, ended = ([drug for drug in some if _is_due(page, drug, time)] for some in listed)
        return (running, ended) if running or ended else None
    asked, drugs = _DRUGS.fullmatch(request), medicines_on(page)
    said = ((asked["kind"] or "") if asked else request).strip().lower()
    if said in ("refused", "declined", "omitted", "missed"):
        charted = [drug for drug in drugs if any(said in cell.text.lower() for cell in page.row(drug))]
        return (charted, []) if charted else None
    purpose = stems_in(request) - {"drug", "med", "medicine", "medication"}
    reasons = [cell for cell in page.cells if cell.column.lower() == "indication" and cell.label in drugs]
    treating = [cell.label for cell in reasons if purpose and purpose <= stems_in(cell.text)]
    is_a_name = sign_of(request) or any(purpose <= stems_in(label) for label in page.labels)
    if treating and (re.search(r"(?i)\b(?:drug|med)", request) or not is_a_name):
        asked, drugs = _DRUGS.fullmatch("drugs"), treating
    elif key_of(said) in KINDS and key_of(said) not in map(key_of, page.labels):
        asked, drugs = _DRUGS.fullmatch("drugs"), [drug for drug in drugs if _is_of_kind(drug, key_of(said))]
    if not (asked and drugs):
        return None
    if (is_prn := _AS_REQUIRED.fullmatch(said)) or re.search(r"(?i)\bregular\b", request):
        drugs = [drug for drug in drugs if _is_as_required(page, drug) == bool(is_prn)]
    kind, stopped = (asked["kind"] or "").strip(), [drug for drug in drugs if stop_of(page, drug)]
    if _STOPPED.fullmatch(kind):
        once = [
            drug for drug in drugs if "held" in said and any(said in c.text.lower() for c in page.row(drug))
        ]
        return list(dict.fromkeys(stopped + once)), []
    if route := next((names for names in _ROUTES if re.fullmatch(names, kind, re.IGNORECASE)), None):
        routes = [cell for drug in drugs for cell in cells_about(page, drug, "route", "")]
        drugs = [cell.label for cell in routes if re.search(rf"(?i)\b(?:{route})\b", cell.text)]
    if not drugs or (kind and not (route or is_prn)):
        return None
    return [drug for drug in drugs if drug not in stopped], [drug for drug in drugs if drug in stopped]


def _is_due(page: Page, drug: str, time: str) -> bool:
    """By its list of times, which may be bare hours, or by an entry under that time."""
    listed = " ".join(c.text for c in page.row(drug) if _part_in(c.column) == "Time")
    times = [
        time_of(one + ":00" * (len(one) < 3)) for one in re.findall(r"(?i)\d[\d:.]*(?: ?[ap]m)?", listed)
    ]
    return time in times or any(cell.text and time_of(cell.column) == time for cell in page.row(drug))


def _is_of_kind(drug: str, kind: str) -> bool:
    return kind in KINDS and bool(re.search(KINDS[kind], " ".join(generics_in(drug))))


def _is_as_required(page: Page, drug: str) -> bool:
    """By its own words, or by the title of its part of the chart."""
    row = page.row(drug)
    titles = [
        line.text
        for line in page.lines
        if line.box.turned(page.turn).y < row[0].box.turned(page.turn).y
        and re.match(rf"(?i)regular|scheduled|once only|stat\b|{_AS_REQUIRED.pattern}", line.text)
        and not any(cell.box.holds(line.box) for cell in page.cells if cell.column)
    ]
    return any(_AS_REQUIRED.search(text) for text in (*titles[-1:], *(cell.text for cell in row)))


def medicine_named(page: Page, request: str) -> tuple[list[str], str]:
    """The prescriptions that a request names, and the rest of its words."""
    terms = terms_of(request)

    def is_in(label: str, term: Term) -> bool:
        names = keys_in(label) | generics_in(label)
        return _is_of_kind(label, term.text) or any(_is_same(term.text, own, "-" in request) for own in names)

    fits = {label: [term for term in terms if is_in(label, term)] for label in medicines_on(page)}
    fits = {label: found for label, found in fits.items() if any(len(term.text) > 2 for term in found)}
    if not fits or key_of(request) in KINDS:
        return [], request
    best = max(fits.values(), key=len)
    rest = " ".join(t.text for t in terms if t not in best and t.text not in ("at", "of", "the", "s"))
    named = [label for label in fits if fits[label] == best]
    if re.match("last (?:given|dose|had)", rest) and cells_about(page, named[0], "given", ""):
        rest = "given"
    return named, rest


def cells_about(page: Page, label: str, aspect: str, request: str) -> list[Cell]:
    """Under the heading that `aspect` means, or the time that the request names."""
    row, part = page.row(label), _part_in(aspect)
    headed = [cell for cell in row if part and _part_in(cell.column) == part]
    for cell in row if part and _PARTS[part][1] and (part == "Max" or not headed) else ():
        if found := re.search(_PARTS[part][1], f"{label} | {cell.text} {cell.unit}", re.IGNORECASE):
            boxes = [line.box for line in page.lines if found[1] in line.text] or [cell.box]
            box, (text, unit) = min(boxes, key=lambda box: abs(box.y - cell.box.y)), amount_of(found[1])
            return [Cell(label=label, column=part, text=text, unit=unit, box=box, doubt=cell.doubt)]
    headed = [c for c in row if aspect and key_of(c.column) == key_of(aspect)] or headed
    days = [cell.column for cell in row if re.search(r"\d", cell.column)]
    if headed and part == "Dose" and columns_at(days, re.split(" (?:at|on) ", request)[-1]):
        return [cell.model_copy(update={"doubt": cell.doubt or _AS_ORDERED}) for cell in headed]
    if headed or part not in ("", "Given", "Time"):
        return headed
    for when in (aspect, *reversed(re.split(" (?:at|on) ", request))):
        if named := columns_at([cell.column for cell in row], when):
            return [cell for cell in row if cell.column in named]
    return [cell for cell in row if part and aspect.isalpha() and is_timed(cell.column) and cell.text]


def _part_in(text: str) -> str:
    return next((part for part, (said, _) in _PARTS.items() if re.search(rf"(?i)\b(?:{said})", text)), "")


def stop_of(page: Page, label: str) -> Cell | None:
    """A dose that was withheld stops nothing if a later one is charted."""

    def stops(cell: Cell) -> bool:
        said = cell.text.split(", ")[-1] if is_timed(cell.column) else cell.text
        return bool(_STOPPED.search(said) or _STOPPED.match(cell.column) and re.search(r"\d", said))

    row = page.row(label)
    earlier = [cell for cell in row if is_timed(cell.column) and cell.text][:-1]
    return max((c for c in row if stops(c) and c not in earlier), key=lambda c: len(c.text), default=None)


def record_of(page: Page, label: str) -> list[Cell]:
    parts = (cell for name in ("dose", "route", "frequency") for cell in cells_about(page, label, name, ""))
    return [cell for cell in parts if cell.text]


def times_a_day(text: str) -> Decimal | None:
    text = text.lower().replace(".", "")
    if re.search(r"week|month|alternate|other day|stat|once only", text):
        return None
    if every := re.search(r"\b(?:q|every) ?([1-9]\d?) ?h|\b([1-9]\d?)[- ]?(?:hourly|hrly)", text):
        return Decimal(24) / int(every[1] or every[2])
    return next((Decimal(n) for said, n in _TIMES_A_DAY.items() if re.match(rf"(?:{said})\b", text)), None)


def _is_same(asked: str, printed: str, is_clipped: bool) -> bool:
    """A name may be cut short (more so in pip-taz), misspelt by a letter, or the drug's other name."""
    is_short = len(asked) > 3 - is_clipped and printed.startswith(asked)
    is_misspelt = len(asked) > 6 and OSA.distance(asked, printed) < 2
    return is_short or is_misspelt or generics_in(asked) == generics_in(printed)


def infusion_named(page: Page, name: str) -> list[Cell] | None:
    """The cells of every row that fits. None if the name is not about an infusion."""
    if (syringe := re.fullmatch(r"(?i)(.+?) (?:syringe |bag )?volume", name)) and drug_in(name):
        return [*_volumes(syringe[1], infusion_named(page, f"{syringe[1]} strength") or [])]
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


def _volumes(drug: str, strengths: list[Cell]) -> Iterator[Cell]:
    for cell in strengths:
        if found := re.search(r"(?i)(?:/|in) ?(\d+) ?m[l1]", f"{cell.text} {cell.unit}"):
            yield cell.model_copy(update={"label": f"{drug} volume", "text": found[1], "unit": "mL"})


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
    if not labels and words in (["fluid"], ["saline"]):
        labels = [label for label in page.labels if generics_in(label) & (_FLUIDS & {*words} or _FLUIDS)]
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
            cells += [_amount(page, line, found.span(), f"{lead} {kind}")] if found else []
    return cells


def doses_noted(page: Page, request: str) -> list[Cell]:
    """For "DRUG dose": each amount that a sentence puts right beside that drug's name."""
    asked = re.fullmatch(r"(?i)(?:the )?(?:dos(?:e|age) of (.+)|(.+?)(?:'s)? dos(?:e|age))", request)
    name, cells = key_of(asked[1] or asked[2]) if asked else "", []
    for line in sentences_on(page) if name else ():
        for _, start, end in (r for r in runs_in(line.text, 3) if generics_in(r.text) == generics_in(name)):
            found = _DOSE_AFTER.match(line.text, end) or _DOSE_BEFORE.search(line.text, 0, start)
            if found:
                cell = _amount(page, line, found.span(1), f"{line.text[start:end]} dose")
                clause = line.text[:start].split("; ")[-1] + line.text[start:].split("; ")[0]
                if unsure := _STOPPED.search(clause) or _NOT_GIVEN.search(clause):
                    cell.doubt = cell.doubt or f"The note says '{unsure[0].lower()}'."
                cells.append(cell)
    return cells


def _amount(page: Page, line: Line, span: tuple[int, int], label: str) -> Cell:
    """It shares the doubt of the cell that it stands in, and yields to a correction of that."""
    box = part_of(line, *span).box
    holder = next((cell for cell in page.cells if cell.box.holds(box)), None)
    text, unit = amount_of(line.text[slice(*span)])
    own = Cell(label=label, text=text, unit=unit, box=box, doubt=holder.doubt if holder else None)
    return holder if holder and holder.corrected_from is not None else own
