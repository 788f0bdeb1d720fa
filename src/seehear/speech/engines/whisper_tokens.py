"""Whisper's byte-level tokens. CTranslate2 folders list them, so no tokenizer file is needed."""

import json
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

# Tokens spell bytes with printable characters: those that print stand for themselves, the rest follow U+00FF.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_OTHERS = [byte for byte in range(256) if byte not in _PRINTABLE]
_BYTE_OF = {byte: byte for byte in _PRINTABLE} | {256 + rank: byte for rank, byte in enumerate(_OTHERS)}
_CHARACTER_OF = {byte: character for character, byte in _BYTE_OF.items()}
_LONGEST_TOKEN = 32


def read_tokens(folder: Path) -> list[str]:
    if (folder / "vocabulary.json").exists():
        return list(json.loads((folder / "vocabulary.json").read_bytes()))
    return (folder / "vocabulary.txt").read_text(encoding="utf-8").split("\n")


def is_special(token: str) -> bool:
    return token.startswith("<|")


def decode_tokens(tokens: Iterable[str]) -> str:
    return _to_bytes(tokens).decode(errors="ignore")


def group_characters(tokens: Sequence[str]) -> list[tuple[str, range]]:
    """Return the smallest runs of tokens that spell whole characters, each after its text."""
    groups = []
    first = 0
    for last in range(1, len(tokens) + 1):
        text = _to_bytes(tokens[first:last]).decode(errors="replace")
        if not text.endswith("\ufffd"):
            groups.append((text.replace("\ufffd", ""), range(first, last)))
            first = last
    return groups


def _to_bytes(tokens: Iterable[str]) -> bytes:
    spelt = "".join(token for token in tokens if not is_special(token))
    return spelt.translate(_BYTE_OF).encode("latin-1", "ignore")


def encode_text(text: str, known: Container[str]) -> list[str]:
    """Split `text`, taking the longest tokens first, which is close enough to the tokenizer's choice for a prompt."""
    rest = text.encode(errors="ignore").decode("latin-1").translate(_CHARACTER_OF)
    tokens = []
    while rest:
        size = next((size for size in range(min(len(rest), _LONGEST_TOKEN), 1, -1) if rest[:size] in known), 1)
        tokens.append(rest[:size])
        rest = rest[size:]
    return tokens
