"""Reads one call from where it begins: `name[...]`, `name(...)`, `Action Input`, JSON or XML."""

import html
import re
from typing import NamedTuple

from agent.parser.arguments import Known, argument_from, argument_from_text
from agent.parser.literals import Malformed, Unfinished, Value, read_value
from tools.toolbox import NAMES


class Call(NamedTuple):
    name: str
    argument: str | None  # None: the call was cut off
    end: int
    settled: bool  # more text could not change it
    thought: str = ""  # some JSON calls carry their own


COLON = r"[*_]{0,3} ?[:：](?:\*\*|__)?"  # after a label, with any Markdown around it
OBSERVATION = r"observation ?\d{0,3}[*_]{0,3} ?[:：]"
LINE_START = r"^[ \t>#*_`•-]{0,12}"
_NEXT_STEP = re.compile(
    rf"{LINE_START}(?:{OBSERVATION}|(?:thought ?\d{{0,3}}|action ?\d{{1,3}}|question)[*_]{{0,3}} ?[:：]"
    r"|action[*_]{0,3}:[* ]{0,4}\w+[\[(])",
    re.IGNORECASE | re.MULTILINE,
)
_NAME = re.compile(
    r"[\s*_`\"']{0,16}(?:(?:functions|tools?|default_api)\.)?"
    r"(?P<name>final answer|date diff|shock index|[a-z](?:[\w-]|\\_){0,60})"
    r"[*`\"']{0,3}[ \t]{0,2}(?:\[ARGS\])?",
    re.IGNORECASE,
)
_INPUT = re.compile(
    r"[\s*_`,.>•-]{0,16}(?:(?:action|tool)[ _]?(?:\d{1,3} )?)?(?:input|arguments?|args)"
    r" ?\d{0,3}[*_]{0,3} ?[:：](?:\*\*|__)?\s*(?P<fence>```\w*\n\s*)?",
    re.IGNORECASE,
)
_CLOSING = {"[": "]", "(": ")", "【": "】", "［": "］", "（": "）"}
_HALF_OPEN_RANGE = r"\[[-\d. ]{1,12},[-\d. ]{1,12}\)"
_NAME_KEYS = ("name", "action", "tool", "tool_name", "function")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "action_input", "input", "tool_input", "argument")
_XML_PARAMETER = re.compile(
    r"""<(?:parameter(?:=| name=)["']?|arg_key>)(\w+)(?:["']?>|</arg_key>\s*<arg_value>)"""
    r"(.*?)(</parameter>|</arg_value>|(?=<parameter)|\Z)",
    re.DOTALL,
)
_KNOWN = {name.replace("_", ""): name for name in NAMES} | {"finalanswer": "finish", "answer": "finish"}
_KNOWN |= dict.fromkeys(("calculate", "calculator"), "calc")  # as other ReAct prompts name it


def tool_name(written: str, known: Known) -> str:
    name = written.strip("_ ").lower().replace("\\", "").rpartition(".")[2]
    return name if name in known else _KNOWN.get(re.sub(r"[-_ ]", "", name), name)


def read_call(text: str, start: int, known: Known, *, wrapped: bool = False) -> Call | None:
    """The call whose name begins at `start`, or None where only prose stands."""
    if not (named := _NAME.match(text, start)):
        return None
    name, position = tool_name(named["name"], known), named.end()
    following = text[position : position + 1]
    if following in _CLOSING:
        inner = read_call(text, position + 1, known, wrapped=True) if name == "tool" and not wrapped else None
        return inner or _read_bracketed(name, text, position, known)
    if following == "{":
        return _read_object_argument(name, text, position, known)
    if given := _INPUT.match(text, position):
        return _read_input(name, text, given.end(), known, fenced=bool(given["fence"]))
    if following in (":", "：") and name in known:
        return _read_input(name, text, position + 1, known, fenced=False)
    if re.match(r"\s*<arg_key>", text[position : position + 20]):
        return read_xml(name, text, position, known)
    if name in ("today", "describe") and following in ("", "\n", ".", "<"):
        return Call(name, "", position, settled=bool(_NEXT_STEP.search(text, position)))
    return None


def read_final_answer(text: str, start: int) -> Call:
    """An answer without brackets runs on until the model begins another step."""
    start = len(text) - len(text[start:].lstrip())
    if re.match(r"finish[\[(]", text[start : start + 7], re.IGNORECASE):
        return _read_bracketed("finish", text, start + 6, {})
    following = _NEXT_STEP.search(text, start + 1)
    end = following.start() if following else len(text)
    return Call("finish", undecorated(text[start:end]), end, settled=bool(following))


def undecorated(answer: str) -> str:
    """The answer without Markdown that wraps all of it, or that its label left open."""
    answer = answer.strip()
    if answer.count("```") % 2:
        answer = answer.removesuffix("```").strip()
    for mark in ("**", "__", "`", "*"):
        if answer.count(mark) == 1 and len(mark) == 2:
            answer = re.sub(rf"^{re.escape(mark)}|{re.escape(mark)}(?=\.?$)", "", answer, flags=re.MULTILINE)
        elif answer.count(mark) == 2 and answer.startswith(mark) and answer.rstrip(".").endswith(mark):
            answer = answer.rstrip(".")[len(mark) : -len(mark)]
    return answer.strip()


def _read_bracketed(name: str, text: str, start: int, known: Known) -> Call:
    end = _closing_bracket(text, start)
    if end is None or (name != "finish" and _NEXT_STEP.search(text, start, end)):
        return Call(name, None, len(text), settled=name != "finish" and bool(_NEXT_STEP.search(text, start)))
    line, newline, _ = text[end + 1 :].partition("\n")
    rest = re.split(rf"{OBSERVATION}|(?:action|thought) ?\d*:", line, maxsplit=1, flags=re.IGNORECASE)[0]
    line_ended = bool(newline) or rest != line
    argument = text[start + 1 : end]
    if name == "finish" and rest.count("]") > rest.count("["):  # the answer held a stray bracket
        end += 1 + rest.rindex("]")
        argument = text[start + 1 : end]
    elif name == "calc" and text[start] == "(" and re.match(r" ?(?:\*\*|[-+*/^×÷]) ?[\d(]", rest):
        end += len(rest)  # calc (2 + 3) * 4: the brackets were part of the sum
        argument = text[start : end + 1].strip(" .`")
    may_go_on = name == "finish" or text[start] != "[" or argument.lstrip()[:1] == '"' != argument[-1:]
    return Call(name, argument_from_text(name, argument, known), end + 1, settled=line_ended or not may_go_on)


def _closing_bracket(text: str, start: int) -> int | None:
    opening, closing = text[start], _CLOSING[text[start]]
    if quoted := re.compile(rf' ?"[^"\n]*" ?{re.escape(closing)}').match(text, start + 1):
        return quoted.end() - 1
    depth = 1
    brackets = re.compile(rf"{_HALF_OPEN_RANGE}|{re.escape(opening)}|{re.escape(closing)}")
    for bracket in brackets.finditer(text, start + 1):
        depth += {opening: 1, closing: -1}.get(bracket[0], 0)
        if depth == 0:
            return bracket.start()
    return None


def _read_input(name: str, text: str, start: int, known: Known, *, fenced: bool) -> Call:
    if text.startswith("{", start):
        return _read_object_argument(name, text, start, known)
    if name == "finish":
        call = read_final_answer(text, start)
        return call._replace(argument=call.argument and argument_from_text(name, call.argument, known))
    line, ended, _ = text[start:].partition("```" if fenced else "\n")
    if _NEXT_STEP.match(line):
        return Call(name, "", start, settled=True)
    written = re.split(OBSERVATION, line, maxsplit=1, flags=re.IGNORECASE)[0]
    argument = argument_from_text(name, undecorated(written), known)
    if name in ("today", "describe") and argument.lower() in ("none", "n/a", "null"):
        argument = ""
    return Call(name, argument, start + len(written), settled=bool(ended) or written != line)


def _read_object_argument(name: str, text: str, start: int, known: Known) -> Call:
    try:
        value, end = read_value(text, start)
    except Unfinished:
        return Call(name, None, len(text), settled=False)
    except Malformed:
        inside, closed, _ = text[start + 1 :].partition("}")  # calc{2 + 2}
        return Call(name, inside.strip() if closed else None, start + len(inside) + 2, settled=False)
    return Call(name, argument_from(name, value, known), end, settled=True)


def read_json(text: str, start: int, known: Known) -> Call | None:
    """The call in the object at `start`, or None where the object is only data."""
    try:
        value, end = read_value(text, start)
    except Malformed:
        keys = "|".join((*_NAME_KEYS, "thought", "arguments", "type", "tool_calls"))
        meant_as_call = re.match(rf"""\{{\s*["'](?:{keys})["']""", text[start : start + 80])
        return Call("", None, len(text), settled=False) if meant_as_call else None
    call = _call_in(value, known)
    return call and call._replace(end=end, settled=True)


def _call_in(value: Value, known: Known) -> Call | None:
    if isinstance(value, list):
        return _call_in(value[0], known) if value else None
    if not isinstance(value, dict):
        return None
    members = {key.lower().replace(" ", "_"): member for key, member in value.items()}
    thought = argument_from("", members.pop("thought", ""), known)
    for key in (*_NAME_KEYS, "tool_calls", "tool_call", "function_call"):
        written = members.get(key)
        if not isinstance(written, str):
            call = _call_in(written, known) if written else None
        elif given := [members[key] for key in _ARGUMENT_KEYS if key in members]:
            call = Call(
                tool_name(written, known), argument_from(tool_name(written, known), given[0], known), 0, True
            )
        elif (name := tool_name(written, known)) in known:
            rest = {other: member for other, member in members.items() if other not in (key, "id", "type")}
            call = Call(name, argument_from(name, rest, known), 0, True)
        else:
            call = read_call(written, 0, known) if key == "action" else None
        if call:
            return call._replace(thought=thought)
    if answers := [members[key] for key in ("final_answer", "answer") if key in members]:
        return Call("finish", argument_from("finish", answers[0], known), 0, True, thought)
    return None


def read_xml(written: str, text: str, start: int, known: Known) -> Call:
    """The call whose parameters begin at `start`."""
    name = tool_name(written, known)
    closing = re.compile(r"</(?:function|invoke|tool_call)>").search(text, start)
    end = closing.end() if closing else len(text)
    body = text[start : closing.start() if closing else end].strip()
    parameters = _XML_PARAMETER.findall(body)
    if not closing and not body.endswith(("</parameter>", "</arg_value>", "}")):
        return Call(name, None, end, settled=False)
    members: dict[str, Value] = {key: _without_entities(value) for key, value, _ in parameters}
    argument = argument_from(name, members, known) if members else argument_from_text(name, body, known)
    return Call(name, argument, end, settled=bool(closing))


def _without_entities(text: str) -> str:
    return re.sub(r"&(?:lt|gt|amp|quot|apos);", lambda entity: html.unescape(entity[0]), text)
