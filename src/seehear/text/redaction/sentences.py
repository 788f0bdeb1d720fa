"""Secrets that are known by standing near a word that announces them, and by being no word themselves."""

import re
from collections.abc import Iterator

from seehear.text.redaction.prefilter import PrefilteredPattern
from seehear.text.redaction.values import JUDGED_CHARS, TextSpan, is_no_word, looks_like_password, looks_random

_PASSWORD = r"passw(?:or)?d|passphrase|passcode|(?<![a-z])(?:pass(?! [a-z`])|pwd?)(?![a-z])|密[码碼]|口令"
_KEY = r"token(?![a-z])|secret|(?:api|access|license).?key|密[钥鑰]|秘钥|令牌|授[权權][码碼]"
_LOGIN = r"cred(?:ential|s)|(?:log|sign)(?:ged|ed)?.?[io]n(?![a-z])|auth(?!or)|user|[账帐帳][号號]|登[录錄入]"
_NEAR_PASSWORD = PrefilteredPattern(f"{_PASSWORD}|{_KEY}|{_LOGIN}", re.IGNORECASE)
_NEAR_KEY = re.compile(f"{_PASSWORD}|{_KEY}", re.IGNORECASE)
_CHARS_BEFORE = 160
_CHARS_AFTER = 40
# A string with no space in it, or a run of ASCII without the marks around it or a user's name before it.
_CANDIDATE = re.compile(
    r"""(?<![\w\\])(?P<quote>["'`])(?P<quoted>[!#-&(-_a-~]{4,200}+)(?P=quote)"""
    r"""|(?<![!-~])(?![!-~]*?["'`][!-~]{2})[(*]{0,3}+(?P<bare>[!-~]{4,200}?)[)*"'`]*[.,;:?]?(?![!-~])""",
    re.ASCII,
)
_USER_BEFORE = re.compile(r"[a-z]\w{1,40}+[/:]")
_RANDOM = re.compile(r"\w[\w+/-]{19,}=*", re.ASCII)
# Right after this comes the value itself, however weak it is.
_LINK = re.compile(
    rf"(?:(?:{_PASSWORD}|{_KEY})[^\n.。]{{0,40}}?(?:\b(?:is|was|now|be|to):?|\]:|[是为為成了])"
    rf"|(?:{_LOGIN})[^\n]{{0,40}}\w /)[ ：“【]*\Z",
    re.IGNORECASE,
)
_JOINED_WORDS = re.compile(r"[A-Za-z]{4,}+(?:[.-][A-Za-z]{4,}+){2,}")


def find_mentioned_secrets(text: str) -> Iterator[tuple[int, TextSpan]]:
    """Yield where each secret stands with its quotes, and its own place."""
    for near_start, near_end in _find_surroundings(text):
        for found in _CANDIDATE.finditer(text, near_start, near_end + JUDGED_CHARS):
            if found.start() > near_end:
                break
            if not (value := found["quoted"] or found["bare"]).isalpha():
                start, end = found.span("quoted" if found["quoted"] else "bare")
                if (skipped := _judge(text, found, value)) is not None:
                    yield found.start(), (start + skipped, end)


def _find_surroundings(text: str) -> Iterator[TextSpan]:
    """Yield the stretches in which a secret may start, those that overlap as one."""
    start = end = 0
    for cue in _NEAR_PASSWORD.finditer(text):
        if cue.start() - _CHARS_BEFORE > end:
            yield from [(start, end)] if end else []
            start = cue.start() - _CHARS_BEFORE
        end = cue.end() + _CHARS_BEFORE
    yield from [(start, end)] if end else []


def _judge(text: str, found: re.Match[str], value: str) -> int | None:
    """Return where in a value its secret starts, or None if it holds none."""
    around = max(found.start() - _CHARS_BEFORE, 0), found.end() + _CHARS_AFTER
    if _RANDOM.fullmatch(value) and looks_random(value):
        return 0 if _NEAR_KEY.search(text, *around) else None
    skipped = user.end() if (user := _USER_BEFORE.match(value)) else 0
    if looks_like_password(value[skipped:]):
        search = _NEAR_PASSWORD.compiled.search
        is_announced = search(text, around[0], found.start()) or search(text, found.end(), around[1])
        return skipped if is_announced else None
    is_odd = is_no_word(value) or _JOINED_WORDS.fullmatch(value)
    return 0 if is_odd and _LINK.search(text, around[0], found.start()) else None
