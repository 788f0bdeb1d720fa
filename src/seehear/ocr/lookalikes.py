"""Telling `l`, `1`, `I`, `O` and `0` apart by their shapes.

The recognizer leans on what usually stands in a place, so it reads `eu1` as `eul` and `-O2` as `-02` even where the
font sets them plainly apart. A small network that sees only the glyph gives a second opinion. Its weights come from
`scripts/train_lookalikes.py`.
"""

import re
from functools import cache
from pathlib import Path
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from seehear.ocr.engine import Pixels, RecognizedLine

Floats = NDArray[np.float32]

MARKED_ZERO = "Ø"
"""The class of a zero with a dot or a slash."""
GROUPS = ("l1I|i", f"O0o{MARKED_ZERO}")
GLYPHS = "".join(GROUPS)
WEIGHTS = Path(__file__).with_name("lookalikes.npz")

_CHARACTERS = GLYPHS.replace(MARKED_ZERO, "")
_NUMBER = re.compile(r"(?<![A-Za-z])(?>\d+)(?![A-Za-z])|\d{2,}")
_SELDOM_MISREAD = re.compile(r"[io]|\b\d{3,}\b|\d+(?:\.\d+)+")
_CAPITAL_OF_A_WORD = re.compile(r"\bI(?=[a-z]{3})")
_PATCH = (18, 20)
_PROFILE_ROWS = 20
_INK = 0.35
_MIN_STEPS = 4
_MAX_UNEVENNESS = 0.15
_EVEN_SHARE = 0.65
_SURE_MARGIN = 2.0
# The network knows no larger lines, margins included.
_MAX_LINE_HEIGHT = 32
# What the recognizer's vote counts for. It is seldom wrong in a proportional font.
_SUSPECT_VOTE = 0.5
_TRUSTED_VOTE = 1.5
_PROBABILITY_FLOOR = 1e-4


def correct_lookalikes(reading: RecognizedLine, line: Pixels) -> str:
    """Return the text with each look-alike settled by its shape and the recognizer's opinion together."""
    text = reading.text
    inked = [index for index, character in enumerate(text) if not character.isspace()]
    # A title's few letters can pass for monospaced in a font that draws I and l alike.
    capitals = _find_indices(_CAPITAL_OF_A_WORD, text)
    doubtful = [number for number, index in enumerate(inked) if text[index] in _CHARACTERS and index not in capitals]
    if not doubtful:
        return text
    scale = min(_MAX_LINE_HEIGHT / len(line), 1)
    size = max(round(line.shape[1] * scale), 1), round(len(line) * scale)
    ink, pitch = measure_ink(np.asarray(cv2.resize(line, size, interpolation=cv2.INTER_AREA)), text)
    middles = [find_middle(ink, place * scale, pitch) for place in reading.places]
    is_monospaced = _is_monospaced(text, dict(zip(inked, middles, strict=True)))
    shapes = _judge_shapes(np.stack([describe_glyph(ink, middles[at], pitch, is_monospaced) for at in doubtful]))
    groups = [next(group for group in GROUPS if text[inked[at]] in group) for at in doubtful]
    marks_zeros = any(_is_marked_zero(shape) for shape, group in zip(shapes, groups, strict=True) if "0" in group)
    numbers = _find_indices(_NUMBER, text)
    trusted = _find_indices(_SELDOM_MISREAD, text)

    characters = list(text)
    for at, shape, group in zip(doubtful, shapes, groups, strict=True):
        # One font's hollow zero is another's O, so a number stays one unless its font is seen to mark its zeros.
        if text[inked[at]] == "0" and inked[at] in numbers and not marks_zeros:
            continue
        glyphs = group.replace("0", "") if marks_zeros else group
        written = glyphs.replace(MARKED_ZERO, "0")
        votes = np.log(reading.probabilities[at, list(map(ord, written))] + _PROBABILITY_FLOOR)
        is_suspect = text[inked[at]] == "0" or (is_monospaced and inked[at] not in trusted)
        weight = _SUSPECT_VOTE if is_suspect else _TRUSTED_VOTE
        scores = shape[list(map(GLYPHS.index, glyphs))] + weight * votes
        characters[inked[at]] = written[int(scores.argmax())]
    return "".join(characters)


def _find_indices(pattern: re.Pattern[str], text: str) -> set[int]:
    return {index for match in pattern.finditer(text) for index in range(*match.span())}


def _is_marked_zero(shape: Floats) -> bool:
    return bool(shape[GLYPHS.index(MARKED_ZERO)] - shape[list(map(GLYPHS.index, "O0o"))].max() > _SURE_MARGIN)


def _is_monospaced(text: str, middles: dict[int, float]) -> bool:
    """Return whether neighbouring characters are evenly spaced. Digits are in most fonts, so they prove nothing."""
    steps = [
        middles[index + 1] - middle
        for index, middle in middles.items()
        if index + 1 in middles and text[index : index + 2].isascii() and not text[index : index + 2].isdigit()
    ]
    if len(steps) < _MIN_STEPS:
        return False
    usual = median(steps)
    return sum(abs(step - usual) <= _MAX_UNEVENNESS * usual for step in steps) >= _EVEN_SHARE * len(steps)


def measure_ink(line: Pixels, text: str) -> tuple[Floats, float]:
    """Return the ink of a line on a plain ground, from 0 to 1, and the mean width of its characters."""
    grey = cv2.cvtColor(line, cv2.COLOR_BGR2GRAY).astype(np.float32)
    ink = np.abs(grey - grey[0, 0])
    ink /= max(float(ink.max()), 1)
    columns = np.flatnonzero(ink.max(axis=0) > _INK)
    cells = sum(1 if character.isascii() else 2 for character in text)
    return ink, max(float(np.ptp(columns) + 1) / (cells - 0.2) if columns.size else 0, len(ink) / 5)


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
