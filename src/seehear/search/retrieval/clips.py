"""What a search is asked, and what it finds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from seehear.result import MissingPart
from seehear.search.db.rows import EvidenceLine, Medium
from seehear.search.library.selection import Selection
from seehear.sources.links import jump_link


@dataclass(frozen=True)
class SearchRequest:
    """Words, an example picture or both, and how many clips are wanted. Without `kinds`, all are searched."""

    query: str
    count: int
    kinds: frozenset[str] | None = None
    image: Path | None = None
    selection: Selection = field(default_factory=Selection)
    is_exact: bool = False
    skipped: int = 0
    """How many clips earlier pages have shown."""

    def covers(self, kind: str) -> bool:
        return self.kinds is None or kind in self.kinds


@dataclass(frozen=True)
class Clip:
    """A stretch of a medium that matches.

    Attributes:
        match: The best sentence in it, or for a picture the moment of its frame, with no text.
        score: Between 0 and 1, comparable between kinds.
        frame: The file of a picture hit's frame, if the medium is there to take it from.
        by_name: Whether the medium's name matched, and not what is said or shown here.
    """

    medium: Medium
    start: float
    end: float
    lines: Sequence[EvidenceLine]
    match: EvidenceLine
    score: float
    is_good: bool
    frame: Path | None = None
    by_name: bool = False

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def kind(self) -> str:
        return self.match.kind

    @property
    def url(self) -> str:
        link = jump_link(self.medium.location, self.start)
        return link.partition("#")[0] if self.medium.is_still else link


@dataclass(frozen=True)
class Findings:
    """A page of clips: the best first, or mentions in their order.

    Attributes:
        words_only: Why sentence embeddings played no part, if they did not.
        changed: Media that matched, but whose files no longer hold what was indexed.
        missing: The kinds that could not be searched.
        total: How many clips all pages have.
    """

    clips: list[Clip] = field(default_factory=list)
    searched: Sequence[Medium] = ()
    words_only: str = ""
    changed: Sequence[Medium] = ()
    missing: Sequence[MissingPart] = ()
    total: int = 0

    @property
    def has_good_match(self) -> bool:
        return any(clip.is_good for clip in self.clips)
