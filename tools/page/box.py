"""A rectangle on the upright picture, as fractions of its width and height."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return max(0.0, self.width) * max(0.0, self.height)

    def holds(self, other: "Box") -> bool:
        """Whether the centre of `other` lies inside this box."""
        return self.left <= other.x <= self.right and self.top <= other.y <= self.bottom

    def lines_up_with(self, other: "Box") -> bool:
        """Whether they share some stretch of x."""
        return self.left < other.right and other.left < self.right

    def share_of(self, other: "Box") -> float:
        """The fraction of `other` that this box covers."""
        shared = Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))
        return shared.area / other.area if other.area else 0.0

    def grown(self, across: float, down: float = 0) -> Self:
        return type(self)(self.left - across, self.top - down, self.right + across, self.bottom + down)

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
        left, right = ((x - view.left) / view.width for x in self[::2])
        top, bottom = ((y - view.top) / view.height for y in self[1::2])
        return Box(left, top, right, bottom)

    def placed_in(self, view: "Box") -> "Box":
        """A box given as fractions of `view`, back on the whole picture."""
        left, right = (view.left + x * view.width for x in self[::2])
        top, bottom = (view.top + y * view.height for y in self[1::2])
        return Box(left, top, right, bottom)

    def turned(self, degrees: int) -> "Box":
        """Where it is once the picture is turned anticlockwise, by quarter turns."""
        box = self
        for _ in range(degrees // 90 % 4):
            box = Box(box.top, round(1 - box.right, 9), box.bottom, round(1 - box.left, 9))
        return box

    @classmethod
    def around(cls, shapes: Iterable[Sequence[float]]) -> Self:
        """The smallest box that holds some boxes, or some points."""
        edges = list(zip(*shapes, strict=True))
        return cls(min(edges[0]), min(edges[1]), max(edges[-2]), max(edges[-1]))


WHOLE_PICTURE = Box(0.0, 0.0, 1.0, 1.0)
