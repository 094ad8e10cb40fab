"""Writes a trained network in the form that the page reader runs."""

from pathlib import Path

import torch
from torch import nn


def export(network: nn.Module, channels: int, path: Path) -> None:
    """It takes one picture of any size."""
    example, sizes = torch.zeros(1, channels, 32, 64), {"pixels": {2: "height", 3: "width"}}
    torch.onnx.export(
        network.eval(), (example,), path, input_names=["pixels"], dynamic_axes=sizes, dynamo=False
    )
