import pytest

from seehear.search.db.rows import SPEECH, Wording
from seehear.search.ranking.wording import count_mentions, spell


@pytest.mark.parametrize("is_one_of_many", [False, True])
def test_a_phrase_is_counted_alike_in_a_small_library_and_a_large_one(is_one_of_many):
    wording = Wording(SPEECH, 0, "", spell("The other 哈哈哈 预算 a a a then the ") * 1000, b"")
    expected = {"the": 2000, "a a": 1000, "哈": 3000, "哈哈": 1000, "预算": 1000, "other": 1000, "he": 0}
    assert {text: count_mentions(spell(text), wording, is_one_of_many=is_one_of_many) for text in expected} == expected
