"""What every speech engine takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from seehear.speech.audio import Floats, Mapper, cut
from seehear.speech.diarization.segments import Segment
from seehear.speech.transcript import Word
from seehear.text.languages import AUTO
from seehear.timecode import Span, merge_spans


@dataclass(frozen=True)
class Speech:
    """About a minute of audio, and what the voice detector heard in it. Times count from the start of `audio`."""

    audio: Floats
    span: Span
    """The part to recognise."""
    segments: Sequence[Segment]
    faint: Sequence[Span] = ()
    """Where the detector thought speech possible, though unlikely."""
    voices: Sequence[Floats] = ()
    """Each segment's speaker embedding. There are none without diarization."""

    @property
    def voiced(self) -> list[Span]:
        """Where anyone speaks."""
        return self.clip(merge_spans([span for segment in self.segments for span in segment.spans]))

    def within(self, span: Span) -> "Speech":
        return replace(self, span=span)

    def clip(self, spans: Sequence[Span], padding: float = 0.0) -> list[Span]:
        """Widen `spans` by `padding`, and return the parts of them that are to be recognised."""
        widened = [
            Span(max(span.start - padding, self.span.start), min(span.end + padding, self.span.end))
            for span in spans
            if span.end > self.span.start and span.start < self.span.end
        ]
        return [span for span in widened if span.seconds > 0]

    def read(self, span: Span) -> Floats:
        return cut(self.audio, span.start, span.end)


@dataclass(frozen=True)
class RecognizedPassage:
    """Words of one language that were decoded in one go, in order. They may have several speakers."""

    words: tuple[Word, ...]
    language: str
    model: str
    estimated_times: bool = False
    channel: str = ""
    """As in `Segment`."""
    stands_in_for: str = ""
    """The model, as `asr_model` names it, that should have heard this and could not be had."""
    log_probability: float | None = None
    """The mean over its tokens, where the engine gives it."""
    no_speech_probability: float | None = None


@dataclass(frozen=True)
class HeardSegment:
    """A segment elsewhere in the medium, and the language that it was written down in."""

    language: str
    seconds: float
    voice: Floats | None


@dataclass(frozen=True)
class SpeechHints:
    """What the user knows of the speech, and what was heard of it already."""

    language: str = AUTO
    vocabulary: tuple[str, ...] = ()
    heard: Sequence[HeardSegment] = ()
    is_guess: bool = False
    """Whether a small model named `language`, so that an engine which knows better may write another."""
    is_draft: bool = False
    """Whether the words are needed at once and will be heard again, so that no second try is worth its time."""


class Recognizer(Protocol):
    """A speech engine. `seehear.speech.pipeline.recognizers` says which one a model's name stands for."""

    def recognize(self, speech: Speech, hints: SpeechHints, run: Mapper = map) -> list[RecognizedPassage]:
        """Return the words in `speech.span`, each with its times. Silence has none.

        Several threads call it at once. Heavy steps go through `run`, which spreads them over the cores.
        Raises `unknown_language` if it cannot write `hints.language`.
        """
