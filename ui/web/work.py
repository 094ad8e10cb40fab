"""A visitor's work while it is out of sight: a page turned away from, or a whole file set aside."""

from dataclasses import dataclass, field

from PIL.Image import Image

from agent.case import CasePage
from agent.run import Run


@dataclass(frozen=True, eq=False)
class Leaf:
    """One page, and the run that was made from it."""

    case: CasePage | None
    run: Run | None = None
    origin: str = ""  # of a run that was not made here

    @property
    def is_worked_on(self) -> bool:
        case = self.case
        is_edited = case and (case.turn or case.masks or case.corrections or case.focus)
        return bool(is_edited or (self.run and not self.origin))


@dataclass(frozen=True, eq=False)
class Work:
    leaf: Leaf  # the page that was open
    leaves: dict[int, Leaf] = field(default_factory=dict)
    document: bytes = b""
    page_count: int = 1
    sample: str | None = None

    @property
    def is_their_own(self) -> bool:
        """An untouched example can be had again with one click."""
        return self.leaf.is_worked_on or (self.sample is None and bool(self.leaf.case or self.leaf.run))

    @property
    def weight(self) -> int:
        return sum(4 * image.width * image.height for image in self._images) + len(self.document)

    def shows(self, image: Image) -> bool:
        return any(image is own for own in self._images)

    @property
    def _images(self) -> list[Image]:
        return [leaf.case.original for leaf in (self.leaf, *self.leaves.values()) if leaf.case]
