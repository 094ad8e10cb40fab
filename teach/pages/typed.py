"""A page that is typed as plain text: the real reader lays its words out, with no text recognition."""

import re
from functools import partial

from PIL.Image import Image

from synth.paper import Paper, font
from teach.pages.mockup import Specimen
from tools.page.box import Box
from tools.page.content import Page
from tools.page.layout.assemble import lay_out
from tools.page.ocr.tokens import BLOT, DASH, DITTO, LINE, Rect, Token, unmerged

_LETTER, _PITCH, _EDGE = 13, 40, 4000  # pixels of the straightened page


def typed(text: str) -> Page:
    tokens: list[Token] = []
    for number, line in enumerate(text.splitlines()):
        for word in re.finditer(r"\S+", line):
            rect = Rect(word.start() * _LETTER, number * _PITCH, word.end() * _LETTER, number * _PITCH + LINE)
            tokens += unmerged(Token(word[0], rect, is_mark=word[0] in (BLOT, DASH, DITTO)))
    return lay_out(tokens, lambda rect: Box(*(edge / _EDGE for edge in rect)))


def specimen_of(name: str, text: str) -> Specimen:
    return Specimen(name, typed(text), [], partial(_draw, text.splitlines()))


def _draw(lines: list[str]) -> Image:
    paper = Paper(10 * max(map(len, lines)) + 60, 26 * len(lines) + 60)
    for number, line in enumerate(lines):
        paper.write(30, 40 + 26 * number, line, font("mono", 16, "regular"))
    return paper.image
