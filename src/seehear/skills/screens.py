"""A screen at rest, and how its text differs from the one before."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from seehear.geometry import Rect
from seehear.ocr.doubts import Doubt

# Two readings of one line differ mostly in these.
_LOOKALIKES = str.maketrans("0I1|’‘“”", "Olll''\"\"", " ")
# The bounds of a window waver between two readings.
_SAME_WINDOW = 0.8


@dataclass(frozen=True)
class Row:
    text: str
    box: Rect
    window: Rect | None = None
    doubts: tuple[Doubt, ...] = ()

    @property
    def key(self) -> str:
        """The text in a form that two readings of one row share."""
        return self.text.translate(_LOOKALIKES)

    def is_level_with(self, box: Rect) -> bool:
        return self.box.y < box.bottom and box.y < self.box.bottom

    def shares_window_with(self, other: "Row") -> bool:
        """Tell whether `other` stands in this row's window, or in a box within it."""
        return not (self.window and other.window) or other.window.share_in(self.window) > _SAME_WINDOW

    def starts_where(self, other: "Row") -> bool:
        return abs(self.box.x - other.box.x) <= 2 * max(self.box.height, other.box.height)

    def continues(self, earlier: "Row") -> bool:
        """Tell whether this is `earlier` with more typed. A cursor may have been read as its last character."""
        return self.starts_where(earlier) and self.key.startswith(earlier.key[:-1] or earlier.key)


@dataclass(frozen=True)
class Screen:
    """A screen at rest, which began to differ from the one before at `began`, within `box`. `rows` are in order."""

    time: float
    began: float
    box: Rect
    path: Path
    rows: tuple[Row, ...]
    settled: bool = True
    shows_own_page: bool = False


def diff_rows(before: Sequence[Row], after: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """Return the rows that went and those that came. One that only scrolled is in neither."""
    matcher = SequenceMatcher(None, [row.key for row in before], [row.key for row in after], autojunk=False)
    edits = [edit[1:] for edit in matcher.get_opcodes() if edit[0] != "equal"]
    went = [row for first, last, _, _ in edits for row in before[first:last]]
    came = [row for _, _, first, last in edits for row in after[first:last]]
    # Rows that stayed in place can change their order of reading when something opens beside them.
    stayed = [(old, new) for old in went for new in came if old.key == new.key and old.box[:2] == new.box[:2]]
    still = {row for pair in stayed for row in pair}
    return [row for row in went if row not in still], [row for row in came if row not in still]
