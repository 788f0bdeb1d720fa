"""What the library stores."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Kind = Literal["subtitles", "speech", "screen"]
AddedBy = Literal["indexed", "read", "site"]
"""Why a medium is there: it was indexed, it was transcribed for another tool, or a site search found it."""


@dataclass(frozen=True)
class EvidenceLine:
    """Words said or shown. Each language of subtitles is a track, and so is the screen."""

    start: float
    end: float
    text: str
    kind: Kind
    speaker: str = ""
    track: int = 0


@dataclass(frozen=True)
class Medium:
    location: str
    key: str
    title: str
    duration: float
    shelf: AddedBy
    origin: Literal["subtitles", "speech", ""]
    covered: float
    """How many seconds of it the stored words stand for."""
    stamp: str = ""
    """The state of its subtitle files."""
    revision: str = ""
    """That of the stored transcript which the lines were last compared with."""
    screen_read: bool = False
    note: str = ""
    layout: str = ""
    embedder: str = ""
    stored_at: float = 0.0
    id: int = 0

    @property
    def is_url(self) -> bool:
        return self.location.startswith(("http:", "https:"))

    @property
    def gone(self) -> bool:
        try:
            return not self.is_url and not Path(self.location).is_file()
        except OSError:
            return True

    @property
    def is_whole(self) -> bool:
        return self.covered >= self.duration - 1


@dataclass(frozen=True)
class Passage:
    """Numbers of lines. A clip may open at any from `first` to `last`, and then run on as far as `reach`."""

    first: int
    last: int
    reach: int


@dataclass(frozen=True)
class IndexEntry:
    """A medium with all that is stored for it. The vectors are packed, and empty without an embedder."""

    medium: Medium
    lines: list[EvidenceLine]
    terms: list[list[str]] = field(repr=False)
    line_vectors: bytes = field(repr=False)
    passages: list[Passage] = field(repr=False)
    passage_vectors: bytes = field(repr=False)


@dataclass(frozen=True)
class Excerpt:
    """A passage's lines, of which the first `openings` may open a clip."""

    medium: int
    openings: int
    lines: list[EvidenceLine]
    terms: list[list[str]]
    vectors: bytes
