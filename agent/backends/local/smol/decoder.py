"""A Llama forward pass over several sequences at once, each with a cache of its own.

Decoding is bound by memory, so one pass over int8 weights serves every column. Long inputs are bound by
arithmetic, and use the unquantised weights.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from agent.backends.local.smol import cache as caching
from agent.backends.local.smol.kernels import Projection, attention
from agent.backends.local.smol.runtime import SHORT

GROWTH = caching.GROWTH


class Layer:
    def __init__(self, layer: Any) -> None:
        attention, mlp = layer.self_attn, layer.mlp
        self.attention_norm = layer.input_layernorm.weight.detach().float().clone()
        self.qkv = Projection(attention.q_proj, attention.k_proj, attention.v_proj)
        self.out = Projection(attention.o_proj)
        self.mlp_norm = layer.post_attention_layernorm.weight.detach().float().clone()
        self.gate_up = Projection(mlp.gate_proj, mlp.up_proj)
        self.down = Projection(mlp.down_proj)


class Cache(caching.Cache):
    def _blank(self, shape: tuple[int, ...]) -> Tensor:
        return self.store.new_empty(shape)


class Decoder:
    def __init__(self, text_model: Any, head: Any) -> None:
        config = text_model.config
        self.heads, self.kv_heads = config.num_attention_heads, config.num_key_value_heads
        self.channels, self.epsilon = config.head_dim, config.rms_norm_eps
        self.context = config.max_position_embeddings
        self.embeddings = text_model.embed_tokens.weight.detach().clone()
        self.layers = [Layer(layer) for layer in text_model.layers]
        self.norm = text_model.norm.weight.detach().float().clone()
        self.head = Projection(head)
        cos, sin = text_model.rotary_emb(torch.zeros(1), torch.arange(self.context)[None])
        half = self.channels // 2
        self.cos = cos[0, :, None]
        self.sin = torch.cat([-sin[0, :, None, :half], sin[0, :, None, half:]], dim=-1)

    def empty_cache(self) -> Cache:
        return Cache(self.embeddings.new_empty(len(self.layers), 2 * self.kv_heads, 0, self.channels))

    def embed(self, tokens: list[int]) -> Tensor:
        return self.embeddings[tokens]

    def __call__(self, caches: list[Cache], inputs: list[Tensor]) -> Tensor:
        """Append each input to its cache. Returns the next-token logits, one row per sequence."""
        counts = [len(tokens) for tokens in inputs]
        short = max(counts) <= SHORT
        for cache, count in zip(caches, counts, strict=True):
            cache.reserve(count)
        positions = torch.cat([c.length + torch.arange(n) for c, n in zip(caches, counts, strict=True)])
        cos, sin = self.cos[positions], self.sin[positions]
        masks = [self._causal_mask(c.length, n) for c, n in zip(caches, counts, strict=True)]
        rotated = self.heads + self.kv_heads

        x = torch.cat(inputs).float()
        for index, layer in enumerate(self.layers):
            qkv = layer.qkv(self._normed(x, layer.attention_norm), short).view(len(x), -1, self.channels)
            qk = qkv[:, :rotated]
            qk.copy_(torch.addcmul(qk * cos, qk.roll(self.channels // 2, -1), sin))
            attended = [
                self._attend(part, cache.store[index], cache.length, mask)
                for part, cache, mask in zip(qkv.split(counts), caches, masks, strict=True)
            ]
            x += layer.out(torch.cat(attended), short)
            gate, up = layer.gate_up(self._normed(x, layer.mlp_norm), short).chunk(2, dim=-1)
            x += layer.down(functional.silu(gate).mul_(up), short)

        for cache, count in zip(caches, counts, strict=True):
            cache.length += count
        last = x[torch.tensor(counts).cumsum(0) - 1]
        return self.head(self._normed(last, self.norm), True).float()

    def _normed(self, x: Tensor, weight: Tensor) -> Tensor:
        return functional.rms_norm(x, weight.shape, weight, self.epsilon)

    def _causal_mask(self, past: int, count: int) -> Tensor | None:
        if count == 1:
            return None
        mask = torch.full((count, past + count), -torch.inf, dtype=self.embeddings.dtype).triu_(past + 1)
        return mask.repeat(self.heads // self.kv_heads, 1)

    def _attend(self, qkv: Tensor, store: Tensor, past: int, mask: Tensor | None) -> Tensor:
        count = len(qkv)
        by_head = qkv.transpose(0, 1)
        store[:, past : past + count] = by_head[self.heads :]
        keys, values = store[:, : past + count].chunk(2)
        # The query heads that share a key head go in as extra rows, so the cache is read once.
        queries = by_head[: self.heads].reshape(self.kv_heads, -1, self.channels)
        mixed = attention(queries, keys, values, mask)
        return mixed.reshape(self.heads, count, self.channels).transpose(0, 1).reshape(count, -1)
