"""What is stored of a transcript, chunk by chunk."""

from dataclasses import astuple, dataclass, field

import numpy as np

from seehear.speech.audio import Floats
from seehear.speech.diarization.segments import Segment, SegmentLink
from seehear.speech.engines.recognizer import RecognizedPassage
from seehear.timecode import Span, merge_spans

# Spans are stored to the millisecond or so.
_TOLERANCE_SECONDS = 0.01


@dataclass(frozen=True)
class TranscribedMedium:
    key: str
    location: str
    title: str
    duration: float
    revision: int = 0
    """Changes whenever the medium's words or labels do."""


@dataclass(frozen=True)
class TranscriptKey:
    """One way of transcribing one medium. Those of one pipeline share segments, embeddings and labels."""

    key: str
    pipeline: str
    model: str
    language: str
    vocabulary: str = ""
    """A hash of the terms."""

    @property
    def edition(self) -> str:
        return "|".join(astuple(self)[1:])


@dataclass(frozen=True)
class Grouping:
    """How segments are grouped into speakers."""

    speakers: int
    threshold: float


@dataclass(frozen=True)
class SpeakerLabels:
    by_chunk: dict[int, list[str | None]] = field(default_factory=dict)
    """A label for each segment. One that is None held no speech."""
    other_count: int | None = None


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
    """The words of `span`, which is on the medium's timeline. Their own times count from the chunk's start."""

    span: Span
    passages: tuple[RecognizedPassage, ...]


@dataclass(frozen=True)
class StoredChunk:
    index: int
    span: Span
    analysis: ChunkAnalysis
    embedding_model: str | None = None
    embeddings: bytes | None = field(default=None, repr=False)
    recognitions: tuple[Recognition, ...] = ()

    @property
    def passages(self) -> list[RecognizedPassage]:
        return [passage for recognition in self.recognitions for passage in recognition.passages]

    @property
    def covered(self) -> list[Span]:
        return merge_spans([recognition.span for recognition in self.recognitions], _TOLERANCE_SECONDS)

    @property
    def vectors(self) -> list[Floats]:
        """Each segment's embedding."""
        if not self.embeddings:
            return []
        return list(np.frombuffer(self.embeddings, "<f4").reshape(len(self.analysis.segments), -1))

    def find_uncovered(self, wanted: Span) -> list[Span]:
        """Return the parts of this chunk within `wanted` that have no words yet."""
        start = max(wanted.start, self.span.start)
        end = min(wanted.end, self.span.end)
        edges = [start, *(min(max(time, start), end) for span in self.covered for time in (span.start, span.end)), end]
        parts = map(Span, edges[::2], edges[1::2])
        return [part for part in parts if part.seconds > _TOLERANCE_SECONDS]
