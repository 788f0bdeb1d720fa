import pytest

from seehear.geometry import Rect
from seehear.ocr.engine import TextLine
from seehear.screen.watch.words import WordTrigger, find_words


def rows(*texts):
    return [TextLine(text, Rect.between(0, 20 * line, 300, 20 * line + 20)) for line, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("build failed", ["12:01 BUILD  FAILED (2)"]),
        ("FAILED", ["FAlLED"]),
        ("fail", ["2 failures"]),
        ("tests passed", ["all 12 tests", "passed in 3 s"]),
        ("构建失败", ["错误：構建 失敗。"]),
        ("ＯＫ", ["状态ok"]),
        ("100%", ["[=====] 100%"]),
        ("c++ (a|b)*", ["C++ (a|b)*"]),
    ],
)
def test_plain_words_are_found_however_they_are_shown(words, shown):
    assert [row.text for row in find_words(words, rows("$ make", *shown, "$"))] == shown


@pytest.mark.parametrize(
    ("words", "shown"),
    [("ready", "already done"), ("0 errors", "10 errors"), ("step 1", "step 12"), ("a.c", "abc"), ("ok", "token")],
)
def test_words_inside_others_are_not_found(words, shown):
    assert find_words(words, rows(shown)) == []


def test_words_are_gone_only_when_two_clear_looks_in_a_row_lack_them():
    trigger = WordTrigger("", "building")
    looks = [("Building…", False), ("", False), ("Building…", False), ("", True), ("", True), ("Done", False)]

    assert [trigger.feed(rows(text), is_covered=is_covered) for text, is_covered in looks] == [None] * 6
    sighting = trigger.feed(rows("Done"))
    assert (sighting.outcome, sighting.box, sighting.text) == ('"building" is gone', (0, 0, 300, 20), "Done")
