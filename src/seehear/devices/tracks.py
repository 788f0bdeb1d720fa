"""Encoding a recording's audio tracks."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import av
import numpy as np
from av.container import OutputContainer
from av.stream import Disposition

from seehear.devices.messages import SAMPLE_RATE, Samples

_OPUS_OPTIONS = {"frame_duration": "40", "compression_level": "4"}


class AudioTracks:
    """One mono Opus track for each source. Two sources get a mix in front, since a browser plays one track alone."""

    def __init__(self, container: OutputContainer, sources: Sequence[str], bit_rate: int = 48_000) -> None:
        self._has_mix = len(sources) > 1
        self._position = 0
        self._streams: list[av.AudioStream] = []
        for title in ["Mix"] * self._has_mix + [source.title() for source in sources]:
            stream = container.add_stream("libopus", SAMPLE_RATE, _OPUS_OPTIONS | {"b": str(bit_rate)}, layout="mono")
            assert isinstance(stream, av.AudioStream)
            stream.metadata["title"] = title
            stream.disposition = Disposition(0) if self._streams else Disposition.default
            self._streams.append(stream)

    @property
    def seconds(self) -> float:
        """How much has been encoded."""
        return self._position / SAMPLE_RATE

    def encode(self, sources: Sequence[Samples]) -> "Iterator[av.Packet[av.AudioStream]]":
        """Encode the next samples of each source, which are equally many."""
        mix = [np.clip(np.sum(sources, axis=0), -1, 1)] if self._has_mix else []
        for stream, samples in zip(self._streams, [*mix, *sources], strict=True):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples, np.float32)[None], "flt", "mono")
            frame.sample_rate = SAMPLE_RATE
            frame.time_base = Fraction(1, SAMPLE_RATE)
            frame.pts = self._position
            yield from stream.encode(frame)
        self._position += len(sources[0])

    def flush(self) -> "Iterator[av.Packet[av.AudioStream]]":
        for stream in self._streams:
            yield from stream.encode(None)
