"""Reading a single picture, which may be huge, turned or taken at an angle."""

import math
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from seehear.ocr.engine import Outline, Pixels, TextLine, recognize
from seehear.ocr.reader import ScreenReader, to_arrays
from seehear.ocr.windows import find_lines_apart
from seehear.text.writing import is_unspaced

Matrix = NDArray[np.float64]

MAX_PIXELS = 9_000_000
"""A larger picture is scaled down to this before it is read. A 4K screen is not."""

# A shorter outline, in its own heights, does not show which way it runs.
_MIN_LENGTH = 3
_LEVEL_DEGREES = 0.5
# Lines that differ by more from the usual direction belong to something else.
_STRAY_DEGREES = 15
_LINES_TRIED = 3
_HEIGHTS_TRIED = 12
# Chinese has a little over one, and Latin script two.
_MIN_CHARACTERS_PER_HEIGHT = 0.85
# Lines converge measurably only where there are this many.
_MIN_CONVERGING = 5
# The slants of the margin, and the shares by which the text narrows from top to bottom, that are tried.
_LEANS = np.linspace(-0.25, 0.25, 61)
_STROKE_POINTS = 8000
_COLUMN_BINS = 400


def read_photo(image: Image.Image, reader: ScreenReader) -> list[TextLine]:
    """Return the lines of a picture. Their places are those in the picture once its text is upright."""
    pixels, grey = to_arrays(image)
    outlines = find_lines_apart(pixels, grey, 0, len(pixels))
    if (turn := _find_turn(pixels, outlines)) is None:
        return reader.read(image, outlines)
    return reader.read(Image.fromarray(_warp(pixels, turn)[..., ::-1]))


def _find_turn(pixels: Pixels, outlines: list[Outline]) -> Matrix | None:
    """Return the mapping that makes most of the text level and upright, or None if it is."""
    lines = _find_main_lines(outlines)
    if not len(lines):
        return None
    angle = float(np.angle(_measure_runs(lines).sum()))
    tried = [Outline(corners).straighten(pixels) for corners in lines[-_LINES_TRIED:]]
    if _is_upside_down(tried):
        angle += math.pi
    elif _is_level(lines) or (angle > math.pi / 4 and _is_vertical_writing(tried[-1])):
        return None
    cos, sin = math.cos(angle), math.sin(angle)
    turn: Matrix = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ _shift(-lines.mean(axis=(0, 1)))
    if len(lines) >= _MIN_CONVERGING:
        turn = _level_rows(_map(turn, lines)) @ turn
        turn = _raise_columns(_map(turn, _find_strokes(pixels, lines))) @ turn
    return turn


def _find_main_lines(outlines: list[Outline]) -> NDArray[np.float32]:
    """Return the corners of the lines that run in the usual direction, rightwards or down, the longest last."""
    long = [corners for outline in outlines if (corners := _lay_lengthwise(outline)) is not None]
    lines = np.array(sorted(long, key=_length), np.float32).reshape(-1, 4, 2)
    if not long:
        return lines
    runs = _measure_runs(lines)
    cosines = np.cos(np.angle(runs[:, None] / runs))
    agree = np.abs(cosines) > math.cos(math.radians(_STRAY_DEGREES))
    usual = (agree @ np.abs(runs)).argmax()
    is_reversed = cosines[usual] * (runs[usual].real + runs[usual].imag) < 0
    lines[is_reversed] = np.roll(lines[is_reversed], 2, axis=1)
    return np.asarray(lines[agree[usual]])


def _measure_runs(lines: NDArray[np.floating]) -> NDArray[np.complex128]:
    """Return the way from each line's start to its end, as x + iy."""
    return np.asarray((lines[:, 1] - lines[:, 0]) @ [1, 1j])


def _is_level(lines: NDArray[np.float32]) -> bool:
    runs = _measure_runs(lines)
    return bool(np.abs(runs.imag).sum() < math.radians(_LEVEL_DEGREES) * runs.real.sum())


def _lay_lengthwise(outline: Outline) -> NDArray[np.float32] | None:
    """Return the corners with a long side first, or None for an outline that has none."""
    corners = max(outline.corners, np.roll(outline.corners, -1, axis=0), key=_length)
    return corners if _length(corners) >= _MIN_LENGTH * _length(corners[1:]) else None


def _length(corners: NDArray[np.float32]) -> float:
    return math.dist(corners[0], corners[1])


def _is_vertical_writing(line: Pixels) -> bool:
    """Return whether a line that was laid down from its top has its characters lying on their sides."""
    height = len(line)
    firsts = [np.rot90(line[:, start : start + height], -1) for start in range(0, _MIN_LENGTH * height, height)]
    return sum(is_unspaced(recognize(np.ascontiguousarray(first)).text) for first in firsts if first.size) >= 2


def _is_upside_down(lines: list[Pixels]) -> bool:
    """Return whether the lines read better when turned, and well. An unknown script gives scraps either way."""
    starts = [line[:, : _HEIGHTS_TRIED * len(line)] for line in lines]

    def count_sure(turns: int) -> int:
        readings = (recognize(np.ascontiguousarray(np.rot90(start, turns))) for start in starts)
        return sum(len(reading.places) - 2 * len(reading.rivals) for reading in readings)

    turned = count_sure(2)
    length_in_heights = sum(start.shape[1] / len(start) for start in starts)
    return turned > _MIN_CHARACTERS_PER_HEIGHT * length_in_heights and turned > count_sure(0)


def _level_rows(lines: Matrix) -> Matrix:
    """Return the mapping that makes lines parallel whose slope changes with their height, as on a page seen aslant."""
    runs = _measure_runs(lines)
    heights = lines[:, 0, 1] - lines[:, 0, 0] * runs.imag / runs.real
    fanning, slope = np.linalg.lstsq(np.stack([heights * runs.real, runs.real], axis=1), runs.imag)[0]
    return np.array([[1, 0, 0], [-slope, 1, 0], [fanning, 0, 1]])


def _find_strokes(pixels: Pixels, lines: NDArray[np.float32]) -> Matrix:
    """Return a sample of the points at which the lines have ink."""
    inside = cv2.fillPoly(np.zeros(pixels.shape[:2], np.uint8), list(lines.astype(np.int32)), [1]) > 0
    grey = pixels[inside][:, 1]
    is_light = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[1].ravel() > 0
    points = np.argwhere(inside)[is_light if is_light.mean() < 0.5 else ~is_light, ::-1]
    return np.random.default_rng(0).permutation(points)[:_STROKE_POINTS].astype(float)


def _raise_columns(points: Matrix) -> Matrix:
    """Return the mapping of level text under which its ink stands most in columns, so that indentation is true."""
    x, y = points.T
    height = np.ptp(y)
    step = np.ptp(x) / _COLUMN_BINS

    def measure_contrast(lean: tuple[float, float]) -> int:
        columns = (x - lean[0] * y) / (1 + lean[1] * y / height) / step
        counts = np.bincount((columns - columns.min()).astype(int))
        return int(np.square(counts[2:] - counts[:-2]).sum())

    shear, taper = max(product(_LEANS, _LEANS[::2]), key=measure_contrast)
    return np.array([[1, -shear, 0], [0, 1, 0], [0, taper / height, 1]])


def _warp(pixels: Pixels, turn: Matrix) -> Pixels:
    height, width = pixels.shape[:2]
    reach = math.hypot(width, height)
    corners = _map(turn, np.array([[0, 0], [width, 0], [width, height], [0, height]], float)).clip(-reach, reach)
    size = np.ptp(corners, axis=0)
    scale = min(math.sqrt(MAX_PIXELS / size.prod()), 1)
    placed = np.diag([scale, scale, 1]) @ _shift(-corners.min(axis=0)) @ turn
    ground = np.median(pixels[::16, ::16], axis=(0, 1)).tolist()
    shape = np.maximum(size * scale, 1).astype(int).tolist()
    return np.asarray(cv2.warpPerspective(pixels, placed, shape, flags=cv2.INTER_CUBIC, borderValue=ground))


def _shift(by: Matrix) -> Matrix:
    return np.array([[1, 0, by[0]], [0, 1, by[1]], [0, 0, 1]])


def _map(mapping: Matrix, points: NDArray[np.floating]) -> Matrix:
    return np.asarray(cv2.perspectiveTransform(points.reshape(1, -1, 2), mapping), float).reshape(points.shape)
