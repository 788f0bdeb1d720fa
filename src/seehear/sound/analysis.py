"""Running several meters over one feed of audio, so that one that fails takes no other with it."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from seehear.errors import ErrorCode, SeehearError
from seehear.sound.evidence import Meter
from seehear.sound.stream import Array, AudioFeed

_log = logging.getLogger(__name__)

# A damaged file of floats can hold any number, and its square must stay finite.
_LARGEST_SAMPLE = 1e6


class AudioAnalysis:
    """The meters of one pass. Each feature is in `meters` or in `failures`."""

    def __init__(self, audio: AudioFeed, makers: Mapping[str, Callable[[AudioFeed], Meter]]) -> None:
        self.audio = audio
        self.meters: dict[str, Meter] = {}
        self.failures: dict[str, SeehearError] = {}
        for feature, make in makers.items():
            with self.capture_failure(feature):
                self.meters[feature] = make(audio)

    def add(self, samples: Array | None) -> None:
        """Measure the next block, or with None finish."""
        self.audio.advance(None if samples is None else samples.clip(-_LARGEST_SAMPLE, _LARGEST_SAMPLE))
        for feature, meter in list(self.meters.items()):
            with self.capture_failure(feature):
                meter.add()

    @contextmanager
    def capture_failure(self, feature: str) -> Iterator[None]:
        """Record any exception inside as that feature's failure."""
        try:
            yield
        except Exception as error:
            _log.debug("%s failed", feature, exc_info=True)
            unexpected = SeehearError(ErrorCode.FEATURE_FAILED, f"{feature} failed ({type(error).__name__}: {error}).")
            self.failures[feature] = error if isinstance(error, SeehearError) else unexpected
            self.meters.pop(feature, None)
