"""Fields of a log, taken as the type they should have. Any other value counts as absent."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from seehear.replay.rows import Row
from seehear.replay.timeline import Image

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")

_YEAR_3000 = 32_503_680_000_000
# A time of this century tells its unit by its size: seconds, milliseconds, microseconds or nanoseconds.
_MILLISECONDS_PER_UNIT = ((1e17, 1e-6), (1e14, 1e-3), (1e11, 1), (1e8, 1000), (0, 1))
_DECIMAL = re.compile(r"[0-9]{9,20}(?:\.[0-9]{1,9})?")
_ATTACHMENT_TYPES = ("document", "file", "input_file", "audio", "input_audio", "local_audio")
# ECMA-48: control sequences, strings such as titles and links, and the short escapes that pick a character set.
_TERMINAL_CODE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\x1b[ -/]*+[0-~]?"
)
_DATA_URL = re.compile(r"data:([\w/+.-]+);base64,")


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def as_row(value: Any) -> Row:
    return value if isinstance(value, dict) else {}


def as_number(value: Any) -> int:
    return int(value) if type(value) in (int, float) and 0 <= value < _YEAR_3000 else 0


def as_time(value: Any) -> int:
    """Return milliseconds since 1970, from a Unix time in any unit or from ISO 8601."""
    if isinstance(value, str) and _DECIMAL.fullmatch(value):
        value = float(value)
    if not isinstance(value, str):
        if type(value) not in (int, float) or not 0 <= value < 1e20:
            return 0
        return as_number(round(value * next(scale for least, scale in _MILLISECONDS_PER_UNIT if value >= least)))
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return 0
    return as_number(round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000))


def as_json_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def blocks_of(content: Any) -> Iterator[Row]:
    """Yield the blocks of content, which is a list of them, one block, or bare text."""
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, str | dict):
            yield {"type": "text", "text": block} if isinstance(block, str) else block


def texts_of(content: Any) -> list[str]:
    """Return the text blocks, whether they are typed `text`, `Text`, `input_text` or `summary_text`."""
    blocks = (block for block in blocks_of(content) if as_text(block.get("type")).lower().endswith("text"))
    return [text for block in blocks if (text := as_text(block.get("text")))]


def attachments_of(content: Any) -> list[str]:
    """Return a line that names each attached file. Images are kept apart, with their data."""
    lines = []
    for block in blocks_of(content):
        if block.get("type") in _ATTACHMENT_TYPES:
            fields = as_row(block.get("source")) | as_row(block.get("attachment")) | block
            keys = ("title", "filename", "name", "path", "media_type", "mediaType", "type")
            lines.append(attachment_line(next(name for key in keys if (name := as_text(fields.get(key))))))
    return lines


def attachment_line(name: str) -> str:
    return f"[attached: {name}]"


def strip_terminal_codes(text: str) -> str:
    """Remove colours, cursor movements and titles whole, with their parameters."""
    return _TERMINAL_CODE.sub("", text)


def inline_image(media_type: Any, data: Any) -> Image:
    """Return the image if its type can hold no script. Any other is noted without its data."""
    return Image(media_type, as_text(data)) if media_type in IMAGE_TYPES else Image("image/png")


def image_at(url: Any) -> Image:
    """Return the image in a `data:` URL. No other address is followed."""
    found = _DATA_URL.match(as_text(url))
    return inline_image(found[1], url[found.end() :]) if found else Image("image/png")
