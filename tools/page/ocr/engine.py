"""The three models that ship with rapidocr: find text, tell whether it is upside down, and read it.

They are run directly because rapidocr's own pipeline pads every strip to 320 pixels and classifies each one,
which is most of the cost on a table of short cells.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from tools.machine import usable_cores
from tools.page.ocr.ink import block
from tools.page.onnx import run, session

STRIP_HEIGHT = 48
_THREADS = min(4, usable_cores())
_BATCH_WIDTH = 1024  # the output holds 18,000 scores for every 8 pixels, so batches stay small


class Reading(NamedTuple):
    text: str
    places: list[float]  # the middle of each character, as a fraction of the strip's width
    confidences: list[float]

    @property
    def confidence(self) -> float:
        return sum(self.confidences) / len(self.confidences) if self.confidences else 0.0

    @property
    def least(self) -> float:
        return min(self.confidences, default=0)


def detect(grey: np.ndarray, pixels: float) -> np.ndarray:
    """The four corners of each run of text, found on a copy of about that many pixels."""
    height, width = grey.shape
    scale = min((pixels / grey.size) ** 0.5, 4000 / max(height, width))
    size = (max(32, round(width * scale / 32) * 32), max(32, round(height * scale / 32) * 32))
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    heat = _run("det", small[None])[0, 0]
    mask = cv2.dilate((heat > 0.3).astype(np.uint8), block(2))
    quads = []
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0][:3000]:
        centre, (across, down), angle = cv2.minAreaRect(contour)
        x, y, w, h = cv2.boundingRect(contour)
        if min(across, down) < 3 or heat[y : y + h, x : x + w][mask[y : y + h, x : x + w] > 0].mean() < 0.5:
            continue
        margin = 1.6 * across * down / (across + down)  # the model marks only the core of the text
        corners = cv2.boxPoints((centre, (across + margin, down + margin), angle))
        quads.append(corners * (width / size[0], height / size[1]))
    return np.array(quads)


def upside_down(strips: list[np.ndarray]) -> float:
    """How likely it is, on average, that the strips are upside down."""
    batch = np.full((len(strips), STRIP_HEIGHT, 192), 128, np.uint8)
    for row, strip in zip(batch, strips, strict=True):
        row[:, : strip.shape[1]] = strip[:, :192]
    return float(_run("cls", batch)[:, 1].mean())


def read(strips: list[np.ndarray]) -> list[Reading]:
    """Read grey strips of STRIP_HEIGHT, those of like width together."""
    readings: dict[int, Reading] = {}
    waiting = sorted(range(len(strips)), key=lambda index: -strips[index].shape[1])
    while waiting:
        width = -(-strips[waiting[0]].shape[1] // 8) * 8 + 8
        count = max(1, _BATCH_WIDTH // width)
        indices, waiting = waiting[:count], waiting[count:]
        batch = np.full((len(indices), STRIP_HEIGHT, width), 128, np.uint8)
        for row, index in zip(batch, indices, strict=True):
            row[:, : strips[index].shape[1]] = strips[index]
        for index, scores in zip(indices, _run("rec", batch), strict=True):
            readings[index] = _decode(scores, width / strips[index].shape[1])
    return [readings[index] for index in range(len(strips))]


def chances(strip: np.ndarray, groups: list[str]) -> np.ndarray:
    """At each step along a strip, the chance of a blank and then of each group of characters."""
    padded = np.pad(strip, ((0, 0), (0, 8 + -strip.shape[1] % 8)), constant_values=128)
    scores = _run("rec", padded[None])[0]
    columns = [[0], *(list(map(_alphabet().index, group)) for group in groups)]
    return np.stack([scores[:, indices].sum(1) for indices in columns], 1)


def _decode(scores: np.ndarray, stretch: float) -> Reading:
    """Greedy CTC decoding that remembers where each character stood."""
    alphabet = _alphabet()
    scores = scores * _weights()
    best = scores.argmax(axis=1)
    steps = np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]]))
    return Reading(
        "".join(alphabet[best[step]][0] for step in steps),
        [float((step + 0.5) / len(best) * stretch) for step in steps],
        [float(scores[step, best[step]] / scores[step].sum()) for step in steps],
    )


def _run(kind: str, greys: np.ndarray) -> np.ndarray:
    batch = np.repeat((greys.astype(np.float32) / 127.5 - 1)[:, None], 3, axis=1)
    return run(_model(kind), batch, threads=_THREADS)[0]


@cache
def _alphabet() -> list[str]:
    about = session(_model("rec"), _THREADS).get_modelmeta().custom_metadata_map
    return ["", *about["character"].splitlines(), " "]


@cache
def _weights() -> np.ndarray:
    """Ideographs need strong evidence: with no context, a boxy 0 passes for 日."""
    return np.array([0.03 if "\u2e80" <= letter <= "\u9fff" else 1 for letter in _alphabet()], np.float32)


@cache
def _model(kind: str) -> Path:
    package = find_spec("rapidocr")
    models = sorted(Path(package.origin or "").parent.glob(f"models/*_{kind}_*.onnx")) if package else []
    if not models:
        raise RuntimeError("The text recognition models are missing. Reinstall rapidocr.")
    return models[-1]
