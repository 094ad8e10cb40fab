"""What the server holds for one browser tab, and the changes that its visitor can make."""

import secrets
import threading
from dataclasses import dataclass, field

from PIL.Image import Image

from agent.run import Run
from tools.errors import InputError
from tools.page.box import Box
from tools.page.content import Correction, Page
from tools.page.lookup.identifiers import Identifier, find_identifiers
from tools.page.pixels import data_url, masked
from tools.page.read import read_page

MOST_MASKS = 100


@dataclass
class Visitor:
    token: str = field(default_factory=secrets.token_urlsafe)
    lock: threading.RLock = field(default_factory=threading.RLock)
    version: int = 0  # counts views, so that the browser can drop a late one

    image: Image | None = None  # before masking
    picture: str | None = None  # after masking, as a data URL
    picture_id: str = ""
    document: bytes = b""  # the uploaded file, kept only if it has more pages
    page_number: int = 1
    page_count: int = 1
    sample: str | None = None
    masks: list[Box] = field(default_factory=list)
    masks_by_page: dict[int, list[Box]] = field(default_factory=dict)  # of the pages turned away from
    corrections: list[Correction] = field(default_factory=list)
    focus: Box | None = None
    page: Page | None = None  # read after masking, with corrections; None until it has been read

    run: Run | None = None
    origin: str = ""  # of a run that was not made just now
    cancel: threading.Event | None = None  # present while a comparison waits or runs
    stopped: str = ""  # the ticket of the last Stop, which may overtake its Run

    @property
    def weight(self) -> int:
        """About how many bytes are held."""
        pixels = self.image.width * self.image.height if self.image else 0
        return 4 * pixels + len(self.document) + len(self.picture or "")

    @property
    def identifiers(self) -> list[Identifier]:
        found = find_identifiers(self.page) if self.page else []
        return [one for one in found if not any(mask.share_of(one.box) > 0.95 for mask in self.masks)]

    def show_image(self, image: Image | None) -> None:
        self.image, self.masks, self.corrections, self.focus = image, [], [], None
        self.document, self.page_number, self.page_count, self.sample = b"", 1, 1, None
        self.masks_by_page = {}
        self._repaint()

    def turn_to(self, number: int, image: Image) -> None:
        """Turning back to a page must not show what was masked on it."""
        self.masks_by_page[self.page_number] = self.masks
        self.image, self.page_number, self.corrections, self.focus = image, number, [], None
        self.set_masks(self.masks_by_page.get(number, []))

    def show_run(self, run: Run, image: Image | None, origin: str) -> None:
        self.show_image(None)
        self.image, self.picture, self.page = image, run.image, run.page
        self.masks, self.corrections, self.focus = list(run.masks), list(run.corrections), run.focus
        self.run, self.origin = run, origin

    def set_masks(self, masks: list[Box]) -> None:
        if len(masks) > MOST_MASKS:
            raise InputError(
                f"An image can have {MOST_MASKS} masks at most. Undo some, and draw larger ones."
            )
        self.masks = masks
        self.corrections = [fix for fix in self.corrections if not any(m.share_of(fix.box) for m in masks)]
        self._repaint()

    def _repaint(self) -> None:
        """The run and the recognised text go with the old picture: they may hold what is now masked."""
        self.picture = data_url(masked(self.image, self.masks)) if self.image else None
        self.picture_id = secrets.token_hex(8)
        self.page, self.run, self.origin = None, None, ""

    def read(self) -> None:
        """Takes seconds, so it holds the lock only to look and to store."""
        with self.lock:
            image, masks, picture_id = self.image, self.masks, self.picture_id
            if image is None or self.page is not None:
                return
        page = Page()
        try:
            page = read_page(masked(image, masks) if masks else image)
        finally:
            with self.lock:
                if picture_id == self.picture_id and self.page is None:
                    self.page = page.numbered(self.page_number).corrected(self.corrections)

    def correct(self, index: int, text: str) -> None:
        if self.page is None or not 0 <= index < len(self.page.cells):
            raise InputError("That value is no longer on the page.")
        self.page = self.page.corrected([Correction(box=self.page.cells[index].box, text=text)])
        changed = [cell for cell in self.page.cells if cell.corrected_from is not None]
        self.corrections = [Correction(box=cell.box, text=cell.text) for cell in changed]
