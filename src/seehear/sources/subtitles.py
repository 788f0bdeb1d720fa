"""The subtitles of a medium: its own tracks, and the files of the same name beside it."""

from dataclasses import dataclass, field
from pathlib import Path

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.media.probe import StreamFacts
from seehear.media.sidecars import Sidecar, find_sidecars
from seehear.media.subtitle_streams import embedded_cues
from seehear.media.subtitles import MAX_SUBTITLE_BYTES, Cue, SubtitleFile, read_subtitle_file
from seehear.media.suffixes import BITMAP_SUBTITLE_SUFFIXES, UNREAD_SUBTITLE_SUFFIXES
from seehear.sources.resolution import Source
from seehear.store.cache import CacheEntry
from seehear.store.identity import media_key

__all__ = ["Cue", "SkippedTrack", "Subtitles", "Track", "sidecars_of", "subtitles_of"]

_IS_BITMAP = "it holds pictures, not text"


@dataclass(frozen=True)
class Track:
    """`origin` is `embedded`, with the `stream` index, or `sidecar`, with the `path` and its `encoding`."""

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


@dataclass(frozen=True)
class SkippedTrack:
    """`faulty` marks text that should have been readable."""

    name: str
    reason: str
    faulty: bool = False


@dataclass(frozen=True)
class Subtitles:
    tracks: list[Track] = field(default_factory=list)
    skipped: list[SkippedTrack] = field(default_factory=list)

    @property
    def speech_tracks(self) -> list[Track]:
        """The tracks that stand for the speech, the fullest first. Without one, the speech must be transcribed."""
        spoken = [track for track in self.tracks if track.stands_for_speech]
        return sorted(spoken, key=lambda track: -len(track.cues).bit_length())

    @property
    def faults(self) -> list[str]:
        """A sentence for each track or cue that should have been readable and was not."""
        unread = [track.reason for track in self.skipped if track.faulty]
        return unread + [track.fault for track in self.tracks if track.fault]


def subtitles_of(source: Source) -> Subtitles:
    """Every text track that has cues, sidecars first. One that cannot be read is skipped, with the reason."""
    found = [_sidecar(source, sidecar) for sidecar in find_sidecars(source.path)] + list(_embedded(source))
    return Subtitles(
        [track for track in found if isinstance(track, Track) and track.cues],
        [track for track in found if isinstance(track, SkippedTrack)],
    )


def sidecars_of(media: Path) -> list[Path]:
    return [sidecar.path for sidecar in find_sidecars(media)]


def _sidecar(source: Source, sidecar: Sidecar) -> Track | SkippedTrack | None:
    path, tags = sidecar.path, ".".join(sidecar.tags)
    if path.suffix.lower() in BITMAP_SUBTITLE_SUFFIXES:
        return SkippedTrack(path.name, _IS_BITMAP)
    if path.suffix.lower() in UNREAD_SUBTITLE_SUFFIXES:
        return SkippedTrack(path.name, "its format is not read; save it as SRT")
    if "danmaku" in tags.lower():
        return SkippedTrack(path.name, "it holds viewers' comments, not speech")
    try:
        entry = CacheEntry(source.key, SubtitleFile, "sidecar", media_key(path))
        file = entry.load() or entry.save(read_subtitle_file(path))
    except PermissionError:
        return SkippedTrack(path.name, f"No permission to read {path}.", faulty=True)
    except SeehearError as error:
        # Other programs leave JSON of their own beside a video.
        is_other = path.suffix.lower() == ".json" and error.code != "damaged_subtitles"
        return None if is_other else SkippedTrack(path.name, error.message, faulty=True)
    return Track(sidecar.language, "sidecar", file.cues, path=path, encoding=file.encoding)


def _embedded(source: Source) -> list[Track | SkippedTrack]:
    streams = [stream for stream in source.info.streams if stream.type == "subtitle"]
    if not streams:
        return []
    entry = CacheEntry(source.key, dict[int, list[Cue] | None], "embedded")
    if (cues := entry.load()) is None:
        call = current_call()
        cues = entry.save(
            embedded_cues(source.path, lambda time: call.progress("Reading subtitles", time, source.info.duration))
        )
    return [_stream_track(stream, cues) for stream in streams]


def _stream_track(stream: StreamFacts, cues_by_stream: dict[int, list[Cue] | None]) -> Track | SkippedTrack:
    name = f"stream {stream.index} ({', '.join(filter(None, (stream.codec, stream.language))) or 'unknown format'})"
    if stream.index not in cues_by_stream:
        return SkippedTrack(name, _IS_BITMAP if stream.codec else "its format cannot be decoded")
    if (cues := cues_by_stream[stream.index]) is None:
        return SkippedTrack(
            name, f"Stream {stream.index} is over the limit of {MAX_SUBTITLE_BYTES // 10**6} MB.", faulty=True
        )
    return Track(stream.language, "embedded", cues, stream.title, stream.index)
