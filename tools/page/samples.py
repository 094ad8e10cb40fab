"""Tells the sample sheets, which are synthetic, from a person's own pages."""

from functools import cache
from importlib.resources import files
from pathlib import Path

from tools.page.pixels import fingerprint
from tools.page.upload import open_picture


def is_sample(sheet: str) -> bool:
    """`sheet` is a picture's fingerprint, or the start of one."""
    return len(sheet) >= 8 and any(known.startswith(sheet) for known in _fingerprints())


@cache
def _fingerprints() -> set[str]:
    paths = Path(str(files("sample_images"))).iterdir()
    return {fingerprint(open_picture(path)) for path in paths if path.suffix in (".png", ".jpg")}
