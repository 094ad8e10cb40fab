"""A page of a case, as the viewer draws it, or a list shows it."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass

from PIL.Image import Image

from agent.run import RunPage
from tools.page.box import Box
from tools.page.content import Page
from tools.page.pixels import encoded, from_data_url

_EMBEDDED_PICTURE = re.compile(r"data:image/(png|jpeg|webp);base64,[A-Za-z0-9+/=]+")


@dataclass(frozen=True)
class ShownPage:
    picture: str | None  # a data URL
    size: tuple[int, int] | None
    page: Page | None  # may hold corrections made since the run
    focus: Box | None = None
    suggested: Sequence[Box] = ()  # masks on offer
    number: int = 1
    name: str = "picture"  # tells apart the pages of several cases in one document

    @classmethod
    def of(cls, saved: RunPage) -> "ShownPage":
        size = saved.image_size if saved.image else None
        return cls(saved.image, size, saved.page_now, saved.focus, number=saved.page_number)

    @property
    def id(self) -> str:
        """Of the only copy of its image."""
        return f"{self.name}-{self.number}"

    @property
    def embedded(self) -> str | None:
        """The picture, unless it would make the browser fetch something."""
        return self.picture if self.size and _EMBEDDED_PICTURE.fullmatch(self.picture or "") else None


def thumbnail(picture: str | Image, size: tuple[int, int]) -> str:
    image = (from_data_url(picture) if isinstance(picture, str) else picture).convert("RGB")
    image.thumbnail(size)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded(image, 'JPEG', quality=80)).decode()}"


def by_page(placed: Sequence[tuple[int, Box]]) -> dict[int, list[Box]]:
    boxes: dict[int, list[Box]] = {}
    for number, box in placed:
        boxes.setdefault(number, []).append(box)
    return boxes
