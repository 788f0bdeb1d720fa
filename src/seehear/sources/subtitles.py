"""The subtitles of a medium: its own tracks, and the files of the same name beside it."""

from dataclasses import dataclass, field
from pathlib import Path

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.media.probe import StreamFacts
from seehear.media.subtitle_streams import embedded_cues
from seehear.media.subtitles import MAX_SUBTITLE_BYTES, Cue, SubtitleFile, read_subtitle_file
from seehear.sources.resolution import Source
from seehear.store.cache import CacheEntry
from seehear.store.identity import media_key

__all__ = ["Cue", "SkippedTrack", "Subtitles", "Track", "sidecars_of", "subtitles_of"]

_TEXT_SUFFIXES = (".ass", ".bcc", ".json", ".srt", ".ssa", ".vtt")
_BITMAP_SUFFIXES = (".idx", ".sup")
_MEDIA_SUFFIXES = (".avi", ".flac", ".flv", ".m4a", ".mkv", ".mov", ".mp3", ".mp4", ".ts", ".wav", ".webm")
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


def subtitles_of(source: Source) -> Subtitles:
    """Every text track that has cues, sidecars first. One that cannot be read is skipped, with the reason."""
    found = [_sidecar(source, path) for path in sidecars_of(source.path)] + list(_embedded(source))
    return Subtitles(
        [track for track in found if isinstance(track, Track) and track.cues],
        [track for track in found if isinstance(track, SkippedTrack)],
    )


def sidecars_of(media: Path) -> list[Path]:
    """`x.srt`, `x.zh-CN.ass` or `x.mp4.srt` for `x.mp4`, but not the `x.part2.srt` of an `x.part2.mp4`."""
    prefix = f"{media.stem}.".casefold()
    try:
        kin = sorted(path for path in media.parent.iterdir() if path.name.casefold().startswith(prefix))
    except OSError:
        return []
    longer_names = tuple(
        f"{path.stem}.".casefold()
        for path in kin
        if path.suffix.lower() in _MEDIA_SUFFIXES and len(path.stem) > len(media.stem)
    )
    return [
        path
        for path in kin
        if path.suffix.lower() in _TEXT_SUFFIXES + _BITMAP_SUFFIXES
        and not path.name.casefold().startswith(longer_names)
        and not path.name.endswith(".info.json")
        and path.is_file()
    ]


def _sidecar(source: Source, path: Path) -> Track | SkippedTrack | None:
    tags = path.stem[len(source.path.stem) :].removeprefix(source.path.suffix).strip(".")
    if path.suffix.lower() in _BITMAP_SUFFIXES:
        return SkippedTrack(path.name, _IS_BITMAP)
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
    return Track(tags or None, "sidecar", file.cues, path=path, encoding=file.encoding)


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
