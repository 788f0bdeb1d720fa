"""A medium's sound, a stretch at a time, in flat memory."""

from collections.abc import Generator
from pathlib import Path

import numpy as np

from seehear.errors import SeehearError
from seehear.media.audio import read_audio, to_mono
from seehear.speech.audio import RATE, Floats
from seehear.timecode import Span


class AudioReader:
    """Reads on from where it stopped when it can, and seeks when it must. Lost sound is silence."""

    def __init__(self, path: Path, duration: float) -> None:
        self._path, self._duration = path, duration
        self._blocks: Generator[Floats] | None = None
        self._held: Floats = np.zeros(0, np.float32)
        self._first = 0
        self.gaps: list[Span] = []
        """The damaged stretches so far."""
        self.end: float | None = None
        """Where the sound stops, once that is known."""

    def read(self, span: Span) -> Floats:
        """Sound before `span` is let go."""
        first, last = round(span.start * RATE), round(span.end * RATE)
        if self._blocks is None or not self._first <= first <= self._first + len(self._held):
            self.close()
            self._blocks, self._held, self._first = self._decode(span.start), self._held[:0], first
        parts = [self._held[first - self._first :]]
        count = len(parts[0])
        while count < last - first and (block := next(self._blocks, None)) is not None:
            parts.append(block)
            count += len(block)
        if count < last - first:
            self.end = min((first + count) / RATE, self._duration if self.end is None else self.end)
            parts.append(np.zeros(last - first - count, np.float32))
        self._held, self._first = np.concatenate(parts), first
        return self._held[: last - first]

    def close(self) -> None:
        if self._blocks:
            self._blocks.close()

    def _decode(self, start: float) -> Generator[Floats]:
        try:
            for block in read_audio(self._path, Span(start, self._duration), rate=RATE, on_gap=self.gaps.append):
                yield to_mono(block)
        except SeehearError as error:
            # A seek past the end of a file that was cut short fails, and what came before still counts.
            if error.code != "damaged_media" or start == 0:
                raise
