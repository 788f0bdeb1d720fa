import pytest

from seehear.ocr.differences import diff_lines


@pytest.mark.parametrize(
    ("before", "after", "appeared", "vanished"),
    [
        (["$ ls", "a b", "$"], ["$ ls", "a b", "$ ls", "a b", "$"], ["$ ls", "a b"], []),
        (["one", "two", "three"], ["two", "three", "four"], ["four"], ["one"]),
        (["top", "$ git com"], ["top", "$ git commit"], ["$ git commit"], []),
        (["top", "Errors: 1"], ["top", "Errors: 12"], ["Errors: 12"], ["Errors: 1"]),
        (["a = b"], ["a =b"], [], []),
    ],
    ids=["repeated", "scrolled", "typed", "counted", "respaced"],
)
def test_only_what_is_new_or_gone_is_given(before, after, appeared, vanished):
    changes = diff_lines(before, after)
    assert (changes.appeared, changes.vanished) == (appeared, vanished)
