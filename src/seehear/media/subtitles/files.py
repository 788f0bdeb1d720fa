"""Subtitle files, whose content tells their format."""

import re
from dataclasses import replace
from pathlib import Path

from seehear.errors import ErrorCode, SeehearError
from seehear.media.subtitles.cleanup import build_cue_sheet
from seehear.media.subtitles.cues import MAX_SUBTITLE_BYTES, Cue, CueSheet, ParsedCues
from seehear.text.decoding import decode_text

_ASS_SECTION = re.compile(r"^[ \t]{0,99}\[(?:Script Info|Events)\]", re.IGNORECASE | re.MULTILINE)
# The colours of a transcript that was copied from a terminal, and characters that XML forbids.
_CONTROL_CODE = re.compile(r"\x1b\[[0-9;]{0,40}m|[\0-\x08\x0b\x0c\x0e-\x1f]")
_LINE_END = re.compile(r"\r{1,2}\n|\r")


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


def parse_subtitles(text: str) -> list[Cue]:
    """Return just the cues of `parse_cue_sheet`."""
    return parse_cue_sheet(text).cues


def _parse(text: str) -> ParsedCues:
    # Their patterns take longer to compile than a short video takes to open.
    from seehear.media.subtitles.ass import parse_ass
    from seehear.media.subtitles.blocks import parse_blocks
    from seehear.media.subtitles.site_json import parse_site_json
    from seehear.media.subtitles.ttml import parse_ttml

    opening = text.lstrip()
    if opening.startswith("{"):
        return parse_site_json(opening)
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
