"""--image, --page and --pages, for the commands that take them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tools.errors import InputError
from tools.page.upload import count_pages
from ui.cli.terminal import complain

if TYPE_CHECKING:
    from agent.case import Case
    from agent.run import Run

ImageFiles = Annotated[
    list[Path] | None, typer.Option("--image", metavar="FILE", help="A picture or a PDF. Repeat it for more.")
]
PageChoice = Annotated[
    str | None, typer.Option("--pages", metavar="1-3|all", help="Several pages of each PDF or TIFF.")
]


def case_from(
    images: list[Path] | Path | None, page: int, pages: str | None, after: "Run | None" = None
) -> "Case":
    """The pages of the run that it follows, if any, and then those of the files."""
    from agent.case import Case

    images = [images] if isinstance(images, Path) else images or []
    if pages is not None and page != 1:
        raise InputError("Give --page or --pages, not both.")
    if not images and (page != 1 or pages is not None):
        raise InputError(f"{'--page' if pages is None else '--pages'} needs --image.")
    case = (Case.of(after) if after else Case()).opening(images, str(page) if pages is None else pages)
    for image in images if pages is None and page == 1 else ():
        if (count := count_pages(image)) > 1:
            complain(f"Only page 1 of the {count} in {image.name} is used. For the rest, add --pages all.")
    return case
