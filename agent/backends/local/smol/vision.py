"""The image encoder, for one tile."""

import numpy as np

from agent.backends.local.smol.checkpoint import Checkpoint
from agent.backends.local.smol.graph import CONTRIB, Graph, rotated

_MODEL = "model.vision_model"


class Vision:
    def __init__(self, weights: Checkpoint, threads: int) -> None:
        config, graph = weights.config["vision_config"], Graph()
        epsilon, heads = config.get("layer_norm_eps", 1e-6), config.get("num_attention_heads", 16)
        patches = weights[f"{_MODEL}.embeddings.patch_embedding.weight"]
        positions = weights[f"{_MODEL}.embeddings.position_embedding.weight"]
        positions += weights[f"{_MODEL}.embeddings.patch_embedding.bias"]
        channels, self._patch, self._side = len(patches), patches.shape[-1], round(len(positions) ** 0.5)

        def read(x: str, norm: str, *linears: str) -> str:
            weight = weights.joined(*(f"{name}.weight" for name in linears))
            bias = weights.joined(*(f"{name}.bias" for name in linears)) + weight @ weights[f"{norm}.bias"]
            return graph.read(x, weight * weights[f"{norm}.weight"], epsilon, bias)

        def write(x: str, inner: str, linear: str) -> str:
            weight, bias = weights[f"{linear}.weight"], weights[f"{linear}.bias"]
            return graph.write(x, inner, _centred(weight.T).T, _centred(bias))

        x = graph.add("MatMul", graph.input("patches"), rotated(_centred(patches.reshape(channels, -1).T)))
        x = graph.add("Add", x, rotated(_centred(positions)))
        for layer in weights.layers(f"{_MODEL}.encoder.layers"):
            qkv = read(x, f"{layer}.layer_norm1", *(f"{layer}.self_attn.{part}_proj" for part in "qkv"))
            parts = [f"{layer}.{part}" for part in "qkv"]
            graph.add("Split", graph.add("Unsqueeze", qkv, [0]), outputs=parts, axis=2, num_outputs=3)
            attended = graph.add("MultiHeadAttention", *parts, num_heads=heads, domain=CONTRIB)
            x = write(x, attended, f"{layer}.self_attn.out_proj")
            inner = read(x, f"{layer}.layer_norm2", f"{layer}.mlp.fc1")
            x = write(x, graph.add("Gelu", inner, approximate="tanh"), f"{layer}.mlp.fc2")

        turn_back = rotated(np.diag(weights[f"{_MODEL}.post_layernorm.weight"])).T
        x = graph.add("MatMul", graph.normed(x, channels, epsilon), turn_back)
        x = graph.add("Add", x, weights[f"{_MODEL}.post_layernorm.bias"])
        square = weights.config.get("scale_factor", 2)  # the side of the patches that become one token
        x = graph.add("Reshape", x, [-1, square, self._side // square, square * channels])
        x = graph.add("Reshape", graph.add("Transpose", x, perm=[0, 2, 1, 3]), [-1, square**2 * channels])
        x = graph.add("MatMul", x, weights["model.connector.modality_projection.proj.weight"].T)
        self._session = graph.session([x], threads)

    def __call__(self, tile: np.ndarray) -> np.ndarray:
        """From channel, row, column to one embedding for each image token."""
        side, patch = self._side, self._patch
        grid = tile[:, : side * patch, : side * patch].reshape(3, side, patch, side, patch)
        return self._session.run(None, {"patches": grid.transpose(1, 3, 0, 2, 4).reshape(side**2, -1)})[0]


def _centred(rows: np.ndarray) -> np.ndarray:
    """If all that is added to the stream has a mean of zero, layer normalisation is RMS normalisation."""
    return rows - rows.mean(-1, keepdims=True)
