"""Walks a syntax tree in fixed-precision decimals, so that no sum can take long or grow large."""

import ast
import decimal
import math
import statistics
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from tools.maths.numbers import rounded
from tools.maths.units import UNITS
from tools.tool import ToolError

Powers: TypeAlias = frozenset[tuple[str, Decimal]]  # kg/m² is {("kg", 1), ("m", -2)}


class Amount(NamedTuple):
    number: Decimal
    unit: Powers = frozenset()


PERCENT: Powers = frozenset({("%", Decimal(0))})  # a mark that any product drops
CONSTANTS = {"pi": Decimal("3.14159265358979323846264338327950288419716939937510"), "e": Decimal(1).exp()}

_TRAPS: list[type[decimal.DecimalException]] = [
    decimal.InvalidOperation,
    decimal.DivisionByZero,
    decimal.Overflow,
    decimal.Underflow,
    decimal.Subnormal,
]
_WORKING = decimal.Context(prec=50, Emax=307, Emin=-307, traps=_TRAPS)
_SYNTAX = "calc cannot read that. Write one sum, like calc[(250 - 180) / 2]."
_DOSES_BY_WEIGHT = ({"mg": 1, "kg": -1}, {"mcg": 1, "kg": -1})


def _settled(number: Decimal) -> Decimal:
    """Without the last digits' error, so that floor(1/3 * 3) is 1."""
    return decimal.Context(prec=40).plus(number)


def _floor(number: Decimal) -> Decimal:
    return _settled(number).to_integral_value(decimal.ROUND_FLOOR)


def _whole(number: Decimal, lowest: int, highest: int, what: str) -> int:
    if not lowest <= number <= highest or number != int(number):
        raise ToolError(f"{what} must be a whole number from {lowest} to {highest}.")
    return int(number)


def _round(number: Decimal, ndigits: Decimal = Decimal(0)) -> Decimal:
    return rounded(_settled(number), _whole(ndigits, -20, 20, "The digits of round"))


def _through_float(function: Callable[[float], float]) -> Callable[[Decimal], Decimal]:
    return lambda number: Decimal(repr(round(function(float(number)), 15)))


_KEEP_UNIT: dict[str, Callable[..., Decimal]] = {
    "round": _round,
    "abs": abs,
    "floor": _floor,
    "ceil": lambda number: -_floor(-number),
    "int": lambda number: _settled(number).to_integral_value(decimal.ROUND_DOWN),
    "float": lambda number: number,
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "sum": lambda *numbers: sum(numbers, Decimal(0)),
    "median": lambda *numbers: statistics.median(numbers),
    **dict.fromkeys(("mean", "avg", "average"), lambda *numbers: sum(numbers, Decimal(0)) / len(numbers)),
}
FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    **_KEEP_UNIT,
    "len": lambda *numbers: Decimal(len(numbers)),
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
TAKES_SEVERAL = ("min", "max", "sum", "median", "mean", "avg", "average", "len", "pow")


@contextmanager
def bounded() -> Iterator[None]:
    """Fixed precision, and a refusal for every way in which a sum can fail."""
    try:
        with decimal.localcontext(_WORKING):
            yield
    except (SyntaxError, RecursionError, MemoryError):
        raise ToolError(_SYNTAX) from None
    except (decimal.Overflow, decimal.Subnormal):
        raise ToolError("That number is too large or too small. Keep within 1e-300 to 1e300.") from None
    except ZeroDivisionError:
        raise ToolError("That divides by zero. Check the divisor.") from None
    except (ArithmeticError, ValueError):
        raise ToolError("That has no real value. Check for a zero divisor or a negative root.") from None


def evaluate(source: str, amounts: dict[str, Amount]) -> Decimal:
    with bounded():
        return amount_of(ast.parse(source, mode="eval").body, amounts).number


def amount_of(node: ast.expr, amounts: dict[str, Amount]) -> Amount:
    result = _value(node, amounts)
    powers = dict(result.unit)
    kinds = [UNITS[symbol].kind for symbol in powers if symbol in UNITS]
    if len(set(kinds)) < len(kinds) and powers not in _DOSES_BY_WEIGHT:
        raise _mixed(powers)
    return Amount(_settled(result.number), result.unit)


def _value(node: ast.expr, amounts: dict[str, Amount]) -> Amount:
    match node:
        case ast.Name(id=name) if name in amounts:
            result = amounts[name]
        case ast.List(elts=[inner]) | ast.UnaryOp(op=ast.UAdd(), operand=inner):
            result = _value(inner, amounts)
        case ast.UnaryOp(op=ast.USub(), operand=inner):
            number, unit = _value(inner, amounts)
            result = Amount(-number, unit)
        case ast.BinOp(left=left, op=operator, right=right):
            result = combine(operator, _value(left, amounts), _value(right, amounts))
        case ast.Call(func=ast.Name(id=name)) if name in FUNCTIONS:
            result = _call(name, node, amounts)
        case _:
            raise ToolError(_SYNTAX)
    if not result.number.is_finite():
        raise ArithmeticError
    return Amount(+result.number, result.unit)


def _call(name: str, node: ast.Call, amounts: dict[str, Amount]) -> Amount:
    nodes = [*node.args, *(keyword.value for keyword in node.keywords)]
    if name in TAKES_SEVERAL and len(nodes) == 1 and isinstance(nodes[0], ast.List | ast.Tuple):
        nodes = nodes[0].elts
    arguments = [_value(argument, amounts) for argument in nodes]
    if not arguments or (node.keywords and (name != "round" or len(node.args) != 1)):
        raise ToolError(_SYNTAX)
    unit = _common_unit(arguments) if name in _KEEP_UNIT else frozenset()
    try:
        return Amount(FUNCTIONS[name](*(argument.number for argument in arguments)), unit)
    except TypeError:
        raise ToolError(
            f"{name} does not take {len(arguments)} numbers. Write like round(7.456, 2)."
        ) from None


def combine(operator: ast.operator, left: Amount, right: Amount) -> Amount:
    a, b = left.number, right.number
    match operator:
        case ast.Add() | ast.Sub():
            if right.unit == PERCENT and left.unit != PERCENT and a != 1:
                raise ToolError("Adding a percentage is ambiguous. Write like calc[200 * (1 + 10%)].")
            return Amount(a + b if isinstance(operator, ast.Add) else a - b, _common_unit([left, right]))
        case ast.Mult():
            return Amount(a * b, _product(left.unit, right.unit, Decimal(1)))
        case ast.Div() | ast.FloorDiv():
            quotient = a / b if isinstance(operator, ast.Div) else _floor(a / b)
            return Amount(quotient, _product(left.unit, right.unit, Decimal(-1)))
        case ast.Mod():
            remainder = a % b  # takes the dividend's sign, where Python's takes the divisor's
            wraps = remainder and (remainder < 0) != (b < 0)
            return Amount(remainder + b if wraps else remainder, _common_unit([left, right]))
        case ast.Pow():
            return Amount(_power(a, b), _product(frozenset(), left.unit, b))
    raise ToolError(_SYNTAX)


def _power(base: Decimal, exponent: Decimal) -> Decimal:
    return base**exponent if exponent else Decimal(1)


def _product(left: Powers, right: Powers, exponent: Decimal) -> Powers:
    powers = dict(left)
    for symbol, power in right:
        powers[symbol] = powers.get(symbol, Decimal(0)) + power * exponent
    return frozenset((symbol, power) for symbol, power in powers.items() if power)


def _common_unit(amounts: list[Amount]) -> Powers:
    units = {amount.unit for amount in amounts if amount.unit}
    if len(units) > 1:
        raise _mixed(symbol for unit in units for symbol, _ in unit)
    return next(iter(units), frozenset())


def _mixed(symbols: Iterable[str]) -> ToolError:
    return ToolError(f"The units differ ({', '.join(sorted(set(symbols)))}). Convert to one unit first.")
