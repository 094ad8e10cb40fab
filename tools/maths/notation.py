"""Rewrites arithmetic as people write it into Python's syntax, with every number set aside.

Only operators, brackets, known functions and placeholders reach the syntax tree.
"""

import re
from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

from tools.maths.evaluate import CONSTANTS, FUNCTIONS, PERCENT, TAKES_SEVERAL, Amount
from tools.maths.numbers import GROUPED
from tools.maths.readings import ROW_NAMES
from tools.maths.units import UNIT, plain, unit_named
from tools.tool import ToolError

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SYMBOLS = str.maketrans("×·⋅∗✕÷∕⁄—{}≈", "*****///-()=")
_CURRENCY = r"[$€£₹¥]|(?<![a-z])(?:rs\.?|inr|usd|eur|gbp)"
_CURRENCY_SIGNS = {"rs": "₹", "rs.": "₹", "inr": "₹", "rupee": "₹", "usd": "$", "dollar": "$", "eur": "€"}
_CURRENCY_SIGNS |= {"euro": "€", "gbp": "£"}
_COUNTED = r"bpm|mmol|meq|iu|kcal|(?:unit|beat|breath|dose|tablet|drop|month|rupee|dollar|euro)s?|°"
_ANY_UNIT = rf"(?!['\"])(?:{UNIT}|(?:{_COUNTED}|{_CURRENCY})(?![a-z]))(?!\(|\d)"
_TOKEN = re.compile(
    rf"(?:(?P<currency>{_CURRENCY}) ?)?(?P<number>(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{{1,12}})?)"
    rf"(?: ?(?P<percent>%(?! ?[\d(.])|percent)| ?(?P<unit>{_ANY_UNIT})(?P<per>(?: ?/ ?{_ANY_UNIT})*)"
    r"(?P<power> ?(?:\^|\*\*))?)?"
    r"|(?P<keyword>ndigits ?=)|(?P<name>[^\W\d]\w*)|(?P<operator>\*\*|//|[<>=!]=|[-+*/%^(),<>\[\]])|\S",
    re.IGNORECASE,
)
_WORDS = {"x": "*", "of": "*", "times": "*", "plus": "+", "minus": "-", "mod": "%"}


class Expression(NamedTuple):
    shown: str
    source: str
    amounts: dict[str, Amount]  # by placeholder


def read_expression(argument: str, names: Collection[str] = ()) -> Expression:
    """`names` are the further words that may stand in it: named rows, and what works on them."""
    shown = _without_grouping(_sum_in(_with_plain_symbols(argument)))
    amounts: dict[str, Amount] = {}
    source: list[str] = []
    for token in _TOKEN.finditer(shown):
        word = token[0].lower()
        follows_value = bool(source) and (source[-1] in (")", "]") or source[-1] in amounts)
        if token["number"] or word in CONSTANTS:
            piece = f"n{len(amounts)}"
            amounts[piece] = _amount(token) if token["number"] else Amount(CONSTANTS[word])
        elif token["operator"] or token["keyword"] or word in FUNCTIONS:
            piece = "**" if word == "^" else word
        elif word in names and not (word in _WORDS and follows_value):
            piece = word
        elif word in _WORDS and source and (word != "x" or source[-1] != "("):
            piece = _WORDS[word]
        else:
            raise _stray(token[0])
        if follows_value and (piece == "(" or piece in FUNCTIONS or word == "pi"):
            source.append("*")
        source.append(piece)
    return Expression(shown, " ".join(source), amounts)


def _stray(word: str) -> ToolError:
    if word in ROW_NAMES:
        return ToolError(f"No row is named {word}. Read it first, like row[HR].")
    stray = "quoted text" if word in ("'", '"') else f"'{word[:30]}'"
    return ToolError(f"calc takes only numbers, not {stray}. Write like calc[(250 - 180) / 2].")


def _with_plain_symbols(text: str) -> str:
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda power: "^" + power[0].translate(_SUPERSCRIPTS), text)
    text = re.sub("[¼-¾⅐-⅞]", lambda fraction: f" ({fraction[0]})", text)
    if re.search(r"\d +\([¼-¾⅐-⅞]", text):
        raise ToolError("Write a mixed fraction as a decimal, such as 1.5.")
    text = re.sub(r"\\(?:times|cdot)|\\\*", "*", text).replace("\\div", "/").replace("π", "pi")
    text = re.sub(r"\\d?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", text)
    text = plain(text).translate(_SYMBOLS).strip("` ")
    text = re.sub(r"√ ?([\d.]+)", r"sqrt(\1)", text).replace("√", "sqrt")
    text = re.sub(r"(?<=[\d)])x(?=[\d(])", " * ", re.sub(r"(?<![\d.])(\d+)!", r"factorial(\1)", text))
    return re.sub(r"\b(?:math|np|numpy|statistics)\.", "", text, flags=re.IGNORECASE)


def _sum_in(text: str) -> str:
    """The sum itself, out of `450 + 375 = ?` or `bmi = 92 / 1.78^2`. A result the model adds is dropped."""
    text = text.replace("≤", "<=").replace("≥", ">=").replace("≠", "!=")
    sides = re.split(r"(?<!ndigits)(?<!ndigits )(?<![<>=!])=(?!=)", text.rstrip("?. "))
    return next((side for side in sides if re.search(r"(?<![^\W\d])\d", side)), sides[0]).strip()


def _without_grouping(text: str) -> str:
    """Drops the commas of 12,400 wherever they cannot be separators, and refuses where they could be."""

    def regroup(run: re.Match[str]) -> str:
        function = _enclosing_function(text[: run.start()])
        grouped = re.fullmatch(rf"{GROUPED}(?:\.\d+)?", run[0])
        if function not in TAKES_SEVERAL:
            if grouped:
                return run[0].replace(",", "")
            if function in ("round", "log"):
                return re.sub(rf"^{GROUPED}", lambda number: number[0].replace(",", ""), run[0])
            raise ToolError(f"'{run[0][:30]}' is ambiguous. Write numbers without commas, like 2.5 or 3400.")
        # In max(120,135) the commas must separate: nobody asks for the largest of one number.
        alone = text[: run.start()].endswith(("(", "[")) and text[run.end() :].startswith((")", "]"))
        listed = alone and (function == "pow" or not re.search(r"^\d,\d{3}|,0\d", run[0]))
        if re.search(r",0\d", run[0]) or (not listed and (grouped or _holds_grouped(run[0], text))):
            raise ToolError(
                f"'{run[0][:30]}' is ambiguous here. Write no commas inside numbers: max(3400, 50)."
            )
        return run[0]

    return re.sub(r"[\d.]+(?:,[\d.]+)+", regroup, text)


def _holds_grouped(run: str, text: str) -> bool:
    """Whether a list such as 1,200,95 or `1,5, 2` may hold a number with a comma of its own."""
    return bool(re.match(r"\d,\d{3}(?!\d)", run)) or (", " in text and bool(re.fullmatch(r"\d+,\d+", run)))


def _enclosing_function(before: str) -> str:
    opened: list[str] = []
    for bracket in re.finditer(r"([a-z]\w*)? ?([(\[])|[)\]]", before.lower()):
        if not bracket[2]:
            del opened[-1:]
        else:
            holds_arguments = bool(opened) and before[: bracket.start()].endswith(f"{opened[-1]}(")
            is_list = bracket[2] == "[" or not bracket[1]
            opened.append(opened[-1] if holds_arguments and is_list else bracket[1] or "")
    return opened[-1] if opened else ""


def _amount(token: re.Match[str]) -> Amount:
    number = Decimal(token["number"])
    if token["percent"]:
        sign, digits, exponent = number.as_tuple()  # shifted, not divided: only `evaluate` may overflow
        return Amount(Decimal((sign, digits, int(exponent) - 2)), PERCENT)
    if token["power"]:
        written = f"{token['number']} {token['unit']}"
        raise ToolError(f"A power after a unit is ambiguous. Write ({written})^2, or leave the unit out.")
    powers: dict[str, Decimal] = {}
    if unit := token["currency"] or token["unit"]:
        powers[_symbol(unit)] = Decimal(1)
    for divisor in map(_symbol, (token["per"] or "").split("/")[1:]):
        powers[divisor] = powers.get(divisor, Decimal(0)) - 1
    if token["currency"] and token["unit"] and _symbol(token["currency"]) != _symbol(token["unit"]):
        raise ToolError(f"Write '{token[0][:30]}' out in digits.")  # $5m
    return Amount(number, frozenset(powers.items()))


def _symbol(spelling: str) -> str:
    spelling = spelling.strip()
    word = spelling.lower()
    return (
        unit_named(spelling)
        or _CURRENCY_SIGNS.get(word)
        or _CURRENCY_SIGNS.get(word[:-1])
        or word.rstrip("s")
    )
