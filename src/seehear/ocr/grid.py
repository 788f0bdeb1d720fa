"""Setting a monospaced line on its grid of cells.

The recognizer cannot count: it gives one space for many, and `_` for `__`. The cells can.
"""

import math
from dataclasses import dataclass
from itertools import accumulate, pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from seehear.ocr.engine import RecognizedLine
from seehear.ocr.ink import INK, Floats
from seehear.text.writing import CJK

# Characters that run into their neighbours, so that only the length of the run tells their number.
_STROKES = "_-=─━═~"
# What programming fonts draw across two cells.
_LIGATURES = {"≠": "!=", "≤": "<=", "≥": ">=", "→": "->", "←": "<-", "⇒": "=>"}
# Fewer characters fit any grid.
_MIN_CHARACTERS = 5
# The share by which the pitch may differ from the mean step between the recognizer's characters.
_PITCH_RANGE = 0.2
# The ink on the borders of cells, as a share of the mean. Proportional letters ignore borders, and give 1.
_MAX_BORDER_INK = 0.6
# What is added to that share if the cells contradict the recognizer's spaces at every character.
_MISFIT_COST = 3.0
# How far down the line's picture the ink of an underscore or a full stop begins.
_LOW_INK = 0.6
# The cosine from which two cells have their ink at the same heights.
_LIKENESS = 0.9


@dataclass(frozen=True)
class GridLine:
    """A line with a space for each empty cell.

    Attributes:
        indices: Where each of the recognizer's characters stands in `text`.
        skipped: The indices of the spaces whose cells are not empty.
    """

    text: str
    pitch: float
    indices: list[int]
    skipped: list[int]


def count_cells(text: str) -> int:
    """Return how many cells of a terminal `text` takes."""
    return len(text) if text.isascii() else len(text) + len(CJK.findall(text))


def set_on_grid(reading: RecognizedLine, ink: Floats) -> GridLine | None:
    """Give each character the cell that its ink lies in. None if the line is not monospaced."""
    characters = "".join(reading.text.split())
    # Chinese stands on a grid in every font, so only the other characters can tell.
    narrow = len(CJK.sub("", characters))
    if narrow < max(_MIN_CHARACTERS, len(characters) / 2) or (grid := _find_grid(reading, ink)) is None:
        return None
    border_ink, pitch, start = grid
    middles = np.arange(start + pitch / 2, ink.shape[1], pitch)
    # For each cell, how much ink lies at each height.
    cells = np.stack([ink[:, _find_core(middle, pitch)].max(axis=1, initial=0) for middle in middles])
    is_inked = cells.max(axis=1) > INK
    widths = [count_cells(character) for character in characters]
    places = [
        place + (half - (width - 1) / 2) * pitch
        for place, width in zip(reading.places, widths, strict=True)
        for half in range(width)
    ]
    if len(places) > len(middles):
        return None
    costs = ((np.array(places)[:, None] - middles) / pitch) ** 2 + ~is_inked
    # The places of underscores are the least exact, but their cells are known by ink that lies low.
    is_low = is_inked & ((cells > INK).argmax(axis=1) > _LOW_INK * len(ink))
    written = np.repeat(list(characters), widths)
    costs[written == "_"] += ~is_low
    costs[~np.isin(written, list("_.,-，。、"))] += is_low
    chosen = _align(costs)
    firsts = chosen[np.cumsum([0, *widths[:-1]])]
    row = [" "] * len(middles)
    for cell in chosen:
        row[cell] = ""
    for cell, character in zip(firsts, characters, strict=True):
        row[cell] = character
    _fill_cells(row, cells, is_inked)
    text = "".join(row)
    indent = len(text) - len(text.lstrip())
    indices = np.cumsum([len(content) for content in row]) - 1 - indent
    skipped = [cell for cell, content in enumerate(row) if content == " " and is_inked[cell]]
    line = GridLine(text.strip(), pitch, indices[firsts].tolist(), indices[skipped].tolist())
    # A proportional line that is forced into cells has its words torn and joined.
    breaks = {number for number, pair in enumerate(pairwise(line.indices), 1) if " " in line.text[slice(*pair)]}
    if any(characters[number - 1 : number + 1].isalnum() for number in _find_breaks(reading.text) - breaks):
        return None
    misfits = len(breaks ^ _find_breaks(reading.text)) + len(skipped) + np.count_nonzero(~is_inked[firsts])
    return line if border_ink + _MISFIT_COST * misfits / len(characters) <= _MAX_BORDER_INK else None


def _find_breaks(text: str) -> set[int]:
    """Return how many characters come before each space."""
    return set(accumulate(map(len, text.split()[:-1])))


def _find_core(middle: float, pitch: float) -> slice:
    return slice(max(round(middle - 0.25 * pitch), 0), max(round(middle + 0.25 * pitch), 0))


def _find_grid(reading: RecognizedLine, ink: Floats) -> tuple[float, float, float] | None:
    """Find the grid that cuts through the least ink. Return that ink, the pitch and the first border."""
    characters = "".join(reading.text.split())
    word_ends = _find_breaks(reading.text)
    steps = [
        (reading.places[number] - reading.places[number - 1]) / count_cells(pair) * 2
        for number in range(1, len(characters))
        if number not in word_ends and not set(pair := characters[number - 1 : number + 1]) & set(_STROKES)
    ]
    if not steps:
        return None
    # A step that is far longer than the usual one has passed over a space.
    rough = float(np.mean([step for step in steps if step <= 1.6 * np.median(steps)]))
    # Strokes cross the borders of any grid, and are left out.
    profile = cv2.morphologyEx(ink, cv2.MORPH_TOPHAT, np.ones((1, math.ceil(1.5 * rough)), np.uint8)).sum(axis=0)
    if rough < 3 or not profile.any():
        return None
    # From one try to the next, the last border moves by an eighth of a cell.
    stretches = np.arange(-_PITCH_RANGE, _PITCH_RANGE, rough / len(profile) / 8)
    pitches = rough * np.exp(stretches)[:, None]
    starts = pitches * np.linspace(-1, 0, 10, endpoint=False)
    borders = starts[..., None] + pitches[..., None] * np.arange(len(profile) / pitches.min() + 2)
    cut = np.interp(borders - 0.5, np.arange(len(profile)), profile, 0, 0).sum(axis=2) * pitches / profile.sum()
    best = np.unravel_index(cut.argmin(), cut.shape)
    if cut[best] > _MAX_BORDER_INK:
        return None
    return float(cut[best]), pitches[best[0]].item(), float(starts[best])


def _align(costs: NDArray[np.float64]) -> NDArray[np.intp]:
    """Return a column for each row, rising, at the least total cost."""
    totals = [costs[0]]
    for row in costs[1:]:
        totals.append(row + np.concatenate([[np.inf], np.minimum.accumulate(totals[-1])[:-1]]))
    chosen = [len(costs[0])]
    for total in reversed(totals):
        chosen.append(int(total[: chosen[-1]].argmin()))
    return np.array(chosen[:0:-1])


def _fill_cells(row: list[str], cells: Floats, is_inked: NDArray[np.bool_]) -> None:
    """Give the cells that have ink and no character to the stroke or the ligature that runs into them."""
    shapes = cells / np.maximum(np.linalg.norm(cells, axis=1, keepdims=True), 1e-6)
    neighbours = [(cell, cell - 1) for cell in range(1, len(row))]
    for cell, beside in [*neighbours, *((before, after) for after, before in reversed(neighbours))]:
        if row[cell] == " " and is_inked[cell] and row[beside].strip():
            if row[beside] in _LIGATURES:
                row[min(cell, beside) : max(cell, beside) + 1] = _LIGATURES[row[beside]]
            elif not row[beside].isalnum() and shapes[cell] @ shapes[beside] > _LIKENESS:
                row[cell] = row[beside]
