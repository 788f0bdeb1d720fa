"""Drawing the pointer, which no system includes in a plain capture."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from seehear.screen.desktop import Screenshot

_ARROW = ((0, 0), (0, 17), (4, 13), (7, 20), (10, 19), (7, 12), (12, 12))
_ARROW_BOX = (13, 21)
_SMOOTHING = 4


def draw_pointer(shot: Screenshot, position: tuple[int, int], zoom: float = 1.0) -> None:
    """Paint an arrow with its tip at a desktop position. `zoom` offsets a later reduction."""
    density = shot.size[0] / shot.area.width
    x = round((position[0] - shot.area.x) * density)
    y = round((position[1] - shot.area.y) * density)
    if not (0 <= x < shot.size[0] and 0 <= y < shot.size[1]):
        return
    arrow = _render_arrow(min(round(zoom * 2) / 2, 8))
    under = shot.pixels[y : y + arrow.shape[0], x : x + arrow.shape[1], :3]
    arrow = arrow[: under.shape[0], : under.shape[1]]
    grey = arrow[..., :1]
    cover = arrow[..., 1:] / 255
    under[:] = grey * cover + under * (1 - cover)


@cache
def _render_arrow(zoom: float) -> NDArray[np.uint8]:
    """Draw the arrow as grey and opacity: white with a black edge shows on any background."""
    unit = round(zoom * _SMOOTHING)
    image = Image.new("LA", (_ARROW_BOX[0] * unit, _ARROW_BOX[1] * unit))
    corners = [(x * unit, y * unit) for x, y in _ARROW]
    ImageDraw.Draw(image).polygon(corners, fill=(255, 255), outline=(0, 255), width=unit)
    return np.asarray(image.reduce(_SMOOTHING))
