"""Putting lines in the order that a person reads them."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import median

from seehear.geometry import Rect
from seehear.ocr.engine import TextLine

# All in line heights.
_GUTTER = 1.5
_PARAGRAPH_GAP = 1.0
_PROSE_WIDTH = 12
_MAX_DEPTH = 40


def in_reading_order(lines: Sequence[TextLine], depth: int = 0) -> list[TextLine]:
    """Return rows from the top, each with its cells joined. Columns of prose and side panels come one by one."""
    if not lines:
        return []
    height = median(line.area.height for line in lines)
    blocks = _split_columns(lines, height) or _split_paragraphs(lines, height)
    if blocks and depth < _MAX_DEPTH:
        return [row for block in blocks for row in in_reading_order(block, depth + 1)]
    return _group_rows(lines)


def as_text(lines: Sequence[TextLine]) -> str:
    return "\n".join(row.text for row in in_reading_order(lines))


_Split = tuple[list[TextLine], list[TextLine]]


def _find_gaps(lines: Sequence[TextLine], extent: Callable[[Rect], tuple[int, int]]) -> list[tuple[int, _Split]]:
    """Return each empty strip across the lines, as its size and the lines on either side, the widest first."""
    ordered = sorted(lines, key=lambda line: extent(line.area))
    gaps = []
    reach = 0
    for count, (line, following) in enumerate(pairwise(ordered), 1):
        reach = max(reach, extent(line.area)[1])
        if (gap := extent(following.area)[0] - reach) > 0:
            gaps.append((gap, (ordered[:count], ordered[count:])))
    return sorted(gaps, key=lambda found: -found[0])


def _split_columns(lines: Sequence[TextLine], height: float) -> _Split | None:
    for gap, (left, right) in _find_gaps(lines, lambda area: (area.x, area.right)):
        if gap >= _GUTTER * height and _are_separate(left, right, height):
            return left, right
    return None


def _are_separate(left: list[TextLine], right: list[TextLine], height: float) -> bool:
    """Return whether two sides of a gutter are read apart, unlike the columns of a table or a form."""
    fewer, more = sorted((left, right), key=len)
    top = min(line.area.y for line in more)
    bottom = max(line.area.bottom for line in more)
    beside = [line for line in fewer if top <= line.area.middle <= bottom]
    if len(beside) < 2:
        return False
    in_step = sum(any(abs(line.area.middle - other.area.middle) < height / 3 for other in more) for line in beside)
    are_prose = all(median(line.area.width for line in side) > _PROSE_WIDTH * height for side in (left, right))
    return are_prose or in_step < 0.7 * len(beside)


def _split_paragraphs(lines: Sequence[TextLine], height: float) -> _Split | None:
    gaps = _find_gaps(lines, lambda area: (area.y, area.bottom))
    return gaps[0][1] if gaps and gaps[0][0] > _PARAGRAPH_GAP * height else None


def _group_rows(lines: Sequence[TextLine]) -> list[TextLine]:
    rows: list[list[TextLine]] = []
    for line in sorted(lines, key=lambda line: line.area.middle):
        first = rows[-1][0].area if rows else None
        if first and line.area.middle - first.middle < max(first.height, line.area.height) / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [_join_cells(sorted(row, key=lambda line: line.area.x)) for row in rows]


def _join_cells(cells: list[TextLine]) -> TextLine:
    return TextLine(" ".join(cell.text for cell in cells), Rect.around(cell.area for cell in cells))
