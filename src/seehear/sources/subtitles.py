"""The subtitles of a medium: its own tracks, and the files that belong to it by name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.media.container import describe_denial, open_bitmap_subtitles, open_media
from seehear.media.packets import origin_of
from seehear.media.probe import StreamFacts
from seehear.media.sidecars import Sidecar, describe_alone, find_sidecars
from seehear.media.subtitles import MAX_SUBTITLE_BYTES, Cue, CueSheet, read_subtitle_file
from seehear.media.subtitles.cleanup import clean_cues
from seehear.media.subtitles.coverage import explain_gaps, explain_label, find_hour_offset, shift_cues
from seehear.media.subtitles.cues import BitmapCue, StyledCue
from seehear.media.suffixes import BITMAP_SUBTITLE_SUFFIXES, UNREAD_SUBTITLE_SUFFIXES
from seehear.sources.resolution import SUBTITLE_FILE, Source
from seehear.store.cache import CacheEntry
from seehear.store.exports import WHOLE_SUBTITLES, is_own_export
from seehear.store.identity import file_signature, lasting_id
from seehear.timecode import Span, clock

BURNT_IN = "burnt-in"
TRANSLATION = "translation"

_BITMAP_CODECS = ("dvb_subtitle", "dvd_subtitle", "hdmv_pgs_subtitle", "xsub")
_DANMAKU_LABEL = re.compile("danmaku|danmu|弹幕|彈幕|弾幕", re.IGNORECASE)
_DANMAKU_REASON = "it holds viewers' comments, not speech"
_CACHE_VERSION = 3


@dataclass(frozen=True)
class Track:
    """Text subtitles. `origin` is `embedded`, with the `stream` index, `sidecar`, with `path`, `burnt-in` or
    `translation`.
    """

    language: str | None
    origin: str
    cues: list[Cue]
    title: str | None = None
    stream: int | None = None
    path: Path | None = None
    encoding: str | None = None
    stands_for_speech: bool = True
    """False for a forced or signs-only track and the like, beside which the speech must still be transcribed."""
    note: str | None = None
    """Why it does not stand for the speech, or how its times were shifted."""
    fault: str | None = None
    """Which of its cues could not be read. A result that holds the track is then partial."""
    stored_at: float = 0.0
    """When a translation last changed, as a Unix time."""


@dataclass(frozen=True)
class BitmapTrack:
    """Subtitles stored as pictures: `stream` of the sidecar at `path` or, without one, of the medium itself."""

    name: str
    language: str | None
    title: str | None
    stream: int
    path: Path | None
    label: str
    """Its title, flags and the tags in its name, which may mark it as forced."""
    key: str
    """Tells it from the medium's other tracks, and changes when it does."""

    @property
    def forced(self) -> bool:
        return explain_label(self.label) is not None


@dataclass(frozen=True)
class SkippedTrack:
    """Subtitles that were not read. `faulty` marks those that should have been readable."""

    name: str
    reason: str
    faulty: bool = False


@dataclass(frozen=True)
class Subtitles:
    tracks: list[Track] = field(default_factory=list)
    skipped: list[SkippedTrack] = field(default_factory=list)
    bitmap_tracks: list[BitmapTrack] = field(default_factory=list)

    @property
    def speech_tracks(self) -> list[Track]:
        """The tracks that stand for the speech, the fullest first. Without one, the speech must be transcribed."""
        spoken = [track for track in self.tracks if track.stands_for_speech]
        return sorted(spoken, key=lambda track: -len(track.cues).bit_length())

    @property
    def ranked_tracks(self) -> list[Track]:
        """All tracks, with those that stand for the speech first."""
        return self.speech_tracks + [track for track in self.tracks if not track.stands_for_speech]

    @property
    def faults(self) -> list[str]:
        """A sentence for each track or cue that should have been readable and was not."""
        unread = [track.reason for track in self.skipped if track.faulty]
        return unread + [track.fault for track in self.tracks if track.fault]


_Found = Track | BitmapTrack | SkippedTrack


def subtitles_of(source: Source) -> Subtitles:
    """Return every track that has cues, sidecars first. One that cannot be read is skipped, with the reason."""
    if source.info.format == SUBTITLE_FILE:
        sheet = read_subtitle_file(source.path)
        language = describe_alone(source.path).language
        track = Track(language, "sidecar", sheet.cues, path=source.path, encoding=sheet.encoding, fault=sheet.fault)
        return Subtitles([track])
    found = [track for sidecar in find_sidecars(source.path) for track in _read_sidecar(source, sidecar)]
    found = _skip_own_exports(source, [*found, *_read_embedded(source)])
    return Subtitles(
        [track for track in found if isinstance(track, Track)],
        [track for track in found if isinstance(track, SkippedTrack)],
        [track for track in found if isinstance(track, BitmapTrack)],
    )


def read_bitmaps(source: Source, track: BitmapTrack, span: Span) -> Iterator[BitmapCue]:
    """Yield the pictures of a track that show within `span`, as dark text on white."""
    # NumPy is slow to import, and few files have such a track.
    from seehear.media.subtitles.bitmaps import decode_bitmaps

    with open_bitmap_subtitles(track.path) if track.path else open_media(source.path) as container:
        yield from decode_bitmaps(container, track.stream, span, 0.0 if track.path else origin_of(container))


def build_bitmap_track(source: Source, track: BitmapTrack, cues: Iterable[Cue], span: Span) -> Track:
    """Make a text track of the words that were read from the pictures within `span`."""
    cleaned = clean_cues(StyledCue(cue.start, cue.end, cue.text) for cue in cues)
    doubt = explain_label(track.label) or explain_gaps(cleaned, Span(span.start, min(span.end, source.info.duration)))
    return Track(
        language=track.language,
        origin="sidecar" if track.path else "embedded",
        cues=cleaned,
        title=track.title,
        stream=None if track.path else track.stream,
        path=track.path,
        stands_for_speech=doubt is None,
        note=" ".join(["Read from pictures by OCR.", *_describe_doubt(doubt)]),
    )


def _skip_own_exports(source: Source, found: list[_Found]) -> list[_Found]:
    """Skip what seehear exported from this medium: it holds the edits of its day, and its times may start later.

    A whole export of subtitles stays if it is all that is left of them.
    """
    paths = [track.path for track in found if isinstance(track, Track)]
    own = {path for path in paths if path and is_own_export(path, lasting_id(source.key))}
    if len(own) == len(paths):
        own = {path for path in own if not is_own_export(path, WHOLE_SUBTITLES)}
    return [
        SkippedTrack(track.path.name, "seehear exported it from this file, and it is unchanged")
        if isinstance(track, Track) and track.path and track.path in own
        else track
        for track in found
    ]


def _read_sidecar(source: Source, sidecar: Sidecar) -> Iterable[_Found]:
    path = sidecar.path
    suffix = path.suffix.lower()
    label = " ".join(sidecar.tags)
    if suffix in UNREAD_SUBTITLE_SUFFIXES:
        return [SkippedTrack(path.name, "its format is not read; save it as SRT")]
    if _DANMAKU_LABEL.search(label):
        return [SkippedTrack(path.name, _DANMAKU_REASON)]
    try:
        if suffix in BITMAP_SUBTITLE_SUFFIXES:
            return _list_bitmap_tracks(sidecar, label)
        entry = CacheEntry(source.key, CueSheet, "sidecar", file_signature(path), version=_CACHE_VERSION)
        sheet = entry.load() or entry.save(read_subtitle_file(path))
    except PermissionError:
        return [SkippedTrack(path.name, describe_denial(path), faulty=True)]
    except SeehearError as error:
        # Other programs leave JSON of their own beside a video.
        is_other = suffix == ".json" and error.code != ErrorCode.DAMAGED_SUBTITLES
        return [] if is_other else [SkippedTrack(path.name, error.message, faulty=True)]
    track = Track(sidecar.language, "sidecar", sheet.cues, path=path, encoding=sheet.encoding)
    return _fit_track(track, sheet, path.name, label, source.info.duration)


def _list_bitmap_tracks(sidecar: Sidecar, label: str) -> list[BitmapTrack]:
    path = sidecar.path
    with open_bitmap_subtitles(path) as container:
        streams = container.streams.subtitles
        return [
            BitmapTrack(
                name=path.name if len(streams) == 1 else f"{path.name}, stream {stream.index}",
                language=stream.metadata.get("language") or sidecar.language,
                title=None,
                stream=stream.index,
                path=path,
                label=label,
                key=f"{file_signature(path)}-{stream.index}",
            )
            for stream in streams
        ]


def _read_embedded(source: Source) -> Iterator[_Found]:
    streams = [stream for stream in source.info.streams if stream.type == "subtitle"]
    has_text = any(stream.codec not in _BITMAP_CODECS for stream in streams)
    sheets = _load_embedded_text(source) if has_text else {}
    for stream in streams:
        name = _name_stream(stream)
        label = " ".join([*stream.disposition, stream.title or ""])
        if _DANMAKU_LABEL.search(label):
            yield SkippedTrack(name, _DANMAKU_REASON)
        elif stream.codec in _BITMAP_CODECS:
            yield BitmapTrack(name, stream.language, stream.title, stream.index, None, label, f"stream-{stream.index}")
        elif stream.index not in sheets:
            yield SkippedTrack(name, "its format cannot be decoded")
        elif (sheet := sheets[stream.index]) is None:
            reason = f"Stream {stream.index} is over the limit of {MAX_SUBTITLE_BYTES // 10**6} MB."
            yield SkippedTrack(name, reason, faulty=True)
        else:
            track = Track(stream.language, "embedded", sheet.cues, stream.title, stream.index)
            yield from _fit_track(track, sheet, name, label, source.info.duration)


def _load_embedded_text(source: Source) -> dict[int, CueSheet | None]:
    entry = CacheEntry(source.key, dict[int, CueSheet | None], "embedded", version=_CACHE_VERSION)
    if (sheets := entry.load()) is not None:
        return sheets
    from seehear.media.subtitles.streams import read_embedded_text

    call = current_call()
    return entry.save(
        read_embedded_text(source.path, lambda time: call.progress("Reading subtitles", time, source.info.duration))
    )


def _name_stream(stream: StreamFacts) -> str:
    return f"stream {stream.index} ({', '.join(filter(None, (stream.codec, stream.language))) or 'unknown format'})"


def _fit_track(track: Track, sheet: CueSheet, name: str, label: str, duration: float) -> Iterator[_Found]:
    """Put a track on the medium's clock, and judge whether it stands for the speech."""
    fault = sheet.fault and f"{name}: {sheet.fault}"
    notes = [sheet.note] if sheet.note else []
    cues = sheet.cues
    if offset := find_hour_offset(cues, duration):
        cues = shift_cues(cues, -offset)
        notes.append(f"Its times started at {clock(offset)}, as an editor's timeline does, and were shifted back.")
    if not cues:
        if reason := fault or sheet.note:
            yield SkippedTrack(name, reason, faulty=bool(fault))
    elif cues[0].start >= duration > 0:
        yield SkippedTrack(name, f"all its cues lie past the end: the first is at {clock(cues[0].start)}")
    else:
        doubt = explain_label(label) or explain_gaps(cues, Span(0, duration), is_set_as_signs=sheet.is_set_as_signs)
        note = " ".join([*notes, *_describe_doubt(doubt)]) or None
        yield replace(track, cues=cues, stands_for_speech=doubt is None, note=note, fault=fault)


def _describe_doubt(doubt: str | None) -> list[str]:
    return [f"It does not stand for the speech: {doubt}."] if doubt else []
