"""Numbers in digits, and in English and Chinese words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seehear.text.numbers import find_numbers
from seehear.text.writing import fold


@pytest.mark.parametrize(
    ("text", "digits"),
    [
        ("Twenty seventeen, two thousand and seventeen, 2017, 二零一七, 二〇一七年", "2017 2017 2017 2017 2017"),
        ("nineteen oh five, twenty twenty-one, eleven thirty, 20 17", "1905 2021 11 30 20 17"),
        ("sixty percent, 60 per cent, ６０％, 百分之六十, 百分之60", "60% 60% 60% 60% 60%"),
        ("one point five, 1.5倍, 一点五倍, 一點五, 百分之零点零五, 百分之百", "1.5 1.5 1.5 1.5 0.05% 100%"),
        ("two point five million, 2.5 million, 2,500,000, 250万, 二百五十萬", "2500000 " * 5),
        ("a hundred and five, 一百零五, 一万五, 一点五万, 一亿两千万, 十五", "105 105 15000 15000 120000000 15"),
        ("the twenty-first, 用one和two", "21st 1 2"),
        ("三点二十, 十五六个, 007, five and six", "3 20 15 6 007 5 6"),
        ("hundreds of someone's mp3, 千万别, 百姓", ""),
    ],
)
def test_numbers_are_read_as_digits(text, digits):
    assert [number.digits for number in find_numbers(fold(text))] == digits.split()


PIECES = [
    *"〇零一两九十百千万亿点07.,% -a",
    "百分之",
    "twenty ",
    "hundred ",
    "oh ",
    "point ",
    "million ",
    "first ",
    "\ud800",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gives_numbers_that_follow_each_other(text):
    edges = [edge for number in find_numbers(fold(text)) for edge in (number.start, number.end)]

    assert edges == sorted(edges)
