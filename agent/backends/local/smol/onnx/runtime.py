"""The decoder and the image encoder. Embeddings, tiles and logits cross as numpy arrays."""

from pathlib import Path

from agent.backends.adapter import Adapter
from agent.backends.local.smol.onnx.checkpoint import Checkpoint
from agent.backends.local.smol.onnx.decoder import Decoder
from agent.backends.local.smol.onnx.vision import Vision
from tools.machine import release_memory, usable_cores


class OnnxRuntime:
    def __init__(self, folder: Path, adapter: Adapter | None) -> None:
        weights, threads = Checkpoint(folder, adapter), usable_cores()
        decoder = Decoder(weights, threads)
        release_memory()
        self.see = Vision(weights, threads)
        release_memory()
        self.read, self.embed, self.empty_cache = decoder, decoder.embed, decoder.empty_cache
        self.context, self.vocabulary = decoder.context, len(decoder.embeddings)
