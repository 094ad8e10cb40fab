"""One layer of the language model, forwards and backwards.

The backward pass is written out, which lets it leave out the rows that have no gradient.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from teach.training.attention import Attention
from teach.training.fused import gated, gated_back, normed, normed_back, rotated
from teach.training.linear import Factors, Linear
from teach.training.packing import padded

Kept = dict[str, list[Tensor]]  # what a layer's forward pass leaves for its backward pass


@dataclass
class Pass:
    """What all layers share while one pack goes through them."""

    attention: Attention
    cos: Tensor
    sin: Tensor
    factors: dict[Linear, Factors]
    gradients: dict[Linear, Tensor]


class Rows:
    """Some of a pack's rows, padded to a size that the kernels know."""

    def __init__(self, chosen: Tensor) -> None:
        self.count, self.among = int(chosen.sum()), len(chosen)
        self.index = padded(chosen.nonzero()[:, 0])

    def of(self, x: Tensor) -> Tensor:
        return x.index_select(0, self.index)

    def gradient_of(self, x: Tensor) -> Tensor:
        taken = self.of(x)
        taken[self.count :] = 0
        return taken

    def spread(self, x: Tensor) -> Tensor:
        return x.new_zeros(self.among, x.shape[1]).index_copy_(0, self.index[: self.count], x[: self.count])


class Layer:
    def __init__(self, layer: Any, config: Any, learns: bool) -> None:
        self.heads = [config.num_attention_heads, config.num_key_value_heads]
        self.channels, epsilon = config.head_dim, torch.tensor([config.rms_norm_eps])
        self.first_norm = layer.input_layernorm.weight.detach().clone(), epsilon
        self.second_norm = layer.post_attention_layernorm.weight.detach().clone(), epsilon
        self.qkv = Linear(layer, "self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj", learns=learns)
        self.out = Linear(layer, "self_attn.o_proj", learns=learns)
        self.up = Linear(layer, "mlp.gate_proj", "mlp.up_proj", learns=learns)
        self.down = Linear(layer, "mlp.down_proj", learns=learns)
        self.linears = self.qkv, self.out, self.up, self.down

    def forward(self, x: Tensor, now: Pass) -> tuple[Tensor, Kept]:
        kept: Kept = {}
        qkv, kept["qkv"] = self.qkv.forward(normed(x, *self.first_norm), now.factors.get(self.qkv))
        turning, values = qkv.view(len(x), -1, self.channels).tensor_split([sum(self.heads)], 1)
        queries, keys = rotated(turning.unflatten(2, (2, -1)), now.cos, now.sin).split(self.heads, 1)
        mixed, kept["attention"] = now.attention.forward(queries, keys, values)
        change, kept["out"] = self.out.forward(mixed, now.factors.get(self.out))
        middle = change.float().add_(x)
        both, kept["up"] = self.up.forward(normed(middle, *self.second_norm), now.factors.get(self.up))
        both = both.view(len(x), 2, -1)
        change, kept["down"] = self.down.forward(gated(both), now.factors.get(self.down))
        return change.float().add_(middle), kept | {"own": [x, middle, both]}

    def backward(self, above: Tensor, kept: Kept, now: Pass, rows: Rows, is_lowest: bool) -> Tensor:
        """`above`, and the gradient that is returned, hold only `rows`."""

        def needs(linear: Linear, name: str) -> tuple[list[Tensor], Factors, Tensor]:
            return [*map(rows.of, kept[name])], now.factors[linear], now.gradients[linear]

        x, middle, both = map(rows.of, kept["own"])
        gradient = self.down.backward(above.to(both.dtype), *needs(self.down, "down"))
        gradient = self.up.backward(gated_back(gradient, both), *needs(self.up, "up"))
        above = normed_back(gradient, middle, *self.second_norm).add_(above)
        gradient = self.out.backward(above.to(both.dtype), *needs(self.out, "out"))
        queries, keys, values = now.attention.backward(rows.spread(gradient), kept["attention"])
        turning = rotated(torch.cat([queries, keys], 1).unflatten(2, (2, -1)), now.cos, -now.sin)
        gradient = rows.gradient_of(torch.cat([turning, values], 1).flatten(1))
        if is_lowest:
            return self.qkv.add_gradient(gradient, *needs(self.qkv, "qkv"))
        gradient = self.qkv.backward(gradient, *needs(self.qkv, "qkv"))
        return normed_back(gradient, x, *self.first_norm).add_(above)
