"""Text as the sentence model's tokens."""

import json
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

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
        self._definition = json.loads(path.read_bytes())
        model = self._definition["model"]
        self._pieces = model.pop("vocab") if model.get("type") == "Unigram" else []
        self._ids = {piece[0]: number for number, piece in enumerate(self._pieces)}

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Return each text's ids, with the two that frame it."""
        joined = " ".join(texts)
        # The model's own normalizer also drops and replaces what cannot be printed.
        if not (self._pieces and len(joined) < _MAX_QUERY_CHARACTERS and joined.isprintable()):
            return [list(self._whole.encode(text).ids) for text in texts]
        ids = self._list_contained(f"{joined} {unicodedata.normalize('NFKC', joined)}")
        added = [token | {"id": ids.index(token["id"])} for token in self._definition["added_tokens"]]
        model = self._definition["model"] | {"vocab": [self._pieces[number] for number in ids]}
        tokenizer = _compile(json.dumps(self._definition | {"added_tokens": added, "model": model}))
        return [[ids[number] for number in tokenizer.encode(text).ids] for text in texts]

    def _list_contained(self, text: str) -> list[int]:
        """Return the ids of the pieces in a text, and of the special ones. Those that frame it come first."""
        parts = {
            word[start : start + length]
            for word in {_WORD_START + word for word in text.split()}
            for start in range(len(word))
            for length in range(1, _MAX_PIECE_CHARACTERS + 1)
        }
        special = (token["id"] for token in self._definition["added_tokens"])
        return sorted({*special, *(self._ids[part] for part in parts if part in self._ids)})

    @cached_property
    def _whole(self) -> Any:
        return _compile(self._path.read_text(encoding="utf-8"))


def _compile(definition: str) -> Any:
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_str(definition)
    tokenizer.padding = None
    tokenizer.truncation = Truncation(max_length=_MAX_TOKENS)
    return tokenizer.compile()
