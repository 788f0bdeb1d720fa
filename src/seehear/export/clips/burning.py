"""Drawing subtitles into frames. PyAV's FFmpeg has neither libass nor drawtext, so Pillow draws them."""

from collections.abc import Sequence
from itertools import groupby

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from seehear.export.clips.fonts import Font, choose_fonts, is_visible
from seehear.geometry import Size
from seehear.media.subtitles import Cue

_BLACK = 16
_WHITE = 235
_NO_COLOUR = 128
_MIN_FONT_SIZE = 10
_LINE_HEIGHT = 1.4
_BASELINE = 1.05
# An outline alone is hard to read on a white slide.
_BOX_OPACITY = 190

# How much of the picture shows through, and what is added to it.
_Layer = tuple[NDArray[np.floating], NDArray[np.floating]]


class SubtitleBurner:
    """Draws white text on a dark box at the foot of yuv420p frames. It refuses text that no font has."""

    def __init__(self, cues: Sequence[Cue], size: Size) -> None:
        self.changes = [time for cue in cues for time in (cue.start, cue.end)]
        self._cues = cues
        self._size = size
        # A full line of 42 Latin characters is about 22 times as wide as its size.
        self._font_size = max(min(size[1] // 18, size[0] // 23), _MIN_FONT_SIZE)
        self._fonts = choose_fonts("".join(cue.text for cue in cues), self._font_size)
        self._text = ""
        self._layers: list[_Layer] = []

    def burn(self, frame: av.VideoFrame, time: float) -> av.VideoFrame:
        """Return `frame`, or a copy with the cues that show at `time`."""
        text = "\n".join(cue.text for cue in self._cues if cue.start <= time + 0.0005 < cue.end)
        if not text or not self._fonts:
            return frame
        if text != self._text:
            self._text = text
            self._layers = _split_planes(self._draw(text.split("\n")))
        copy = av.VideoFrame.from_ndarray(frame.to_ndarray().copy(), "yuv420p")
        copy.colorspace = frame.colorspace
        copy.color_range = frame.color_range
        copy.color_primaries = frame.color_primaries
        copy.color_trc = frame.color_trc
        for plane, (through, added) in zip(copy.planes, self._layers, strict=True):
            pixels = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)
            band = pixels[-len(through) :, : plane.width]
            band[:] = band * through + added
        return copy

    def _draw(self, rows: list[str]) -> Image.Image:
        """Return a band for the foot of the picture, with the boxes' opacity in red and the letters' in green."""
        padding = self._font_size // 3
        row_height = round(self._font_size * _LINE_HEIGHT)
        row_runs = [self._split_runs(row) for row in rows]
        widths = [sum(font.getlength(text) for font, text in runs) for runs in row_runs]
        width = max(self._size[0], round(max(widths)) + 2 * padding)
        image = Image.new("RGB", (width, row_height * len(rows) + self._font_size * 2 // 3))
        pen = ImageDraw.Draw(image)
        for number, (runs, row_width) in enumerate(zip(row_runs, widths, strict=True)):
            x = (width - row_width) / 2
            top = number * row_height
            pen.rectangle((x - padding, top, x + row_width + padding, top + row_height), (_BOX_OPACITY, 0, 0))
            for font, text in runs:
                pen.text((x, top + self._font_size * _BASELINE), text, (255, 255, 0), font, "ls")
                x += font.getlength(text)
        # Text that is wider than a narrow picture shrinks to fit.
        height = min(round(image.height * self._size[0] / width), self._size[1])
        return image.resize((self._size[0], max(height - height % 2, 2)))

    def _split_runs(self, row: str) -> list[tuple[Font, str]]:
        """Split a row where its font changes. A space takes the font before it."""
        font = next(iter(self._fonts.values()))
        characters = []
        for character in row:
            font = self._fonts.get(character, font)
            if is_visible(character) or character.isspace():
                characters.append((font, character))
        return [(font, "".join(each for _, each in run)) for font, run in groupby(characters, lambda pair: pair[0])]


def _split_planes(band: Image.Image) -> list[_Layer]:
    cover, letters, _ = np.moveaxis(np.asarray(band, np.float32) / 255, 2, 0)
    luma = (1 - cover, _BLACK * cover + (_WHITE - _BLACK) * np.minimum(letters, cover))
    half_cover = np.asarray(band.getchannel("R").reduce(2), np.float32) / 255
    chroma = (1 - half_cover, _NO_COLOUR * half_cover)
    return [luma, chroma, chroma]
