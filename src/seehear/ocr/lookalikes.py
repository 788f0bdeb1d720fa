"""Telling `l`, `1`, `I`, `O` and `0` apart by their shapes.

The recognizer leans on what usually stands in a place, so it reads `eu1` as `eul` and `-O2` as `-02` even where the
font sets them plainly apart. A small network that sees only the glyph gives a second opinion. Its weights come from
`scripts/train_lookalikes.py`.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from seehear.ocr.engine import RecognizedLine
from seehear.ocr.grid import count_cells
from seehear.ocr.ink import Floats

MARKED_ZERO = "Ø"
"""The class of a zero with a dot or a slash."""
GROUPS = ("l1I|i", f"O0o{MARKED_ZERO}")
GLYPHS = "".join(GROUPS)
WEIGHTS = Path(__file__).with_name("lookalikes.npz")

# The recognizer seldom gives i or o for another glyph, or another for them.
_SUSPECTS = "l1I|O0"
_PATCH = (18, 20)
_PROFILE_ROWS = 20
_INK = 0.35
# The network knows no larger lines, margins included.
_MAX_LINE_HEIGHT = 32
# What a shape counts for beside the recognizer's opinion. Fonts for code set these glyphs apart; many others do not.
_MONOSPACED_WEIGHT = 3.0
_PROPORTIONAL_WEIGHT = 0.7
_PROBABILITY_FLOOR = 1e-4
# A choice that leads by less, as a logarithm of the odds, is doubtful.
_SURE_LEAD = 5.0


def settle_lookalikes(reading: RecognizedLine, ink: Floats, *, is_monospaced: bool) -> RecognizedLine:
    """Choose each look-alike by its shape and the recognizer's opinion together.

    A close second becomes the character's rival, and so does what the recognizer read if it is overruled.
    """
    characters = list(reading.text)
    indices = [index for index, character in enumerate(characters) if not character.isspace()]
    numbers = [number for number, index in enumerate(indices) if characters[index] in _SUSPECTS]
    if not numbers:
        return reading
    scale = min(_MAX_LINE_HEIGHT / len(ink), 1)
    size = max(round(ink.shape[1] * scale), 1), round(len(ink) * scale)
    ink = np.asarray(cv2.resize(ink, size, interpolation=cv2.INTER_AREA))
    ink /= max(float(ink.max()), 1e-3)
    pitch = measure_pitch(ink, reading.text)
    middles = [find_middle(ink, reading.places[number] * scale, pitch) for number in numbers]
    shapes = _judge_shapes(np.stack([describe_glyph(ink, middle, pitch, is_monospaced) for middle in middles]))
    shapes *= _MONOSPACED_WEIGHT if is_monospaced else _PROPORTIONAL_WEIGHT
    # Where the font is seen to mark its zeros, a hollow one is an O.
    is_round = [characters[indices[number]] in "O0" for number in numbers]
    rounds = shapes[is_round, -len(GROUPS[1]) :]
    if (rounds[:, -1] - rounds[:, :-1].max(axis=1) > _SURE_LEAD).any():
        shapes[:, GLYPHS.index("0")] = -np.inf

    rivals = dict(reading.rivals)
    for number, shape in zip(numbers, shapes, strict=True):
        as_read = characters[indices[number]]
        glyphs = next(group for group in GROUPS if as_read in group)
        written = glyphs.replace(MARKED_ZERO, "0")
        votes = np.log(reading.probabilities[number, list(map(ord, written))] + _PROBABILITY_FLOOR)
        ranked = sorted(zip(shape[list(map(GLYPHS.index, glyphs))] + votes, written, strict=True), reverse=True)
        best_score, best = ranked[0]
        second_score, second = next(choice for choice in ranked if choice[1] != best)
        characters[indices[number]] = best
        if best != as_read:
            rivals[number] = as_read
        elif best_score - second_score < _SURE_LEAD and second in _SUSPECTS:
            rivals[number] = second
    return replace(reading, text="".join(characters), rivals=rivals)


def measure_pitch(ink: Floats, text: str) -> float:
    """Return the mean width of a line's characters."""
    columns = np.flatnonzero(ink.max(axis=0) > _INK)
    return max(float(np.ptp(columns) + 1) / (count_cells(text) - 0.2) if columns.size else 0, len(ink) / 5)


def describe_glyph(ink: Floats, middle: float, pitch: float, is_monospaced: bool) -> Floats:
    """Return the network's input: a glyph at its own height, and where its line's ink lies above and below it."""
    left = min(max(round(middle - 0.35 * pitch), 0), ink.shape[1] - 1)
    darkest = ink[:, left : max(round(middle + 0.35 * pitch), left + 1)].max(axis=1)
    rows = np.flatnonzero(darkest >= _INK * darkest.max())
    top = int(rows[0])
    height = int(rows[-1] - rows[0]) + 1
    patch = _cut(ink, (middle - 0.55 * height, top - 0.1 * height, 1.1 * height, 1.2 * height), _PATCH)
    profile = ink.mean(axis=1, keepdims=True)
    profile = _cut(profile / max(profile.max(), 1e-3), (0, top - 0.5 * height, 1, 1.9 * height), (1, _PROFILE_ROWS))
    sizes = [np.log(height / pitch), np.log(height / 12), 2.0 * is_monospaced]
    return np.concatenate([patch.ravel() / max(darkest.max(), 0.1), profile.ravel(), sizes], dtype=np.float32)


def find_middle(ink: Floats, place: float, pitch: float) -> float:
    """Move a rough place to the middle of the ink around it."""
    first = min(max(int(place - 2 * pitch), 0), ink.shape[1] - 1)
    mass = ink[:, first : first + int(4 * pitch) + 1].sum(axis=0) + 1e-3
    across = np.arange(len(mass), dtype=np.float32) + first + 0.5
    for _ in range(2):
        weights = mass * np.clip(0.5 * pitch + 0.5 - np.abs(across - place), 1e-9, 1)
        place = float(weights @ across / weights.sum())
    return place


def _cut(ink: Floats, box: tuple[float, float, float, float], size: tuple[int, int]) -> Floats:
    step_x = box[2] / size[0]
    step_y = box[3] / size[1]
    matrix = np.array([[step_x, 0, box[0] + step_x / 2 - 0.5], [0, step_y, box[1] + step_y / 2 - 0.5]])
    return np.asarray(cv2.warpAffine(ink, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP), np.float32)


def _judge_shapes(features: Floats) -> Floats:
    """Return a score for each of `GLYPHS`. Within a group, they are logarithms of probabilities but for a constant."""
    *hidden, (weights, bias) = _load_layers()
    for hidden_weights, hidden_bias in hidden:
        features = np.maximum(features @ hidden_weights + hidden_bias, 0)
    return features @ weights + bias


@cache
def _load_layers() -> list[tuple[Floats, Floats]]:
    with np.load(WEIGHTS) as stored:
        arrays = [stored[name].astype(np.float32) for name in stored.files]
    return list(zip(arrays[::2], arrays[1::2], strict=True))
