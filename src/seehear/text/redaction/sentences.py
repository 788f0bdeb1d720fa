"""Secrets in free text, known by standing near a word that announces them and by being no word themselves."""

import re
from collections.abc import Iterator

from seehear.text.redaction.values import TextSpan, is_no_word, looks_like_password, looks_random

_SECRET = r"pass(?:words?|wd|phrase|code)|pwd?|token|secret|(?:api|access|license) key|密[码碼钥鑰]|秘钥|口令|令牌"
_LOGIN = r"cred(?:ential)?s|(?:log|sign)(?:ged|ed)? ?[io]n|[账帐帳][号號]|登[录錄入]"
_CUE = re.compile(rf"(?<![\w./-])(?:(?P<secret>{_SECRET})|{_LOGIN})(?![\w(/-]|\.\w)", re.ASCII | re.IGNORECASE)
# The rest of the sentence, and in it each run of ASCII without the quotes and stops around it.
_REST = re.compile(r"(?:(?![.?] )[^\n。]){0,100}+[!-~]{0,200}+")
_CANDIDATE = re.compile(r"""(?<![!-~])[("'`*]{0,3}+(?:\w{1,40}+/)?(?P<value>[!-~]+?)[)"'`*]*[.,;:?]?(?![!-~])""")
# After one of these comes the value itself, however weak it is.
_LINK = re.compile(r"(?:\b(?:is|was|now|be|to)|\w /|[是为為成]):?[ ：]*\Z")
_AS_PASSWORD = re.compile(
    rf"""(?<![!-~])["'`]?([!-~]{{4,80}}?)["'`]? (?:is|as|for) (?:(?:the|my|our|your|a) )?(?:\w+ )?(?:{_SECRET})\b"""
)


def find_mentioned_secrets(text: str) -> Iterator[tuple[int, TextSpan]]:
    """Yield where each secret is announced, and its own place."""
    for cue in _CUE.finditer(text):
        rest = _REST.match(text, cue.end())
        for found in _CANDIDATE.finditer(text, cue.end(), rest.end() if rest else cue.end()):
            value, between = found["value"], text[cue.end() : found.start()]
            is_linked = (cue["secret"] or "/" in between) and _LINK.search(between)
            if looks_like_password(value) or (is_linked and is_no_word(value)) or (cue["secret"] and _is_key(value)):
                yield cue.start(), found.span("value")
    for found in _AS_PASSWORD.finditer(text):
        if looks_like_password(found[1]):
            yield found.end(), found.span(1)


def _is_key(value: str) -> bool:
    return len(value) >= 20 and is_no_word(value) and looks_random(value)
