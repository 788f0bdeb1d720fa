"""One request for a transcript: what it needs, what is stored, and what it can show so far."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from seehear.context import current_call, current_settings
from seehear.errors import ErrorCode, SeehearError
from seehear.media.probe import StreamFacts
from seehear.models import SEGMENTATION, VOICES, ensure_model
from seehear.result import MissingPart
from seehear.sources.resolution import Source
from seehear.speech import db
from seehear.speech.diarization.activity import Segmenter
from seehear.speech.diarization.embeddings import EMBEDDING_MODEL, SpeakerEmbedder
from seehear.speech.engines.recognizer import SpeechHints
from seehear.speech.languages import language_code
from seehear.speech.pipeline.chunks import PIPELINE, ChunkTranscriber
from seehear.speech.pipeline.editions import build_transcript, load_worded_chunks
from seehear.speech.pipeline.grid import Grid
from seehear.speech.pipeline.model_loader import ModelLoader, load_model
from seehear.speech.pipeline.recognizers import Engine, find_engine
from seehear.speech.pipeline.scheduler import ChunkJob, fill_chunks
from seehear.speech.records import Grouping, StoredChunk, TranscribedMedium, TranscriptKey
from seehear.speech.tracks import choose_tracks
from seehear.speech.transcript import Transcript
from seehear.speech.vocabulary import collect_terms
from seehear.timecode import Span

_STAGE = "Transcribing"
# A partial result costs time in proportion to all that is stored, so it gets a fixed share of the time.
_PARTIAL_SHARE = 0.03


def transcribe(
    source: Source,
    span: Span | None = None,
    *,
    language: str | None = None,
    speakers: int | None = None,
    diarize: bool | None = None,
    model: str | None = None,
    vocabulary: Sequence[str] = (),
    audio_track: int | None = None,
    on_partial: Callable[[Transcript], None] | None = None,
) -> Transcript:
    """Return who says what in `span`, computing only what the store lacks. None stands for the setting.

    `vocabulary` adds to the setting. `audio_track` counts from 1, and None reads every track that has speech of its
    own. `on_partial` gets the transcript so far, once before anything slow and then as it grows.
    """
    settings = current_settings()
    code = language_code(settings.language if language is None else language)
    if not source.info.audio_streams:
        raise SeehearError(ErrorCode.NO_AUDIO, f"{source.location} has no audio stream.")
    streams = choose_tracks(source.info.audio_streams, audio_track)
    grouping = None
    if settings.diarize if diarize is None else diarize:
        grouping = Grouping(settings.speakers if speakers is None else speakers, settings.diarization_threshold)
    engine = find_engine(model or settings.asr_model)
    terms = collect_terms([settings.vocabulary, *vocabulary])
    is_one_of_several = audio_track is not None and len(source.info.audio_streams) > 1
    transcript_key = TranscriptKey(
        source.key,
        f"{PIPELINE}-track{audio_track}" if is_one_of_several else PIPELINE,
        engine.name,
        code,
        hashlib.sha256("\n".join(sorted(terms)).encode()).hexdigest()[:12] if terms else "",
    )
    db.remember_medium(TranscribedMedium(source.key, source.location, source.title, source.info.duration))
    span = span or Span(0.0, source.info.duration)
    hints = SpeechHints(code, terms)
    transcript = Transcription(source, streams, span, transcript_key, engine, hints, grouping, on_partial).run()
    db.save_latest_edition(source.key, transcript.edition)
    return transcript


@dataclass
class Transcription:
    source: Source
    streams: dict[int, StreamFacts]
    span: Span
    transcript_key: TranscriptKey
    engine: Engine
    hints: SpeechHints
    grouping: Grouping | None
    on_partial: Callable[[Transcript], None] | None = None
    missing: list[MissingPart] = field(default_factory=list)
    _next_partial: float = 0.0
    _shown: int = 0

    def run(self) -> Transcript:
        if self._list_lacking():
            if former := self._find_former():
                return former
            self._publish()
            loader = ModelLoader()
            transcriber = self._prepare(loader)
            lacking = self._list_lacking()
            on_tick = partial(self._tick, len(lacking))
            fill_chunks(ChunkJob(self.source, self.streams, self.transcript_key, transcriber, loader, on_tick), lacking)
            self.missing += loader.missing
        return self._build()

    @property
    def _whole(self) -> Span:
        return Span(0.0, self.source.info.duration)

    def _has_speakers(self, chunk: StoredChunk) -> bool:
        return self.grouping is None or chunk.embedding_model == EMBEDDING_MODEL

    def _list_lacking(self) -> list[int]:
        chunks = db.load_chunks(self.transcript_key).values()
        ready = {chunk.index for chunk in chunks if self._has_speakers(chunk) and not chunk.find_uncovered(self.span)}
        needed = Grid(self.source.info.duration).list_chunks(self.span, db.load_borders(self.source.key))
        return [index for index in needed if index not in ready]

    def _find_former(self) -> Transcript | None:
        """Return a transcript from before words were timed, if it answers this request. It knew of one track only."""
        if self.hints.vocabulary or len(self.source.info.audio_streams) > 1:
            return None
        pipeline = "1-endpoint" if self.engine.is_remote else "1"
        former_key = replace(self.transcript_key, pipeline=pipeline, model=self.engine.former_name)
        chunks = load_worded_chunks(former_key)
        grouping = None if self.engine.is_remote else self.grouping
        if not chunks or (grouping and not all(chunk.embedding_model for chunk in chunks)):
            return None
        former = build_transcript(former_key, chunks, grouping, self._whole, self.span)
        return None if former.provisional else former

    def _prepare(self, loader: ModelLoader) -> ChunkTranscriber:
        """Load the speaker models. Without them the words still come, and `missing` says why."""
        segmenter = embedder = None
        try:
            segmenter = load_model("segmentation", Segmenter, ensure_model(SEGMENTATION), threads=loader.cores.threads)
            if self.grouping:
                embedder = load_model("voices", SpeakerEmbedder, ensure_model(VOICES), threads=loader.cores.threads)
        except SeehearError as error:
            self.missing.append(MissingPart("speakers" if self.grouping else "speaker turns", error.message))
            self.grouping = None
        if not segmenter:
            self.transcript_key = replace(self.transcript_key, pipeline=f"{self.transcript_key.pipeline}-loudness")
        load_recognizer = partial(self.engine.load, loader)
        return ChunkTranscriber(segmenter, embedder, load_recognizer, self.hints, self.span, self.engine.is_remote)

    def _tick(self, total: int, stored: int, estimate: float) -> None:
        current_call().progress(_STAGE, estimate, total)
        if self._shown < stored < total and time.monotonic() >= self._next_partial:
            self._shown = stored
            self._publish()

    def _publish(self) -> None:
        if self.on_partial:
            began = time.monotonic()
            self.on_partial(self._build())
            self._next_partial = began + (time.monotonic() - began) / _PARTIAL_SHARE

    def _build(self) -> Transcript:
        chunks = [chunk for chunk in load_worded_chunks(self.transcript_key) if self._has_speakers(chunk)]
        transcript = build_transcript(self.transcript_key, chunks, self.grouping, self._whole, self.span)
        return replace(transcript, missing=(*self.missing, *transcript.missing))
