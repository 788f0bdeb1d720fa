"""Reading a band: cutting it where its ink changes, and recognizing each stretch once."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from seehear.burnt_in.band import FAINT_ROW_SHARE, INK_LEVELS, Band, is_centred, measure_brightness, measure_strokes
from seehear.burnt_in.cues import Reading, ShownLine
from seehear.frames.cells import Grey, Mask, find_runs
from seehear.geometry import Rect, scaled_size
from seehear.ocr.engine import find_lines, recognize
from seehear.text.writing import is_unspaced

SAMPLES_PER_SECOND = 10
STEADY_SAMPLES = 3
"""Ink counts once it has stood still for this many samples. Footage, tickers and danmaku move on."""

_DETECTION_LINE_PIXELS = 20
# Moving footage makes many brief stills. They are not read while the letters stay.
_BRIEF_SECONDS = 0.35
# In grey levels: how far compression moves steady ink, the stroke that counts as none, and how a line's letters differ.
_STEADY_LEVELS = 20
_BLANK_LEVELS = INK_LEVELS // 2
_BRIGHTNESS_LEVELS = 25
# A second language or speaker may have another colour. What is dimmer than this share is text behind the subtitles.
_DIM = 0.6
_STEADY_SHARE = 0.4
# The share of a character's square that changes when it is replaced by a similar one.
_CHANGED_SHARE = 0.03
# Two lines may stand half above and half below the row of one.
_ON_ROW_SHARE = 0.25
# A gap between two Chinese characters is a space from this share of their pitch.
_SPACE_SHARE = 0.3
# All in heights of the band's row. The detector's boxes have a margin.
_WIDEST_STROKE = 0.3
_BOX_HEIGHTS = (0.6, 3.2)
_WIDEST_GAP = 1.5
_LINE_GAP = 0.5
_MARGIN = 0.25


@dataclass(frozen=True)
class _Sample:
    """The band at one tick. `ink` marks those of its `strokes` that stay as they are for a few ticks."""

    time: float
    grey: Grey
    strokes: Grey
    ink: Mask


@dataclass(frozen=True)
class _Still:
    """A stretch in which no ink came or went. `picture` is its mean, in which a moving ground is blurred.

    `strokes` are those of that picture, and `steady` marks the ink that stood still in any of its samples.
    """

    start: float
    end: float
    picture: Grey
    strokes: Grey
    steady: Mask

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
        has_stayed = letters.any() and not _fills_a_character(letters & (still.strokes < _BLANK_LEVELS), row.height)
        lines = []
        ink = np.zeros_like(letters)
        for area in () if is_brief and has_stayed else _locate_lines(still, row, band):
            if text := _read_line(still, area):
                is_redrawn = before is None or _is_redrawn(before, letters, still, area, row.height)
                place = area._replace(y=area.y + small.area.y).scaled(small.size, band.size)
                lines.append(ShownLine(text, place, is_redrawn))
                ink[area.slices] = still.ink[area.slices]
        if has_stayed and not lines:
            readings[-1] = replace(readings[-1], end=still.end)
            continue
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
            was_blank |= sample.strokes < _BLANK_LEVELS
            if _fills_a_character((was_ink | sample.ink) & was_blank, height):
                break
            was_ink |= sample.ink
            total += sample.grey
            count += 1
        # The change came at some time since the sample before.
        start = first.time - 0.5 / SAMPLES_PER_SECOND
        picture = (total / count).astype(np.uint8)
        strokes = measure_strokes(picture, _WIDEST_STROKE * height)
        yield _Still(round(max(start, 0), 3), round(start + count / SAMPLES_PER_SECOND, 3), picture, strokes, was_ink)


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


def _locate_lines(still: _Still, row: Rect, band: Band) -> list[Rect]:
    """Return, from the top, the lines on the band's row and those stacked on them."""
    if not _fills_a_character(still.ink[row.slices], row.height):
        return []
    size = still.picture.shape[1], still.picture.shape[0]
    margin = round(_MARGIN * row.height)
    if band.is_centred:
        nearer, further = sorted(_measure_reaches(still, row))
        found = _detect_lines(_clear_sides(still.picture, row.padded(0, margin), further + margin), row)
        # The detector may miss a faint character at one end.
        lines = [
            _centre(each, row.width, max(each.right, row.width - each.x) - row.width // 2)
            for each in found
            if is_centred(each, row.width)
        ]
        if not any(line.overlap(row) for line in lines) and _is_whole_line(still, row, nearer, further):
            lines.append(_centre(row, row.width, nearer))
    else:
        lines = _detect_lines(still.picture, row)
    lines = [line for line in lines if _has_subtitle_ink(still, line, band)]
    stack = [line for line in lines if line.shared_with(row) > _ON_ROW_SHARE]
    for line in sorted(lines, key=lambda line: abs(line.middle - row.middle)):
        if line not in stack and any(line.padded(0, round(_LINE_GAP * row.height)).overlap(each) for each in stack):
            stack.append(line)
    boxes = [
        line._replace(y=row.y, height=row.height).padded(0, margin) if row.contains(line) else line for line in stack
    ]
    return [box.padded(margin, 0, size) for box in sorted(boxes, key=lambda box: box.middle)]


def _has_subtitle_ink(still: _Still, line: Rect, band: Band) -> bool:
    """Return whether a line stands still, unlike a ticker or danmaku, and is bright, unlike most text behind it."""
    ink = still.ink[line.slices]
    is_steady = (ink & still.steady[line.slices]).sum() > _STEADY_SHARE * ink.sum()
    return bool(is_steady) and measure_brightness(still.picture, still.strokes, line) > _DIM * band.brightness


def _detect_lines(picture: Grey, row: Rect) -> list[Rect]:
    """Return the lines of about the row's height. The detector cuts them at wide spaces, so the parts are joined."""
    size = picture.shape[1], picture.shape[0]
    small = scaled_size(size, size[0] * _DETECTION_LINE_PIXELS // row.height)
    pixels = _as_colour(np.asarray(cv2.resize(picture, small, interpolation=cv2.INTER_AREA), np.uint8))
    boxes = [found.area.scaled(small, size) for found in find_lines(pixels, 0, small[1]) if found.is_level]
    lines: list[Rect] = []
    for box in sorted(box for box in boxes if _BOX_HEIGHTS[0] <= box.height / row.height <= _BOX_HEIGHTS[1]):
        for place, line in enumerate(lines):
            if abs(line.middle - box.middle) < row.height / 3 and box.x - line.right < _WIDEST_GAP * row.height:
                lines[place] = Rect.around([line, box])
                break
        else:
            lines.append(box)
    return lines


def _centre(rows: Rect, width: int, reach: int) -> Rect:
    return Rect(width // 2, rows.y, 0, rows.height).padded(reach, 0)


def _measure_reaches(still: _Still, row: Rect) -> Iterator[int]:
    """Yield how far to each side of the row's centre strokes follow each other that are as bright as those there."""
    level = measure_brightness(still.picture, still.strokes, _centre(row, row.width, 2 * row.height))
    is_bright = (still.strokes[row.slices] > _BLANK_LEVELS) & (still.picture[row.slices] > level - _BRIGHTNESS_LEVELS)
    columns = np.flatnonzero(is_bright.any(axis=0)) - row.width // 2
    for side in (-columns[columns <= 0][::-1], columns[columns > 0]):
        steps = np.concatenate([[0], side])
        yield int(steps[np.argmax(np.diff(steps, append=np.inf) > _WIDEST_GAP * row.height)]) if level else row.width


def _clear_sides(picture: Grey, rows: Rect, reach: int) -> Grey:
    """Paint over the rows beyond `reach` from the centre, where the detector would join a line to text behind it."""
    cleared = picture.copy()
    for side in rows.minus(_centre(rows, rows.width, reach)):
        cleared[side.slices] = np.median(picture[rows.slices])
    return cleared


def _is_whole_line(still: _Still, row: Rect, nearer: int, further: int) -> bool:
    """Return whether the ink within the `nearer` reach fits the row as a line does, and any beyond it does not.

    That is a line that the detector has missed, or joined to a logo that it runs into.
    """
    rows = row.padded(0, row.height // 2, (row.width, len(still.picture)))
    inner, outer = (still.ink[_centre(rows, row.width, reach).slices].sum(axis=1) for reach in (nearer, further))

    def fits(counts: np.ndarray) -> bool:
        inked = np.flatnonzero(counts > FAINT_ROW_SHARE * counts.max()) + rows.y
        return bool(inked.size and max(abs(inked[0] - row.y), abs(inked[-1] + 1 - row.bottom)) <= _MARGIN * row.height)

    return nearer > row.height / 3 and fits(inner) and (further - nearer < row.height or not fits(outer - inner))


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
    pitch = median(right - left for left, right in pairs.values()) if pairs else 0
    for index, (left, right) in reversed(pairs.items()):
        gap = max((end - start for start, end in find_runs(is_blank[left:right])), default=0)
        if right - left > (1 + _SPACE_SHARE / 3) * pitch and gap > _SPACE_SHARE * pitch:
            text = f"{text[:index]} {text[index:]}"
    # Shapes in the ground pass for a comma before a line, or for a lone letter.
    return text.lstrip("，、。 ") if len(text) > 1 or not text.isascii() else ""


def _as_colour(grey: Grey) -> Grey:
    return np.repeat(grey[..., None], 3, axis=2)
