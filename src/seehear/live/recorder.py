"""A session's sound: all of it in a file that plays at every moment, and its last seconds in memory."""

from collections.abc import Sequence
from pathlib import Path

import av
import numpy as np

from seehear.devices import AudioSource
from seehear.devices.messages import SAMPLE_RATE, Samples
from seehear.devices.tracks import AudioTracks
from seehear.speech.audio import RATE
from seehear.speech.channels import SIDES

RECENT_SECONDS = 12
_BIT_RATE = 32_000
# What a cluster holds is lost in a kill.
_MUXER_OPTIONS = {"cluster_time_limit": "250", "flush_packets": "1"}
# A live microphone always hisses louder than this.
_MUTED_PEAK = 1e-5
_MUTED_SECONDS = 5


class Recorder:
    """One thread writes, and any may read."""

    def __init__(self, path: Path, sources: Sequence[AudioSource]) -> None:
        self._container = av.open(f"file:{path}", "w", format="matroska", container_options=dict(_MUXER_OPTIONS))
        has_sides = len(sources) > 1
        self._tracks = AudioTracks(self._container, list(SIDES.values())[1:] if has_sides else sources, _BIT_RATE)
        self._numbers = list(SIDES)[1:] if has_sides else [1]
        self._has_microphone = sources[0] == "microphone"
        self._sounded_at = 0.0
        self._resamplers = [av.AudioResampler("flt", "mono", RATE) for _ in sources]
        self._recent: tuple[int, Samples] = (0, np.zeros((len(sources), 0), np.float32))

    @property
    def seconds(self) -> float:
        return self._tracks.seconds

    @property
    def muted_since(self) -> float | None:
        """When the microphone last gave any signal, if that is long ago."""
        is_muted = self._has_microphone and self.seconds - self._sounded_at > _MUTED_SECONDS
        return self._sounded_at if is_muted else None

    def write(self, sources: Sequence[Samples]) -> None:
        """Add the next samples of each source."""
        self._container.mux(list(self._tracks.encode(sources)))
        if np.abs(sources[0]).max() > _MUTED_PEAK:
            self._sounded_at = self.seconds
        block = np.array(list(map(_resample, self._resamplers, sources)))
        count, recent = self._recent
        self._recent = count + block.shape[1], np.hstack([recent, block])[:, -RECENT_SECONDS * RATE :]

    def read_recent(self, start: float) -> tuple[float, dict[int, Samples]]:
        """Return each track's samples from `start`, or from as early as they are kept, and the time of the first."""
        count, recent = self._recent
        kept = recent[:, max(recent.shape[1] - count + round(start * RATE), 0) :]
        return (count - kept.shape[1]) / RATE, dict(zip(self._numbers, kept[:, None], strict=True))

    def close(self) -> None:
        with self._container:
            self._container.mux(list(self._tracks.flush()))


def _resample(resampler: av.AudioResampler, samples: Samples) -> Samples:
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples, np.float32)[None], "flt", "mono")
    frame.sample_rate = SAMPLE_RATE
    return np.concatenate(
        [samples[:0], *(part.to_ndarray()[0] for part in resampler.resample(frame))], dtype=np.float32
    )
