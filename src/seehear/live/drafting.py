"""Draft words: the last few seconds are heard again and again, and each hearing replaces the unsure end of the last."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from seehear.live.records import Utterance
from seehear.media.audio import Samples
from seehear.speech.audio import RATE, is_steady
from seehear.speech.engines.utterances import SAME_VOICE_SIMILARITY
from seehear.speech.lines import split_into_lines
from seehear.speech.pipeline.assembly import ChunkView, convert_script
from seehear.speech.records import StoredChunk
from seehear.speech.transcript import Line, Word, join_words
from seehear.text.script import Script
from seehear.text.writing import fold_letters
from seehear.timecode import Span


@dataclass(frozen=True)
class Pacing:
    """The trade between how soon words come, how right they are, and what they cost. Times are in seconds."""

    hop: float = 0.7
    """The least time from one draft to the next."""
    remote_hop: float = 5.0
    """The same for an endpoint, which is paid for each."""
    draft_share: float = 0.45
    """Of one core. A slower engine drafts less often."""
    context: float = 2.0
    """What a draft hears before its first new word."""
    unsure: float = 1.0
    """The end of a draft, which the next one hears again."""
    edge: float = 0.25
    """A word this near to a draft's end may be half of another, and wakes nobody yet."""
    pause: float = 2.5
    """A silence after which the words before it become final."""
    chunk: float = 20.0
    """Unbroken talk becomes final when so much has gathered, up to a pause within `border` of its end."""
    border: tuple[float, float] = (-7.0, -2.0)
    silent_chunk: float = 60.0
    around: float = 8.0
    """How far an event's sentences reach to either side of its word."""


PACING = Pacing()


class Drafter:
    """Joins overlapping drafts into utterances."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.utterances: tuple[Utterance, ...] = ()
        self.heard_until = 0.0
        self.voiced_until = 0.0
        self._settled = 0.0

    @property
    def next_start(self) -> float:
        return max(self._settled - PACING.context, 0.0)

    def pass_over_quiet(self, tracks: Mapping[int, Samples], start: float) -> bool:
        """Move on past audio in which nothing new can have been said, and tell whether it was such."""
        if not all(is_steady(track[0], max(self._settled - start, 0)) for track in tracks.values()):
            return False
        self.heard_until = start + next(iter(tracks.values())).shape[1] / RATE
        self._settled = max(self._settled, self.heard_until - PACING.edge)
        return True

    def add(self, chunk: StoredChunk) -> list[Utterance]:
        """Take in a draft, and return the words of it that are not cut off by its ends."""
        span = chunk.span
        heard = list(list_utterances(chunk, self.script))
        utterances = list(keep_words(self.utterances, Span(0.0, self._settled)))
        # Two drafts may time the word at their seam on either side of it.
        last = utterances[-1].words[-1] if utterances else None
        again = [word.end for one in heard for word in one.words if last and _is_same(word, last)]
        for utterance in keep_words(heard, Span(max([self._settled, *again[:1]]), span.end)):
            _append(utterances, utterance)
        self.utterances = tuple(utterances)
        settled = span.end - PACING.unsure
        straddling = [word.start for one in heard for word in one.words if word.start < settled < word.end]
        self._settled = max(self._settled, min(straddling, default=settled))
        self.voiced_until = max([self.voiced_until, *(span.start + one.end for one in chunk.analysis.segments)])
        self.heard_until = span.end
        whole = Span(span.start and span.start + PACING.edge, span.end - PACING.edge)
        return [replace(one, words=tuple(w for w in one.words if _lies_within(w, whole))) for one in heard]

    def forget_before(self, time: float) -> None:
        self.utterances = tuple(keep_words(self.utterances, Span(time, float("inf"))))


def list_utterances(chunk: StoredChunk, script: Script) -> Iterator[Utterance]:
    """Yield a chunk's words as they are read, each run with the voice of the segment that is nearest to it."""
    segments, vectors = chunk.analysis.segments, chunk.vectors
    for passage in sorted(ChunkView.of(chunk).tidy, key=lambda one: min((w.start for w in one.words), default=0)):
        own = [place for place, segment in enumerate(segments) if segment.channel == passage.channel and vectors]

        def find_segment(word: Word, own: list[int] = own) -> int | None:
            return min(
                own, key=lambda at: max(segments[at].start - word.start, word.end - segments[at].end), default=None
            )

        written = convert_script(Line(0, 0, "", language=passage.language, words=passage.words), script)
        for place, run in groupby(written.words, find_segment):
            words = tuple(replace(w, start=w.start + chunk.span.start, end=w.end + chunk.span.start) for w in run)
            voice = () if place is None else tuple((vectors[place] * segments[place].seconds).tolist())
            yield Utterance(words, passage.language, passage.channel, voice)


def keep_words(utterances: Sequence[Utterance], span: Span) -> Iterator[Utterance]:
    """Yield the utterances with just the words whose middles lie in `span`."""
    for utterance in utterances:
        if words := tuple(word for word in utterance.words if span.start <= (word.start + word.end) / 2 < span.end):
            yield replace(utterance, words=words)


def quote_around(utterances: Sequence[Utterance], time: float) -> str:
    """Return the sentence that is said at `time`, with those before and after it."""
    near = keep_words(utterances, Span(-PACING.around, PACING.around).shift(time))
    words = sorted((word for utterance in near for word in utterance.words), key=lambda word: word.start)
    lines = split_into_lines(words, "", "") if words else []
    return join_words(word for line in lines if line.end > time - PACING.around / 2 for word in line.words)


def compare_voices(voice: Sequence[float], other: Sequence[float]) -> float:
    """Return the cosine of two embeddings, or 1 where there are none to tell people apart by."""
    if not (voice and other):
        return 1.0
    return float(np.dot(voice, other) / (np.linalg.norm(voice) * np.linalg.norm(other) + 1e-9))


def _append(utterances: list[Utterance], new: Utterance) -> None:
    """Add words to the last utterance if they go on with it, so that its voice becomes surer."""
    last = utterances[-1] if utterances else None
    goes_on = last and (last.channel, last.language) == (new.channel, new.language)
    if last and goes_on and compare_voices(last.voice, new.voice) > SAME_VOICE_SIMILARITY:
        voice = tuple(np.add(last.voice, new.voice).round(3).tolist())
        utterances[-1] = replace(last, words=last.words + new.words, voice=voice)
    else:
        utterances.append(new)


def _is_same(word: Word, other: Word) -> bool:
    return fold_letters(word.text) == fold_letters(other.text) and abs(word.start - other.start) < PACING.edge


def _lies_within(word: Word, span: Span) -> bool:
    return span.start <= word.start and word.end <= span.end
