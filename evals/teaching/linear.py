"""A frozen linear layer with a low-rank update. Its two large products are most of what teaching costs."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn

from agent.backends.local.smol.kernels import EXACT, ONEDNN, Dense

RANK = 16
# Without VNNI, two products are first added in 16 bits, which full-sized weights would overflow.
_LARGEST_WEIGHT = 127 if ONEDNN and torch.cpu._is_vnni_supported() else 63
Product = Callable[[Tensor], Tensor]


class Rounded:
    """A product in int8, at twice the speed of floating point.

    The first input shows which channels run large. Part of their size moves into the weights, as in
    SmoothQuant (Xiao et al., 2023), or they would leave no precision for the rest.
    """

    def __init__(self, weight: Tensor) -> None:
        self.weight, self.packed = weight, False

    def __call__(self, x: Tensor) -> Tensor:
        if not self.packed:
            self._pack(x)
        x = x * self.smoothing
        steps = x.abs().amax(1, keepdim=True).clamp_min_(1e-20) / 126
        rounded = x.div_(steps).round_().to(torch.int8).view(torch.uint8).bitwise_xor_(128)
        weights = (self.weight, self.scales, self.zeros)
        y = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 128, *weights, None, 1.0, 0, x.dtype, "none", [], ""
        )
        return y.mul_(steps)

    def _pack(self, x: Tensor) -> None:
        weight, sizes = self.weight.float(), x.float().abs()
        usual = (sizes / sizes.amax(1, keepdim=True).clamp_min(1e-20)).square().mean(0).sqrt()
        self.smoothing = (weight.abs().amax(0).clamp_min(1e-4) / usual.clamp_min(1e-4)).sqrt().to(x.dtype)
        weight = weight / self.smoothing
        self.scales = weight.abs().amax(1).clamp_min(1e-8) / _LARGEST_WEIGHT
        self.zeros = torch.zeros(len(weight), dtype=torch.int64)
        rounded = (weight / self.scales[:, None]).round().to(torch.int8)
        self.weight, self.packed = torch.ops.onednn.qlinear_prepack(rounded, [256, weight.shape[1]]), True


def _product(weight: Tensor, exact: bool) -> Product:
    if ONEDNN and torch.cpu._is_avx2_supported() and not (exact or EXACT):
        return Rounded(weight)
    return Dense(SimpleNamespace(weight=weight, bias=None))


class _Frozen(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, ahead: Product, back: Product | None) -> Tensor:
        context.back = back
        return ahead(x)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.back(gradient.contiguous()), None, None


class Linear(nn.Module):
    """Linear layers of one input as one product. Each has an update of its own, if it learns."""

    def __init__(
        self, source: Any, *names: str, learns: bool, passes_back: bool, exact: bool = False
    ) -> None:
        super().__init__()
        linears = [source.get_submodule(name) for name in names]
        weight = torch.cat([linear.weight for linear in linears])
        self.ahead = _product(weight, exact)
        self.back = _product(weight.T.contiguous(), exact) if passes_back else None
        self.names, learners = (names, linears) if learns else ((), [])
        self.down = nn.ParameterList(
            nn.init.kaiming_uniform_(torch.empty(RANK, linear.in_features), a=5**0.5) for linear in learners
        )
        self.up = nn.ParameterList(torch.zeros(linear.out_features, RANK) for linear in learners)

    def forward(self, x: Tensor) -> Tensor:
        y = _Frozen.apply(x, self.ahead, self.back)
        if not self.names:
            return y
        down, up = torch.cat([*self.down]).to(x.dtype), torch.block_diag(*self.up).to(x.dtype)
        return y.addmm_(x @ down.T, up.T)
