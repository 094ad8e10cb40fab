"""The trainer's image encoder against transformers' own, on a tiny random model."""

import pytest
import torch
from transformers import Idefics3Config, Idefics3ForConditionalGeneration

from teach.training.kernels import attention
from teach.training.vision import Vision


@pytest.fixture(scope="module")
def model():
    torch.manual_seed(0)
    size = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = Idefics3Config(
        vision_config={**size, "image_size": 64, "patch_size": 8},
        text_config={
            **size,
            "model_type": "llama",
            "num_key_value_heads": 2,
            "vocab_size": 200,
            "initializer_range": 0.1,
        },
        image_token_id=199,
        pad_token_id=198,
    )
    return Idefics3ForConditionalGeneration(config).eval().requires_grad_(False)


def test_the_image_encoder_matches_transformers(model):
    tile = torch.randn(3, 64, 64)
    expected = model.model.connector(model.model.vision_model(pixel_values=tile[None]).last_hidden_state)[0]
    torch.testing.assert_close(
        Vision(model.model.vision_model, model.model.connector)(tile), expected, atol=1e-4, rtol=0
    )


def test_attention_in_bfloat16_matches_float32():
    queries, keys, values = torch.randn(3, 2, 80, 16)
    mask = torch.full((80, 80), -torch.inf).triu(1)
    narrow = attention(queries.bfloat16(), keys.bfloat16(), values.bfloat16(), mask.bfloat16())
    torch.testing.assert_close(narrow.float(), attention(queries, keys, values, mask), atol=0.05, rtol=0)
