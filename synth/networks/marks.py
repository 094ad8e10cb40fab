"""`python -m synth.networks.marks [STEPS]` trains the mark finder anew, and replaces its weights."""

import sys
from random import Random

import numpy as np
import torch
from torch import nn
from tqdm import trange

from synth.networks.export import export
from synth.networks.scraps import SIDE, Scrap
from tools.page.plots.finder import NETWORK, SHAPES, STRIDE, ink_of

_BATCH = 6
_LAYERS = ((12, 1, 1), (24, 2, 1), (24, 1, 1), (24, 1, 2), (24, 1, 4), (24, 1, 1))  # width, stride, dilation
_SPREAD = 2.0  # pixels around a mark that count as near it


def network() -> nn.Sequential:
    layers, before = nn.Sequential(), 3
    for width, stride, dilation in _LAYERS:
        convolution = nn.Conv2d(before, width, 3, stride, dilation, dilation)
        layers.append(nn.Sequential(convolution, nn.BatchNorm2d(width), nn.ReLU()))
        before = width
    head = nn.Conv2d(before, len(SHAPES), 1)
    nn.init.constant_(head.bias, -5)
    return layers.append(head)


def example(rng: Random) -> tuple[np.ndarray, np.ndarray]:
    scrap, middles = Scrap(rng), np.arange(0, SIDE, STRIDE) + 0.5
    wanted = np.zeros((len(middles), len(middles), len(SHAPES)), np.float32)
    for mark in scrap.marks:
        down, across = (np.exp(-((middles - at) ** 2) / (2 * _SPREAD**2)) for at in (mark.y, mark.x))
        wanted[..., SHAPES.index(mark.shape)] += np.outer(down, across)
    return ink_of(scrap.picture()), wanted.clip(0, 1)


def save(layers: nn.Sequential) -> None:
    export(nn.Sequential(layers, nn.Sigmoid()), 3, NETWORK)
    layers.train()


def main(steps: int = 4000) -> None:
    torch.manual_seed(0)
    rng, layers = Random(0), network().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(layers.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.015, total_steps=steps, pct_start=0.1)
    for step in (progress := trange(steps, mininterval=10)):
        batch = zip(*(example(rng) for _ in range(_BATCH)), strict=True)
        seen, wanted = (torch.from_numpy(np.stack(arrays)).permute(0, 3, 1, 2) for arrays in batch)
        loss = 100 * nn.functional.binary_cross_entropy_with_logits(layers(seen), wanted, 1 + wanted)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        progress.set_postfix(loss=loss.item(), refresh=False)
        if step % 250 == 0:
            save(layers)
    save(layers)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
