"""The matrix products, each by the route that measured fastest on a CPU."""

import os
import platform
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

ONEDNN = platform.machine() in ("x86_64", "AMD64") and torch.backends.mkldnn.is_available()
EXACT = os.environ.get("FOURLENS_EXACT") == "1"  # float32 throughout, to measure what rounding costs
MANY_QUERIES = 64


def fastest_dtype() -> torch.dtype:
    native = ONEDNN and (torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())
    return torch.bfloat16 if native and not EXACT else torch.float32


class Dense:
    """Linear layers of one input as one product, with the weights laid out ahead of time."""

    def __init__(self, *linears: Any, gelu: bool = False) -> None:
        weight = torch.cat([linear.weight for linear in linears])
        self.bias = None if linears[0].bias is None else torch.cat([linear.bias for linear in linears])
        self.dtype, self.gelu = weight.dtype, gelu
        self.weight = torch.ops.mkldnn._reorder_linear_weight(weight, 256) if ONEDNN else weight

    def __call__(self, x: Tensor) -> Tensor:
        x = x.to(self.dtype)
        if ONEDNN:
            activation, variant = ("gelu", "tanh") if self.gelu else ("none", "")
            return torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, activation, [], variant)
        y = functional.linear(x, self.weight, self.bias)
        return functional.gelu(y, approximate="tanh") if self.gelu else y


def attention(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None = None) -> Tensor:
    """Each input is head, position, channel."""
    if queries.dtype != torch.bfloat16 or queries.shape[1] < MANY_QUERIES:
        return functional.scaled_dot_product_attention(queries[None], keys[None], values[None], mask)[0]
    # torch's fused kernel widens to float32. A head at a time stays in bfloat16, and in the CPU's cache.
    mixed = []
    for query, key, value in zip(queries * queries.shape[-1] ** -0.5, keys, values, strict=True):
        scores = query @ key.T
        mixed.append((scores if mask is None else scores.add_(mask)).softmax(-1) @ value)
    return torch.stack(mixed)
