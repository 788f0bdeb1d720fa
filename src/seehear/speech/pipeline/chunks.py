"""Computing one chunk of the grid: its segments, their embeddings, and its words."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest

import numpy as np

from seehear.speech.audio import RATE, Floats, Mapper
from seehear.speech.channels import Channels
from seehear.speech.diarization.activity import Segmenter, detect_activity_by_loudness
from seehear.speech.diarization.embeddings import EMBEDDING_MODEL, SpeakerEmbedder
from seehear.speech.diarization.segments import Segment, SegmentLink, find_runs, find_segments
from seehear.speech.engines.recognizer import HeardSegment, Recognizer, Speech, SpeechHints
from seehear.speech.records import ChunkAnalysis, Recognition, StoredChunk
from seehear.speech.transcript import Word
from seehear.speech.vocabulary import collect_terms
from seehear.timecode import Span

PIPELINE = "2"
"""Change it with anything that makes stored segments or words differ from new ones."""
_FAINT_PROBABILITY = 0.4


@dataclass(frozen=True)
class ChunkTranscriber:
    """The models that fill in chunks."""

    segmenter: Segmenter | None
    """Without one, loudness finds the speech."""
    embedder: SpeakerEmbedder | None
    load_recognizer: Callable[[], Recognizer]
    language: str
    vocabulary: tuple[str, ...]
    screen_terms: tuple[str, ...]
    wanted: Span
    """The range that needs words. Local engines take whole chunks."""
    is_remote: bool
    outdone: Container[tuple[str, str]]
    """Each stand-in, with the model that it stood in for, whose words a better model can replace now."""
    is_draft: bool = False

    def is_done(self, chunk: StoredChunk) -> bool:
        return not drop_stand_ins(chunk, self.outdone).find_uncovered(self.wanted) and not self._lacks_embeddings(chunk)

    def analyze(self, channels: Channels, gaps: tuple[Span, ...], run: Mapper) -> ChunkAnalysis:
        """Find who speaks when on each channel."""
        segments: list[Segment] = []
        links: list[SegmentLink] = []
        faint = {}
        for channel, audio in channels.audio.items():
            detect = partial(self.segmenter.detect_activity, run=run) if self.segmenter else detect_activity_by_loudness
            activity = detect(audio)
            own_segments, own_links = find_segments(activity, audio, channel)
            links += [link.shift(len(segments)) for link in own_links]
            segments += own_segments
            faint[channel] = tuple(find_runs(activity.speech > _FAINT_PROBABILITY))
        return ChunkAnalysis(tuple(segments), tuple(links), faint, gaps, channels.tracks)

    def complete(
        self, chunk: StoredChunk, channels: Channels, heard: Sequence[HeardSegment], run: Mapper
    ) -> StoredChunk:
        """Return the chunk with the embeddings and words that it lacked."""
        if self.embedder and self._lacks_embeddings(chunk):
            embed = self.embedder.embed
            vectors = list(run(lambda one: embed(channels.audio[one.channel], one), chunk.analysis.segments))
            chunk = replace(chunk, embedding_model=EMBEDDING_MODEL, embeddings=np.array(vectors, "<f4").tobytes())
        chunk = drop_stand_ins(chunk, self.outdone)
        hints = SpeechHints(
            self.language, collect_terms([*self.vocabulary, *self.screen_terms]), heard, is_draft=self.is_draft
        )
        uncovered = chunk.find_uncovered(self.wanted if self.is_remote else chunk.span)
        new = (self._recognize(chunk, channels, span.shift(-chunk.span.start), hints, run) for span in uncovered)
        return replace(chunk, recognitions=(*chunk.recognitions, *new))

    def _lacks_embeddings(self, chunk: StoredChunk) -> bool:
        return self.embedder is not None and chunk.embedding_model != EMBEDDING_MODEL

    def _recognize(
        self, chunk: StoredChunk, channels: Channels, span: Span, hints: SpeechHints, run: Mapper
    ) -> Recognition:
        passages = []
        for channel, audio in channels.audio.items():
            speech = _describe_speech(chunk, channel, audio, span)
            # An endpoint hears what the local detector missed, but is not paid for a track of music.
            if speech.voiced or (self.is_remote and len(channels.audio) == 1):
                heard = self.load_recognizer().recognize(speech, hints, run)
                passages += [replace(one, words=tuple(map(_round, one.words)), channel=channel) for one in heard]
        return Recognition(span, tuple(passages), self.vocabulary, self.screen_terms)


def drop_stand_ins(chunk: StoredChunk, outdone: Container[tuple[str, str]]) -> StoredChunk:
    """Return the chunk without the words that one of the `outdone` stand-ins had a part in."""
    kept = (
        recognition
        for recognition in chunk.recognitions
        if not any((passage.model, passage.stands_in_for) in outdone for passage in recognition.passages)
    )
    return replace(chunk, recognitions=tuple(kept))


def list_heard(chunk: StoredChunk) -> list[HeardSegment]:
    """Return the language of each of a chunk's segments that has words."""
    words = [(word, passage) for passage in chunk.passages if passage.language for word in passage.words]
    heard = []
    for segment, voice in zip_longest(chunk.analysis.segments, chunk.vectors):
        own = (
            one for word, one in words if one.channel == segment.channel and segment.start <= word.start < segment.end
        )
        if passage := next(own, None):
            heard.append(HeardSegment(passage.language, segment.seconds, voice))
    return heard


def _round(word: Word) -> Word:
    return Word(round(word.start, 2), round(word.end, 2), word.text, word.confidence and round(word.confidence, 3))


def _describe_speech(chunk: StoredChunk, channel: str, audio: Floats, span: Span) -> Speech:
    segments = chunk.analysis.segments
    own = [place for place, segment in enumerate(segments) if segment.channel == channel]
    vectors = chunk.vectors
    return Speech(
        audio,
        Span(span.start, min(span.end, len(audio) / RATE)),
        [segments[place] for place in own],
        chunk.analysis.faint.get(channel, ()),
        [vectors[place] for place in own if vectors],
    )
