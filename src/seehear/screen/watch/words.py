"""Reading a screen that keeps changing, and deciding when awaited words have appeared on it or have gone."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from PIL import Image

from seehear.geometry import Rect
from seehear.ocr.doubts import without_marks
from seehear.ocr.engine import TextLine
from seehear.ocr.order import in_reading_order
from seehear.ocr.reader import ScreenReader
from seehear.screen.desktop import Screenshot
from seehear.screen.watch.tiles import CELL, Sample, changed_cells, find_bounds
from seehear.text.quoting import quoted
from seehear.text.writing import fold

# About five lines of a terminal, in a sample's pixels.
_NEWEST_HEIGHT = 60

# What OCR reads in place of a character. Curly quotes and dashes are also what people paste.
_LOOKALIKES = {char: f"[{re.escape(group)}]" for group in ("o0", "il1|", "'‘’`", '"“”', "-–—", ".。") for char in group}
# Words can vanish for an instant while a program redraws.
_LOOKS_UNTIL_GONE = 2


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


@dataclass(frozen=True)
class WordSighting:
    """The end of a wait. `box` and `text` are of the rows that hold the words, or that last did."""

    outcome: str
    box: Rect | None
    text: str | None


class WordTrigger:
    """Waits for `until_text` to be on the screen, or for `until_gone` not to be, whichever is first."""

    def __init__(self, until_text: str, until_gone: str) -> None:
        self._until_text = until_text
        self._until_gone = until_gone
        self._last_seen: Sequence[TextLine] = ()
        self._looks_without = 0

    def find_appeared(self, rows: Sequence[TextLine]) -> WordSighting | None:
        """Look for `until_text` alone, in rows that may be only a part of the screen."""
        if self._until_text and (found := find_words(self._until_text, rows)):
            text = "\n".join(row.text for row in found)
            return WordSighting(f"{quoted(self._until_text)} is on the screen", _enclose(found), text)
        return None

    def feed(self, rows: Sequence[TextLine], *, is_covered: bool = False) -> WordSighting | None:
        """Judge one look's rows, in reading order. Words that another window may be hiding have not gone."""
        if sighting := self.find_appeared(rows):
            return sighting
        if not self._until_gone or is_covered:
            return None
        if found := find_words(self._until_gone, rows):
            self._last_seen = found
            self._looks_without = 0
            return None
        self._looks_without += 1
        if not self._last_seen:
            return WordSighting(f"{quoted(self._until_gone)} is not on the screen", None, None)
        if self._looks_without < _LOOKS_UNTIL_GONE:
            return None
        box = _enclose(self._last_seen)
        instead = "\n".join(row.text for row in rows if row.area.overlap(box))
        return WordSighting(f"{quoted(self._until_gone)} is gone", box, instead)


def find_words(words: str, rows: Sequence[TextLine]) -> list[TextLine]:
    """Return the rows that hold the first match of plain `words`, which may wrap from one row to the next.

    Case, spacing and the Chinese script do not matter. A match starts where a word starts, so "ready" is not found in
    "already", and a number matches whole, so "1 failed" is not found in "11 failed".
    """
    texts = [f"{fold(without_marks(row.text))}\n" for row in rows]
    if not (match := _compile_words(words).search("".join(texts))):
        return []
    ends = accumulate(map(len, texts))
    spans = ((row, end - len(text), end) for row, text, end in zip(rows, texts, ends, strict=True))
    return [row for row, start, end in spans if start < match.end() and end > match.start()]


def _compile_words(words: str) -> re.Pattern[str]:
    letters = "".join(fold(words).split())
    body = r"\s*".join(_LOOKALIKES.get(char, re.escape(char)) for char in letters)
    opening = r"(?<![a-z0-9])" if re.match("[a-z0-9]", letters) else ""
    closing = r"(?![a-z0-9])" if letters[-1:].isdigit() else ""
    return re.compile(opening + body + closing)


def _enclose(rows: Sequence[TextLine]) -> Rect:
    return Rect.around(row.area for row in rows)
