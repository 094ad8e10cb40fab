"""The engine for SmolVLM: int8 products, a tile at a time, and all the columns in one pass."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL.Image import Image

from agent.backends.adapter import Adapter
from agent.backends.families import SMOLVLM
from agent.backends.local.engine import Begin, Choose, Engine, Picture, State
from agent.backends.local.smol.checkpoint import Checkpoint
from agent.backends.local.smol.decoder import GROWTH, Decoder, with_room
from agent.backends.local.smol.processor import IMAGE, Processor
from agent.backends.local.smol.vision import Vision
from agent.backends.local.writer import Vocabulary
from agent.backends.protocol import BackendError, ModelInfo, Request
from tools.machine import release_memory, usable_cores, usable_memory

MOST_SAVED_BYTES = 3 * 2**28  # enough for a prompt about 20 pages


class SmolEngine(Engine):
    marker = IMAGE
    rewinds = batches = True

    def __init__(self, folder: str, name: str = "", adapter: Adapter | None = None) -> None:
        weights, threads = Checkpoint(Path(folder), adapter), usable_cores()
        self.decoder = Decoder(weights, threads)
        release_memory()
        self.see = Vision(weights, threads)
        release_memory()
        self.processor = Processor(Path(folder))
        self.info = ModelInfo(name, "onnx", SMOLVLM, takes_grammar=True, place="this machine's CPU")
        size = len(self.decoder.embeddings)
        self.vocabulary = Vocabulary(self.processor.tokenizer, size, SMOLVLM.end_of_turn, makes_calls=False)
        self.end_tokens, self.context = self.vocabulary.ends, self.decoder.context
        self.spare_bytes = min(MOST_SAVED_BYTES, usable_memory() // 4)

    def render(self, request: Request) -> str:
        if request.tools:
            raise BackendError("SmolVLM has no function calling. Use --protocol taught or free.")
        return self.processor.render(request.messages)

    def encode(self, image: Image) -> Iterator[Picture | None]:
        tokens, tiles = self.processor.tiles(image)
        features = []
        for tile in tiles:
            features.append(self.see(tile))
            yield None
        embeddings = self.decoder.embed(tokens)
        embeddings[np.array(tokens) == self.processor.image_token] = np.concatenate(features)
        yield Picture(len(tokens), {"embeddings": embeddings})

    def new_state(self) -> State:
        return self.decoder.new_state()

    def copy(self, state: State) -> State:
        return State(with_room(state, GROWTH), state.length)

    def size_of(self, state: State) -> int:
        return state.cache[:, :, : state.length].nbytes

    def read(self, state: State, piece: list[int] | Picture) -> None:
        embeddings = piece.inputs["embeddings"] if isinstance(piece, Picture) else self.decoder.embed(piece)
        self.decoder([state], [embeddings], [1])

    def predict(self, states: list[State], tokens: list[list[int]], wanted: list[int]) -> list[np.ndarray]:
        logits = self.decoder(states, list(map(self.decoder.embed, tokens)), wanted)
        return np.split(logits, np.cumsum(wanted)[:-1])

    def generate_plainly(self, prompt: str, images: Sequence[Image], begin: Begin, choose: Choose) -> None:
        """It has no loop of its own, and is asked for one only if the markers do not match the images."""
        raise BackendError("The prompt holds an image marker without an image.")

    def release(self) -> None:
        release_memory()

    def unload(self) -> None:
        del self.decoder, self.see
