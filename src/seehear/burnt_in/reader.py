"""Reading a band: cutting it where its ink changes, and recognizing each stretch once."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from seehear.burnt_in.band import INK_LEVELS, Band, is_centred, measure_strokes
from seehear.burnt_in.cues import Reading, ShownLine
from seehear.frames.cells import Grey, Mask, find_runs
from seehear.geometry import Rect
from seehear.ocr.engine import find_lines, recognize
from seehear.text.writing import is_unspaced

SAMPLES_PER_SECOND = 10
STEADY_SAMPLES = 3
"""Ink counts once it has stood still for this many samples. Footage, tickers and danmaku move on."""

_DETECTION_LINE_PIXELS = 16
# Moving footage makes many brief stills. They are not read while the letters stay.
_BRIEF_SECONDS = 0.35
_STEADY_LEVELS = 20
_BRIGHTNESS_LEVELS = 25
_DIM = 0.6
_BLANK_LEVELS = INK_LEVELS // 2
# The share of a character's square that changes when it is replaced by a similar one.
_CHANGED_SHARE = 0.03
# All in heights of the band's row. The detector's boxes have a margin.
_WIDEST_STROKE = 0.3
_BOX_HEIGHTS = (0.6, 3.2)
_WIDEST_GAP = 1.5
_LINE_GAP = 0.5
_SIDE_MARGIN = 0.25
_SPACE_IN_CHARACTERS = 0.3


@dataclass(frozen=True)
class _Sample:
    """The band at one tick. `ink` marks those of its `strokes` that stay as they are for a few ticks."""

    time: float
    grey: Grey
    strokes: Grey
    ink: Mask


@dataclass(frozen=True)
class _Still:
    """A stretch in which no ink came or went. `picture` is its mean, in which a moving ground is blurred."""

    start: float
    end: float
    picture: Grey
    strokes: Grey

    @property
    def ink(self) -> Mask:
        return self.strokes > INK_LEVELS


def read_band(pictures: Iterable[tuple[float, Grey]], band: Band) -> list[Reading]:
    """Return what the band shows from one change to the next.

    `pictures` are the `area` of the band `for_reading`, one for each tick.
    """
    small = band.for_reading
    row = small.row._replace(y=small.row.y - small.area.y)
    readings: list[Reading] = []
    # The ink that the present lines have had in every still, which is soon free of the ground's.
    letters = np.zeros(small.area.size[::-1], bool)
    before = None
    for still in _split_stills(_mark_ink(pictures, row.height), row.height):
        is_brief = still.end - still.start < _BRIEF_SECONDS
        if is_brief and letters.any() and not _fills_a_character(letters & (still.strokes < _BLANK_LEVELS), row.height):
            readings[-1] = replace(readings[-1], end=still.end)
            continue
        lines = []
        ink = np.zeros_like(letters)
        for area in _locate_lines(still, row, band.is_centred):
            if text := _read_line(still, area):
                is_redrawn = before is None or _is_redrawn(before, letters, still, area, row.height)
                lines.append(
                    ShownLine(text, area._replace(y=area.y + small.area.y).scaled(small.size, band.size), is_redrawn)
                )
                ink[area.slices] = still.ink[area.slices]
        is_same = letters.any() and [line.text for line in lines] == [line.text for line in readings[-1].lines]
        # A line that fades out must not take its letters with it, or the next would pass for the same.
        if not is_brief or (lines and not is_same):
            letters = letters & ink if is_same else ink
            before = still
        if lines:
            readings.append(Reading(still.start, still.end, tuple(lines)))
    return readings


def _split_stills(samples: Iterator[_Sample], height: int) -> Iterator[_Still]:
    """Cut wherever some pixels have been both steady ink and blank since the last cut. That sees a fade too."""
    sample = next(samples, None)
    while first := sample:
        total = first.grey.astype(np.float32)
        was_ink, was_blank, count = first.ink, first.strokes < _BLANK_LEVELS, 1
        while sample := next(samples, None):
            was_ink |= sample.ink
            was_blank |= sample.strokes < _BLANK_LEVELS
            if _fills_a_character(was_ink & was_blank, height):
                break
            total += sample.grey
            count += 1
        # The change came at some time since the sample before.
        start = first.time - 0.5 / SAMPLES_PER_SECOND
        picture = (total / count).astype(np.uint8)
        strokes = measure_strokes(picture, _WIDEST_STROKE * height)
        yield _Still(round(max(start, 0), 3), round(start + count / SAMPLES_PER_SECOND, 3), picture, strokes)


def _mark_ink(pictures: Iterable[tuple[float, Grey]], height: int) -> Iterator[_Sample]:
    recent: deque[_Sample] = deque()
    for time, grey in pictures:
        recent.append(_Sample(time, grey, measure_strokes(grey, _WIDEST_STROKE * height), np.zeros(grey.shape, bool)))
        if len(recent) == STEADY_SAMPLES:
            steady = recent[-1].strokes > INK_LEVELS
            for sample in recent:
                steady &= cv2.absdiff(grey, sample.grey) < _STEADY_LEVELS
            for sample in recent:
                sample.ink[steady] = True
            yield recent.popleft()
    yield from recent


def _fills_a_character(changed: Mask, height: int) -> bool:
    return bool(changed.any() and _measure_shares(changed, height).max() > _CHANGED_SHARE)


def _measure_shares(pixels: Mask, height: int) -> np.ndarray:
    """Return for each place the share of a character's square around it that `pixels` fill."""
    return cv2.boxFilter(pixels.view(np.uint8), cv2.CV_32F, (height, height), borderType=cv2.BORDER_CONSTANT)


def _is_redrawn(before: _Still, letters: Mask, after: _Still, area: Rect, height: int) -> bool:
    """Return whether some character both lost and gained strokes. A new ground behind it does one or the other."""
    brightening = after.picture[area.slices].astype(np.int16) - before.picture[area.slices]
    lost = _measure_shares(letters[area.slices] & (brightening < -INK_LEVELS), height)
    gained = _measure_shares(after.ink[area.slices] & (brightening > INK_LEVELS), height)
    return bool(np.minimum(lost, gained).max() > _CHANGED_SHARE)


def _locate_lines(still: _Still, row: Rect, only_centred: bool) -> list[Rect]:
    """Return, from the top, the lines on the band's row and those stacked on them."""
    if not _fills_a_character(still.ink[row.slices], row.height):
        return []
    height, width = still.picture.shape
    scale = min(_DETECTION_LINE_PIXELS / row.height, 1)
    size = round(width * scale), round(height * scale)
    picture = _clear_sides(still, row) if only_centred else still.picture
    small = _as_colour(np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8))
    boxes = [found.area.scaled(size, (width, height)) for found in find_lines(small, 0, size[1]) if found.is_level]
    boxes = [box for box in boxes if _BOX_HEIGHTS[0] <= box.height / row.height <= _BOX_HEIGHTS[1]]
    lines = [line for line in _join_phrases(boxes, row.height) if not only_centred or is_centred(line, width)]
    stack = [line for line in lines if line.shared_with(row) > 0.25]
    for line in sorted(lines, key=lambda line: abs(line.middle - row.middle)):
        beside = (each for each in stack if line.padded(0, round(_LINE_GAP * row.height)).overlap(each))
        # A second language may have another colour, but what is much dimmer is text behind the subtitles.
        if line not in stack and any(_measure_ink(still, line) > _DIM * _measure_ink(still, each) for each in beside):
            stack.append(line)
    margin = round(_SIDE_MARGIN * row.height)
    return [line.padded(margin, 0, (width, height)) for line in sorted(stack, key=lambda line: line.middle)]


def _clear_sides(still: _Still, row: Rect) -> Grey:
    """Paint over the row on either side of its centred line, which the detector would join to any text behind it.

    The line reaches as far as strokes follow each other that are as bright as those in its middle.
    """
    grey, strokes = still.picture[row.slices], still.strokes[row.slices]
    centre = row.width // 2
    level = _measure_ink(still, Rect(centre, row.y, 0, row.height).padded(2 * row.height, 0))
    if not level:
        return still.picture
    is_bright = (strokes > _BLANK_LEVELS) & (grey > level - _BRIGHTNESS_LEVELS)
    distances = np.sort(np.abs(np.flatnonzero(is_bright.any(axis=0)) - centre))
    gaps = np.flatnonzero(np.diff(distances, append=np.inf) > _WIDEST_GAP * row.height)
    reach = int(distances[gaps[0]]) + round(_SIDE_MARGIN * row.height)
    rows = row.padded(0, round(_SIDE_MARGIN * row.height))
    picture = still.picture.copy()
    for side in rows.minus(Rect(centre - reach, rows.y, 2 * reach, rows.height)):
        picture[side.slices] = np.median(grey)
    return picture


def _measure_ink(still: _Still, area: Rect) -> float:
    """Return the grey level of the brighter strokes in an area, or 0 if it has none."""
    levels = still.picture[area.slices][still.ink[area.slices]]
    return float(np.percentile(levels, 90)) if levels.size else 0


def _join_phrases(boxes: list[Rect], height: int) -> list[Rect]:
    """Join the boxes of each line, which the detector cuts at wide spaces."""
    lines: list[Rect] = []
    for box in sorted(boxes):
        for place, line in enumerate(lines):
            if abs(line.middle - box.middle) < height / 3 and box.x - line.right < _WIDEST_GAP * height:
                lines[place] = Rect.around([line, box])
                break
        else:
            lines.append(box)
    return lines


def _read_line(still: _Still, area: Rect) -> str:
    """Return a line's text, with the spaces that Chinese subtitles have for commas and the recognizer drops."""
    line = recognize(_as_colour(still.picture[area.slices]))
    letters = [index for index, character in enumerate(line.text) if not character.isspace()]
    pairs = {
        second: (round(left), round(right))
        for (first, second), (left, right) in zip(pairwise(letters), pairwise(line.places), strict=True)
        if second == first + 1 and all(is_unspaced(each) and each.isalpha() for each in line.text[first : second + 1])
    }
    text = line.text
    is_blank = still.ink[area.slices].sum(axis=0) == 0
    for index, (left, right) in reversed(pairs.items()):
        pitch = median(right - left for left, right in pairs.values())
        gap = max((end - start for start, end in find_runs(is_blank[left:right])), default=0)
        if right - left > pitch and gap > _SPACE_IN_CHARACTERS * pitch:
            text = f"{text[:index]} {text[index:]}"
    return text


def _as_colour(grey: Grey) -> Grey:
    return np.repeat(grey[..., None], 3, axis=2)
