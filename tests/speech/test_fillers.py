"""Hesitations are flagged and hidden, and nothing else is touched."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seehear.speech.fillers import flag_fillers, hide_flagged
from seehear.speech.transcript import Word, estimate_words, join_words


@pytest.mark.parametrize(
    ("language", "said", "written"),
    [
        ("en", "Um, we met, uh, twice.", "We met, twice."),
        ("en", "It was late, um. Go to UM.", "It was late. Go to UM."),
        ("en", "We left. Um. Then it rained.", "We left. Then it rained."),
        ("en", "It is, um, 5 um thick.", "It is, 5 um thick."),
        ("en", "Uh-huh, in the ER. Uh oh.", "Uh-huh, in the ER. Uh oh."),
        ("en", "Um...", ""),
        ("de", "Äh, er kommt um acht.", "Er kommt um acht."),
        ("pt", "Ele tem um carro.", "Ele tem um carro."),
        ("zh", "嗯，我们呃开始吧，呃。", "我们开始吧。"),
        ("zh", "你来吗？嗯。嗯嗯！", "你来吗？嗯。嗯嗯！"),
        ("zh", "他嗯了一声，又是呃逆。", "他嗯了一声，又是呃逆。"),
    ],
)
def test_hesitations_are_hidden_and_words_that_look_like_them_stay(language, said, written):
    words = estimate_words(said, 0, 3)
    flagged = flag_fillers(words, language)

    assert join_words(hide_flagged(flagged)) == written
    assert tuple(replace(word, flags=()) for word in flagged) == words


def test_an_answer_is_told_by_the_pause_after_it_where_there_is_no_punctuation():
    assert not any(word.flags for word in flag_fillers([Word(0, 0.3, "嗯"), Word(2, 2.3, "走")], "zh"))


def test_a_flag_that_was_there_stays():
    assert flag_fillers([Word(0, 1, "uh", flags=("loop",))], "en")[0].flags == ("loop", "filler")


NUMBERS = st.one_of(
    st.integers(-(10**12), 10**12).map("{:,}".format),
    st.tuples(st.integers(0, 10**9), st.sampled_from(["{}", "{}%", "€{}", "{}.5", "{} um", "{}元", "1/{}"])).map(
        lambda drawn: drawn[1].format(drawn[0])
    ),
)
ENGLISH = "the I Mr. umbrella summer err ER UM Uhura term her uh-huh C++ != + & — to night no no don't U.S."
CHINESE = "我们 额度 金额 啊 那个 就是 恩人 呃逆 嗯哼 好 对 对 百分之六十 一点五倍 《书》 “是” ＋ ℃ 。嗯。"
PIECES = st.tuples(
    st.one_of(NUMBERS, st.sampled_from([*ENGLISH.split(), *CHINESE.split()])), st.sampled_from(["", *",.?，。！"])
)


@given(st.lists(PIECES, max_size=20), st.sampled_from(["en", "zh", ""]))
def test_ordinary_sentences_numbers_and_signs_pass_unchanged(pieces, language):
    words = estimate_words(" ".join(map("".join, pieces)), 0, 5)

    assert tuple(hide_flagged(flag_fillers(words, language))) == words
