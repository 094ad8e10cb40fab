"""A picture as a cache key, as a data URL, and with parts of it painted over."""

import base64
import hashlib
import io
import math
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

from PIL import Image

from tools.errors import InputError
from tools.page.box import Box
from tools.page.upload import decode_raster, open_picture, raster_size

LONGEST_SAVED_SIDE = 2000
_SMALL_PNG = 300_000  # bytes; above this a JPEG is tried as well
_STRIP_ROWS = 256
_DATA_URL = re.compile(r"data:image/(png|jpeg|webp);base64,([A-Za-z0-9+/]+={0,2})")


def fingerprint(image: Image.Image) -> str:
    """Equal for two pictures only if their size and every pixel are equal."""
    if image.mode in ("P", "PA"):
        image = image.convert("RGBA")  # indexes mean nothing without the palette
    digest = hashlib.sha256(f"{image.mode} {image.size}".encode())
    for top in range(0, image.height, _STRIP_ROWS):  # in strips, so that a large photo is not copied whole
        digest.update(image.crop((0, top, image.width, min(top + _STRIP_ROWS, image.height))).tobytes())
    return digest.hexdigest()[:32]


def masked(image: Image.Image, boxes: Iterable[Box]) -> Image.Image:
    """A copy with each box painted black, including every pixel that the box only touches."""
    copy = image.convert("RGB")
    copy.info = {}
    for box in boxes:
        if not all(map(math.isfinite, box)):
            raise InputError("A mask has a corner that is not a number. Draw it again.")
        left, top, right, bottom = (min(max(edge, 0.0), 1.0) for edge in box)
        left, right = sorted((left * copy.width, right * copy.width))
        top, bottom = sorted((top * copy.height, bottom * copy.height))
        copy.paste((0, 0, 0), (math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)))
    return copy


def data_url(image: Image.Image) -> str:
    """The pixels alone, at most 2000 on a side: PNG for drawn pages, JPEG for photos."""
    picture = image.convert("RGB")
    picture.thumbnail((LONGEST_SAVED_SIDE, LONGEST_SAVED_SIDE), Image.Resampling.LANCZOS)
    picture.info = {}
    files = {}
    if picture.getcolors(20_000) is not None or max(picture.size) <= 512:
        files["png"] = encoded(picture, "PNG")
    if "png" not in files or len(files["png"]) > _SMALL_PNG:
        files["jpeg"] = encoded(picture, "JPEG", quality=85)
    kind = min(files, key=lambda kind: len(files[kind]))
    return f"data:image/{kind};base64,{base64.b64encode(files[kind]).decode()}"


def from_data_url(url: str) -> Image.Image:
    file, kind = _embedded(url)
    return decode_raster(file, formats=(kind,))


def pixels_in(url: str) -> int:
    """Told from the header alone."""
    file, kind = _embedded(url)
    return math.prod(raster_size(file, formats=(kind,)))


def _embedded(url: str) -> tuple[io.BytesIO, str]:
    match = _DATA_URL.fullmatch(url)
    if not match or len(match[2]) % 4:
        raise InputError("The picture is not an embedded PNG, JPEG or WebP image.")
    return io.BytesIO(base64.b64decode(match[2])), match[1].upper()


def encoded(picture: Image.Image, kind: str, **options: int | None) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return buffer.getvalue()


def is_sample(sheet: str) -> bool:
    """Whether a fingerprint, or the start of one, is a synthetic sample's and not a person's own page's."""
    return len(sheet) >= 8 and any(known.startswith(sheet) for known in _fingerprints())


@cache
def _fingerprints() -> set[str]:
    paths = Path(str(files("sample_images"))).iterdir()
    return {fingerprint(open_picture(path)) for path in paths if path.suffix in (".png", ".jpg")}
