"""Turns a drill's conversations into the very tokens, and its pictures into the very features, of a run."""

import threading
from functools import cache
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from agent.backends.families import SMOLVLM, fit
from teach.drills import Conversation, Drill
from teach.training.packing import Script
from teach.training.vision import Vision
from tools.page.pixels import fingerprint
from tools.page.upload import open_picture


class Reader:
    def __init__(self, processor: Any, model: Any, pictures: Path, features: Path) -> None:
        """`pictures` is the folder of the drills file, and `features` is where their features are kept."""
        self.processor, self.pictures, self.features = processor, pictures, features
        self.vision = Vision(model.model.vision_model, model.model.connector)
        self._picture = cache(self._encoded)
        self._tokenising = threading.Lock()  # a tokenizer changes its own settings as it is called

    def read(self, drill: Drill) -> tuple[list[Script], Tensor | None]:
        """The scripts, with those that begin alike side by side, and a row for each image token."""
        pictures = [self._picture(name) for name in drill.pictures]
        shown = [token for picture in pictures for token in picture["tokens"].tolist()]
        with self._tokenising:
            scripts = [self._script(conversation, shown) for conversation in drill.conversations]
        features = torch.cat([picture["features"] for picture in pictures]) if pictures else None
        return sorted(scripts, key=lambda script: script.tokens), features

    def _encoded(self, name: str) -> dict[str, Tensor]:
        """The image encoder does not learn, so each picture goes through it once."""
        image = open_picture(self.pictures / name)
        path = self.features / f"{fingerprint(image)}.safetensors"
        if not path.exists():
            with self._tokenising:
                inputs = self.processor(
                    text=self.processor.image_token,
                    images=[fit(image, SMOLVLM)],
                    size={"longest_edge": SMOLVLM.longest_side},
                    add_special_tokens=False,
                    return_tensors="pt",
                )
            with torch.no_grad():
                features = torch.cat([self.vision(tile) for tile in inputs["pixel_values"][0]])
            partial = path.with_suffix(f".{threading.get_ident()}.partial")
            save_file({"tokens": inputs["input_ids"][0], "features": features}, partial)
            partial.replace(path)
        return load_file(path)

    def _script(self, conversation: Conversation, shown: list[int]) -> Script:
        """`shown` holds the tokens of the pictures, which stand one after another with nothing between."""
        text = self._rendered(conversation.turns, bool(shown)).rstrip("\n")
        before, _, rest = text.partition(self.processor.image_token) if shown else ("", "", text)
        encoded = self.processor.tokenizer(rest, add_special_tokens=False, return_offsets_mapping=True)
        spans, place = [], 0
        for turn, learnt in zip(conversation.turns[1::2], conversation.learnt, strict=True):
            said = f"Assistant: {turn}"
            place = rest.index(said + SMOLVLM.end_of_turn[0], place) + len(said)
            spans += [(place - len(learnt), place + 1)] if learnt else []
        marks = [any(start < b and a < end for start, end in spans) for a, b in encoded["offset_mapping"]]
        opening = self.processor.tokenizer.encode(before, add_special_tokens=False) + shown
        return Script(conversation.paradigm, opening + encoded["input_ids"], [False] * len(opening) + marks)

    def _rendered(self, turns: list[str], has_picture: bool) -> str:
        chat: list[dict[str, Any]] = [
            {"role": "assistant" if at % 2 else "user", "content": [{"type": "text", "text": turn}]}
            for at, turn in enumerate(turns)
        ]
        if has_picture:
            chat[0]["content"].insert(0, {"type": "image"})
        return self.processor.apply_chat_template(chat, tokenize=False)
