"""A page to write on, in whatever typefaces this machine has. Writing returns the box it filled."""

from collections.abc import Sequence
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from tools.page.box import Box

Font = ImageFont.FreeTypeFont

# Regular, bold and italic files as Linux, macOS and Windows name them. Pillow searches the system's folders.
TYPEFACES = {
    "sans": (
        ("LiberationSans-Regular", "LiberationSans-Bold", "LiberationSans-Italic"),
        ("Arial", "Arial Bold", "Arial Italic"),
        ("arial", "arialbd", "ariali"),
    ),
    "wide": (
        ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique"),
        ("Verdana", "Verdana Bold", "Verdana Italic"),
    ),
    "narrow": (
        ("LiberationSansNarrow-Regular", "LiberationSansNarrow-Bold", "LiberationSansNarrow-Italic"),
        ("Arial Narrow", "Arial Narrow Bold", "Arial Narrow Italic"),
    ),
    "serif": (
        ("LiberationSerif-Regular", "LiberationSerif-Bold", "LiberationSerif-Italic"),
        ("Times New Roman", "Times New Roman Bold", "Times New Roman Italic"),
        ("times", "timesbd", "timesi"),
    ),
    "slab": (
        ("DejaVuSerif", "DejaVuSerif-Bold", "DejaVuSerif-Italic"),
        ("Georgia", "Georgia Bold", "Georgia Italic"),
    ),
    "mono": (
        ("LiberationMono-Regular", "LiberationMono-Bold", "LiberationMono-Italic"),
        ("DejaVuSansMono", "DejaVuSansMono-Bold", "DejaVuSansMono-Oblique"),
        ("Courier New", "Courier New Bold", "Courier New Italic"),
    ),
    "built-in": (),
}
_STYLES = ("regular", "bold", "italic")
_PLAINER = {"–": "-", "—": "-", "×": "x", "µ": "u", "²": "2"}  # Pillow's own typeface lacks these


@lru_cache(maxsize=128)
def font(typeface: str, size: int, style: str = "regular") -> Font:
    for files in TYPEFACES[typeface]:
        try:
            return ImageFont.truetype(files[_STYLES.index(style)] + ".ttf", size)
        except OSError:
            continue
    built_in = ImageFont.load_default(size)
    assert isinstance(built_in, Font), "Pillow was built without FreeType"
    return built_in


def printable(text: str, face: Font) -> str:
    return text.translate(str.maketrans(_PLAINER)) if face.getname()[0] == "Aileron" else text


class Paper:
    def __init__(self, width: float, height: float, colour: str = "white") -> None:
        self.image = Image.new("RGB", (round(width), round(height)), colour)
        self.draw = ImageDraw.Draw(self.image)

    def write(self, x: float, y: float, text: str, face: Font, ink: str = "black", anchor: str = "lm") -> Box:
        text = printable(text, face)
        self.draw.text((x, y), text, font=face, fill=ink, anchor=anchor)
        # A blank, a dash or a ditto mark has the box that a short value would have.
        measured = text if any(letter.isalnum() for letter in text) else "00"
        return self.box(*self.draw.textbbox((x, y), measured, font=face, anchor=anchor))

    def rule(self, xs: Sequence[float], ys: Sequence[float], ink: str, width: int = 1) -> None:
        """A grid, with a line at each x and each y."""
        for y in ys:
            self.draw.line((xs[0], y, xs[-1], y), ink, width)
        for x in xs:
            self.draw.line((x, ys[0], x, ys[-1]), ink, width)

    def box(self, left: float, top: float, right: float, bottom: float) -> Box:
        width, height = self.image.size
        edges = ((left - 2) / width, (top - 2) / height, (right + 2) / width, (bottom + 2) / height)
        return Box(*(round(edge, 4) for edge in edges))
