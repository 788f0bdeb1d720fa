"""Text as the sentence model's tokens."""

import json
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import from_json

_MAX_TOKENS = 128
_MAX_QUERY_CHARACTERS = 2000
_MAX_PIECE_CHARACTERS = 16
_WORD_START = "▁"


class SentenceTokenizer:
    """A tokenizer that need not be compiled whole for a query: 250,000 pieces take 0.8 s and 340 MB.

    A unigram model can choose only among the pieces that a text contains, so those alone give the same tokens.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._definition = from_json(path.read_bytes(), cache_strings=False)
        model = self._definition["model"]
        pieces = model.pop("vocab") if model.get("type") == "Unigram" else []
        # As arrays of hashes and scores, the pieces take a tenth of the memory that they take as objects.
        self._scores = np.array([score for _, score in pieces])
        hashes = np.array([_hash(piece) for piece, _ in pieces])
        self._ids = np.argsort(hashes)
        self._hashes = hashes[self._ids]

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Return each text's ids, with the two that frame it."""
        joined = " ".join(texts)
        # The model's own normalizer also drops and replaces what cannot be printed.
        if not (len(self._ids) and len(joined) < _MAX_QUERY_CHARACTERS and joined.isprintable()):
            return [list(self._whole.encode(text).ids) for text in texts]
        pieces = self._find_contained(f"{joined} {unicodedata.normalize('NFKC', joined)}")
        # Those that frame a text come first, and so keep their ids.
        ids = sorted(pieces)
        added = [token | {"id": ids.index(token["id"])} for token in self._definition["added_tokens"]]
        model = self._definition["model"] | {"vocab": [(pieces[number], self._scores[number]) for number in ids]}
        tokenizer = _compile(json.dumps(self._definition | {"added_tokens": added, "model": model}))
        return [[ids[number] for number in tokenizer.encode(text).ids] for text in texts]

    def _find_contained(self, text: str) -> dict[int, str]:
        """Return the pieces in a text, and the special ones, by their ids."""
        parts = {
            word[start : start + length]
            for word in {_WORD_START + word for word in text.split()}
            for start in range(len(word))
            for length in range(1, _MAX_PIECE_CHARACTERS + 1)
        }
        places = self._hashes[:-1].searchsorted([_hash(part) for part in parts]).tolist()
        found = zip(parts, places, strict=True)
        special = {token["id"]: token["content"] for token in self._definition["added_tokens"]}
        return special | {int(self._ids[place]): part for part, place in found if self._hashes[place] == _hash(part)}

    @cached_property
    def _whole(self) -> Any:
        return _compile(self._path.read_text(encoding="utf-8"))


def _hash(piece: str) -> int:
    # A string is hashed as it lies in memory, where "te" and "整" are the same two bytes.
    return hash(piece.encode())


def _compile(definition: str) -> Any:
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_str(definition)
    tokenizer.padding = None
    tokenizer.truncation = Truncation(max_length=_MAX_TOKENS)
    return tokenizer.compile()
