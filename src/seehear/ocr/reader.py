"""Reading one picture after another, and only what changed."""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from PIL import Image

from seehear.geometry import Rect
from seehear.ocr.engine import Outline, Pixels, TextLine, recognize
from seehear.ocr.ink import find_short_lines, fit_to_ink, is_cursor, join_fragments, split_column
from seehear.ocr.line import read_line
from seehear.ocr.windows import assign_windows, cut_at_sides, find_lines_apart

# Grey levels. Compression moves a pixel by less; even dim text moves it by more.
_CHANGE = 28
_MARGIN = 24
_SHIFT = 3
_TALL = 1.3
_NARROWEST_HAN = 0.8
_ASCII = re.compile(r"[!-~]")
# A column of prompts is read as one Chinese character, over and over.
_HAN = re.compile(r"([\u4e00-\u9fff])(?!\1)[\u4e00-\u9fff]")
_REMEMBERED_LINES = 400
# One character in place of another differs somewhere by most of the line's contrast.
_SAME_LINE_SHARE_OF_CONTRAST = 0.25


@dataclass(frozen=True)
class _KnownLine:
    look: Pixels
    line: TextLine


class ScreenReader:
    """Searches only the rows that differ from the last picture, and knows a line again when it has moved."""

    def __init__(self, on_line: Callable[[], object] = lambda: None) -> None:
        self._on_line = on_line
        self._grey: Pixels = np.zeros((0, 0), np.uint8)
        self._lines: list[TextLine] = []
        self._memory: deque[_KnownLine] = deque(maxlen=_REMEMBERED_LINES)

    def read(self, image: Image.Image, outlines: list[Outline] | None = None) -> list[TextLine]:
        """Return all the lines of a picture, in no order. `outlines` spares finding them again."""
        pixels, grey = to_arrays(image)
        if grey.shape != self._grey.shape or outlines is not None:
            self._lines = self._read_rows(pixels, grey, Rect.between(0, 0, *image.size), [], outlines)
            self._grey = grey
        for band in _find_changed_bands(self._grey, grey):
            stale = [line for line in self._lines if line.area.shared_with(band)]
            kept = [line for line in self._lines if not line.area.shared_with(band)]
            fresh = self._read_rows(pixels, grey, Rect.around([band, *(line.area for line in stale)]), kept)
            self._lines = kept + fresh + [line for line in stale if self._was_overlooked(line, fresh, grey)]
            # Elsewhere the old pixels stay, so that a slow fade adds up to a change.
            self._grey[band.y : band.bottom] = grey[band.y : band.bottom]
        return assign_windows(grey, [line for line in self._lines if line.text])

    def read_within(self, image: Image.Image, area: Rect) -> list[TextLine]:
        """Return the whole of each line that an area cuts through."""
        pixels, grey = to_arrays(image)
        return assign_windows(grey, [line for line in self._read_rows(pixels, grey, area, []) if line.text])

    def _was_overlooked(self, line: TextLine, fresh: list[TextLine], grey: Pixels) -> bool:
        """Return whether a line is still there, though the detector, which wavers, passed it by this time."""
        is_covered = any(line.area.shared_with(other.area) > 0.3 for other in fresh)
        return not is_covered and _holds(grey[line.area.slices], self._grey[line.area.slices])

    def _read_rows(
        self, pixels: Pixels, grey: Pixels, wanted: Rect, known: list[TextLine], outlines: list[Outline] | None = None
    ) -> list[TextLine]:
        top = max(wanted.y - _MARGIN, 0)
        bottom = min(wanted.bottom + _MARGIN, len(grey))
        if outlines is None:
            outlines = find_lines_apart(pixels, grey, top, bottom) if top < bottom else []
        lines = []
        for found in _locate_lines(pixels, grey, outlines):
            area = found.area if isinstance(found, Outline) else found
            in_rows = wanted.y <= area.middle <= wanted.bottom or area.y <= wanted.middle <= area.bottom
            if in_rows and area.shared_with(wanted) and all(area.shared_with(line.area) < 0.6 for line in known):
                lines.append(self._read_line(pixels, grey, found, area))
                self._on_line()
        return _add_short_lines(pixels, grey, wanted, lines, known)

    def _read_line(self, pixels: Pixels, grey: Pixels, found: Rect | Outline, area: Rect) -> TextLine:
        surroundings = grey[area.padded(_SHIFT, _SHIFT).slices]
        for known in reversed(self._memory):
            height, width = known.look.shape
            if max(abs(width - area.width), abs(height - area.height)) <= _SHIFT and _holds(surroundings, known.look):
                return replace(known.line, area=area)
        line = read_line(pixels, found)
        self._memory.append(_KnownLine(grey[area.slices].copy(), line))
        return line


def _locate_lines(pixels: Pixels, grey: Pixels, outlines: list[Outline]) -> list[Rect | Outline]:
    """Return each line as the area of its ink or, on a busy ground or aslant, as it was found."""
    fitted: list[Rect] = []
    loose: list[Outline] = []
    for outline, columns in cut_at_sides(grey, outlines):
        rows = [outline.area] if outline.is_level else []
        if rows and outline.area.height > _TALL * outline.area.width:
            is_vertical_writing = _HAN.search(recognize(outline.straighten(pixels)).text)
            rows = [] if is_vertical_writing else split_column(grey, outline.area)
        inked = [area for row in rows if (area := fit_to_ink(grey, row, columns))]
        fitted += inked
        loose += [] if inked or is_cursor(grey, outline.area) else [outline]
    lines = join_fragments(fitted)
    return [*lines, *(outline for outline in loose if not any(_is_part_of(outline.area, line) for line in lines))]


def _is_part_of(fragment: Rect, line: Rect) -> bool:
    return fragment.width < line.width and fragment.shared_with(line) > 0.5


def _add_short_lines(
    pixels: Pixels, grey: Pixels, wanted: Rect, lines: list[TextLine], known: list[TextLine]
) -> list[TextLine]:
    """Add the lines of a character or two. The detector passes them by, and alone they look like icons."""
    taken = [line.area for line in known + lines if line.text and (line in known or not _may_be_misread(line))]
    tried: list[Rect] = []
    neighbours = [(line.area, line.area.height) for line in known + lines if _ASCII.search(line.text)]
    while neighbours:
        neighbour, size = neighbours.pop()
        if not wanted.y - 4 * size < neighbour.middle < wanted.bottom + 4 * size:
            continue
        for area in find_short_lines(grey, neighbour, size, taken):
            if area.shared_with(wanted) and not any(area.shared_with(other) > 0.3 for other in taken + tried):
                tried.append(area)
                neighbours.append((area, size))
                short = read_line(pixels, area, size)
                if short.text and short.text.isascii():
                    lines = [line for line in lines if line.area in taken or not line.area.shared_with(area)]
                    lines.append(short)
                    taken.append(area)
    return lines


def _may_be_misread(line: TextLine) -> bool:
    """Return whether a line was read as the twin of `#`, or is too narrow for Chinese, as a dotted zero is for 日."""
    return line.text == "井" or (not line.text.isascii() and line.area.width < _NARROWEST_HAN * line.area.height)


def to_arrays(image: Image.Image) -> tuple[Pixels, Pixels]:
    """Return a picture in colour, as the models take it, and in grey."""
    return np.ascontiguousarray(np.asarray(image.convert("RGB"))[..., ::-1]), np.array(image.convert("L"))


def _find_changed_bands(before: Pixels, after: Pixels) -> list[Rect]:
    rows = np.flatnonzero(cv2.absdiff(before, after).max(axis=1) > _CHANGE)
    groups = np.split(rows, np.flatnonzero(np.diff(rows) > 4 * _MARGIN) + 1) if rows.size else []
    return [Rect.between(0, int(group[0]), after.shape[1], int(group[-1]) + 1) for group in groups]


def _holds(surroundings: Pixels, look: Pixels) -> bool:
    height, width = look.shape
    if height > surroundings.shape[0] or width > surroundings.shape[1]:
        return False
    _, _, (left, top), _ = cv2.minMaxLoc(cv2.matchTemplate(surroundings, look, cv2.TM_SQDIFF))
    difference = cv2.absdiff(surroundings[top : top + height, left : left + width], look)
    return bool(difference.max() <= _SAME_LINE_SHARE_OF_CONTRAST * np.ptp(look))
