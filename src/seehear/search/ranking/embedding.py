"""Sentences as vectors that lie close when they mean the same, in any language."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

_MAX_TOKENS = 128
_BATCH = 16


class Embedder:
    """A CTranslate2 encoder with mean pooling."""

    def __init__(self, folder: Path, threads: int = 0) -> None:
        import ctranslate2
        from tokenizers import Tokenizer, Truncation

        self._encoder = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=threads)
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()

    def embed(self, texts: Sequence[str], on_done: Callable[[int], object] | None = None) -> Vectors:
        """One unit vector for each of at least one text."""
        tokens = [list(self._tokenizer.encode(text).ids) for text in texts]
        # Texts of like length share a batch, so that little of it is padding.
        order = sorted(range(len(tokens)), key=lambda index: len(tokens[index]))
        pooled = {}
        for offset in range(0, len(order), _BATCH):
            batch = order[offset : offset + _BATCH]
            states = np.asarray(self._encoder.forward_batch([tokens[index] for index in batch]).last_hidden_state)
            for index, state in zip(batch, states, strict=True):
                pooled[index] = state[: len(tokens[index])].mean(axis=0)
            if on_done:
                on_done(len(pooled))
        return unit(np.stack([pooled[index] for index in range(len(tokens))]))


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-9))
    return scaled


def packed(vectors: Vectors) -> bytes:
    """One byte a number. Only a vector's direction is kept."""
    peaks = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    return bytes(np.rint(vectors / peaks * 127).astype(np.int8).tobytes())


def unpacked(data: bytes, dimensions: int) -> Vectors:
    return unit(np.frombuffer(data, dtype=np.int8).reshape(-1, dimensions).astype(np.float32))
