"""Taking keys, tokens, passwords and the home path out of text that is about to be shared.

A secret is known by its shape (`shapes`), by the name that it is given (`assignments`), or by its place (`phrases`,
`sentences`, `logins`, `tables`). Strings are unescaped before they are read (`literals`). Time is linear.
"""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, unquote

from seehear.text.redaction.literals import find_announced_secrets
from seehear.text.redaction.names import rate_name
from seehear.text.redaction.prefilter import PrefilteredPattern
from seehear.text.redaction.shapes import find_shaped_secrets
from seehear.text.redaction.values import MARK, TextSpan

__all__ = ["MARK", "Redacted", "Redactor", "hide_secrets", "home_of", "redact"]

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


class Redactor:
    """Redacts the texts of one document. A secret that it learnt from any of them is hidden in all."""

    def __init__(self, other_homes: Iterable[str] = ()) -> None:
        self._homes = _compile_homes(str(Path.home()), *other_homes)
        self._known: dict[str, re.Pattern[str]] = {}
        # Searching is the slow part, so the hashes of texts with no secret spare them a second search.
        self._clean: set[int] = set()

    def learn(self, text: str) -> str:
        """Note the secrets of a text, and return it as it is."""
        if not (spans := self._find_spans(text)):
            self._clean.add(hash(text))
        for start, end in spans:
            for spelling in _list_spellings(text[start:end]):
                self._known[spelling] = _compile_spelling(spelling)
        return text

    def redact(self, text: str) -> Redacted:
        """Replace each secret with `MARK` and the home folder with `~`. Redacted text is left as it is."""
        return _redact(text, self._find_all_spans, self._homes)

    def _find_spans(self, text: str) -> list[TextSpan]:
        return [] if hash(text) in self._clean else _find_spans(text)

    def _find_all_spans(self, text: str) -> list[TextSpan]:
        patterns = (pattern for spelling, pattern in self._known.items() if spelling in text)
        return _merge_spans(
            [*self._find_spans(text), *(found.span() for each in patterns for found in each.finditer(text))]
        )


def redact(text: str) -> Redacted:
    """Redact a text that stands alone."""
    redactor = Redactor()
    return redactor.redact(redactor.learn(text))


def hide_secrets(text: str) -> str:
    """Replace each secret with `MARK`, and keep paths, for a reader on this machine."""
    return _redact(text, _find_spans, None).text


def _redact(text: str, find: Callable[[str], list[TextSpan]], homes: PrefilteredPattern | None) -> Redacted:
    secrets = home_paths = 0
    for _ in range(_MAX_ROUNDS):
        spans = find(text)
        text = _replace_spans(text, spans)
        text, shortened = homes.compiled.subn("~", text) if homes and any(homes.finditer(text)) else (text, 0)
        if not spans and not shortened:
            break
        secrets += len(spans)
        home_paths += shortened
    return Redacted(text, secrets, home_paths)


def _find_spans(text: str) -> list[TextSpan]:
    spans = _merge_spans([*find_shaped_secrets(text), *find_announced_secrets(text)]) if text else []
    return [(start, end) for start, end in spans if text[start:end] != MARK]


def _list_spellings(secret: str) -> set[str]:
    """Return a secret as text, JSON within JSON and a URL write it, or nothing if it is too common to look for."""
    if len(secret) < (6 if secret.isalpha() else 4) or (secret.isalpha() and rate_name(secret)) or secret in MARK:
        return set()
    plain = unquote(re.sub(r"\\+(?=\W)", "", secret))
    once = json.dumps(plain, ensure_ascii=False)[1:-1]
    return {secret, plain, once, json.dumps(once, ensure_ascii=False)[1:-1], quote(plain, safe="", errors="replace")}


def _compile_spelling(spelling: str) -> re.Pattern[str]:
    # A plain word or number may be part of a longer one that is no secret.
    is_plain = spelling.isalpha() or spelling.isdecimal()
    edges = r"(?:(?<![^\W_])|(?<=\\[nrt])){}(?![^\W_])" if is_plain else "{}"
    return re.compile(edges.format(re.escape(spelling)), re.ASCII)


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
def _compile_homes(*homes: str) -> PrefilteredPattern:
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
    as_path = rf"{starts_a_path}(?:{'|'.join(spellings) or '(?!)'})(?![\w-]|\.\w)"
    # Agents name a project's folder of logs after its path: ~/.claude/projects/-home-ann-shop.
    dashed = "|".join(re.sub(r"[^A-Za-z0-9]", "-", home) for home in homes if len(home) > 1) or "(?!)"
    return PrefilteredPattern(rf"{as_path}|(?<![\w-])-?(?:{dashed})(?=-\w|/)", re.ASCII)
