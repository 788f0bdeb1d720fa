"""What the process that listens to a device tells the recording."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 48_000

Samples = NDArray[np.float32]


@dataclass(frozen=True)
class AudioChunk:
    """Mono samples from a device. The last one sounded at `end`, by `time.perf_counter`, which processes share."""

    device: str
    samples: Samples
    end: float


@dataclass(frozen=True)
class DeviceFault:
    """Why there is no audio, and the step that mends it."""

    reason: str
