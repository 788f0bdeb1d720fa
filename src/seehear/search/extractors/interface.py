"""What the library asks of each kind of evidence."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

from seehear.search.db.rows import SPEECH, SUBTITLES, EvidenceLine, PackedPictures
from seehear.sources.resolution import Source


@dataclass(frozen=True)
class IndexOptions:
    """What a caller wants indexed, and how.

    Attributes:
        extra_kinds: The kinds to extract besides those that always are.
        skipped_kinds: The kinds to leave for later, though they are extracted by default.
        vocabulary: Names and jargon that the speech holds.
        language: The language of the speech. None stands for the setting.
        speakers: How many people speak. None stands for the setting.
    """

    extra_kinds: frozenset[str] = frozenset()
    skipped_kinds: frozenset[str] = frozenset()
    vocabulary: tuple[str, ...] = ()
    language: str | None = None
    speakers: int | None = None

    def wants(self, extractor: "Extractor") -> bool:
        return extractor.kind not in self.skipped_kinds and (extractor.is_default or extractor.kind in self.extra_kinds)

    def add_kinds(self, kinds: Iterable[str]) -> Self:
        """Return these options with more kinds to extract."""
        return replace(self, extra_kinds=self.extra_kinds.union(kinds))

    @property
    def needs_picture(self) -> bool:
        """Whether a download must hold more than the audio and the subtitles."""
        return bool(self.extra_kinds - {SPEECH, SUBTITLES})

    @property
    def speech_digest(self) -> str:
        """A name for what was asked of the speech. Empty when nothing was."""
        if not self.vocabulary and self.language is None and self.speakers is None:
            return ""
        return hashlib.sha256(ascii((self.vocabulary, self.language, self.speakers)).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Evidence:
    """What one extractor found in one medium. The attributes that `Medium` has too mean the same here.

    Attributes:
        labels: The language or title of each track of lines, by its number, as far as they are known.
        stands_for_speech: Whether these are the words that are spoken, so that no other kind need supply them.
    """

    lines: Sequence[EvidenceLine] = ()
    pictures: PackedPictures = field(default_factory=PackedPictures)
    labels: Sequence[str] = ()
    stands_for_speech: bool = False
    note: str = ""
    damage: str = ""
    revision: str = ""
    stand_in: str = ""


class Extractor(Protocol):
    """One kind of evidence. It imports what is heavy only when it runs."""

    kind: str
    """Its name in `library_search(kinds=...)`, in clips and in the database."""
    version: int
    """Raise it when the same medium would give other evidence. Indexing then extracts this kind again."""
    is_default: bool
    """Whether it runs without being asked for."""

    def applies_to(self, source: Source, found: Mapping[str, Evidence]) -> bool:
        """Tell whether there is anything to look for, given what earlier extractors have `found`."""

    def extract(self, source: Source, options: IndexOptions, found: Mapping[str, Evidence]) -> Evidence:
        """Return the evidence of the whole medium. Slow work reports progress, and resumes when called again."""
