"""A pie or a ring whose slices are each labelled with a name and a share. The angles are not measured."""

import re

import cv2
import numpy as np

from tools.page.layout.grid import Table
from tools.page.ocr.ink import block
from tools.page.ocr.rows import phrases_in
from tools.page.ocr.tokens import Found, Run, Token, around, text_of
from tools.page.plots.frame import apart, frame_of, paper_of
from tools.page.stages import Unread

_SHARE = re.compile(r"\(?(\d{1,2}(?:[.,]\d+)?)%\)?")
_SHORT = "The shares that were read do not add up to 100."


def pie_chart(unread: Unread) -> Table | None:
    phrases = phrases_in(unread.rows, 0.8)
    slices = [
        (name, word, match[1].replace(",", "."))
        for phrase in phrases
        for place, word in enumerate(phrase)
        if (match := _SHARE.fullmatch(word.text)) and (name := phrase[:place] or _above(word, phrases))
    ]
    if len(slices) < 2 or not _has_a_disc(unread):
        return None
    adds_up = abs(sum(float(share) for *_, share in slices) - 100) <= 1 + len(slices) / 2
    cells = [
        Found("Share", text_of(name).strip(" :,"), share, "%", word.rect, adds_up, _SHORT)
        for name, word, share in slices
    ]
    scraps = [word for word in unread.words if word.is_mark or len(word.text) < 2]
    return Table(cells, scraps + [word for name, share, _ in slices for word in (*name, share)])


def _above(share: Token, phrases: list[Run]) -> Run:
    at = share.rect
    over = (p for p in phrases if 0 < at.y - around(p).y < 1.5 * at.height and around(p).lines_up_with(at))
    return next((phrase for phrase in over if "%" not in text_of(phrase)), [])


def _has_a_disc(unread: Unread) -> bool:
    pixels = frame_of(unread, scale=0.25).pixels
    solid = (apart(pixels, paper_of(pixels)) > 25).astype(np.uint8)
    for step in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN):  # over the gaps between slices, and without the labels
        solid = np.asarray(cv2.morphologyEx(solid, step, block(3)), np.uint8)
    for outline in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        radius = cv2.minEnclosingCircle(outline)[1]
        if radius > 0.15 * min(solid.shape) and cv2.contourArea(outline) > 0.75 * np.pi * radius**2:
            return True
    return False
