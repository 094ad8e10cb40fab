"""Recorded requests through transformers' own `generate`, with nothing reused; and the floor beneath both."""

import time
import timeit
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from llguidance import LLMatcher

from agent.backends.families import Family, fit
from agent.backends.local.smol.onnx.graph import CONTRIB, Graph
from agent.backends.local.torch_engine import load_model, plain_inputs
from agent.backends.local.writer import Vocabulary
from evals.bench.record import Exchange
from evals.bench.report import Rates, Replay
from tools.machine import usable_cores
from tools.page.pixels import fingerprint


def has_native_bfloat16() -> bool:
    checks = (getattr(torch.cpu, f"_is_{unit}_supported", bool) for unit in ("avx512_bf16", "amx_tile"))
    return any(check() for check in checks)


class PlainModel:
    def __init__(self, folder: str, family: Family, device: str, precision: str) -> None:
        self.model, self.processor = load_model(folder, device, getattr(torch, precision))
        self.family = family

    def inputs(self, exchange: Exchange) -> Any:
        images = [fit(image, self.family) for image in exchange.images]
        inputs = plain_inputs(self.model, self.processor, exchange.usage.prompt, images)
        if images and inputs["input_ids"].shape[1] < exchange.usage.prompt_tokens:  # we enlarged a crop
            prompt, side = exchange.usage.prompt, self.family.longest_side
            inputs = plain_inputs(self.model, self.processor, prompt, images, side)
        return inputs

    @torch.inference_mode()
    def replay(self, exchanges: Sequence[Exchange]) -> Replay:
        replay, began = Replay(), time.perf_counter()

        def note_first_token(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            replay.first_token_seconds = replay.first_token_seconds or time.perf_counter() - began
            return scores

        for exchange in exchanges:
            inputs, length = self.inputs(exchange), max(1, exchange.usage.output_tokens)
            output = self.model.generate(
                **inputs,
                do_sample=False,
                min_new_tokens=length,
                max_new_tokens=length,
                logits_processor=[note_first_token],
            )
            replay.prompt_tokens += inputs["input_ids"].shape[1]
            replay.output_tokens += output.shape[1] - inputs["input_ids"].shape[1]
        replay.seconds = time.perf_counter() - began
        return replay


class Floor:
    """The least time for the model's work, were every piece done once at the machine's best rates.

    Each distinct image and prompt prefix costs two operations a weight. The columns decode as one batch,
    which reads the weights once for each `choices_a_pass` free choices of the longest column. Arithmetic and
    reading can overlap, so the slower of the two counts. Attention is left out.
    """

    def __init__(self, plain: PlainModel, rates: Rates, choices_a_pass: int = 1) -> None:
        self._plain, self._rates, self._choices_a_pass = plain, rates, choices_a_pass
        model = plain.model
        self._text = _linear_weights(model.get_decoder())
        self._head = _linear_weights(model.get_output_embeddings())
        self._vision = _linear_weights(model.get_encoder(modality="image"))
        vision = model.config.vision_config
        self._values_per_patch = 3 * vision.patch_size**2 * getattr(vision, "temporal_patch_size", 1)
        size = model.config.get_text_config().vocab_size
        self._vocabulary = Vocabulary(plain.processor.tokenizer, size, [], plain.family.end_of_turn)
        self._images: set[str] = set()
        self._prefixes: set[int] = set()

    def forget(self) -> None:
        self._images.clear()
        self._prefixes.clear()

    def seconds(self, exchanges: Sequence[Exchange]) -> float:
        """Work that an earlier call counted is not counted again."""
        operations, choices = 0.0, Counter[str]()
        for exchange in exchanges:
            inputs, keys = self._plain.inputs(exchange), [fingerprint(image) for image in exchange.images]
            if new := set(keys) - self._images:
                patches = inputs["pixel_values"].numel() / self._values_per_patch
                operations += 2 * self._vision * patches * len(new) / len(keys)
                self._images |= new
            known, prefix = len(self._prefixes), hash(tuple(keys[:1]))
            for token in inputs["input_ids"][0].tolist():
                self._prefixes.add(prefix := hash((prefix, token)))
            operations += 2 * self._text * (len(self._prefixes) - known)
            choices[exchange.request.lane] += max(0, self._choices(exchange) - 1)  # prefill gives the first
        weight_bytes = (self._text + self._head) * getattr(torch, self._rates.precision).itemsize
        passes = max(choices.values(), default=0) / self._choices_a_pass
        reading = passes * weight_bytes / self._rates.gigabytes_per_second
        return max(operations / self._rates.gigaflops, reading) / 1e9

    def _choices(self, exchange: Exchange) -> int:
        if exchange.request.grammar is None:
            return exchange.usage.output_tokens
        tokenizer = self._vocabulary.for_grammars
        matcher = LLMatcher(tokenizer, LLMatcher.grammar_from_regex(exchange.request.grammar), log_level=0)
        free = 0
        for token in tokenizer.tokenize_str(exchange.reply):
            free += not matcher.compute_ff_tokens()
            matcher.consume_token(token)
        return free


def measure_rates(device: str, precision: str) -> Rates:
    sides = (512, 1024, 2048) if device == "cpu" else (8192,)  # which is fastest depends on the caches
    large = torch.ones(2**27, device=device)  # far more than any cache holds
    return Rates(
        precision=precision,
        gigaflops=max(2 * side**3 / _best_seconds(_product(side, device, precision)) for side in sides) / 1e9,
        gigabytes_per_second=large.nbytes / _best_seconds(lambda: large.sum().item()) / 1e9,
    )


def _product(side: int, device: str, precision: str) -> Callable[[], object]:
    """Of two squares. In int8 it runs in the kernel that the onnx backend uses."""
    if precision != "int8":
        square = torch.randn(side, side, device=device).to(getattr(torch, precision))
        return lambda: (square @ square)[0, 0].item()
    graph, rows = Graph(), np.ones((side, side), np.uint8)
    factors = graph.input("rows", np.uint8), rows.astype(np.int8), 1.0, 1.0, np.uint8(128)
    session = graph.session([graph.add("MatMulIntegerToFloat", *factors, domain=CONTRIB)], usable_cores())
    return lambda: session.run(None, {"rows": rows})


def _best_seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=8))


def _linear_weights(module: torch.nn.Module) -> int:
    return sum(layer.weight.numel() for layer in module.modules() if isinstance(layer, torch.nn.Linear))
