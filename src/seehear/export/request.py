"""An export's request and report, and the state that a writer works with."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from seehear.destination import Destination
from seehear.export.edit import Edit
from seehear.export.formats import ExportFormat, SubtitleStyle
from seehear.geometry import Rect
from seehear.result import MissingPart
from seehear.store.exports import WHOLE_SUBTITLES
from seehear.store.identity import lasting_id
from seehear.timecode import Span

if TYPE_CHECKING:
    from seehear.export.words import WordSources
    from seehear.sources.resolution import Source


@dataclass(frozen=True)
class Passage:
    """A range of a source, or a `quote` within that range. A cut that `is_anywhere` is looked for in every part."""

    source: "Source"
    span: Span
    quote: str = ""
    is_anywhere: bool = False


@dataclass(frozen=True)
class ExportRequest:
    """The arguments of `video_export`. Unless it `is_edit`, it has one part: its range or its quote."""

    destination: Destination
    format: ExportFormat
    parts: Sequence[Passage]
    cut: Sequence[Passage]
    remove: Sequence[str]
    is_edit: bool
    snap: bool
    burn_subtitles: bool
    style: SubtitleStyle
    labels: bool | None
    words: str
    width: int
    audio_track: int | None
    ignore: Rect | None
    slides: bool

    def word_sources(self, source: "Source", span: Span) -> "WordSources":
        from seehear.export.words import WordSources

        return WordSources(source, span, self.words, self.audio_track, self.destination.path)

    def choose_tracks(self, source: "Source") -> Sequence[int]:
        """Return audio tracks by number: the one asked for, else those that were transcribed, else the player's."""
        tracks = source.info.audio_streams
        if self.audio_track and tracks:
            return [self.audio_track]
        stored = self.word_sources(source, Span(0, source.info.duration)).load_transcript() if tracks[1:] else None
        heard = stored.transcript.tracks if stored and stored.transcript else ()
        return heard or [number for number, track in enumerate(tracks, 1) if track.main]


@dataclass
class ExportReport:
    """What a file holds. A field is None where its format has no such thing.

    Attributes:
        span: The range of the first part, in its source.
        quotes: The words that the parts' quotes matched.
        removed: How many `fillers` and `pauses` were cut.
        removed_seconds: How much of the parts all cuts took.
        is_cut_estimated: Whether a cut was timed by a transcript that only guesses its words' times.
        cut_into: When the finished subtitles show that may still hold words that were cut.
        origin: Where the words come from, for a reader.
        is_from_subtitles: Whether they come from subtitles, and not from a transcript.
    """

    span: Span
    quotes: list[str] = field(default_factory=list)
    removed: Counter[str] = field(default_factory=Counter)
    removed_seconds: float = 0.0
    is_cut_estimated: bool = False
    cut_into: list[float] = field(default_factory=list)
    origin: str | None = None
    is_from_subtitles: bool = False
    size: tuple[int, int] | None = None
    cues: int | None = None
    slides: int | None = None
    picture_folder: Path | None = None
    missing: list[MissingPart] = field(default_factory=list)


@dataclass(frozen=True)
class Export:
    """An export under way. `draft` is where its file is built, in an empty folder. `edit` is what it holds."""

    edit: Edit
    request: ExportRequest
    draft: Path
    report: ExportReport

    @property
    def source(self) -> "Source":
        """The source of the first part, which names the export."""
        return self.edit.parts[0].source

    @property
    def timeline(self) -> Span:
        """What the times of its words lie in. An edit starts at 0, and a plain range keeps the source's times."""
        return Span(0, self.edit.seconds) if self.request.is_edit else self.report.span

    @property
    def word_sources(self) -> "WordSources":
        return self.request.word_sources(self.source, self.request.parts[0].span)

    def deliver(self, parts: Iterable[str] | None = None) -> None:
        """Put the draft in its place, after writing `parts` to it as UTF-8 if it is text."""
        if parts is not None:
            with self.draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
                file.writelines(parts)
        is_whole = self.report.is_from_subtitles and not self.request.is_edit
        is_whole &= self.report.span == Span(0, self.source.info.duration)
        tags = [*(lasting_id(part.source.key) for part in self.edit.parts), *([WHOLE_SUBTITLES] if is_whole else [])]
        self.request.destination.deliver(self.draft, tags)
