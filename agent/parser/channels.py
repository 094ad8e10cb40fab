"""Separates a reply's thinking channel from what the model says aloud, and drops end-of-turn tokens."""

import re
from typing import NamedTuple

_MARK = re.compile(
    r"(?P<open><(?:think|thinking|reasoning)>|<\|channel>(?:thought)?|\[THINK\]|◁think▷)"
    r"|(?P<close></(?:think|thinking|reasoning)>|<channel\|>|\[/THINK\]|◁/think▷)"
    r"|(?P<end><turn\|>|<end_of_(?:turn|utterance)>|<eos>|</s>|<\|?tool_response>|<\|turn>|<start_of_turn>"
    r"|<\|(?:im_end|im_start|eot_id|eom_id|end|endoftext|end_of_text|return|observation)\|>)",
    re.IGNORECASE,
)


class Channels(NamedTuple):
    thinking: str
    visible: str
    still_thinking: bool  # the channel was opened and never closed
    ended: bool  # an end-of-turn token was seen


def split_channels(text: str) -> Channels:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    thinking: list[str] = []
    visible: list[str] = []
    inside = ended = False
    position, stop = 0, len(text)
    for mark in _MARK.finditer(text):
        if mark.lastgroup == "end":
            ended, stop = True, mark.start()
            break
        piece = text[position : mark.start()]
        # Some templates open the channel in the prompt, so a reply may hold only the closing mark.
        opened_in_prompt = mark.lastgroup == "close" and position == 0
        (thinking if inside or opened_in_prompt else visible).append(piece)
        inside, position = mark.lastgroup == "open", mark.end()
    (thinking if inside else visible).append(text[position:stop])
    return Channels(paragraphs(*thinking), "\n".join(visible).lstrip(), inside, ended)


def has_marks(text: str) -> bool:
    return bool(_MARK.search(text))


def without_marks(text: str) -> str:
    return _MARK.sub("", text)


def paragraphs(*pieces: str) -> str:
    return "\n".join(piece.strip() for piece in pieces if piece.strip())
