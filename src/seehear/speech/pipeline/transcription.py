"""One request for a transcript: what it needs, what is stored, and what it can show so far."""

import hashlib
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

from seehear.context import current_call, current_settings
from seehear.errors import ErrorCode, SeehearError
from seehear.media.probe import StreamFacts
from seehear.models import SEGMENTATION, VOICES, ensure_model, speech_model
from seehear.models.speech import ENGINES, WHISPERS_BY_ACCURACY
from seehear.result import MissingPart
from seehear.runtimes import import_runtime
from seehear.sources.resolution import Source
from seehear.speech import chunk_db, db
from seehear.speech.diarization.activity import Segmenter
from seehear.speech.diarization.embeddings import EMBEDDING_MODEL, SpeakerEmbedder
from seehear.speech.pipeline.chunks import PIPELINE, ChunkTranscriber, drop_stand_ins, list_heard
from seehear.speech.pipeline.grid import list_chunks, register_source
from seehear.speech.pipeline.model_loader import ModelLoader, load_model
from seehear.speech.pipeline.recognizers import Engine, find_engine
from seehear.speech.pipeline.scheduler import ChunkJob, fill_chunks
from seehear.speech.pipeline.variants import build_transcript
from seehear.speech.records import Grouping, StoredChunk, TranscriptKey
from seehear.speech.tracks import choose_tracks
from seehear.speech.transcript import Transcript
from seehear.speech.vocabulary import collect_terms
from seehear.text.languages import language_code
from seehear.timecode import Span

_STAGE = "Transcribing"
# A partial result costs time in proportion to all that is stored, so it gets a fixed share of the time.
_PARTIAL_SHARE = 0.03
_SMALLEST_WHISPERS = [model.local_name for model in WHISPERS_BY_ACCURACY[-2:]]


def transcribe(
    source: Source,
    span: Span | None = None,
    *,
    language: str | None = None,
    speakers: int | None = None,
    diarize: bool | None = None,
    model: str | None = None,
    vocabulary: Sequence[str] = (),
    screen_terms: Sequence[str] = (),
    audio_track: int | None = None,
    verbatim: bool = False,
    burnt_in: bool | None = None,
    on_partial: Callable[[Transcript], None] | None = None,
) -> Transcript:
    """Return who says what in `span`, computing only what the store lacks. None stands for the setting.

    `vocabulary` adds to the setting. The engine listens for `screen_terms` too, but only in what it has yet to hear.
    `audio_track` counts from 1, and None reads every track that has speech of its own. `verbatim` keeps the flagged
    words. With `burnt_in`, the subtitles that have been read from the picture give their wording. `on_partial` gets the
    transcript so far, once before anything slow and then as it grows.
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
        hash_terms(terms),
    )
    span = span or Span(0.0, source.info.duration)
    register_source(source, span)
    request = _Request(
        source, streams, span, engine, terms, collect_terms(screen_terms), verbatim, burnt_in, on_partial
    )
    transcript = _Transcription(request, transcript_key, grouping).run()
    db.mark_variant(source.key, "latest", transcript.variant)
    db.delete_superseded()
    return transcript


def hash_terms(terms: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(sorted(terms)).encode()).hexdigest()[:12] if terms else ""


def load_speaker_models(loader: ModelLoader, *, diarize: bool) -> tuple[Segmenter | None, SpeakerEmbedder | None, str]:
    """Return the speaker models that can be had, and why one cannot."""
    segmenter = embedder = None
    try:
        segmenter = load_model("segmentation", Segmenter, ensure_model(SEGMENTATION), threads=loader.cores.threads)
        if diarize:
            embedder = load_model("voices", SpeakerEmbedder, ensure_model(VOICES), threads=loader.cores.threads)
    except SeehearError as error:
        return segmenter, None, error.message
    return segmenter, embedder, ""


@dataclass(frozen=True)
class _Request:
    source: Source
    streams: dict[int, StreamFacts]
    span: Span
    engine: Engine
    vocabulary: tuple[str, ...]
    screen_terms: tuple[str, ...]
    verbatim: bool
    burnt_in: bool | None
    on_partial: Callable[[Transcript], None] | None


class _Transcription:
    def __init__(self, request: _Request, transcript_key: TranscriptKey, grouping: Grouping | None) -> None:
        self._request = request
        self._key = transcript_key
        self._grouping = grouping
        self._chunks = chunk_db.load_chunks(transcript_key)
        self._missing: list[MissingPart] = []
        self._obstacles: dict[str, str] = {}
        self._outdone: set[tuple[str, str]] = set()
        self._next_partial = 0.0
        self._shown = 0
        # What another voice model has embedded stands, for as long as nothing has to be added to it.
        self._voice_model = next((chunk.embedding_model for chunk in self._chunks if chunk.embedding_model), "")

    def run(self) -> Transcript:
        self._fetch_better_models()
        if self._list_lacking():
            self._voice_model = EMBEDDING_MODEL
            self._publish()
            loader = ModelLoader()
            with ThreadPoolExecutor(1, "seehear-preload") as background:
                # A failure comes again where the model is needed.
                background.submit(self._request.engine.preload, loader, self._key.language)
                self._fill(loader)
            self._missing += loader.missing
            self._chunks = chunk_db.load_chunks(self._key)
            self._fetch_better_models()
        return self._build()

    def _fill(self, loader: ModelLoader) -> None:
        transcriber = self._prepare(loader)
        lacking = self._list_lacking()
        heard = [segment for chunk in self._chunks if chunk.place.index not in lacking for segment in list_heard(chunk)]
        request = self._request
        on_tick = partial(self._tick, len(lacking))
        fill_chunks(ChunkJob(request.source, request.streams, self._key, transcriber, loader, heard, on_tick), lacking)

    def _has_speakers(self, chunk: StoredChunk) -> bool:
        return self._grouping is None or chunk.embedding_model == self._voice_model

    def _list_lacking(self) -> list[int]:
        span = self._request.span
        chunks = (drop_stand_ins(chunk, self._outdone) for chunk in self._chunks if self._has_speakers(chunk))
        ready = {chunk.place.index for chunk in chunks if not chunk.find_uncovered(span)}
        return [index for index in list_chunks(span, db.load_borders(self._key.key)) if index not in ready]

    def _fetch_better_models(self) -> None:
        """Try to get each model that another stood in for, or else a better stand-in, and note what is outdone."""
        span = self._request.span
        chunks = (chunk for chunk in self._chunks if chunk.span.start < span.end and chunk.span.end > span.start)
        stand_ins = {(one.model, one.stands_in_for) for chunk in chunks for one in chunk.passages if one.stands_in_for}
        for model, wanted in sorted(stand_ins):
            if self._can_have(wanted) or (model in _SMALLEST_WHISPERS and self._can_have(ENGINES[-1].name)):
                self._outdone.add((model, wanted))

    def _can_have(self, name: str) -> bool:
        try:
            model = speech_model(name)
            if name not in self._obstacles:
                if model.runtime:
                    import_runtime(model.runtime)
                ensure_model(model)
        except SeehearError as error:
            self._obstacles[name] = error.message
        return name not in self._obstacles

    def _prepare(self, loader: ModelLoader) -> ChunkTranscriber:
        """Load the speaker models. Without them the words still come, and `missing` says why."""
        segmenter, embedder, obstacle = load_speaker_models(loader, diarize=self._grouping is not None)
        if obstacle:
            self._missing.append(MissingPart("speakers" if self._grouping else "speaker turns", obstacle))
            self._grouping = None
        if not segmenter:
            self._key = replace(self._key, pipeline=f"{self._key.pipeline}-loudness")
            self._chunks = chunk_db.load_chunks(self._key)
        request = self._request
        return ChunkTranscriber(
            segmenter,
            embedder,
            partial(request.engine.load, loader),
            self._key.language,
            request.vocabulary,
            request.screen_terms,
            request.span,
            request.engine.is_remote,
            self._outdone,
        )

    def _tick(self, total: int, stored: int, estimate: float) -> None:
        current_call().progress(_STAGE, estimate, total)
        if self._shown < stored < total and time.monotonic() >= self._next_partial:
            self._shown = stored
            self._publish()

    def _publish(self) -> None:
        if self._request.on_partial:
            began = time.monotonic()
            # A reader must not page past words that are about to be replaced.
            self._chunks = [drop_stand_ins(chunk, self._outdone) for chunk in chunk_db.load_chunks(self._key)]
            self._request.on_partial(self._build())
            self._next_partial = began + (time.monotonic() - began) / _PARTIAL_SHARE

    def _build(self) -> Transcript:
        request = self._request
        chunks = [chunk for chunk in self._chunks if chunk.recognitions and self._has_speakers(chunk)]
        whole = Span(0.0, request.source.info.duration)
        transcript = build_transcript(
            self._key,
            chunks,
            self._grouping,
            whole,
            request.span,
            verbatim=request.verbatim,
            burnt_in=request.burnt_in,
            obstacles=self._obstacles,
        )
        return replace(transcript, missing=(*self._missing, *transcript.missing))
