"""What a meter reports."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from seehear.sound.stream import Array

MAX_ITEMS = 4000
"""The longest series that a meter keeps."""

PITCH_CLASSES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")


@dataclass(frozen=True)
class ParameterSet:
    """The parameters of a stage that several features share."""

    name: str
    values: Mapping[str, Any]


@dataclass(frozen=True)
class FeatureEvidence:
    """JSON-ready findings. An empty or null `remark` among the `values` is left out."""

    method: str
    values: Mapping[str, Any]
    units: Mapping[str, str] = field(default_factory=dict)
    parameters: Mapping[str, Any] = field(default_factory=dict)
    shared: ParameterSet | None = None


class Meter(Protocol):
    def add(self) -> None:
        """Take in the block that is passing."""

    def report(self, limit: int) -> FeatureEvidence:
        """Return the findings so far, with each series summarised to about `limit` items."""


def round_plain(value: float, decimals: int) -> float:
    """Return a plain float, never -0.0."""
    return round(float(value), decimals) + 0.0


def to_decibels(power: float) -> float | None:
    """Return a power in dB. None stands for digital silence."""
    return round_plain(10 * math.log10(power), 2) if power > 0 else None


def hz_to_midi(hz: Array) -> Array:
    numbers: Array = 69 + 12 * np.log2(hz / 440)
    return numbers


def midi_to_hz(midi: float) -> float:
    return round_plain(440 * 2 ** ((midi - 69) / 12), 2)


def name_note(midi: float) -> str:
    octave, pitch_class = divmod(round(midi), 12)
    return f"{PITCH_CLASSES[pitch_class]}{octave - 1}"


def cents_off(midi: float) -> int:
    return round(100 * (midi - round(midi)))


def describe_omission(shown: int, total: int, what: str) -> str:
    """Return the remark for a series that was cut to its first ranks, such as "strongest onsets"."""
    return f"The {shown} {what} of {total}. Narrow from and to for the rest." if shown < total else ""
