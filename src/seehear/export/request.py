"""An export's destination, request and report, and the state that a writer works with."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from seehear.errors import ErrorCode, SeehearError
from seehear.export.formats import ExportFormat
from seehear.files import replacing
from seehear.geometry import Rect
from seehear.result import MissingPart
from seehear.store.cache_folders import media_folder
from seehear.store.exports import WHOLE_SUBTITLES, record_export
from seehear.store.identity import lasting_id
from seehear.timecode import Span

if TYPE_CHECKING:
    from seehear.export.words import WordSources
    from seehear.media.probe import StreamFacts
    from seehear.sources.resolution import Source


@dataclass(frozen=True)
class Destination:
    """Where an export goes. It is built in the cache and arrives whole, or not at all."""

    path: Path
    overwrite: bool

    def check(self, source: Path | None = None) -> None:
        """Raise now what would stop the file from being saved once the work is done."""
        if os.path.isdir(self.path):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
            raise SeehearError(ErrorCode.NOT_A_FILE, f"{self.path} is a folder. Name a file.")
        if source and self.path.exists() and self.path.samefile(source):
            raise SeehearError(ErrorCode.FILE_EXISTS, f"{self.path} is the source itself. Name another file.")
        if self.path.exists() and not self.path.is_file():
            raise SeehearError(ErrorCode.NOT_A_FILE, f"{self.path} is a pipe or a device. Name a regular file.")
        if os.path.lexists(self.path) and not self.overwrite:
            raise SeehearError(ErrorCode.FILE_EXISTS, f"{self.path} exists. Name another file, or ask to overwrite it.")
        folder = next((parent for parent in self.path.parents if parent.exists()), None)
        if folder is None or not folder.is_dir():
            raise SeehearError(
                ErrorCode.NOT_FOUND, f"Cannot save {self.path}: {folder or self.path.anchor} is not a folder."
            )
        if not os.access(folder, os.W_OK):
            raise SeehearError(ErrorCode.PERMISSION_DENIED, f"No permission to write in {folder}. Name another folder.")

    def deliver(self, built: Path) -> None:
        """Copy a finished file into place. On Windows, a moved one would keep the cache's permissions."""
        with replacing(self.path) as draft:
            shutil.copyfile(built, draft)
            self.check()


@contextmanager
def scratch_folder(key: str) -> Iterator[Path]:
    """Yield an empty folder in a source's cache, so that a killed export leaves nothing among the user's files."""
    parent = media_folder(key)
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="export-", dir=parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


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
        record_export(self.draft, [lasting_id(self.source.key), *([WHOLE_SUBTITLES] if is_whole else [])])
        self.request.destination.deliver(self.draft)
