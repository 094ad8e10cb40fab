"""Separates the answer from the reasoning in a reply that uses no tools."""

import re

from agent.parser.calls import COLON, read_final_answer, undecorated
from agent.parser.channels import paragraphs, split_channels
from agent.parser.literals import whole_value

_SHORT_REPLY = 240  # characters; a reply this short is all answer

_SENTENCE_START = r"(?:^[ \t>#*_`•-]{0,12}|(?<=[.!?] )[*_]{0,2})"
# In order of trust. The last match of the first kind that occurs is taken.
_MARKERS = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        rf"[#*_]{{0,4}} ?\bfinal[ _]answer{COLON}|^[#* ]{{2,6}}final answer\**$|(?<![a-z])(?=finish\[)",
        rf"{_SENTENCE_START}answer{COLON}|(?-i:\bAnswer){COLON}|^[#* ]{{2,6}}answer\**$|<answer>"
        r"|^#### (?=[-\d.,]+$)|答案[:：]",
    )
]
_ANSWER_IS = re.compile(r"\b(?:the|my) (?:final |correct )?answer is(?! not\b)\b[*_]{0,2}:?", re.IGNORECASE)
_BOXED = re.compile(r"\\boxed ?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_EXPLANATION = re.compile(
    rf"</answer>|\n[ \t#*_]{{0,6}}(?:explanation|reasoning|working|rationale){COLON}", re.IGNORECASE
)
_REASONING_LABEL = re.compile(rf"\A[#*_ ]{{0,6}}(?:reasoning|thought){COLON}", re.IGNORECASE)
_SENTENCE_BREAK = re.compile(r"(?<=[^\s\d][.!?])\s+(?=[A-Z*])|(?<=\d\d[.!?]) +(?=[A-Z*])")
_LIST_ITEM = re.compile(r"\s*(?:[-*•|]|\d+[.)] )")


def parse_answer(text: str) -> tuple[str, str]:
    """(reasoning, answer). Whatever is not the answer is kept as reasoning; an absent answer is empty."""
    channels = split_channels(text)
    before, answer, after = _split(channels.visible.strip())
    before = _REASONING_LABEL.sub("", before)
    return paragraphs(channels.thinking, before, after), undecorated(_without_latex(answer))


def _split(text: str) -> tuple[str, str, str]:
    members = whole_value(text.removeprefix("```json").strip("`\n"))
    if isinstance(members, dict) and isinstance(answer := members.get("answer"), str):
        return "\n".join(str(value) for key, value in members.items() if key != "answer"), answer, ""
    for marker in _MARKERS:
        if found := list(marker.finditer(text)):
            return _after_marker(text, found)
    if boxed := _BOXED.findall(text.rpartition("\n\n")[2]) or _BOXED.findall(text)[-1:]:
        return text, ", ".join(dict.fromkeys(boxed)), ""
    if found := list(_ANSWER_IS.finditer(text)):
        answer = text[found[-1].end() :].strip().partition("\n\n")[0]
        if answer:
            return text, answer if _SENTENCE_BREAK.search(answer) else answer.removesuffix("."), ""
    start = 0 if len(text) <= _SHORT_REPLY else _conclusion_start(text)
    return text[:start], text[start:], ""


def _after_marker(text: str, markers: list[re.Match[str]]) -> tuple[str, str, str]:
    # A model that runs on may invent the next question and answer that too.
    invented = re.compile(r"^\W{0,4}question\W{0,2}:", re.I | re.MULTILINE).search(text, markers[0].end())
    own = [marker for marker in markers if not invented or marker.start() < invented.start()]
    marker = next((marker for marker in reversed(own[-3:]) if text[marker.end() :].strip()), own[-1])
    explanation = _EXPLANATION.search(text, marker.end())
    call = read_final_answer(text[: explanation.start()] if explanation else text, marker.end())
    if call.argument is None:  # an unclosed finish[: show what there is
        return text[: marker.start()], text[marker.end() :].partition("[")[2], ""
    return text[: marker.start()], call.argument, text[call.end :].replace("</answer>", "").lstrip(".")


def _conclusion_start(text: str) -> int:
    """Where the last paragraph begins, or its last line or sentence if it is long. A list stays whole."""
    start = text.rfind("\n\n") + 2 if "\n\n" in text else 0
    if start and (len(text) - start <= 2 * _SHORT_REPLY or _LIST_ITEM.match(text, start)):
        return start
    last_line = text.rfind("\n") + 1
    if _LIST_ITEM.match(text, last_line):
        return start
    if last_line and len(text) - last_line <= _SHORT_REPLY:
        return last_line
    return max((gap.end() for gap in _SENTENCE_BREAK.finditer(text, last_line)), default=last_line)


def _without_latex(answer: str) -> str:
    if "\\" not in answer:
        return re.sub(r"\A\$([\d.,]+)\$\.?\Z", r"\1", answer.strip())
    answer = _BOXED.sub(r"\1", answer)
    answer = re.sub(r"\\(?:text|textbf|mathrm|mathbf) ?\{([^{}]*)\}", r"\1", answer)
    answer = re.sub(r"\\d?frac\{([\d.]+)\}\{([\d.]+)\}", r"\1/\2", answer)
    answer = re.sub(r"\$\$?([^$]+)\$\$?|\\[()\[\]]", lambda found: found[1] or "", answer)
    answer = re.sub(r"\^\{?\\circ\}?", "°", re.sub(r"\\[,;! ]", " ", answer))
    for latex, plain in {"{,}": ",", r"\%": "%", r"\$": "$", r"\approx": "≈", r"\times": "×"}.items():
        answer = answer.replace(latex, plain)
    return re.sub(" {2,}", " ", answer)
