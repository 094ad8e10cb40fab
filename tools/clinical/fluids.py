"""Which of a page's rows are fluid going in, and which are fluid coming out."""

import re
from itertools import accumulate, pairwise

from tools.page.content import Page
from tools.page.lookup.labels import signs_on
from tools.page.lookup.telling import number_in
from tools.page.text.drugs import drug_in
from tools.page.text.times import is_timed

_OUT = (
    r"\bout(?:put)?\b|urin|\bu/?op?\b|drain|aspirat|vomit|emesis|stoma|ostomy|stool|bowel|loss|\bebl\b"
    r"|ultrafilt|\buf\b|remov|catheter|\b(?:idc|icd|foley|evd|jp)\b|suction|residual|chest tube|diuresis"
    r"|\bvoid|\bl(?:i|i?w)s\b"
)
_CRYSTALLOIDS = (
    r"saline|nacl|hartmann|ringer|plasma-?lyte|dextrose|crystalloid|maintenance|\b(?:ns|rl|lr|dns|d5w?|csl)\b"
    r"|sodium (?:chloride|lactate)"
)
_IN = (
    r"\bin(?:take|put)?\b|\bi\.?v\.?(?:f|pb)?\b|\boral|\bpo\b|feed|nutri|enteral|alyte|\btpn\b|parenteral|flush|bolus|fluid"
    rf"|{_CRYSTALLOIDS}|plasma|glucose|\b(?:prbc|ffp)\b|blood|albumin"
    r"|colloid|water|drink|sips|\bmeds?\b|medic|drugs|antibiotic|infusion|transfus|packed"
)
# How a route is asked for, whether it goes in, and how its rows are labelled.
_ROUTES = (
    (r"oral(?: fluids?)?|po|drinks?|drunk|by mouth", True, r"\boral|\bpo\b|drink|mouth"),
    (
        r"(?:iv|intravenous) fluids?|ivf",
        True,
        rf"^(?:iv|intravenous)(?: in| fluids?|f| amount| vol\w*)?(?: \(|$)|^ivf\b|{_CRYSTALLOIDS}",
    ),
    (r"iv|intravenous", True, rf"\bivf?\b|intravenous|infusion|antibiotic|{_CRYSTALLOIDS}"),
    (r"blood(?: products?)?|transfusions?|packed (?:red )?cells", True, r"blood|\b(?:p?rbc|ffp)s?\b|packed"),
    (r"(?:(?:ng|nasogastric|enteral|tube) )?feeds?", True, r"feed|enteral\b(?<!parenteral)"),
    (r"rl|lr|csl|hartmann'?s|ringer'?s(?: lactate)?", True, r"ringer|hartmann|\b(?:rl|lr|csl)\b"),
    (r"drains?|drainage", False, r"drain|chest tube|\b(?:icd|evd|jp)\b"),
    (r"chest (?:drain|tube)s?", False, r"chest|\bic[cd]\b|pleural|mediastinal"),
    (r"aspirates?|(?:ng|\w*gastric) (?:aspirates?|output|loss(?:es)?)", False, r"\bngt?\b|gastric|aspirat"),
    (r"vomit(?:s|us)?|emesis", False, r"vomit|emesis"),
)
_BALANCE = r"\bbal\b|balance|\bnet\b(?!.*(?:\buf\b|ultrafilt|remov))"
_SO_FAR = r"cumul|\bcum\b|running|progressive|so far"
_NO_FLOW = rf"{_BALANCE}|{_SO_FAR}|tidal|\bvt[ei]?\b|\btv\b|stroke|target|scan"
_NO_FLOW += r"|\b(?:colou?r|type|site|appearance)\b|dialysate|effluent"
SIDE = re.compile(r"(?:fluids? )?(?:in(?:take|put)?|out(?:put)?|losses)s?", re.IGNORECASE)
_TOTAL = r"total|^(?:fluids? )?(?:in(?:take|put)?|out(?:put)?)$"


def flows_on(page: Page) -> tuple[list[str], list[str], list[str]]:
    """The rows in, the rows out, and the other rows of volumes. A written total counts only by itself."""
    volumes = [label for label, sign in signs_on(page).items() if _is_volume(page, label, sign)]
    worded = [label for label in volumes if _has_only_words(page, label)]
    volumes = [label for label in volumes if label not in worded]
    out = [label for label in volumes if way_of(label) == "out"]
    rest = [label for label in volumes if label not in out]
    going_in = [label for label in rest if way_of(label) == "in" or _is_pumped(page, label)]
    return (
        _parts(page, going_in),
        _parts(page, out),
        [label for label in rest if label not in going_in] + worded,
    )


def way_of(label: str) -> str | None:
    """In, out or neither, if a label says. The side of the chart that it is on outweighs its words."""
    if re.search(_NO_FLOW, label, re.I):
        return "neither"
    words = side[1] if (side := re.search(rf"(?i)\(({SIDE.pattern})\b[^/]*\)$", label)) else label
    if re.search(_OUT, words, re.I) and not drug_in(words):
        return "out"
    return "in" if re.search(_IN, words, re.I) or drug_in(words) else None


def rows_by_route(page: Page, name: str) -> list[str]:
    """Those that "IV", "oral intake" or "drains" stands for."""
    for asked, inwards, printed in _ROUTES:
        if re.fullmatch(rf"(?i)(?:{asked})(?: in(?:take|put)?| out(?:put)?| loss(?:es)?)?", name):
            return [label for label in flows_on(page)[not inwards] if re.search(printed, label, re.I)]
    return []


def is_charted_flow(page: Page, label: str | None) -> bool:
    """Whether a row is the page's own intake, output or balance at each time, and no sum of other rows."""
    if not label or sum(bool(cell.text) and is_timed(cell.column) for cell in page.row(label)) < 2:
        return False
    return any(label in labels for labels in flows_on(page)) or not re.search(_TOTAL, label, re.I)


def total_above(page: Page, way: str, sums: list[float]) -> str | None:
    """A written total that exceeds the sum at most times. That is no slip in adding, but a missed row."""
    for label in page.labels:
        if SIDE.fullmatch(re.sub(r"(?i)\b(?:hourly|total)\b", "", label).strip()) and way_of(label) == way:
            written = [*_amounts(page, label).values()]
            is_each = len(written) == len(sums) and written != sorted(written)
            if is_each and 2 * sum(a > b + 1 for a, b in zip(written, sums, strict=True)) > len(sums):
                return label
    return None


def is_running(page: Page, label: str) -> bool:
    """Whether a row is a total so far: by its name, by rising all along, or by what went in and out."""
    amounts = _amounts(page, label)
    if re.search(_SO_FAR, label, re.I):
        return True
    if re.search(r"(?i)total|removed|infused|delivered|demands", label) and not _is_pumped(page, label):
        is_long = len(amounts) > 4 or 0 in amounts.values()
        if is_long and all(a < b for a, b in pairwise(amounts.values())):
            return True
    if not re.search(_BALANCE, label, re.I):
        return False
    going_in, out, _ = flows_on(page)
    flows = [(1 if one in going_in else -1, _amounts(page, one)) for one in going_in + out]
    columns = [cell.column for cell in page.row(label)]
    nets = [sum(way * own.get(column, 0) for way, own in flows) for column in columns]
    each, so_far = (
        [amounts[column] - net for column, net in zip(columns, row, strict=True) if column in amounts]
        for row in (nets, accumulate(nets))
    )
    # A balance brought forward, or a slip in adding, moves all that follow it alike.
    return bool(flows) and sum(abs(b - a) for a, b in pairwise(so_far)) < sum(map(abs, each[1:]))


def running_balance(page: Page) -> str | None:
    """Its label, if the chart keeps no other balance. It is then what "the balance at noon" means."""
    labels = [label for label in page.labels if re.search(_BALANCE, label, re.I) and _amounts(page, label)]
    return labels[0] if len(labels) == 1 and re.search(_SO_FAR, labels[0], re.I) else None


def _amounts(page: Page, label: str) -> dict[str, float]:
    numbers = {cell.column: number_in(cell) for cell in page.row(label) if is_timed(cell.column)}
    return {column: number for column, number in numbers.items() if number is not None}


def _is_volume(page: Page, label: str, sign: str | None) -> bool:
    cells = [cell for cell in page.row(label) if is_timed(cell.column)]
    unit = next((cell.unit for cell in cells if cell.unit), "")
    is_named = not unit and sign in (None, "urine", "intake") and re.search(f"{_IN}|{_OUT}", label, re.I)
    is_volume = is_named or re.fullmatch(r"(?i)(?:mls?|cc|l)(?:/h\w*)?", unit)
    return bool(cells and is_volume) and not re.search(_NO_FLOW, label, re.I)


def _has_only_words(page: Page, label: str) -> bool:
    written = [cell.text for cell in page.row(label) if cell.text]
    return bool(written) and not any(text[0].isdigit() for text in written)


def _is_pumped(page: Page, label: str) -> bool:
    return any("/h" in cell.unit for cell in page.row(label))


def _parts(page: Page, labels: list[str]) -> list[str]:
    """Without totals. "Hourly output" is one if it is mostly the sum of the others, and else may be urine."""
    parts = {label: _amounts(page, label) for label in labels if not re.search(_TOTAL, label, re.I)}
    for label in [label for label in parts if any(map(SIDE.fullmatch, label.split()))]:
        others = [amounts for other, amounts in parts.items() if other != label]
        fits = [own == sum(row.get(at, 0) for row in others) for at, own in parts[label].items() if own]
        if sum(fits) > max(1, len(fits) / 2):
            del parts[label]
    return list(parts) or labels[:1]
