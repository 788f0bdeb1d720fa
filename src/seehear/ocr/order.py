"""Putting lines in the order that a person reads them, and monospaced ones in their columns."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from seehear.geometry import Rect
from seehear.ocr.doubts import UNREAD
from seehear.ocr.engine import TextLine
from seehear.ocr.grid import count_cells

# All in line heights.
_GUTTER = 1.5
_PARAGRAPH_GAP = 1.0
_PROSE_WIDTH = 12
_MAX_DEPTH = 40
# A shorter line in a proportional font may fit a grid by chance.
_MIN_MONOSPACED = 12
# The share by which the pitches of two lines in one font may be measured to differ.
_SAME_PITCH = 0.03


@dataclass(frozen=True)
class _Grid:
    """The columns of a block of monospaced text."""

    margin: int
    pitch: float


def in_reading_order(lines: Sequence[TextLine]) -> list[TextLine]:
    """Return the rows of each window from the top, each with its cells joined.

    Columns of prose and side panels come one by one. A window follows the text that stands above and beside it.
    """
    rows: list[TextLine] = []
    for window, held in _group_by_window(lines):
        after = [count for count, row in enumerate(rows, 1) if not window or row.area.y < window.bottom]
        place = max(after, default=0)
        rows[place:place] = [replace(row, window=window) for row in _read_block(held, _find_grid(held), 0)]
    return rows


def as_text(lines: Sequence[TextLine]) -> str:
    return "\n".join(row.text for row in in_reading_order(lines))


def _group_by_window(lines: Sequence[TextLine]) -> list[tuple[Rect | None, list[TextLine]]]:
    """Return each window with its lines, from the top left. The ruled columns of a table make one window."""
    held = defaultdict[Rect | None, list[TextLine]](list)
    for line in lines:
        held[line.window].append(line)
    height = median(line.area.height for line in lines) if lines else 0
    groups: list[tuple[Rect | None, list[TextLine]]] = []
    for window, right in sorted(held.items(), key=lambda item: item[0] or ()):
        for index, (other, left) in enumerate(groups):
            if window and other and _are_level(other, window, height) and not _are_separate(left, right, height):
                groups[index] = Rect.around([other, window]), left + right
                break
        else:
            groups.append((window, right))
    return sorted(groups, key=lambda group: (group[0].y // (2 * height), group[0].x) if group[0] else ())


def _are_level(left: Rect, right: Rect, height: float) -> bool:
    return max(abs(left.y - right.y), abs(left.bottom - right.bottom)) < height / 2


def _read_block(lines: Sequence[TextLine], grid: _Grid | None, depth: int) -> list[TextLine]:
    height = median(line.area.height for line in lines)
    if depth < _MAX_DEPTH and (columns := _split_columns(lines, height)):
        return [row for column in columns for row in _read_block(column, _find_grid(column), depth + 1)]
    if depth < _MAX_DEPTH and (paragraphs := _split_paragraphs(lines, height)):
        return [row for paragraph in paragraphs for row in _read_block(paragraph, grid, depth + 1)]
    return [_join_cells(cells, grid) for cells in _group_rows(lines)]


def _find_grid(lines: Sequence[TextLine]) -> _Grid | None:
    """Return the grid of a block that is mostly monospaced, or has two lines of one pitch."""
    long = [line for line in lines if len(line.text) >= _MIN_MONOSPACED]
    pitches = sorted(line.pitch for line in long or lines if line.pitch)
    pitch = pitches[len(pitches) // 2] if pitches else 0
    alike = [each for each in pitches if abs(each - pitch) <= _SAME_PITCH * pitch]
    if len(alike) < 2 and 2 * len(alike) <= len(long or lines):
        return None
    return _Grid(min(line.area.x + line.lead for line in lines if line.text != UNREAD), median(alike))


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


def _group_rows(lines: Sequence[TextLine]) -> list[list[TextLine]]:
    rows: list[list[TextLine]] = []
    for line in sorted(lines, key=lambda line: line.area.middle):
        first = rows[-1][0].area if rows else None
        if first and line.area.middle - first.middle < max(first.height, line.area.height) / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.area.x) for row in rows]


def _join_cells(cells: list[TextLine], grid: _Grid | None) -> TextLine:
    text = ""
    for cell in cells:
        column = round((cell.area.x + cell.lead - grid.margin) / grid.pitch) if grid else 0
        text += " " * max(column - count_cells(text), bool(text)) + cell.text
    doubts = tuple(doubt for cell in cells for doubt in cell.doubts)
    return TextLine(text, Rect.around(cell.area for cell in cells), doubts, grid.pitch if grid else 0)
