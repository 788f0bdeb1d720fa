"""Transcripts from the endpoint that `asr_base_url` names, sent and stored a minute at a time."""

import hashlib
import os
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.endpoints.client import Endpoint
from seehear.errors import SeehearError
from seehear.files import write_atomically
from seehear.media.audio import Samples, read_audio, to_mono
from seehear.result import MissingPart
from seehear.sources.resolution import Source
from seehear.speech import db as store
from seehear.speech.db import EndpointWords, TranscribedMedium
from seehear.speech.engines.endpoint import RATE, EndpointTranscript, Segment, Transcriber
from seehear.speech.languages import AUTO, is_chinese, language_code
from seehear.speech.transcript import Line, Transcript
from seehear.store.cache_folders import media_folder
from seehear.store.locks import named_lock
from seehear.text.script import to_script
from seehear.timecode import Span

KEY_VARIABLE = "SEEHEAR_ASR_API_KEY"

_STORE_VERSION = 1
_PIECE_SECONDS = 60
_PAUSE_SEARCH_SECONDS = 10
_PAUSE_SECONDS = 0.25
# Servers refuse less than a tenth of a second, and invent words for silence.
_SHORTEST_SECONDS = 0.1
_SILENT_PEAK = 3e-4
_UNTIMED = MissingPart("times", "The endpoint's model gives none, so they are estimates. Change asr_endpoint_model.")


@dataclass(frozen=True)
class _EndpointChunk:
    span: Span
    heard: EndpointTranscript


_PIECE_JSON = TypeAdapter(_EndpointChunk)


def transcribe_remotely(
    source: Source,
    span: Span,
    language: str = AUTO,
    on_partial: Callable[[Transcript], None] | None = None,
) -> Transcript:
    """Send the parts of `span` that are not stored yet, and nothing outside it. Voices are not told apart."""
    call = current_call()
    settings = call.settings
    endpoint = Endpoint(settings.asr_base_url, "asr_base_url", KEY_VARIABLE, os.environ.get(KEY_VARIABLE, "").strip())
    position = span.start

    def report() -> None:
        call.progress("Transcribing at the endpoint", position - span.start, span.seconds)

    code = _code_of(language_code(language))
    transcriber = Transcriber(endpoint, settings.asr_endpoint_model, code, settings.asr_timeout_seconds, report)
    folder = _folder_for(source, transcriber)
    pieces: list[_EndpointChunk] = []
    with named_lock(f"endpoint-{source.key}", report):
        stored = list(_stored_pieces(folder))
        while position < span.end:
            piece = next((piece for piece in stored if piece.span.start <= position < piece.span.end), None)
            if piece is None:
                endpoint.check_upload(settings.allow_uploads, "sound")
                if on_partial:
                    on_partial(_joined(pieces, span, Span(span.start, position), transcriber.model))
                end = min([span.end, *(other.span.start for other in stored if other.span.start > position)])
                piece = _next_piece(source, Span(position, end), transcriber)
                write_atomically(folder / f"{position:.6f}.json", _PIECE_JSON.dump_json(piece))
            pieces.append(piece)
            position = piece.span.end
    transcript = _joined(pieces, span, span, transcriber.model)
    _keep_for_search(source, transcript)
    return transcript


def _folder_for(source: Source, transcriber: Transcriber) -> Path:
    recipe = repr((transcriber.endpoint.address, transcriber.model, transcriber.language))
    return media_folder(source.key) / f"endpoint-v{_STORE_VERSION}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"


def _stored_pieces(folder: Path) -> Iterator[_EndpointChunk]:
    for path in sorted(folder.glob("*.json")):
        # A damaged piece is sent again.
        with tolerate(ValidationError, OSError):
            yield _PIECE_JSON.validate_json(path.read_bytes())


def _next_piece(source: Source, wanted: Span, transcriber: Transcriber) -> _EndpointChunk:
    span = Span(wanted.start, min(wanted.end, wanted.start + _PIECE_SECONDS))
    samples = np.concatenate([np.zeros(0, np.float32), *map(to_mono, read_audio(source.path, span, rate=RATE))])
    if span.end < wanted.end and len(samples) >= (_PIECE_SECONDS - 1) * RATE:
        samples = samples[: _last_pause(samples)]
        span = Span(span.start, span.start + len(samples) / RATE)
    if len(samples) < _SHORTEST_SECONDS * RATE or np.abs(samples).max() < _SILENT_PEAK:
        return _EndpointChunk(span, EndpointTranscript())
    heard = transcriber.transcribe(samples)
    # A server's JSON may hold lone surrogates, which cannot be stored.
    segments = tuple(
        Segment(span.start + segment.start, span.start + segment.end, segment.text.encode(errors="replace").decode())
        for segment in heard.segments
    )
    return _EndpointChunk(span, replace(heard, segments=segments))


def _last_pause(samples: Samples) -> int:
    """The middle of the quietest moment near the end, where a cut splits no word."""
    size, searched = int(_PAUSE_SECONDS * RATE), _PAUSE_SEARCH_SECONDS * RATE
    energy = np.square(samples[-searched:], dtype=np.float64).cumsum()
    return len(samples) - searched + int((energy[size:] - energy[:-size]).argmin()) + size // 2


def _joined(pieces: list[_EndpointChunk], span: Span, covered: Span, model: str) -> Transcript:
    script = current_call().settings.chinese_script
    lines = tuple(
        Line(said.start, said.end, to_script(said.text, script) if is_chinese(code) else said.text, language=code)
        for piece in pieces
        for code in [_code_of(piece.heard.language)]
        for said in piece.heard.segments
        if said.end > covered.start and said.start < covered.end
    )
    missing = () if all(piece.heard.timed for piece in pieces) else (_UNTIMED,)
    return Transcript(span, lines, (covered,) if pieces else (), model, missing=missing)


def _code_of(language: str) -> str:
    with tolerate(SeehearError):
        if (code := language_code(language)) != AUTO:
            return code
    return ""


def _keep_for_search(source: Source, transcript: Transcript) -> None:
    """The store holds one stretch of a medium, so a short range must not replace a longer one."""
    kept = store.load_endpoint_words(source.key)
    words = EndpointWords(
        transcript.model, transcript.span, False, [list(astuple(line))[:5] for line in transcript.lines]
    )
    store.remember_medium(TranscribedMedium(source.key, source.location, source.title, source.info.duration))
    if words != kept and (kept is None or kept.span.seconds <= words.span.seconds):
        store.save_endpoint_words(source.key, words)
