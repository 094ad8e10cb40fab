"""Arithmetic on readings, in fixed-precision decimals, so that no sum can take long or grow large."""

import decimal
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal

from tools.maths.compound_units import factor, product
from tools.maths.numbers import rounded
from tools.maths.readings import Reading, cells_of
from tools.maths.units import UNITS, converted, plain, unit_named
from tools.page.text.signs import sign_of
from tools.tool import ToolError

CONSTANTS = {"pi": Decimal("3.14159265358979323846264338327950288419716939937510"), "e": Decimal(1).exp()}

_TRAPS: list[type[decimal.DecimalException]] = [
    decimal.InvalidOperation,
    decimal.DivisionByZero,
    decimal.Overflow,
    decimal.Underflow,
    decimal.Subnormal,
]
_WORKING = decimal.Context(prec=50, Emax=307, Emin=-307, traps=_TRAPS)
SYNTAX = "calc cannot read that. Write one sum of labels, numbers and units."
_LARGEST_SCALE = 10
_HIGHEST_POWER = 9  # of a unit


def settled(number: Decimal) -> Decimal:
    """Without the last digits' error, so that floor(1/3 * 3) is 1."""
    return decimal.Context(prec=40).plus(number)


def _floor(number: Decimal) -> Decimal:
    return settled(number).to_integral_value(decimal.ROUND_FLOOR)


def _whole(number: Decimal, lowest: int, highest: int, what: str) -> int:
    if not lowest <= number <= highest or number != int(number):
        raise ToolError(f"{what} must be a whole number from {lowest} to {highest}.")
    return int(number)


def _round(number: Decimal, ndigits: Decimal = Decimal(0)) -> Decimal:
    return rounded(settled(number), _whole(ndigits, -20, 20, "The digits of round"))


def _through_float(function: Callable[[float], float]) -> Callable[[Decimal], Decimal]:
    return lambda number: Decimal(repr(round(function(float(number)), 15)))


_KEEP_UNIT: dict[str, Callable[..., Decimal]] = {
    "round": _round,
    "abs": abs,
    "floor": _floor,
    "ceil": lambda number: -_floor(-number),
    "int": lambda number: settled(number).to_integral_value(decimal.ROUND_DOWN),
    "float": lambda number: number,
}
FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    **_KEEP_UNIT,
    "sqrt": lambda number: number.sqrt(),
    "pow": lambda base, exponent: _power(base, exponent),
    "exp": lambda number: number.exp(),
    "ln": lambda number: number.ln(),
    "log": lambda number, base=None: number.ln() / (1 if base is None else base.ln()),
    "log2": lambda number: number.ln() / Decimal(2).ln(),
    "log10": lambda number: number.log10(),
    "factorial": lambda number: Decimal(math.factorial(_whole(number, 0, 170, "A factorial's number"))),
    "sin": _through_float(math.sin),
    "cos": _through_float(math.cos),
    "tan": _through_float(math.tan),
    "radians": lambda degrees: degrees * CONSTANTS["pi"] / 180,
}


@contextmanager
def bounded() -> Iterator[None]:
    """Fixed precision, and a refusal for every way in which a sum can fail."""
    try:
        with decimal.localcontext(_WORKING):
            yield
    except (SyntaxError, RecursionError, MemoryError):
        raise ToolError(SYNTAX) from None
    except (decimal.Overflow, decimal.Subnormal):
        raise ToolError("That number is too large or too small. Keep within 1e-300 to 1e300.") from None
    except ZeroDivisionError:
        raise ToolError("That divides by zero. Check the divisor.") from None
    except (ArithmeticError, ValueError):
        raise ToolError("That has no real value. Check for a zero divisor or a negative root.") from None


def apply(name: str, *items: Reading) -> Reading:
    if name == "round" and items[1:] and items[1].unit:  # to the nearest 20 mg
        return combine("*", apply(name, combine("/", items[0], items[1])), items[1])
    try:
        number = FUNCTIONS[name](*(_as_share(item).number for item in items))
    except TypeError:
        raise ToolError(f"{name} does not take {len(items)} numbers. Write like round(7.456, 2).") from None
    return _result(number, _as_share(items[0]).unit if name in _KEEP_UNIT else "", *items)


def combine(sign: str, left: Reading, right: Reading) -> Reading:
    """A running total stays one when it is scaled, or added to another."""
    result = _combined(sign, left, right)
    is_linear = sign in "+-*" or (sign == "/" and not right.before)
    if is_linear and result.time and all(item.before or not item.time for item in (left, right)):
        return replace(result, before=_combined(sign, left.before or left, right.before or right))
    return result


def _combined(sign: str, left: Reading, right: Reading) -> Reading:
    left, right = numeric(left), numeric(right)
    if sign in "+-%":
        if right.unit == "%" and left.unit != "%" and not right.cells:
            if left.number != 1:
                raise ToolError("Adding a percentage is ambiguous. Write like calc[200 * (1 + 10%)].")
            right = _as_share(right)
        left, right = alike(left, replace(right, is_difference=True) if sign == "+" else right)
        a, b = left.number, right.number
        number = a + b if sign == "+" else a - b if sign == "-" else a - b * _floor(a / b)
        return replace(_result(number, left.unit or right.unit, left, right), is_difference=sign == "-")
    if left.unit and right.unit:  # a count is then so many times
        left, right = (replace(i, unit="") if i.unit == "readings" else i for i in (left, right))
    # A charted percentage stays one while it is only scaled, as in 2 * 15%; 24% * 2500 is a share of 2500.
    left, right = (
        _as_share(left, always=not _is_a_scale(right) if sign == "*" else bool(right.unit)),
        _as_share(right, always=sign != "*" or not _is_a_scale(left)),
    )
    a, b = left.number, right.number
    if sign == "^":
        is_whole = b == int(b) and abs(b) <= _HIGHEST_POWER
        return _result(_power(a, b), product("", left.unit, int(b))[1] if is_whole else "", left, right)
    scale, unit = product(left.unit, right.unit, 1 if sign == "*" else -1)
    number = (a * b if sign == "*" else a / b) * scale
    result = _result(_floor(number) if sign == "//" else number, unit, left, right)
    # a / b * 100, 100 * a / b and the (94 + 96) / 2 of a saturation are percentages already.
    is_percent = left.is_ratio is False or right.is_ratio is False or sign == "*" and 100 in (a, b)
    is_percent |= not right.cells and any(sign_of(cell.label) in ("spo2", "fio2") for cell in left.cells)
    return replace(result, is_ratio=False if is_percent else sign == "/" or result.is_ratio)


def alike(left: Reading, right: Reading) -> tuple[Reading, Reading]:
    """Both in one unit. A bare number is in the other's."""
    if {left.unit, right.unit} == {"%", ""}:
        bare, cells = right if left.unit else left, (*left.cells, *right.cells)
        if bare.is_ratio or bare.number <= 1 and any(sign_of(cell.label) == "fio2" for cell in cells):
            return _as_share(left, always=True), _as_share(right, always=True)
    if not left.unit or not right.unit:
        return left, right
    left, right = _for_a_day(left, right), _for_a_day(right, left)
    if not (other := in_unit(right, left.unit)):
        raise ToolError(f"The units differ ({left.unit}, {right.unit}), and one is no measure of the other.")
    return left, other


def _for_a_day(rate: Reading, amount: Reading) -> Reading:
    """A printed 1500 mL/day is 1500 mL beside the sum of a day's chart."""
    is_a_sum = "/" not in amount.unit and not amount.time and amount.hours and amount.hours <= 24
    return replace(rate, unit=rate.unit.removesuffix("/day")) if rate.cells and is_a_sum else rate


def in_unit(reading: Reading, unit: str) -> Reading | None:
    """None if the two units measure different things."""
    ours, theirs = (unit_named(plain(text)) for text in (reading.unit, unit))
    if ours and theirs and UNITS[ours].kind == UNITS[theirs].kind == "temperature":
        number = converted(reading.number, ours, theirs)
        number -= converted(Decimal(0), ours, theirs) * reading.is_difference
    elif scale := factor(reading.unit, unit):
        number = reading.number * scale
    else:
        return None
    return replace(reading, number=settled(number), unit=unit, text=reading.text * (number == reading.number))


def nearer_end(limit: Reading, other: Reading) -> Reading:
    """Of a range, the end that is nearer to the other reading. Anything else is left as it is."""
    if not limit.limits or other.limits:
        return limit
    number = alike(limit, numeric(other))[1].number
    end = min((end for end in limit.limits if end is not None), key=lambda end: abs(end - number))
    return replace(limit, number=end, text="", limits=None)


def numeric(reading: Reading) -> Reading:
    if reading.is_word or (reading.limits and not reading.number):
        name = reading.cells[0].label if reading.cells else "That"
        raise ToolError(f"{name} is {reading.text}, which is not one number.")
    return reading


def _is_a_scale(item: Reading) -> bool:
    return not (item.unit or item.cells) and abs(item.number) <= _LARGEST_SCALE


def _as_share(reading: Reading, always: bool = False) -> Reading:
    is_share = reading.unit == "%" and (always or not reading.cells)
    return replace(reading, number=reading.number / 100, unit="", text="") if is_share else reading


def _result(number: Decimal, unit: str, *operands: Reading) -> Reading:
    if not number.is_finite():
        raise ArithmeticError
    timed = [item for item in map(numeric, operands) if item.time]
    spans = any(not item.time and len({cell.column for cell in item.cells} - {""}) > 1 for item in operands)
    at = timed[0] if len({item.time for item in timed}) == 1 and not spans else Reading(number)
    hours = at.hours if timed else next((item.hours for item in operands if item.hours), None)
    is_ratio = next((item.is_ratio for item in operands if item.is_ratio is not None), None)
    return Reading(+number, unit, at.time, cells_of(operands), hours, at.minute, is_ratio=is_ratio)


def _power(base: Decimal, exponent: Decimal) -> Decimal:
    return base**exponent if exponent else Decimal(1)
