"""Drawing subtitles into frames. PyAV's FFmpeg has neither libass nor drawtext, so Pillow draws them."""

from collections.abc import Sequence

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from seehear.export.clips.fonts import Direction, Run, choose_fonts, find_direction, lay_out
from seehear.export.formats import SubtitleStyle
from seehear.export.subtitles.breaks import halve_words, join_cue_words, split_line
from seehear.geometry import Size
from seehear.media.subtitles import Cue
from seehear.speech.transcript import Line

_BLACK = 16
_WHITE = 235
_NO_COLOUR = 128
_LINE_HEIGHT = 1.4
_BASELINE = 1.05
# An outline alone is hard to read on a white slide.
_BOX_OPACITY = 190

# How much of the picture shows through, and what is added to it.
_Layer = tuple[NDArray[np.floating], NDArray[np.floating]]


class SubtitleBurner:
    """Draws white text on a dark box into yuv420p frames. It refuses text that no font has."""

    def __init__(self, cues: Sequence[Cue], size: Size, style: SubtitleStyle) -> None:
        self.changes = [time for cue in cues for time in (cue.start, cue.end)]
        self._cues = cues
        self._size = size
        self._position = style.position
        self._font_size = style.choose_font_size(size)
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
        # The colour planes have half as many rows, so the band starts on an even one.
        room = (frame.height - len(self._layers[0][0])) // 2
        half_top = {"top": 0, "middle": room // 2, "bottom": room}[self._position]
        for plane, (through, added) in zip(copy.planes, self._layers, strict=True):
            top = half_top * 2 * plane.height // frame.height
            pixels = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)
            band = pixels[top : top + len(through), : plane.width]
            band[:] = band * through + added
        return copy

    def _draw(self, rows: list[str]) -> Image.Image:
        """Return a band as wide as the picture, with the boxes' opacity in red and the letters' in green."""
        padding = self._font_size // 3
        row_height = round(self._font_size * _LINE_HEIGHT)
        margin = self._font_size * 2 // 3
        row_runs = [runs for row in rows for runs in self._wrap(row, find_direction(row), self._size[0] - 2 * padding)]
        widths = [sum(run.width for run in runs) for runs in row_runs]
        width = max(self._size[0], round(max(widths)) + 2 * padding)
        image = Image.new("RGB", (width, row_height * len(row_runs) + margin))
        pen = ImageDraw.Draw(image)
        for number, (runs, row_width) in enumerate(zip(row_runs, widths, strict=True)):
            x = (width - row_width) / 2
            top = number * row_height + (0 if self._position == "bottom" else margin)
            pen.rectangle((x - padding, top, x + row_width + padding, top + row_height), (_BOX_OPACITY, 0, 0))
            for run in runs:
                origin = (x, top + self._font_size * _BASELINE)
                pen.text(origin, run.text, (255, 255, 0), run.font, "ls", direction=run.direction)
                x += run.width
        # A word that is wider than the picture shrinks to fit.
        height = min(round(image.height * self._size[0] / width), self._size[1])
        return image.resize((self._size[0], max(height - height % 2, 2)))

    def _wrap(self, row: str, direction: Direction, width: int) -> list[list[Run]]:
        """Lay out a row, as several if it is too wide."""
        runs = lay_out(row, self._fonts, direction)
        if sum(run.width for run in runs) <= width or len(words := split_line(Line(0, 1, row))) < 2:
            return [runs]
        return [runs for half in halve_words(words) for runs in self._wrap(join_cue_words(half), direction, width)]


def _split_planes(band: Image.Image) -> list[_Layer]:
    cover, letters, _ = np.moveaxis(np.asarray(band, np.float32) / 255, 2, 0)
    luma = (1 - cover, _BLACK * cover + (_WHITE - _BLACK) * np.minimum(letters, cover))
    half_cover = np.asarray(band.getchannel("R").reduce(2), np.float32) / 255
    chroma = (1 - half_cover, _NO_COLOUR * half_cover)
    return [luma, chroma, chroma]
