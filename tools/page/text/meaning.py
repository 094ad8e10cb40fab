"""Sentence embeddings, to match a question with labels that share no word with it."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tools.text import well_formed

if TYPE_CHECKING:
    import numpy as np

MODEL = "Xenova/all-MiniLM-L6-v2"
_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_DIMENSIONS = 384
_loading = threading.Lock()


def embed(texts: Sequence[str]) -> np.ndarray | None:
    """One unit vector a text, or None if the model cannot be had."""
    import numpy as np

    with _loading:
        if _model() is None:
            return None
    return np.array([_vector(text) for text in texts], dtype=np.float32).reshape(len(texts), _DIMENSIONS)


def similarities(text: str, others: Sequence[str]) -> list[float]:
    """How close each of `others` is to `text`, from 0 to 1: by meaning if possible, else by spelling."""
    vectors = embed([text, *others])
    if vectors is not None:
        return [min(max(float(cosine), 0.0), 1.0) for cosine in vectors[1:] @ vectors[0]]
    from rapidfuzz import fuzz, utils

    return [
        (fuzz.token_set_ratio(text, other, processor=utils.default_process) / 100) ** 2 for other in others
    ]


@lru_cache(maxsize=2048)
def _vector(text: str) -> np.ndarray:
    """Texts go one at a time: in a quantised model, a batch would make each vector depend on the others."""
    import numpy as np

    session, tokenizer = _model()
    ids = np.array([tokenizer.encode(well_formed(text)).ids], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    mean = session.run(None, inputs)[0][0].mean(axis=0)
    return mean / np.linalg.norm(mean)


@lru_cache(maxsize=1)
def _model() -> Any:
    from tokenizers import Tokenizer

    from tools.page.onnx import open_session

    try:
        weights, vocabulary = map(_fetch, _FILES)
        session, tokenizer = open_session(weights, threads=1), Tokenizer.from_file(str(vocabulary))
    except Exception:  # no network, a full disk or a damaged file: the libraries share no error type
        return None
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)
    return session, tokenizer


def _fetch(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(MODEL, name)
    return Path(cached if isinstance(cached, str) else hf_hub_download(MODEL, name, etag_timeout=5))
