"""The least time in which this machine could do SmolVLM's arithmetic."""

import math
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from agent.backends.download import read_headers
from agent.backends.families import SMOLVLM, fit
from agent.backends.local.smol.graph import CONTRIB, Graph
from agent.backends.local.smol.processor import IMAGE, Processor
from evals.bench.timing import Exchange, Kind, Timing
from tools.machine import usable_cores
from tools.page.pixels import fingerprint


class Floor:
    """Each tile, and each token after a new prefix, costs two operations a weight at the best int8 rate.

    Attention, the output layer and the wait for memory are left out, so it is a lower bound.
    """

    def __init__(self, folder: Path, operations_a_second: float) -> None:
        shapes = {name: shape for name, (_, shape) in read_headers(folder).items()}

        def seconds(part: str) -> float:
            weights = (math.prod(shape) for name, shape in shapes.items() if part in name and shape[1:])
            return 2 * sum(weights) / operations_a_second

        patches = shapes["model.vision_model.embeddings.position_embedding.weight"][0]
        self._a_tile, self._a_token = patches * seconds("vision_model.encoder"), seconds("text_model.layers")
        self._processor = Processor(folder)
        self._tiles: set[tuple[str, int]] = set()
        self._prefixes: set[int] = set()

    def __call__(self, kind: Kind, exchanges: Sequence[Exchange]) -> Timing:
        """Work that an earlier call counted is not counted again."""
        before = self._seconds()
        for exchange in exchanges:
            opening, *after_images = (exchange.usage.prompt + exchange.reply).split(IMAGE)
            keys: list[object] = [*self._processor.tokens(opening)]
            for image, text in zip(exchange.images, after_images, strict=True):
                pixels, (tokens, tiles) = fingerprint(image), self._processor.tiles(fit(image, SMOLVLM))
                self._tiles.update((pixels, place) for place in range(len(tiles)))
                keys += [(pixels, token) for token in tokens] + self._processor.tokens(text)
            prefix = 0
            for key in keys:
                self._prefixes.add(prefix := hash((prefix, key)))
        return Timing(kind=kind, seconds=self._seconds() - before)

    def _seconds(self) -> float:
        return len(self._tiles) * self._a_tile + len(self._prefixes) * self._a_token


def int8_rate() -> float:
    """Operations a second. Which size is fastest depends on the caches."""
    sides = (512, 1024, 2048)
    return max(2 * side**3 / min(timeit.repeat(product(side), number=1, repeat=8)) for side in sides)


def product(side: int) -> Callable[[], object]:
    """Of two squares, in the kernel that the onnx backend uses."""
    graph, rows = Graph(), np.ones((side, side), np.uint8)
    factors = graph.input("rows", np.uint8), rows.astype(np.int8), 1.0, 1.0, np.uint8(128)
    session = graph.session([graph.add("MatMulIntegerToFloat", *factors, domain=CONTRIB)], usable_cores())
    return lambda: session.run(None, {"rows": rows})
