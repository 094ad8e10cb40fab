"""A piece of the straightened page in colour, with its ruled lines made level and plumb."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from tools.page.ocr.straighten import aligning, moved
from tools.page.ocr.tokens import Rect, Token
from tools.page.stages import Unread

_MOST_POINTS = 4000
_MOST_PIXELS = 12_000_000
_SWAP = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 1]])


class Frame(NamedTuple):
    pixels: np.ndarray
    matrix: np.ndarray  # takes a point of the straightened page to these pixels

    def inside(self, rect: Rect) -> Rect:
        return _carried(self.matrix, rect)

    def on_page(self, rect: Rect) -> Rect:
        return _carried(np.linalg.inv(self.matrix), rect)

    def token(self, token: Token) -> Token:
        return replace(token, rect=self.inside(token.rect))

    def cut(self, rect: Rect) -> np.ndarray:
        left, top, right, bottom = (max(0, round(edge)) for edge in rect)
        return self.pixels[top:bottom, left:right]


def frame_of(unread: Unread, rect: Rect, scale: float = 1.0) -> Frame:
    scale *= min(1, (_MOST_PIXELS / max(1.0, rect.width * rect.height)) ** 0.5)
    matrix = np.array([[scale, 0, -rect.left * scale], [0, scale, -rect.top * scale], [0, 0, 1]])
    return _drawn(unread, matrix, (max(8, round(rect.width * scale)), max(8, round(rect.height * scale))))


def levelled(unread: Unread, rect: Rect) -> Frame:
    """A plot has too little text to straighten a photo of it well. Its gridlines do the rest."""
    frame = frame_of(unread, rect)
    grey = cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2GRAY)
    matrix = _SWAP @ _levelling(grey.T) @ _SWAP @ _levelling(grey) @ frame.matrix
    return _drawn(unread, matrix, grey.shape[::-1])


def whole_page(unread: Unread) -> Rect:
    assert unread.to_picture is not None
    corners = moved(np.linalg.inv(unread.to_picture), np.array([(0, 0), (1, 0), (1, 1), (0, 1)]))
    return Rect(*corners.min(0).tolist(), *corners.max(0).tolist())


def rules_of(pixels: np.ndarray) -> np.ndarray:
    """For each row of pixels, how strongly a line or the edge of a band runs along it."""
    grey = pixels.min(2).astype(np.float32)
    edges = np.percentile(np.abs(np.gradient(grey, axis=0))[:, ::4], 40, axis=1)
    return np.asarray(cv2.GaussianBlur(edges[:, None], (1, 0), 1, sigmaY=1.8)[:, 0])


def _levelling(grey: np.ndarray) -> np.ndarray:
    smeared = cv2.blur(np.ascontiguousarray(grey), (41, 1)).astype(np.float32)
    darkening = smeared[:-2] - smeared[2:]
    ys, xs = np.nonzero((darkening > 10) & (darkening == cv2.dilate(darkening, np.ones((7, 1), np.uint8))))
    if len(xs) < grey.shape[1]:
        return np.eye(3)
    some = np.random.default_rng(0).permutation(len(xs))[:_MOST_POINTS]
    reach = max(grey.shape) / 2
    centred = np.array([[1, 0, -grey.shape[1] / 2], [0, 1, -grey.shape[0] / 2], [0, 0, reach]]) / reach
    x, y = moved(centred, np.c_[xs[some], ys[some]]).T
    return np.asarray(np.linalg.inv(centred) @ aligning(x, y, 4 / reach) @ centred)


def _drawn(unread: Unread, matrix: np.ndarray, size: tuple[int, ...]) -> Frame:
    assert unread.image is not None and unread.to_picture is not None
    back = unread.to_picture @ np.linalg.inv(matrix)
    step = np.ptp(moved(back, np.array([(0, 0), (1, 0)])) * unread.image.size, axis=0).max()
    image = unread.image.convert("RGB").reduce(max(1, int(step)))  # warping alone would skip thin lines
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    back = np.diag([*image.size, 1]) @ back
    pixels = cv2.warpPerspective(np.asarray(image), back, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return Frame(pixels, matrix)


def _carried(matrix: np.ndarray, rect: Rect) -> Rect:
    """By the middles of its sides, so that a slight slant does not swell it."""
    sides = [(rect.left, rect.y), (rect.x, rect.top), (rect.right, rect.y), (rect.x, rect.bottom)]
    left, top, right, bottom = moved(matrix, np.array(sides)).tolist()
    return Rect(left[0], top[1], right[0], bottom[1])
