"""Reading each quoted string as a text of its own.

A tool's arguments are JSON, which may hold a command that holds more JSON. Unescaped, each level reads as it was
written, and no value runs past its closing quote.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain

from seehear.text.redaction.assignments import find_assigned_secrets
from seehear.text.redaction.phrases import find_placed_secrets
from seehear.text.redaction.values import TextSpan

_MAX_DEPTH = 6
# Nothing is announced in a text that holds none of these.
_HINT = re.compile(
    r"pass|pw|psw|psk|secret|token|key|auth|cred|cookie|salt|pepper|sig|sess|pin|pat\b|jwt|dsn|webhook|bearer"
    r"""|identified|securestring|log.{0,4}[io]n|connect|user|bind|sql|pdo|dp |:[\d*]+:"""
    r"""|[@密秘令授账帐帳登]|[ "']-[a-z-]"""
)
_CLOSES = r"(?=[\s,:;.)\]}>|&/+]|[^\x00-\x7f]|\Z)"
_LITERAL = re.compile(
    r"""(?<![^\s\[{(,:=>+\x80-\U0010ffff])(?:[bfr$]?"""
    rf"""(?:"(?P<double>(?:[^"\\\n]|\\.)++)(?:"{_CLOSES}|(?P<torn>$))|'(?P<single>(?:[^'\\\n]|\\.)++)'{_CLOSES})"""
    rf"|`(?P<code>[^`\n]++)`{_CLOSES})",
    re.MULTILINE,
)
_ESCAPE = re.compile(r"""\\(?:u([0-9a-fA-F]{4})|([\\/"'nrt]))""")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_SEPARATOR = re.compile(r"[\s:=>\\：]")


def find_announced_secrets(text: str, depth: int = 0) -> Iterator[TextSpan]:
    """Yield the place of each secret that a name, an option or a phrase announces, at any depth of quoting."""
    if not _HINT.search(text.lower()):
        return
    starts: list[int] = []
    ends: list[int] = []
    for start, end in _find_literals(text) if depth < _MAX_DEPTH else ():
        starts.append(start)
        ends.append(end)
        yield from _find_in_literal(text[start:end], start, depth)
    for anchor, span in chain(find_assigned_secrets(text), find_placed_secrets(text)):
        enclosing = bisect_right(starts, anchor) - 1
        if enclosing < 0 or anchor >= ends[enclosing]:
            yield span


def _find_literals(text: str) -> Iterator[TextSpan]:
    """Yield the inside of each string that has room for both a name and a value."""
    for found in _LITERAL.finditer(text):
        group = next(name for name in ("double", "single", "code") if found[name])
        # A string that was cut short is known by its escapes. Any other lone quote is just a character.
        if (found["torn"] is None or "\\" in found[group]) and _SEPARATOR.search(found[group]):
            yield found.span(group)


def _find_in_literal(raw: str, offset: int, depth: int) -> Iterator[TextSpan]:
    spans = list(find_announced_secrets(_ESCAPE.sub(_unescape, raw), depth + 1))
    # After each escape, its end in the unescaped text and how much longer the raw text has become.
    ends = [0]
    extra = [0]
    for escape in _ESCAPE.finditer(raw) if spans else ():
        extra.append(extra[-1] + len(escape[0]) - 1)
        ends.append(escape.end() - extra[-1])
    for span in spans:
        start, end = (offset + position + extra[bisect_right(ends, position) - 1] for position in span)
        yield start, end


def _unescape(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else _ESCAPED.get(escape[2], escape[2])
