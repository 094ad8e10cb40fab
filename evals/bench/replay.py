"""Recorded requests made again: on a peer server, or through mlx-vlm's own loop."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import numpy as np

from agent.backends.families import Family, fit
from agent.backends.local.engine import Engine
from agent.backends.protocol import Backend, Usage
from evals.bench.record import Exchange
from evals.bench.report import Replay


def replay_on_server(server: Backend, exchanges: Sequence[Exchange], slots: int = 1) -> Replay:
    """Each column keeps its slot to its end, which lets the server's prompt cache serve the most."""
    replay, began = Replay(), time.perf_counter()

    def column(lane: str) -> list[Usage]:
        usages = []
        for exchange in (exchange for exchange in exchanges if exchange.request.lane == lane):
            length = max(1, exchange.usage.output_tokens)
            request = replace(exchange.request, max_tokens=length, grammar=None, stop_when=None)
            for item in server.generate(request, threading.Event()):
                replay.first_token_seconds = replay.first_token_seconds or time.perf_counter() - began
                if isinstance(item, Usage):
                    usages.append(item)
        return usages

    with ThreadPoolExecutor(slots) as pool:
        lanes = dict.fromkeys(exchange.request.lane for exchange in exchanges)
        for usage in chain.from_iterable(pool.map(column, lanes)):
            replay.prompt_tokens += usage.prompt_tokens
            replay.output_tokens += usage.output_tokens
    replay.seconds = time.perf_counter() - began
    return replay


def replay_plainly(engine: Engine, family: Family, exchanges: Sequence[Exchange]) -> Replay:
    replay, began, wanted = Replay(), time.perf_counter(), 0

    def begin(prompt_tokens: int) -> None:
        replay.prompt_tokens += prompt_tokens

    def choose(logits: np.ndarray) -> int | None:
        replay.first_token_seconds = replay.first_token_seconds or time.perf_counter() - began
        replay.output_tokens += 1
        logits[engine.end_tokens] = -np.inf
        return int(logits.argmax()) if replay.output_tokens < wanted else None

    for exchange in exchanges:
        wanted = replay.output_tokens + exchange.usage.output_tokens
        images = [fit(image, family) for image in exchange.images]
        engine.generate_plainly(exchange.usage.prompt, images, begin, choose)
    replay.seconds = time.perf_counter() - began
    return replay
