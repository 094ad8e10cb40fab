"""The language model with a LoRA adapter: a pack's losses and their gradient.

peft would train the same weights, but cannot share a page between conversations or use the packed kernels.
The weights that learn are one flat tensor, which the caller owns.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from teach.training.attention import Attention
from teach.training.fused import normed, normed_back
from teach.training.layer import Layer, Pass, Rows
from teach.training.linear import RANK, Factors, Linear, product
from teach.training.packing import Pack, padded
from tools.errors import InputError

FIRST_LAYER = 12  # the layers below it need no backward pass
SHORTLIST = 2048  # tokens of the vocabulary whose logits are worked out in full precision
WELL_KNOWN = 0.5  # nats; see `_chances`


class Student:
    def __init__(self, model: Any) -> None:
        text = model.model.text_model
        config, self.image_token = text.config, model.config.image_token_id
        self.embeddings, self.head = text.embed_tokens.weight.detach(), model.lm_head.weight.detach()
        self.rough_head, self.dtype = product(self.head), self.head.dtype
        self.norm = text.norm.weight.detach().clone(), torch.tensor([config.rms_norm_eps])
        self.heads = config.num_attention_heads, config.num_key_value_heads
        self.first_layer = min(FIRST_LAYER, len(text.layers) - 1)
        self.layers = [Layer(layer, config, at >= self.first_layer) for at, layer in enumerate(text.layers)]
        self.learners = {
            linear: at for at, layer in enumerate(self.layers) for linear in layer.linears
            if at >= self.first_layer
        }  # fmt: skip
        rotation = text.rotary_emb(torch.zeros(1), torch.arange(config.max_position_embeddings)[None])
        self.cos, self.sin = (part[0, :, None, : config.head_dim // 2].contiguous() for part in rotation)

    def first_weights(self, tensors: dict[str, Any] | None = None) -> Tensor:
        """Those of an earlier adapter, or else an update that changes nothing yet."""
        weights = torch.zeros(sum(linear.size for linear in self.learners))
        own = self.named(weights)
        if tensors and {n: w.shape for n, w in own.items()} != {n: t.shape for n, t in tensors.items()}:
            raise InputError("Teaching can go on only from an adapter that `fourlens teach` made.")
        for name, weight in own.items():
            if tensors:
                weight.copy_(torch.as_tensor(tensors[name]))
            elif "lora_A" in name:
                torch.nn.init.kaiming_uniform_(weight, a=5**0.5)
        return weights

    def named(self, weights: Tensor) -> dict[str, Tensor]:
        """Views of the flat tensor, under peft's names."""
        views: dict[str, Tensor] = {}
        for linear, share in self._shares(weights).items():
            downs, ups = linear.views(share)
            for name, down, up in zip(
                linear.names, downs.split(RANK), ups.split(linear.outputs), strict=True
            ):
                path = f"base_model.model.model.text_model.layers.{self.learners[linear]}.{name}"
                views |= {f"{path}.lora_A.weight": down, f"{path}.lora_B.weight": up}
        return views

    def factors(self, weights: Tensor) -> dict[Linear, Factors]:
        """A copy of the weights as a pass uses them, which later steps leave alone."""
        shares = self._shares(weights.to(self.dtype, copy=True))
        return {linear: linear.joined(share) for linear, share in shares.items()}

    def learn(
        self,
        pack: Pack,
        features: Tensor | None,
        factors: dict[Linear, Factors],
        pulls: Sequence[float],
        thorough: bool = False,
    ) -> tuple[list[float], Tensor]:
        """Each conversation's loss, and the gradient of their sum, weighted by `pulls`."""
        gradient = torch.zeros(sum(linear.size for linear in self.learners))
        rotation = self.cos[pack.positions], self.sin[pack.positions]
        now = Pass(Attention(pack.sees, *self.heads, self.dtype), *rotation, factors, self._shares(gradient))
        x, tape = self.embeddings[pack.tokens].float(), []
        if features is not None:
            x[(pack.tokens == self.image_token).nonzero()[: len(features), 0]] = features.float()
        for at, layer in enumerate(self.layers):
            x, kept = layer.forward(x, now)
            tape += [(layer, kept)] if at >= self.first_layer else []

        losses, above = self._losses(x[padded(pack.places)], pack.wanted)
        scales = torch.tensor(pulls)[pack.owners] * (1 if thorough else _chances(losses, pack.owners))
        if scales.any():
            rows = Rows(pack.sees[pack.places[scales > 0]].any(0))
            above = rows.gradient_of(torch.zeros_like(x).index_add_(0, pack.places, above * scales[:, None]))
            while tape:
                layer, kept = tape.pop()
                above = layer.backward(above, kept, now, rows, is_lowest=not tape)
        return torch.zeros(len(pulls)).index_add_(0, pack.owners, losses).tolist(), gradient

    def _losses(self, x: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
        """Each row's loss and its gradient. A rough pass finds the few tokens that have any probability."""
        hidden, count = normed(x, *self.norm), len(wanted)
        rough = self.rough_head(hidden)[:count]
        nearness = rough.sub_(rough.amax(1, keepdim=True)).amax(0).float().index_fill_(0, wanted, 1)
        shortlist = nearness.topk(min(max(SHORTLIST, len(wanted.unique())), len(nearness)))[1].sort()[0]
        head, right = self.head[shortlist].float(), torch.searchsorted(shortlist, wanted.contiguous())
        logs = (hidden[:count].float() @ head.T).log_softmax(1)
        losses, errors = -logs[range(count), right], logs.clamp_min(-40).exp()  # denormal numbers are slow
        errors[range(count), right] -= 1
        return losses, normed_back(padded(errors @ head).to(self.dtype), x, *self.norm)[:count]

    def _shares(self, flat: Tensor) -> dict[Linear, Tensor]:
        return dict(zip(self.learners, flat.split([linear.size for linear in self.learners]), strict=True))


def _chances(losses: Tensor, owners: Tensor) -> Tensor:
    """Spare the backward pass the end of a conversation, or all of it, where little is left to learn.

    An ending whose loss is a tenth of WELL_KNOWN is kept one time in ten, and then counts tenfold.
    So the gradient is right on average.
    """
    scales = []
    for own in losses.split(owners.bincount().tolist()):
        chance = (own.flip(0).cumsum(0).flip(0) / WELL_KNOWN).clamp(1e-6, 1)
        scales.append((chance > torch.rand(())) / chance)
    return torch.cat(scales)
