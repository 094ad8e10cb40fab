"""Attention within a pack, a block of rows at a time. A block meets only the keys that it can see."""

from itertools import groupby

import torch
from torch import Tensor

from teach.training.packing import ROUND_TO

_BLOCK = 64  # rows; their scores then stay in the processor's cache


class Block:
    def __init__(self, sees: Tensor, start: int, group: int, dtype: torch.dtype) -> None:
        own = sees[start : start + _BLOCK]
        self.rows = slice(start, start + len(own))
        seen = own.any(0).view(-1, ROUND_TO).any(1)
        self.spans, at = [], 0
        for is_seen, run in groupby(seen.tolist()):
            at, before = at + ROUND_TO * len([*run]), at
            self.spans += [slice(before, at)] if is_seen else []
        hidden = ~own[:, seen.repeat_interleave(ROUND_TO)].repeat_interleave(group, 0)
        self.mask = torch.zeros(hidden.shape, dtype=dtype).masked_fill_(hidden, -torch.inf)

    def seen(self, x: Tensor) -> Tensor:
        return torch.cat([x[:, span] for span in self.spans], 1)


class Attention:
    """Inside, queries are laid out as key head, row, head of its group, channel."""

    def __init__(self, sees: Tensor, heads: int, key_heads: int, dtype: torch.dtype) -> None:
        self.key_heads = key_heads
        self.blocks = [Block(sees, at, heads // key_heads, dtype) for at in range(0, len(sees), _BLOCK)]

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Each input is row, head, channel. Also returns what `backward` will need."""
        queries = self._grouped(queries) * queries.shape[-1] ** -0.5
        pairs = torch.cat([keys.transpose(0, 1), values.transpose(0, 1)])
        mixed, kept = [], [queries, pairs]
        for block in self.blocks:
            keys, values = block.seen(pairs).chunk(2)
            kept.append((_of(block, queries) @ keys.mT).add_(block.mask).softmax(-1))
            mixed.append(_by_row(kept[-1] @ values, block))
        return torch.cat(mixed).flatten(1), kept

    def backward(self, above: Tensor, kept: list[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        """The gradients of the queries, keys and values."""
        queries, pairs, *shares = kept
        channels = queries.shape[-1]
        above = self._grouped(above.view(len(above), -1, channels)).contiguous()
        to_queries, to_pairs = [], torch.zeros(pairs.shape)
        for block, share in zip(self.blocks, shares, strict=True):
            asked, gradient = _of(block, queries), _of(block, above)
            if not gradient[0, :, 0].any() and not gradient.any():
                to_queries.append(_by_row(gradient, block))
                continue
            keys, values = block.seen(pairs).chunk(2)
            scores = torch._softmax_backward_data(gradient @ values.mT, share, -1, share.dtype)
            to_queries.append(_by_row(scores @ keys, block))
            both = torch.cat([scores.mT @ asked, share.mT @ gradient]).float()
            parts = both.split([span.stop - span.start for span in block.spans], 1)
            for span, part in zip(block.spans, parts, strict=True):
                to_pairs[:, span].add_(part)
        to_keys, to_values = to_pairs.to(pairs.dtype).transpose(0, 1).chunk(2, 1)
        return torch.cat(to_queries).view(len(to_keys), -1, channels).mul_(channels**-0.5), to_keys, to_values

    def _grouped(self, x: Tensor) -> Tensor:
        return x.unflatten(1, (self.key_heads, -1)).transpose(0, 1)


def _of(block: Block, grouped: Tensor) -> Tensor:
    return grouped[:, block.rows].flatten(1, 2).contiguous()


def _by_row(x: Tensor, block: Block) -> Tensor:
    return x.view(len(x), block.rows.stop - block.rows.start, -1).transpose(0, 1)
