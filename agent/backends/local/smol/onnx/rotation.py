"""Spreads a few very large channels over all of them, so that eight bits are enough for each.

A rotation keeps lengths, so it passes through RMS normalisation and can be folded into the weights on either
side. The model computes what it did before. The idea is QuaRot's (Ashkboos et al., 2024).
"""

import math
from functools import cache

import numpy as np

BLOCK = 64


@cache
def mixer(size: int) -> np.ndarray:
    """Hartley's matrix is orthogonal and flat at any size. Random signs keep it from meeting a pattern."""
    angles = 2 * np.pi * np.outer(np.arange(size), np.arange(size)) / size
    signs = np.random.RandomState(size).choice([-1, 1], (size, 1))
    return (signs * (np.cos(angles) + np.sin(angles)) / math.sqrt(size)).astype(np.float32)


def block_of(channels: int) -> int:
    return math.gcd(channels, BLOCK)


def in_blocks(rows: np.ndarray) -> np.ndarray:
    """Each block of channels, rotated by itself. That is cheap enough to do while the model runs."""
    block = block_of(rows.shape[-1])
    return (rows.reshape(-1, block) @ mixer(block)).reshape(rows.shape)


def rotated(rows: np.ndarray) -> np.ndarray:
    """All channels: within each block, and then across the blocks."""
    block = block_of(rows.shape[-1])
    blocks = rows.shape[-1] // block
    return (mixer(blocks).T @ in_blocks(rows).reshape(-1, blocks, block)).reshape(rows.shape)
