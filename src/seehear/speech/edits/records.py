"""What is stored of the user's edits. Their fields are the stored format."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from seehear.text.quoting import shorten
from seehear.timecode import Span


@dataclass(frozen=True)
class Naming:
    """A name for whoever speaks at certain times. Labels change between transcriptions, and times do not.

    Attributes:
        old: What the speaker was called before.
        new: The name. Empty takes a name off, a remembered voice's too.
        spans: When each label that was given the name spoke.
        other_spans: When only others spoke.
        tracks: The audio tracks that the transcript was made from.
    """

    old: str
    new: str
    spans: tuple[tuple[Span, ...], ...]
    other_spans: tuple[Span, ...]
    tracks: tuple[int, ...] = ()


@dataclass(frozen=True)
class OutlineChapter:
    """A chapter, which lasts until the next one starts."""

    start: float
    title: str
    summary: str = ""


@dataclass(frozen=True)
class Outline:
    """A medium's summary, and its chapters in order. It takes the place of any earlier outline."""

    summary: str = ""
    chapters: tuple[OutlineChapter, ...] = ()
    old: ClassVar[str] = ""

    @property
    def new(self) -> str:
        """Enough of it to know it by in a list of edits."""
        return shorten(" · ".join(filter(None, (*(chapter.title for chapter in self.chapters), self.summary))), 100)


@dataclass(frozen=True)
class MisheardPlace:
    """Where corrected words were said, and the terms beside them. A term is empty at the edge of a line."""

    span: Span
    before: str
    after: str


@dataclass(frozen=True)
class Correction:
    """Words to show in place of others, everywhere or only at the time `at`.

    `places` find the words again in the transcript of a model that mishears them in another way. `loose` is as
    in `find_phrase`, and `whole` as in `find_misheard`. A correction that was stored without them goes on matching as
    it did then. `repeats` marks one that says again what stands beside it, as "very" before "very well" does.
    One that is for the `translation` into a language changes nothing else, and no other changes a translation.
    """

    old: str
    new: str
    at: float | None = None
    places: tuple[MisheardPlace, ...] = ()
    loose: bool = False
    whole: bool = False
    repeats: bool = False
    translation: str = ""


@dataclass(frozen=True)
class Assignment:
    """Gives `taker` what is said from `at` to `end`, by anyone or only by `giver`. No `end` is the medium's.

    Both speakers are tied to their times as a name is, and their `new` is what they were called.
    """

    taker: Naming
    giver: Naming | None
    at: float
    end: float | None

    @property
    def old(self) -> str:
        return self.giver.new if self.giver else ""

    @property
    def new(self) -> str:
        return self.taker.new

    def holds_any(self, start: float, end: float) -> bool:
        return end >= self.at and (self.end is None or start < self.end)


@dataclass(frozen=True)
class CueSlot:
    """The time that a cue's number stands for, in words that were `heard` or in subtitles.

    `digest` is a checksum of the text that was last listed for it.
    """

    number: int
    start: float
    end: float
    heard: bool
    digest: int | None


@dataclass(frozen=True)
class CueNumbers:
    """Every number that a medium's cues ever had, from 1, and the choice of `words` that was numbered last."""

    words: str = ""
    slots: tuple[CueSlot, ...] = ()


@dataclass(frozen=True)
class TranslatedCue:
    """The text for a numbered cue, and the `digest` of what was translated. An empty text leaves the cue blank."""

    number: int
    text: str
    digest: int | None


@dataclass(frozen=True)
class Translation:
    """One batch of translated cues. `stored_at` is a Unix time."""

    language: str
    cues: tuple[TranslatedCue, ...]
    stored_at: float
    old: ClassVar[str] = ""

    @property
    def new(self) -> str:
        return self.language


@dataclass(frozen=True)
class VoiceSample:
    """One speaker's embedding from one medium, and the seconds of speech behind it."""

    name: str
    model: str
    seconds: float
    embedding: tuple[float, ...]


Edit = Naming | Correction | Assignment | Outline | Translation
EditKind = Literal["name", "correction", "assignment", "outline", "translation"]
KINDS: dict[EditKind, type[Edit]] = {
    "name": Naming,
    "correction": Correction,
    "assignment": Assignment,
    "outline": Outline,
    "translation": Translation,
}


def kind_of(edit: Edit) -> EditKind:
    return next(kind for kind, record in KINDS.items() if isinstance(edit, record))
