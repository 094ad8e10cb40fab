"""Makes a clean page look like a phone's photo of it, and carries boxes along."""

import math
from collections.abc import Callable
from random import Random

from PIL import Image, ImageFilter

from tools.page.box import Box


def photograph(
    page: Image.Image, rng: Random, tilt: float, quarter_turns: int = 0
) -> tuple[Image.Image, Callable[[Box], Box]]:
    """The photo, and a function that moves a box from the page to the photo. Tilt is in degrees."""
    import numpy as np

    width, height = page.size
    flat = np.array([(0, 0), (width, 0), (width, height), (0, height)], dtype=float)
    angle = math.radians(tilt + 90 * quarter_turns)
    turn = np.array([(math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))])
    lean = np.array([(rng.uniform(-0.025, 0.025) * width, rng.uniform(-0.025, 0.025) * height) for _ in flat])
    corners = (flat + lean) @ turn
    border = 0.05 * min(width, height)
    corners += border - corners.min(axis=0)
    size = (round(corners[:, 0].max() + border), round(corners[:, 1].max() + border))

    # Pillow wants the projection from the photo back to the page.
    equations = []
    for (x, y), (u, v) in zip(corners, flat, strict=True):
        equations += [(x, y, 1, 0, 0, 0, -u * x, -u * y), (0, 0, 0, x, y, 1, -v * x, -v * y)]
    back = np.linalg.solve(np.array(equations), flat.flatten())
    forward = np.linalg.inv(np.append(back, 1).reshape(3, 3))

    warped = page.convert("RGBA").transform(
        size, Image.Transform.PERSPECTIVE, tuple(back), Image.Resampling.BICUBIC
    )
    photo = Image.new("RGB", size, rng.choice(("#7a5c40", "#4b5560", "#a39a8a")))
    photo.paste("#201a14", (4, 7), warped.getchannel("A").filter(ImageFilter.GaussianBlur(8)))
    photo.paste(warped, mask=warped)

    ys, xs = np.mgrid[0 : 1 : size[1] * 1j, 0 : 1 : size[0] * 1j].astype(np.float32)
    light = rng.uniform(0, math.tau)
    along = (xs - 0.5) * math.cos(light) + (ys - 0.5) * math.sin(light)
    shadow = rng.uniform(0.1, 0.3) / (1 + np.exp(-(along - rng.uniform(0, 0.3)) * 25))
    pixels = np.asarray(photo.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 0.8))), dtype=np.float32)
    pixels *= (0.93 - 0.1 * along - shadow)[..., None] * np.array((1, 0.985, 0.95), dtype=np.float32)
    pixels += np.random.default_rng(rng.getrandbits(32)).normal(0, 2.5, (*along.shape, 1))

    def move(box: Box) -> Box:
        points = np.array([(x * width, y * height, 1) for x in box[::2] for y in box[1::2]]) @ forward.T
        points = points[:, :2] / points[:, 2:] / size
        return Box(*(round(float(edge), 4) for edge in (*points.min(axis=0), *points.max(axis=0))))

    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), move
