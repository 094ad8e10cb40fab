"""Splitting a many-part question into questions that each stand alone. Syntax only: no answer is implied."""

import re

from agent.text.numbers import numbers_in
from tools.page.text.signs import inputs_of, signs_in
from tools.page.text.times import times_in

ARROW = "→"
MAX_PARTS = 8

_SENTENCE_END = re.compile(r"(?<=[?!])\s+|(?<=[\w)%]\.)(?<![ap]\.m\.)(?<!\bvs\.)\s+(?=[A-Z(\d])|\s*[;\n]\s*")
_NUMBERING = re.compile(
    r"(?:(?<=\s)|^)(?:\(?([1-9]|[a-h]|i{1,3}|iv)\)|(?<![^\n:?;] )([1-9])\.)\s+(?=[A-Za-z])"
)
_COUNTS = ("1 2 3 4 5 6 7 8 9", "a b c d e f g h", "i ii iii iv")
_STATING = re.compile(
    r"(?:the|an?|this|these|his|her|he|she|it|their|they|my|our|patient)\b(?:(?!\bwh|\bhow\b|\bif\b)[^:])*?"
    r"\b(?:is|are|was|were|has|have|had|weighs|holds|runs|looks|feels|shows)\b",
    re.IGNORECASE,
)
_JOIN = re.compile(
    r"(\s*,\s+(?:(?:and|plus|then|also|as well as)\s+)*"
    r"|\s+(?:(?:and|plus|as well as|along with)\s+)(?:then\s+|also\s+)?)"
)
_ASKING = re.compile(
    r"(?:(?:at|by|in|on|to|for)\s+)?(?:what|which|who|when|where|why|how|whether|should|is|are|was|were|does|do|did|has"
    r"|say (?:if|whether))\b",
    re.IGNORECASE,
)
_SUBORDINATE = re.compile(
    r"(?:\w+ing|given|based|from|with|if|once|after|before|since|while"
    r"|when(?! (?:is|was|were|did|does|do|has|had)\b))\b(?! (?:what|which|how)\b)[^,]*",
    re.IGNORECASE,
)
_LINKING = re.compile(
    r"^(?:(?:and|also|then|finally|next|lastly|plus|first|second|third)\b[\s,:]*)+", re.IGNORECASE
)
_BINDS_TWO = re.compile(
    r"\b(?:between|difference|sum|ratio|gap|add|combined|using|compare|from|given|based on)\b", re.IGNORECASE
)
_EXTREME = r"(\w{3,}est|max(?:imum)?|min(?:imum)?|peak|first|last)"
_TWO_EXTREMES = re.compile(rf"\b{_EXTREME} and (?:the )?{_EXTREME}\b", re.IGNORECASE)
_ONLY_A_LINK = re.compile(r"(?:\b(?:of|the|in|for|their|his|her)\b|\s)*", re.IGNORECASE)


def split_question(question: str) -> list[str]:
    """The parts of a question, in order; the question itself if it has only one."""
    parts: list[str] = []
    facts: list[str] = []  # statements hold for every part after them
    preamble = ""
    sentences = _sentences(question)
    for index, sentence in enumerate(sentences):
        if _states(sentence) and any(map(_asks, sentences[index + 1 :])):
            facts.append(sentence)
        elif _asks(sentence) and not _states(sentence) and not (parts and _elaborates(parts[-1], sentence)):
            first, *others = _clauses(sentence)
            parts += [" ".join([*facts, _tidy(clause)]) for clause in (f"{preamble} {first}", *others)]
            preamble = ""
        elif parts:
            parts[-1] += f" {sentence}"
        else:
            preamble += f" {sentence}"
    parts = _merge_statements([_tidy(part) for part in parts])
    parts = [single for part in _name_subjects(parts) for single in _one_extreme_each(part)]
    return parts if 1 < len(parts) <= MAX_PARTS else [question]


def _sentences(question: str) -> list[str]:
    """List items count as sentences, but only in a run such as 1, 2: "(3 + 4) is" holds no item."""
    marks = " ".join(match[1] or match[2] for match in _NUMBERING.finditer(question))
    if " " in marks and any(count.startswith(marks) for count in _COUNTS):
        lead, *items = _NUMBERING.split(question)[::3]
        lead = lead.strip()
        items = [_tidy(item) for item in items]
        if lead and not lead.endswith((":", ".", "?")):  # "What is (a) the pulse and (b) the BMI?"
            lead, items = "", [f"{lead} {item[:1].lower()}{item[1:]}" for item in items]
        question = "\n".join([lead, *items])
    return [sentence for sentence in _SENTENCE_END.split(question) if sentence.strip()]


def _states(sentence: str) -> bool:
    if sentence.rstrip().endswith("?") or _ASKING.match(sentence):
        return False
    starts = {number.span[0] for number in numbers_in(sentence)}
    valued = any(mention.end + gap in starts for mention in signs_in(sentence)[:1] for gap in (1, 2))
    return bool(_STATING.match(sentence)) or (valued and _starts_with_subject(sentence))


def _asks(text: str) -> bool:
    return bool(
        _ASKING.match(_LINKING.sub("", text.strip())) or _subjects(text) or text.rstrip().endswith("?")
    )


def _subjects(text: str) -> set[str]:
    return {mention.sign for mention in signs_in(text)}


def _elaborates(part: str, more: str) -> bool:
    """Whether `more` only says how to answer `part`: "What is the BMI? Use the height and weight"."""
    subjects = _subjects(more)
    return bool(subjects) and subjects <= _inputs(part) and not _ASKING.match(_LINKING.sub("", more))


def _merge_statements(parts: list[str]) -> list[str]:
    """Join a part to the next if it only sets that one up: "Take the weight. What is it in pounds?"."""
    merged: list[str] = []
    for part in parts:
        previous = merged[-1] if merged else ""
        sets_up = previous and not previous.endswith("?") and not _ASKING.match(previous)
        feeds = _subjects(previous) and _feeds(previous, part)
        refers_back = not _subjects(part) and re.search(r"\b(?:it|that|they|them|this|those)\b", part)
        if sets_up and (feeds or refers_back):
            merged[-1] = f"{previous} {part}"
        else:
            merged.append(part)
    return merged


def _name_subjects(parts: list[str]) -> list[str]:
    """In "Is the pulse rising, and what was its peak?", both parts are about the pulse."""
    named = parts[:1]
    for part in parts[1:]:
        before = [mention for mention in signs_in(named[-1]) if not inputs_of(named[-1])]
        if before and not _subjects(part):
            subject = named[-1][before[0].start : before[-1].end]
            part = re.sub(r"\bits\b", f"the {subject}'s", re.sub(r"\bit\b", f"the {subject}", part, count=1))
        named.append(part)
    return named


def _one_extreme_each(part: str) -> list[str]:
    both = _TWO_EXTREMES.search(part)
    if not both or _BINDS_TWO.search(part) or not _subjects(part):
        return [part]
    return [part[: both.start()] + extreme + part[both.end() :] for extreme in both.groups()]


def _clauses(sentence: str) -> list[str]:
    pieces = _JOIN.split(sentence)
    groups = [[pieces[0]]]  # each group is one clause, or several subjects that share one clause's words
    for join, piece in zip(pieces[1::2], pieces[2::2], strict=True):
        last = groups[-1][-1]
        in_brackets = last.count("(") > last.count(")")
        # "Using the weight and the height, ..." only leads in to its question.
        leads_in = "," in sentence and _SUBORDINATE.fullmatch(last) and not _starts_with_subject(last)
        if in_brackets or leads_in or not _asks(last) or not _stands_alone(last, join, piece):
            groups[-1][-1] += join + piece
        elif _side_by_side(last, piece):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    clauses = [clause for group in groups for clause in _share_words(group)]
    return _share_leading_time(clauses)


def _starts_with_subject(text: str) -> bool:
    return any(mention.start == 0 for mention in signs_in(text))


def _inputs(text: str) -> set[str]:
    inputs = set(inputs_of(text))
    return inputs | {"sbp", "dbp"} if "bp" in inputs else inputs


def _feeds(reading: str, measure: str) -> bool:
    """Whether `reading` only names inputs of `measure`, and asks nothing of its own about them."""
    own_question = (times_in(reading) and times_in(measure)) or re.search(r"(?:high|low)est|trend", reading)
    return _subjects(reading) <= _inputs(measure) and not (own_question and _subjects(reading))


def _stands_alone(before: str, join: str, piece: str) -> bool:
    if _ASKING.match(piece):
        # After a bare comma, the same subject continues the clause: "For the pulse, what is..."
        fresh = _subjects(piece) - _subjects(before) and not _subjects(before) <= _inputs(piece)
        return join.strip() != "," or bool(fresh) or bool(_ASKING.match(before) and _subjects(piece))
    subjects = _subjects(piece)
    if not subjects or _feeds(piece, before) or _feeds(before, piece):
        return False
    return not (_BINDS_TWO.search(before) and _side_by_side(before, piece) and not times_in(before))


def _side_by_side(before: str, piece: str) -> bool:
    """Whether two subjects meet at the join: "the trend of the pulse | and | of the pressure"."""
    left, right = signs_in(before), signs_in(piece)
    if not left or not right or inputs_of(before) or inputs_of(piece):
        return False
    return not before[left[-1].end :].strip() and bool(_ONLY_A_LINK.fullmatch(piece[: right[0].start]))


def _share_words(group: list[str]) -> list[str]:
    """Give each subject the words before the first of them and after the last."""
    if len(group) == 1:
        return group
    subjects = [signs_in(group[0])[-1], *(signs_in(piece)[0] for piece in group[1:])]
    head, tail = group[0][: subjects[0].start], group[-1][subjects[-1].end :]
    names = [piece[subject.start : subject.end] for piece, subject in zip(group, subjects, strict=True)]
    # Weight and height belong to no time of day, and nothing said of a timed reading carries over to them.
    return [
        head + name + ("" if subject.sign in ("weight", "height") and times_in(tail) else tail)
        for name, subject in zip(names, subjects, strict=True)
    ]


def _share_leading_time(clauses: list[str]) -> list[str]:
    """ "At 12:00, what was ..., and what was ...?" asks both about that time."""
    lead = re.match(r"(?:at|for)\s[^,]+,\s", clauses[0], re.IGNORECASE)
    if not lead or not times_in(lead[0]):
        return clauses
    return [clause if times_in(clause) else lead[0] + clause for clause in clauses]


def _tidy(part: str) -> str:
    part = re.sub(r"(?:[\s,;:]|\band$)+$", "", _LINKING.sub("", part.strip()))
    return part[:1].upper() + part[1:]
