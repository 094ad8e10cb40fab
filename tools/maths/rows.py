"""Sums on named rows, and comparisons. Two rows meet time by time, never by position."""

import ast
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial, reduce

from tools.maths.evaluate import FUNCTIONS, PERCENT, Amount, amount_of, bounded, combine
from tools.maths.notation import Expression
from tools.maths.readings import Reading
from tools.maths.row_functions import ROW_FUNCTIONS, Row, Value, at_index, cells_of, some, whole
from tools.maths.units import plain, unit_named
from tools.tool import ToolError

WORDS = {*ROW_FUNCTIONS, "when", "and", "or", ":"}
_SHARE = "percent"  # 92% as written in a sum, where it is 0.92
_COMPARISONS: dict[type[ast.cmpop], tuple[Callable[[Decimal, Decimal], bool], str]] = {
    ast.Gt: (operator.gt, "above"),
    ast.Lt: (operator.lt, "below"),
    ast.GtE: (operator.ge, "at least"),
    ast.LtE: (operator.le, "at most"),
    ast.Eq: (operator.eq, "equal to"),
    ast.NotEq: (operator.ne, "other than"),
}


@dataclass
class RowSum:
    expression: Expression
    rows: dict[str, Row]
    write: Callable[[Decimal], str]

    def result(self) -> tuple[str, Value]:
        """In words, and as a value."""
        with bounded():
            node = ast.parse(self.expression.source, mode="eval").body
            value = self._value(node)
        if _is_call(node, "when"):
            return ", ".join(f"{item.time} ({self._amount(item)})" for item in some(_as_row(value))), value
        if isinstance(value, list):
            return ", ".join(map(self._stated, some(value))), value
        if value.holds is not None:
            return f"{'Yes' if value.holds else 'No'}: {value.reason}", value
        return self._stated(value), value

    def _value(self, node: ast.expr) -> Value:
        if not any(map(self._needs_rows, ast.walk(node))):
            number, powers = amount_of(node, self.expression.amounts)
            unit = _SHARE if powers == PERCENT else next(iter(powers))[0] if len(powers) == 1 else ""
            return Reading(number, unit)
        match node:
            case ast.Name(id=name) if name in self.rows:
                return self.rows[name]
            case ast.UnaryOp(op=ast.USub(), operand=inner):
                return _each(lambda item: replace(item, number=-item.number), self._value(inner))
            case ast.BinOp(left=left, op=sign, right=right):
                return _each(partial(_arithmetic, sign), self._value(left), self._value(right))
            case ast.Compare(left=left, ops=signs, comparators=others):
                sides = [self._value(side) for side in (left, *others)]
                pairs = zip(signs, sides, sides[1:], strict=False)
                return _joined(all, [_each(partial(self._compare, sign), a, b) for sign, a, b in pairs])
            case ast.BoolOp(op=sign, values=parts):
                return _joined(all if isinstance(sign, ast.And) else any, [*map(self._value, parts)])
            case ast.Subscript(value=row, slice=place):
                return self._select(_as_row(self._value(row)), place)
            case ast.Call(func=ast.Name(id=name), args=[_, *_] as arguments, keywords=[]):
                return _call(name, [self._value(argument) for argument in arguments])
            case ast.List(elts=items):
                return [item for inner in items for item in _as_row(self._value(inner))]
        raise SyntaxError

    def _needs_rows(self, node: ast.AST) -> bool:
        is_name = isinstance(node, ast.Name) and node.id not in {*self.expression.amounts, *FUNCTIONS}
        return is_name or isinstance(node, ast.Compare)

    def _select(self, row: Row, place: ast.expr) -> Value:
        """As in Python: x[0], x[-3:], and x[y > 38]."""
        if isinstance(place, ast.Slice):
            ends = (place.lower, place.upper, place.step)
            return row[slice(*(whole(_one(self._value(end))) if end else None for end in ends))]
        chosen = self._value(place)
        if isinstance(chosen, Reading) and chosen.holds is None and not chosen.time:
            return at_index(row, whole(chosen))
        tests = {time: test for test in _as_row(chosen) for time in test.time.split(" and ")}
        return [
            replace(item, cells=cells_of([item, tests[item.time]]))
            for item in row
            if item.time in tests and tests[item.time].holds is not False
        ]

    def _compare(self, sign: ast.cmpop, left: Reading, right: Reading) -> Reading:
        left, right = _alike(left, right), _alike(right, left)
        test, word = _COMPARISONS[type(sign)]
        holds = test(left.number, right.number)
        reason = f"{self._stated(left)} is {'' if holds else 'not '}{word} {self._stated(right)}"
        subject = left if left.cells or not right.cells else right
        return replace(subject, cells=cells_of([left, right]), holds=holds, reason=reason)

    def _amount(self, reading: Reading) -> str:
        if reading.unit == _SHARE:
            return f"{self.write(reading.number * 100)}%"
        return f"{self.write(reading.number)}{'' if reading.unit == '%' else ' '}{reading.unit}".strip()

    def _stated(self, reading: Reading) -> str:
        return self._amount(reading) + (f" at {reading.time}" if reading.time else "")


def is_plain(expression: Expression, rows: dict[str, Row]) -> bool:
    """Whether it is arithmetic on numbers alone."""
    return not {*rows, *(WORDS - set(FUNCTIONS)), "<", ">", "<=", ">=", "==", "!="} & {
        *expression.source.split()
    }


def _call(name: str, arguments: list[Value]) -> Value:
    first, *rest = arguments
    try:
        if name == "when" and not rest:
            if not all(item.time for item in _as_row(first)):
                raise ToolError("That has no time. Write like when(x > 100) or when(max(x)).")
            return first
        if name in ("first", "last", "nth"):
            return ROW_FUNCTIONS[name](_as_row(first), *map(_one, rest))
        if name in ROW_FUNCTIONS:
            return ROW_FUNCTIONS[name]([item for argument in arguments for item in _as_row(argument)])
        return _each(partial(_apply, name), *arguments)
    except (TypeError, KeyError):
        raise ToolError(f"{name} does not take that. Write like mean(x), last(x, 3) or nth(x, 2).") from None


def _apply(name: str, *items: Reading) -> Reading:
    unit = items[0].unit if name in ("abs", "round", "floor", "ceil") else ""
    number = FUNCTIONS[name](*(item.number for item in items))
    if not number.is_finite():
        raise ArithmeticError
    return Reading(number, unit, items[0].time, cells_of(items), items[0].hours)


def _arithmetic(sign: ast.operator, left: Reading, right: Reading) -> Reading:
    adds = isinstance(sign, ast.Add | ast.Sub)
    if adds:
        left, right = _alike(left, right), _alike(right, left)
    amounts = [Amount(item.number, PERCENT if item.unit == _SHARE else frozenset()) for item in (left, right)]
    number = combine(sign, *amounts).number
    if not number.is_finite():
        raise ArithmeticError
    times = {item.time for item in (left, right) if item.cells}
    unit = (left.unit or right.unit) if adds else ""
    time = times.pop() if len(times) == 1 else ""
    return Reading(number, unit, time, cells_of([left, right]), left.hours or right.hours)


def _alike(reading: Reading, other: Reading) -> Reading:
    """Beside a saturation, 92% is 92. Units that would need converting are refused."""
    if reading.unit == _SHARE and other.unit == "%":
        return replace(reading, number=reading.number * 100, unit="%")
    ours, theirs = (unit_named(plain(item.unit)) for item in (reading, other))
    if ours and theirs and ours != theirs:
        raise ToolError(f"The units differ ({ours}, {theirs}). Convert to one unit first.")
    return reading


def _joined(rule: Callable[[list[bool]], bool], parts: list[Value]) -> Value:
    def both(left: Reading, right: Reading) -> Reading:
        if left.holds is None or right.holds is None:
            raise ToolError("and and or join comparisons, like x > 90 and y < 95.")
        holds, reason = rule([left.holds, right.holds]), f"{left.reason}, and {right.reason}"
        return replace(left, cells=cells_of([left, right]), holds=holds, reason=reason)

    return reduce(partial(_each, both), parts)


def _each(function: Callable[..., Reading], *values: Value) -> Value:
    """Apply it at every time that all the rows have."""
    rows = [value for value in values if isinstance(value, list)]
    if not rows:
        return function(*values)
    by_time = [{item.time: item for item in value} if isinstance(value, list) else {} for value in values]
    results = []
    for item in rows[0]:
        partners = [
            item if value is rows[0] else times.get(item.time) if isinstance(value, list) else value
            for value, times in zip(values, by_time, strict=True)
        ]
        if None not in partners:
            results.append(function(*partners))
    return results


def _as_row(value: Value) -> Row:
    return value if isinstance(value, list) else [value]


def _one(value: Value) -> Reading:
    if isinstance(value, list):
        raise SyntaxError
    return value


def _is_call(node: ast.expr, name: str) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name
