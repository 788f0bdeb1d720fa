"""One audio track, a stretch at a time, in flat memory."""

import logging
from collections.abc import Generator
from pathlib import Path

import numpy as np

from seehear.errors import ErrorCode, SeehearError
from seehear.media.audio import Samples, read_audio
from seehear.speech.audio import RATE
from seehear.timecode import Span

_log = logging.getLogger(__name__)


class AudioReader:
    """Reads on from where it stopped when it can, and seeks when it must. Lost audio is silence."""

    def __init__(self, path: Path, stream_index: int, duration: float) -> None:
        self._path = path
        self._stream_index = stream_index
        self._duration = duration
        self._blocks: Generator[Samples] | None = None
        self._held: list[Samples] = []
        self._first = 0
        self.gaps: list[Span] = []
        """The damaged stretches so far."""
        self.end: float | None = None
        """Where the audio stops, once that is known."""

    def read(self, span: Span) -> Samples:
        """Return the `(channels, samples)` of `span` at 16 kHz, padded with silence. Earlier audio is discarded."""
        first = round(span.start * RATE)
        last = round(span.end * RATE)
        if self._blocks is None or not self._first <= first <= self._first + self._count_held():
            self.close()
            self._blocks = self._decode(span.start)
            self._held = []
            self._first = first
        while self._first + self._count_held() < last and (block := next(self._blocks, None)) is not None:
            self._held.append(block)
        reached = self._first + self._count_held()
        if reached < last:
            self.end = min(reached / RATE, self._duration if self.end is None else self.end)
        channels = len(self._held[0]) if self._held else 1
        silence = np.zeros((channels, max(last - reached, 0)), np.float32)
        samples = np.concatenate([*self._held, silence], axis=1)[:, first - self._first :]
        self._held = [samples]
        self._first = first
        return samples[:, : last - first]

    def close(self) -> None:
        if self._blocks:
            self._blocks.close()

    def _count_held(self) -> int:
        return sum(block.shape[1] for block in self._held)

    def _decode(self, start: float) -> Generator[Samples]:
        span = Span(start, self._duration)
        try:
            yield from read_audio(self._path, span, rate=RATE, stream_index=self._stream_index, on_gap=self.gaps.append)
        except SeehearError as error:
            # A seek past the end of a file that was cut short fails, and what came before still counts.
            if error.code != ErrorCode.DAMAGED_MEDIA or start == 0:
                raise
            _log.debug("No audio from %.1f s on: %s", start, error.message)
