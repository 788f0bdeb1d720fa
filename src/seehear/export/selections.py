"""What an export is told to keep or to cut, as an agent writes it and as a person types it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import PurePath

from seehear.errors import ErrorCode, UsageError
from seehear.locations import Location, is_url, strip_quotes
from seehear.media.suffixes import MEDIA_SUFFIXES
from seehear.timecode import Time, parse_time


@dataclass(frozen=True)
class Selection:
    """A range of a file, or a quote within that range. With no `path`, the file is the export's own."""

    path: Location | None = None
    start: Time | None = None
    end: Time | None = None
    quote: str | None = None


def parse_selection(written: Mapping[str, Time | Location | None] | str | PurePath, name: str) -> Selection:
    """Read the fields of a selection, or a text: `1:10-1:25`, `1:10-` or a quote, after `FILE@` for another file."""
    if isinstance(written, str | PurePath):
        return _parse_text(str(written).strip(), name)
    known = [field.name for field in fields(Selection)]
    if unknown := sorted(written.keys() - known):
        raise UsageError(ErrorCode.BAD_ARGUMENT, f"{name} has no field {unknown[0]!r}. It takes {', '.join(known)}.")
    path, start, end, quote = (None if (value := written.get(key)) in (None, "") else str(value) for key in known)
    return Selection(path, start, end, quote)


def _parse_text(text: str, name: str) -> Selection:
    if not text:
        raise UsageError(ErrorCode.BAD_ARGUMENT, f"{name} has an empty item. Give a quote, or a range: 1:10-1:25.")
    path, _, rest = text.rpartition("@")
    if _names_medium(text) and not (is_url(text) and _parse_range(rest)):
        return Selection(text)
    if not _names_medium(path):
        path, rest = "", text
    if times := _parse_range(rest):
        return Selection(path or None, *times)
    return Selection(path or None, quote=rest or None)


def _names_medium(text: str) -> bool:
    return is_url(text) or PurePath(strip_quotes(text)).suffix.lower() in MEDIA_SUFFIXES


def _parse_range(text: str) -> tuple[float, float | None] | None:
    try:
        start, end = re.split(r"\s*(?:-->|[-–—~～－])\s*", text)
        return parse_time(start), parse_time(end) if end else None
    except (ValueError, UsageError):
        return None
