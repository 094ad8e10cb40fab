"""Which reads of the page a question could need, judged from the labels and times that it names."""

import re
from dataclasses import dataclass, field

from agent.protocols.guided.examples import content_words
from agent.questions.parts import without_statements
from agent.questions.question import Question
from tools.page.content import Page
from tools.page.lookup.labels import labels_for, rank_labels, rank_lines
from tools.page.text.signs import inputs_of, sign_of
from tools.page.text.times import column_at, is_timed, times_in

GUESSES = 3
CLOSE_ENOUGH = 0.3  # a label or a line this near in meaning is worth offering

Ways = list[str]  # actions, any one of which reads a value


@dataclass
class Reads:
    named: list[list[Ways]] = field(default_factory=list)  # by label, then by value in the page's order
    other: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)

    def unread(self, taken: set[str]) -> list[str]:
        """The ways to read each label's next value. Earlier comes first, so that a change keeps its sign."""
        due = [[ways for ways in values if taken.isdisjoint(ways)] for values in self.named]
        return [way for values in due if values for way in values[0]]


def reads_for(question: str, page: Page) -> Reads:
    question = without_statements(question)
    said = Question(question, page)
    labels = _labels(said)
    reads = Reads(columns=_columns(said, [cell.column for cell in page.cells]))
    for label, name in labels.items():
        reads.named.append(_ways_to_read(said, label, name))
    if not labels:
        near = [label for label, score in rank_labels(page, question)[:GUESSES] if score >= CLOSE_ENOUGH]
        reads.other += [way for label in near for ways in _ways_to_read(said, label, label) for way in ways]
        lines = [line for line, score in rank_lines(page, question)[:2] if score >= CLOSE_ENOUGH]
        reads.other += [f"crop[{' '.join(_plain(line.text).split()[:6])}]" for line in lines]
        reads.other += _in_its_own_words(question, reads.columns) if page.cells else []
        reads.other.append("describe[]")
    return reads


def _in_its_own_words(question: str, columns: list[str]) -> list[str]:
    """A crop of whatever the question calls it, which is how the model learns that the page lacks it."""
    asked = re.split(r"[?.] ", question)[0]
    for time in reversed(times_in(asked)):
        asked = asked[: time.start] + asked[time.end :]
    words = [word for word in re.findall(r"[^\W\d]\w+", asked) if content_words(word)]
    if not 0 < len(words) <= GUESSES:
        return []
    return [f"crop[{' '.join(words)}{f' at {columns[0]}' if columns else ''}]"]


def _labels(said: Question) -> dict[str, str]:
    """Each label that the question names or computes from, with the name to crop it by."""
    question, page, inputs = said.text, said.page, inputs_of(said.text)
    labels: dict[str, str] = {}
    for sign in inputs:
        found = labels_for(page, sign, question)[:1]
        if sign == "bp" and not found:
            found = labels_for(page, "sbp")[:1] + labels_for(page, "dbp")[:1]
        labels |= {label: label for label in found or [sign]}
    for mention in said.sure or ([] if inputs else said.mentions):
        if mention.on_page or sign_of(mention.label) not in inputs:
            labels.setdefault(mention.label, mention.label)
    halves = {mention.sign for mention in said.signs} & {"sbp", "dbp"}
    if len(halves) == 1 and not inputs:
        half = "systolic" if "sbp" in halves else "diastolic"
        labels = {label: half if sign_of(label) == "bp" else name for label, name in labels.items()}
    return labels


def _ways_to_read(said: Question, label: str, name: str) -> list[Ways]:
    name = _plain(name)
    row = said.page.row(label)
    headings = [cell.column for cell in row if cell.column]
    if row and not headings:
        return [[f"crop[{name}]"]]
    if columns := _columns(said, headings):
        whole = [f"row[{name}]"] if len(columns) > 1 and row else []
        return [[f"crop[{name} at {_plain(column)}]", *whole] for column in columns]
    if not any(map(is_timed, headings)):
        return [[f"crop[{name}]"]]
    return [[f"row[{name}]", f"crop[{name} at first]", f"crop[{name} at last]"]]


def _columns(said: Question, headings: list[str]) -> list[str]:
    """The headings that the question names. A time that the page lacks stays, so that the tool can say so."""
    headings = [heading for heading in dict.fromkeys(headings) if heading]
    timed = [
        column_at(headings, written) or column_at(headings, clock.time) or clock.time
        for written, clock in zip(said.times, said.clocks, strict=True)
    ]
    places = {heading: place for place, heading in enumerate(headings)}
    return sorted(
        dict.fromkeys(timed or said.spelt_out(headings)), key=lambda column: places.get(column, len(places))
    )


def _plain(text: str) -> str:
    """Page text that can stand inside an action's brackets."""
    return " ".join(re.sub(r"[\[\]<>{}\"]", " ", text).split())[:60]
