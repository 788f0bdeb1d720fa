"""An export's request and report, and the state that a writer works with."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from seehear.destination import Destination
from seehear.export.formats import ExportFormat
from seehear.geometry import Rect
from seehear.result import MissingPart
from seehear.store.exports import WHOLE_SUBTITLES
from seehear.store.identity import lasting_id
from seehear.timecode import Span

if TYPE_CHECKING:
    from seehear.export.words import WordSources
    from seehear.media.probe import StreamFacts
    from seehear.sources.resolution import Source


@dataclass(frozen=True)
class ExportRequest:
    """The arguments of `video_export`. With a `quote`, `span` is where to look for it."""

    destination: Destination
    format: ExportFormat
    span: Span
    quote: str
    snap: bool
    burn_subtitles: bool
    labels: bool | None
    words: str
    width: int
    audio_track: int | None
    ignore: Rect | None
    slides: bool


@dataclass
class ExportReport:
    """What a file holds. A field is None where its format has no such thing.

    Attributes:
        quote: The words that the quote matched.
        is_cut_estimated: Whether the quote was timed by a transcript that only guesses its words' times.
        origin: Where the words come from, for a reader.
        is_from_subtitles: Whether they come from subtitles, and not from a transcript.
        tracks: The audio tracks in a clip, counted from 1.
    """

    span: Span
    quote: str | None = None
    is_cut_estimated: bool = False
    origin: str | None = None
    is_from_subtitles: bool = False
    size: tuple[int, int] | None = None
    tracks: list[int] = field(default_factory=list)
    cues: int | None = None
    slides: int | None = None
    picture_folder: Path | None = None
    missing: list[MissingPart] = field(default_factory=list)


@dataclass(frozen=True)
class Export:
    """An export under way. `draft` is where its file is built, in an empty folder. `report.span` is what it holds."""

    source: "Source"
    request: ExportRequest
    draft: Path
    report: ExportReport

    @property
    def word_sources(self) -> "WordSources":
        from seehear.export.words import WordSources

        request = self.request
        return WordSources(self.source, request.span, request.words, request.audio_track, request.destination.path)

    def choose_tracks(self) -> dict[int, "StreamFacts"]:
        """Return audio tracks by number: the one asked for, else those that were transcribed, else the player's."""
        tracks = dict(enumerate(self.source.info.audio_streams, 1))
        numbers: Iterable[int] = [number for number, track in tracks.items() if track.main]
        if self.request.audio_track:
            numbers = [self.request.audio_track]
        elif len(tracks) > 1 and (stored := self.word_sources.load_transcript()) and stored.transcript:
            numbers = stored.transcript.tracks or numbers
        return {number: tracks[number] for number in numbers}

    def deliver(self, parts: Iterable[str] | None = None) -> None:
        """Put the draft in its place, after writing `parts` to it as UTF-8 if it is text."""
        if parts is not None:
            with self.draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
                file.writelines(parts)
        is_whole = self.report.is_from_subtitles and self.report.span == Span(0, self.source.info.duration)
        tags = [lasting_id(self.source.key), *([WHOLE_SUBTITLES] if is_whole else [])]
        self.request.destination.deliver(self.draft, tags)
