"""Walk a trace once: label each number of its answer, and put the answer through every check."""

import re
from collections.abc import Iterator, Sequence

from agent.evidence import doubts
from agent.evidence.claims import Claim, claims_in, misplaced, refuted
from agent.evidence.facts import Fact
from agent.evidence.fit import misfits
from agent.evidence.implied import implied_by, states
from agent.evidence.ledger import UNSHOWN, Ledger
from agent.evidence.quotes import quotes_for
from agent.evidence.sums import sums_in
from agent.evidence.worked_out import in_words, line_of
from agent.lane.earlier import Earlier
from agent.questions.asked import Asked
from agent.questions.no_image import wants_an_image
from agent.run import Evidence, Flag, Step, Trace
from agent.text.answers import says_missing
from agent.text.numbers import is_a_limit, numbers_in
from tools.maths.row_functions import NONE_MEETS
from tools.page.content import Page
from tools.page.text.drugs import drugs_in
from tools.page.text.times import DATE, MONTHS, times_in

Steps = list[tuple[int, Step]]  # with each one's index in the trace

# These have no source either, but they are not what the answer claims, so they raise no flag.
_CONSTANT = "a constant of the formula"
_LIMIT = "quoted as a limit or range"
_NO_PAGE = "The question seems to be about a chart or a picture, and the answer rests on none."
_MAIN_FIRST = "contradiction other_cell not_found unsupported unseen_operand left_out misfit in_doubt ambiguous unsure"


def label(trace: Trace, question: str, page: Page | None, carried: Sequence[Fact] = (), turns: Sequence[Earlier] = ()) -> None:
    """Fill in its evidence, flags and line of working. `carried` are the numbers of the earlier `turns`."""
    trace.evidence, trace.quotes, trace.worked_out = [], [], ""
    if trace.answer:
        flags = {flag.message: flag for flag in _Audit(trace, question, page, carried, turns).flags()}
        trace.flags = sorted(flags.values(), key=lambda flag: _MAIN_FIRST.split().index(flag.kind))
    else:
        trace.flags = [Flag(kind="no_answer", message=trace.detail or "It gave no answer.")]
    trace.is_judged = True


class _Audit:
    def __init__(self, trace: Trace, question: str, page: Page | None, carried: Sequence[Fact], turns: Sequence[Earlier]) -> None:
        self.trace, self.answer, self.has_page = trace, trace.answer or "", bool(page)
        self.before = " ".join(f"{turn.question} {turn.answer}." for turn in turns[-3:])
        given = " ".join([question, *(turn.question for turn in turns[-3:])])
        self.asked, self.ledger = Asked(question, page or Page()), Ledger(given, page, carried)
        self.attempt = _attempt_behind(self.answer, list(enumerate(trace.steps)))
        self.end = self.attempt[-1][0] if self.attempt else None
        self.calls = [(at, step) for at, step in self.attempt if step.tool not in (None, "finish")]
        self.implied = implied_by(self.asked, self.asked.things, self.asked.places)
        self.unshown: list[Step] = []  # calls that nobody made, but whose findings the answer states

    def flags(self) -> Iterator[Flag]:
        trace, asked = self.trace, self.asked
        self.ledger.attend(asked.cells(places=asked.places))
        for index, step in self.attempt:
            self.ledger.read_working(step.thought, index)
            if unseen := [one.text for one in self.ledger.observe(step, index) if one.source == "unsupported"]:
                message = f"{step.tool} was given {unseen[0]}, which is not on the page or in the question."
                yield Flag(kind="unseen_operand", message=message, step=index)
        self.ledger.read_working(self.answer, self.end)
        for claim in claims_in(self.answer, asked):
            yield from self._claim(claim)
        trace.quotes = list(quotes_for(self.answer, asked.text, self.attempt))
        own = self._behind()
        trace.worked_out = line_of(own or [step for _, step in self.calls[-1:]])
        yield from self._fit(own)
        yield from self._unseen()
        yield from doubts.poor_readings(trace.evidence, own or self.unshown, asked)
        yield from doubts.unsure(self.attempt)

    def _claim(self, claim: Claim) -> Iterator[Flag]:
        text, ledger = claim.said.text, self.ledger
        is_copied = any(step.observation and states(claim.sentence, step) for _, step in self.calls)
        implied = [] if is_copied else implied_by(claim.said, claim.things, claim.places) + self.implied
        ledger.attend(claim.cells if claim.places else [*self.asked.cells(claim.things, self.asked.places), *claim.cells], implied)
        in_sums = [n.value for one in sums_in(claim.sentence) for n in numbers_in(one.expression)]
        for number in numbers_in(self.answer):
            if not claim.start <= number.span[0] < claim.start + len(text):
                continue
            item = ledger.trace(number)
            why = "" if number.value in in_sums else misplaced(claim, item)
            if item.source == "unsupported" and number.value in in_sums:
                item = next(iter(ledger.operands(number.text)), item.model_copy(update={"detail": _CONSTANT}))
            elif (why or item.source == "unsupported") and self.trace.evidence and is_a_limit(number, self.answer):
                item, why = Evidence(value=number.value, source="unsupported", detail=_LIMIT), ""
            elif (why or item.source == "unsupported") and (gap := ledger.difference(number, self.trace.evidence)):
                item, why = gap, ""
            self.trace.evidence.append(item.model_copy(update={"span": number.span, "text": number.text}))
            if why:
                yield Flag(kind="other_cell", message=why, step=self.end)
            elif item.source == "unsupported" and item.detail not in (_CONSTANT, _LIMIT):
                yield Flag(kind="unsupported", message=f"{number.text} is unsupported: {item.detail or self._nowhere()}.", step=self.end)
        self.unshown += [step for step in implied if states(text, step)]
        yield from (_by_the_page(step) for step in ([] if is_copied else refuted(claim, implied)))

    def _nowhere(self) -> str:
        if said := [step.answers[0] for _, step in self.calls[-1:] if step.value is not None and step.answers]:
            return f"the tool said {said[0]}"
        where = "in the drawn region, " if self.asked.page.outside else "on the page, " * bool(self.ledger.printed)
        return f"it was not found {where}in the question or in any result"

    def _behind(self) -> list[Step]:
        """The calls that the answer rests on, with each named row written out."""
        traced = {link.step for item in self.trace.evidence for link in item.chain()}
        traced |= {quote.step for quote in self.trace.quotes}
        rows: dict[str, str] = {}
        behind = []
        for index, step in self.calls:
            argument = re.sub(r"\b[u-z]\b", lambda name: rows.get(name[0], name[0]), step.argument)
            if named := re.match(r"([u-z]) = ", step.observation):
                rows[named[1]] = step.argument
            is_last = index == self.calls[-1][0]
            if index in traced or states(self.answer, step) or is_last and step.tool == "review":
                behind.append(step.model_copy(update={"argument": argument}))
        return behind

    def _fit(self, own: list[Step]) -> Iterator[Flag]:
        asked, answer, evidence = self.asked, self.answer, self.trace.evidence
        if why := doubts.withheld(asked):
            yield Flag(kind="in_doubt" if evidence else "not_found", message=f"{why}, and the answer depends on it.")
        elif says_missing(answer) and not evidence and NONE_MEETS not in f"{answer}.":
            failed = [step for _, step in self.calls if step.error or says_missing(step.observation)]
            if why := doubts.not_absent(asked, failed) if self.has_page else "nothing was found":
                yield Flag(kind="not_found", message=f"Could not find it: {why}.")
        elif not self.has_page and wants_an_image(asked.text):
            yield Flag(kind="unsupported", message=_NO_PAGE)
        elif not (own or evidence or self.unshown):
            wrong = self._expected()
            yield _by_the_page(wrong) if wrong else Flag(kind="unsupported", message="Nothing that was read or worked out backs it.")
        elif not any(step.source == "search" or step.tool in ("search", "lookup") for step in own):
            links = [link for item in evidence for link in item.chain()]
            cells = [c for c in asked.page.cells if any([c.box] == link.regions[:1] and link.source in ("page", "crop") and link.step is None for link in links)]
            sums = [link.detail.removeprefix(UNSHOWN) for link in links if link.source == "calculated" and not own]
            seen = [Step(tool="crop", argument=c.name, cells=[c]) for c in cells] + [Step(tool="calc", argument=text) for text in sums]
            found = misfits(asked, self.before, answer, [*own, *self.unshown, *seen], own and own + seen)
            if (found or not any(step.cells for step in own if step.tool == "calc")) and (wrong := self._expected()):
                yield _by_the_page(wrong)
            yield from found

    def _expected(self) -> Step | None:
        """A call that fits the whole question by itself, if the answer gives the finding of no such call."""
        asked = self.asked
        conditions = len(asked.operations + asked.units) + bool(asked.places)
        is_exact = len(asked.things) == 1 and len(asked.operations) < 2 and (conditions or sum(map(len, (numbers_in(c.text) for c in asked.cells()))) == 1)
        fitting = [s for s in self.implied if is_exact and s.answers and not misfits(asked, "", s.answers[-1], [s], [])]
        return fitting[0] if fitting and not any(states(self.answer, step) for step in fitting) else None

    def _unseen(self) -> Iterator[Flag]:
        """Dates, times and drugs get no label, but they too must have come from somewhere."""
        page = self.asked.page
        texts = [self.asked.text, self.before, *(step.observation for _, step in self.calls if not step.error)]
        texts += [line.text for line in page.lines] + [f"{cell.name} {cell.text}" for cell in page.cells]
        known = [key for text in dict.fromkeys(texts) for _, key in _mentions(text)]
        for text in (text for text, key in _mentions(self.answer) if key not in known):
            message = f"{text} is unsupported: it was not read, given or returned."
            yield Flag(kind="unsupported", message=message, step=self.end)


def _mentions(text: str) -> Iterator[tuple[str, object]]:
    """A date is its day, month and year in any order and spelling, since 03/04 may be either way round."""
    for date in DATE.finditer(text):
        months = [number for number, name in enumerate(MONTHS, 1) if name in date[0].lower()]
        yield date[0], sorted(months + [int(digits) % 100 for digits in re.findall(r"\d+", date[0])])
    clocks = [clock for clock in times_in(text) if not numbers_in(text[clock.start : clock.end])]
    yield from ((text[start:end], key) for start, end, key in (*clocks, *drugs_in(text)))


def _by_the_page(step: Step) -> Flag:
    found = step.answers[-1] if step.tool == "row" else step.answers[0]
    return Flag(kind="contradiction", message=f"By the page, {in_words(step)}: {found.rstrip('.')}.")


def _attempt_behind(answer: str, steps: Steps) -> Steps:
    """Of several samples or attempts, only the one that gave the answer can vouch for it."""
    start, attempt = 0, steps
    for end, (_, step) in enumerate(steps, 1):
        if step.tool == "finish":
            if step.argument.split() == answer.split():
                attempt = steps[start:end]
            start = end
    return attempt
