"""Reads a region, by its name or in whichever convention a model writes a box."""

import re

from tools.page.box import Box
from tools.tool import BoxConvention, ToolError

_KEY = re.compile(r"(?<![a-z])(?:b?box_2d|bbox|bounding_box|box|coordinates|coords|region)(?![a-z])")
_KEYED_LIST = re.compile(rf"""({_KEY.pattern})["']? ?[:=]\s*[\[(]+([^a-z"'{{}}]*[\])])""")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_EDGES = {
    "left": ("left", "x", "x1", "xmin"),
    "top": ("top", "y", "y1", "ymin"),
    "right": ("right", "x2", "xmax"),
    "bottom": ("bottom", "y2", "ymax"),
    "width": ("width", "w"),
    "height": ("height", "h"),
}
_EDGE_OF = {name: edge for edge, names in _EDGES.items() for name in names}
_NAMED = re.compile(rf"""(?<![a-z])([a-z]+_?(?:\d|min|max)?)["']? ?[:=] ?["']?({_NUMBER})""")
_FRACTION_SLACK = 1.5  # a fraction may overshoot the edge a little
_SMALLEST_SIDE = 2  # pixels
_FORMS = {
    "pixels": "crop[left, top, right, bottom] in pixels of the {} x {} picture",
    "xy1000": "crop[left, top, right, bottom] from 0 to 1000, such as crop[100, 250, 900, 600]",
    "yx1000": "crop[top, left, bottom, right] from 0 to 1000, such as crop[250, 100, 600, 900]",
}
_ACROSS = {"left": (0.0, 0.5), "right": (0.5, 1.0)}
_DOWN = {"top": (0.0, 0.5), "upper": (0.0, 0.5), "bottom": (0.5, 1.0), "lower": (0.5, 1.0)}
_DOWN |= {"header": (0.0, 0.25), "footer": (0.75, 1.0)}
_MIDDLE = {"centre", "center", "middle", "central"}
_WHOLE = {"whole", "all", "full", "entire", "everything", "image", "picture", "page", "photo"}
_FILLER = {"the", "of", "half", "corner", "side", "part", "quarter", "quadrant", "region", "area", "hand"}
_FRACTION_FORM = "crop[left, top, right, bottom] as fractions, such as crop[0.1, 0.25, 0.9, 0.6]"


def parse_box(
    argument: str,
    size: tuple[int, int],
    convention: BoxConvention = "auto",
    shown_size: tuple[int, int] | None = None,
) -> Box | None:
    """The box in `argument`, or None if it is not coordinates at all (so perhaps a label).

    Fractions and percentages mean the same in every convention. Larger numbers follow the key that
    they stand under (box_2d, bbox_2d), or else `convention`; pixels are those of `shown_size`.
    """
    shown = shown_size or size
    form = _FORMS.get(convention, _FRACTION_FORM).format(*shown)
    text = argument.lower().replace("−", "-")
    named = _named_edges(text)
    key, numbers = ("", named) if named is not None else _listed(text)
    if numbers is None:
        return None
    if len(numbers) != 4:
        raise ToolError(f"A box needs four numbers, not {len(numbers)}. Write {form}.")

    if re.search(r"\d ?px", text):
        convention = "pixels"
    elif key == "box_2d":
        convention = "yx1000"
    elif key == "bbox_2d" and convention != "pixels":
        convention = "xy1000"
    fractions = max(map(abs, numbers)) <= _FRACTION_SLACK
    percentages = "%" in text and "label" not in text
    if named is None and convention == "yx1000" and (key == "box_2d" or not (fractions or percentages)):
        numbers = [numbers[1], numbers[0], numbers[3], numbers[2]]

    if percentages:
        width, height = 100, 100
    elif fractions:
        width, height = 1, 1
    elif convention in ("xy1000", "yx1000"):
        width, height = 1000, 1000
    elif convention == "fractions" or any(0 < number < 1 for number in numbers):
        raise ToolError(f"That box is not on one scale that I know. Write {form}.")
    else:
        width, height = shown
    left, right = sorted(min(max(x / width, 0.0), 1.0) for x in numbers[0::2])
    top, bottom = sorted(min(max(y / height, 0.0), 1.0) for y in numbers[1::2])
    if (right - left) * size[0] < _SMALLEST_SIDE or (bottom - top) * size[1] < _SMALLEST_SIDE:
        raise ToolError(f"That box is empty or outside the picture. Write {form}.")
    return Box(left, top, right, bottom)


def _named_edges(text: str) -> list[float] | None:
    """Left, top, right and bottom from `x1=..., y1=...` and the like; fewer if some are missing."""
    given = {name.replace("_", ""): float(number) for name, number in _NAMED.findall(text)}
    if "x0" in given:
        given = {name.replace("1", "2").replace("0", "1"): number for name, number in given.items()}
    edges = {_EDGE_OF[name]: number for name, number in given.items() if name in _EDGE_OF}
    if len(edges) < 2:
        return None
    for start, length, end in (("left", "width", "right"), ("top", "height", "bottom")):
        if start in edges and length in edges:
            edges.setdefault(end, edges[start] + edges[length])
    return [edges[edge] for edge in ("left", "top", "right", "bottom") if edge in edges]


def _listed(text: str) -> tuple[str, list[float] | None]:
    key = ""
    if keyed := _KEYED_LIST.search(text):
        key, text = keyed.groups()
    elif bare := _KEY.search(text):
        key, text = bare[0], _KEY.sub(" ", re.sub(r"<\|box_(?:start|end)\|>|</?box>", " ", text))
        text = re.sub(r"[:=]", " ", text)
    numbers = [float(number) for number in re.findall(_NUMBER, text)]
    leftover = re.sub(rf"""{_NUMBER}|px|[\s,;%()\[\]{{}}"']""", "", text)
    # One number alone, a date or a range is more likely to be something printed on the page.
    if leftover or re.search(r"\d[-+]\d|\.\d+\.", text) or (len(numbers) < 2 and not key.endswith("_2d")):
        return key, None
    return key, numbers


def named_region(argument: str) -> Box | None:
    """The box for "top left", "centre", "bottom half" and the like."""
    words = set(re.findall(r"\w+", argument.lower().replace("_", " "))) - _FILLER
    if not words or words - {*_ACROSS, *_DOWN, *_MIDDLE, *_WHOLE}:
        return None
    rest = (0.25, 0.75) if words & _MIDDLE else (0.0, 1.0)
    left, right = next((span for word, span in _ACROSS.items() if word in words), rest)
    top, bottom = next((span for word, span in _DOWN.items() if word in words), rest)
    return Box(left, top, right, bottom)
