"""Finds the one action in a reply: the first that the model declares, outside its thinking channel."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice

from agent.parser import calls
from agent.parser.arguments import Known
from agent.parser.calls import COLON, LINE_START, OBSERVATION, Call
from agent.parser.channels import has_marks, paragraphs, split_channels
from tools.toolbox import NAMES, get_tool

_MOST_LEADS = 200  # bounds the work on a reply that is all brackets
_LEAD = re.compile(
    rf"(?P<label>(?<![a-z])action ?#?\d{{0,3}}(?:{COLON}|(?<=\d)[.)])|^#{{1,4}} action ?\d{{0,3}}\n)"
    r"(?:\s{0,8}```\w*\n)?"
    r"|(?P<tag><\|?tool_call>(?:\s{0,8}call:)?|\[TOOL_CALLS\]|<action>|^call:|```tool_(?:code|call)\n)"
    r"""|<(?:function(?:=| name=)|invoke name=)["']?(?P<xml>[\w.-]{1,60})["']?>"""
    r"""|(?P<json>\{)(?=\s{0,40}["'])"""
    rf"|(?P<final>(?<![a-z])final[ _]answer{COLON}|^#{{1,4}} final answer\n)"
    rf"|(?P<answer>{LINE_START}(?:answer|finish){COLON})"
    rf"|(?P<observation>(?<![a-z]){OBSERVATION})"
    r"|(?<![a-z\d.\\])(?P<bare>[a-z](?:\w|\\_){0,30})(?=[*`]{0,2}(?:[\[【［(（{]|(?-i:(?<![A-Z])) \[))",
    re.IGNORECASE | re.MULTILINE,
)
_THOUGHT_LABEL = re.compile(rf"{LINE_START}thought ?\d{{0,3}}{COLON}|</?thought>", re.I | re.MULTILINE)
_ACTION_LEAD_IN = re.compile(
    r"<\|?tool_call>\[?\Z|"
    rf"(?:\A|(?<=\s))(?:```\w*|<\|python_tag\|>|\[TOOL_CALLS\]\[?|<function_calls>|tool\["
    rf"|[*_]{{0,3}}action ?\d{{0,3}}{COLON}|[>#*_`•\[-]+|(?<=\n)\d{{1,2}}[.)])\Z",
    re.IGNORECASE,
)
_FORM = "Write one action as tool[argument], or finish[answer]."


@dataclass(frozen=True)
class Parsed:
    thought: str
    tool: str | None  # lower case; None when no action can run
    argument: str = ""
    problem: str = ""  # what to tell the model when `tool` is None


def parse_step(text: str, tools: Collection[str], form: str = _FORM) -> Parsed:
    """The thought and the action in one reply. "finish" is always on offer; `form` says how to act."""
    channels = split_channels(text)
    offered = list(dict.fromkeys([*tools, "finish"]))
    start, call = _find_action(channels.visible, _known(tools))
    thought = paragraphs(channels.thinking, _thought(channels.visible[:start]), call.thought if call else "")
    if call is None and channels.still_thinking:
        problem = f"The reply was cut off while still thinking. {form}"
    elif call is None or (not call.name and call.argument is not None):
        problem = f"No action found. {form} Tools: {', '.join(offered)}."
    elif call.name and call.name not in offered:
        problem = f"There is no tool named {call.name[:60]}. Tools: {', '.join(offered)}."
    elif call.argument is None:
        problem = f"The action was cut off or not closed. {form}"
    elif call.name == "finish" and not call.argument:
        problem = "The answer is empty. Write finish[answer]."
    else:
        return Parsed(thought, call.name, call.argument)
    return Parsed(thought, None, (call.argument or "") if call else "", problem)


def action_is_complete(text: str, tools: Collection[str] = ()) -> bool:
    """Whether generation may stop: nothing that follows could change the action.

    If the prompt left a thinking channel open, put its opening mark (`<think>`) before `text`.
    """
    channels = split_channels(text)
    if channels.ended:
        return True
    _, call = _find_action(channels.visible, _known(tools))
    return call is not None and call.settled


def is_past_drafts(text: str, *, thinking: bool) -> bool:
    """Whether an action in a server's reply can be trusted not to be a draft.

    A server's template may open a thinking channel unseen, so that only `</think>` shows it. Thinking opens
    with prose and invents no observation. If the model is known to be thinking, only the mark will do.
    """
    if has_marks(text):
        return True
    opens_as_a_step = _THOUGHT_LABEL.match(text.lstrip()) or _LEAD.match(text.lstrip(" \n*#`"))
    return not thinking and bool(opens_as_a_step or re.search(OBSERVATION, text, re.IGNORECASE))


def _known(tools: Collection[str]) -> Known:
    """On offer or not. Given the tools themselves, and not just their names, named arguments are ordered."""
    own = {name: tools[name].parameters if isinstance(tools, Mapping) else () for name in tools}
    return {**own, **_built_in(), "finish": ()}


@cache
def _built_in() -> Known:
    return {name: get_tool(name).parameters for name in NAMES}


def _find_action(text: str, known: Known) -> tuple[int, Call | None]:
    """Where the action begins, and the action. A call that is only mentioned counts if none is declared."""
    mentioned: tuple[int, Call | None] = (len(text), None)
    attempted = False
    leads = (
        lead
        for lead in _LEAD.finditer(text)
        if lead.lastgroup != "bare"
        or calls.tool_name(lead["bare"], known) in known
        or lead["bare"].lower() == "tool"
    )
    for lead in islice(leads, _MOST_LEADS):
        kind, start = lead.lastgroup, lead.start()
        before = text[text.rfind("\n", 0, start) + 1 : start]
        opens_line = not before.strip(" \t>#*_`•-.)0123456789")
        if kind == "observation":
            # What follows an action that could not be read rests on an observation that no tool gave.
            if opens_line and (attempted or mentioned[1]):
                earlier = mentioned[1] or Call("", "", start, settled=True)
                if earlier.end <= start:  # otherwise the line is part of an answer
                    return min(mentioned[0], start), earlier._replace(settled=True)
            continue
        call = _read(text, lead, known)
        if call is None:
            attempted |= kind == "label" and opens_line
        elif _is_declared(text, lead, call, before, opens_line, known):
            return start, call
        elif kind != "label" and (kind != "bare" or _has_square_bracket(text, lead)):
            previous = mentioned[1]
            if previous is None or (previous.argument is None and call.argument is not None):
                mentioned = start, call._replace(settled=False)
    return mentioned


def _read(text: str, lead: re.Match[str], known: Known) -> Call | None:
    match lead.lastgroup:
        case "xml":
            return calls.read_xml(lead["xml"], text, lead.end(), known)
        case "json":
            return calls.read_json(text, lead.start(), known)
        case "final" | "answer":
            return calls.read_final_answer(text, lead.end())
        case "bare":
            call = calls.read_call(text, lead.start(), known)
            if call and not _opens_reply(text, lead) and "\n" not in text[call.end :]:
                return call._replace(settled=False)  # prose may still follow on its line
            return call
    return calls.read_call(text, lead.end(), known)


def _is_declared(
    text: str, lead: re.Match[str], call: Call, before: str, opens_line: bool, known: Known
) -> bool:
    match lead.lastgroup:
        case "label":  # "the best action: escalate (now)" is prose
            return call.name in known or (
                (opens_line or lead[0][0] == "A") and not re.match(r"\W*\w+ \(", text[lead.end() : call.end])
            )
        case "final":
            return opens_line or lead[0][0] == "F"
        case "answer":
            return False
        case "json":
            return call.name != "finish" or opens_line or "<tool_call>" in before
        case "bare":
            after = text[call.end :].partition("\n")[0].strip(" \t.*_`])")
            alone = not before.strip(" \t*_`") and not before.startswith("* ")
            ends_line = not after or bool(re.match(OBSERVATION, after, re.IGNORECASE))
            return _opens_reply(text, lead) or (alone and ends_line)
    return True


def _opens_reply(text: str, lead: re.Match[str]) -> bool:
    return lead.start() == 0 and _has_square_bracket(text, lead)


def _has_square_bracket(text: str, lead: re.Match[str]) -> bool:
    """`MAP (mmHg)` and `BMI [kg/m2]` are prose; `bmi[...]` is not."""
    return text.startswith("[", lead.end())


def _thought(text: str) -> str:
    text = _THOUGHT_LABEL.sub("", text).strip()
    for _ in range(6):
        if not (lead_in := _ACTION_LEAD_IN.search(text, max(0, len(text) - 30))):
            break
        text = text[: lead_in.start()].rstrip()
    if text.count("```") == 1:
        text = re.sub(r"\A```\w*", "", text)
    return text.strip()
