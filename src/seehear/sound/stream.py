"""Audio that passes block by block, and the stages that its meters share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[Any]
Output_co = TypeVar("Output_co", covariant=True)

_BATCH_SAMPLES = 2**17


class Stage(Protocol[Output_co]):
    """A step that turns each block into something that meters need."""

    def process(self) -> Output_co: ...


@dataclass
class AudioFeed:
    """Audio on its way past the meters.

    `samples` is the block that is passing, as `(channels, samples)`. The last one is empty and has `ended` set.
    """

    rate: int
    channel_names: tuple[str, ...]
    start: float
    """The time of the first sample in its medium."""
    expected_seconds: float
    full_scale: float = 1.0
    """The largest sample that the format holds on both sides of zero."""
    samples: Array = field(default_factory=lambda: np.zeros((1, 0), np.float32))
    count: int = 0
    """Samples per channel so far, this block's included."""
    ended: bool = False
    _stages: dict[Hashable, Stage[Any]] = field(default_factory=dict)
    _outputs: dict[Hashable, Any] = field(default_factory=dict)

    @property
    def channels(self) -> int:
        return len(self.channel_names)

    @property
    def nyquist(self) -> float:
        return self.rate / 2

    @property
    def clip_level(self) -> float:
        """Just under the largest positive sample of 16 bits."""
        return 0.9999 * self.full_scale

    @property
    def seconds(self) -> float:
        return self.count / self.rate

    @property
    def expected_count(self) -> int:
        return max(round(self.expected_seconds * self.rate), 1)

    def advance(self, samples: Array | None) -> None:
        """Move on to the next block, or with None to the end."""
        self.ended = samples is None
        self.samples = np.zeros((self.channels, 0), np.float32) if samples is None else samples
        self.count += self.samples.shape[1]
        self._outputs.clear()

    def share_stage(self, stage: Callable[..., Stage[Output_co]], *options: Hashable) -> Output_co:
        """Return this block's output of a stage, computed once however many meters ask.

        They must ask on every block.
        """
        key = (stage, options)
        if key not in self._stages:
            self._stages[key] = stage(self, *options)
        if key not in self._outputs:
            self._outputs[key] = self._stages[key].process()
        output: Output_co = self._outputs[key]
        return output


class Framer:
    """Cuts a stream's last axis into overlapping frames. It starts with `lead` zeros."""

    def __init__(self, size: int, hop: int, lead: int = 0) -> None:
        self._size = size
        self._hop = hop
        self._lead = lead
        self._rest: Array | None = None
        self.count = 0

    def cut(self, block: Array, padding: int = 0) -> Array:
        """Return a view `(..., frames, size)` of the frames that `block`, followed by `padding` zeros, completes."""
        outer = block.shape[:-1]
        rest = np.zeros((*outer, self._lead), block.dtype) if self._rest is None else self._rest
        joined = np.concatenate([rest, block, np.zeros((*outer, padding), block.dtype)], axis=-1)
        count = max((joined.shape[-1] - self._size) // self._hop + 1, 0)
        self._rest = joined[..., count * self._hop :].copy()
        self.count += count
        if not count:
            return np.zeros((*outer, 0, self._size), block.dtype)
        return sliding_window_view(joined, self._size, axis=-1)[..., :: self._hop, :]


class StreamingFilter:
    """A filter whose impulse dies away within `memory` samples, applied by overlap and save."""

    def __init__(self, response_at: Callable[[Array], Array], rate: int, memory: int) -> None:
        self._memory = memory
        self._size = 2 ** (4 * memory).bit_length()
        self._response = response_at(np.fft.rfftfreq(self._size, 1 / rate)).astype(np.complex64)
        self._framer = Framer(self._size, self._size - memory, lead=memory)
        self._owed = 0

    def apply(self, block: Array, *, last: bool) -> Array:
        """Return the filtered samples that are ready. After the last block there have been as many as went in."""
        frames = self._framer.cut(block, self._size - self._memory - 1 if last else 0)
        filtered = np.empty((*frames.shape[:-1], self._size - self._memory), block.dtype)
        for rows in split_batches(frames.shape[-2], self._size):
            spectra = compute_spectra(frames[..., rows, :]) * self._response
            filtered[..., rows, :] = np.fft.irfft(spectra, norm="ortho")[..., self._memory :]
        self._owed += block.shape[-1]
        ready = filtered.reshape(*block.shape[:-1], -1)[..., : self._owed]
        self._owed -= ready.shape[-1]
        return ready


def split_batches(count: int, size: int) -> list[slice]:
    """Return runs of `count` frames that stay in the processor's cache.

    A whole block at once takes three times as long.
    """
    step = max(_BATCH_SAMPLES // size, 4)
    return [slice(first, first + step) for first in range(0, count, step)]


def compute_spectra(frames: Array, size: int | None = None) -> Array:
    # Without a norm, NumPy takes single precision through double, which is four times slower.
    return np.fft.rfft(frames, size, norm="ortho")


def compute_power(spectra: Array) -> Array:
    power: Array = np.square(np.abs(spectra))
    return power


def find_vertex(before: Array, peak: Array, after: Array) -> tuple[Array, Array]:
    """Return the offset and the height of the turning point of a parabola through three evenly spaced values."""
    curvature = before - 2 * peak + after
    offset = np.divide(before - after, 2 * curvature, out=np.zeros_like(curvature), where=curvature != 0).clip(-1, 1)
    return offset, peak - (before - after) * offset / 4
