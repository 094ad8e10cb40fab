"""Label-value pairs outside tables: with a colon or without, several on a line, the value beside or below."""

import re
from itertools import pairwise, takewhile

from tools.page.layout.gases import gases_timed, title_end
from tools.page.ocr.tokens import Found, Rules, Run, Token, around, is_legible, level_of, text_of
from tools.page.text.signs import is_field, key_of, sign_of, signs_in
from tools.page.text.times import DATE
from tools.page.text.totals import asks_for_total
from tools.page.text.units import CURRENCY, is_unit, split_label, split_value

_NUMERIC = re.compile(rf"(?:{CURRENCY}|[-<>(#])*\d(?!\d*-[a-z]{3})")
_TIME = re.compile(r"(?<![\d:])(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?(?: ?[AaPp][Mm])?(?!\d)")
# Till rolls fade and get ticked: "28-90" and "48.00x" are amounts.
_SMUDGED_AMOUNT = re.compile(rf"[^\w$£€₹-]*({CURRENCY})? ?(\d+(?:,\d{{3}})*) ?[-.,:· ] ?(\d\d) ?\D{{0,2}}")
# What follows one of these is one text, whatever numbers it holds.
_NOTE = re.compile(
    r"(?i)(?:\S+ ){0,2}(?:note|comment|remark|plan|instruction|impression|escalation|history)s? ?:"
)
_LIST = re.compile(r"(?i)(?:target|goal|aim|syringe|dilution)s? ?:")
_UNMARKED = "None of its options is marked."
_EITHER = re.compile(r"(?i)y(?:es)?\W+no?|no?\W+y(?:es)?|m(?:ale)?\W+f(?:emale)?|left\W+right")
_MORE_NUMBERS = "More numbers follow it, under no heading."
# The last word of a label that is no other's: "Account name", "Zip code".
_KINDS = re.compile(r"(?i)(?:name|code|id|number|no|type|address|status|date)\W*")
_SEPARATORS = {"|", "·", "•", "—", "–", "-", ";"}


def is_note(words: Run) -> bool:
    return bool(_NOTE.match(text_of(words)) or _LIST.match(text_of(words)))


def pairs_in(rows: list[list[Run]], rules: Rules) -> list[Found]:
    """The pairs among rows of phrases."""
    parted = [[part for phrase in row for part in _parts(unlisted(phrase))] for row in rows]
    pairs: list[tuple[Run, Run]] = []
    taken: set[Token] = set()
    for index, row in enumerate(parted):
        for place, part in enumerate(row):
            if part[0] in taken:
                continue
            beside = list(takewhile(lambda other: other[0] not in taken, row[place + 1 :]))
            label, value = _priced(part, beside) or _halves(part)
            if label and beside and re.fullmatch(CURRENCY, text_of(value)):
                value = value + beside[0]
            if label and not value:
                below = _below(part, parted[index + 1 : index + 3])
                value = _value_for(label, beside, below if below and below[0] not in taken else [], rules)
            if label and (value or (text_of(label).endswith(":") and sign_of(text_of(label)))):
                pairs.append((label, value))
                taken.update(label + value)
    after = {word: row[at + 1 :] for row in parted for at, part in enumerate(row) for word in part[-1:]}
    found = []
    for label, value in pairs:
        rest = list(takewhile(lambda part: part[0] not in taken, after.get(value[-1], []) if value else []))
        found += _each(_with_rest(label, value, rest))
    # "P = pain" is a key to a chart's letters.
    named = [pair for pair in found if re.search(r"[^\W\d]", pair.label)]
    return gases_timed([pair for pair in named if pair.label[1:] or not pair.text[:2].isalpha()], rows)


def unlisted(phrase: Run) -> Run:
    """Without its bullet, its number in a list, or its quantity."""
    return (
        phrase[1:] if re.match(r"(?:[-•*·]|\d\d?[.)]|\d ?x?) [A-Z][A-Za-z]{2}", text_of(phrase)) else phrase
    )


def _priced(part: Run, beside: list[Run]) -> tuple[Run, Run] | None:
    """Goods, whatever numbers their name holds, and the amount that ends their line."""
    numbers = list(takewhile(lambda other: _is_number(text_of(other).replace(" ", "")), beside))
    is_priced = numbers and re.fullmatch(rf"-?(?:{CURRENCY})? ?[\d,]+\.\d\d", text_of(numbers[-1]))
    is_counted = len(numbers) == 1 or (numbers and text_of(numbers[0]).isdigit())
    is_named = re.match(r"\S*[^\W\d]{2}", text_of(part)) and not sign_of(text_of(part[:1]))
    return (part, numbers[-1]) if is_priced and is_counted and is_named and ":" not in text_of(part) else None


def _with_rest(label: Run, value: Run, rest: list[Run]) -> Found:
    """What follows a value and belongs to nothing else shows it to be one of several."""
    is_number = _is_number(text_of(value).replace(" ", ""))
    shape = re.compile(r"[-+]? ?[\d.,/]+" if is_number else r"[^\W\d]+(?: [^\W\d]+)?")
    alike = list(takewhile(lambda part: shape.fullmatch(text_of(part)), [value, *rest]))
    options = value + [word for part in alike[1:] for word in part]
    if 0 < len(ringed := [word for word in options if word.is_ringed]) < len(options):
        return _pair(label, ringed)._replace(rect=around(label + options))
    if is_number and len(text_of(options[len(value) :])) > 1:  # a lone digit is as often a speck
        return _pair(label, value)._replace(legible=False, why_not=_MORE_NUMBERS)
    if not is_number and (len(alike) > 2 or _EITHER.fullmatch(text_of(options))):
        return _pair(label, options)._replace(legible=False, why_not=_UNMARKED)
    return _pair(label, value)


def _each(pair: Found) -> list[Found]:
    """ "Age/Sex: 44 Y / F" is two."""
    labels, values = (re.split(r" ?/ ?", text) for text in pair[:3:2])
    if len(labels) != len(values) or not all(
        is_field(label) or key_of(label) == "age" for label in labels[1:] or [""]
    ):
        return [pair]
    parts = zip(labels, map(split_value, values), strict=True)
    return [pair._replace(label=label, text=text, unit=unit) for label, (text, unit) in parts]


def _pair(label: Run, value: Run) -> Found:
    name, label_unit = split_label(text_of(label))
    amount = _SMUDGED_AMOUNT.fullmatch(text_of(value)) if asks_for_total(name) else None
    text, unit = split_value(text_of(value).rstrip(" |·•;"))
    if sign_of(name) and (bare := split_value(re.sub(r" (?:on .*|\([^\d]*\))$", "", text)))[1]:
        text, unit = bare  # "96% on air", "190 mg/dL (high)"
    if amount:
        text, unit = f"{amount[2]}.{amount[3]}", amount[1]
    elif re.fullmatch(r"[-–—_.]*", text):
        text = ""
    elif key_of(name).endswith(("date", "datetime")) and (date := DATE.search(text)):
        text, name = date[0], re.sub(r"(?i)\W*time$", "", name)
    return Found(name, "", text, unit or label_unit, around(label + value), is_legible(value))


def colons_joined(row: list[Run]) -> list[Run]:
    """A colon that is set apart, as in a form with aligned colons, belongs to the label before it.

    A list of targets or syringes goes on along its line.
    """
    joined: list[Run] = []
    for phrase in row:
        is_listed = joined and _LIST.match(text_of(joined[-1])) and ":" not in text_of(phrase)
        if joined and (is_listed or phrase[0].text in (":", "=")):
            joined[-1] = joined[-1] + phrase
        else:
            joined.append(phrase)
    return joined


def _is_known(words: Run) -> bool:
    name = split_label(text_of(words))[0]
    is_of_a_kind = 1 < len(words) < 4 and _KINDS.fullmatch(words[-1].text)
    return is_field(name) or bool(sign_of(name) or is_of_a_kind)


def _is_number(word: str) -> bool:
    return bool(_NUMERIC.match(word)) and not re.fullmatch(
        r"\(?\d+(?:\.\d+)?%\)?:|\(\d+ ?[-–] ?\d+\):?|\d+-\d\):?", word
    )


def _ends_label(word: str) -> bool:
    return word.endswith((":", "=")) and not re.fullmatch(r"\d+:|[(\[][^)\]]*", word)


def _parts(phrase: Run) -> list[Run]:
    """A phrase cut before each label but its first: "Height: 178 cm Weight: 92 kg"."""
    colons = [index for index, word in enumerate(phrase) if _ends_label(word.text)]
    if is_note(phrase):
        colons = [at for at in colons if at == colons[0] or is_note(phrase[at : at + 1])]
    cuts = {0, title_end(phrase), len(phrase)}
    for before, colon in pairwise([-1, *colons]):
        between = phrase[before + 1 : colon + 1]
        if before >= 0 or any(word.text in _SEPARATORS or _is_number(word.text) for word in between[1:-2]):
            cuts.add(colon + 1 - _label_length(between, keep=before >= 0))
    plain = [word for word in phrase if re.fullmatch(r"[a-z]{2,}[.,]?", word.text) and not is_unit(word.text)]
    if not is_note(phrase) and sum(not _is_known([word]) for word in plain) < 3:
        cuts |= {start for start in range(1, len(phrase) - 1) if _starts_pair(phrase, start)}
    cuts |= {index + 1 for index, word in enumerate(phrase) if word.text in ("·", "•")}
    parts = [phrase[start:end] for start, end in pairwise(sorted(cuts))]
    return [part[:-1] if len(part) > 2 and part[-1].text in _SEPARATORS else part for part in parts]


def _starts_pair(phrase: Run, start: int) -> bool:
    """Whether a known label and its number begin here, after another value or a wider space."""
    before, first, second = phrase[start - 1 : start + 2]
    if _ends_label(before.text) or _ends_label(first.text) or is_unit(first.text):
        return False
    if is_unit(f"{before.text} {first.text}"):
        return False
    ends_value = re.search(r"\d$|[,;|·•—–-]$", before.text) or _is_number(before.text)  # "185cm" too
    follows_value = ends_value or (start > 1 and is_unit(before.text))
    space, next_space = first.rect.left - before.rect.right, second.rect.left - first.rect.right
    is_set_off = space > max(0.4 * first.rect.height, 1.8 * next_space)
    label = list(takewhile(lambda word: not _is_number(word.text), phrase[start:]))
    return (
        bool(follows_value or is_set_off)
        and 0 < len(label) < min(4, len(phrase) - start)
        and _is_known(label)
    )


def _label_length(words: Run, keep: bool) -> int:
    """How many of the last words are a label, the first being the value before it if `keep`."""
    longest = 1
    while longest < min(4, len(words) - keep):
        word = words[-longest - 1].text
        after_number = longest + 1 < len(words) and _is_number(words[-longest - 2].text)
        if (
            _is_number(word)
            or word in _SEPARATORS
            or re.search(r"[,;]$|[a-z]{4}\.$", word)
            or (is_unit(word) and after_number)
        ):
            return longest
        longest += 1
    for size in range(longest, 0, -1):
        text = split_label(text_of(words[-size:]))[0]
        if is_field(text) or any(m.start == 0 and m.end == len(text) for m in signs_in(text)):
            return size
    return min(longest, 2 if words[-1].text == ":" or words[-1].text[0].islower() else 1)


def _halves(part: Run) -> tuple[Run, Run]:
    """A part's label and value, either of which may be missing."""
    for index, word in enumerate(part[:8]):
        if _ends_label(word.text):
            return part[: index + 1], part[index + 1 :]
    if DATE.match(text_of(part)):
        return [], part
    numbers = [i for i, word in enumerate(part) if _is_number(word.text)]
    numbers = [
        i
        for i in numbers
        if not (i and re.fullmatch(r"\(?[\d.]+%\)?", part[i].text) and not _is_known(part[:i]))
    ]
    if not numbers:
        is_named = len(part) == 3 and key_of(part[0].text) in ("name", "patient") and part[1].text.istitle()
        if is_named and not re.search(r"(?i)chart|record|sheet|obs|detail|info|sign|name", text_of(part[1:])):
            return part[:1], part[1:]
        is_sentence = part[-1].text.endswith(".") and sum(word.text.islower() for word in part) > 2
        return (part, []) if len(part) <= 7 and not is_sentence else ([], [])
    start = numbers[0] - bool(numbers[0] and re.fullmatch(CURRENCY, part[numbers[0] - 1].text))
    label, value = part[:start], part[start:]
    plain = len(value) == 1 or all(
        _is_number(w.text) or is_unit(w.text) or w.text in ("ft", "/") for w in value
    )
    if (
        label
        and len(label) <= 5
        and (plain or DATE.match(text_of(value)) or (_is_known(label) and len(value) <= 4))
    ):
        is_sentence = len(label) > 3 and sum(word.text.islower() for word in label) > 2
        return ([], []) if is_sentence else (label, value)
    return [], []


def _value_for(label: Run, beside: list[Run], below: Run, rules: Rules) -> Run:
    """A number before words, since a button may stand nearer than the reading. A box keeps its own."""
    announced, place = _ends_label(label[-1].text) or _is_known(label), around(label)
    if len(beside) > 1 and re.fullmatch(CURRENCY, text_of(beside[0])):
        beside = [beside[0] + beside[1], *beside[2:]]
    right = beside[0] + (beside[1] if beside[1:] and is_unit(text_of(beside[1])) else []) if beside else []
    is_shown_large = below and below[0].rect.height > 1.15 * place.height and _is_value(below, False)
    if right and _is_value(right, False) and not (is_shown_large and len(text_of(right)) < 3):
        return right
    is_boxed = below and rules.share_a_box(place, around(below)) and not below[0].text.islower()
    is_boxed = is_boxed and rules.between_columns(place.left - place.height, place.x, place.y)
    if below and (is_boxed or sign_of(text_of(label))) and _is_value(below, bool(is_boxed)):
        return below
    if sign_of(text_of(label)) and not _ends_label(label[-1].text) and max(len(label), len(right)) > 2:
        return []  # a title or a remark that only mentions a sign
    is_remark = len(right) > 6 and right[0].rect.left - place.right > 4 * place.height and not is_note(label)
    under = below if below and announced and _is_value(below, announced) else []
    is_far = under and right and right[0].rect.left - place.right > 10 * place.height
    return right if right and _is_value(right, announced) and not (is_far or is_remark) else under


def _is_value(words: Run, announced: bool) -> bool:
    if any(_ends_label(word.text) for word in words):
        return False
    if _is_number(text_of(words).replace(" ", "")):
        return True
    label, value = _halves(words)
    return announced and not (text_of(label)[1:] and _is_known(label) and (value or len(label) <= 3))


def _below(label: Run, rows: list[list[Run]]) -> Run:
    rect = around(label)
    for part in (part for row in rows for part in row):
        other = around(part)
        offset = min(abs(other.left - rect.left), abs(other.x - rect.x), abs(other.right - rect.right))
        aligned = offset < rect.height or (offset < 2.5 * rect.height and other.lines_up_with(rect))
        if aligned and 0 < level_of(part) - rect.y < 1.2 * (rect.height + part[0].rect.height):
            return part
    return []


def dated_by_shape(phrases: list[Run], pairs: list[Found]) -> list[Found]:
    """A date or a time is called so when no label on the page does."""
    labels = {key_of(pair.label) for pair in pairs if re.search(r"\d", pair.text)}
    if any(_TIME.search(pair.column) for pair in pairs):
        labels.add("time")  # on a chart, a loose time is not the page's own
    owned = [
        pair.text for pair in pairs if re.search(r"(?i)birth|collect|d\.?o\.?b|born|exp|due|admi", pair.label)
    ]
    found = []
    for label, pattern in (("Date", DATE), ("Time", _TIME)):
        for phrase in phrases if key_of(label) not in labels else []:
            text = text_of(phrase)
            match = pattern.search(text)
            is_sentence = sum(word.text.islower() for word in phrase) > 3
            if match and not any(match[0] in value for value in owned) and not is_sentence:
                words = phrase[text[: match.start()].count(" ") : text[: match.end()].count(" ") + 1]
                found.append(Found(label, "", match[0], "", around(words), is_legible(words)))
                break
    return found
