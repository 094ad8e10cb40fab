"""A frozen linear layer with a low-rank update. Its two large products are most of what teaching costs."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from teach.training.fused import rounded
from teach.training.kernels import EXACT, ONEDNN, Dense

RANK = 16
# Without VNNI, two products are first added in 16 bits, which full-sized weights would overflow.
_LARGEST_WEIGHT = 127 if ONEDNN and torch.cpu._is_vnni_supported() else 63
Product = Callable[[Tensor], Tensor]
Factors = tuple[Tensor, Tensor]  # down and up: peft's A and B


class Rounded:
    """A product in int8, at twice the speed of floating point.

    The first input shows which channels run large. Part of their size moves into the weights, as in
    SmoothQuant (Xiao et al., 2023), or they would leave no precision for the rest.
    """

    def __init__(self, weight: Tensor) -> None:
        self.weight, self.dtype, self.packed = weight, weight.dtype, False

    def __call__(self, x: Tensor) -> Tensor:
        if not self.packed:
            self._pack(x)
        x, steps = rounded(x, self.smoothing)
        weights = (self.weight, self.scales, self.zeros)
        y = torch.ops.onednn.qlinear_pointwise(
            x, 1.0, 128, *weights, None, 1.0, 0, self.dtype, "none", [], ""
        )
        return y.mul_(steps.to(y.dtype))

    def _pack(self, x: Tensor) -> None:
        weight, sizes = self.weight.float(), x.float().abs()
        usual = (sizes / sizes.amax(1, keepdim=True).clamp_min(1e-20)).square().mean(0).sqrt()
        self.smoothing = (weight.abs().amax(0).clamp_min(1e-4) / usual.clamp_min(1e-4)).sqrt()
        weight = weight / self.smoothing
        self.scales = weight.abs().amax(1).clamp_min(1e-8) / _LARGEST_WEIGHT
        self.zeros = torch.zeros(len(weight), dtype=torch.int64)
        whole = (weight / self.scales[:, None]).round().to(torch.int8).contiguous()
        self.weight, self.packed = torch.ops.onednn.qlinear_prepack(whole, [256, weight.shape[1]]), True


def product(weight: Tensor) -> Product:
    if ONEDNN and torch.cpu._is_avx2_supported() and not EXACT:
        return Rounded(weight)
    return Dense(SimpleNamespace(weight=weight.contiguous(), bias=None))


class Linear:
    """Linear layers of one input as one product. Each has an update of its own, if it learns."""

    def __init__(self, layer: Any, *names: str, learns: bool) -> None:
        weights = [layer.get_submodule(name).weight.detach() for name in names]
        weight = torch.cat(weights)
        self.names, self.inputs, self.outputs = names, weight.shape[1], [len(part) for part in weights]
        self.ahead = product(weight)
        if learns:
            self.back = product(weight.T)

    @property
    def size(self) -> int:
        """How many numbers it learns."""
        return RANK * (len(self.names) * self.inputs + sum(self.outputs))

    def views(self, numbers: Tensor) -> Factors:
        """Its share of the flat weights or gradient, with the layers' factors one below another."""
        down, up = numbers.tensor_split([RANK * len(self.names) * self.inputs])
        return down.view(-1, self.inputs), up.view(-1, RANK)

    def joined(self, numbers: Tensor) -> Factors:
        """The layers' updates as one of a higher rank."""
        down, up = self.views(numbers)
        return down, torch.block_diag(*up.split(self.outputs))

    def forward(self, x: Tensor, factors: Factors | None) -> tuple[Tensor, list[Tensor]]:
        """The output, and what `add_gradient` will need."""
        y = self.ahead(x)
        if factors is None:
            return y, []
        low = x @ factors[0].T
        return y.addmm_(low, factors[1].T), [x, low]

    def add_gradient(self, above: Tensor, kept: list[Tensor], factors: Factors, total: Tensor) -> Tensor:
        """Add to this layer's share of the gradient. Returns the gradient between the two factors."""
        (x, low), (down, up) = kept, self.views(total)
        between = above @ factors[1]
        down += between.T @ x
        blocks = zip(up.split(self.outputs), (above.T @ low).split(self.outputs), strict=True)
        for place, (part, block) in enumerate(blocks):
            part += block[:, place * RANK : (place + 1) * RANK]
        return between

    def backward(self, above: Tensor, kept: list[Tensor], factors: Factors, total: Tensor) -> Tensor:
        return self.back(above).addmm_(self.add_gradient(above, kept, factors, total), factors[0])
