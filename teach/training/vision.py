"""The image encoder's forward pass, for one tile."""

from copy import deepcopy
from typing import Any

from torch import Tensor

from teach.training.kernels import Dense, attention


class Block:
    def __init__(self, layer: Any) -> None:
        source = layer.self_attn
        self.heads = source.num_heads
        self.attention_norm, self.mlp_norm = deepcopy(layer.layer_norm1), deepcopy(layer.layer_norm2)
        self.qkv, self.out = Dense(source.q_proj, source.k_proj, source.v_proj), Dense(source.out_proj)
        self.up, self.down = Dense(layer.mlp.fc1, gelu=True), Dense(layer.mlp.fc2)

    def __call__(self, x: Tensor) -> Tensor:
        qkv = self.qkv(self.attention_norm(x)).view(len(x), 3, self.heads, -1).permute(1, 2, 0, 3)
        x = x + self.out(attention(*qkv.contiguous()).transpose(0, 1).reshape(x.shape))
        return x.add_(self.down(self.up(self.mlp_norm(x))))


class Vision:
    """It copies what it keeps, so that the checkpoint's mapped file can leave memory."""

    def __init__(self, model: Any, connector: Any) -> None:
        self.patches = deepcopy(model.embeddings.patch_embedding)
        self.positions = model.embeddings.position_embedding.weight.clone()
        self.blocks = [Block(layer) for layer in model.encoder.layers]
        self.norm, self.connector = deepcopy(model.post_layernorm), deepcopy(connector)

    def __call__(self, tile: Tensor) -> Tensor:
        """The processor stretches every tile to the full square, so no patch is padding."""
        x = self.patches(tile.to(self.positions.dtype)).flatten(1).T.contiguous() + self.positions
        for block in self.blocks:
            x = block(x)
        return self.connector(self.norm(x)[None])[0]
