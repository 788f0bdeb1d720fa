"""HDR pictures on an ordinary display, by the formulas of ITU-R BT.2100."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

_PAPER_WHITE_NITS = 203
_HLG_PEAK_NITS = 1000
_BT2020_LUMA = np.array([0.2627, 0.6780, 0.0593], np.float32)
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
# Light below this share of paper white is kept as it is. All above is pressed into the rest of the range.
_KNEE = 0.5
_LEVELS = 2**16
_ROWS_AT_ONCE = 64


def tone_map(signal: NDArray[np.uint16], transfer: str) -> NDArray[np.uint8]:
    """Convert 16-bit BT.2020 RGB to sRGB, with highlights rolled off and not clipped."""
    result = np.empty(signal.shape, np.uint8)
    for top in range(0, len(signal), _ROWS_AT_ONCE):
        rows = slice(top, top + _ROWS_AT_ONCE)
        light = _light_table(transfer)[signal[rows]]
        if transfer == "HLG":
            light *= ((light @ _BT2020_LUMA) ** 0.2)[..., None] * (_HLG_PEAK_NITS / _PAPER_WHITE_NITS)
        light = np.maximum(light @ _BT2020_TO_BT709.T, 0)
        # One gain for all three channels keeps the hue.
        peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), np.maximum(light[..., 2], _KNEE))
        excess = peak - _KNEE
        gain = (_KNEE + (1 - _KNEE) * excess / (excess + 1 - _KNEE)) / peak
        result[rows] = _srgb_table()[(light * (gain * (_LEVELS - 1))[..., None]).astype(np.uint16)]
    return result


@cache
def _light_table(transfer: str) -> NDArray[np.float32]:
    """Map each level to light: for PQ as a multiple of paper white, for HLG as the scene's from 0 to 1."""
    level = np.linspace(0, 1, _LEVELS)
    if transfer == "HLG":
        light = np.where(level <= 0.5, level**2 / 3, (np.exp((level - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    else:
        power = level ** (1 / 78.84375)
        share = (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)
        light = share * 10_000 / _PAPER_WHITE_NITS
    return light.astype(np.float32)


@cache
def _srgb_table() -> NDArray[np.uint8]:
    light = np.linspace(0, 1, _LEVELS)
    level = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.round(255 * level).astype(np.uint8)
