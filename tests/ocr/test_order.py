import pytest

from seehear.geometry import Rect
from seehear.ocr.engine import TextLine
from seehear.ocr.order import as_text
from seehear.ocr.timeline import TimedText, build_timeline


def line(text, left, row, width):
    return TextLine(text, Rect.between(left, row * 25, left + width, row * 25 + 20))


def test_columns_of_prose_are_read_one_after_the_other():
    columns = [line(f"{side}{row}", left, row, 400) for row in (2, 3, 4) for side, left in (("R", 500), ("L", 0))]
    assert as_text([*columns, line("Title", 200, 0, 500)]).split() == ["Title", "L2", "L3", "L4", "R2", "R3", "R4"]


def test_a_table_is_read_by_rows():
    cells = [line("$18", 300, 0, 40), line("$8", 300, 1, 30), line("Case", 0, 1, 50), line("Panel", 0, 0, 60)]
    assert as_text(cells) == "Panel $18\nCase $8"


def test_a_line_is_timed_once_and_typing_counts_in_its_last_form():
    readings = [(0, ["Notes", "git co"]), (1, ["Notes", "git commit"]), (2, ["Notes", "git  commit"]), (3, [])]
    assert build_timeline(readings, 5) == [TimedText(0, 3, "Notes"), TimedText(1, 3, "git commit")]


@pytest.mark.parametrize(("old", "new"), [("a == b", "a != b"), ("1.50", "-150"), ("user = x", "User = x")])
def test_a_change_of_a_sign_or_of_case_is_a_change(old, new):
    assert build_timeline([(0, [old]), (2, [new])], 4) == [TimedText(0, 2, old), TimedText(2, 4, new)]
