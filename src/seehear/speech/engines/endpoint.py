"""The OpenAI-compatible `/audio/transcriptions` route."""

import io
import math
import re
import wave
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seehear.endpoints.client import Endpoint, EndpointError, request

RATE = 16000

_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[.!?])\s+")


@dataclass(frozen=True)
class Segment:
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class EndpointTranscript:
    """`language` is a code or a name, as the server gave it. Without `timed`, the times are estimates."""

    segments: tuple[Segment, ...] = ()
    language: str = ""
    timed: bool = True


@dataclass
class Transcriber:
    endpoint: Endpoint
    model: str
    language: str
    """A code, or empty to let the server decide."""
    timeout: float
    while_waiting: Callable[[], object]
    _format: str = "verbose_json"

    def transcribe(self, samples: NDArray[np.float32]) -> EndpointTranscript:
        """The words in mono sound at `RATE`, timed from its start."""
        try:
            return self._ask(samples)
        except EndpointError as error:
            # Models that give no times, such as gpt-4o-transcribe, refuse the verbose format.
            if self._format == "json" or error.status not in (400, 422):
                raise
        self._format = "json"
        return self._ask(samples)

    def _ask(self, samples: NDArray[np.float32]) -> EndpointTranscript:
        fields = {"model": self.model, "response_format": self._format, "language": self.language}
        return request(
            self.endpoint,
            "/audio/transcriptions",
            lambda reply: _read_reply(reply, len(samples) / RATE, self.language),
            timeout=self.timeout,
            while_waiting=self.while_waiting,
            data={name: value for name, value in fields.items() if value},
            files={"file": ("audio.wav", _as_wav(samples), "audio/wav")},
        )


def _as_wav(samples: NDArray[np.float32]) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, RATE, len(samples), "NONE", ""))
        file.writeframes(np.rint(samples.clip(-1, 1) * 32767).astype(np.int16).tobytes())
    return buffer.getvalue()


def _read_reply(reply: Any, seconds: float, asked_language: str) -> EndpointTranscript | None:
    if not isinstance(reply, dict):
        return None
    language = reply["language"] if isinstance(reply.get("language"), str) else asked_language
    # MLX servers call Parakeet's segments sentences.
    entries = reply.get("segments") or reply.get("sentences")
    if isinstance(entries, list) and all(map(_is_timed, entries)):
        segments = [_segment(entry, seconds) for entry in entries if _is_speech(entry)]
        return EndpointTranscript(tuple(sorted(segments, key=lambda segment: segment.start)), language)
    if isinstance(reply.get("text"), str):
        segments = _spread(reply["text"], seconds)
        return EndpointTranscript(tuple(segments), language, timed=not segments)
    return None


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) < math.inf


def _is_timed(entry: Any) -> bool:
    return (
        isinstance(entry, dict)
        and isinstance(entry.get("text"), str)
        and _is_number(entry.get("start"))
        and _is_number(entry.get("end"))
    )


def _is_speech(entry: dict[str, Any]) -> bool:
    """Whisper's own rule for words that it made up over silence."""
    silence, certainty = entry.get("no_speech_prob", 0), entry.get("avg_logprob", 0)
    invented = _is_number(silence) and _is_number(certainty) and silence > 0.6 and certainty < -1
    return bool(entry["text"].strip()) and not invented


def _segment(entry: dict[str, Any], seconds: float) -> Segment:
    start = min(max(entry["start"], 0), seconds)
    return Segment(start, min(max(entry["end"], start), seconds), entry["text"].strip())


def _spread(text: str, seconds: float) -> list[Segment]:
    """Sentences that share the time by their length."""
    sentences = [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]
    ends = np.cumsum([0, *map(len, sentences)]).tolist()
    return [
        Segment(seconds * ends[index] / ends[-1], seconds * ends[index + 1] / ends[-1], sentence)
        for index, sentence in enumerate(sentences)
    ]
