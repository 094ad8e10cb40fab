"""Reference ranges as laboratories print them, and the headings of a table of results."""

import re
from functools import lru_cache
from typing import Literal

Role = Literal["name", "result", "unit", "range", "low", "high", "flag", "method", "earlier"]

NUMBER = r"[-+−]?(?:\d{1,3}(?:,\d{2,3})*,\d{3}(?!\d)|\d+)(?:[.,]\d+)?"
_BELOW = r"[<≤] ?(?:or ?)?=?|up ?to|less than|below|under|max\.?|bis"
_ABOVE = r"[>≥] ?(?:or ?)?=?|(?:more|greater) than|above|over|at least|min\.?"
BETWEEN = rf"(?P<low>{NUMBER}) ?(?:--?|[–—~−]|to|bis|\.\.) ?(?P<high>{NUMBER})"
OPEN_ENDED = rf"(?:{_BELOW}) ?(?P<most>{NUMBER})|(?:{_ABOVE}) ?(?P<least>{NUMBER})"
RANGE = re.compile(rf"(?<![\w.,/^])(?:{BETWEEN}|{OPEN_ENDED})(?![\d/]|-\d)", re.IGNORECASE)

_NORMAL = r"(?:(?:bio(?:logical)?|ref(?:erence|erenz)?|normal|norm|expected|standard|target|adult) ?)"
_LIMIT = r"(?: ?(?:limit|normal|ref|range|value))*"
_HEADINGS: dict[Role, str] = {
    "name": r"(?:lab |test )?(?:tests?|investigations?|analytes?|parameters?|components?|examinations?"
    r"|description|assay|name|untersuchung|analyse|examen|prueba|esame|exame|bepaling)"
    r"(?: (?:name|description|done|requested))?",
    "result": r"(?:(?:your|test|observed|current|patient|patient s|measured) ?)?"
    r"(?:results?|values?|readings?|findings?|observations?)(?: s)?(?: and flag)?"
    r"|(?:latest|current|today)(?: results?| values?)?(?: \w{0,3} ?\d.*)?"
    r"|(?:in|out of) range|ergebnis|wert|r[eé]sultats?|resultados?|risultat[oi]|uitslag",
    "unit": r"(?:si )?units?|uom|einheit|unit[eé]s?|unidad(?:es?)?|unit[aà]|eenheid",
    "range": rf"{_NORMAL}+(?:ranges?|intervals?|values?|limits?|bereich)?(?: s)?(?: (?:and )?units)?"
    r"|ranges?|limits|interval|goal",
    "low": rf"{_NORMAL}?(?:low(?:er)?|min(?:imum)?){_LIMIT}|lln",
    "high": rf"{_NORMAL}?(?:high|upper|max(?:imum)?){_LIMIT}|uln",
    "flag": r"(?:abn(?:ormal)? )?flags?|abn(?:ormal)?|status|h l",
    "method": r"method(?:ology)?|technique|technology",
    "earlier": r"(?:previous|prev|prior)(?: .*)?|last(?: (?:results?|values?))?(?: and date)?",
}


@lru_cache(maxsize=4096)
def role_of(heading: str) -> Role | None:
    words = " ".join(re.findall(r"[^\W_]+", heading.lower()))
    return next((role for role, pattern in _HEADINGS.items() if re.fullmatch(pattern, words)), None)


def is_aside(column: str) -> bool:
    """Whether a column says something about a row's readings without being one."""
    return role_of(column) not in (None, "result")


def bounds_in(text: str) -> list[tuple[str, str]]:
    """The lower and upper limit of each range in a text. A limit that is not printed is empty."""
    return [
        (found["low"] or found["least"] or "", (found["high"] or found["most"] or "").lstrip("+"))
        for found in RANGE.finditer(text)
    ]
