"""Transcribing a recording while it is made: quick drafts of its last seconds, and chunks that are stored for good."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from seehear.media.audio import Samples
from seehear.sources.resolution import Source
from seehear.speech import chunk_db, db
from seehear.speech.audio import RATE
from seehear.speech.channels import separate_channels
from seehear.speech.engines.recognizer import HeardSegment
from seehear.speech.pipeline.chunks import PIPELINE, ChunkTranscriber, list_heard
from seehear.speech.pipeline.grid import register_growth
from seehear.speech.pipeline.model_loader import ModelLoader
from seehear.speech.pipeline.recognizers import find_engine
from seehear.speech.pipeline.scheduler import ChunkJob, fill_chunks
from seehear.speech.pipeline.transcription import hash_terms, load_speaker_models
from seehear.speech.records import ChunkPlace, StoredChunk, TranscriptKey
from seehear.speech.vocabulary import collect_terms
from seehear.text.languages import language_code
from seehear.timecode import Span

# Each stored chunk makes a new content of the recording. Only a call that is under way needs an older one.
_CONTENTS_KEPT = 8


class LiveTranscriber:
    """The speech models of one thread. They take no slot, so live sound waits for no other work.

    Its words are stored as those that the settings ask for, whatever language and terms it listens for: a later
    read or export of the recording then has nothing to compute.
    """

    def __init__(self, language: str, heard: deque[HeardSegment], contents: list[str]) -> None:
        """`heard` and `contents` are its memory of the stored chunks' languages and of the recording's keys."""
        self._loader = loader = ModelLoader()
        settings = loader.settings
        engine = find_engine(settings.asr_model)
        segmenter, embedder, _ = load_speaker_models(loader, diarize=settings.diarize)
        self._terms = collect_terms([settings.vocabulary])
        pipeline = PIPELINE if segmenter else f"{PIPELINE}-loudness"
        self._key = TranscriptKey("", pipeline, engine.name, language_code(settings.language), hash_terms(self._terms))
        self._heard = heard
        self._contents = contents
        load = partial(engine.load, loader)
        everything = Span(0.0, float("inf"))
        self._chunks = ChunkTranscriber(segmenter, embedder, load, language, (), (), everything, engine.is_remote, ())
        self.warm_up = partial(engine.warm_up, loader, language)
        self.is_remote = engine.is_remote

    def draft(self, tracks: Mapping[int, Samples], start: float, terms: Sequence[str]) -> StoredChunk:
        """Hear a few seconds that begin at `start`, with no second opinion, and store nothing."""
        channels = separate_channels(tracks, has_sides=len(tracks) > 1)
        span = Span(start, start + next(iter(tracks.values())).shape[1] / RATE)
        transcriber = replace(self._listen_for(terms), is_draft=True)
        chunk = StoredChunk(ChunkPlace(0, span, "", is_final=False), transcriber.analyze(channels, (), map))
        return transcriber.complete(chunk, channels, list(self._heard), map)

    def store(self, source: Source, border: Span | None, terms: Sequence[str]) -> list[StoredChunk]:
        """Store and return the new chunks up to a pause within `border`, or with None up to the recording's end."""
        indices = register_growth(source, self._contents[-1] if self._contents else "", border)
        key = replace(self._key, key=source.key)
        streams = dict(enumerate(source.info.audio_streams, 1))
        job = ChunkJob(source, streams, key, self._listen_for(terms), self._loader, list(self._heard), takes_slot=False)
        fill_chunks(job, indices)
        chunks = [chunk for index in indices for chunk in chunk_db.load_chunks(key, index)]
        self._heard.extend(segment for chunk in chunks for segment in list_heard(chunk))
        self._contents.append(source.key)
        db.forget_transcripts(set(self._contents[:-_CONTENTS_KEPT]) - {source.key})
        del self._contents[:-_CONTENTS_KEPT]
        return chunks

    def _listen_for(self, terms: Sequence[str]) -> ChunkTranscriber:
        return replace(self._chunks, vocabulary=collect_terms([*terms, *self._terms]))
