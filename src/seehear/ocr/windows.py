"""Telling which window, pane or box a line of text stands in, by the straight edges around it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from seehear.geometry import Rect
from seehear.ocr.engine import Outline, Pixels, TextLine, find_lines

# Grey levels across an edge. A pale border has a few more, and a shadow fades by fewer.
_EDGE_LEVELS = 12
# In line heights. No letter has so long a stroke, and no button so long a side.
_EDGE_LENGTH = 3
# Brackets that stand one under another make a shorter one.
_SIDE_LENGTH = 5


def find_lines_apart(pixels: Pixels, grey: Pixels, top: int, bottom: int) -> list[Outline]:
    """Find the lines between two heights. Those of two windows, which the detector runs together, stay apart."""

    def find_barriers(outlines: list[Outline]) -> list[Rect]:
        return [
            Rect(column, area.y, 1, area.height)
            for outline, columns in zip(outlines, _find_sides(grey, outlines), strict=True)
            for area in [outline.area]
            for column in columns
            if area.x + area.height < column < area.right - area.height
        ]

    return find_lines(pixels, top, bottom, find_barriers)


def cut_at_sides(grey: Pixels, outlines: Sequence[Outline]) -> Iterator[tuple[Outline, range]]:
    """Cut off what sticks out of a line's window. Each part comes with the columns that lie between the sides."""
    for outline, columns in zip(outlines, _find_sides(grey, outlines), strict=True):
        area = outline.area
        for left, right in pairwise([-1, *columns, grey.shape[1]]):
            if min(right, area.right) - max(left + 1, area.x) > min(area.size) / 2:
                corners = outline.corners.copy()
                corners[:, 0] = corners[:, 0].clip(left + 1, right)
                yield replace(outline, corners=corners), range(left + 1, right)


def _find_sides(grey: Pixels, outlines: Sequence[Outline]) -> Iterator[list[int]]:
    """Yield for each line the columns in which the side of a window passes it."""
    if not outlines:
        return
    length = _SIDE_LENGTH * round(median(outline.area.height for outline in outlines)) | 1
    strip = Rect.around(outline.area for outline in outlines).padded(0, length)
    sides = _find_edges(grey[strip.y : strip.bottom], length, axis=1)
    for outline in outlines:
        area = outline.area
        rows = sides[area.y - strip.y : area.bottom - strip.y]
        # The outline of a window's first or last line sticks out of it. That of a large letter has room at both ends.
        slack = area.height // 4
        is_side = rows[slack:].all(axis=0) | rows[: len(rows) - slack].all(axis=0)
        yield np.flatnonzero(is_side).tolist() if outline.is_level else []


def assign_windows(grey: Pixels, lines: Sequence[TextLine]) -> list[TextLine]:
    """Return the lines, each with the bounds of the area that straight edges enclose around it."""
    if len(lines) < 2:
        return list(lines)
    length = _EDGE_LENGTH * round(median(line.area.height for line in lines)) | 1
    # Drawn out past their ends, the sides meet across a rounded corner.
    edges = _find_edges(grey, length, axis=0, overshoot=1) | _find_edges(grey, length, axis=1, overshoot=1)
    _, labels, bounds, _ = cv2.connectedComponentsWithStats(1 - edges, connectivity=4)
    windows = []
    for line in lines:
        # Label 0 is that of the edges themselves.
        counts = np.bincount(labels[line.area.slices].ravel(), minlength=2)
        label = min(1 + int(counts[1:].argmax()), len(bounds) - 1)
        windows.append(Rect(*bounds[label, :4].tolist()))
    whole = _join_stacked(set(windows), length // _EDGE_LENGTH)
    return [replace(line, window=whole[window]) for line, window in zip(lines, windows, strict=True)]


def _find_edges(grey: Pixels, length: int, axis: int, overshoot: int = 0) -> Pixels:
    """Mark where the grey changes along `axis` for a straight `length`, and `overshoot` half lengths further."""
    across = np.ones((1, 3) if axis else (3, 1), np.uint8)
    along = np.ones((length, 1) if axis else (1, length), np.uint8)
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, across) > _EDGE_LEVELS
    straight = cv2.erode(steps.view(np.uint8), along, borderValue=0)
    return np.asarray(cv2.dilate(straight, along, iterations=1 + overshoot))


def _join_stacked(areas: set[Rect], slack: int) -> dict[Rect, Rect]:
    """Map each area to its window. A title bar, a highlighted row and a rule part a window into areas of one width."""
    stacks: list[list[Rect]] = []
    for area in sorted(areas, key=lambda area: (area.y, area.x)):
        above = [
            stack
            for stack in stacks
            if max(abs(stack[-1].x - area.x), abs(stack[-1].right - area.right)) <= slack
            and abs(area.y - stack[-1].bottom) <= _EDGE_LENGTH * slack
        ]
        if above:
            above[0].append(area)
        else:
            stacks.append([area])
    return {area: Rect.around(stack) for stack in stacks for area in stack}
