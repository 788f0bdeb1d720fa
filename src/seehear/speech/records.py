"""What is stored of a transcript, chunk by chunk."""

from dataclasses import astuple, dataclass, field

import numpy as np

from seehear.speech.audio import Floats
from seehear.speech.diarization.segments import Segment, SegmentLink
from seehear.speech.engines.recognizer import RecognizedPassage
from seehear.timecode import Span, merge_spans

# Spans are stored to the millisecond or so.
_TOLERANCE_SECONDS = 0.01

CACHED_CHUNKS = 1000
"""Each edit, each partial result and each read of a growing recording would else read all of its chunks anew.

A recording with more chunks than this finds none of them cached. An hour's take about 10 MB.
"""


@dataclass(frozen=True)
class TranscriptKey:
    """One way of transcribing one content. Those of one pipeline share segments, embeddings and labels."""

    key: str
    pipeline: str
    model: str
    language: str
    vocabulary: str = ""
    """A hash of the terms."""

    @property
    def variant(self) -> str:
        return "|".join(astuple(self)[1:])


@dataclass(frozen=True)
class Grouping:
    """How segments are grouped into speakers."""

    speakers: int
    threshold: float


@dataclass(frozen=True)
class SpeakerLabels:
    by_audio: dict[str, list[str | None]] = field(default_factory=dict)
    """A label for each segment of each chunk. One that is None held no speech."""
    other_count: int | None = None


@dataclass(frozen=True)
class ChunkPlace:
    """Where a chunk lies in a medium, and a hash of its audio."""

    index: int
    span: Span
    audio: str
    is_final: bool
    """Whether sound follows it, so that the file's growth cannot change it."""


@dataclass(frozen=True)
class ChunkAnalysis:
    """What is known of a chunk before any engine hears it, in seconds from its start."""

    segments: tuple[Segment, ...] = ()
    links: tuple[SegmentLink, ...] = ()
    faint: dict[str, tuple[Span, ...]] = field(default_factory=dict)
    """As in `Speech`, for each channel."""
    gaps: tuple[Span, ...] = ()
    """Where the audio is damaged or absent."""
    tracks: tuple[int, ...] = ()


@dataclass(frozen=True)
class Recognition:
    """The words of `span` as the engine gave them, in seconds from the chunk's start."""

    span: Span
    passages: tuple[RecognizedPassage, ...]
    vocabulary: tuple[str, ...] = ()
    screen_terms: tuple[str, ...] = ()
    """What the engine listened for besides the user's `vocabulary`."""


@dataclass(frozen=True)
class StoredChunk:
    place: ChunkPlace
    analysis: ChunkAnalysis
    embedding_model: str | None = None
    embeddings: bytes | None = field(default=None, repr=False)
    recognitions: tuple[Recognition, ...] = ()

    @property
    def span(self) -> Span:
        return self.place.span

    @property
    def passages(self) -> list[RecognizedPassage]:
        return [passage for recognition in self.recognitions for passage in recognition.passages]

    @property
    def covered(self) -> list[Span]:
        """Where it has been heard, on the medium's timeline."""
        return merge_spans([one.span.shift(self.span.start) for one in self.recognitions], _TOLERANCE_SECONDS)

    @property
    def vectors(self) -> list[Floats]:
        """Each segment's embedding."""
        if not self.embeddings:
            return []
        return list(np.frombuffer(self.embeddings, "<f4").reshape(len(self.analysis.segments), -1))

    def find_uncovered(self, wanted: Span) -> list[Span]:
        """Return the parts of this chunk within `wanted` that have no words yet."""
        within = Span(max(wanted.start, self.span.start), min(wanted.end, self.span.end))
        return [part for part in within.without(self.covered) if part.seconds > _TOLERANCE_SECONDS]
