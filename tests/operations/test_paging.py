from itertools import count

import pytest

from seehear import Picture, SeehearError
from seehear.operations import ResultBudget
from seehear.operations.paging import (
    CLIPPED,
    PageItem,
    Section,
    cursor_text,
    fill_page,
    number_items,
    parse_cursor,
    split_text,
    take_fitting,
)
from seehear.text.quoting import CLOSE, wrap_untrusted


def pages_of(sections, chars):
    cursor = ""
    while True:
        page = fill_page(sections, parse_cursor(cursor), ResultBudget(10_000, chars))
        yield page
        if not page.left:
            return
        cursor = cursor_text(page.positions)


def test_pages_of_two_lists_fit_share_the_first_page_and_repeat_nothing():
    cues = [f"cue {number}" for number in range(200)]
    turns = [f"turn {number}" for number in range(30)]
    sections = [Section("s", "cue", number_items(cues)), Section("t", "turn", number_items(turns))]

    pages = list(pages_of(sections, 300))

    assert max(len(page.text) for page in pages) <= 300
    assert "cue 0" in pages[0].text and "turn 0" in pages[0].text
    assert sorted(line for page in pages for line in page.text.splitlines() if line) == sorted(cues + turns)


@pytest.mark.parametrize("text", ["a word, " * 400, "没有空格" * 500], ids=["spaced", "unspaced"])
def test_a_long_text_is_paged_whole(text):
    pages = list(pages_of([Section("a", "part", split_text(text), separator="")], 500))

    assert len(pages) > 3
    assert "".join(page.text for page in pages) == text


def test_an_endless_list_is_read_no_further_than_its_page():
    items = (PageItem("123456789", number) for number in count(1))

    assert [item.after for item in take_fitting(items, ResultBudget(chars=35))] == [1, 2, 3]


def test_an_item_whose_picture_does_not_fit_waits_for_the_next_page():
    picture = Picture(b"", "image/png", 750, 100)
    items = [PageItem("frame", number, [picture]) for number in range(1, 5)]

    assert len(take_fitting(items, ResultBudget(tokens=250))) == 2


def test_one_item_too_long_for_any_page_is_cut_and_its_outside_words_stay_closed():
    (item,) = take_fitting([PageItem(wrap_untrusted("x" * 1000), 1)], ResultBudget(chars=200))

    assert len(item.text) <= 200
    assert item.text.endswith(CLOSE + CLIPPED)


@pytest.mark.parametrize("cursor", ["next", "t-", "t-1;drop", "t--1"])
def test_a_made_up_cursor_is_refused(cursor):
    with pytest.raises(SeehearError) as refusal:
        parse_cursor(cursor)
    assert refusal.value.code == "bad_cursor"
