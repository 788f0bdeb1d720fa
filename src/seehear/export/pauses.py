"""Moving a cut from the edge of a word into the pause beside it."""

import numpy as np
from numpy.typing import NDArray

from seehear.timecode import Span

REACH_SECONDS = 0.8
"""How far from a word's edge a cut may go."""

_STEP_SECONDS = 0.01
_BREATH_SECONDS = 0.2
# Quiet lies in the lowest part of the range from the background's level to that of speech.
_QUIET_SHARE = 0.3
_MAX_RANGE_DB = 50
_MIN_RANGE_DB = 10
_LONG_PAUSE_SECONDS = 0.3
_DIP_REACH_SECONDS = 0.02
# Engines time a word's start a little late, and a clipped onset is worse than a trace of the word before.
_LEAD_SECONDS = 0.04


def find_cut(samples: NDArray[np.float32], rate: int, edge: float, allowed: Span, *, is_start: bool) -> float:
    """Return where to cut before the word that starts at `edge`, or after the one that ends there.

    Times count from the first sample. `allowed` keeps the cut out of the neighbouring words.
    """
    size = round(rate * _STEP_SECONDS)
    power = np.square(samples[: len(samples) // size * size]).reshape(-1, size).mean(axis=1)
    levels = 10 * np.log10(power + 1e-10)
    times = (np.arange(len(levels)) + 0.5) * _STEP_SECONDS
    is_allowed = (times >= allowed.start) & (times <= allowed.end)
    if not is_allowed.any():
        return edge
    background, speech = np.percentile(levels, [2, 90])
    if (level_range := min(speech - background, _MAX_RANGE_DB)) < _MIN_RANGE_DB:
        return edge
    edge -= _LEAD_SECONDS if is_start else 0
    is_quiet = is_allowed & (levels < speech - (1 - _QUIET_SHARE) * level_range)
    runs = np.flatnonzero(np.diff(is_quiet, prepend=False, append=False)).reshape(-1, 2) * _STEP_SECONDS
    pause = max((Span(*run) for run in runs.tolist()), key=lambda run: _rate_pause(run, edge), default=None)
    if pause and _rate_pause(pause, edge) > 0:
        breath = min(_BREATH_SECONDS, pause.seconds / 2)
        return pause.end - breath if is_start else pause.start + breath
    # The words run into each other.
    is_near = is_allowed & (np.abs(times - edge) <= _DIP_REACH_SECONDS)
    return float(times[is_near][levels[is_near].argmin()]) if is_near.any() else edge


def _rate_pause(pause: Span, edge: float) -> float:
    """Favour long and near pauses: a short one some way off is the closure of a "t" or "p" within a word."""
    distance = max(pause.start - edge, edge - pause.end, 0)
    return min(pause.seconds, _LONG_PAUSE_SECONDS) - distance / 2
