"""Telling the quiet of a recording from its sound, by the recording's own levels."""

import numpy as np

from seehear.sound.stream import Array

FLOOR_DB = -120.0

# The gate of EBU R 128, which keeps pauses from lowering a loudness.
_GATE_DB = 10
_BACKGROUND_PERCENTILE = 2
# Quiet lies in the lowest part of the range from the background's level to the sound's.
_QUIET_SHARE = 0.3
_MAX_RANGE_DB = 50
# A steady sound has no background.
_MIN_RANGE_DB = 10


def to_levels(powers: Array) -> Array:
    """Return mean squares as dBFS."""
    levels: Array = 10 * np.log10(np.maximum(powers, 10 ** (FLOOR_DB / 10)))
    return levels


def active_level(powers: Array) -> float:
    """Return the level in dBFS of the windows that hold sound, however many of the others there are."""
    return float(to_levels(powers[powers >= powers.mean() / 10 ** (_GATE_DB / 10)].mean()))


def is_steady(powers: Array) -> bool:
    return bool(np.ptp(to_levels(powers)) < _MIN_RANGE_DB)


def quiet_threshold(powers: Array) -> float:
    """Return the level in dBFS below which a window is quiet. Digital silence always is, and is not the background."""
    levels = to_levels(powers)
    if not (audible := levels[levels > FLOOR_DB]).size:
        return FLOOR_DB + 1
    sound = active_level(powers)
    level_range = sound - float(np.percentile(audible, _BACKGROUND_PERCENTILE))
    if not _MIN_RANGE_DB <= level_range <= _MAX_RANGE_DB:
        level_range = _MAX_RANGE_DB
    return max(sound - (1 - _QUIET_SHARE) * level_range, FLOOR_DB + 1)
