"""One request for a transcript: what it needs, what is stored, and what it can show so far."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from seehear.context import current_call, current_settings
from seehear.errors import SeehearError
from seehear.models import SEGMENTATION, VOICES, Model, ensure_model, speech_model
from seehear.result import MissingPart
from seehear.sources.resolution import Source
from seehear.speech import db as store
from seehear.speech.db import Grouping, Labels, StoredPiece, TranscribedMedium, TranscriptKey
from seehear.speech.edits import apply_edits
from seehear.speech.languages import AUTO, language_code
from seehear.speech.pipeline.assembly import assemble, label_pieces
from seehear.speech.pipeline.chunks import PIPELINE, PIPELINE_BY_LOUDNESS, ChunkTranscriber
from seehear.speech.pipeline.cores import Cores, share_cores
from seehear.speech.pipeline.grid import Grid
from seehear.speech.pipeline.loaded_models import load_segmenter, load_voices, load_whisper
from seehear.speech.pipeline.scheduler import fill_pieces
from seehear.speech.transcript import Transcript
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
    """Who says what in `span`. Only what the store lacks is computed. None stands for the setting.

    `on_partial` gets the transcript so far, once before anything slow and then as it grows.
    """
    settings = current_settings()
    code = language_code(settings.language if language is None else language)
    if source.info.audio is None:
        raise SeehearError("no_audio", f"{source.location} has no audio stream.")
    span = span or Span(0.0, source.info.duration)
    grouping = None
    if settings.diarize if diarize is None else diarize:
        grouping = Grouping(settings.speakers if speakers is None else speakers, settings.diarization_threshold)
    speech = speech_model(model or settings.asr_model)
    store.remember_medium(TranscribedMedium(source.key, source.location, source.title, source.info.duration))
    job = Transcription(
        source, span, TranscriptKey(source.key, PIPELINE, _name_of(speech), code), speech, grouping, on_partial
    )
    return job.run()


def _name_of(model: Model) -> str:
    """A folder's name tells nothing of its weights, so their time is part of it."""
    if not model.own_path:
        return model.local_name
    changed = max((file.stat().st_mtime_ns for file in Path(model.own_path).iterdir()), default=0)
    return f"{model.local_name}@{changed:x}"


@dataclass
class Transcription:
    source: Source
    span: Span
    transcript_key: TranscriptKey
    speech: Model | None
    grouping: Grouping | None
    on_partial: Callable[[Transcript], None] | None = None
    missing: list[MissingPart] = field(default_factory=list)
    _next_partial: float = 0.0
    _shown: int = 0

    def run(self) -> Transcript:
        if self._lacking():
            self._publish()
            cores = share_cores(current_settings().asr_threads)
            listener = self._listener(cores)
            lacking = self._lacking()
            fill_pieces(
                self.source, self.transcript_key, lacking, listener, cores, lambda done: self._tick(done, len(lacking))
            )
        return self._transcript()

    def _is_ready(self, piece: StoredPiece) -> bool:
        has_words = self.speech is None or piece.lines is not None
        return has_words and (self.grouping is None or piece.voice_model == VOICES.local_name)

    def _lacking(self) -> list[int]:
        ready = {index for index, piece in store.load_pieces(self.transcript_key).items() if self._is_ready(piece)}
        needed = Grid(self.source.info.duration).pieces_for(self.span, store.load_borders(self.source.key))
        return [index for index in needed if index not in ready]

    def _listener(self, cores: Cores) -> ChunkTranscriber:
        whisper = None
        if self.speech:
            whisper = load_whisper(ensure_model(self.speech), current_settings().asr_device, cores).result
        segmenter = voices = None
        try:
            loaded = load_segmenter(ensure_model(SEGMENTATION), cores)
            loaded.result()
            segmenter = loaded.result
            if self.grouping:
                loading = load_voices(ensure_model(VOICES), cores)
                loading.result()
                voices = loading.result
        except SeehearError as error:
            self.missing.append(MissingPart("speakers" if self.grouping else "speaker turns", error.message))
            self.grouping = None
        if not segmenter:
            self.transcript_key = replace(self.transcript_key, pipeline=PIPELINE_BY_LOUDNESS)
        language = self.transcript_key.language
        if whisper and language != AUTO and not whisper().knows(language):
            raise SeehearError("unknown_language", f"The model {self.transcript_key.model} does not know {language!r}.")
        return ChunkTranscriber(segmenter, whisper, voices, VOICES.local_name, language)

    def _tick(self, done: int, total: int) -> None:
        current_call().progress(_STAGE, done, total)
        if self._shown < done < total and time.monotonic() >= self._next_partial:
            self._shown = done
            self._publish()

    def _publish(self) -> None:
        if self.on_partial:
            began = time.monotonic()
            self.on_partial(self._transcript())
            self._next_partial = began + (time.monotonic() - began) / _PARTIAL_SHARE

    def _transcript(self) -> Transcript:
        pieces = [piece for piece in store.load_pieces(self.transcript_key).values() if self._is_ready(piece)]
        labels: Labels | None = None
        if self.grouping:
            earlier = store.load_labels(self.transcript_key, self.grouping)
            labels = label_pieces(pieces, self.grouping, earlier)
            if labels != earlier:
                store.save_labels(self.transcript_key, self.grouping, labels)
        transcript = apply_edits(self.source.key, assemble(pieces, labels, self.span, self.transcript_key.model))
        return replace(transcript, missing=(*self.missing, *transcript.missing))
