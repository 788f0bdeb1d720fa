"""Fitting a found line to its ink.

On a plain ground the pixels know better than the finder, which leaves out a lone `$`, `0` or `.` at the end of a
line, cuts lines in two, and takes a column of short ones for vertical writing.
"""

from collections.abc import Iterable

import cv2
import numpy as np

from seehear.ocr.engine import Area, Pixels, RecognizedLine

_NOISE = 16
_MIN_GROUND_SHARE = 0.5
# All in heights of the found line.
_REACH = 4
_WORD_GAP = 0.85
_CORE = 0.28
_PAD = 0.25

_SPECK_SHARE_OF_CONTRAST = 0.12
_SPACE_IN_CHARACTERS = 1.15


def fitted_to_ink(grey: Pixels, found: Area) -> Area | None:
    """The ink of the line, with short words beside it and without a text cursor. None where the ground is busy."""
    size = found.height
    marks = _marks(grey, found, _REACH * size, size // 4)
    glyphs = [mark for mark in marks if mark.height <= size]
    core = [mark for mark in glyphs if mark.shared_with(found) and abs(mark.middle - found.middle) <= _CORE * size]
    # Glyphs that touch a border or the next line are not among the marks, and would be cut off.
    if not core or (line := Area.around(core)).width < found.width - 2.5 * size or line.height < size / 4:
        return None
    beside = [mark for mark in glyphs if mark.width <= 2 * size and _is_on(line, mark)]
    for mark in sorted(beside, key=lambda mark: max(line.left - mark.right, mark.left - line.right)):
        if max(line.left - mark.right, mark.left - line.right) <= _WORD_GAP * size:
            line = Area.around([line, mark])
    return line


def _is_on(line: Area, mark: Area) -> bool:
    """Whether a mark belongs to this line. The dots and underscores of the lines around it lie close by."""
    is_underscore = mark.width > 2.5 * mark.height and line.middle < mark.top <= line.bottom + line.height / 3
    return is_underscore or (line.top <= mark.middle <= line.bottom and mark.height < 1.8 * line.height)


def is_cursor(grey: Pixels, found: Area) -> bool:
    """Whether an area holds nothing but a solid block, which the model would read as 1."""
    inside = found.cut_from(grey, 2).astype(np.int16)
    ink = np.abs(inside - np.median(np.concatenate([inside[:, 0], inside[:, -1]]))) > 4 * _NOISE
    rows, columns = np.flatnonzero(ink.mean(axis=1) > 0.3), np.flatnonzero(ink.mean(axis=0) > 0.5)
    is_block = rows.size > columns.size > max(rows.size / 3, 4) and found.width < found.height
    return is_block and bool(ink[np.ix_(rows, columns)].mean() > 0.93)


def rows_of_column(grey: Pixels, column: Area) -> list[Area]:
    """The lines in a tall area, each with the margin that the finder would have given it."""
    rows: list[Area] = []
    for mark in sorted(_marks(grey, column, column.width, column.width // 2), key=lambda mark: mark.top):
        if mark.shared_with(column) > 0.5:
            rows.append(Area.around([rows.pop(), mark]) if rows and mark.top < rows[-1].bottom else mark)
    margin = max((row.height for row in rows), default=0) // 3
    return [
        Area(max(row.left - margin, 0), max(row.top - margin, 0), row.right + margin, row.bottom + margin)
        for row in rows
        if row.height > margin
    ]


def joined(lines: Iterable[Area]) -> list[Area]:
    """Pieces of one line, which overlap once each is fitted, as one."""
    whole: list[Area] = []
    for line in sorted(lines, key=lambda line: line.left):
        same = [other for other in whole if line.left < other.right and _share_a_row(line, other)]
        whole = [other for other in whole if other not in same] + [Area.around([line, *same])]
    return whole


def _share_a_row(one: Area, other: Area) -> bool:
    return min(one.bottom, other.bottom) - max(one.top, other.top) > max(one.height, other.height) / 2


def _marks(grey: Pixels, found: Area, sideways: int, upwards: int) -> list[Area]:
    """The separate spots of ink in and around an area, without borders and block cursors."""
    inside = found.cut_from(grey).astype(np.int16)
    ground = int(np.median(inside))
    contrast = np.abs(inside - ground)
    if np.mean(contrast <= _NOISE) < _MIN_GROUND_SHARE:
        return []
    window = Area(
        max(found.left - sideways, 0), max(found.top - upwards, 0), found.right + sideways, found.bottom + upwards
    )
    ink = np.abs(window.cut_from(grey).astype(np.int16) - ground) > max(np.percentile(contrast, 95) / 5, 1.5 * _NOISE)
    spots = cv2.connectedComponentsWithStats(ink.astype(np.uint8))[2][1:].tolist()
    size, marks = min(found.width, found.height), []
    for left, top, width, height, count in spots:
        is_cut = (top == 0 and window.top > 0) or (top + height == len(ink) and window.bottom < len(grey))
        is_solid = ink[top + 2 : top + height - 2, left + 1 : left + width - 1].all()
        is_cursor = is_solid and height > size / 2 and width > max(height / 3, 4)
        if count > 2 and not is_cut and not is_cursor:
            left, top = left + window.left, top + window.top
            marks.append(Area(left, top, left + width, top + height))
    return marks


def on_its_ground(ink: Pixels) -> Pixels:
    """A line with the margin that the model knows, free of its neighbours and of the specks that compression adds."""
    ground = np.median(np.concatenate([ink[0], ink[-1], ink[:, 0], ink[:, -1]]), axis=0).astype(np.int16)
    contrast = np.abs(ink - ground).max(axis=2, keepdims=True)
    clean = np.where(contrast > contrast.max() * _SPECK_SHARE_OF_CONTRAST, ink, ground).astype(np.uint8)
    above, beside = round(len(ink) * _PAD), round(len(ink) / 3)
    return np.asarray(
        cv2.copyMakeBorder(clean, above, above, beside, beside, cv2.BORDER_CONSTANT, value=ground.tolist())
    )


def spaced(reading: RecognizedLine, line: Pixels) -> str:
    """The text with a space at every gap that is as wide as a character. The model drops some beside punctuation."""
    text, places = reading.text, np.array(reading.places)
    if not text.isascii() or len(places) < 3:
        return text
    inked = np.flatnonzero(np.abs(line.astype(np.int16) - line[0, 0]).max(axis=(0, 2)) > 2 * _NOISE)
    starts = [index for index, character in enumerate(text) if not character.isspace()]
    pitch = np.ptp(inked) / len(text) if inked.size else 0
    for gap in np.flatnonzero(np.diff(inked) > pitch * _SPACE_IN_CHARACTERS)[::-1]:
        following = int(np.searchsorted(places, (inked[gap] + inked[gap + 1]) / 2))
        if 0 < following < len(starts) and text[starts[following] - 1 : starts[following] + 1].count(" ") == 0:
            text = f"{text[: starts[following]]} {text[starts[following] :]}"
    return text
