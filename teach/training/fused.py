"""The arithmetic between the products, with its derivatives. Compiled, each is one pass over memory."""

from collections.abc import Callable
from typing import Any

import torch
import torch.fx.experimental._config
from torch import Tensor
from torch.nn import functional


class Fused:
    """A function that runs as it is written until `compile_all` is called."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.plain = self.run = function

    def __call__(self, *arguments: Any) -> Any:
        return self.run(*arguments)


@Fused
def rounded(x: Tensor, smoothing: Tensor) -> tuple[Tensor, Tensor]:
    """Each row as bytes around 128, and the size of its steps."""
    x = x.float() * smoothing
    steps = x.abs().amax(1, keepdim=True).clamp_min(1e-20) / 126
    return (x * steps.reciprocal() + 128.5).to(torch.uint8), steps


@Fused
def normed(x: Tensor, weight: Tensor, epsilon: Tensor) -> Tensor:
    return (x * (x.square().mean(1, keepdim=True) + epsilon).rsqrt() * weight).to(weight.dtype)


@Fused
def normed_back(gradient: Tensor, x: Tensor, weight: Tensor, epsilon: Tensor) -> Tensor:
    gradient = gradient.float() * weight
    scale = (x.square().mean(1, keepdim=True) + epsilon).rsqrt()
    return (gradient - x * ((gradient * x).mean(1, keepdim=True) * scale.square())) * scale


@Fused
def gated(both: Tensor) -> Tensor:
    """`both` is position, gate or value, channel."""
    return functional.silu(both[:, 0]) * both[:, 1]


@Fused
def gated_back(gradient: Tensor, both: Tensor) -> Tensor:
    gate, value = both.float().unbind(1)
    opening = gate.sigmoid()
    through = gradient * opening
    parts = through * value * (1 + gate * (1 - opening)), through * gate
    return torch.cat([part.to(both.dtype) for part in parts], 1)


@Fused
def rotated(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """`x` is position, head, half, channel. With `sin` negated, this is its own derivative."""
    first, second = x.float().unbind(2)
    halves = first * cos - second * sin, second * cos + first * sin
    return torch.cat([half.to(x.dtype) for half in halves], 2)


def compile_all(trial: Callable[[], object]) -> None:
    """Compile whatever the trial runs. Without a C++ compiler, everything stays as it is written."""
    functions = rounded, normed, normed_back, gated, gated_back, rotated
    torch.fx.experimental._config.use_duck_shape = False  # sizes that are equal by chance may differ later
    for function in functions:
        function.run = torch.compile(function.plain, dynamic=True, options={"compile_threads": 1})
    try:
        trial()
    except torch._dynamo.exc.TorchDynamoException:
        for function in functions:
            function.run = function.plain
