"""X11's compound text, in which Xlib programs such as xterm give a title that is not Latin-1."""

import re

# An escape sequence sets what the bytes below 128 or those above stand for. Python's ISO 2022 codecs lack the latter.
_TOKEN = re.compile(
    rb"\x1b%G(?P<utf8>.*?)(?:\x1b%@|\Z)|\x1b(?P<escape>[ -/]*[0-~]?)|(?P<low>[^\x1b\x80-\xff]+)|(?P<high>[\x80-\xff]+)",
    re.DOTALL,
)
_DOUBLE_BYTE_SETS = {"A": "gb2312", "B": "euc_jp", "C": "euc_kr"}
_ISO_8859_PARTS = dict(zip("ABCDLGFHMVTY_bf", (*range(1, 12), *range(13, 17)), strict=True))
_LOW_SETS = {"(B": "ascii", "(J": "ascii"} | {f"$({name}": codec for name, codec in _DOUBLE_BYTE_SETS.items()}
_HIGH_SETS = (
    {")I": "shift_jis"}
    | {f"-{name}": f"iso8859_{part}" for name, part in _ISO_8859_PARTS.items()}
    | {f"$){name}": codec for name, codec in _DOUBLE_BYTE_SETS.items()}
)
# The double-byte codecs expect the high bit.
_RAISED = bytes(byte | 0x80 if byte > 0x20 else byte for byte in range(256))


def decode_compound_text(value: bytes) -> str:
    low = "ascii"
    high = "latin_1"
    text = ""
    for token in _TOKEN.finditer(value):
        if escape := token["escape"]:
            low = _LOW_SETS.get(escape.decode(), low)
            high = _HIGH_SETS.get(escape.decode(), high)
        elif token["low"]:
            text += (token["low"] if low == "ascii" else token["low"].translate(_RAISED)).decode(low, "replace")
        elif token["high"]:
            text += token["high"].decode(high, "replace")
        elif token["utf8"]:
            text += token["utf8"].decode(errors="replace")
    return text
