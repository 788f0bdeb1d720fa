"""An entry of a timeline as a reader gets it: its heading, its words and its pictures."""

import io
import math
import warnings
from collections.abc import Callable

from seehear.diagnostics import tolerate
from seehear.operations import ResultBudget
from seehear.replay.arguments import format_arguments
from seehear.replay.entries import TimelineEntry
from seehear.replay.search import TextQuery
from seehear.replay.timeline import Image, Item
from seehear.result import Picture
from seehear.text.quoting import one_line, sanitize, shorten

_CLIP_MESSAGE = 2000
_CLIP_OTHER = 500
_CALL_CHARS = 120
_PREVIEW_PIXELS = 640 * 480
_MAX_IMAGE_PIXELS = 50_000_000
_INDENT = "\n    "
"""No line of an item starts at the margin, so none can pose as the next item."""


def format_heading(entry: TimelineEntry, *, quotes_call: bool, continued: bool) -> str:
    """Say whose item this is. A result names its call, and quotes it where the call itself is filtered out."""
    label = one_line(entry.item.label)[:100]
    if call := entry.call:
        label += f" of #{call.index} {one_line(call.item.name)[:60]}"
        if quotes_call and (arguments := one_line(format_arguments(call.item.text))):
            label += f" ({shorten(arguments, _CALL_CHARS)})"
    return f"#{entry.index} {label}{' (continued)' if continued else ''}: "


def format_body(item: Item, clip: Callable[[str, int], str] = lambda text, _: text) -> str:
    """Lay out an item's words. `clip` gets each long text with the most characters that it should keep."""
    text = format_arguments(item.text) if item.kind == "tool" else item.text
    parts = [f"(reasoning) {clip(item.reasoning.strip(), _CLIP_OTHER)}\n"] if item.reasoning else []
    parts += [clip(text.strip(), _CLIP_MESSAGE if item.kind in ("user", "assistant") else _CLIP_OTHER), item.error]
    for image in item.images:
        state = f" {image.file}" if image.file else "" if image.base64 else ", not kept"
        parts.append(f"[image{state}]")
    return sanitize("\n".join(filter(None, parts)).strip()).replace("\n", _INDENT)


def clip_around(query: TextQuery, text: str, max_chars: int) -> str:
    """Cut a long text down to the part where the query is first found, or to its start."""
    if len(text) <= max_chars * 1.2:
        return text
    first_match = next((match.start for match in query.find(text)), 0)
    start = max(min(first_match - max_chars // 3, len(text) - max_chars), 0)
    after = len(text) - start - max_chars
    return ("[…] " if start else "") + text[start : start + max_chars] + (f" [… {after:,} more]" if after else "")


def load_pictures(images: tuple[Image, ...], page: ResultBudget, *, previews: bool) -> list[Picture]:
    """Decode an item's images, sized so that half of a page stays for words."""
    pixels = page.pixels_each(len(images), keep_tokens=page.tokens / 2) if math.isfinite(page.tokens) else math.inf
    if previews:
        pixels = min(pixels, _PREVIEW_PIXELS)
    return [picture for image in images if (picture := _load_picture(image, pixels))]


def _load_picture(image: Image, max_pixels: float) -> Picture | None:
    import PIL.Image

    from seehear.media.pictures import to_picture

    with (
        tolerate(OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError),
        warnings.catch_warnings(action="ignore"),
    ):
        opened = PIL.Image.open(io.BytesIO(image.read_bytes()), formats=("PNG", "JPEG", "GIF", "WEBP"))
        if opened.width * opened.height <= _MAX_IMAGE_PIXELS:
            return to_picture(opened, path=image.file, max_pixels=max_pixels)
    return None
