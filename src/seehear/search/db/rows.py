"""What the library stores."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from seehear.media.suffixes import AUDIO_SUFFIXES, SUBTITLE_SUFFIXES

AddedBy = Literal["indexed", "read", "site"]
"""Why a medium is there: it was indexed on purpose, another tool read it, or a site search found it."""

SUBTITLES = "subtitles"
SPEECH = "speech"
SCREEN = "screen"
VISUAL = "visual"

FIRST_TRANSLATION = 1000
"""The user's translations are tracks of subtitles, numbered from here."""

LINES_BEFORE = 4
"""How many lines before a clip's start have a say in its score."""


@dataclass(frozen=True)
class EvidenceLine:
    """Words said or shown. `track` counts within the kind: each language of subtitles is one."""

    start: float
    end: float
    text: str
    kind: str
    speaker: str = ""
    track: int = 0

    @property
    def words(self) -> str:
        """The text without the speaker's name, with which a cue may start."""
        is_named = self.kind == SUBTITLES and self.speaker and self.text.startswith(self.speaker)
        return self.text.removeprefix(self.speaker).lstrip(":： ") if is_named else self.text


@dataclass(frozen=True)
class EvidenceTrack:
    """A series of lines or pictures that a medium holds. `label` is its language or title, where that is known."""

    kind: str
    number: int = 0
    label: str = ""


@dataclass(frozen=True)
class PackedPictures:
    """The embeddings of a medium's frames, with their times, as the table `library_pictures` describes them."""

    times: bytes = field(default=b"", repr=False)
    embeddings: bytes = field(default=b"", repr=False)

    def __bool__(self) -> bool:
        return bool(self.times)


@dataclass(frozen=True)
class Medium:
    """One file or URL in the library."""

    location: str
    key: str
    source_title: str
    duration: float
    added_by: AddedBy
    origin: str = ""
    """The kind of evidence that stands for its speech, if any does."""
    covered: float = 0.0
    """How many seconds of it the stored evidence stands for."""
    versions: Mapping[str, int] = field(default_factory=dict, hash=False)
    """Each kind that was looked for, with the version of its extractor."""
    tracks: tuple[EvidenceTrack, ...] = ()
    is_still: bool = False
    note: str = ""
    """What else is lacking, such as subtitles that could not be read."""
    damage: str = ""
    """Where the file is cut short or does not decode."""
    stamp: str = ""
    """The state of its subtitle files."""
    revision: str = ""
    """The revision of the stored transcripts that the lines were last compared with."""
    stand_in: str = ""
    """Which model wrote its speech down in place of which, if one did."""
    speech_options: str = ""
    """A digest of the language, speaker count and vocabulary that were asked for."""
    edits: str = ""
    """The revision of the user's names and corrections that the lines show."""
    layout: str = ""
    embedder: str = ""
    stored_at: float = 0.0
    id: int = 0
    speakers: tuple[str, ...] = ()
    is_catalogued: bool = False
    """Whether its speakers, its date and its wordings are stored."""
    recorded: str = ""
    """When it was recorded or published, as a local time in ISO form."""
    own_title: str = ""
    """The title that the user gave it."""

    @property
    def title(self) -> str:
        return self.own_title or self.source_title

    @property
    def date(self) -> str:
        return self.recorded[:10]

    @property
    def kinds(self) -> frozenset[str]:
        """The kinds of evidence that it holds."""
        return frozenset(track.kind for track in self.tracks)

    @property
    def has_words(self) -> bool:
        return any(track.kind != VISUAL for track in self.tracks)

    @property
    def may_have_picture(self) -> bool:
        """Whether its name allows it to be a video or a photo."""
        return Path(self.location).suffix.lower() not in AUDIO_SUFFIXES | SUBTITLE_SUFFIXES | {".json"}

    @property
    def untried_kinds(self) -> list[str]:
        """The kinds that are indexed only on request, that it may hold, and that were never looked for."""
        return [kind for kind in (SCREEN, VISUAL) if kind not in self.versions and self.may_have_picture]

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
class Contents:
    """A medium with its evidence as it was extracted, before the user's corrections to subtitles."""

    medium: Medium
    lines: list[EvidenceLine] = field(repr=False)
    pictures: PackedPictures = field(default_factory=PackedPictures)
    embeddings: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """The packed embedding of each text that has one already, by the medium's `embedder`."""


@dataclass(frozen=True)
class Passage:
    """Numbers of lines. A clip may open at any from `first` to `last`, and then run on as far as `reach`."""

    first: int
    last: int
    reach: int


@dataclass(frozen=True)
class IndexEntry:
    """A medium with all that is stored for it. Embeddings are packed, and empty where there is none."""

    medium: Medium
    lines: list[EvidenceLine] = field(repr=False)
    originals: list[EvidenceLine] = field(repr=False)
    """The lines before the user's corrections, if those changed any."""
    terms: list[list[str]] = field(repr=False)
    line_embeddings: list[bytes] = field(repr=False)
    passages: list[Passage] = field(repr=False)
    passage_embeddings: bytes = field(repr=False)
    pictures: PackedPictures


@dataclass(frozen=True)
class Wording:
    """All that one speaker says in one track, as the table `library_wordings` describes it."""

    kind: str
    track: int
    speaker: str
    spelling: bytes = field(repr=False)
    lines: bytes = field(repr=False)


@dataclass(frozen=True)
class Excerpt:
    """Consecutive lines of one track. Those numbered in `starts` may start a clip."""

    medium: int
    starts: range
    lines: list[EvidenceLine]
    terms: list[list[str]]
    embeddings: bytes
