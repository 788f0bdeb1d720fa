"""Getting the words out of one source: subtitles first, else speech, and the screen if asked."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from seehear.errors import SeehearError
from seehear.locations import existing_file
from seehear.media.subtitles import Cue, parse_subtitles, read_subtitle_file
from seehear.search.db.rows import EvidenceLine, Medium
from seehear.search.library.catalogue import speech_lines
from seehear.search.library.folders import SUBTITLE_SUFFIXES
from seehear.sources.resolution import Source, open_source
from seehear.sources.subtitles import sidecars_of, subtitles_of
from seehear.speech.db import transcribed_media
from seehear.store.identity import media_key
from seehear.text.decoding import decode_text
from seehear.timecode import Span

if TYPE_CHECKING:
    from seehear.sources.downloads import OpenPage

Words = tuple[Medium, list[EvidenceLine]]

_MAX_TRACKS = 4
_SCREEN_TRACK = 100


def is_subtitle_file(path: Path) -> bool:
    return path.suffix.lower() in SUBTITLE_SUFFIXES | {".json"}


def sidecar_stamp(path: Path) -> str:
    """Changes when a subtitle file beside a medium comes, goes or is edited."""
    sidecars = [] if is_subtitle_file(path) else sidecars_of(path)
    facts = [(sidecar.stat().st_size, sidecar.stat().st_mtime_ns) for sidecar in sidecars]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12] if facts else ""


def words_of_file(location: str, *, ocr: bool) -> Words:
    path = existing_file(location)
    if is_subtitle_file(path):
        key, lines = media_key(path), _subtitle_lines([read_subtitle_file(path).cues])
        end = max((line.end for line in lines), default=0)
        return Medium(location, key, path.stem, end, "indexed", "subtitles", end, screen_read=True), lines
    stamp = sidecar_stamp(path)
    medium, lines = words_of_source(open_source(path), ocr=ocr)
    return replace(medium, stamp=stamp), lines


def words_of_page(visit: "OpenPage") -> Words | None:
    """A site's subtitles, for which nothing need be downloaded."""
    tracks = []
    for track in visit.subtitles:
        try:
            tracks.append(parse_subtitles(decode_text(track.content)[0]))
        except SeehearError:
            continue
    page, lines = visit.page, _subtitle_lines(tracks)
    if not (lines and page.identity):
        return None
    duration = page.duration or max(line.end for line in lines)
    return Medium(page.url, page.identity, page.title, duration, "indexed", "subtitles", duration), lines


def words_of_source(source: Source, *, ocr: bool) -> Words:
    duration, subtitles = source.info.duration, subtitles_of(source)
    faults = " ".join(track.reason for track in subtitles.skipped if track.faulty)
    medium = Medium(source.location, source.key, source.title, duration, "indexed", "", duration, note=faults)
    if lines := _subtitle_lines([track.cues for track in subtitles.tracks]):
        medium = replace(medium, origin="subtitles")
    elif source.info.audio:
        medium, lines = _transcribed(source, medium)
    elif not ocr:
        hint = faults or "With ocr, the text on its screen is indexed."
        raise SeehearError("no_words", f"It has neither sound nor subtitles. {hint}")
    return _with_screen_text(source, medium, lines) if ocr else (medium, lines)


def _transcribed(source: Source, medium: Medium) -> Words:
    from seehear.speech.pipeline import transcribe

    transcript = transcribe(source)
    revision = "".join(str(known.revision) for known in transcribed_media(source.key))
    notes = [medium.note, *(missing.reason for missing in transcript.missing if missing.part == "audio")]
    return replace(medium, origin="speech", revision=revision, note=" ".join(notes).strip()), speech_lines(transcript)


def _with_screen_text(source: Source, medium: Medium, lines: list[EvidenceLine]) -> Words:
    from seehear.ocr.pipeline import timed_screen_text

    try:
        shown = timed_screen_text(source, Span(0, source.info.duration))
    except SeehearError as error:
        if not medium.origin:
            raise
        return replace(medium, note=f"{medium.note} Its screen was not read. {error.message}".strip()), lines
    screen = [EvidenceLine(text.start, text.end, text.text, "screen", track=_SCREEN_TRACK) for text in shown]
    return replace(medium, screen_read=True), lines + screen


def _subtitle_lines(tracks: Iterable[Sequence[Cue]]) -> list[EvidenceLine]:
    # The longest first: a "forced" track holds only a few signs.
    fullest = sorted(filter(None, tracks), key=lambda cues: -len(cues).bit_length())[:_MAX_TRACKS]
    return [
        EvidenceLine(cue.start, cue.end, cue.text, "subtitles", track=track)
        for track, cues in enumerate(fullest)
        for cue in cues
    ]
