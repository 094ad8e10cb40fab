"""How the page words things and writes numbers."""

import math
import re
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

from agent.paradigms import FOUR, PARADIGMS
from agent.questions.no_image import ADD_AN_IMAGE
from agent.run import PASTED, Call, Evidence, Run, Step, Trace
from tools.search import SWITCHED_OFF
from tools.toolbox import NAMES, OFFLINE, get_tool

_HOST = re.compile(r"https?://(\[[^]]*]|[^/:?#]*)")
_OWN_MACHINE = ("localhost", "127.0.0.1", "[::1]")

PHRASES: dict[str, dict[Any, str]] = {
    "OUTCOMES": {
        "answered": "Answered",
        "step_limit": "Ran out of steps",
        "repeated": "Repeated itself",
        "format_error": "A reply was unusable",
        "cancelled": "Stopped",
        "error": "A fault, not the model’s answer",
    },
    "VERDICTS": {"checked": "Checked", "in_doubt": "In doubt", "no_answer": "No answer", None: "Not checked"},
    "SOURCES": {
        "crop": "Read in a crop",
        "page": "Printed on the page",
        "calculated": "Calculated",
        "question": "From the question",
        "search": "From a search",
        "unsupported": "Unsupported",
    },
    "EDITS": {
        "thought": "A person wrote this thought.",
        "observation": "A person wrote this observation. No tool returned it.",
    },
    "PROTOCOLS": {
        "taught": "The model writes every step, as it was taught to. A grammar holds only the form.",
        "guided": "The harness chooses each step's menu, and a grammar holds the model to it.",
        "free": "The model writes each step as free text.",
        "native": "The model uses its own function calling.",
    },
    "INTRODUCTIONS": {
        "direct": "Looks once and replies.",
        "cot": "Reasons in words, then replies.",
        "act": "Uses tools, and writes no thoughts.",
        "react": "Thinks, uses a tool, and thinks again.",
    },
}


def title_of(name: str) -> str:
    return PARADIGMS[name].title if name in PARADIGMS else "Pasted" if name == PASTED else name


def reason(trace: Trace) -> str:
    """What follows its verdict. "Checked" must never read as "clinically correct"."""
    if trace.verdict == "no_answer":
        return f"{PHRASES['OUTCOMES'][trace.outcome or 'cancelled']}." * (trace.outcome != "answered")
    if trace.flags:
        return trace.flags[0].message
    return (
        "Sources and working only, not the medicine."
        if trace.verdict
        else "It was saved before these checks."
    )


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def day(timestamp: str) -> str:
    try:
        moment = datetime.fromisoformat(timestamp)
    except ValueError:
        return timestamp
    return f"{moment.day} {moment:%B %Y}"


def log_probability(calls: Iterable[Call]) -> float | None:
    """Of all the calls together; None unless each has one."""
    each = [call.log_probability for call in calls]
    known = [value for value in each if value is not None]
    return sum(known) if known and len(known) == len(each) else None


def probability(logarithm: float) -> str:
    logarithm = min(logarithm, 0.0)
    if logarithm >= math.log(0.001):
        return f"{math.exp(logarithm):.3f}"
    if not math.isfinite(logarithm):
        return "0"
    exponent, fraction = divmod(logarithm / math.log(10), 1)  # exp() of a long trajectory underflows
    return f"{10**fraction:.1f}e{exponent:.0f}"


def written(evidence: Evidence) -> str:
    return evidence.text or f"{evidence.value:g}"


def origin(evidence: Evidence) -> str:
    """What a person gave is the question's, unless they put it into a step."""
    if evidence.earlier_turn:
        return f"From its answer to question {evidence.earlier_turn}"
    planted = evidence.source == "question" and evidence.step is not None
    return "Written by a person" if planted else PHRASES["SOURCES"][evidence.source]


def image_wanted(run: Run) -> str:
    """A prompt to add an image, if the question or the model's own steps show that one is missing."""
    if run.notice.startswith(ADD_AN_IMAGE):
        return ADD_AN_IMAGE
    used = {step.tool for trace in run.traces.values() for step in trace.steps}
    if run.image is None and any(get_tool(name).needs == "image" for name in NAMES if name in used):
        return "The model looked for an image, and there is none. If you meant one, add it and ask again."
    return ""


def search_note(run: Run) -> str:
    """Says so when a run could not search, or searched something other than Wikipedia."""
    steps = [step for trace in run.traces.values() for step in trace.steps]
    refused = any(step.error and OFFLINE in step.observation for step in steps)
    if any(step.error and SWITCHED_OFF in step.observation for step in steps):
        return "Wikipedia was off, as it is for your own pages until you switch it on."
    if refused or (run.offline and not run.image):  # a question about an image seldom needs a search
        return "Search was unavailable in this run, so nothing could be looked up."
    if run.library and any(step.tool == "search" for step in steps):
        return f"Wikipedia was not used: the library “{run.library}” answered this run’s searches."
    links = (_HOST.match(step.link or "") for step in steps if step.tool in ("search", "lookup"))
    for host in (link[1] for link in links if link):
        if host in _OWN_MACHINE:
            return "Wikipedia was not used: a local stand-in answered this run’s searches."
        if not f".{host}".endswith(".wikipedia.org"):
            return f"Wikipedia was not used: {host} answered this run’s searches."
    return ""


def menu_note(step: Step) -> str:
    choices = counted(len(step.offered), "choice")
    how = f"it allowed the model {choices}" if step.calls else f"it had {choices}, and asked no model"
    return f"The harness chose from a menu: {how}."


FILTERS: dict[str, Callable] = {
    "counted": counted,
    "day": day,
    "hue": lambda name: name if name in FOUR else "challenger",
    "image_wanted": image_wanted,
    "paradigm_title": title_of,
    "log_probability": log_probability,
    "menu_note": menu_note,
    "origin": origin,
    "multiple": lambda ratio: f"{ratio:.1f}×",
    "probability": probability,
    "reason": reason,
    "search_note": search_note,
    "seconds": lambda seconds: f"{seconds:.1f}\u00a0s",
    "thousands": lambda count: f"{count:,}",
    "tokens": lambda cost: cost.prompt_tokens + cost.output_tokens,
    "written": written,
}
