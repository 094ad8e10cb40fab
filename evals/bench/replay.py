"""Recorded requests made again, to the same length: on a peer server, or through a library's own loop."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from agent.backends.families import Family, fit
from agent.backends.local.engine import Engine
from agent.backends.protocol import Backend, Usage
from evals.bench.timing import Exchange, Kind, Timing


def on_a_server(server: Backend, slots: int, kind: Kind, exchanges: Sequence[Exchange]) -> Timing:
    """Each column keeps its slot to its end, which lets the server's prompt cache serve the most."""
    usages, began = list[Usage](), time.perf_counter()

    def column(lane: str) -> None:
        for request, _, usage in exchanges:
            if request.lane == lane:
                plain = replace(request, max_tokens=max(1, usage.output_tokens), grammar=None, stop_when=None)
                usages.extend(
                    one for one in server.generate(plain, threading.Event()) if isinstance(one, Usage)
                )

    with ThreadPoolExecutor(slots) as pool:
        list(pool.map(column, dict.fromkeys(exchange.request.lane for exchange in exchanges)))
    read, written = sum(one.prompt_tokens for one in usages), sum(one.output_tokens for one in usages)
    return Timing(kind=kind, seconds=time.perf_counter() - began, prompt_tokens=read, output_tokens=written)


def plainly(engine: Engine, family: Family, kind: Kind, exchanges: Sequence[Exchange]) -> Timing:
    """With nothing reused."""
    read, written, wanted, began = list[int](), 0, 0, time.perf_counter()

    def choose(logits: np.ndarray) -> int | None:
        nonlocal written
        written += 1
        logits[engine.end_tokens] = -np.inf
        return int(logits.argmax()) if written < wanted else None

    for exchange in exchanges:
        wanted = written + exchange.usage.output_tokens
        images = [fit(image, family) for image in exchange.images]
        engine.generate_plainly(exchange.usage.prompt, images, read.append, choose)
    seconds = time.perf_counter() - began
    return Timing(kind=kind, seconds=seconds, prompt_tokens=sum(read), output_tokens=written)
