"""A Llama forward pass over several sequences at once. They share each product; each attends by itself."""

from typing import Any

import numpy as np

from agent.backends.local.engine import State
from agent.backends.local.smol.checkpoint import Checkpoint
from agent.backends.local.smol.graph import CONTRIB, Graph, rotated

SEATS = 4  # sequences in one pass
GROWTH = 512  # tokens for which a cache has room beyond what it needs
_MODEL = "model.text_model"


class Decoder:
    def __init__(self, weights: Checkpoint, threads: int) -> None:
        config = weights.config["text_config"]
        self.context: int = config["max_position_embeddings"]
        self.embeddings = weights.stored(f"{_MODEL}.embed_tokens.weight")
        layers, heads = weights.layers(f"{_MODEL}.layers"), config.get("num_attention_heads", 32)
        channels = weights.shapes[f"{layers[0]}.self_attn.q_proj.weight"][0] // heads
        kv_heads = weights.shapes[f"{layers[0]}.self_attn.k_proj.weight"][0] // channels
        self._cache_shape = len(layers), 2 * kv_heads, 0, channels
        graph, epsilon = Graph(), config.get("rms_norm_eps", 1e-6)
        angles = _angles(config, channels)
        rotary = graph.constant(np.cos(angles)), graph.constant(np.sin(angles))
        seats, stores = range(SEATS), list[str]()
        rows = [graph.input(f"rows{seat}", np.int64) for seat in seats]
        ends = [[graph.input(f"{name}{seat}", np.int32) for name in ("last", "total")] for seat in seats]

        def read(x: str, norm: str, *linears: str) -> str:
            weight = weights.joined(*(f"{name}.weight" for name in linears))
            weight *= weights[f"{norm}.weight"]
            return graph.read(x, weight, epsilon)

        def attend(qkv: str, index: int, seat: int) -> str:
            past = [graph.input(f"{part}{index}.{seat}") for part in ("keys", "values")]
            stores.extend(f"new {name}" for name in past)
            return graph.add(
                "GroupQueryAttention",
                *(graph.add("Gather", qkv, rows[seat]), "", "", *past, *ends[seat], *rotary),
                outputs=[f"attended{index}.{seat}", *stores[-2:]],
                num_heads=heads,
                kv_num_heads=kv_heads,
                do_rotary=1,
                domain=CONTRIB,
            )

        x = graph.add("MatMul", graph.input("x"), rotated(np.eye(self.embeddings.shape[1], dtype=np.float32)))
        taken = graph.input("taken", np.int64)
        for index, layer in enumerate(layers):
            qkv = read(x, f"{layer}.input_layernorm", *(f"{layer}.self_attn.{part}_proj" for part in "qkv"))
            attended = graph.add("Concat", *(attend(qkv, index, seat) for seat in seats), axis=1)
            attended = graph.add("Gather", attended, taken, axis=1)
            x = graph.write(x, attended, weights[f"{layer}.self_attn.o_proj.weight"])
            norm, halves = f"{layer}.post_attention_layernorm", [f"gate{index}", f"up{index}"]
            both = read(x, norm, f"{layer}.mlp.gate_proj", f"{layer}.mlp.up_proj")
            graph.add("Split", both, outputs=halves, axis=1, num_outputs=2)
            inner = graph.add("Mul", graph.add("QuickGelu", halves[0], alpha=1.0, domain=CONTRIB), halves[1])
            x = graph.write(x, inner, weights[f"{layer}.mlp.down_proj.weight"])
        head = "lm_head" if "lm_head.weight" in weights.shapes else f"{_MODEL}.embed_tokens"
        self._logits = read(graph.add("Gather", x, graph.input("wanted", np.int64)), f"{_MODEL}.norm", head)

        self._session = graph.session([self._logits, *stores], threads)
        self._binding = self._session.io_binding()
        self._binding.bind_output(self._logits)  # first, so that it is the first of the results
        self._seated: list[tuple[int, tuple[int, ...]] | None] = [None] * SEATS
        self._idle = State(with_room(self.new_state(), 1))  # an empty seat reads one token into this

    def new_state(self) -> State:
        """Its cache is one array: layer, keys then values by head, position, channel."""
        return State(np.empty(self._cache_shape, np.float32))

    def embed(self, tokens: list[int]) -> np.ndarray:
        return self.embeddings[tokens].astype(np.float32)

    def __call__(self, states: list[State], inputs: list[np.ndarray], wanted: list[int]) -> np.ndarray:
        """Append each input to its state. Returns the logits after the last `wanted` tokens of each."""
        groups = [slice(at, at + SEATS) for at in range(0, len(states), SEATS)]
        return np.concatenate([self._pass(states[group], inputs[group], wanted[group]) for group in groups])

    def _pass(self, states: list[State], inputs: list[np.ndarray], wanted: list[int]) -> np.ndarray:
        ends = np.cumsum([len(tokens) for tokens in inputs], dtype=np.int64)
        last = [np.arange(end - count, end) for end, count in zip(ends, wanted, strict=True)]
        feed = {"x": np.concatenate(inputs), "taken": np.arange(ends[-1]), "wanted": np.concatenate(last)}
        for seat in range(SEATS):
            if seat < len(states):
                state, rows = states[seat], np.arange(ends[seat] - len(inputs[seat]), ends[seat])
            else:
                state, rows = self._idle, np.arange(1)
            if state.length + len(rows) > state.cache.shape[2]:
                state.cache = with_room(state, len(rows) + GROWTH)
            self._seat(seat, state.cache)
            total = np.array([state.length + len(rows)], np.int32)
            feed |= {f"rows{seat}": rows[None], f"last{seat}": total - 1, f"total{seat}": total}
        for name, array in feed.items():
            self._binding.bind_cpu_input(name, array)
        self._binding.bind_output(self._logits)  # or it would keep the shape of the last pass
        self._session.run_with_iobinding(self._binding)
        for state, tokens in zip(states, inputs, strict=True):
            state.length += len(tokens)
        return self._binding.get_outputs()[0].numpy().copy()

    def _seat(self, seat: int, cache: np.ndarray) -> None:
        """Keys and values are input and output at one address, so that a pass only appends to them."""
        if self._seated[seat] == (place := (cache.ctypes.data, cache.shape)):
            return
        self._seated[seat] = place
        for index, layer in enumerate(cache):
            for part, heads in zip(("keys", "values"), np.split(layer, 2), strict=True):
                memory = "cpu", 0, np.float32, (1, *heads.shape), heads.ctypes.data
                self._binding.bind_input(f"{part}{index}.{seat}", *memory)
                self._binding.bind_output(f"new {part}{index}.{seat}", *memory)


def with_room(state: State, spare: int) -> np.ndarray:
    """A copy of its cache, with room for so many more tokens."""
    layers, heads, _, channels = state.cache.shape
    cache = np.empty((layers, heads, state.length + spare, channels), np.float32)
    cache[:, :, : state.length] = state.cache[:, :, : state.length]
    return cache


def _angles(config: dict[str, Any], channels: int) -> np.ndarray:
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    if rope.get("rope_type", rope.get("type", "default")) != "default":
        raise ValueError("its positions are scaled, which only --backend transformers can do")
    rates = rope.get("rope_theta", config.get("rope_theta", 10_000)) ** -(
        np.arange(0, channels, 2) / channels
    )
    return np.outer(np.arange(config["max_position_embeddings"]), rates).astype(np.float32)
