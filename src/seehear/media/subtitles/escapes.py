"""Keeping text from being taken for markup in SRT and ASS, which have no escapes that all players know.

An invisible word joiner breaks up what looks like a tag or a timing. Players hide whatever stands in braces, so those
become their wide forms.
"""

import re

_JOINER = "\u2060"
_ASS_CODE = re.compile(r"(?<=\\)(?=[Nnh])")
_TAG = re.compile(r"(?<=<)(?=[^<>]{0,300}>)|(?<=&)(?=#?\w+;)|(?<=\[)(?=br\])|(?<=[-–—])(?= ?[>＞])", re.IGNORECASE)
_TIME_COLON = re.compile(r"(?<=\d[:：])(?=\d)")


def escape_ass(text: str) -> str:
    return _ASS_CODE.sub(_JOINER, text).replace("{", f"｛{_JOINER}").replace("}", f"{_JOINER}｝")


def escape_srt(text: str) -> str:
    """Escape tags, lines with two times, and ASS's codes, since players draw SRT by way of ASS."""
    text = _TAG.sub(_JOINER, escape_ass(text))
    rows = text.split("\n")
    return "\n".join(_TIME_COLON.sub(_JOINER, row) if _TIME_COLON.findall(row)[1:] else row for row in rows)


def unescape(text: str) -> str:
    return text.replace(f"｛{_JOINER}", "{").replace(f"{_JOINER}｝", "}").replace(_JOINER, "")
