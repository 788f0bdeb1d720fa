"""Subtitle files, whose content tells their format."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from seehear.errors import ErrorCode, SeehearError
from seehear.files import decode_text
from seehear.media.subtitles.cleanup import build_cue_sheet
from seehear.media.subtitles.cues import MAX_SECONDS, MAX_SUBTITLE_BYTES, CueSheet, ParsedCues, StyledCue

_ASS_SECTION = re.compile(r"^[ \t]{0,99}\[(?:Script Info|Events)\]", re.IGNORECASE | re.MULTILINE)
# The colours of a transcript that was copied from a terminal, and characters that XML forbids.
_CONTROL_CODE = re.compile(r"\x1b\[[0-9;]{0,40}m|[\0-\x08\x0b\x0c\x0e-\x1f]")
_LINE_END = re.compile(r"\r{1,2}\n|\r")
_SUBTITLE_ROW = re.compile(r'"(?:body|events)"\s*:\s*\[\s*\{[^{}]{0,2000}"(?:from|to|tStartMs)"')
_BAD_ROW = (ValueError, TypeError, LookupError, OverflowError, AttributeError)


def read_subtitle_file(path: Path) -> CueSheet:
    """Read SRT, WebVTT, SBV, ASS, SSA, TTML, or Bilibili's or YouTube's JSON, in any common encoding."""
    with path.open("rb") as file:
        raw = file.read(MAX_SUBTITLE_BYTES + 1)
    if len(raw) > MAX_SUBTITLE_BYTES:
        raise SeehearError(
            ErrorCode.TOO_LARGE, f"{path} is over the limit of {MAX_SUBTITLE_BYTES // 10**6} MB for subtitles."
        )
    text, encoding = decode_text(raw)
    try:
        return replace(parse_cue_sheet(text), encoding=encoding)
    except SeehearError as error:
        raise SeehearError(error.code, f"Cannot read {path} (as {encoding}). {error.message}") from None


def parse_cue_sheet(text: str) -> CueSheet:
    """Read the text of a subtitle file. A cue that cannot be read is named in `fault`, and spoils no other."""
    text = _LINE_END.sub("\n", _CONTROL_CODE.sub("", text.lstrip("\ufeff")).replace("\xa0", " "))
    return build_cue_sheet(_parse(text.encode(errors="replace").decode()))


def _parse(text: str) -> ParsedCues:
    # Their patterns take longer to compile than a short video takes to open.
    from seehear.media.subtitles.ass import parse_ass
    from seehear.media.subtitles.blocks import parse_blocks
    from seehear.media.subtitles.ttml import parse_ttml

    opening = text.lstrip()
    if opening.startswith("{"):
        return _parse_site_json(opening)
    if opening.startswith("<"):
        return parse_ttml(text)
    if _ASS_SECTION.search(text):
        return parse_ass(text)
    is_vtt = opening.startswith("WEBVTT")
    parsed = parse_blocks(text, is_vtt=is_vtt)
    if not (parsed.cues or is_vtt):
        place = f" See {parsed.bad_cues[0]}." if parsed.bad_cues else ""
        raise SeehearError(
            ErrorCode.NOT_SUBTITLES, f"It holds no timed lines in SRT, WebVTT, SBV, ASS, TTML or JSON.{place}"
        )
    return parsed


def _parse_site_json(text: str) -> ParsedCues:
    """Read Bilibili's or YouTube's rows. Other JSON is `not_subtitles`, and broken rows are `damaged_subtitles`."""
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
