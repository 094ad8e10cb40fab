"""The language model with a LoRA adapter, as a forward pass that is quick to differentiate on a CPU.

peft would train the same weights, but cannot share a prompt between lessons or use the packed kernels.
"""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from evals.teaching.linear import Linear
from tools.errors import InputError

FIRST_LAYER = 12  # the layers below it need no backward pass
KeysAndValues = list[Tensor]  # for each layer: keys then values by head, position, channel


class Layer(nn.Module):
    def __init__(self, layer: Any, config: Any, learns: bool) -> None:
        super().__init__()
        self.heads, self.kv_heads = config.num_attention_heads, config.num_key_value_heads
        self.channels, self.epsilon = config.head_dim, config.rms_norm_eps
        self.norms = [
            norm.weight.detach() for norm in (layer.input_layernorm, layer.post_attention_layernorm)
        ]
        kind = {"learns": learns, "passes_back": learns}
        self.qkv = Linear(layer, "self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj", **kind)
        self.out = Linear(layer, "self_attn.o_proj", **kind)
        self.gate = Linear(layer, "mlp.gate_proj", **kind)
        self.up = Linear(layer, "mlp.up_proj", **kind)
        self.down = Linear(layer, "mlp.down_proj", **kind)

    def forward(
        self, x: Tensor, rotation: tuple[Tensor, Tensor], mask: Tensor, past: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        count, (cos, sin) = len(x), rotation
        qkv = self.qkv(normed(x, self.norms[0], self.epsilon)).view(count, -1, self.channels).transpose(0, 1)
        qk, values = qkv.split([self.heads + self.kv_heads, self.kv_heads])
        rotated = torch.addcmul(qk * cos, qk.roll(self.channels // 2, -1), sin)
        queries, keys = rotated.split([self.heads, self.kv_heads])
        own = torch.cat([keys, values])
        keys, values = (own if past is None else torch.cat([past, own], 1)).chunk(2)
        queries = queries.reshape(self.kv_heads, -1, self.channels) * self.channels**-0.5
        mixed = torch.bmm(queries, keys.mT).add_(mask).softmax(-1) @ values
        x = x + self.out(mixed.view(self.heads, count, self.channels).transpose(0, 1).reshape(count, -1))
        hidden = normed(x, self.norms[1], self.epsilon)
        return x + self.down(functional.silu(self.gate(hidden)) * self.up(hidden)), own


class Student(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        model.requires_grad_(False)
        text = model.model.text_model
        config, self.image_token = text.config, model.config.image_token_id
        self.embeddings, self.norm = text.embed_tokens.weight.detach(), text.norm.weight.detach()
        self.epsilon = config.rms_norm_eps
        self.group = config.num_attention_heads // config.num_key_value_heads
        self.first_layer = min(FIRST_LAYER, len(text.layers) - 1)
        self.layers = nn.ModuleList(
            Layer(layer, config, index >= self.first_layer) for index, layer in enumerate(text.layers)
        )
        self.head = Linear(model, "lm_head", learns=False, passes_back=True, exact=True)
        cos, sin = text.rotary_emb(torch.zeros(1), torch.arange(config.max_position_embeddings)[None])
        half = config.head_dim // 2
        self.cos = cos[0].to(self.embeddings.dtype)
        self.sin = torch.cat([-sin[0, :, :half], sin[0, :, half:]], dim=-1).to(self.embeddings.dtype)

    def forward(
        self, x: Tensor, positions: Tensor, sees: Tensor, past: KeysAndValues | None = None
    ) -> tuple[Tensor, KeysAndValues]:
        """`sees` says which of the past and present tokens each present token attends to."""
        mask = torch.zeros(sees.shape, dtype=x.dtype).masked_fill_(~sees, -torch.inf).repeat(self.group, 1)
        rotation, kept = (self.cos[positions], self.sin[positions]), []
        x = x.float()
        for index, layer in enumerate(self.layers):
            x, own = layer(x, rotation, mask, past[index] if past else None)
            kept.append(own)
        return x, kept

    def logits(self, hidden: Tensor) -> Tensor:
        return self.head(normed(hidden, self.norm, self.epsilon)).float()

    def adapter(self) -> Iterator[tuple[str, Tensor]]:
        """The weights that learn, under peft's names."""
        for index, layer in enumerate(self.layers):
            for linear in layer.children():
                for name, down, up in zip(linear.names, linear.down, linear.up, strict=True):
                    path = f"base_model.model.model.text_model.layers.{index}.{name}"
                    yield from ((f"{path}.lora_A.weight", down), (f"{path}.lora_B.weight", up))

    def take(self, tensors: dict[str, Tensor]) -> None:
        """Go on from an earlier adapter."""
        own = dict(self.adapter())
        if {name: weight.shape for name, weight in own.items()} != {n: t.shape for n, t in tensors.items()}:
            raise InputError("Teaching can go on only from an adapter that `fourlens teach` made.")
        for name, weight in own.items():
            weight.data.copy_(torch.as_tensor(tensors[name]))


def normed(x: Tensor, weight: Tensor, epsilon: float) -> Tensor:
    return functional.rms_norm(x, weight.shape, None, epsilon).to(weight.dtype) * weight
