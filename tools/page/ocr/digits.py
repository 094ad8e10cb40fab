"""A second reader, which knows only numbers but has seen them handwritten and in seven segments.

It is a small convolutional network, run with numpy. `python -m synth.networks.digits` makes its weights.
"""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

WEIGHTS = Path(__file__).with_name("digits.npz")
ALPHABET = "_0123456789./?"  # the blank between characters comes first, and ? is anything else
PRINT, HAND, SEGMENTS = range(3)
HEIGHT = 32
# Each layer's channels, window, stride and padding; the last three are down and across.
LAYERS = (
    (16, (5, 5), (2, 2), (2, 2)),
    (32, (3, 3), (1, 1), (1, 1)),
    (48, (3, 3), (2, 2), (1, 1)),
    (64, (3, 3), (2, 1), (1, 1)),
    (128, (4, 3), (1, 1), (0, 1)),
    (96, (1, 3), (1, 1), (0, 1)),
)


class Digits(NamedTuple):
    chances: np.ndarray  # of each character of ALPHABET, at each step along the strip
    styles: np.ndarray  # of PRINT, HAND and SEGMENTS


def read(strip: np.ndarray) -> Digits:
    """A grey strip of any size, dark on light."""
    weights, layer = _weights(), prepared(strip)[..., None]
    for index, (_, window, (down, across), (above, beside)) in enumerate(LAYERS):
        padded = np.pad(layer, ((above, above), (beside, beside), (0, 0)))
        windows = sliding_window_view(padded, window, (0, 1))[::down, ::across]
        layer = np.maximum(np.tensordot(windows, weights[f"w{index}"], 3) + weights[f"b{index}"], 0)
    scores = layer[0] @ weights["w"] + weights["b"]
    return Digits(_softmax(scores[:, : len(ALPHABET)]), _softmax(scores[:, len(ALPHABET) :].mean(0)))


def prepared(strip: np.ndarray) -> np.ndarray:
    """HEIGHT high, with paper at 0 and ink at about 1."""
    width = max(8, round(strip.shape[1] * HEIGHT / len(strip)))
    small = cv2.resize(strip, (width, HEIGHT), interpolation=cv2.INTER_AREA).astype(np.float32)
    ordered = np.sort(small, axis=None)
    ink, paper = ordered[small.size // 50], ordered[small.size * 3 // 4]
    return np.pad((paper - small) / max(paper - ink, 20), ((0, 0), (4, 4)))


def likeliest(chances: np.ndarray) -> str:
    best = chances.argmax(1)
    return "".join(ALPHABET[index] for index in best[(best != 0) & (best != np.r_[0, best[:-1]])])


def chance_of(text: str, chances: np.ndarray) -> float:
    """The chance of a text, summed over every way to spread it along the strip (CTC's forward pass)."""
    path = np.zeros(2 * len(text) + 1, int)
    path[1::2] = [ALPHABET.index(character) for character in text]
    may_skip = path[2:] != path[:-2]
    reached = np.zeros(len(path))
    reached[0] = 1
    for step in chances:
        moved = reached.copy()
        moved[1:] += reached[:-1]
        moved[2:] += reached[:-2] * may_skip
        reached = moved * step[path]
    return float(reached[-2:].sum())


def _softmax(scores: np.ndarray) -> np.ndarray:
    raised = np.exp(scores - scores.max(-1, keepdims=True))
    return raised / raised.sum(-1, keepdims=True)


@lru_cache(maxsize=1)
def _weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS) as saved:
        return {name: saved[name].astype(np.float32) for name in saved.files}
