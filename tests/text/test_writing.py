"""Sentence ends, joining and folding, across scripts."""

import pytest

from seehear.text.writing import count_sentence_ends, ends_sentence, fold, has_cjk, join_text, split_words


@pytest.mark.parametrize("text", ["Done.", 'He said "no!"', "So do I.", "It is 3.5.", "好。」", "ठीक है।", "لماذا؟"])
def test_a_sentence_ends_in_any_script(text):
    assert ends_sentence(text)


@pytest.mark.parametrize("text", ["", "Ask Mr.", "U.S.", "J.", "3.5", "well,", "Done. And", "好，"])
def test_abbreviations_and_commas_end_no_sentence(text):
    assert not ends_sentence(text)


def test_only_sentence_ends_inside_a_text_are_counted():
    assert count_sentence_ends("Dr. Lee paid 3.5 euros. Why? 好。走。") == 3


@pytest.mark.parametrize(
    "text", ["我们用Istio，好。", "회의를 시작합니다", "コーヒーです。", "สวัสดี ครับ", "Up 5% 🎉 now"]
)
def test_words_join_into_the_text_that_they_came_from(text):
    joined = ""
    for word in split_words(text):
        joined = join_text(joined, word)
    assert joined == text


def test_an_emoji_is_not_chinese():
    assert [has_cjk(text) for text in ("Well done 🎉", "好", "회의", "，")] == [False, True, True, True]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ＳＴＲＡßＥ", "strasse"),
        ("don’t", "DON'T"),
        ("心裡很著急", "心里很着急"),
        ("什麼計畫", "什么计划"),
        ("顯著", "显著"),
    ],
)
def test_folding_joins_case_width_and_chinese_scripts(one, other):
    assert fold(one) == fold(other) == fold(fold(one))
