"""Sentence embeddings, to match a question with labels that share no word with it."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from cachetools import cached
from rapidfuzz.fuzz import token_set_ratio
from rapidfuzz.utils import default_process

from tools.page.onnx import run, session
from tools.text import well_formed

MODEL = "Xenova/all-MiniLM-L6-v2"


def similarities(text: str, others: Sequence[str]) -> list[float]:
    """How close each of `others` is to `text`, from 0 to 1: by meaning if possible, else by spelling."""
    if _model():
        return [min(max(float(_vector(text) @ _vector(other)), 0.0), 1.0) for other in others]
    return [(token_set_ratio(text, other, processor=default_process) / 100) ** 2 for other in others]


@lru_cache(maxsize=2048)
def _vector(text: str) -> Any:
    """Texts go one at a time: in a quantised model, a batch would make each vector depend on the others."""
    import numpy as np

    weights, tokenizer = _model()
    ids = np.array([tokenizer.encode(well_formed(text)).ids], dtype=np.int64)
    mean = run(weights, ids, np.ones_like(ids), np.zeros_like(ids))[0][0].mean(axis=0)  # ids, mask, types
    return mean / np.linalg.norm(mean)


@cached({}, condition=threading.Condition())
def _model() -> Any:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tokenizers import Tokenizer

    def fetch(name: str) -> str:
        kept = try_to_load_from_cache(MODEL, name)
        return kept if isinstance(kept, str) else hf_hub_download(MODEL, name, etag_timeout=5)

    try:
        session(weights := Path(fetch("onnx/model_quantized.onnx")), 1)
        tokenizer = Tokenizer.from_file(fetch("tokenizer.json"))
    except Exception:  # no network, a full disk or a damaged file: the libraries share no error type
        return None
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)
    return weights, tokenizer
