"""Joining the rows that a terminal broke at the edge of its window."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from seehear.geometry import Rect
from seehear.ocr.engine import Pixels, TextLine
from seehear.ocr.grid import count_cells

_MIN_COLUMNS = 30
_BORDER_LEVELS = 24
# In characters. A window has a little padding, and its last column may hold a space.
_EDGE_REACH = 2.4
_SPACE_AT_EDGE = 1.2
_SPACE_AT_START = 0.7


def unwrap_rows(rows: Sequence[TextLine], image: Image.Image, may_wrap: Callable[[str], object]) -> list[TextLine]:
    """Join each row that `may_wrap` accepts with the rows that carry it on."""
    grey = np.asarray(image.convert("L"))
    whole: list[TextLine] = []
    for above, row in zip([None, *rows], rows, strict=False):
        joint = _find_joint(grey, above, row) if above and may_wrap(whole[-1].text) else None
        if joint is None:
            whole.append(row)
        else:
            start = whole.pop()
            text, area = start.text + joint + row.text.lstrip(), Rect.around([start.area, row.area])
            whole.append(replace(start, text=text, area=area, doubts=start.doubts + row.doubts))
    return whole


def _find_joint(grey: Pixels, above: TextLine, below: TextLine) -> str | None:
    """Return what stands between two rows of one line, or None if they are two lines."""
    area = above.area
    pitch = area.width / count_cells(above.text.lstrip())
    indent = (below.area.x - area.x) / pitch
    if len(above.text) < _MIN_COLUMNS or abs(indent) > 1.5 or not 0 < below.area.middle - area.middle < 2 * area.height:
        return None
    ground = np.median(grey[area.slices])
    beyond = grey[area.y : area.bottom, area.right : area.right + round(_EDGE_REACH * pitch) + 1]
    borders = np.flatnonzero((np.abs(beyond - ground) > _BORDER_LEVELS).all(axis=0))
    room = (borders[0] if borders.size else beyond.shape[1]) / pitch
    if room > _EDGE_REACH:
        return None
    return " " if room > _SPACE_AT_EDGE or indent > _SPACE_AT_START else ""
