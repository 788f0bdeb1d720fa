"""The OpenAI-compatible `/audio/transcriptions` route as a recognizer."""

import io
import logging
import math
import wave
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from seehear.endpoints.client import Endpoint, EndpointError, request
from seehear.speech.audio import RATE, Floats, Mapper, is_silent
from seehear.speech.engines.recognizer import RecognizedPassage, Speech, SpeechHints
from seehear.speech.transcript import Word, estimate_words
from seehear.text.languages import AUTO, find_language
from seehear.text.writing import fold_letters
from seehear.timecode import Span

_log = logging.getLogger(__name__)

# Servers refuse less than a tenth of a second.
_SHORTEST_SECONDS = 0.1
# From the most to the least that a server can be asked. Models such as gpt-4o-transcribe give no times.
_FORMATS: tuple[dict[str, Any], ...] = (
    {"response_format": "verbose_json", "timestamp_granularities[]": ["word", "segment"]},
    {"response_format": "verbose_json"},
    {"response_format": "json"},
)


class EndpointRecognizer:
    """`while_waiting` runs every second of a request, and may end it by raising."""

    def __init__(self, endpoint: Endpoint, model: str, timeout: float, while_waiting: Callable[[], object]) -> None:
        self._endpoint = endpoint
        self._model = model
        self._timeout = timeout
        self._while_waiting = while_waiting
        self._formats = list(_FORMATS)

    def recognize(self, speech: Speech, hints: SpeechHints, run: Mapper = map) -> list[RecognizedPassage]:
        audio = speech.read(speech.span)
        # Servers invent words for silence.
        if speech.span.seconds < _SHORTEST_SECONDS or is_silent(audio):
            return []
        while True:
            try:
                return self._ask(audio, speech, hints)
            except EndpointError as error:
                if len(self._formats) == 1 or error.status not in (400, 422):
                    raise
                _log.debug("The endpoint refused %s, so it is asked for less", self._formats.pop(0))

    def _ask(self, audio: Floats, speech: Speech, hints: SpeechHints) -> list[RecognizedPassage]:
        language = "" if hints.language == AUTO else hints.language
        fields = {"model": self._model, "language": language, "prompt": ", ".join(hints.vocabulary)} | self._formats[0]
        return request(
            self._endpoint,
            "/audio/transcriptions",
            lambda reply: _read_reply(reply, speech, RecognizedPassage((), language, self._model)),
            timeout=self._timeout,
            while_waiting=self._while_waiting,
            data={name: value for name, value in fields.items() if value},
            files={"file": ("audio.wav", _encode_wav(audio), "audio/wav")},
        )


def _encode_wav(audio: Floats) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, RATE, len(audio), "NONE", ""))
        file.writeframes(np.rint(audio.clip(-1, 1) * 32767).astype(np.int16).tobytes())
    return buffer.getvalue()


def _read_reply(reply: Any, speech: Speech, blank: RecognizedPassage) -> list[RecognizedPassage] | None:
    """Return the reply's passages, or None if it is not a transcript."""
    if not isinstance(reply, dict):
        return None
    if isinstance(reply.get("language"), str):
        blank = replace(blank, language=find_language(reply["language"]) or blank.language)
    # MLX servers call Parakeet's segments sentences.
    entries = reply.get("segments") or reply.get("sentences")
    timed = _read_words(reply.get("words"), speech.span)
    if isinstance(entries, list) and all(_is_timed(entry, "text") for entry in entries):
        timed = timed or [word for entry in entries for word in _read_words(entry.get("words"), speech.span)]
        spans = [_read_span(entry, speech.span) for entry in entries]
        rough = [
            estimate_words(_clean(entry["text"]), span.start, span.end)
            for entry, span in zip(entries, spans, strict=True)
        ]
    elif isinstance(reply.get("text"), str):
        entries = [reply]
        rough = [_spread_over_speech(_clean(reply["text"]), speech)]
    else:
        return None
    exact = _take_times(rough, timed)
    return [
        replace(
            blank,
            words=words,
            estimated_times=exact is None,
            log_probability=_read_number(entry, "avg_logprob"),
            no_speech_probability=_read_number(entry, "no_speech_prob"),
        )
        for words, entry in zip(exact or rough, entries, strict=True)
        if words
    ]


def _take_times(texts: list[tuple[Word, ...]], timed: list[Word]) -> list[tuple[Word, ...]] | None:
    """Give the text's words the server's times, letter by letter, since its list of words may have no punctuation."""
    owners = [word for word in timed for _ in fold_letters(word.text)]
    if not owners or len(owners) != sum(len(fold_letters(word.text)) for words in texts for word in words):
        return None
    place = 0
    retimed = []
    for words in texts:
        passage = []
        for word in words:
            size = len(fold_letters(word.text))
            own = owners[place : place + size] or [owners[max(place - 1, 0)]]
            passage.append(Word(own[0].start, max(own[0].start, own[-1].end), word.text, own[0].confidence))
            place += size
        retimed.append(tuple(passage))
    return retimed


def _spread_over_speech(text: str, speech: Speech) -> tuple[Word, ...]:
    """Share out the time in which someone speaks among words that came with no times."""
    spans = speech.voiced or [speech.span]
    spoken = np.cumsum([0, *(span.seconds for span in spans)])
    knots = np.repeat(spoken, 2)[1:-1]
    times = [time for span in spans for time in (span.start, span.end)]
    return tuple(
        Word(float(np.interp(word.start, knots, times)), float(np.interp(word.end, knots, times)), word.text)
        for word in estimate_words(text, 0, float(spoken[-1]))
    )


def _read_words(entries: Any, sent: Span) -> list[Word]:
    if not isinstance(entries, list) or not all(_is_timed(entry, "word") for entry in entries):
        return []
    return [
        Word(span.start, span.end, _clean(entry["word"]), _read_number(entry, "probability"))
        for entry in entries
        for span in [_read_span(entry, sent)]
    ]


def _read_span(entry: dict[str, Any], sent: Span) -> Span:
    start = min(max(entry["start"], 0), sent.seconds)
    return Span(sent.start + start, sent.start + min(max(entry["end"], start), sent.seconds))


def _clean(text: str) -> str:
    """Return `text` without the lone surrogates that JSON may hold, which cannot be stored."""
    return text.encode(errors="replace").decode().strip()


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) < math.inf


def _is_timed(entry: Any, text_key: str) -> bool:
    return (
        isinstance(entry, dict)
        and isinstance(entry.get(text_key), str)
        and _is_number(entry.get("start"))
        and _is_number(entry.get("end"))
    )


def _read_number(entry: dict[str, Any], key: str) -> float | None:
    return entry[key] if _is_number(entry.get(key)) else None
