"""Computing one chunk of the grid: its segments, their embeddings, and its words."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from seehear.speech.audio import RATE, Floats, Mapper
from seehear.speech.channels import Channels, drop_repeated_words
from seehear.speech.diarization.activity import Segmenter, detect_activity_by_loudness
from seehear.speech.diarization.embeddings import EMBEDDING_MODEL, SpeakerEmbedder
from seehear.speech.diarization.segments import Segment, SegmentLink, find_runs, find_segments
from seehear.speech.engines.hallucinations import flag_invented
from seehear.speech.engines.recognizer import RecognizedPassage, Recognizer, Speech, SpeechHints
from seehear.speech.fillers import flag_fillers, hide_flagged
from seehear.speech.records import ChunkAnalysis, Recognition, StoredChunk
from seehear.speech.transcript import Word
from seehear.speech.vocabulary import spell_terms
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
    hints: SpeechHints
    wanted: Span
    """The range that needs words. Local engines take whole chunks."""
    is_remote: bool

    def is_done(self, chunk: StoredChunk) -> bool:
        return not chunk.find_uncovered(self.wanted) and not self._lacks_embeddings(chunk)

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

    def complete(self, chunk: StoredChunk, channels: Channels, run: Mapper) -> StoredChunk:
        """Return the chunk with the embeddings and words that it lacked."""
        if self.embedder and self._lacks_embeddings(chunk):
            embed = self.embedder.embed
            vectors = list(
                run(lambda segment: embed(channels.audio[segment.channel], segment), chunk.analysis.segments)
            )
            chunk = replace(chunk, embedding_model=EMBEDDING_MODEL, embeddings=np.array(vectors, "<f4").tobytes())
        uncovered = chunk.find_uncovered(self.wanted if self.is_remote else chunk.span)
        new = (Recognition(span, self._recognize(chunk, channels, span, run)) for span in uncovered)
        return replace(chunk, recognitions=(*chunk.recognitions, *new))

    def _lacks_embeddings(self, chunk: StoredChunk) -> bool:
        return self.embedder is not None and chunk.embedding_model != EMBEDDING_MODEL

    def _recognize(
        self, chunk: StoredChunk, channels: Channels, span: Span, run: Mapper
    ) -> tuple[RecognizedPassage, ...]:
        passages = []
        for channel, audio in channels.audio.items():
            speech = _describe_speech(chunk, channel, audio, span)
            # An endpoint hears what the local detector missed, but is not paid for a track of music.
            if speech.voiced or (self.is_remote and len(channels.audio) == 1):
                heard = self.load_recognizer().recognize(speech, self.hints, run)
                passages += [replace(passage, words=self._tidy(passage), channel=channel) for passage in heard]
        return tuple(drop_repeated_words(passages))

    def _tidy(self, passage: RecognizedPassage) -> tuple[Word, ...]:
        meant = [word for word in flag_invented(passage).words if not word.flags]
        words = spell_terms(hide_flagged(flag_fillers(meant, passage.language)), self.hints.vocabulary)
        return tuple(
            Word(round(word.start, 2), round(word.end, 2), word.text, word.confidence and round(word.confidence, 3))
            for word in words
        )


def _describe_speech(chunk: StoredChunk, channel: str, audio: Floats, span: Span) -> Speech:
    within = Span(span.start - chunk.span.start, min(span.end - chunk.span.start, len(audio) / RATE))
    segments = [segment for segment in chunk.analysis.segments if segment.channel == channel]
    return Speech(audio, within, segments, chunk.analysis.faint.get(channel, ()))
