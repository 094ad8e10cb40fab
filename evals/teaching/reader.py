"""Turns a lesson's conversation into the very tokens, and its image into the very features, of a live run."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from PIL.Image import Image
from safetensors.torch import load_file, save_file
from torch import Tensor

from agent.backends.families import SMOLVLM, fit
from agent.backends.local.smol.vision import Vision
from agent.backends.protocol import Message
from tools.page.pixels import fingerprint


@dataclass
class Picture:
    tokens: list[int]
    features: Tensor  # one row for each image token


@dataclass
class Script:
    """One conversation as tokens."""

    paradigm: str
    tokens: list[int]
    taught: list[bool]  # the tokens that the model learns to write


class Reader:
    def __init__(self, processor: Any, model: Any, folder: Path, cores: int = 1) -> None:
        self.processor, self.folder, self.cores = processor, folder, cores
        self.vision = Vision(model.model.vision_model, model.model.connector)

    def pictures(self, images: Sequence[Image]) -> Picture:
        """Pages stand one after another in a prompt, with nothing between them."""
        each = [self.picture(image) for image in images]
        return Picture(
            [token for one in each for token in one.tokens], torch.cat([one.features for one in each])
        )

    def picture(self, image: Image) -> Picture:
        """The image encoder does not learn, so each image goes through it once."""
        path = self.folder / f"{fingerprint(image)}.safetensors"
        if not path.exists():
            inputs = self.processor(
                text=self.processor.image_token,
                images=[fit(image, SMOLVLM)],
                size={"longest_edge": SMOLVLM.longest_side},
                add_special_tokens=False,
                return_tensors="pt",
            )
            with ThreadPoolExecutor(self.cores) as workers:
                features = torch.cat([*workers.map(torch.no_grad()(self.vision), inputs["pixel_values"][0])])
            partial = path.with_suffix(".partial")
            save_file({"tokens": inputs["input_ids"][0], "features": features}, partial)
            partial.replace(path)
        saved = load_file(path)
        return Picture(saved["tokens"].tolist(), saved["features"])

    def script(
        self, paradigm: str, messages: list[Message], taught: list[str], picture: Picture | None
    ) -> Script:
        """`taught` holds, for each of the model's turns, the end of it that is learnt."""
        text = self._rendered(messages).rstrip("\n")
        before, marker, rest = text.rpartition(self.processor.image_token)
        encoded = self.processor.tokenizer(rest, add_special_tokens=False, return_offsets_mapping=True)
        spans, place = [], 0
        turns = [message.text for message in messages if message.role == "assistant"]
        for turn, learnt in zip(turns, taught, strict=True):
            said = f"Assistant: {turn}"
            place = rest.index(said + SMOLVLM.end_of_turn[0], place) + len(said)
            spans += [(place - len(learnt), place + 1)] if learnt else []
        marks = [any(start < b and a < end for start, end in spans) for a, b in encoded["offset_mapping"]]
        opening = self.processor.tokenizer.encode(before.replace(marker, ""), add_special_tokens=False)
        opening += picture.tokens if marker and picture else []
        return Script(paradigm, opening + encoded["input_ids"], [False] * len(opening) + marks)

    def _rendered(self, messages: list[Message]) -> str:
        chat = [
            {
                "role": m.role,
                "content": [*({"type": "image"} for _ in m.images), {"type": "text", "text": m.text}],
            }
            for m in messages
        ]
        return self.processor.apply_chat_template(chat, tokenize=False)
