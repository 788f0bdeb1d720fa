"""Reading one line exactly: its characters, its spaces, and what is in doubt."""

import re
from collections.abc import Iterator

import numpy as np

from seehear.geometry import Rect
from seehear.ocr.doubts import UNREAD, Doubt, build_doubts
from seehear.ocr.engine import Outline, Pixels, RecognizedLine, TextLine, recognize
from seehear.ocr.grid import count_cells, set_on_grid
from seehear.ocr.ink import INK, Floats, isolate_line, measure_ink
from seehear.ocr.lookalikes import GLYPHS, settle_lookalikes
from seehear.ocr.vocabulary import is_english

_WORD_WITH_L = re.compile(r"[A-Za-z][a-z]{2,}l[a-z]+")
_SURE_OUTLINE = 0.7
_MIN_SHAPE = 2.5
_HEIGHT_WITH_MARGINS = 1.5
# All in heights of the line. A character reaches this far from its place.
_CHARACTER_REACH = 0.5
# Rules, underscores and dots are smaller.
_SMALLEST_LETTER = 0.3
# An icon is shorter.
_MIN_UNREAD = 1.5


def read_line(pixels: Pixels, found: Rect | Outline, size_around: int = 0) -> TextLine:
    """Read the line whose ink fills a rectangle, or that lies somewhere in an outline.

    `size_around` is the height of the ASCII text that a line of a character or two stands among.
    """
    if isinstance(found, Outline):
        area, picture = found.area, found.straighten(pixels)
    else:
        area, picture = found, isolate_line(pixels[found.padded(1, 1).slices], size_around)
    reading = recognize(picture, among_ascii=size_around > 0)
    ink = measure_ink(picture)
    grid = set_on_grid(reading, ink)
    if isinstance(found, Rect):
        reading = settle_lookalikes(reading, ink, is_monospaced=grid is not None)
    lead = int(np.argmax(ink.max(axis=0) > INK)) if isinstance(found, Outline) else 0
    if grid is None:
        text, doubts = _write_proportional(reading, _find_unread(reading, ink) if _is_writing(found) else [])
        return TextLine(text, area, doubts, lead=lead)
    cells = list(grid.text)
    for index, character in zip(grid.indices, "".join(reading.text.split()), strict=True):
        if character in GLYPHS:
            cells[index] = character
    text = "".join(cells)
    rivals = {grid.indices[number]: rival for number, rival in reading.rivals.items()}
    return TextLine(text, area, build_doubts(text, rivals | dict.fromkeys(grid.skipped, UNREAD)), grid.pitch, lead)


def _write_proportional(reading: RecognizedLine, unread: list[int]) -> tuple[str, tuple[Doubt, ...]]:
    text = reading.text
    indices = [index for index, character in enumerate(text) if not character.isspace()]
    rivals = {indices[number]: rival for number, rival in reading.rivals.items()}
    doubts = build_doubts(text, dict.fromkeys(_find_hidden_capitals(text), "I") | rivals)
    for number in reversed(unread):
        index = [*indices, len(text)][number]
        text = f"{text[:index].rstrip()} {UNREAD} {text[index:]}".strip()
    return text, doubts


def _find_hidden_capitals(text: str) -> Iterator[int]:
    """Yield each `l` that may be the `I` of a name such as `userId`. Many fonts draw the two alike."""
    for word in _WORD_WITH_L.finditer(text):
        if not is_english(word[0]):
            for found in re.finditer("(?<=...)l(?=[a-z])", word[0]):
                if is_english("i" + word[0][found.end() :]):
                    yield word.start() + found.start()


def _is_writing(found: Rect | Outline) -> bool:
    """Return whether a find is text even if it gives no characters. The detector also finds fur and leaves."""
    area, score = (found, 1.0) if isinstance(found, Rect) else (found.area, found.score)
    return score >= _SURE_OUTLINE and area.width >= _MIN_SHAPE * area.height


def _find_unread(reading: RecognizedLine, ink: Floats) -> list[int]:
    """Return how many characters come before each stretch of writing for which the recognizer gave none."""
    height = len(ink) / _HEIGHT_WITH_MARGINS
    is_ink = ink > INK
    columns = np.flatnonzero(is_ink.any(axis=0))
    places = np.array([-np.inf, *reading.places, np.inf])
    reaches = _CHARACTER_REACH * height * np.sqrt([0, *map(count_cells, "".join(reading.text.split())), 0])
    before = np.searchsorted(places, columns) - 1
    is_far = (columns - places[before] > reaches[before]) & (places[before + 1] - columns > reaches[before + 1])
    widths = {}
    for number in np.unique(before[is_far]).tolist():
        stretch = is_ink[:, columns[is_far & (before == number)]]
        if min(stretch.shape[1], stretch.any(axis=1).sum()) > _SMALLEST_LETTER * height:
            widths[number] = stretch.shape[1]
    return list(widths) if sum(widths.values()) > _MIN_UNREAD * height else []
