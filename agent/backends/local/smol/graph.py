"""Builds an ONNX graph whose large products run in int8.

A rotation spreads a few very large channels over all of them, so that eight bits are enough for each. It
keeps lengths, so it passes through RMS normalisation and can be folded into the weights on either side. The
model computes what it did before. The idea is QuaRot's (Ashkboos et al., 2024).
"""

import math
import os
from functools import cache
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from tools.page.onnx import session_options

CONTRIB = "com.microsoft"
# AVX2 first adds two products in 16 bits. Rotated weights are close to normal, so up to this they all but
# never saturate there. At 127 they do, which costs more than the finer steps gain.
_LARGEST_WEIGHT = 104
_LARGEST_NORMED = 4.5  # a rotated row is close to normal, so hardly any of its values is clipped here
_INLINE_BYTES = 1024
_BLOCK = 64  # channels that are rotated together while the model runs
# Enough to bridge two products. A thread that waits longer sleeps, as its partner may have lost its core.
_SPIN_MICROSECONDS = 100


class Graph:
    """A value is known by its name. Weights are outputs by inputs, as in a checkpoint."""

    def __init__(self) -> None:
        self._exact = os.environ.get("FOURLENS_EXACT") == "1"
        self._nodes: list[Any] = []
        self._inputs: list[Any] = []
        self._arrays: dict[str, np.ndarray] = {}

    def input(self, name: str, kind: type = np.float32) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._inputs.append(helper.make_tensor_value_info(name, element, None))
        return name

    def add(self, operator: str, *inputs: Any, outputs: list[str] | None = None, **attributes: Any) -> str:
        """An input that is no name becomes a constant. Returns the first output."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        outputs = outputs or [f"{operator}{len(self._nodes)}"]
        self._nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs[0]

    def constant(self, value: Any) -> str:
        name = f"constant{len(self._arrays)}"
        self._arrays[name] = np.asarray(value, np.float32 if isinstance(value, float) else None, order="C")
        return name

    def normed(self, stream: str, channels: int, epsilon: float) -> str:
        return self.add("RMSNormalization", stream, np.ones(channels, np.float32), epsilon=epsilon)

    def read(self, stream: str, weight: np.ndarray, epsilon: float, bias: np.ndarray | None = None) -> str:
        """A product with the rotated stream, normalised. The norm's own weight belongs in `weight`."""
        normed = self.normed(stream, weight.shape[1], epsilon)
        return self._product(normed, _LARGEST_NORMED, rotated(weight), bias)

    def write(self, stream: str, x: str, weight: np.ndarray, bias: np.ndarray | None = None) -> str:
        """Add a product to the rotated stream. Each row of `x` has its own scale, so none alters another."""
        block = _block_of(weight.shape[1])
        x = self.add("MatMul", self.add("Reshape", x, [-1, block]), _mixer(block))
        x = self.add("Reshape", x, [-1, weight.shape[1]])
        largest = self.add("Add", self.add("ReduceMax", self.add("Abs", x), [1]), 1e-12)
        y = self._product(self.add("Div", x, largest), 1.0, rotated(_in_blocks(weight).T).T)
        y = self.add("Mul", y, largest)
        return self.add("Add", stream, y if bias is None else self.add("Add", y, rotated(bias)))

    def _product(self, x: str, largest: float, weight: np.ndarray, bias: np.ndarray | None = None) -> str:
        if self._exact:
            y = self.add("MatMul", x, weight.T)
            return y if bias is None else self.add("Add", y, bias)
        steps = np.maximum(np.maximum(weight.max(1), -weight.min(1)), 1e-12) / _LARGEST_WEIGHT
        weight /= steps[:, None]
        rounded = np.rint(weight, out=weight).astype(np.int8)
        step, zero = self.constant(largest / 127), self.constant(np.uint8(128))
        x = self.add("QuantizeLinear", x, step, zero)
        rest = [] if bias is None else ["", bias]
        return self.add("MatMulIntegerToFloat", x, rounded.T, step, steps, zero, *rest, domain=CONTRIB)

    def session(self, outputs: list[str], threads: int) -> Any:
        """Large arrays are handed over as they are, since a serialised model would hold a second copy."""
        large = {name: array for name, array in self._arrays.items() if array.nbytes > _INLINE_BYTES}
        constants = [
            _elsewhere(name, array) if name in large else numpy_helper.from_array(array, name)
            for name, array in self._arrays.items()
        ]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        model = helper.make_model(
            helper.make_graph(self._nodes, "smolvlm", self._inputs, results, constants),
            opset_imports=[helper.make_opsetid("", 23), helper.make_opsetid(CONTRIB, 1)],
            ir_version=10,
        )
        options = session_options(threads)
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # built fused
        options.enable_mem_pattern = False  # it would plan anew for every length of input
        options.add_session_config_entry("session.force_spinning_stop", "1")  # between passes
        options.add_session_config_entry("session.intra_op.spin_duration_us", str(_SPIN_MICROSECONDS))
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in large.values()]
        options.add_external_initializers(list(large), values)
        return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def _elsewhere(name: str, array: np.ndarray) -> Any:
    kind = helper.np_dtype_to_tensor_dtype(array.dtype)
    tensor = TensorProto(name=name, data_type=kind, dims=array.shape, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="memory")
    return tensor


@cache
def _mixer(size: int) -> np.ndarray:
    """Hartley's matrix is orthogonal and flat at any size. Random signs keep it from meeting a pattern."""
    angles = 2 * np.pi * np.outer(np.arange(size), np.arange(size)) / size
    signs = np.random.RandomState(size).choice([-1, 1], (size, 1))
    return (signs * (np.cos(angles) + np.sin(angles)) / math.sqrt(size)).astype(np.float32)


def _block_of(channels: int) -> int:
    return math.gcd(channels, _BLOCK)


def _in_blocks(rows: np.ndarray) -> np.ndarray:
    """Each block of channels, rotated by itself. That is cheap enough to do while the model runs."""
    block = _block_of(rows.shape[-1])
    return (rows.reshape(-1, block) @ _mixer(block)).reshape(rows.shape)


def rotated(rows: np.ndarray) -> np.ndarray:
    """All channels: within each block, and then across the blocks."""
    block = _block_of(rows.shape[-1])
    blocks = rows.shape[-1] // block
    return (_mixer(blocks).T @ _in_blocks(rows).reshape(-1, blocks, block)).reshape(rows.shape)
