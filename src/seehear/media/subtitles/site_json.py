"""The JSON in which Bilibili and YouTube (`json3`) serve subtitles."""

import json
import re
from typing import Any

from seehear.errors import ErrorCode, SeehearError
from seehear.media.subtitles.cues import MAX_SECONDS, ParsedCues, StyledCue

_SUBTITLE_ROW = re.compile(r'"(?:body|events)"\s*:\s*\[\s*\{[^{}]{0,2000}"(?:from|to|tStartMs)"')
_BAD_ROW = (ValueError, TypeError, LookupError, OverflowError, AttributeError)


def parse_site_json(text: str) -> ParsedCues:
    """Read the rows. JSON of another kind is `not_subtitles`, and broken JSON of this kind `damaged_subtitles`."""
    code = ErrorCode.DAMAGED_SUBTITLES if _SUBTITLE_ROW.search(text) else ErrorCode.NOT_SUBTITLES
    problem = 'It is not Bilibili JSON: a "body" of from, to and content.'
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        place = f" See line {error.lineno}." if isinstance(error, json.JSONDecodeError) else ""
        raise SeehearError(code, problem + place) from None
    is_youtube = "body" not in document
    rows = document.get("events" if is_youtube else "body")
    if not isinstance(rows, list):
        raise SeehearError(code, problem)
    parsed = ParsedCues()
    for number, row in enumerate(rows, 1):
        try:
            parsed.cues.append(_read_youtube_row(row) if is_youtube else _read_bilibili_row(row))
        except _BAD_ROW:
            parsed.bad_cues.append(f"row {number}")
    if parsed.bad_cues and not parsed.cues:
        raise SeehearError(code, problem)
    return parsed


def _read_bilibili_row(row: dict[str, Any]) -> StyledCue:
    return _make_cue(float(row["from"]), float(row["to"]), "" if row["content"] is None else str(row["content"]))


def _read_youtube_row(row: dict[str, Any]) -> StyledCue:
    start = float(row["tStartMs"]) / 1000
    text = "".join(segment.get("utf8", "") for segment in row.get("segs", ()))
    return _make_cue(start, start + float(row.get("dDurationMs", 0)) / 1000, text)


def _make_cue(start: float, end: float, text: str) -> StyledCue:
    if not (abs(start) < MAX_SECONDS and abs(end) < MAX_SECONDS):
        raise ValueError
    # JSON can spell half a character, which cannot be stored or printed.
    return StyledCue(start, end, text.encode(errors="replace").decode())
