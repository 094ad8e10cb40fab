"""What every scorer of the reader does with a page."""

from collections.abc import Callable
from functools import partial

from PIL.Image import Image

from tools.page.read import read_page
from tools.tool import Context, Result
from tools.toolbox import get_tool


def crop_on(image: Image) -> Callable[[str], Result]:
    """The crop tool on this picture, with no model."""
    context = Context(image=image, read_page=partial(read_page, image))
    return lambda argument: get_tool("crop")(argument, context)


def needs_a_model(result: Result) -> bool:
    return "no model is loaded" in result.text
