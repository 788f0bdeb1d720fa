"""Fitting a found line to its ink.

On a plain ground the pixels know better than the detector, which leaves out a lone `$`, `0` or `.` at the end of a
line, cuts lines in two, and takes a column of short ones for vertical writing.
"""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from seehear.geometry import Rect
from seehear.ocr.engine import Pixels

Floats = NDArray[np.float32]

INK = 0.25
"""The share of a line's contrast from which a pixel is ink."""

_NOISE = 16
_MIN_GROUND_SHARE = 0.5
# All in heights of the found line.
_REACH = 4
_WORD_GAP = 0.85
_CORE = 0.28
_PAD = 0.25
_SHORTEST_GLYPH = 0.35
_TALLEST_GLYPH = 1.5
_NARROWEST_GLYPH = 0.23

_SPECK_SHARE_OF_CONTRAST = 0.12


def fit_to_ink(grey: Pixels, found: Rect, columns: range) -> Rect | None:
    """Return the line's ink within `columns`, with short words beside it and without a text cursor.

    None where the ground is busy.
    """
    size = found.height
    marks = _find_marks(grey, found, _REACH * size, size // 4)
    glyphs = [mark for mark in marks if mark.height <= size and mark.x in columns and mark.right - 1 in columns]
    core = [mark for mark in glyphs if mark.shared_with(found) and abs(mark.middle - found.middle) <= _CORE * size]
    # Glyphs that touch a border or the next line are not among the marks, and would be cut off.
    if not core or (line := Rect.around(core)).width < found.width - 2.5 * size or line.height < size / 4:
        return None
    beside = [mark for mark in glyphs if mark.width <= 2 * size and _is_on(line, mark)]
    for mark in sorted(beside, key=lambda mark: max(line.x - mark.right, mark.x - line.right)):
        if max(line.x - mark.right, mark.x - line.right) <= _WORD_GAP * size:
            line = Rect.around([line, mark])
    return line


def _is_on(line: Rect, mark: Rect) -> bool:
    """Return whether a mark belongs to this line. The dots and underscores of other lines lie close by."""
    is_underscore = mark.width > 2.5 * mark.height and line.middle < mark.y <= line.bottom + line.height / 3
    return is_underscore or (line.y <= mark.middle <= line.bottom and mark.height < 1.8 * line.height)


def is_cursor(grey: Pixels, found: Rect) -> bool:
    """Return whether an area holds nothing but a solid block, which the model would read as 1."""
    inside = grey[found.padded(2, 2).slices].astype(np.int16)
    ink = np.abs(inside - np.median(np.concatenate([inside[:, 0], inside[:, -1]]))) > 4 * _NOISE
    rows = np.flatnonzero(ink.mean(axis=1) > 0.3)
    columns = np.flatnonzero(ink.mean(axis=0) > 0.5)
    is_block = rows.size > columns.size > max(rows.size / 3, 4) and found.width < found.height
    return is_block and bool(ink[np.ix_(rows, columns)].mean() > 0.93)


def split_column(grey: Pixels, column: Rect) -> list[Rect]:
    """Return the lines in a tall area, each with the margin that the detector would have given it."""
    marks = _find_marks(grey, column, column.width, column.width // 2)
    rows = _group_rows(mark for mark in marks if mark.shared_with(column) > 0.5)
    margin = max((row.height for row in rows), default=0) // 3
    return [
        Rect.between(max(row.x - margin, 0), max(row.y - margin, 0), row.right + margin, row.bottom + margin)
        for row in rows
        if row.height > margin
    ]


def find_short_lines(grey: Pixels, line: Rect, size: int, taken: Sequence[Rect]) -> list[Rect]:
    """Return the lines of a character or two just above and below the start of `line`, in text `size` pixels high.

    Ink inside the areas that are `taken` belongs to other lines.
    """
    pad = size // 3
    start = Rect.between(max(line.x - pad, 0), max(line.y - pad, 0), line.x + _REACH * size, line.bottom + pad)
    reach = Rect.between(line.x - _REACH * size, line.y - 3 * size, line.x + _REACH * size, line.bottom + 3 * size)
    marks = _find_marks(grey, start, (_REACH + 2) * size, 3 * size, taken)
    return [
        row
        for row in _group_rows(
            (mark for mark in marks if mark.height <= _TALLEST_GLYPH * size), dot=round(_SHORTEST_GLYPH * size)
        )
        if _SHORTEST_GLYPH * size <= row.height <= _TALLEST_GLYPH * size and row.shared_with(reach) == 1
        # What is narrower is a cursor in the shape of a bar.
        if _NARROWEST_GLYPH * row.height <= row.width <= 2 * size
    ]


def _group_rows(marks: Iterable[Rect], dot: int = 0) -> list[Rect]:
    """Join the marks that share rows, and those that are no higher than a `dot` to what lies close above or below."""
    rows: list[Rect] = []
    for mark in sorted(marks, key=lambda mark: mark.y):
        max_gap = dot // 2 if rows and min(mark.height, rows[-1].height) < dot else -1
        rows.append(Rect.around([rows.pop(), mark]) if rows and mark.y - rows[-1].bottom <= max_gap else mark)
    return rows


def join_fragments(lines: Iterable[Rect]) -> list[Rect]:
    """Join the parts of each line, which overlap once they are fitted."""
    whole: list[Rect] = []
    for line in sorted(lines, key=lambda line: line.x):
        same = [other for other in whole if line.x < other.right and _share_a_row(line, other)]
        whole = [other for other in whole if other not in same] + [Rect.around([line, *same])]
    return whole


def _share_a_row(one: Rect, other: Rect) -> bool:
    return (
        one.shared_with(other) == 1
        or min(one.bottom, other.bottom) - max(one.y, other.y) > max(one.height, other.height) / 2
    )


def _find_marks(grey: Pixels, found: Rect, sideways: int, upwards: int, taken: Sequence[Rect] = ()) -> list[Rect]:
    """Return the separate spots of ink in and around an area, without borders, block cursors and what is `taken`."""
    inside = grey[found.slices].astype(np.int16)
    ground = int(np.median(inside))
    contrast = np.abs(inside - ground)
    if np.mean(contrast <= _NOISE) < _MIN_GROUND_SHARE:
        return []
    window = Rect.between(
        max(found.x - sideways, 0), max(found.y - upwards, 0), found.right + sideways, found.bottom + upwards
    )
    levels = np.abs(grey[window.slices].astype(np.int16) - ground)
    faintest = max(np.percentile(contrast, 95) / 5, 1.5 * _NOISE)
    ink = levels > faintest
    spots = cv2.connectedComponentsWithStats(ink.view(np.uint8))[2][1:]
    if taken:
        starts, others = spots[:, None, :2] + window[:2], np.array(taken)
        shared = np.minimum(starts + spots[:, None, 2:4], others[:, :2] + others[:, 2:]) - np.maximum(
            starts, others[:, :2]
        )
        spots = spots[2 * shared.clip(0).prod(axis=2).max(axis=1) <= spots[:, 2] * spots[:, 3]]
    size = min(found.width, found.height)
    may_be_cut = window.y > 0, window.bottom < len(grey)
    marks = []
    for left, top, width, height, count in spots.tolist():
        is_cut = (top == 0 and may_be_cut[0]) or (top + height == len(ink) and may_be_cut[1])
        is_block = (
            height > min(size / 2, 2 * width) and width > max(height / 3, 4) and count >= (height - 4) * (width - 2)
        )
        is_cursor = is_block and ink[top + 2 : top + height - 2, left + 1 : left + width - 1].all()
        # The dots of a small colon are as small as the specks of compression, but stronger.
        is_speck = count <= 2 and levels[top : top + height, left : left + width].max() < 2 * faintest
        if not (is_speck or is_cut or is_cursor):
            marks.append(Rect(left + window.x, top + window.y, width, height))
    return marks


def isolate_line(ink: Pixels, size: int = 0) -> Pixels:
    """Give a line the margin that the model knows, free of its neighbours and of the specks of compression.

    A line that is lower than the `size` of the text around it gets more margin, so that it keeps its scale.
    """
    ground = np.median(np.concatenate([ink[0], ink[-1], ink[:, 0], ink[:, -1]]), axis=0).astype(np.int16)
    contrast = np.abs(ink - ground).max(axis=2, keepdims=True)
    clean = np.where(contrast > contrast.max() * _SPECK_SHARE_OF_CONTRAST, ink, ground).astype(np.uint8)
    size = max(size, len(ink))
    above = round(size * _PAD + (size - len(ink)) / 2)
    # The model would fill a picture that is narrower than high with grey.
    beside = max(round(size / 3), (len(ink) + 2 * above - ink.shape[1] + 1) // 2)
    return np.asarray(
        cv2.copyMakeBorder(clean, above, above, beside, beside, cv2.BORDER_CONSTANT, value=ground.tolist())
    )


def measure_ink(line: Pixels) -> Floats:
    """Return how far each pixel of a line lies from its ground, from 0 to 1."""
    grey = cv2.cvtColor(line, cv2.COLOR_BGR2GRAY).astype(np.float32)
    ink: Floats = np.abs(grey - np.median(grey))
    return ink / max(float(ink.max()), _NOISE / INK)
