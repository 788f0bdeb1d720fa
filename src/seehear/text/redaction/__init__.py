"""Taking keys, tokens, passwords and the home path out of text that is about to be shared.

A secret is known by its shape (`shapes`), by the name that it is given (`assignments`), or by its place in a command,
an address or a sentence (`phrases`). Strings are unescaped before they are read (`literals`). Time is linear.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from seehear.text.redaction.literals import find_announced_secrets
from seehear.text.redaction.shapes import find_shaped_secrets
from seehear.text.redaction.values import MARK, TextSpan

__all__ = ["MARK", "Redacted", "hide_secrets", "home_of", "redact"]

# A replacement can complete another pattern. Real text is done after one round.
_MAX_ROUNDS = 6
_HOME_OF_PATH = re.compile(r"(?:/home|/Users|[A-Za-z]:[\\/]Users)[\\/][^\\/]+")
_BEFORE_JSON_VALUE = re.compile(r'[^\\]": ?\Z')


@dataclass(frozen=True)
class Redacted:
    """A text, and how much was taken out of it."""

    text: str
    secrets: int = 0
    home_paths: int = 0

    @property
    def count(self) -> int:
        return self.secrets + self.home_paths


def redact(text: str, *, other_homes: Iterable[str] = ()) -> Redacted:
    """Replace each secret with `MARK` and the home folder with `~`. Redacted text is left as it is."""
    return _redact(text, _compile_homes(str(Path.home()), *other_homes))


def hide_secrets(text: str) -> str:
    """Replace each secret with `MARK`, and keep paths, for a reader on this machine."""
    return _redact(text, None).text if text else text


def _redact(text: str, homes: re.Pattern[str] | None) -> Redacted:
    secrets = home_paths = 0
    for _ in range(_MAX_ROUNDS):
        spans = _merge_spans([*find_shaped_secrets(text), *find_announced_secrets(text)])
        spans = [(start, end) for start, end in spans if text[start:end] != MARK]
        text = _replace_spans(text, spans)
        text, shortened = homes.subn("~", text) if homes else (text, 0)
        if not spans and not shortened:
            break
        secrets += len(spans)
        home_paths += shortened
    return Redacted(text, secrets, home_paths)


def _merge_spans(spans: Iterable[TextSpan]) -> list[TextSpan]:
    merged: list[TextSpan] = []
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def _replace_spans(text: str, spans: list[TextSpan]) -> str:
    parts = []
    kept_from = 0
    for start, end in spans:
        # JSON stays valid where the secret was a number.
        is_json_number = text[start:end].isdecimal() and _BEFORE_JSON_VALUE.search(text, max(start - 4, 0), start)
        parts += [text[kept_from:start], f'"{MARK}"' if is_json_number else MARK]
        kept_from = end
    return "".join([*parts, text[kept_from:]])


def home_of(path: str) -> str | None:
    """Return the home folder that holds a path from any machine, if it looks as if one does."""
    found = _HOME_OF_PATH.match(path)
    return found[0] if found else None


@lru_cache(maxsize=64)
def _compile_homes(*homes: str) -> re.Pattern[str]:
    """Return a pattern for these folders in every spelling."""
    spellings = []
    for home in sorted(homes, key=len, reverse=True):
        if parts := [re.escape(part) for part in re.split(r"[\\/]+", home) if part]:
            if parts[0].endswith(":"):
                # Windows ignores case, JSON doubles its backslashes, and Git Bash and WSL write /c/Users.
                drive = f"(?:{parts[0]}|(?:/mnt)?/{parts[0][0]})"
                spellings.append("(?i:" + r"[\\/]++".join([drive, *parts[1:]]) + ")")
            else:
                spellings.append("/" + "/".join(parts))
    starts_a_path = r"(?:(?<![\w.~-])|(?<=\\[nrt]))"
    return re.compile(rf"{starts_a_path}(?:{'|'.join(spellings) or '(?!)'})(?![\w-]|\.\w)", re.ASCII)
