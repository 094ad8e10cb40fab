"""Text to tokens and an image to tiles, as transformers' Idefics3Processor does it, without transformers."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from jinja2.sandbox import ImmutableSandboxedEnvironment
from PIL.Image import Image, Resampling
from tokenizers import Tokenizer

from agent.backends.families import SMOLVLM
from agent.backends.protocol import Message

IMAGE = "<image>"
_AROUND = "<fake_token_around_image>"


class Processor:
    def __init__(self, folder: Path) -> None:
        own = _json(folder / "processor_config.json")
        images = own.get("image_processor") or _json(folder / "preprocessor_config.json")
        self._side: int = images["max_image_size"]["longest_edge"]
        self._mean, self._spread = (np.array(images[key], "f4") for key in ("image_mean", "image_std"))
        self._splits: bool = images.get("do_image_splitting", True)
        self._placeholders = IMAGE * own.get("image_seq_len", 169)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_truncation()  # a fine-tuned model's file may still hold its trainer's settings
        self.tokenizer.no_padding()
        self.image_token = self.tokenizer.token_to_id(IMAGE)
        environment = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
        self._template = environment.from_string(_chat_template(folder))

    def render(self, messages: tuple[Message, ...]) -> str:
        chat = [
            {
                "role": m.role,
                "content": [*({"type": "image"} for _ in m.images), {"type": "text", "text": m.text}],
            }
            for m in messages
        ]
        return self._template.render(messages=chat, add_generation_prompt=True)

    def tokens(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def tiles(self, image: Image) -> tuple[list[int], list[np.ndarray]]:
        """The tokens that stand for an image, and its tiles: row by row, and then the whole in one."""
        image, side = _resized(image.convert("RGB"), _with_longest_side(image.size)), self._side
        text, tiles = "", []
        if self._splits:
            columns, rows = _grid(image.size, side)
            image = _resized(image, (columns * side, rows * side))
            for row in range(rows if columns * rows > 1 else 0):
                for column in range(columns):
                    text += f"{_AROUND}<row_{row + 1}_col_{column + 1}>{self._placeholders}"
                    tiles.append(
                        image.crop((column * side, row * side, (column + 1) * side, (row + 1) * side))
                    )
                text += "\n"
        text += ("\n" if tiles else "") + f"{_AROUND}<global-img>{self._placeholders}{_AROUND}"
        tiles.append(_resized(image, (side, side)))
        return self.tokens(text), [self._pixels(tile) for tile in tiles]

    def _pixels(self, tile: Image) -> np.ndarray:
        return ((np.asarray(tile, np.float32) / 255 - self._mean) / self._spread).transpose(2, 0, 1)


def _resized(image: Image, size: tuple[int, int]) -> Image:
    return image.resize(size, Resampling.LANCZOS)


def _with_longest_side(size: tuple[int, int]) -> tuple[int, int]:
    (width, height), longest = size, SMOLVLM.longest_side
    other = int(longest / (width / height) if width >= height else longest * (width / height))
    other = max(1, other + other % 2)
    return (longest, other) if width >= height else (other, longest)


def _grid(size: tuple[int, int], side: int) -> tuple[int, int]:
    """The longer side is rounded up to whole tiles, and the shorter follows it before it is rounded too."""
    along = math.ceil(max(size) / side)
    across = max(1, math.ceil(int(along * side * min(size) / max(size)) / side))
    return (along, across) if size[0] >= size[1] else (across, along)


def _chat_template(folder: Path) -> str:
    if (file := folder / "chat_template.jinja").is_file():
        return file.read_text(encoding="utf-8")
    return (_json(folder / "chat_template.json") or _json(folder / "tokenizer_config.json"))["chat_template"]


def _json(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.is_file() else {}
