"""Sentences as embeddings that lie close when they mean the same, in any language, and their packed form."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seehear.runtimes import import_runtime
from seehear.search.ranking.tokens import SentenceTokenizer

Embeddings = NDArray[np.float32]

_BATCH = 16
# The tokens of a word that the model knows are longer than this.
_LETTERS_PER_TOKEN = 2.2
# So many rows, turned into floats, stay in the processor's cache until they are multiplied.
_ROWS_AT_ONCE = 256


class Embedder:
    """A CTranslate2 encoder with mean pooling."""

    def __init__(self, folder: Path) -> None:
        # First, so that the memory which parsing needs is free again for the encoder.
        self._tokenizer = SentenceTokenizer(folder / "tokenizer.json")
        self._encoder = import_runtime("ctranslate2").Encoder(str(folder), compute_type="int8", intra_threads=0)

    def embed(self, texts: Sequence[str], on_done: Callable[[int], object] | None = None) -> Embeddings:
        """Return a unit embedding for each of at least one text."""
        tokens = self._tokenizer.encode(texts)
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
        return normalize(np.stack([pooled[index] for index in range(len(tokens))]))

    def is_noise(self, text: str) -> bool:
        """Tell whether a text is only strings of letters that the model must spell out bit by bit, such as `xyzzyqq`.

        The embedding of such a text lies close to that of any other noise.
        """
        words = re.findall(r"[A-Za-z]+", text) if text.isascii() else []
        # Two tokens frame every text.
        counts = {word: len(ids) - 2 for word, ids in zip(words, self._tokenizer.encode(words), strict=True)}
        return bool(words) and all(count > max(2, len(word) / _LETTERS_PER_TOKEN) for word, count in counts.items())


class EmbeddingTable:
    """Packed embeddings that are compared with a query as they are, in a quarter of the memory of floats."""

    def __init__(self, packed: bytes | bytearray, dimensions: int) -> None:
        self._rows = np.frombuffer(packed, dtype=np.int8).reshape(-1, dimensions)
        self._lengths = np.maximum(self._map_rows(lambda rows: np.sqrt(np.einsum("ij,ij->i", rows, rows))), 1)

    def compare(self, query: Embeddings) -> Embeddings:
        """Return each row's cosine to a unit embedding."""
        return np.asarray(self._map_rows(lambda rows: rows @ query) / self._lengths)

    def read(self, row: int) -> Embeddings:
        """Return one row as a unit embedding."""
        return np.asarray(self._rows[row] / self._lengths[row])

    def _map_rows(self, function: Callable[[Embeddings], Embeddings]) -> Embeddings:
        results = np.empty(len(self._rows), dtype=np.float32)
        for first in range(0, len(results), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            results[rows] = function(self._rows[rows].astype(np.float32))
        return results


def find_highest(scores: Embeddings, count: int) -> list[int]:
    """Return the places of the `count` highest scores, the highest first."""
    best = np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))
    return list(best[np.argsort(-scores[best], kind="stable")].tolist())


def normalize(embeddings: Embeddings) -> Embeddings:
    """Scale embeddings to unit length."""
    lengths = np.linalg.norm(embeddings, axis=-1, keepdims=True)
    return np.asarray(embeddings / np.maximum(lengths, np.float32(1e-9)))


def pack(embeddings: Embeddings) -> bytes:
    """Store embeddings in one byte a number. Only their direction is kept."""
    peaks = np.maximum(np.abs(embeddings).max(axis=-1, keepdims=True), 1e-9)
    return bytes(np.rint(embeddings / peaks * 127).astype(np.int8).tobytes())


def unpack(packed: bytes, dimensions: int) -> Embeddings:
    """Return the unit embeddings that `pack` stored."""
    return normalize(np.frombuffer(packed, dtype=np.int8).reshape(-1, dimensions).astype(np.float32))
