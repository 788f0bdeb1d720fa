from seehear.search.ranking.wording import spell


def test_a_spelt_phrase_is_found_only_as_whole_words_and_never_overlaps_itself():
    spelling = spell("The other 哈哈哈 预算 a a a then the ") * 1000
    expected = {"the": 2000, "a a": 1000, "哈": 3000, "哈哈": 1000, "预算": 1000, "other": 1000, "he": 0}
    assert {text: spelling.count(spell(text)) for text in expected} == expected
