"""Round numbers for the ticks of an axis, and the mel scale."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seehear.sound.stream import Array
from seehear.timecode import precise_clock

_CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_CLOCK_FROM_SECONDS = 120


@dataclass(frozen=True)
class Tick:
    share: float
    """How far along the axis it lies, 0-1."""
    label: str


def hz_to_mel(hz: Array) -> Array:
    mels: Array = 2595 * np.log10(1 + hz / 700)
    return mels


def mel_to_hz(mels: Array) -> Array:
    hz: Array = 700 * (10 ** (mels / 2595) - 1)
    return hz


def round_step(least: float) -> float:
    """Return the first of 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least)


def _format_number(value: float) -> str:
    return f"{round(value, 7) + 0.0:.10g}"


def _place_every(step: float, low: float, high: float, label: Callable[[float], str]) -> list[Tick]:
    values = (index * step for index in range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1))
    return [Tick((value - low) / (high - low), label(value)) for value in values]


def place_linear_ticks(low: float, high: float, most: float) -> list[Tick]:
    return _place_every(round_step((high - low) / most), low, high, _format_number)


def place_time_ticks(start: float, end: float, most: float) -> list[Tick]:
    """Return seconds, or clock times once those are easier to read."""
    least = (end - start) / most
    if end < _CLOCK_FROM_SECONDS:
        return _place_every(round_step(least), start, end, lambda seconds: f"{_format_number(seconds)} s")
    step = next((step for step in _CLOCK_STEPS if step >= least), 3600 * math.ceil(least / 3600))
    return _place_every(
        step if least > 0.5 else round_step(least), start, end, lambda seconds: precise_clock(seconds, 6)
    )


def place_mel_ticks(low: float, high: float, most: float) -> list[Tick]:
    """Return the roundest frequencies that leave room for each other's labels."""
    bottom, top = hz_to_mel(np.array([low, high]))
    step = round_step((high - low) / (4 * most))
    familiar = [1000, 2000, 4000, 8000, 16000, 32000, 64000, 500, 200, 100]
    values = [*familiar, *(index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1))]
    ticks: list[Tick] = []
    for hz in values:
        share = float((hz_to_mel(np.array(hz)) - bottom) / (top - bottom))
        if low <= hz <= high and all(abs(share - tick.share) >= 1 / most for tick in ticks):
            ticks.append(Tick(share, _format_number(hz)))
    return ticks
