"""One channel at 16 kHz, for pitch and for YAMNet."""

import av
import numpy as np

from seehear.media.audio import to_mono
from seehear.sound.stream import Array, AudioFeed

MONO_RATE = 16000


class Mono:
    def __init__(self, audio: AudioFeed) -> None:
        self._audio = audio
        self._resampler = av.AudioResampler("flt", "mono", MONO_RATE)

    def process(self) -> Array:
        frame = None
        if not self._audio.ended:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(to_mono(self._audio.samples))[None], "flt", "mono")
            frame.sample_rate = self._audio.rate
        parts = [part.to_ndarray()[0] for part in self._resampler.resample(frame)]
        return np.concatenate([np.zeros(0, np.float32), *parts])
