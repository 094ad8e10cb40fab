"""Turns templates into questions as people type them. In a template, `<a|b|>` is a choice."""

import re
from collections.abc import Callable, Sequence
from random import Random

from teach.kinds import Kind

_CHOICE = re.compile(r"<([^<>]*\|[^<>]*)>")
_SHORTHAND = {"patient's": "pt's", "patient": "pt", "between": "btw", "average": "avg", "please": "pls"}
_SHORTHAND |= {"What is": "What's", "What was": "Whats", "hours": "hrs", "maximum": "max", "minimum": "min"}
_SHORTHAND |= {"difference": "diff", "observations": "obs", "number of": "no. of", "with": "w/", "and": "&"}


_FRAMES = (
    *["<What is|What's|What was|what's> {}?"] * 3,
    "<Give me|Tell me|I need|I'd like|Find|Get me|Show me|Work out|Check|Report|State|Need> {}.",
    "<Can|Could|Would> you <give me|tell me|find|check|work out|get|look up> {}<?| please?>",
    "<Do we know|Do you have|Any idea of|Remind me of|How about|Who can tell me> {}?",
    "<I want to know|I'm after|We need|I'm looking for|The consultant wants|Just need> {}.",
    *["{}<?|| please|, please.>"] * 2,
)
_LEADS = (
    "<Quick one|Quick question|Sorry|OK|Right|Hi|Hey|For handover|For the round|Before I go><,|:| -> {}",
    "<On this chart|From the sheet|Looking at this|Per the page|Going by this|Based on the image>, {}",
    "<The consultant is asking|I'm covering nights|I can't read this|New to this patient>. {}",
    "{} <Thanks.|thanks|Cheers.|Thank you!|Be brief.|It's for the notes.|ta>",
)


def spell(templates: str | Sequence[str], rng: Random, **slots: object) -> str:
    text = templates if isinstance(templates, str) else rng.choice(templates)
    while found := _CHOICE.search(text):
        text = text[: found.start()] + rng.choice(found[1].split("|")) + text[found.end() :]
    text = text.format(**slots) if slots else text
    return re.sub(r" (?=[,?!]|\.(?!\d))", "", " ".join(text.split()))


def question_from(kinds: list[Kind], fills: list[Callable[[str], str]], rng: Random, *, on_page: bool) -> str:
    """One kind's wording, or several joined as a list, as clauses or as sentences."""

    def noun(kind: Kind, fill: Callable[[str], str]) -> str:
        return fill(spell(kind.noun, rng))

    def sentence(kind: Kind, fill: Callable[[str], str]) -> str:
        if kind.ask and rng.randrange(len(kind.ask) + 2 * len(kind.noun)) < len(kind.ask):
            return fill(spell(kind.ask, rng))
        return spell(_FRAMES, rng).format(noun(kind, fill))

    if not kinds[1:]:
        question = sentence(kinds[0], fills[0])
    elif all(kind.noun for kind in kinds) and rng.random() < 0.5:
        *first, last = map(noun, kinds, fills)
        question = spell(_FRAMES, rng).format(
            ", ".join(first) + rng.choice((" and ", " and ", ", and ", ", ", ", plus ")) + last
        )
    else:
        *first, last = map(sentence, kinds, fills)
        if rng.random() < 0.5:
            question = (
                ", ".join(lowered(text).rstrip("?.") for text in first)
                + rng.choice((", and ", " and "))
                + lowered(last)
            )
        else:
            ended = [capitalised(text if text[-1] in "?." else f"{text}?") for text in first]
            question = " ".join([*ended, capitalised(rng.choice(("", "", "and ", "also, ")) + lowered(last))])
    return spell(_LEADS, rng).format(question) if on_page and rng.random() < 0.1 else question


def capitalised(text: str) -> str:
    """A first word with capitals of its own, such as pH, stays as it is."""
    return text[:1].upper() + text[1:] if not text[1:2].isupper() else text


def lowered(text: str) -> str:
    return text[:1].lower() + text[1:] if text[1:2].islower() else text


def as_typed(question: str, rng: Random, keep: str = "") -> str:
    """With the shorthand, slips and missing capitals of real typing. Words in `keep` get no slip."""
    question = capitalised(question).replace("..", ".")
    if rng.random() < 0.15:
        for long, short in _SHORTHAND.items():
            question = (
                re.sub(rf"\b{long}\b", short, question)
                if rng.random() < 0.6 and long not in keep
                else question
            )
    if rng.random() < 0.08:
        question = re.sub(r"\b[Tt]he ", "", question)
    slippable = [found for found in re.finditer(r"[a-z]{5,}", question) if found[0] not in keep.lower()]
    if slippable and rng.random() < 0.12:
        word = rng.choice(slippable)
        at = rng.randrange(word.start() + 1, word.end() - 1)
        a, b = question[at], question[at + 1]
        question = question[:at] + rng.choice((b + a, b, a + a + b)) + question[at + 2 :]
    if rng.random() < 0.18:
        question = lowered(question)
    return question.rstrip("?.") if rng.random() < 0.15 else question
