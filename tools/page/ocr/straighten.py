"""Finds and applies the transform that makes a page's rows level and its columns plumb."""

from collections.abc import Callable

import cv2
import numpy as np

from tools.page.box import Box
from tools.page.ocr import engine
from tools.page.ocr.strips import strips_of
from tools.page.ocr.tokens import LINE, Rect

_MOST_PIXELS = 8_000_000


def moved(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    flat = np.asarray(points, np.float64).reshape(-1, 1, 2)
    return cv2.perspectiveTransform(flat, matrix).reshape(np.shape(points))


def rotation(degrees: float) -> np.ndarray:
    """Anticlockwise as seen on the screen."""
    return np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, 1), (0, 0, 1)])


def framing(left: float, top: float, scale: float = 1) -> np.ndarray:
    """Puts that point at the origin."""
    return np.array([[scale, 0, -left * scale], [0, scale, -top * scale], [0, 0, 1]])


def straightened(grey: np.ndarray, quads: np.ndarray, is_level: bool) -> tuple[np.ndarray, np.ndarray, float]:
    """The page upright, the transform that leads there, and the angle at which its text ran."""
    is_square = is_level or _is_square_on(grey, quads)
    angle = 0.0 if is_square else _text_angle(quads)
    page, matrix = _flatten(grey, quads, np.eye(3) if is_square else _straightening(quads, angle))
    longest = sorted(strips_of(moved(matrix, quads)), key=lambda strip: -strip.rect.width / strip.height)[:10]
    if is_level or engine.upside_down([strip.for_reading(page)[:, :320] for strip in longest]) < 0.6:
        return page, matrix, angle
    half_turn = framing(1 - page.shape[1], 1 - page.shape[0]) @ rotation(180)
    return cv2.rotate(page, cv2.ROTATE_180), half_turn @ matrix, angle + 180


def _flatten(grey: np.ndarray, quads: np.ndarray, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The written part of the page, straightened, with its text at a standard size."""
    flat = moved(matrix, quads)
    height = text_height(flat)
    low, high = flat.min((0, 1)) - 3 * height, flat.max((0, 1)) + 3 * height
    scale = min(LINE / height, (_MOST_PIXELS / np.prod(high - low)) ** 0.5, 16000 / max(high - low))
    matrix, shrink = framing(low[0], low[1], scale) @ matrix, np.eye(3)
    if scale < 0.7:  # warping alone would skip pixels and break thin strokes
        size = (max(1, round(grey.shape[1] * scale)), max(1, round(grey.shape[0] * scale)))
        shrink = np.diag([grey.shape[1] / size[0], grey.shape[0] / size[1], 1])
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    extent = [int(side) + 8 for side in (high - low) * scale]
    page = cv2.warpPerspective(grey, matrix @ shrink, extent, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    return page, matrix


def sides_of(quads: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each run's long side as a vector, its length, and the run's thickness."""
    first, second = quads[:, 1] - quads[:, 0], quads[:, 2] - quads[:, 1]
    a, b = np.linalg.norm(first, axis=1), np.linalg.norm(second, axis=1)
    return np.where((a >= b)[:, None], first, second), np.maximum(a, b), np.minimum(a, b)


def text_height(quads: np.ndarray) -> float:
    return float(np.median(sides_of(quads)[2]))


def _text_angle(quads: np.ndarray) -> float:
    """The direction in which most of the text runs, from -45 to 135 degrees clockwise."""
    along, length, thickness = sides_of(quads)
    angles = (np.degrees(np.arctan2(along[:, 1], along[:, 0])) + 45) % 180 - 45
    weights = np.clip(length / thickness - 1.3, 0, 8)
    if weights.sum() < 1:
        return 0.0
    apart = (angles[None] - angles[:, None] + 90) % 180 - 90
    near = np.abs(apart) < 6
    best = int((near @ weights).argmax())
    return float(angles[best] + np.average(apart[best], weights=weights * near[best]))


def _is_square_on(grey: np.ndarray, quads: np.ndarray) -> bool:
    """Whether it is an upright export or screenshot. A chart's slanted and scattered text would mislead."""
    along, length, thickness = sides_of(quads)
    is_run = length > 1.3 * thickness
    level = is_run & (np.abs(along[:, 1]) < 0.03 * length)
    if level.sum() < max(3, 0.2 * is_run.sum()):
        return False
    is_export = np.bincount(grey[::5, ::5].ravel()).max() > 0.4 * grey[::5, ::5].size  # no grain or shading
    seems_tilted = 0.5 < abs(_text_angle(quads)) < 20
    for pixels in (grey, cv2.transpose(grey)):
        edges = (cv2.absdiff(pixels[1:], pixels[:-1]) > 12).astype(np.uint8)
        unbroken = cv2.blur(edges * 255, (pixels.shape[1] // 2 + 1, 1)) > 250
        rules, rim = unbroken.any(1), len(unbroken) // 8
        if seems_tilted:  # a tilted scan may lie in a level frame
            rules = rules[rim:-rim] & is_export
        if rules.sum() >= (1 if is_export and not seems_tilted else 2):
            return True
    return False


def _straightening(quads: np.ndarray, angle: float) -> np.ndarray:
    """Turn by `angle`, then undo the perspective under which the runs of text line up best."""
    turned = rotation(angle)
    points = moved(turned, quads).reshape(-1, 2)
    centre, reach = (points.min(0) + points.max(0)) / 2, float(np.ptp(points, axis=0).max()) / 2
    matrix = np.array([[1, 0, -centre[0]], [0, 1, -centre[1]], [0, 0, reach]]) / reach @ turned
    if len(quads) >= 8:
        height = text_height(quads) / reach
        matrix = _level_rows(moved(matrix, quads), height) @ matrix
        matrix = _plumb_columns(moved(matrix, quads), height) @ matrix
    return np.diag([reach, reach, 1]) @ matrix


def _ends(quads: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The left end, middle and right end of each run."""
    ordered = np.take_along_axis(quads, quads[:, :, :1].argsort(axis=1), axis=1)
    return ordered[:, :2].mean(1), quads.mean(1), ordered[:, 2:].mean(1)


def _level_rows(quads: np.ndarray, height: float) -> np.ndarray:
    left, middle, right = _ends(quads)
    long = right[:, 0] - left[:, 0] > 5 * height
    x, y = np.vstack([middle, left[long], right[long]]).T
    shear, taper = _best(lambda a, p: _bunching((y - a * x) / (1 + p * x), height / 5), 0.06, gain=1.03)
    return np.array([[1, 0, 0], [-shear, 1, 0], [taper, 0, 1]])


def _plumb_columns(quads: np.ndarray, height: float) -> np.ndarray:
    ends = [end.T for end in _ends(quads)]

    def aligned(shear: float, taper: float) -> float:
        return sum(_bunching((x - shear * y) / (1 + taper * y), height / 4) for x, y in ends)

    shear, taper = _best(aligned, 0.3, gain=1.08)
    return np.array([[1, -shear, 0], [0, 1, 0], [0, taper, 1]])


def _bunching(positions: np.ndarray, width: float) -> float:
    """Larger the more of the positions coincide to within about `width`."""
    counts = np.bincount(((positions - positions.min()) * (4 / width)).astype(int))
    smooth = np.convolve(counts, (1, 2, 3, 4, 5, 4, 3, 2, 1))
    return float(smooth @ smooth)


def _best(merit: Callable[[float, float], float], most_shear: float, gain: float) -> tuple[float, float]:
    """The shear and taper of highest merit by a narrowing search, or none if they gain too little."""
    best, reach = (0.0, 0.0), (most_shear, 0.2)
    for steps in (12, 3, 3):
        offsets = np.linspace(-1, 1, 2 * steps + 1)
        grid = [(best[0] + a * reach[0], best[1] + b * reach[1]) for a in offsets for b in offsets]
        best = max(grid, key=lambda pair: merit(*pair) * (1 - 0.3 * abs(pair[0]) - 0.3 * abs(pair[1])))
        reach = (reach[0] / steps, reach[1] / steps)
    return best if merit(*best) > gain * merit(0, 0) else (0.0, 0.0)


def bounds(matrix: np.ndarray, box: Box) -> Rect:
    """What holds a box once it is moved."""
    return Rect.around(moved(matrix, np.array([(x, y) for x in box[::2] for y in box[1::2]])).tolist())
