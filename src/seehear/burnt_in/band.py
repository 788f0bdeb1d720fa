"""Finding the band that subtitles stand in, from a few frames and with no model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from statistics import median_low

import cv2
import numpy as np

from seehear.frames.cells import Grey, find_runs
from seehear.geometry import Rect, Size, scaled_size

INK_LEVELS = 70
"""By how many grey levels a stroke is brighter than its outline or ground."""

# A busy ground hides a line at the first level, and a thin font fades at the second.
_SEARCH_LEVELS = (INK_LEVELS, 2 * INK_LEVELS)
# All as shares of the picture's long edge.
_WIDEST_STROKE = 1 / 80
_WIDEST_GAP = 1 / 24
_LINE_HEIGHTS = (1 / 120, 1 / 12)
# Subtitles stand in this lowest share of the picture, and anywhere in one that was cropped to them.
_ZONE = 0.45
_STRIP_SHAPE = 5
# All in heights of a line. A full-width question mark or a stray space moves the ink off centre.
_OFF_CENTRE = 1.2
_SAME_ROW = 0.35
_SAME_HEIGHT = 1.5
# The height found for a Latin line may be that of its small letters.
_ROOM_FOR_A_LINE = 2.5

# Two frames show the same line if they share this much of its ink.
_SAME_INK_SHARE = 0.6
# A row that crosses less than this share of the strokes that the busiest does lies between lines.
FAINT_ROW_SHARE = 0.15
# The recognizer gains nothing from higher lines.
_READING_PIXELS = 36


@dataclass(frozen=True)
class Band:
    """Where a video's subtitles stand, in the pixels of a picture of `size`.

    Attributes:
        row: The place of a usual line, across the whole picture.
        brightness: The grey level of its letters or, if they are dark, of their ground.
        is_centred: Whether only centred lines count.
    """

    size: Size
    row: Rect
    brightness: int
    is_centred: bool = True

    @property
    def area(self) -> Rect:
        """The row, with room for another line above and below."""
        return self.row.padded(0, round(_ROOM_FOR_A_LINE * self.row.height), self.size)

    @property
    def for_reading(self) -> "Band":
        """The band in a picture that is no larger than the recognizer needs."""
        return self.scaled(scaled_size(self.size, self.size[0] * _READING_PIXELS // self.row.height))

    def scaled(self, size: Size) -> "Band":
        return replace(self, size=size, row=self.row.scaled(self.size, size))


@dataclass(frozen=True)
class Candidate:
    """A band that may hold subtitles, and the times at which it showed different lines."""

    band: Band
    times: list[float]


def measure_strokes(grey: Grey, widest: float) -> Grey:
    """Return how far each pixel outshines its surroundings, where it lies in something narrower than `widest`.

    Dark letters on a light ground show too, by the gaps between their strokes.
    """
    side = max(round(widest), 3) | 1
    return np.asarray(cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, np.ones((side, side), np.uint8)), np.uint8)


def measure_brightness(grey: Grey, strokes: Grey, area: Rect) -> int:
    """Return the grey level of the brighter strokes in an area, or 0 if it has none."""
    levels = grey[area.slices][strokes[area.slices] > INK_LEVELS]
    return int(np.percentile(levels, 90)) if levels.size else 0


def is_centred(line: Rect, width: int) -> bool:
    return abs(line.x + line.right - width) / 2 <= _OFF_CENTRE * line.height


def propose_bands(frames: Mapping[float, Grey], *, anywhere: bool = False) -> list[Candidate]:
    """Return each row in which the frames show lines of text, the one with the most different lines first.

    Only centred lines in the lower part count, unless they may stand `anywhere`.
    """
    height, width = next(iter(frames.values())).shape
    top = 0 if anywhere or width > _STRIP_SHAPE * height else round((1 - _ZONE) * height)
    strokes = {time: measure_strokes(grey[top:], _WIDEST_STROKE * max(grey.shape)) for time, grey in frames.items()}
    lines = [
        (time, line)
        for time, found in strokes.items()
        for line in _find_lines(found, max(width, height))
        if anywhere or is_centred(line, width)
    ]
    candidates = []
    for _, seed in lines:
        alike = dict(reversed([(time, line) for time, line in lines if _share_a_row(seed, line)]))
        different: list[float] = []
        for time, line in sorted(alike.items()):
            if not any(_is_same_ink(strokes[time][line.slices], strokes[other][line.slices]) for other in different):
                different.append(time)
        row_top = top + median_low(line.y for line in alike.values())
        row = Rect(0, row_top, width, median_low(line.height for line in alike.values()))
        brightness = median_low(
            measure_brightness(frames[time][top:], strokes[time], line) for time, line in alike.items()
        )
        candidates.append(Candidate(Band((width, height), row, brightness, not anywhere), different))
    best: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda each: (-len(each.times), -each.band.row.y)):
        if not any(candidate.band.row.overlap(other.band.row) for other in best):
            best.append(candidate)
    return best


def _find_lines(strokes: Grey, long_edge: int) -> Iterator[Rect]:
    """Yield the boxes in which strokes stand side by side, as in a line of text."""
    lowest, highest = (share * long_edge for share in _LINE_HEIGHTS)
    gap = round(_WIDEST_GAP * long_edge) | 1
    for level in _SEARCH_LEVELS:
        ink = (strokes > level).astype(np.uint8)
        joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((1, gap), np.uint8))
        solid = cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((round(lowest / 2) | 1, gap // 4 * 2 + 1), np.uint8))
        for contour in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            block = Rect(*cv2.boundingRect(contour))
            # Two lines that touch are parted by the rows between them, which cross few strokes.
            crossings = np.count_nonzero(np.diff(ink[block.slices], axis=1), axis=1) / 2
            for top, bottom in find_runs(crossings > FAINT_ROW_SHARE * crossings.max()):
                rows = block._replace(y=block.y + top, height=bottom - top)
                line = Rect(*cv2.boundingRect(solid[rows.slices]))
                line = rows._replace(x=rows.x + line.x, width=line.width)
                is_whole = line.x > 0 and line.right < ink.shape[1]
                # Writing has a stroke or more in each stretch as long as it is high. A rule or an edge has not.
                is_writing = crossings[top:bottom].sum() > line.width >= 2 * line.height
                if is_whole and is_writing and lowest <= line.height <= highest:
                    yield line


def _share_a_row(one: Rect, other: Rect) -> bool:
    lower, higher = sorted((one.height, other.height))
    return abs(one.middle - other.middle) <= _SAME_ROW * higher and higher <= _SAME_HEIGHT * lower


def _is_same_ink(one: Grey, other: Grey) -> bool:
    return bool(np.minimum(one, other).sum() > _SAME_INK_SHARE * np.maximum(one, other).sum())
