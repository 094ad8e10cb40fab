"""Tidies arithmetic as people write it: symbols, LaTeX, grouped digits, a result added at the end."""

import re

from tools.maths.numbers import GROUPED
from tools.maths.units import plain
from tools.tool import ToolError

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SYMBOLS = str.maketrans("×·⋅∗✕÷∕⁄—{}≈", "*****///-()=")
_TAKES_SEVERAL = ("min", "max", "sum", "median", "mean", "avg", "average", "len", "pow")


def tidied(argument: str) -> str:
    return _without_grouping(_sum_in(_with_plain_symbols(argument)))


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
    text = re.sub(r"(?i)([\d.]+ ?(?:m?c?g|units|mmol)) in ([\d.]+ ?ml)\b", r"(\1 / (\2))", text)
    return re.sub(r"\b(?:math|np|numpy|statistics)\.", "", text, flags=re.IGNORECASE)


def _sum_in(text: str) -> str:
    """The sum itself, out of `450 + 375 = ?` or `bmi = 92 / 1.78^2`. A result the model adds is dropped."""
    text = text.replace("≤", "<=").replace("≥", ">=").replace("≠", "!=")
    sides = re.split(r"(?<!ndigits)(?<!ndigits )(?<![<>=!])=(?!=)", text.rstrip("?. "))
    if len(sides) == 2 and re.search(r"\b(?:count|when|any|all|hours|first|last)\([^)]*$", sides[0]):
        return "==".join(sides)
    return next((side for side in sides if re.search(r"(?<![^\W\d])\d|[-+*/(]", side)), sides[0]).strip()


def _without_grouping(text: str) -> str:
    """Drops the commas of 12,400 wherever they cannot be separators, and refuses where they could be."""

    def regroup(run: re.Match[str]) -> str:
        function = _enclosing_function(text[: run.start()])
        grouped = re.fullmatch(rf"{GROUPED}(?:\.\d+)?", run[0])
        if function not in _TAKES_SEVERAL:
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
