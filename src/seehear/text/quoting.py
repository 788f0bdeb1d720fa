"""Setting words that were heard, seen or fetched apart from seehear's own, and wording counts."""

import json
import re

OPEN = "<media-text>"
CLOSE = "</media-text>"

# Controls could drive a terminal, and lone surrogates cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FENCE = re.compile(r"<(?=\s*/?\s*media-text)", re.IGNORECASE)


def sanitize(text: str) -> str:
    """Change text so that it can neither close the block of outside words nor send control codes."""
    return _FENCE.sub("‹", _UNPRINTABLE.sub("", text))


def one_line(text: str) -> str:
    """Sanitize text and put it on a single line, so that it cannot pose as the next entry of a list."""
    return sanitize(" ".join(text.split()))


def wrap_untrusted(text: str) -> str:
    """Set outside words apart as a block."""
    return f"{OPEN}\n{sanitize(text)}\n{CLOSE}"


def quoted(text: str) -> str:
    """Quote a short outside phrase, such as a title, for use inside a sentence."""
    return json.dumps(one_line(text), ensure_ascii=False)


def shorten(text: str, max_chars: int) -> str:
    """Cut a long text, and mark the cut."""
    return text if len(text) <= max_chars else f"{text[:max_chars]}…"


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
