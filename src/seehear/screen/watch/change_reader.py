"""Reading the text of a screen that keeps changing."""

from collections.abc import Callable

from PIL import Image

from seehear.geometry import Rect
from seehear.ocr.engine import TextLine
from seehear.ocr.order import in_reading_order
from seehear.ocr.reader import ScreenReader
from seehear.screen.desktop import Screenshot
from seehear.screen.watch.tiles import CELL, Sample, changed_cells, find_bounds

# About five lines of a terminal, in a sample's pixels.
_NEWEST_HEIGHT = 60


class ChangeReader:
    """Reads the rows that changed, and nothing at all for a still screen or a blinking cursor."""

    def __init__(self, on_line: Callable[[], object]) -> None:
        """Call `on_line` after each line that is read. It may itself call `read_newest`."""
        self._reader = ScreenReader(on_line)
        self._sampled: tuple[Screenshot, Sample] | None = None
        self._read: Sample | None = None
        self._glanced: Sample | None = None
        self._rows: list[TextLine] = []

    def read(self, shot: Screenshot) -> list[TextLine]:
        """Return all the picture's rows of text."""
        sample = self._sample(shot)
        if self._read is None or changed_cells(self._read, sample).any():
            self._glanced = sample
            self._rows = in_reading_order(self._reader.read(_as_image(shot)))
            self._read = sample
        return self._rows

    def read_newest(self, shot: Screenshot) -> list[TextLine]:
        """Return the lowest few rows of what changed since the last picture. In a log, those are the newest."""
        sample = self._sample(shot)
        if self._glanced is None or not (cells := changed_cells(self._glanced, sample)).any():
            return []
        self._glanced = sample
        box = find_bounds(cells)
        bottom = min(box.bottom * CELL, shot.size[1])
        top = max(box.y * CELL, bottom - _NEWEST_HEIGHT * sample.factor)
        area = Rect.between(box.x * CELL, top, min(box.right * CELL, shot.size[0]), bottom)
        return in_reading_order(self._reader.read_within(_as_image(shot), area))

    def _sample(self, shot: Screenshot) -> Sample:
        if not (self._sampled and shot.equals(self._sampled[0])):
            self._sampled = (shot, Sample.of(shot))
        return self._sampled[1]


def _as_image(shot: Screenshot) -> Image.Image:
    return Image.frombuffer("RGB", shot.size, bytes(shot.bgra), "raw", "BGRX", 0, 1)
