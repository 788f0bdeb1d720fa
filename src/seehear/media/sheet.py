"""Many frames as one picture."""

import math
from collections.abc import Sequence
from itertools import pairwise

from PIL import Image, ImageDraw, ImageFont

from seehear.timecode import clock, precise_clock

_GAP = 4
_BACKGROUND = (32, 32, 32)
_BOX_COLOUR = (255, 48, 48)
# Portrait frames at the full tile width would make a sheet several screens tall.
_TALLEST_TILE = 4 / 3


def contact_sheet(
    frames: Sequence[tuple[float, Image.Image]],
    *,
    columns: int = 4,
    tile_width: int = 320,
    outlines: Sequence[tuple[float, float, float, float] | None] = (),
) -> Image.Image:
    """Lay out timed pictures in rows, each with its time burnt in.

    `outlines` gives a box to draw on each: left, top, right and bottom, as shares of the picture.
    """
    first = frames[0][1]
    tile = tile_size(first.size, tile_width)
    columns = min(columns, len(frames))
    rows = math.ceil(len(frames) / columns)
    sheet = Image.new("RGB", (columns * (tile[0] + _GAP) - _GAP, rows * (tile[1] + _GAP) - _GAP), _BACKGROUND)
    font = ImageFont.load_default(max(round(max(tile) / 19), 11))
    labels = _write_labels([time for time, _ in frames])
    for index, (_, image) in enumerate(frames):
        scale = min(tile[0] / image.width, tile[1] / image.height)
        size = tile if image.size == first.size else (math.ceil(image.width * scale), math.ceil(image.height * scale))
        picture = image.convert("RGB").resize(size, Image.Resampling.BICUBIC, reducing_gap=1.5)
        _annotate(picture, labels[index], font, outlines[index] if outlines else None)
        sheet.paste(picture, (index % columns * (tile[0] + _GAP), index // columns * (tile[1] + _GAP)))
    return sheet


def tile_size(size: tuple[int, int], tile_width: int) -> tuple[int, int]:
    """Return the size of a picture of `size` on the sheet."""
    scale = min(tile_width / size[0], tile_width * _TALLEST_TILE / size[1])
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def _write_labels(times: list[float]) -> list[str]:
    """Label with whole seconds where frames lie far apart, else the true times."""
    close = len(times) == 1 or any(abs(later - earlier) < 10 for earlier, later in pairwise(times))
    return [precise_clock(time) if close else clock(time) for time in times]


def _annotate(
    picture: Image.Image,
    label: str,
    font: ImageFont.FreeTypeFont | ImageFont.ImageFont,
    outline: tuple[float, float, float, float] | None,
) -> None:
    pen = ImageDraw.Draw(picture)
    right = picture.width - 1
    bottom = picture.height - 1
    if outline:
        corners = (outline[0] * right - 2, outline[1] * bottom - 2, outline[2] * right + 2, outline[3] * bottom + 2)
        inside = (max(corners[0], 0), max(corners[1], 0), min(corners[2], right), min(corners[3], bottom))
        pen.rectangle(inside, outline=_BOX_COLOUR, width=1)
    _, top, width, base = font.getbbox(label)
    pen.rectangle((0, bottom - (base - top) - 8, width + 9, bottom), "black")
    pen.text((5, bottom - base - 3), label, "white", font)
