"""Reads a sum and works it out as it goes: one method for each level of precedence, loosest first."""

import re
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Protocol

from tools.maths import comparing, row_functions
from tools.maths.arithmetic import CONSTANTS, FUNCTIONS, SYNTAX, apply, bounded, combine, nearer_end
from tools.maths.clock import on_the_clock
from tools.maths.compound_units import CURRENCY, WRITTEN_UNIT, factor, powers_of, spelt
from tools.maths.readings import Reading, Value, as_row, each
from tools.maths.row_functions import ROW_FUNCTIONS, at_index, at_moments, whole
from tools.page.text.signs import sign_of
from tools.page.text.times import DATE, minutes, times_in
from tools.tool import ToolError

CALL = rf"(?:{'|'.join([*ROW_FUNCTIONS, *FUNCTIONS])}) ?\("
_COMPARISON = "|".join(comparing.COMPARISONS)
_TO_UNIT = rf"(?:to|in|into|as) (?P<unit>{WRITTEN_UNIT}|%)(?= ?(?:$|[-+*),<>=\]]|/ | (?:and|or|in|out) ))"
_IN_LIMITS = r"(?:is )?(?P<side>in|within|not in|out of|outside) (?=(?:the )?(?:range|target))"
_MOMENT = rf"(?:when|where|while)\b|(?:at|before|after|since|until) (?={CALL})"
_NUMBER = (
    rf"(?:(?P<currency>{CURRENCY}) ?)?(?P<number>(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{{1,12}})?)"
    rf"(?: ?(?P<percent>%(?! ?[\d(.])|percent)| ?(?P<unit>(?!in (?:range|target|[\d(])){WRITTEN_UNIT})"
    r"(?P<power> ?(?:\^|\*\*))?)?"
)
# A hyphen between letters, a date's own signs and the plus of K+ belong to a name.
_NAME_ENDS = re.compile(
    r"[*^()<>=!\[\],]|(?<![a-z])-|-(?![a-z])|/|\+"
    rf"| (?:{_TO_UNIT}|{_IN_LIMITS}|{_MOMENT}|(?:and|or|is|x|times|plus|minus) )",
    re.IGNORECASE,
)
_INSIDE_A_NAME = (
    r"\b\d\d?/\d\d?(?:/\d{2,4})?\b|\b\d{4}-\d\d-\d\d\b|\b(?:between .+?|up to) and\b"
    r"|\b(?:the )?(?:last|past) \d+ ?h|(?<= at )[\w:]+(?: [ap]m)? [-+] \d+ ?(?:h|hours?|min)\b"
    r"|(?<=[a-z])\d?\+(?=$|\)| (?:[-<>=*/+]|(?:at|in|to|is|out) ))"
)
# 20/4/10 is a division, unless days are added to it.
_A_DATE = rf"(?!\d\d?[-/.]\d\d?[-/.]\d\d?(?!\d| ?[-+] ?\d+ ?[dwmy]))(?:{DATE.pattern})"
_WORD_SIGNS = {"x": "*", "of": "*", "times": "*", "plus": "+", "minus": "-", "mod": "%", "**": "^"}


class Names(Protocol):
    """What the names in a sum stand for."""

    working: list[str]  # each operation, as on paper
    remarks: list[str]  # what the result rests on or leaves out
    caveats: list[str]  # why it may be wrong

    def known(self) -> Iterable[str]:
        """Those that are read whole, whatever signs they hold: P/F ratio, BP (lying)."""

    def texts(self) -> list[str]:
        """What the page's cells say. One date among them may show how to read another."""

    def read(self, name: str, *, words: bool = False) -> Value: ...

    def convert(self, value: Value, unit: str) -> Value: ...


class Sum:
    def __init__(self, text: str, names: Names) -> None:
        self.text, self.names, self.at = text, names, 0
        self.working, self.texts = names.working, names.texts()
        self.has_listed = False  # a function such as sorted has made a row, all of which is meant
        known = [name for name in names.known() if name.lower() in text.lower()]
        known = [re.escape(name) for name in sorted(known, key=len, reverse=True) if not name.isalnum()]
        whole_names = "|".join([_INSIDE_A_NAME, *(rf"(?<!\w){name}(?!\w)" for name in known)])
        self._masked = re.sub(whole_names, lambda name: "_" * len(name[0]), text, flags=re.IGNORECASE)
        self._starts_a_name = re.compile("|".join(n for n in known if re.search("[a-z]{3}", n)) or "$^", re.I)

    def value(self) -> Value:
        with bounded():
            value = self._either()
            if self.text[self.at :].strip():
                raise SyntaxError
        return value

    def _take(self, pattern: str) -> re.Match[str] | None:
        found = re.compile(rf" *(?P<all>{pattern})", re.IGNORECASE).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found

    def _sees(self, pattern: str) -> bool:
        return bool(re.compile(rf" *(?:{pattern})", re.IGNORECASE).match(self.text, self.at))

    def _either(self) -> Value:
        value = self._both()
        while self._take(r"or\b"):
            value = each(partial(comparing.join, "or"), value, self._both())
        return value

    def _both(self) -> Value:
        value = self._comparison()
        while self._take(r"and\b"):
            value = each(partial(comparing.join, "and"), value, self._comparison())
        return value

    def _comparison(self) -> Value:
        left = self._converted()
        if side := self._take(_IN_LIMITS):
            wanted = side["side"].lower() in ("in", "within")
            return each(partial(comparing.within, wanted=wanted), left, self._converted())
        is_words = all(item.is_word for item in as_row(left))
        if verb := self._take(r"is not\b|is\b" + "|==|!=" * is_words):
            wanted = verb["all"].lower() in ("is", "==")
            return each(partial(comparing.is_word, word=self._name().strip("'\""), wanted=wanted), left)
        tests: list[Value] = []
        while sign := self._take(_COMPARISON):
            right = self._converted()
            ours, theirs = (
                next((item.unit for item in as_row(side) if not item.is_time), "") for side in (left, right)
            )
            if ours and theirs and "%" not in (ours, theirs):
                if _is_charted(left) and _is_charted(right) and not factor(ours, theirs):  # pulse > systolic
                    right = each(lambda item: replace(item, unit="", text=item.amount()), right)
                    theirs = ours
                left = self.names.convert(left, theirs)
            tests.append(each(partial(self._compared, sign["all"]), left, right))
            left = right
        for test in tests[1:]:
            tests[0] = each(partial(comparing.join, "and"), tests[0], test)
        return tests[0] if tests else left

    def _compared(self, sign: str, left: Reading, right: Reading) -> Reading:
        return comparing.compare_times(sign, left, right, self.texts) or comparing.compare(sign, left, right)

    def _converted(self) -> Value:
        value = self._added()
        if not (wanted := self._take(_TO_UNIT)):
            return value
        unit = spelt(powers_of(wanted["unit"]))
        # Unless its readings are wanted, a stretch of amounts makes one rate, and one of rates an amount.
        if isinstance(value, list) and value and value[0].hours and not self._wants_a_row():
            is_urine = any(sign_of(cell.label) == "urine" for cell in value[0].cells)
            if _is_a_rate(unit) != _is_a_rate(value[0].unit) or is_urine and _is_a_rate(unit):
                value = self._call("sum", [value])
        return self._added(self.names.convert(value, unit))

    def _wants_a_row(self) -> bool:
        before = self._masked[: self.at]
        outside = re.sub(rf"(?i){CALL}[^()]*\)", "", before)
        return bool(self.text[self.at :].strip() and re.search(rf"(?i)\b(?:{CALL}|{_MOMENT})|\[", outside))

    def _added(self, first: Value | None = None) -> Value:
        value = self._multiplied(first)
        while sign := self._take(r"[-+]|(?:plus|minus)\b"):
            value = self._combine(sign["all"], value, self._multiplied())
        return value

    def _multiplied(self, first: Value | None = None) -> Value:
        value = self._signed() if first is None else first
        while sign := self._take(rf"//|\*(?!\*)|[/%]|(?:x|of|times|mod)\b|(?=\(|pi\b|{CALL})"):
            value = self._combine(sign["all"] or "*", value, self._signed())
        return value

    def _signed(self) -> Value:
        if sign := self._take("[-+]"):
            scale = Decimal(f"{sign['all']}1")
            return each(lambda item: replace(item, number=item.number * scale, text=""), self._signed())
        value = self._selected()
        return self._combine("^", value, self._signed()) if self._take(r"\^|\*\*") else value

    def _combine(self, sign: str, left: Value, right: Value) -> Value:
        sign = _WORD_SIGNS.get(sign.lower(), sign)
        left, right = (each(comparing.as_number, side) for side in (left, right))
        result = each(partial(self._combined, sign), left, right)
        if isinstance(left, Reading) and isinstance(right, Reading) and isinstance(result, Reading):
            a, b, c = (side.time if side.is_time else side.amount() for side in (left, right, result))
            self.working.append(f"{a} {sign} {b} = {c}")
        return result

    def _combined(self, sign: str, left: Reading, right: Reading) -> Reading:
        if timed := on_the_clock(sign, left, right, self.texts):
            return timed
        ours, theirs = ({cell.box for cell in side.cells if cell.text} for side in (left, right))
        # A balance has its losses taken off, so adding one back counts nothing twice.
        if (
            sign == "+"
            and len(ours & theirs) > 1
            and len(re.findall(r"sum\((?![^)]*balance)", self.text)) > 1
        ):
            self.names.caveats.append("It adds some readings twice.")
        for limit, other in ((left, right), (right, left)):
            if sign == "-" and limit.limits and None not in limit.limits:
                if (test := comparing.within(other, limit)).holds:  # so that it is not taken for a breach
                    self.names.remarks.append(test.reason)
                return combine(sign, nearer_end(left, right), nearer_end(right, left))
        return combine(sign, left, right)

    def _selected(self) -> Value:
        value = self._operand()
        while True:
            if word := self._take(_MOMENT):
                moments = self._selected() if self._sees(CALL) else self._both()
                value = at_moments(as_row(value), word["all"].strip().lower(), as_row(moments))
            elif cut := self._take(r"\[ *(?P<start>-?\d{1,6})? *: *(?P<end>-?\d{1,6})? *\]"):
                value = as_row(value)[
                    slice(*(int(end) if end else None for end in cut.group("start", "end")))
                ]
            elif isinstance(value, list) and self._take(r"\["):
                [chosen] = self._listed(r"\]", most=1)
                is_place = isinstance(chosen, Reading) and chosen.holds is None and not chosen.time
                value = (
                    at_index(value, whole(chosen)) if is_place else at_moments(value, "at", as_row(chosen))
                )
            else:
                return value

    def _operand(self) -> Value:
        self._take("")
        if not (
            self._starts_a_name.match(self.text, self.at) or self._sees(r"\d{4}") and self._sees_a_year()
        ):
            if self._take(r"\("):
                return self._listed(r"\)", most=1)[0]
            if self._take(r"\["):
                first, *rest = self._listed(r"\]")
                return [item for value in (first, *rest) for item in as_row(value)] if rest else first
            if called := self._take(CALL):
                return self._call(called["all"].strip("( ").lower(), self._listed(r"\)"))
            if dated := self._take(_A_DATE):
                return Reading(Decimal(0), time=dated["all"], is_time=True)
            if clock := self._take(r"\d\d?(?::\d\d(?: ?[ap]m)?| ?[ap]m)\b"):
                return _moment(clock["all"])
            if number := self._take(_NUMBER):
                is_a_dose_rate = re.search(r"(?i)(?:g|units?)/(?:kg/)?(?:h|min)", number["unit"] or "")
                drug = self._name() if is_a_dose_rate and self._take(r"(?:of|for)\b") else ""
                return replace(_amount(number), substance=drug)
            if named := self._take(r"(?P<substance>[a-z]+) (?:of |at )?(?=[\d.]+ ?[a-zµμ]+/[a-z])"):
                return each(lambda item: replace(item, substance=named["substance"]), self._operand())
            if constant := self._take(r"(?:pi|e)\b(?! ?[a-z+])"):
                return Reading(CONSTANTS[constant["all"].lower()])
            if unknown := self._take(r"[a-z_]\w*(?=\()"):
                raise ToolError(
                    f"calc takes only numbers, names and functions like max, not {unknown['all'][:30]}()."
                )
        name = self._name()
        return self.names.read(name, words=self._sees(rf"(?!{_IN_LIMITS})is\b"))

    def _name(self) -> str:
        self._take("")
        end = _NAME_ENDS.search(self._masked, self.at)
        name = self.text[self.at : end.start() if end else None]
        if not name.strip():
            raise SyntaxError
        self.at += len(name)
        return name.strip()

    def _sees_a_year(self) -> bool:
        """In "2025 at Jan" and in sum(2025), a year is a name if the page has it as one."""
        years = "|".join(name for name in self.names.known() if re.fullmatch(r"\d{4}", name))
        is_of_a_row = re.search(rf"(?i)\b(?:{'|'.join(ROW_FUNCTIONS)}) ?\([^()]*$", self.text[: self.at])
        after = r"(?:at|in|for|from|after|before|since|until) " + r"|[-+/<>=),]" * bool(is_of_a_row)
        return bool(years) and self._sees(rf"(?:{years}) *(?:{after})")

    def _listed(self, closing: str, most: int = 200) -> list[Value]:
        values = [self._either()]
        while len(values) < most and self._take(", *(?:ndigits ?=)?"):
            values.append(self._either())
        if not self._take(closing):
            raise SyntaxError
        return values

    def _call(self, name: str, arguments: list[Value]) -> Value:
        if name in FUNCTIONS:
            return each(partial(apply, name), *arguments)
        result = row_functions.call(name, arguments)
        self.has_listed |= isinstance(result, list) and name not in ("diff", "changes")
        if isinstance(result, Reading) and not result.is_time and result.holds is None:
            row = [item for argument in arguments for item in row_functions.held(as_row(argument))]
            if name in ("sum", "total") and any(item.before for item in row):
                self.names.remarks.append(f"{row[0].cells[0].label} is a running total")
                row = [*map(row_functions.gained, row)]
            self.working.append(f"{_on_paper(name, row, result)} = {result.amount()}")
        return result


def _is_charted(value: Value) -> bool:
    """A vital sign as it stands on the page."""
    signs = [[sign_of(cell.label) for cell in item.cells] for item in as_row(value)]
    return all(own in (["hr"], ["bp"], ["sbp"], ["map"], ["rr"]) for own in signs)


def _is_a_rate(unit: str) -> bool:
    return unit == "bpm" or any(powers_of(unit).get(time, 0) < 0 for time in ("h", "min", "days"))


def _on_paper(name: str, row: list[Reading], result: Reading) -> str:
    figures = [replace(item, unit="", text=item.text * item.is_word).amount() for item in row]
    if name in ("mean", "sum") and result.unit != "readings":
        return f"({' + '.join(figures)}) / {len(row)}" if name == "mean" else " + ".join(figures)
    return (
        f"{figures[-1]} - {figures[0]}" if name == "change" and row[1:] else f"{name}({', '.join(figures)})"
    )


def _moment(text: str) -> Reading:
    if not (found := times_in(text)):
        raise ToolError(SYNTAX)
    return Reading(Decimal(0), time=found[0].time, minute=minutes(found[0].time), is_time=True)


def _amount(token: re.Match[str]) -> Reading:
    if token["power"]:
        written = f"{token['number']} {token['unit']}"
        raise ToolError(f"A power after a unit is ambiguous. Write ({written})^2, or leave the unit out.")
    currency, unit = (spelt(powers_of(token[part] or "")) for part in ("currency", "unit"))
    if currency and unit and currency != unit and unit[0] != "/":
        raise ToolError(f"Write '{token[0].strip()[:30]}' out in digits.")  # $5m
    unit = currency + unit if unit[:1] == "/" else unit or currency
    return Reading(+Decimal(token["number"]), "%" if token["percent"] else unit)
