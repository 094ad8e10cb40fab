"""Makes the digit reader's weights: `python -m synth.networks.digits mnist_5k.csv.gz`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy, ctc_loss
from tqdm import trange

from synth.networks.export import export
from synth.networks.strips import ink_of, some_text, spoilt
from synth.pen import mnist_digits
from tools.page.ocr.digits import ALPHABET, HAND, HEIGHT, NETWORK, PRINT, SEGMENTS, prepared

_VALUES, _STEPS, _BATCH = 20_000, 7_000, 24
# Each layer's channels, window, stride and padding; the last three are down and across.
_LAYERS = (
    (16, (5, 5), (2, 2), (2, 2)),
    (32, (3, 3), (1, 1), (1, 1)),
    (48, (3, 3), (2, 2), (1, 1)),
    (64, (3, 3), (2, 1), (1, 1)),
    (128, (4, 3), (1, 1), (0, 1)),
    (96, (1, 3), (1, 1), (0, 1)),
)
Sample = tuple[np.ndarray, str, int]


def batches(mnist: Path, rng: Random) -> Iterator[list[Sample]]:
    """Each value is drawn once and spoilt afresh every time. A batch holds strips of like width."""
    digits, values = mnist_digits(mnist, "train"), []
    for _ in range(_VALUES):
        style, glyphs = rng.choices(
            ((HAND, digits), (HAND, None), (SEGMENTS, None), (PRINT, None)), (9, 3, 4, 4)
        )[0]
        text = some_text(rng, style)
        ink = ink_of(text, style, rng, glyphs)
        values.append((cv2.resize(ink, None, fx=0.75, fy=0.75, interpolation=cv2.INTER_AREA), text, style))
    while True:
        picked = rng.sample(values, 12 * _BATCH)
        chosen = [(prepared(spoilt(ink, rng, HEIGHT)), text, style) for ink, text, style in picked]
        chosen.sort(key=lambda sample: sample[0].shape[1])
        yield from (chosen[start : start + _BATCH] for start in rng.sample(range(0, len(chosen), _BATCH), 12))


def network() -> nn.Sequential:
    layers, before = [], 1
    for channels, window, stride, padding in _LAYERS:
        convolution = nn.Conv2d(before, channels, window, stride, padding, bias=False)
        layers.append(nn.Sequential(convolution, nn.BatchNorm2d(channels), nn.ReLU(inplace=True)))
        before = channels
    return nn.Sequential(*layers, nn.Conv2d(before, len(ALPHABET) + 3, 1)).to(
        memory_format=torch.channels_last
    )


def loss_on(batch: list[Sample], model: nn.Module) -> torch.Tensor:
    strips, texts, styles = zip(*batch, strict=True)
    width = -(-strips[-1].shape[1] // 8) * 8
    pixels = np.stack([np.pad(strip, ((0, 0), (0, width - strip.shape[1]))) for strip in strips])
    scores = model(torch.from_numpy(pixels)[:, None])[:, :, 0].permute(2, 0, 1)
    wanted = torch.tensor([ALPHABET.find(letter) % len(ALPHABET) for letter in "".join(texts)])
    chances, lengths = scores[..., : len(ALPHABET)].log_softmax(2), [len(text) for text in texts]
    reading = ctc_loss(chances, wanted, [len(scores)] * len(batch), lengths, zero_infinity=True)
    return reading + 0.3 * cross_entropy(scores[..., len(ALPHABET) :].mean(0), torch.tensor(styles))


class Chances(nn.Sequential):
    """The network as it is shipped: the fields of `Digits`, in place of raw scores."""

    def forward(self, strip: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        scores = super().forward(strip)[0, :, 0].T
        return scores[:, : len(ALPHABET)].softmax(1), scores[:, len(ALPHABET) :].mean(0).softmax(0)


def train(mnist: Path, out: Path = NETWORK, steps: int = _STEPS) -> None:
    torch.manual_seed(0)
    model = network()
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.15)
    for _, batch in zip(progress := trange(steps, mininterval=10), batches(mnist, Random(0)), strict=False):
        optimiser.zero_grad()
        (loss := loss_on(batch, model)).backward()
        optimiser.step()
        schedule.step()
        progress.set_postfix(loss=loss.item(), refresh=False)
    export(Chances(*model), 1, out)


if __name__ == "__main__":
    train(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else NETWORK)
