"""Setting words that were heard, seen or fetched apart from seehear's own."""

import json
import re

OPEN, CLOSE = "<media-text>", "</media-text>"

# Controls could drive a terminal, and lone surrogates cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FENCE = re.compile(r"<(?=\s*/?\s*media-text)", re.IGNORECASE)


def sanitize(text: str) -> str:
    """Text that can neither close the fence nor send control codes."""
    return _FENCE.sub("‹", _UNPRINTABLE.sub("", text))


def one_line(text: str) -> str:
    """Inert text on a single line, so that it cannot pose as the next entry of a list."""
    return sanitize(" ".join(text.split()))


def wrap_untrusted(text: str) -> str:
    """A block of outside words."""
    return f"{OPEN}\n{sanitize(text)}\n{CLOSE}"


def quoted(text: str) -> str:
    """A short outside phrase, such as a title, for use inside a sentence."""
    return json.dumps(one_line(text), ensure_ascii=False)
