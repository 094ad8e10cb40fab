"""Which numbers an answer puts forward, as against those it only mentions on the way.

The scorer shares only the reading of digits with the product. It judges the evidence flags, so it
decides by itself which digits are values.
"""

import math
import re
import unicodedata
from collections.abc import Sequence

from tools.maths.numbers import spellings

Readings = tuple[float, ...]  # "1,234" is 1234 or, with a decimal comma, 1.234

_DIGITS = r"\d+(?:[.,]\d+)*|\.\d+"
_NUMBER = re.compile(rf"(?:(?<![\w)%])(?<!\d )-)?(?<![\d.])(?:{_DIGITS})")
_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905

_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
)
DATE = re.compile(
    r"(?<![\d./])(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d{4}|\d\d)"
    rf"|\d\d?(?:st|nd|rd|th)?[ -](?:of )?{_MONTH}\.?,?[ -](?:\d{{4}}|\d\d)"
    rf"|{_MONTH}\.? \d\d?(?:st|nd|rd|th)?,? \d{{4}})(?!\d)"
)
TIME = re.compile(
    r"(?<![\d.])(?:\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b|\d\d?[:h]\d\d(?::\d\d)?(?!\d)|\d\d? o'clock"
    r"|(?:[01]\d|2[0-4])[0-5]\d ?(?:h|hrs?|hours)\b|(?<!,)0\d[0-5]\d(?![.,]?\d)"
    r"|\b(?:noon|midday|midnight)\b)"
)
_BARE_TIME = re.compile(r"\b(?:at|and|to|from|between|the) ((?:[01]\d|2[0-4])\.?[03]0)(?![.,]?\d)")
# Digits that belong to a name or a unit, and the numbering of a list.
_NOT_A_VALUE = re.compile(
    r"\b(?:[sfpe][a-z]{0,2}[o0] ?2|c?o2|news ?2(?= ?[a-z:=(])|hba1c|b12|[cm]?m\^?[23])\b"
    r"|h2[o0]\b|(?:[x×] ?)?10\^\d+ ?/ ?l\b"
    r"|^ ?\(?\d[.)] (?=\S)|\b(?:class|grade|stage|scale) \d\b|\b\d+(?:st|nd|rd|th)\b|\b\d decimal",
    re.MULTILINE,
)
_TERM = rf"[( ]*+(?>{_DIGITS})(?: ?(?!x\b)[a-z°%]{{1,4}}\b)?[) ]*+"
_SUM = re.compile(rf"(?<![\d.,]){_TERM}(?:(?:\*\*|[-+*/x×÷^]){_TERM}){{1,12}}[=≈]")
_FROM_TO = re.compile(r"\bfrom \d[^;\n]{0,30}? to \d+(?:[.,/]\d+)*")
_ASIDE = re.compile(r"\((?![^()]*\b(?:or|maybe|possibly|perhaps)\b)[^()]*\)")


def tidy(text: str) -> str:
    """Lower case, with one spelling for dashes, quotes, spaces and powers, and no Markdown emphasis."""
    text = re.sub(r"(?<=\d)[\u00a0\u2009\u202f'](?=\d{3}\b)", "", text)
    text = unicodedata.normalize("NFKC", re.sub("([²³⁹])", r"^\1", text)).casefold()
    text = text.translate(str.maketrans("−–—‑’", "----'", "`"))
    return re.sub(r"[^\S\n]+", " ", re.sub(r"(?<![\d)])\*\*|\*\*(?! ?\d)", "", text)).strip()


def readings(number: str) -> Readings:
    """What one written number may mean, the likelier first. Empty if it is not a number."""
    number = tidy(number).removeprefix("+")
    return tuple(value for value in map(float, spellings(number)) if math.isfinite(value))


def numbers_in(text: str) -> list[Readings]:
    found = []
    for written in _NUMBER.findall(text):
        pieces = [written] if readings(written) else written.split(",")  # "76,82,91" is a list
        found += [readings(piece) for piece in pieces if readings(piece)]
    return found


def near(number: Readings, targets: Sequence[float], tolerance: float = 0.0, margin: float = 0.0) -> bool:
    return any(
        abs(value - target) <= max(abs(target) * tolerance, margin) + 1e-9
        for value in number
        for target in targets
    )


def put_forward(
    answer: str, question: str, working: Sequence[float], wanted: Readings = ()
) -> list[Readings]:
    """The numbers of a tidied answer, without times, dates, units, the question's own, and shown working."""
    known = [value for number in numbers_in(question) for value in number] + list(working)

    def new(text: str) -> list[Readings]:
        return [number for number in numbers_in(text) if near(number, wanted) or not near(number, known)]

    if readings(answer.rstrip(".")):
        return [readings(answer.rstrip("."))]
    text = _NOT_A_VALUE.sub(" ", TIME.sub(" ", DATE.sub(" ", answer)))
    text = re.sub(r"(?<![\d.,] )\b(\d{1,3}) (\d{3})\b(?! \d)", lambda m: _joined(m, wanted), text)
    text = _SUM.sub(" ", text)
    untimed = _BARE_TIME.sub(" ", text)
    for narrowed in (_ASIDE.sub(" ", _FROM_TO.sub(" ", untimed)), untimed, text if wanted else ""):
        if found := new(narrowed):
            return found
    if wanted and not re.search(r"\d", text):
        return [(float(_WORDS.index(word)),) for word in re.findall(r"[a-z]+", text) if word in _WORDS]
    return []


def _joined(pair: re.Match[str], wanted: Readings) -> str:
    """ "89 180" is one number where an answer of that size is wanted, and two otherwise."""
    return pair[1] + pair[2] if any(abs(value) >= 1000 for value in wanted) else pair[0]
