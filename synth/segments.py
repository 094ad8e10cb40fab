"""Seven-segment digits, as meters show them."""

from dataclasses import dataclass
from random import Random

from PIL import Image, ImageDraw

from synth.pen import GLYPH_HEIGHT, Glyphs

# Each segment's ends: across from 0 to 1, and down from 0 to 2.
_ENDS = {"a": "0010", "b": "1011", "c": "1112", "d": "0212", "e": "0102", "f": "0001", "g": "0111"}
_LIT = {"0": "abcdef", "1": "bc", "2": "abdeg", "3": "abcdg", "4": "bcfg", "5": "acdfg", "6": "acdefg"}
_LIT |= {"7": "abc", "8": "abcdefg", "9": "abcdfg", " ": ""}
_OTHER_FORMS = {"6": "cdefg", "7": "abcf", "9": "abcfg"}


@dataclass(frozen=True)
class Segments:
    """One display's digits. Lengths are shares of a digit's height."""

    width: float
    stroke: float
    gap: float
    spacing: float
    slant: float
    unlit: int  # how strongly a segment shows when it is off, out of 255
    other_forms: str
    digits: Glyphs | None = None

    @classmethod
    def at_random(cls, rng: Random, digits: Glyphs | None = None) -> "Segments":
        ranges = ((0.42, 0.62), (0.08, 0.16), (0.004, 0.022), (0.09, 0.22))
        width, stroke, gap, spacing = (rng.uniform(*limits) for limits in ranges)
        slant, unlit = rng.choice((0, rng.uniform(0.04, 0.16))), rng.choice((0, 0, rng.randint(8, 26)))
        forms = "".join(digit for digit in _OTHER_FORMS if rng.random() < 0.3)
        return cls(width, stroke, gap, spacing, slant, unlit, forms, digits)

    def ink_of(self, text: str, rng: Random) -> Image.Image:
        """A 1 stands at the right of its place, and a point takes no place."""
        unit = 3 * GLYPH_HEIGHT
        pitch = (self.width + self.spacing) * unit
        line = Image.new("L", (round(pitch * len(text) + unit), unit))
        draw, x = ImageDraw.Draw(line), 0.1 * unit
        for character in text:
            if character == ".":
                side = 0.95 * self.stroke * unit
                x += max(0, 1.5 * side - self.spacing * unit) / 2
                middle = x - self.spacing * unit / 2
                draw.rectangle((middle - side / 2, unit - side, middle + side / 2, unit), fill=255)
                x += max(0, 1.5 * side - self.spacing * unit) / 2
                continue
            if glyph := self.digits and self.digits(character, rng):
                wide = min(round(glyph.width * unit / glyph.height), round(self.width * unit))
                line.paste(glyph.resize((wide, unit)), (round(x + self.width * unit - wide), 0))
            else:
                lit = (_OTHER_FORMS if character in self.other_forms else _LIT)[character]
                for name in _ENDS:
                    outline = [(x + point.real * unit, point.imag * unit) for point in self._outline(name)]
                    draw.polygon(outline, fill=255 if name in lit else self.unlit)
            x += pitch
        leaning = (1, self.slant, -self.slant * unit, 0, 1, 0)
        size = (round(x + self.slant * unit), unit)
        return line.transform(size, Image.Transform.AFFINE, leaning).reduce(2)

    def _outline(self, name: str) -> list[complex]:
        half, (x0, y0, x1, y1) = self.stroke / 2, map(int, _ENDS[name])
        start, end = (
            complex(half + x * (self.width - self.stroke), half + y * (0.5 - half))
            for x, y in ((x0, y0), (x1, y1))
        )
        way = (end - start) / abs(end - start)
        start, end, up, down = start + way * self.gap, end - way * self.gap, way * (1 + 1j), way * (1 - 1j)
        return [start, start + half * up, end - half * down, end, end - half * up, start + half * down]
