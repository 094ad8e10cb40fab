"""A rectangle on the upright picture, as fractions of its width and height."""

from collections.abc import Iterable
from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def area(self) -> float:
        return max(0.0, self.right - self.left) * max(0.0, self.bottom - self.top)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def holds(self, other: "Box") -> bool:
        """Whether the centre of `other` lies inside this box."""
        x, y = other.centre
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def share_of(self, other: "Box") -> float:
        """The fraction of `other` that this box covers."""
        shared = Box(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )
        return shared.area / other.area if other.area else 0.0

    def pixels(self, size: tuple[int, int]) -> tuple[int, int, int, int]:
        """The box on a picture of that size; never empty, never outside it."""
        width, height = size
        left = min(max(round(self.left * width), 0), width - 1)
        top = min(max(round(self.top * height), 0), height - 1)
        right = min(max(round(self.right * width), left + 1), width)
        bottom = min(max(round(self.bottom * height), top + 1), height)
        return left, top, right, bottom

    def relative_to(self, view: "Box") -> "Box":
        """This box as fractions of `view`."""
        width, height = view.right - view.left, view.bottom - view.top
        x, y = view.left, view.top
        return Box(
            (self.left - x) / width,
            (self.top - y) / height,
            (self.right - x) / width,
            (self.bottom - y) / height,
        )

    def placed_in(self, view: "Box") -> "Box":
        """A box given as fractions of `view`, back on the whole picture."""
        width, height = view.right - view.left, view.bottom - view.top
        x, y = view.left, view.top
        return Box(
            x + self.left * width, y + self.top * height, x + self.right * width, y + self.bottom * height
        )

    def turned(self, degrees: int) -> "Box":
        """Where it is once the picture is turned anticlockwise, by quarter turns."""
        box = self
        for _ in range(degrees // 90 % 4):
            box = Box(box.top, round(1 - box.right, 9), box.bottom, round(1 - box.left, 9))
        return box

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))


WHOLE_PICTURE = Box(0.0, 0.0, 1.0, 1.0)
