"""Whisper's byte-level tokens. CTranslate2 folders list them, so no tokenizer file is needed."""

import json
from collections.abc import Iterable
from pathlib import Path

# Tokens spell bytes with printable characters: those that print stand for themselves, the rest follow U+00FF.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_OTHERS = [byte for byte in range(256) if byte not in _PRINTABLE]
_BYTE_OF = {byte: byte for byte in _PRINTABLE} | {256 + rank: byte for rank, byte in enumerate(_OTHERS)}
_CHARACTER_OF = {byte: character for character, byte in _BYTE_OF.items()}


def read_vocabulary(folder: Path) -> list[str]:
    if (folder / "vocabulary.json").exists():
        return list(json.loads((folder / "vocabulary.json").read_bytes()))
    return (folder / "vocabulary.txt").read_text(encoding="utf-8").split("\n")


def text_of(tokens: Iterable[str]) -> str:
    spelt = "".join(token for token in tokens if not token.startswith("<|"))
    return spelt.translate(_BYTE_OF).encode("latin-1", "ignore").decode(errors="ignore")


def tokens_of(text: str, known: frozenset[str]) -> list[str]:
    """The longest tokens first, which is close enough to the tokenizer's choice for a prompt."""
    rest, tokens = text.encode().decode("latin-1").translate(_CHARACTER_OF), []
    while rest:
        size = next((size for size in range(len(rest), 1, -1) if rest[:size] in known), 1)
        tokens.append(rest[:size])
        rest = rest[size:]
    return tokens
