"""Passwords that a program types into a form, or passes to a call that logs in."""

import re
from collections.abc import Iterator

from seehear.text.redaction.prefilter import PrefilteredPattern
from seehear.text.redaction.values import TextSpan, is_no_word, match_quoted

_FIELD = r"""(?i:passw(?:or)?d|passcode|(?<![a-z])(?:pwd|pass)(?![a-z ])|密[码碼])[^"'\n]{0,30}+["']"""
_TYPES = r"(?:fill|type|[sS]end_?[kK]eys|set_?[vV]alue|[pP]ress_?[sS]equentially|input|val)"
# Each ends where the quoted value starts: in a call on the field, in the next argument, or in a member beside it.
_TYPED = PrefilteredPattern(
    rf"""{_FIELD}[^\n;]{{0,60}}?\.(?:{_TYPES}\(|value ?= ?)"""
    rf"""|\b{_TYPES}[( ][^\n,;]{{0,60}}?{_FIELD}[\]"']{{0,2}}+,? ?"""
    rf"""|{_FIELD}[^{{}}]{{0,100}}?["'](?:text|value)["']: ?"""
)
_LOGIN_CALL = PrefilteredPattern(
    r"(?:(?P<third>mysqli?(?:_connect)?|PDO|getConnection)|(?P<last>log_?[io]n|sign_?in|authenticate|BasicAuth"
    r"|credentials?|create_?(?:super)?user)|connect(?:ion)?|bind(?:_s)?|password)\(",
    re.IGNORECASE,
)
_ARGUMENT = re.compile(r"""\s*+(?P<value>(?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+'|[^,()"'\n]){1,100}+)\s*+(?P<end>[,)])""")
_MAX_ARGUMENTS = 6


def find_entered_secrets(text: str) -> Iterator[tuple[int, TextSpan]]:
    """Yield where each secret is announced, and its own place."""
    for found in _TYPED.finditer(text):
        if (span := match_quoted(text, found.end())) and " " not in text[slice(*span)]:
            yield found.end() - 1, span
    for call in _LOGIN_CALL.finditer(text):
        arguments = list(_read_arguments(text, call.end()))
        certain = 2 if call["third"] else len(arguments) - 1 if call["last"] and len(arguments) > 1 else None
        for number, span in enumerate(arguments):
            may_be_password = number > 0 or call[0].lower() == "password("
            if span and (number == certain or (may_be_password and is_no_word(text[slice(*span)]))):
                yield call.end() - 1, span


def _read_arguments(text: str, position: int) -> Iterator[TextSpan | None]:
    """Yield the inside of each positional argument that is a string, and None for any other."""
    for _ in range(_MAX_ARGUMENTS):
        if not (argument := _ARGUMENT.match(text, position)) or re.match(r"\w+ ?[=:]", argument["value"]):
            return
        yield match_quoted(text, argument.start("value"))
        if argument["end"] == ")":
            return
        position = argument.end()
