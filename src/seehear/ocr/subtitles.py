"""Subtitles that are stored as pictures (PGS, VobSub), read as text."""

from dataclasses import replace
from typing import TYPE_CHECKING

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.media.subtitles import Cue
from seehear.ocr import OCR_VERSION
from seehear.ocr.doubts import without_marks
from seehear.sources.resolution import Source
from seehear.sources.subtitles import (
    BitmapTrack,
    SkippedTrack,
    Subtitles,
    build_bitmap_track,
    read_bitmaps,
    subtitles_of,
)
from seehear.store.cache import CacheEntry
from seehear.timecode import Span

if TYPE_CHECKING:
    from PIL import Image

# A disc may hold thirty languages, and each costs a minute or two.
_MAX_TRACKS = 3
_BEST_READ_LANGUAGES = ("en", "zh", "chi")
_CUES_BETWEEN_SAVES = 50
_STAGE = "Reading subtitles from pictures"


def read_all_subtitles(source: Source, span: Span | None = None) -> Subtitles:
    """Return a medium's subtitles, with those that are pictures read by OCR as far as `span` goes."""
    found = subtitles_of(source)
    tracks = list(found.tracks)
    skipped = list(found.skipped)
    span = span or Span(0.0, source.info.duration)
    ranked = sorted(found.bitmap_tracks, key=_rank)
    for track in ranked[:_MAX_TRACKS]:
        try:
            cues = _read_cues(source, track, span)
        except SeehearError as error:
            skipped.append(SkippedTrack(track.name, f"{track.name} holds pictures. {error.message}", faulty=True))
            continue
        if unread := [cue for cue in cues if not cue.text]:
            fault = f"No text could be read in {len(unread)} of the {len(cues)} pictures of {track.name}."
            skipped.append(SkippedTrack(track.name, fault, faulty=True))
        if read := [cue for cue in cues if cue.text]:
            tracks.append(build_bitmap_track(source, track, read, span))
    reason = f"it holds pictures, and only {_MAX_TRACKS} such tracks are read"
    skipped += [SkippedTrack(track.name, reason) for track in ranked[_MAX_TRACKS:]]
    return replace(found, tracks=tracks, skipped=skipped, bitmap_tracks=[])


def _rank(track: BitmapTrack) -> tuple[bool, bool]:
    return track.forced, not (track.language or "").lower().startswith(_BEST_READ_LANGUAGES)


def _read_cues(source: Source, track: BitmapTrack, span: Span) -> list[Cue]:
    """Return a cue for each picture, with no text where none could be read. A call that is stopped resumes."""
    whole = CacheEntry(source.key, list[Cue], "bitmap cues", track.key, span, version=OCR_VERSION)
    if (cues := whole.load()) is not None:
        return cues
    call = current_call()
    entry = CacheEntry(source.key, dict[float, str], "bitmap texts", track.key, version=OCR_VERSION)
    texts = entry.load() or {}
    cues = []
    for bitmap in read_bitmaps(source, track, span):
        call.progress(_STAGE, max(bitmap.start - span.start, 0), span.seconds)
        if bitmap.start not in texts:
            texts[bitmap.start] = _read_bitmap(bitmap.image)
            if len(texts) % _CUES_BETWEEN_SAVES == 0:
                entry.save(texts)
        cues.append(Cue(bitmap.start, bitmap.end, texts[bitmap.start]))
    entry.save(texts)
    return whole.save(cues)


def _read_bitmap(image: "Image.Image") -> str:
    from seehear.ocr.order import in_reading_order
    from seehear.ocr.reader import ScreenReader

    text = "\n".join(row.text.strip() for row in in_reading_order(ScreenReader().read(image)))
    return text if without_marks(text).strip() else ""
