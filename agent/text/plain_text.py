"""Make outside text safe to put in a prompt: a question, a picture's text, a search result.

This keeps the protocol's syntax out of the text. It cannot stop a model from being persuaded by prose.
"""

import re
import unicodedata
from collections.abc import Iterable

from tools.toolbox import NAMES

# Every family writes its control tokens in angle brackets around a name that starts at once:
# <image>, </s>, <|im_start|>, <turn|>, <|"|>, <function=calc>, <row_1_col_1>. "<92%" is no name.
_TAG = re.compile(
    r"<([/|｜]?[^\W\d][\w\-:.=/|｜▁]*|[|｜][^<>\s]*|0x[0-9A-Fa-f]{2}|/?[A-Za-z_]+ \w+=[^<>\n]*)>"
)
_HALF_TAG = re.compile(r"<(?=[|｜])|(?<=[|｜])>")
_SQUARE_TOKEN = re.compile(
    r"\[(/?(?:INST|IMG(?:_[A-Z]+)?|THINK|ARGS|CALL_ID|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_[A-Z]+|g?MASK))\]"
)
_DRESSING = r"[ \t*_`\"']*"
_KEYWORD = re.compile(
    rf"(?<![^\W_])((?:thought|action(?:[ _]input)?|observation|final[ _]*answer|answer|tool[ _]call)"
    rf"(?:[ \t]*\d+(?!\d|:\d))?{_DRESSING})[:：]",
    re.IGNORECASE,
)
_SPEAKER = re.compile(
    rf"^([\W_]*?(?:user|assistant|system|model|question){_DRESSING})[:：]", re.IGNORECASE | re.MULTILINE
)
_NATIVE_CALL = re.compile(r"(?<![^\W_])(call):(?=\w+\{)", re.IGNORECASE)
_JOINERS = "\u200c\u200d"  # Persian, Indic scripts and emoji need them, but never beside ASCII


def neutralise(text: str, tools: Iterable[str] = ()) -> str:
    """Ordinary text comes back unchanged; `<image>` becomes `‹image›` and `Action:` becomes `Action -`.

    `tools` names any tools beyond the built-in ones.
    """
    text = _visible(text)
    text = _TAG.sub(r"‹\1›", text)
    text = _HALF_TAG.sub(lambda match: "‹" if match[0] == "<" else "›", text)
    text = _SQUARE_TOKEN.sub(r"(\1)", text)
    text = without_calls(_NATIVE_CALL.sub(r"\1 - ", text), dict.fromkeys(["finish", *NAMES, *tools]))
    for pattern in (_KEYWORD, _SPEAKER):
        text = pattern.sub(r"\1 -", text)
    return text


def without_calls(text: str, tools: Iterable[str]) -> str:
    """`calc[1 + 1]` becomes `calc (1 + 1)`, for each of these tools."""
    if not (names := "|".join(map(re.escape, tools))):
        return text
    call = re.compile(rf"(?<![^\W_])({names})\[([^\[\]]*)\]", re.IGNORECASE)
    while call.search(text):
        text = call.sub(r"\1 (\2)", text)
    text = re.sub(
        rf"""(["'](?:name|tool|tool_name|function)["'] *):(?=\s*["'](?:{names})["'])""", r"\1 -", text
    )
    return re.sub(rf"(?<![^\W_])({names})(?=[\[({{])", r"\1 ", text)


def _visible(text: str) -> str:
    """Drop the characters that could hide a keyword from us, or a message from the reader."""
    kept: list[str] = []
    for character in re.sub(r"\r\n?|[\v\f\x1c-\x1e\x85\u2028\u2029]", "\n", text):
        joins = character in _JOINERS and bool(kept) and not kept[-1].isascii()
        if character in "\n\t" or joins or unicodedata.category(character) not in ("Cc", "Cf", "Cs"):
            kept.append(character)
    return "".join(kept)
