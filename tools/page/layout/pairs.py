"""Label-value pairs outside tables: with a colon or without, several on a line, the value beside or below."""

import re
from itertools import pairwise, takewhile

from tools.page.ocr.rows import joined_where, level_of
from tools.page.ocr.tokens import Found, Rules, Run, Token, around, is_legible, text_of
from tools.page.text.signs import is_field, key_of, sign_of
from tools.page.text.times import DATE, is_date, times_in
from tools.page.text.totals import asks_for_total
from tools.page.text.units import CURRENCY, is_unit, split_label, split_value
from tools.page.text.vocabulary import GAS_SIGNS

_NUMERIC = re.compile(rf"(?:{CURRENCY}|[-<>(#])*\d(?!\d*-[a-z]{3})")
# Till rolls fade and get ticked: "28-90" and "48.00x" are amounts.
_SMUDGED_AMOUNT = re.compile(rf"[^\w$£€₹-]*({CURRENCY})? ?(\d+(?:,\d{{3}})*) ?[-.,:· ] ?(\d\d) ?\D{{0,2}}")
# A till puts a minus, or a letter for the rate of tax, after the amount.
_PRICE = re.compile(rf"-?(?:{CURRENCY})? ?[\d,]+\.\d\d(?P<minus>-)?(?P<tax> ?(?:[ABFNSTXZ*]|SR|ZRL?))?")
_COUNT_OR_SIZE = re.compile(r"(?i)\d+|[\d.]+ ?(?:ct|pk|oz|lbs?|k?g|m?l)")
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
_ALLERGIES = re.compile(r"(?i)(?:known |drug )*allergies(?: ?(?:/|&|and) ?[a-z]+(?: reactions)?)?")
_SEPARATORS = {"|", "·", "•", "—", "–", "-", ";"}
_GAS = re.compile(r"(?i)\b(?:[av]bg|gas)\b")
_OF_A_GAS = {*GAS_SIGNS.replace("|", "").split(), "spo2"}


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
            if beside[1:] and re.fullmatch(CURRENCY, text_of(beside[0])):  # it has a column of its own
                beside[:2] = [beside[0] + beside[1]]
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
    named = [pair for pair in named if pair.label[-1] not in "<>≤≥"]  # "Call if SBP < 90" is no reading
    return _gases_timed([pair for pair in named if pair.label[1:] or not pair.text[:2].isalpha()], rows)


def unlisted(phrase: Run) -> Run:
    """Without its bullet, its number in a list, or its quantity."""
    lead = re.match(r"(?:[-•*·]|\d\d?[.)]|\d ?x?) (?=[A-Z][A-Za-z]-?[A-Za-z])", text_of(phrase))
    return phrase[lead[0].count(" ") if lead else 0 :]


def _priced(part: Run, beside: list[Run]) -> tuple[Run, Run] | None:
    """Goods, whatever numbers their name holds, and the amount that ends their line."""
    numbers = list(takewhile(lambda other: _is_number(text_of(other).replace(" ", "")), beside))
    is_priced = numbers and _PRICE.fullmatch(text_of(numbers[-1]))
    is_counted = len(numbers) == 1 or (numbers and _COUNT_OR_SIZE.fullmatch(text_of(numbers[0])))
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
        return _pair(label, value).doubted(_MORE_NUMBERS)
    if not is_number and (len(alike) > 2 or _EITHER.fullmatch(text_of(options))):
        return _pair(label, options).doubted(_UNMARKED)
    return _pair(label, value)


def _each(pair: Found) -> list[Found]:
    """ "Age/Sex: 44 Y / F" is two."""
    labels, values = (re.split(r" ?/ ?", text) for text in pair[:3:2])
    if [*map(key_of, labels)] in (["age", "sex"], ["age", "gender"]) and pair.unit in ("°F", "M"):
        values.append(pair.unit[-1])  # in "67 F", the letter passes for a unit
    are_fields = all(is_field(one) or sign_of(one) in ("age", "weight", "height") for one in labels[1:])
    if not 1 < len(labels) == len(values) or not are_fields:
        return [pair]
    parts = zip(labels, map(split_value, values), strict=True)
    return [pair._replace(label=label, text=text, unit=unit) for label, (text, unit) in parts]


def _pair(label: Run, value: Run) -> Found:
    name, label_unit = split_label(text_of(label))
    amount = _SMUDGED_AMOUNT.fullmatch(text_of(value)) if asks_for_total(name) else None
    printed = text_of(value).rstrip(" |·•;")
    if not (sign_of(name) or label[-1].text.endswith(":")) and (price := _PRICE.fullmatch(printed)):
        printed = (price["minus"] or "") + printed.removesuffix(price["tax"] or "").rstrip("-")
    text, unit = split_value(printed)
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
    """A colon that is set apart belongs to the label before it. A list of targets goes on along its line."""

    def goes_on(before: Run, phrase: Run) -> object:
        return phrase[0].text in (":", "=") or (_LIST.match(text_of(before)) and ":" not in text_of(phrase))

    return joined_where(goes_on, row)


def _is_known(words: Run) -> bool:
    name = split_label(text_of(words))[0]
    is_of_a_kind = 1 < len(words) < 4 and _KINDS.fullmatch(words[-1].text)
    return is_field(name) or bool(sign_of(name) or is_of_a_kind or _ALLERGIES.fullmatch(name))


def _is_number(word: str) -> bool:
    is_of_a_label = re.fullmatch(r"\(?\d+(?:\.\d+)?%\)?:|\(\d+ ?[-–] ?\d+\):?|\d+-\d\):?", word)
    return bool(_NUMERIC.match(word)) and not is_of_a_label


def _ends_label(word: str) -> bool:
    return word.endswith((":", "=")) and not re.fullmatch(r"\d+:|[(\[][^)\]]*", word)


def _parts(phrase: Run) -> list[Run]:
    """A phrase cut before each label but its first: "Height: 178 cm Weight: 92 kg"."""
    colons = [index for index, word in enumerate(phrase) if _ends_label(word.text)]
    colons[1:] = [at for at in colons[1:] if not is_date(phrase[at].text[:-1])]  # "withheld on 16/02: low BP"
    if is_note(phrase):
        colons = [at for at in colons if at == colons[0] or is_note(phrase[at : at + 1])]
    cuts = {0, _title_end(phrase), len(phrase)}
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
    is_of_a_unit = is_unit(first.text) or is_unit(f"{before.text} {first.text}")
    if is_of_a_unit or _ends_label(before.text) or _ends_label(first.text):
        return False
    ends_value = re.search(r"\d$|[,;|·•—–-]$", before.text) or _is_number(before.text)  # "185cm" too
    follows_value = ends_value or (start > 1 and is_unit(before.text))
    space, next_space = first.rect.left - before.rect.right, second.rect.left - first.rect.right
    is_set_off = space > max(0.4 * first.rect.height, 1.8 * next_space)
    label = list(takewhile(lambda word: not _is_number(word.text), phrase[start:]))
    is_short = 0 < len(label) < min(4, len(phrase) - start)
    return bool(follows_value or is_set_off) and is_short and _is_known(label)


def _label_length(words: Run, keep: bool) -> int:
    """How many of the last words are a label, the first being the value before it if `keep`."""
    longest = max(1, min(4, len(words) - keep))
    for size in range(1, longest):
        word, is_measured = words[-size - 1].text, _is_number(text_of(words[-size - 2 : -size - 1]))
        ends_text = word in _SEPARATORS or re.search(r"[,;]$|[a-z]{4}\.$", word)
        if ends_text or _is_number(word) or (is_unit(word) and is_measured):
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
    shares = [i for i in numbers if i and re.fullmatch(r"\(?[\d.]+%\)?", part[i].text)]  # "Tax 6%" is a label
    numbers = [i for i in numbers if i not in shares or _is_known(part[:i])]
    if not numbers:
        if part[1:] and _ALLERGIES.fullmatch(part[0].text) and not _ALLERGIES.fullmatch(text_of(part)):
            value = part[1 + (part[1].text in _SEPARATORS) :]
            if re.match(r"(?i:no|nil|nk)|(?!Status)[A-Z][a-z]+\b(?<!ed)", text_of(value)):
                return part[:1], value
        is_named = len(part) == 3 and key_of(part[0].text) in ("name", "patient") and part[1].text.istitle()
        if is_named and not re.search(r"(?i)chart|record|sheet|obs|detail|info|sign|name", text_of(part[1:])):
            return part[:1], part[1:]
        is_sentence = part[-1].text.endswith(".") and sum(word.text.islower() for word in part) > 2
        return (part, []) if len(part) <= 7 and not is_sentence else ([], [])
    start = numbers[0] - bool(numbers[0] and re.fullmatch(CURRENCY, part[numbers[0] - 1].text))
    label, value = part[:start], part[start:]
    is_plain = all(_is_number(w.text) or is_unit(w.text) or w.text in ("ft", "/") for w in value[1:])
    is_value = is_plain or DATE.match(text_of(value)) or (_is_known(label) and len(value) <= 4)
    is_sentence = len(label) > 3 and sum(word.text.islower() for word in label) > 2
    return (label, value) if 0 < len(label) <= 5 and is_value and not is_sentence else ([], [])


def _value_for(label: Run, beside: list[Run], below: Run, rules: Rules) -> Run:
    """A number before words, since a button may stand nearer than the reading. A box keeps its own."""
    announced, place = _ends_label(label[-1].text) or _is_known(label), around(label)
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


def _gases_timed(pairs: list[Found], rows: list[list[Run]]) -> list[Found]:
    """The pairs, those of a blood gas under the time of its title: "ABG 05:40  pH 7.31  pCO2 6.4"."""
    titles = {
        around(phrase): times[0].time
        for row in rows
        for phrase, after in pairwise([*row, []])
        if _GAS.search(text_of(phrase)) and (times := times_in(text_of(phrase)) or times_in(text_of(after)))
    }
    reached, timed = {title: title.bottom for title in titles}, {}
    for at in sorted((pair.rect for pair in pairs if sign_of(pair.label) in _OF_A_GAS), key=lambda at: at.y):
        slack = 2 * at.height
        if over := [t for t in titles if t.top < at.y < reached[t] + 2 * slack and t.left < at.left + slack]:
            title = max(t for t in over if t.y > max(other.y for other in over) - slack / 4)  # the rightmost
            reached[title], timed[at] = at.bottom, titles[title]
    return [pair._replace(column=timed.get(pair.rect, "")) for pair in pairs]


def _title_end(phrase: Run) -> int:
    """How many words of a phrase are a gas's title and time, if its first value follows at once."""
    for end in range(2, min(len(phrase) - 1, 6)):
        lead = text_of(phrase[:end])
        if _GAS.search(lead) and times_in(lead) and sign_of(phrase[end].text.rstrip(":=")) in _OF_A_GAS:
            return end
    return 0
