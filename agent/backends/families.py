"""What differs between model families, in one place."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from PIL.Image import Image, Resampling

from tools.tool import BoxConvention

SMALLEST_FREE = 2.0  # billions of parameters; anything smaller is held to the form of a step


@dataclass(frozen=True)
class Family:
    name: str
    boxes: BoxConvention = "auto"
    thinks: bool = False  # has a reasoning channel, switched by `enable_thinking`
    end_of_turn: tuple[str, ...] = ()
    longest_side: int = 1536  # the image budget, in pixels
    small: bool = False  # writes free steps only under a grammar of form
    sees_crops: bool = True  # gets each crop in its context
    grid: int = 1  # the model sees sides that are multiples of this
    shows_reasoning: bool = False  # its template gives the model its earlier reasoning back


SMOLVLM = Family(
    "smolvlm", end_of_turn=("<end_of_utterance>",), longest_side=1024, small=True, sees_crops=False
)
# Gemma 4 hands the turn to a tool by opening the tool's response.
GEMMA4 = Family(
    "gemma4", "yx1000", thinks=True, end_of_turn=("<turn|>", "<|tool_response>"), shows_reasoning=True
)
GEMMA3 = Family("gemma3", "yx1000", end_of_turn=("<end_of_turn>",), longest_side=1344)
QWEN3_VL = Family("qwen3", "xy1000", thinks=True, end_of_turn=("<|im_end|>",), longest_side=1280, grid=32)
QWEN3 = replace(QWEN3_VL, shows_reasoning=True)
QWEN2 = Family("qwen2.5", "pixels", end_of_turn=("<|im_end|>",), longest_side=1260, grid=28)
UNKNOWN = Family("unknown")

# Each pattern fits a hub id and a config's model_type. The look-ahead tells a size (4b) from a version.
_PATTERNS = (
    (r"smolvlm|idefics3", SMOLVLM),
    (r"gemma[-_ ]?4(?!\d*b\b)", GEMMA4),
    (r"gemma[-_ ]?3(?!\d*b\b)", GEMMA3),
    (r"qwen[-_ ]?3[-_ ]?vl", QWEN3_VL),
    (r"qwen[-_ ]?3(?!\d*b\b)", QWEN3),
    (r"qwen[-_ ]?2[._-]5", QWEN2),
)


def family_of(model_id: str, config: Mapping[str, Any] | None = None) -> Family:
    """The architecture in the config decides; a server gives only a name."""
    name = re.split(r"[/\\]", model_id.lower().rstrip("/\\"))[-1]
    for text in (str((config or {}).get("model_type", "")), name, model_id.lower()):
        for pattern, family in _PATTERNS:
            if re.search(pattern, text):
                return replace(family, small=True) if _is_small(name) else family
    return UNKNOWN


def _is_small(name: str) -> bool:
    size = re.search(r"[-_:](\d+(?:\.\d+)?)b(?![a-z])", name)
    return size is not None and float(size[1]) < SMALLEST_FREE


def shown_size(size: tuple[int, int], family: Family) -> tuple[int, int]:
    """The size at which the model is given an image. Boxes in pixels refer to this."""
    scale = min(1.0, family.longest_side / max(size))
    width, height = (max(1, round(side * scale / family.grid)) * family.grid for side in size)
    return width, height


def fit(image: Image, family: Family) -> Image:
    """The image in RGB, within the family's budget."""
    image = image if image.mode == "RGB" else image.convert("RGB")
    size = shown_size(image.size, family)
    return image if size == image.size else image.resize(size, Resampling.LANCZOS)
